package appsetcontroller

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/generate"
	"github.com/kedge-cd/kedge/internal/generate/inputs"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/internal/tracing"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// passesAtOnce is high because a pass mostly waits, for Git or a code host.
const passesAtOnce = 32

// controller is what all passes share.
type controller struct {
	config  Config
	home    *live.Client
	clients *inputs.Clients
	report  *reporter
	apps    *appstore.Store
	passes  *queue.Queue[string]

	mu     sync.Mutex
	policy *policy
	sets   map[string]*state
	// lastArrival is when a set that has never generated was last seen to appear.
	lastArrival time.Time
	// seen is the newest version of an Application in the store, and progress is closed when the store changes.
	seen     string
	progress chan struct{}
}

// state is what is known of one set. The controller's lock guards all but reader and memory.
type state struct {
	key    string
	reader *inputs.Reader
	// memory belongs to the set's passes.
	memory memory

	set     *v1alpha1.ApplicationSet
	fault   error
	arrived time.Time
	// asked counts the reasons to generate, and served those whose Applications have been created.
	asked, served int
	// trace is that of the push that the next pass serves.
	trace tracing.Parent
	// lowest is the lowest wave that the template allows, and missing that of an Application that the last
	// pass could not generate or create.
	lowest, missing int
	// awaiting is true while its Applications wait for other sets.
	awaiting bool

	timer *time.Timer
	next  time.Time
}

func newController(ctx context.Context, config Config, home *live.Client, clients *inputs.Clients, report *reporter) *controller {
	c := &controller{config: config, home: home, clients: clients, report: report, sets: map[string]*state{}, progress: make(chan struct{})}
	c.apps = appstore.NewReadOnly(home, c.appsChanged)
	c.passes = queue.New(ctx, passesAtOnce, c.reconcile).Measured(report.registry, "applicationset")
	report.registry.MustRegister(c.collector())
	// A commit that one set's poll has found may add a lower wave to another.
	clients.Moved = func(head inputs.Head) { c.askWhere(func(s *state) bool { return s.reader.ExpireBehind(head) }) }
	return c
}

// run keeps the policy current, and with it the watches, until ctx ends.
func (c *controller) run(ctx context.Context, store *settings.Store) {
	defer c.passes.Wait()
	projects := make(chan map[string]*v1alpha1.AppProject)
	go c.followProjects(ctx, projects)
	var (
		next       policy
		namespaces []string
		stop       func()
	)
	for {
		select {
		case <-ctx.Done():
			return
		case next.projects = <-projects:
		case <-store.Changes():
		}
		if snapshot := store.Current(); next.rulebook == nil || next.scope.Settings != snapshot {
			next.rulebook = newRulebook(c.config, snapshot)
		}
		if next.projects == nil {
			continue
		}
		c.mu.Lock()
		c.policy = new(next)
		for _, s := range c.sets {
			c.ask(s)
		}
		c.mu.Unlock()
		if stop == nil || !slices.Equal(namespaces, next.namespaces) {
			if stop != nil {
				stop()
			}
			namespaces, stop = next.namespaces, c.follow(ctx, next.namespaces)
		}
	}
}

// ask has a set generate. Sets that have one cause to must be asked under one hold of the lock: a pass then
// sees that the others may be about to add a lower wave.
func (c *controller) ask(s *state) {
	s.asked++
	c.wake(s)
}

func (c *controller) askWhere(concerned func(*state) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.sets {
		if concerned(s) {
			c.ask(s)
		}
	}
}

func (c *controller) pushed(event push.Event) {
	c.askWhere(func(s *state) bool {
		concerned := s.reader.ExpirePushed(event)
		if concerned {
			s.trace = event.Trace
		}
		return concerned
	})
}

func (c *controller) expireAll() {
	c.askWhere(func(s *state) bool { s.reader.ExpireAll(); return true })
}

func (c *controller) wake(s *state) { c.passes.Add(s.key, "", queue.Change) }

// wakeAt asks for a pass no later than at. The lock must be held.
func (c *controller) wakeAt(s *state, at time.Time) {
	if at.IsZero() || (s.next.After(time.Now()) && !at.Before(s.next)) {
		return
	}
	if s.timer != nil {
		s.timer.Stop()
	}
	s.next, s.timer = at, time.AfterFunc(time.Until(at), func() { c.wake(s) })
}

// putSets stores states of sets, from the watch or else from the reply to a write.
func (c *controller) putSets(items []*live.Item, watched bool) {
	sets, faults := make([]*v1alpha1.ApplicationSet, len(items)), make([]error, len(items))
	for i, item := range items {
		sets[i], faults[i] = readSet(item)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, set := range sets {
		key := keyOf(items[i])
		s := c.sets[key]
		if s == nil || s.set.UID != set.UID {
			// A reply must not bring back what the watch has removed.
			if watched {
				c.add(key, set, faults[i])
			}
			continue
		}
		if newer, ordered := live.Newer(set.ResourceVersion, s.set.ResourceVersion); newer || !ordered {
			c.update(s, set, faults[i])
		}
	}
}

func (c *controller) add(key string, set *v1alpha1.ApplicationSet, fault error) {
	s := &state{key: key, reader: inputs.NewReader(c.clients), set: set, fault: fault, arrived: time.Now(), lowest: generate.LowestWave(set), missing: math.MaxInt}
	if c.sets[key] = s; isNew(set) {
		c.lastArrival = s.arrived
	}
	c.ask(s)
}

func (c *controller) update(s *state, set *v1alpha1.ApplicationSet, fault error) {
	old := s.set
	s.set, s.fault = set, fault
	switch {
	case set.Generation != old.Generation || (wantsRefresh(set) && !wantsRefresh(old)):
		// The commit that an edit needs may have had no webhook.
		s.lowest = generate.LowestWave(set)
		s.reader.ExpireAll()
		c.ask(s)
	case application.Digest(set.Annotations, set.Finalizers) != application.Digest(old.Annotations, old.Finalizers):
		c.wake(s)
	}
}

func isNew(set *v1alpha1.ApplicationSet) bool { return len(set.Status.Conditions) == 0 }

func wantsRefresh(set *v1alpha1.ApplicationSet) bool {
	_, found := set.Annotations[application.SetRefreshAnnotation]
	return found
}

func (c *controller) dropSets(gone func(*state) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, s := range c.sets {
		if !gone(s) {
			continue
		}
		c.report.passes.DeleteLabelValues(s.set.Namespace, s.set.Name)
		if delete(c.sets, key); s.timer != nil {
			s.timer.Stop()
		}
	}
	c.wakeAwaiting(nil)
}

// appsChanged wakes the sets of changed Applications after a pause that grows with the set, since each pass may
// write a status that lists them all.
func (c *controller) appsChanged(changes []appstore.Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		for _, app := range []*appstore.Record{change.Old, change.New} {
			if app == nil {
				continue
			}
			if newer, ordered := live.Newer(app.ResourceVersion, c.seen); newer || !ordered {
				c.seen = app.ResourceVersion
			}
			if s := c.sets[app.Namespace+"/"+application.SetOf(app.Application)]; s != nil {
				c.wakeAt(s, time.Now().Add(100*time.Millisecond+time.Duration(s.set.Status.ResourcesCount)*time.Millisecond))
			}
		}
	}
	close(c.progress)
	c.progress = make(chan struct{})
}

// catchUpLimit ends the wait for a version that a new listing has skipped.
const catchUpLimit = 10 * time.Second

// catchUp waits until the store has seen a version of an Application, and done holds.
func (c *controller) catchUp(ctx context.Context, version string, done func() bool) {
	ctx, cancel := context.WithTimeout(ctx, catchUpLimit)
	defer cancel()
	for ctx.Err() == nil {
		c.mu.Lock()
		seen, progress := c.seen, c.progress
		c.mu.Unlock()
		if ahead, _ := live.Newer(version, seen); !ahead && (seen != "" || version == "") && done() {
			return
		}
		select {
		case <-progress:
		case <-ctx.Done():
		}
	}
}
