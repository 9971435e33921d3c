// Package rival keeps Kedge from working beside Argo CD: two engines would undo each other's writes.
package rival

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kedge-cd/kedge/internal/live"
)

// The programs of Argo CD that write by themselves.
const (
	Controller       = "argocd-application-controller"
	AppSetController = "argocd-applicationset-controller"
	Notifications    = "argocd-notifications-controller"
)

// A workload counts as well as its Pods, so that a Pod that is being replaced leaves no gap.
var kinds = []live.Kind{
	{GroupVersionKind: appsv1.SchemeGroupVersion.WithKind("StatefulSet"), Resource: "statefulsets", Namespaced: true},
	{GroupVersionKind: appsv1.SchemeGroupVersion.WithKind("Deployment"), Resource: "deployments", Namespaced: true},
	{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Pod"), Resource: "pods", Namespaced: true},
}

// Guard knows whether Argo CD runs in a namespace.
type Guard struct {
	namespace string
	programs  []string

	mu sync.Mutex
	// found holds the names of what runs, for each of kinds.
	found   []map[string]bool
	err     *RunningError
	changed chan struct{}
}

// RunningError names what must stop before Kedge writes.
type RunningError struct{ Namespace, Kind, Name string }

func (e *RunningError) Error() string {
	remedy := fmt.Sprintf("stop it with `kubectl --namespace %s scale %s %s --replicas 0`", e.Namespace, strings.ToLower(e.Kind), e.Name)
	if e.Kind == "Pod" {
		remedy = "it starts when that Pod has gone"
	}
	return fmt.Sprintf("Argo CD's controller runs in namespace %s, as the %s %s, so Kedge writes nothing: %s", e.Namespace, e.Kind, e.Name, remedy)
}

// Watch looks for Argo CD's application controller, and for the caller's own counterpart if it has one, until ctx
// ends. It returns once it knows. A kind that it may not list is logged, and counts as absent.
func Watch(ctx context.Context, client *live.Client, namespace string, counterpart ...string) (*Guard, error) {
	g := &Guard{namespace: namespace, programs: append(counterpart, Controller), found: make([]map[string]bool, len(kinds)), changed: make(chan struct{})}
	answers := make(chan struct{}, len(kinds))
	for i, kind := range kinds {
		go client.Follow(ctx, live.Stream{Kind: kind, Namespace: namespace}, &sink{
			Guard: g, kind: i, answered: sync.OnceFunc(func() { answers <- struct{}{} }), log: live.LogFaults("cannot see whether Argo CD runs in this namespace"),
		})
	}
	for range kinds {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-answers:
		}
	}
	return g, nil
}

// Fence is a kube.Fence. Its error is a *RunningError.
func (g *Guard) Fence(context.Context) error {
	_, err := g.state()
	return err
}

func (g *Guard) state() (changed <-chan struct{}, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err == nil {
		return g.changed, nil
	}
	return g.changed, g.err
}

// Whenever runs work for as long as Argo CD does not, and again after each time that it did, until ctx ends.
// work must go on until its own context ends, or fail.
func (g *Guard) Whenever(ctx context.Context, work func(context.Context) error) error {
	for ctx.Err() == nil {
		changed, running := g.state()
		if running != nil {
			select {
			case <-ctx.Done():
			case <-changed:
			}
			continue
		}
		alone, stop := context.WithCancel(ctx)
		go func() {
			select {
			case <-alone.Done():
			case <-changed:
				stop()
			}
		}()
		err := work(alone)
		if stop(); err != nil {
			return err
		}
	}
	return nil
}

// runs reports whether a Pod or a workload runs one of the programs, or is about to.
func (g *Guard) runs(item *live.Item) bool {
	var object struct {
		Spec struct {
			Replicas   *int32
			Containers []corev1.Container
			Template   struct {
				Spec struct{ Containers []corev1.Container }
			}
		}
		Status struct{ Phase corev1.PodPhase }
	}
	// What the server has accepted has these types.
	_ = json.Unmarshal(item.Raw, &object)
	if spec, phase := object.Spec, object.Status.Phase; (spec.Replicas != nil && *spec.Replicas == 0) || phase == corev1.PodSucceeded || phase == corev1.PodFailed {
		return false
	}
	names := Programs(item.Name, item.Labels, slices.Concat(object.Spec.Containers, object.Spec.Template.Spec.Containers))
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(g.programs, name) })
}

// Programs lists what a Pod or a workload may be called as one of Argo CD's programs. The chart and the operator choose
// other names and labels, but not another program.
func Programs(name string, labels map[string]string, containers []corev1.Container) []string {
	names := []string{name, labels["app.kubernetes.io/name"]}
	for _, c := range containers {
		if words := slices.Concat(c.Command, c.Args); len(words) > 0 {
			// The notifications' program is argocd-notifications.
			names = append(names, path.Base(words[0]), path.Base(words[0])+"-controller")
		}
	}
	return names
}

type sink struct {
	*Guard
	kind     int
	answered func()
	log      func(error)
}

func (s *sink) change(edit func(found map[string]bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.found[s.kind] == nil {
		s.found[s.kind] = map[string]bool{}
	}
	edit(s.found[s.kind])
	var next *RunningError
	if i := slices.IndexFunc(s.found, func(names map[string]bool) bool { return len(names) > 0 }); i >= 0 {
		next = &RunningError{Namespace: s.namespace, Kind: kinds[i].Kind, Name: slices.Min(slices.Collect(maps.Keys(s.found[i])))}
	}
	switch {
	case next == nil && s.err == nil, next != nil && s.err != nil && *next == *s.err:
		return
	case next == nil:
		slog.Info("Argo CD's controller has stopped, so Kedge takes over")
	default:
		slog.Warn(next.Error())
	}
	close(s.changed)
	s.err, s.changed = next, make(chan struct{})
}

func (*sink) Trim(*live.Item) {}

func (s *sink) Put(item *live.Item) {
	s.change(func(found map[string]bool) {
		if delete(found, item.Name); s.runs(item) {
			found[item.Name] = true
		}
	})
}

func (s *sink) Remove(item *live.Item) {
	s.change(func(found map[string]bool) { delete(found, item.Name) })
}

func (s *sink) Replace(items []*live.Item, _ string) {
	defer s.answered()
	s.change(func(found map[string]bool) {
		clear(found)
		for _, item := range items {
			if s.runs(item) {
				found[item.Name] = true
			}
		}
	})
}

func (s *sink) Report(err error) {
	if s.log(err); apierrors.IsForbidden(err) {
		s.answered()
	}
}
