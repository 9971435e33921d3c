package appsetcontroller

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

var (
	setKind = live.Kind{
		GroupVersionKind: resource.ApplicationSet.WithVersion(v1alpha1.GroupVersion.Version),
		Resource:         v1alpha1.ApplicationSetResource.Resource, Namespaced: true,
	}
	projectKind = live.Kind{
		GroupVersionKind: resource.AppProject.WithVersion(v1alpha1.GroupVersion.Version),
		Resource:         v1alpha1.AppProjectResource.Resource, Namespaced: true,
	}
)

func keyOf(item *live.Item) string { return item.Namespace + "/" + item.Name }

// sink hands a stream to one function, which gets every change and whether the items are all that exist.
type sink struct {
	change func(put, removed []*live.Item, complete bool)
	report func(error)
}

func (sink) Trim(*live.Item)                        {}
func (s sink) Report(err error)                     { s.report(err) }
func (s sink) Put(item *live.Item)                  { s.change([]*live.Item{item}, nil, false) }
func (s sink) Remove(item *live.Item)               { s.change(nil, []*live.Item{item}, false) }
func (s sink) Replace(items []*live.Item, _ string) { s.change(items, nil, true) }

// followProjects sends each new state of the projects.
func (c *controller) followProjects(ctx context.Context, to chan<- map[string]*v1alpha1.AppProject) {
	var projects map[string]*v1alpha1.AppProject
	change := func(put, removed []*live.Item, complete bool) {
		if projects = maps.Clone(projects); complete {
			projects = map[string]*v1alpha1.AppProject{}
		}
		for _, item := range removed {
			delete(projects, item.Name)
		}
		for _, item := range put {
			if projects[item.Name] = new(v1alpha1.AppProject); json.Unmarshal(item.Raw, projects[item.Name]) != nil {
				// Half a project might lack its signature policy.
				delete(projects, item.Name)
			}
		}
		select {
		case to <- projects:
		case <-ctx.Done():
		}
	}
	c.home.Follow(ctx, live.Stream{Kind: projectKind, Namespace: c.config.Namespace}, sink{change, live.LogFaults("cannot watch AppProjects")})
}

// follow watches the Applications and then the sets, so that no pass takes an unlisted Application for an absent one.
func (c *controller) follow(ctx context.Context, patterns []string) (stop func()) {
	others, problems := project.CompileNamespaces(patterns)
	for _, problem := range problems {
		slog.Warn("a setting cannot be used", "error", problem)
	}
	listed := make(chan struct{})
	scope := appstore.Scope{
		Admits: func(namespace string) bool { return namespace == c.config.Namespace || others.Has(namespace) },
		Report: live.LogFaults("cannot watch Applications"),
		Listed: sync.OnceFunc(func() { close(listed) }),
	}
	if len(patterns) == 0 {
		scope.Namespace = c.config.Namespace
	}
	// Those that leave the scope must go before their Applications seem to.
	c.dropSets(func(s *state) bool { return !scope.Admits(s.set.Namespace) })
	change := func(put, removed []*live.Item, complete bool) {
		put = slices.DeleteFunc(put, func(item *live.Item) bool { return !scope.Admits(item.Namespace) })
		present := map[string]bool{}
		for _, item := range put {
			present[keyOf(item)] = true
		}
		if complete || len(removed) > 0 {
			c.dropSets(func(s *state) bool { return (complete && !present[s.key]) || (!complete && s.key == keyOf(removed[0])) })
		}
		c.putSets(put, true)
	}
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	following.Go(func() { c.apps.Follow(ctx, scope) })
	following.Go(func() {
		select {
		case <-ctx.Done():
		case <-listed:
			c.home.Follow(ctx, live.Stream{Kind: setKind, Namespace: scope.Namespace}, sink{change, c.report.watchingSets()})
		}
	})
	return func() {
		cancel()
		following.Wait()
	}
}

// readSet returns all that can be read even with an error.
func readSet(item *live.Item) (*v1alpha1.ApplicationSet, error) {
	set := &v1alpha1.ApplicationSet{}
	err := json.Unmarshal(item.Raw, set)
	if set.ObjectMeta = item.ObjectMeta; err != nil {
		return set, fmt.Errorf("read the ApplicationSet: %w", err)
	}
	return set, nil
}
