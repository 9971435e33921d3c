package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/appstore"
)

const (
	pushes = 5
	heals  = 7
	lists  = 5
	// fewestApps lets each push and each heal have an Application of its own.
	fewestApps = pushes + heals
	mostApps   = 60_000
)

// figures are one engine's, at one size.
type figures struct {
	apps                        int
	bootstrap, push, heal, list time.Duration
	// bootstrapUsage ends when the engine is quiet, and so does each push's. kubernetesCPU is kube-apiserver's meanwhile.
	bootstrapUsage         usage
	kubernetesCPU, pushCPU time.Duration
	// memory is taken after the pushes, and peak during the bootstrap.
	memory usage
	peak   int64
	// restart and floor are zero unless they were measured.
	restart, floor time.Duration
	// requests are those of the bootstrap, of all pushes and of all heals.
	requests [3]requests
}

// measure takes every figure of an engine that has no Application yet.
func (e *engine) measure(ctx context.Context, load *workload) (*figures, error) {
	f := &figures{apps: len(load.apps)}
	for i, phase := range []struct {
		name string
		run  func(context.Context, *workload, *figures) error
	}{{"bootstrap", e.bootstrap}, {"push", e.pushes}, {"heal", e.heals}, {"list", e.lists}} {
		progress("%s: %s, with %d Applications", e.name, phase.name, f.apps)
		from, err := e.mark()
		if err == nil {
			err = e.profiles.during(ctx, phase.name, func() error { return phase.run(ctx, load, f) })
		}
		if err == nil && i < len(f.requests) {
			_, f.requests[i], err = e.requestsSince(from)
		}
		// What is missing now would be mended by later phases, and go unseen.
		if err == nil && (phase.name == "bootstrap" || phase.name == "list") {
			err = e.verify(ctx, load.apps)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, %s: %w", e.name, phase.name, err)
		}
	}
	progress("%s: bootstrap %s, push %s, heal %s, list %s, memory %s", e.name,
		duration(f.bootstrap), duration(f.push), duration(f.heal), duration(f.list), size(f.memory.total().memory))
	return f, nil
}

func (e *engine) bootstrap(ctx context.Context, load *workload, f *figures) (err error) {
	before, kubernetes := e.usage(), ownCost(e.cluster.APIServer.PID())
	peak := e.watchPeak(ctx)
	defer func() { f.peak = peak() }()
	if f.bootstrap, err = e.deploy(ctx, load); err != nil {
		return err
	}
	after, _, err := e.quiet(ctx)
	f.bootstrapUsage, f.kubernetesCPU = after.since(before), ownCost(e.cluster.APIServer.PID()).cpu-kubernetes.cpu
	return err
}

// deploy creates the Applications, and returns how long they took to sync.
func (e *engine) deploy(ctx context.Context, load *workload) (time.Duration, error) {
	var all []creation
	for _, a := range load.apps {
		all = append(all, newCreation(appstore.Kind, controlNamespace, a.application(load.repo.URL(), e.kedge == nil)))
	}
	start := time.Now()
	if err := e.create(ctx, all...); err != nil {
		return 0, err
	}
	end, err := e.await(ctx, load.apps, synced)
	return end.Sub(start), err
}

// pushes go to Applications of each tool in turn.
func (e *engine) pushes(ctx context.Context, load *workload, f *figures) error {
	var times, costs []time.Duration
	for _, a := range load.apps[:pushes] {
		before := e.usage()
		took, err := e.push(ctx, load, a)
		if err == nil {
			f.memory, _, err = e.quiet(ctx)
		}
		if err != nil {
			return err
		}
		times, costs = append(times, took), append(costs, f.memory.since(before).total().cpu)
	}
	f.push, f.pushCPU = median(times), median(costs)
	return nil
}

func (e *engine) push(ctx context.Context, load *workload, a *app) (time.Duration, error) {
	a.value = "v" + rand.Text()
	seen, err := e.seeValue(ctx, a, func() error {
		path, content := a.file()
		_, err := load.repo.Write(map[string]string{path: content})
		return err
	})
	if err != nil {
		return 0, err
	}
	return seen.Sub(*e.hooked.Load()), nil
}

func (e *engine) heals(ctx context.Context, load *workload, f *figures) error {
	var times []time.Duration
	for _, a := range load.apps[pushes:fewestApps] {
		var start time.Time
		seen, err := e.seeValue(ctx, a, func() error {
			start = time.Now()
			_, err := e.cluster.Client.CoreV1().ConfigMaps(a.namespace).Patch(ctx, a.objectName(), types.MergePatchType,
				[]byte(`{"data":{"value":"drift"}}`), metav1.PatchOptions{})
			return err
		})
		if err == nil {
			_, _, err = e.quiet(ctx)
		}
		if err != nil {
			return err
		}
		times = append(times, seen.Sub(start))
	}
	f.heal = median(times)
	return nil
}

// seeValue returns when, after cause, a watch shows a write that gives an Application's ConfigMap the value in Git.
func (e *engine) seeValue(ctx context.Context, a *app, cause func() error) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	watch, err := e.cluster.Client.CoreV1().ConfigMaps(a.namespace).Watch(ctx,
		metav1.ListOptions{FieldSelector: "metadata.name=" + a.objectName(), ResourceVersion: "0"})
	if err != nil {
		return time.Time{}, err
	}
	defer watch.Stop()
	// The first event is the present state.
	<-watch.ResultChan()
	if err := cause(); err != nil {
		return time.Time{}, err
	}
	for event := range watch.ResultChan() {
		if seen, ok := event.Object.(*corev1.ConfigMap); ok && seen.Data["value"] == a.value {
			return time.Now(), nil
		}
	}
	return time.Time{}, fmt.Errorf("the ConfigMap of %s never got the value in Git: %+v", a.name, e.fleet.state(a.name))
}

func (e *engine) lists(ctx context.Context, load *workload, f *figures) error {
	if err := e.signIn(ctx); err != nil {
		return err
	}
	var times []time.Duration
	for range lists {
		start := time.Now()
		body, err := e.call(ctx, http.MethodGet, "applications", nil)
		times = append(times, time.Since(start))
		var reply struct{ Items []*state }
		if err == nil {
			err = json.Unmarshal(body, &reply)
		}
		if err != nil {
			return err
		}
		if good := slices.DeleteFunc(reply.Items, func(s *state) bool { return !synced(s) }); len(good) != len(load.apps) {
			return fmt.Errorf("the list has %d of %d Applications as synced", len(good), len(load.apps))
		}
	}
	f.list = median(times)
	return nil
}

func median(all []time.Duration) time.Duration { return slices.Sorted(slices.Values(all))[len(all)/2] }

// floor is how long the Applications' objects take to create with no engine.
func floor(ctx context.Context, count int) (took time.Duration, _ error) {
	progress("The floor: creating %d objects", count*len(kinds))
	apps := newApps("app", count)
	var all []creation
	for _, a := range apps {
		for i, o := range a.objects() {
			all = append(all, newCreation(kinds[i], a.namespace, o))
		}
	}
	err := inWorld(ctx, nil, func(w *world) error {
		start := time.Now()
		if err := w.create(ctx, all...); err != nil {
			return err
		}
		took = time.Since(start)
		return w.verify(ctx, apps)
	})
	return took, err
}
