package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

var (
	soakFor  = flag.Duration("soak", 2*time.Minute, "how long TestSoak causes changes and faults")
	soakSeed = flag.Uint64("soak-seed", 1, "the seed of its changes and faults")
)

const (
	// farCluster is the second cluster. A set deploys to it, and a root Application to the first.
	farCluster  = "far"
	changeEvery = 700 * time.Millisecond
)

// soak is an installation with two controllers, which reaches Git and both clusters through links.
type soak struct {
	*Env
	services []*sandbox.Service
	links    map[string]*sandbox.Link
}

// It does not run beside other tests: they would starve its short leases, and its restarts would starve them.
func TestSoak(t *testing.T) {
	s := newSoak(t)
	lane := func(n uint64) *rand.Rand { return rand.New(rand.NewPCG(*soakSeed, n)) }
	git := newHistory(s, lane(0))
	s.equals(git)
	before := s.levels()

	// A new process has no leak to show, so the second half kills none of the services.
	half := time.Now().Add(*soakFor / 2)
	ctx, cancel := context.WithTimeout(t.Context(), *soakFor)
	var group errgroup.Group
	defer func() { cancel(); _ = group.Wait() }()
	group.Go(func() error {
		kills, cancel := context.WithDeadline(ctx, half)
		defer cancel()
		if err := s.inflict(kills, lane(1), s.kills()); err != nil {
			return err
		}
		return s.inflict(ctx, lane(2), s.pauses())
	})
	group.Go(func() error { return s.inflict(ctx, lane(3), s.outages()) })
	group.Go(func() error { return s.inflict(ctx, lane(4), s.badLinks()) })
	for pace := time.Tick(changeEvery); ctx.Err() == nil; <-pace {
		git.change()
	}
	s.Must(group.Wait())

	mended := time.Now()
	s.equals(git)
	t.Logf("%d commits and %d drifts; the clusters equalled Git %s after the last fault",
		git.commits, len(git.drifted), time.Since(mended).Round(time.Millisecond))
	s.wroteNoHarm(git)
	s.returnsTo(before, git.commits)
}

func newSoak(t *testing.T) *soak {
	t.Helper()
	const lease = "--lease-duration=6s"
	// With the guards off, a wrong deletion is not held back before it can be seen.
	e := New(t, Options{OwnCluster: true, Stopped: true, Settings: map[string]string{
		"timeout.reconciliation": "5s", "timeout.reconciliation.jitter": "1s",
		"kedge.prune.guard.percent": "100", "kedge.deletion.guard.percent": "100",
	}, Args: map[string][]string{sandbox.Controller: {lease, "--split-above=0"}, sandbox.AppSetController: {lease}}})
	s := &soak{Env: e, links: map[string]*sandbox.Link{}}
	far := e.AddCluster(farCluster, nil)
	e.Kubectl("patch", "secret", "cluster-"+farCluster, "--namespace=@CONTROL@", "--patch",
		fmt.Sprintf(`{"stringData": {"server": %q}}`, s.link(farCluster, far.Config.Host)))

	const kubeconfigFlag = "--kubeconfig="
	home := s.link(InCluster, e.Cluster.Config.Host)
	for _, arg := range e.Controller.Args {
		if path, ok := strings.CutPrefix(arg, kubeconfigFlag); ok {
			text, err := os.ReadFile(path)
			e.Must(err)
			e.Must(os.WriteFile(path, []byte(strings.ReplaceAll(string(text), e.Cluster.Config.Host, home)), 0o600))
		}
	}
	s.link("Git", e.Git.URL())
	e.Git.AddWebhook(githost.Webhook{URL: e.WebhookURL(), RepoURL: s.repoURL()})
	e.RepoServer.Args = append(e.RepoServer.Args, "--cache-dir="+filepath.Join(s.disk(), "cache"))

	e.Start()
	e.Start(e.Notifications)
	e.replica(e.Controller)
	s.services = append(e.Services(), e.Notifications)
	return s
}

// link returns the URL that reaches a server through a new link.
func (s *soak) link(name, url string) string {
	scheme, address, _ := strings.Cut(url, "://")
	link, err := sandbox.StartLink(s.t.Context(), address)
	s.Must(err)
	s.t.Cleanup(link.Close)
	s.links[name] = link
	return scheme + "://" + link.Address
}

func (s *soak) repoURL() string { return "http://" + s.links["Git"].Address + "/r.git" }

// disk is the services' home, temporary folder and cache.
func (s *soak) disk() string { return filepath.Dir(s.RepoServer.LogPath()) }
