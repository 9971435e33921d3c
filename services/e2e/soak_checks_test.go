package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/resource"
)

const (
	hookPrefix = "hook-"
	// settleWithin is above the longest back-off, with a held deletion after it.
	settleWithin = 5 * time.Minute
)

// settles waits until nothing is amiss, and names what still is if the wait fails.
func (s *soak) settles(what string, amiss func() []string) {
	s.t.Helper()
	deadline := time.Now().Add(settleWithin)
	for pace := time.Tick(250 * time.Millisecond); ; <-pace {
		s.Must(s.crashed())
		found := amiss()
		if len(found) == 0 {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("after %s, not yet: %s\n%s", settleWithin, what, strings.Join(slices.Sorted(slices.Values(found)), "\n"))
		}
	}
}

// equals waits until the clusters have what Git has and no more, and the Applications say so.
func (s *soak) equals(git *history) {
	s.t.Helper()
	const atRest = "Synced/Healthy"
	want := map[string]string{"Application root": atRest}
	for app, cluster := range git.clusterOf {
		want["Application "+app], want[cluster+"/"+app] = atRest, app+" of "+app
	}
	for name, at := range git.objects {
		want[git.clusterOf[at.app]+"/"+name] = at.value + " of " + at.app
	}
	s.settles("the clusters to equal Git", func() (amiss []string) {
		got, err := s.deployed()
		if err != nil {
			return []string{err.Error()}
		}
		all := maps.Clone(got)
		maps.Copy(all, want)
		for name := range all {
			if got[name] != want[name] {
				amiss = append(amiss, fmt.Sprintf("%s is %q, want %q", name, got[name], want[name]))
			}
		}
		return amiss
	})
}

func (s *soak) deployed() (map[string]string, error) {
	ctx, found := s.t.Context(), map[string]string{}
	apps, err := s.apps().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, app := range apps.Items {
		if found["Application "+app.GetName()] = appState(&app); app.Object["operation"] != nil {
			found["Application "+app.GetName()] += " and syncing"
		}
	}
	for name, cluster := range s.clusters {
		configMaps, err := cluster.Client.CoreV1().ConfigMaps(s.Namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		jobs, err := cluster.Client.BatchV1().Jobs(s.Namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		// The hooks of a sync that was replaced may stay, but nothing may hold them.
		note := func(object metav1.ObjectMeta, value string) {
			owner, _, _ := strings.Cut(object.Annotations["argocd.argoproj.io/tracking-id"], ":")
			if owner != "" && (!strings.HasPrefix(object.Name, hookPrefix) || slices.Contains(object.Finalizers, resource.HookFinalizer)) {
				found[name+"/"+object.Name] = value + " of " + owner
			}
		}
		for _, configMap := range configMaps.Items {
			note(configMap.ObjectMeta, configMap.Data["value"])
		}
		for _, job := range jobs.Items {
			note(job.ObjectMeta, "a hook")
		}
	}
	return found, nil
}

// wroteNoHarm reads the clusters' own records of what Kedge did.
func (s *soak) wroteNoHarm(git *history) {
	s.t.Helper()
	deletions, runs := 0, map[string]int{}
	for cluster := range s.clusters {
		for _, w := range s.On(cluster).Writes() {
			switch isHook := strings.HasPrefix(w.Name, hookPrefix); {
			case w.DryRun, w.Code >= http.StatusMultipleChoices, w.Resource == "events":
			case isHook && w.Verb == "create":
				// Without the start of its sync, the name is the Application, the commit and the phase.
				run := w.Name[:strings.LastIndex(w.Name, "-")]
				if runs[run]++; runs[run] > 1 {
					s.t.Errorf("%s: the hook %s ran again", w.Time.Format(time.TimeOnly), w.Name)
				}
			case !isHook && w.Verb == "delete":
				deletions++
				if left, ok := git.left[w.Name]; !ok || w.Time.Before(left) {
					s.t.Errorf("%s: %s was deleted while Git had it", w.Time.Format(time.TimeOnly), w.Object())
				}
			}
		}
	}
	if s.t.Logf("%d hooks ran, and %d objects and Applications were deleted", len(runs), deletions); deletions == 0 || len(runs) == 0 {
		s.t.Error("the audit logs show nothing to check")
	}
}

// levels adds up replicas, since work moves between them.
type levels struct {
	goroutines, files, bytes int64
	// heaps are by program.
	heaps map[string]int64
}

func (s *soak) levels() levels {
	l := levels{heaps: map[string]int64{}}
	for _, service := range s.services {
		l.goroutines += int64(s.Metric(service, "go_goroutines"))
		// The collector's goal follows what was alive at its last run, and not the garbage since.
		l.heaps[strings.TrimSuffix(service.Name, "-2")] += int64(s.Metric(service, "go_memstats_next_gc_bytes"))
	}
	// A file that vanishes during the walk is not there.
	_ = filepath.WalkDir(s.disk(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) == ".log" {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			l.files, l.bytes = l.files+1, l.bytes+info.Size()
		}
		return nil
	})
	return l
}

// returnsTo leaves room for idle connections, for caches that have filled, and for each commit's Git objects.
func (s *soak) returnsTo(before levels, commits int) {
	s.t.Helper()
	var now levels
	s.settles("goroutines, memory and disk to be back at their level", func() []string {
		now = s.levels()
		over := now.goroutines > before.goroutines*5/4 || now.files > before.files || now.bytes > before.bytes+int64(commits)*4<<10
		for program, heap := range now.heaps {
			over = over || heap > before.heaps[program]*2+12<<20
		}
		if over {
			return []string{fmt.Sprintf("the services have %+v, and began with %+v", now, before)}
		}
		return nil
	})
	s.t.Logf("before: %+v; after: %+v", before, now)
}
