package appcontroller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/tree"
)

// view is what one pass saw, for those who look at the Application. It never changes, and holds nothing of memory.
type view struct {
	// uid and version are the Application's. The uid is empty if it does not exist.
	uid     types.UID
	version string
	// elsewhere is true, and nothing else is set, if this replica does not hold the Application.
	elsewhere bool
	// subject is nil if the cluster cannot or may not be read.
	subject *tree.Subject
	// stale says why the subject is not a comparison with the spec's head: live.ErrPending, or a fault.
	stale error

	rules    compare.Rules
	writer   apply.Writer
	settings map[string]string
}

// audiences holds an audience for each Application that somebody looks at. A pass with none keeps no view.
type audiences struct {
	mu    sync.RWMutex
	byApp map[string]*audience
}

type audience struct {
	size   int
	latest *view
	// replaced is closed when latest is.
	replaced chan struct{}
}

// join reports whether the caller is the first, and so must ask for a pass.
func (a *audiences) join(key string) (first bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byApp == nil {
		a.byApp = map[string]*audience{}
	}
	if first = a.byApp[key] == nil; first {
		a.byApp[key] = &audience{replaced: make(chan struct{})}
	}
	a.byApp[key].size++
	return first
}

func (a *audiences) leave(key string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byApp[key].size--; a.byApp[key].size == 0 {
		delete(a.byApp, key)
	}
}

// latest is for one who has joined. The view is nil before the first pass.
func (a *audiences) latest(key string) (*view, <-chan struct{}) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.byApp[key].latest, a.byApp[key].replaced
}

// waiting reports whether an audience has yet to get its first view.
func (a *audiences) waiting(key string) bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.byApp[key] != nil && a.byApp[key].latest == nil
}

// show calls look only if there is an audience. A nil view leaves the last one standing.
func (a *audiences) show(key string, look func() *view) {
	a.mu.RLock()
	present := a.byApp[key]
	a.mu.RUnlock()
	if present == nil {
		return
	}
	if v := look(); v != nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		close(present.replaced)
		present.latest, present.replaced = v, make(chan struct{})
	}
}

// view is nil while the cluster is being listed. Another pass follows that.
func (p *pass) view(ctx context.Context) *view {
	v := &view{uid: p.base.UID, version: p.base.ResourceVersion, stale: p.staleness(), settings: p.policy.settings.Values()}
	if p.invalid != nil || p.policy.filter.Err() != nil {
		return v
	}
	result := p.head
	catalog, err := p.mem.destination.Catalog()
	if err == nil && result == nil {
		// What runs is worth showing, whatever is wrong in Git.
		known := p.mem.wanted
		if known == nil || application.Suspended(p.app) || p.app.DeletionTimestamp != nil {
			known = &render{}
		}
		if result, err = p.compare(ctx, known); err != nil && !errors.Is(err, live.ErrPending) {
			result, err = p.compare(ctx, &render{})
		}
	}
	if errors.Is(err, live.ErrPending) || ctx.Err() != nil {
		return nil
	}
	if err != nil {
		v.stale = err
		p.wakeAt(time.Now().Add(30 * time.Second))
		return v
	}
	if v.writer, err = p.writer(); err != nil {
		// As in compare. With no user it cannot fail.
		v.writer, _ = p.mem.destination.writer("")
	}
	v.rules, v.subject = p.mem.comparer.Rules(), &tree.Subject{
		Client: p.mem.destination.Client(), Placement: p.placement(catalog), Result: result.Clone(), Health: p.policy.health,
		Orphaned: p.orphaned(), HostLabels: resource.SplitList(v.settings["application.allowedNodeLabels"]),
	}
	return v
}

func (p *pass) staleness() error {
	switch {
	case p.invalid != nil:
		return p.invalid
	case application.Suspended(p.app):
		return fmt.Errorf("it is annotated %s", application.SkipAnnotation)
	case p.head != nil, p.app.DeletionTimestamp != nil:
		return nil
	case p.fault != nil:
		return p.fault
	}
	return live.ErrPending
}

// orphaned is nil unless the project looks for orphans. It outlives the pass, so it reads only what never changes.
func (p *pass) orphaned() func(resource.Key, string) bool {
	if p.project.Project.Spec.OrphanedResources == nil {
		return nil
	}
	mirror := p.mem.destination
	return func(key resource.Key, marked string) bool {
		return (marked == "" || p.apps.Get(p.keyOf(marked)) == nil) && len(mirror.Wanters(key)) == 0 && !p.project.OrphanIgnored(key.GroupKind(), key.Name)
	}
}
