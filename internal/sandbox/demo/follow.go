package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// quietFor is how long a tree that is not healthy must stand still before it is shown as it is.
const quietFor = 15 * time.Second

// follow prints each change of an Application until ctx ends, and the tree and the instructions once it has settled.
func (d *demo) follow(ctx context.Context) error {
	client := d.cluster.Dynamic.Resource(v1alpha1.GroupVersion.WithResource("applications")).Namespace(d.namespace)
	_, _, watcher, _ := watchtools.NewIndexerInformerWatcher(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, opts)
		},
		WatchFuncWithContext: client.Watch,
	}, &unstructured.Unstructured{})
	defer watcher.Stop()

	apps, started := tree{}, time.Now()
	quiet, liveness := time.NewTimer(quietFor), time.NewTicker(time.Second)
	defer liveness.Stop()
	var release <-chan time.Time
	introduced, held := false, d.example.held
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-liveness.C:
			if err := errors.Join(d.cluster.Crashed(), d.kedge.Crashed()); err != nil {
				return err
			}
		case <-release:
			d.say("\n         %s Giving it the node that it asks for:\n"+
				"         kubectl label node %s %s\n", held.why, sandbox.NodeName, held.label)
			if _, err := d.kubectl(ctx, "", "label", "node", sandbox.NodeName, held.label); err != nil {
				return err
			}
		case <-quiet.C:
			if !introduced {
				introduced = true
				d.say("\nThe tree has stood still for %s, and is not all healthy:\n\n%s%s\n%s", quietFor, apps, d.setFaults(ctx), d.instructions())
			}
		case event := <-watcher.ResultChan():
			for _, line := range apps.apply(event) {
				d.say("%6.1fs  %s", time.Since(started).Seconds(), wording.OneLine(line))
				quiet.Reset(quietFor)
			}
			if app := apps[held.app]; release == nil && app != nil && state(app) == held.state {
				// Long enough to see that nothing follows.
				release = time.After(2 * time.Second)
			}
			if !introduced && apps.settled(d.example.syncedOnly) && !slices.ContainsFunc(d.roots, func(name string) bool { return apps[name] == nil }) {
				introduced = true
				verdict := "healthy"
				if d.example.syncedOnly {
					verdict = "synced. It needs operators that do not run here to become healthy"
				}
				d.say("\nThe whole tree is %s:\n\n%s%s\n%s", verdict, apps, d.setFaults(ctx), d.instructions())
			}
		}
	}
}

// setFaults has a line for each ApplicationSet that fails.
func (d *demo) setFaults(ctx context.Context) string {
	sets, err := d.cluster.Dynamic.Resource(v1alpha1.ApplicationSetResource).Namespace(d.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return ""
	}
	var out strings.Builder
	for _, set := range sets.Items {
		if resource.Text(set.Object, "status", "health", "status") == string(v1alpha1.HealthDegraded) {
			fmt.Fprintf(&out, "  ! ApplicationSet %s: %s\n", set.GetName(), wording.OneLine(resource.Text(set.Object, "status", "health", "message")))
		}
	}
	return out.String()
}

// apply records an event, and returns what is worth telling of it.
func (t tree) apply(event watch.Event) (lines []string) {
	object, ok := event.Object.(*unstructured.Unstructured)
	if !ok || event.Type == watch.Bookmark {
		return nil
	}
	name, app := object.GetName(), &v1alpha1.Application{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, app); err != nil {
		return []string{fmt.Sprintf("%s cannot be read: %v", name, err)}
	}
	old := t[name]
	t[name] = app
	tell := func(text string) { lines = append(lines, fmt.Sprintf("%-52s %s", t.path(name)+note(app), text)) }
	switch {
	case event.Type == watch.Deleted:
		tell("deleted")
		delete(t, name)
		return lines
	case old == nil:
		old = &v1alpha1.Application{}
		tell(state(app))
	case state(old) != state(app):
		tell(state(app))
	case len(old.Status.History) > 0 && lastSync(old) != lastSync(app):
		// A quick sync can end without a change of state.
		tell(strings.TrimSpace(fmt.Sprintf("synced again %.7s", app.Status.Sync.Revision)))
	}
	for _, problem := range problems(app) {
		if !slices.Contains(problems(old), problem) {
			tell(problem)
		}
	}
	return lines
}

func lastSync(app *v1alpha1.Application) int64 {
	if history := app.Status.History; len(history) > 0 {
		return history[len(history)-1].ID
	}
	return -1
}
