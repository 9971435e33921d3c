package appcontroller

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
)

// standing says how far the cluster's mirror can be trusted to know what an Application wants.
type standing int

const (
	settled standing = iota
	// rendering means that it knows only what the Application wanted before a commit or an edit.
	rendering
	// undeclared means that it knows nothing.
	undeclared
)

// fleet is what passes must know of each other.
type fleet struct {
	wake func(app string)

	mu        sync.Mutex
	unsettled map[string]doubt
	marks     int
	// backlogMoved is when one last settled that had been long in doubt.
	backlogMoved time.Time
	// waiters gives those to wake when an Application comes nearer to settled or, under anyLookup, a lookup ends.
	waiters map[string]map[string]bool
	// dependents gives those whose depends-on names an Application, whether or not that exists.
	dependents map[string]map[string]bool
	// settling, if another replica waits, is closed when an Application comes nearer to settled.
	settling chan struct{}
}

const anyLookup = ""

type doubt struct {
	standing standing
	// mark tells a pass whether the doubt arose after it began.
	mark  int
	since time.Time
}

// deepened is a doubt that is at least so far from settled.
func (d doubt) deepened(to standing) doubt {
	if d.standing == settled {
		d.since = time.Now()
	}
	d.standing = max(d.standing, to)
	return d
}

func newFleet(wake func(string)) *fleet {
	return &fleet{wake: wake, unsettled: map[string]doubt{}, waiters: map[string]map[string]bool{}, dependents: map[string]map[string]bool{}}
}

// unsettle must be followed by a pass for each Application.
func (f *fleet) unsettle(apps []string, to standing) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.marks++
	for _, app := range apps {
		d := f.unsettled[app].deepened(to)
		d.mark = f.marks
		f.unsettled[app] = d
	}
}

// stir unsettles an Application from within its own pass, until that ends.
func (f *fleet) stir(app string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unsettled[app] = f.unsettled[app].deepened(rendering)
}

func (f *fleet) mark(app string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.unsettled[app].mark
}

// settle records where a pass that began at mark has left an Application.
func (f *fleet) settle(app string, mark int, to standing) {
	f.mu.Lock()
	old := f.unsettled[app]
	current := old.mark <= mark
	if current && to == settled {
		if delete(f.unsettled, app); old.standing != settled && time.Since(old.since) >= longQueued {
			f.backlogMoved = time.Now()
		}
	} else if current {
		f.unsettled[app] = doubt{standing: to, mark: old.mark, since: old.deepened(to).since}
	}
	if current && to < old.standing && f.settling != nil {
		close(f.settling)
		f.settling = nil
	}
	f.mu.Unlock()
	if current && to < old.standing {
		f.wakeWaiters(app)
	}
}

// busyWith returns an unsettled Application that matters. The lock must be held.
func (f *fleet) busyWith(matters func(app string, s standing) bool) (string, bool) {
	for app, d := range f.unsettled {
		if matters(app, d.standing) {
			return app, true
		}
	}
	return "", false
}

// awaitAny reports whether an unsettled Application matters to the waiter. If so, the waiter is woken when that
// one comes nearer to settled. Any one will do: chosen at random, it wakes the waiter log n times for n of them.
func (f *fleet) awaitAny(waiter string, matters func(app string, s standing) bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	app, busy := f.busyWith(func(app string, s standing) bool { return app != waiter && matters(app, s) })
	if busy {
		f.enlist(waiter, app)
	}
	return busy
}

// quiet waits until no unsettled Application matters. It is false if ctx ends first.
func (f *fleet) quiet(ctx context.Context, matters func(app string, s standing) bool) bool {
	for {
		f.mu.Lock()
		_, busy := f.busyWith(matters)
		if f.settling == nil {
			f.settling = make(chan struct{})
		}
		settling := f.settling
		f.mu.Unlock()
		if !busy {
			return ctx.Err() == nil
		}
		select {
		case <-ctx.Done():
			return false
		case <-settling:
		}
	}
}

// await reports whether an Application is at least so far from settled. If so, the waiter is woken when it comes nearer.
func (f *fleet) await(waiter, app string, least standing) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	unknown := f.unsettled[app].standing >= least
	if unknown {
		f.enlist(waiter, app)
	}
	return unknown
}

func (f *fleet) awaitLookup(waiter string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.enlist(waiter, anyLookup)
}

func (f *fleet) enlist(waiter, awaited string) {
	if f.waiters[awaited] == nil {
		f.waiters[awaited] = map[string]bool{}
	}
	f.waiters[awaited][waiter] = true
}

func (f *fleet) wakeWaiters(awaited string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for waiter := range f.waiters[awaited] {
		f.wake(waiter)
	}
	delete(f.waiters, awaited)
}

// dependencies lists the keys that an Application's depends-on names. A bare name is in its own namespace.
func dependencies(app *appstore.Record) []string {
	if app == nil {
		return nil
	}
	return application.Dependencies(app.Application)
}

// noteDependencies wakes those who depend on a changed Application. If its own dependencies changed, that goes
// on through the whole graph, since a cycle may have closed or opened.
func (f *fleet) noteDependencies(change appstore.Change) {
	record := change.New
	if record == nil {
		record = change.Old
	}
	key, before, after := record.Key(), dependencies(change.Old), dependencies(change.New)
	f.mu.Lock()
	defer f.mu.Unlock()
	rewired := !slices.Equal(before, after)
	for _, name := range before {
		if delete(f.dependents[name], key); len(f.dependents[name]) == 0 {
			delete(f.dependents, name)
		}
	}
	for _, name := range after {
		if f.dependents[name] == nil {
			f.dependents[name] = map[string]bool{}
		}
		f.dependents[name][key] = true
	}
	woken := map[string]bool{}
	for next := slices.Collect(maps.Keys(f.dependents[key])); len(next) > 0; next = next[1:] {
		if app := next[0]; !woken[app] {
			woken[app] = true
			if f.wake(app); rewired {
				next = slices.AppendSeq(next, maps.Keys(f.dependents[app]))
			}
		}
	}
}
