package e2e

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

// The fleet stays this size, so that its cost at the end can be held against that at the start.
const (
	appsPerCluster = 4
	objectsPerApp  = 3
)

// history makes random changes, and remembers what Git holds. No name is used twice.
type history struct {
	*soak
	random *rand.Rand
	repo   *githost.Repo
	next   githost.Change

	// clusterOf has the Applications, and objects the ConfigMaps but for the one that is named after each Application.
	clusterOf map[string]string
	objects   map[string]placement
	// left is when each Application and object left Git.
	left           map[string]time.Time
	drifted        map[string]bool
	names, commits int
}

type placement struct{ app, value string }

func newHistory(s *soak, random *rand.Rand) *history {
	h := &history{
		soak: s, random: random, repo: s.Repo("r", Files{"README": "soak"}), next: githost.Change{Write: Files{}},
		clusterOf: map[string]string{}, objects: map[string]placement{}, left: map[string]time.Time{}, drifted: map[string]bool{},
	}
	for range appsPerCluster {
		h.addApp(InCluster)
		h.addApp(farCluster)
	}
	h.push()
	s.CreateApp("root", h.repo, "root", healing, h.source("root"))
	s.Apply(appSet(farCluster, fmt.Sprintf(`{git: {repoURL: %q, revision: main, requeueAfterSeconds: 5, directories: [{path: "far/*"}]}}`, s.repoURL()),
		templated(`metadata: {name: "{{path.basename}}"}`), templated(h.source("{{path}}")), templated(healing),
		templated(`spec: {destination: {server: null, name: `+farCluster+`}}`)))
	return h
}

func (h *history) source(path string) string {
	return fmt.Sprintf(`spec: {source: {repoURL: %q, path: %q}}`, h.repoURL(), path)
}

func (h *history) fresh(prefix string) string {
	h.names++
	return fmt.Sprint(prefix, h.names)
}

func (h *history) folder(app string) string { return h.clusterOf[app] + "/" + app }

func (h *history) pick(names []string) string { return names[h.random.IntN(len(names))] }

func (h *history) appsOf(cluster string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.clusterOf)), func(app string) bool { return h.clusterOf[app] != cluster })
}

// change makes one commit or one drift.
func (h *history) change() {
	name := h.pick(slices.Sorted(maps.Keys(h.objects)))
	app := h.objects[name].app
	cluster := h.clusterOf[app]
	switch neighbour := h.pick(h.appsOf(cluster)); h.random.IntN(10) {
	case 0, 1, 2:
		h.put(name, app)
	case 3, 4:
		h.put(name, neighbour)
	case 5, 6:
		h.remove(name)
		h.put(h.fresh("object-"), neighbour)
	case 7:
		h.replaceApp(neighbour)
	default:
		h.drift(cluster, name)
		return
	}
	h.next.NoWebhook = h.random.IntN(4) == 0
	h.push()
}

func (h *history) push() {
	h.Push(h.repo, h.next)
	h.next = githost.Change{Write: Files{}}
	h.commits++
}

func (h *history) put(name, app string) {
	if old, ok := h.objects[name]; ok && old.app != app {
		h.next.Delete = append(h.next.Delete, h.folder(old.app)+"/"+name+".yaml")
	}
	h.objects[name] = placement{app, h.fresh("value-")}
	h.next.Write[h.folder(app)+"/"+name+".yaml"] = configMap(name, h.objects[name].value, wave(h.random.IntN(3)))
}

func (h *history) remove(name string) {
	h.next.Delete = append(h.next.Delete, h.folder(h.objects[name].app)+"/"+name+".yaml")
	delete(h.objects, name)
	h.left[name] = time.Now()
}

func (h *history) addApp(cluster string) {
	app := h.addEmptyApp(cluster)
	for range objectsPerApp {
		h.put(h.fresh("object-"), app)
	}
}

func (h *history) addEmptyApp(cluster string) string {
	app := h.fresh("app-")
	h.clusterOf[app] = cluster
	generated := fmt.Sprintf(`metadata: {name: null, generateName: %s%s-}`, hookPrefix, app)
	h.next.Write[h.folder(app)+"/fixed.yaml"] = documents(configMap(app, app),
		job("", generated, hook("PreSync"), policy("HookSucceeded")), configMap("", "1", generated, hook("PostSync"), policy("HookSucceeded")))
	if cluster == InCluster {
		option := h.pick([]string{"ServerSideApply=true", "PruneLast=true", "ApplyOutOfSyncOnly=true"})
		h.next.Write["root/"+app+".yaml"] = childApp(app, "", h.source(h.folder(app)), healing, cascading, options(option))
	}
	return app
}

// replaceApp removes an Application and adds another, which inherits some of its objects.
func (h *history) replaceApp(app string) {
	heir := h.addEmptyApp(h.clusterOf[app])
	for _, name := range slices.Sorted(maps.Keys(h.objects)) {
		switch {
		case h.objects[name].app != app:
		case h.random.IntN(3) == 0:
			h.put(name, heir)
		default:
			h.remove(name)
			h.put(h.fresh("object-"), heir)
		}
	}
	h.next.Delete = append(h.next.Delete, h.folder(app)+"/fixed.yaml")
	if h.clusterOf[app] == InCluster {
		h.next.Delete = append(h.next.Delete, "root/"+app+".yaml")
	}
	delete(h.clusterOf, app)
	h.left[app] = time.Now()
}

// drift spares an object that has drifted before, since its heals back off.
func (h *history) drift(cluster, name string) {
	deletes := h.random.IntN(2) == 0
	if h.drifted[name] {
		return
	}
	h.drifted[name] = true
	ctx, cancel := context.WithTimeout(h.t.Context(), time.Second)
	defer cancel()
	// The object may not exist yet, and its cluster may be down.
	if client := h.On(cluster).Cluster.Client.CoreV1().ConfigMaps(h.Namespace); deletes {
		_ = client.Delete(ctx, name, metav1.DeleteOptions{})
	} else {
		_, _ = client.Patch(ctx, name, types.MergePatchType, []byte(`{"data": {"value": "drifted"}}`), metav1.PatchOptions{})
	}
}
