package appcontroller

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/lease"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/metrics"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/revision"
	"github.com/kedge-cd/kedge/internal/rpc/controllerconn"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// laneWidth is how many passes run at once for one cluster, and how many calls for one repository.
const laneWidth = 16

// A pass costs as much as its Application is large, and each of its objects may ask for one. So a large one rests
// between passes, while their changes gather.
const (
	restAbove       = 200
	restPerResource = 500 * time.Microsecond
)

// controller is what all passes share.
type controller struct {
	config Config
	local  *rest.Config
	// home is the cluster that holds the Applications.
	home   *live.Client
	repo   repov1.RepoServiceClient
	report *reporter
	// replica says which Applications are this process's, and peers reaches the others.
	replica *lease.Replica
	peers   *controllerconn.Pool
	census  *census
	// edits counts the Applications that appeared or got another spec.
	edits atomic.Int64

	policy       atomic.Pointer[policy]
	apps         *appstore.Store
	projects     *projects
	destinations *destinations
	revisions    *revision.Tracker
	fleet        *fleet
	lapses       lapses
	siblings     siblings
	waves        waves
	passes       *queue.Queue[string]
	calls        *queue.Queue[*call]
	// memories holds a *memory for each Application. Only that Application's pass touches it.
	memories sync.Map
	// moved holds the Applications that have changed hands since their last pass.
	moved sync.Map
	// shadows holds the *destination in which each Application of another replica has its claims.
	shadows sync.Map
	// audiences are those who look at an Application's live state.
	audiences audiences
}

// newController takes home with the replica's fence, and local without: each destination is fenced when it is opened.
func newController(ctx context.Context, config Config, local *rest.Config, home *live.Client, repo repov1.RepoServiceClient, report *reporter, team *team) *controller {
	c := &controller{config: config, local: local, home: home, repo: repo, report: report, replica: team.replica, peers: team.peers, census: newCensus()}
	wake := func(key string) { c.wake(key, queue.Change) }
	c.apps = appstore.New(home, c.appsChanged)
	c.projects = newProjects(home, config.Namespace)
	c.destinations = newDestinations(ctx, wake, c.nudge, team.replica.Fence, c.mirrorOpened)
	c.revisions = revision.NewTracker(ctx, repo, c.revisionsChanged)
	c.fleet = newFleet(wake)
	c.passes = queue.New(ctx, laneWidth, c.reconcile).NarrowPeriodic().Measured(report.monitor, "app_reconciliation_queue")
	c.calls = queue.New(ctx, laneWidth, func(ctx context.Context, next *call) { next.run(ctx) }).Measured(report.monitor, "app_render_queue")
	report.monitor.MustRegister(metrics.Collector(c.collect))
	return c
}

// run keeps the policy current, and with it the set of Applications, until ctx ends.
func (c *controller) run(ctx context.Context, store *settings.Store) {
	defer c.passes.Wait()
	go c.projects.follow(ctx)
	relabel := c.labelClusters(ctx)
	var namespaces []string
	var stop func()
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.projects.changes:
		case <-store.Changes():
		}
		all, listed := c.projects.list()
		if !listed {
			continue
		}
		c.projects.tend(ctx, all, c.apps)
		next := c.adopt(store.Current(), all)
		relabel()
		if stop == nil || !slices.Equal(namespaces, next.namespacePatterns) {
			if stop != nil {
				stop()
			}
			namespaces, stop = next.namespacePatterns, c.followApplications(ctx, next)
		}
	}
}

// adopt puts a new policy in force, and wakes the Applications that it may concern.
func (c *controller) adopt(snapshot *settings.Snapshot, all []*v1alpha1.AppProject) *policy {
	last := c.policy.Load()
	settingsChanged := last == nil || last.settings != snapshot
	if !settingsChanged && !projectsDiffer(last.projects, all) {
		return last
	}
	next := newPolicy(c.config, c.local, snapshot, all, last)
	c.revisions.SetPolling(next.pollPeriod, next.pollJitter)
	var concerned []string
	for _, record := range c.apps.All() {
		if settingsChanged && (last == nil || next.concerns(record, last)) {
			concerned = append(concerned, record.Key())
		}
	}
	// A cluster may get a new connection, which starts with no knowledge of who wants what.
	c.fleet.unsettle(concerned, undeclared)
	c.policy.Store(next)
	if settingsChanged {
		c.recount(c.census.all()...)
	}
	for _, key := range concerned {
		c.wake(key, queue.Change)
	}
	for _, record := range c.apps.All() {
		if name := application.Project(record.Application); settingsChanged || last.projects[name] != next.projects[name] {
			c.nudge(record.Key())
		}
	}
	return next
}

func (c *controller) followApplications(ctx context.Context, p *policy) (stop func()) {
	scope := appstore.Scope{
		Admits: func(namespace string) bool { return namespace == c.config.Namespace || p.namespaces.Has(namespace) },
		Report: c.report.watchingApplications(),
		Listed: func() {
			c.projects.appsListed()
			c.census.complete()
			c.replica.Poke()
		},
	}
	if len(p.namespacePatterns) == 0 {
		scope.Namespace = c.config.Namespace
	}
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	following.Go(func() { c.apps.Follow(ctx, scope) })
	return func() {
		cancel()
		following.Wait()
	}
}

// wake asks for a pass. It takes no lock that is ever held while others are called.
func (c *controller) wake(key string, priority queue.Priority) {
	var lane string
	if app := c.apps.Get(key); app != nil {
		lane = app.Spec.Destination.Server + app.Spec.Destination.Name
		if awaited(app.Application) {
			priority = queue.User
		}
	}
	c.passes.Add(key, lane, priority)
}

// nudge is for news that wakes many Applications and concerns few, such as a CRD or a Secret. Each may have a new
// revision to write, so only those that may be waiting for it count as changed.
func (c *controller) nudge(key string) {
	priority := queue.Change
	if app := c.apps.Get(key); app != nil && app.Status.Sync.Status == v1alpha1.SyncStatusSynced && app.Operation == nil && app.DeletionTimestamp == nil {
		priority = queue.Periodic
	}
	c.wake(key, priority)
}

// awaited reports whether a person is waiting for what happens to an Application.
func awaited(app *v1alpha1.Application) bool {
	_, refresh := app.Annotations[application.RefreshAnnotation]
	return refresh || (app.Operation != nil && !app.Operation.InitiatedBy.Automated)
}

func (c *controller) appsChanged(changes []appstore.Change) {
	var added, edited, removed []string
	for _, change := range changes {
		switch {
		case change.New == nil:
			removed = append(removed, change.Old.Key())
			c.projects.usersChanged()
		case change.Old == nil || change.Old.UID != change.New.UID:
			added = append(added, change.New.Key())
		case !change.Own && application.SpecDigest(change.Old.Application) != application.SpecDigest(change.New.Application):
			edited = append(edited, change.New.Key())
		}
		if change.Old != nil && change.New != nil && change.Old.Spec.Project != change.New.Spec.Project {
			c.projects.usersChanged()
		}
	}
	// All are marked before any is woken, so that none prunes what another is about to want.
	c.fleet.unsettle(added, undeclared)
	c.fleet.unsettle(edited, rendering)
	c.edits.Add(int64(len(added) + len(edited)))
	c.recount(slices.Concat(added, edited, removed)...)
	for _, key := range c.waves.note(changes) {
		c.wake(key, queue.Change)
	}
	for _, change := range changes {
		record := change.New
		if record == nil {
			record = change.Old
		}
		c.fleet.noteDependencies(change)
		if !change.Own {
			c.wake(record.Key(), queue.Change)
		}
	}
}

func (c *controller) revisionsChanged(changed, periodic []string) {
	c.fleet.unsettle(changed, rendering)
	for _, key := range changed {
		c.wake(key, queue.Change)
	}
	for _, key := range periodic {
		c.wake(key, queue.Periodic)
	}
	c.fleet.wakeWaiters(anyLookup)
}

// reconcile runs one pass, and sees to it that another follows when one is due.
func (c *controller) reconcile(ctx context.Context, key string) {
	mark := c.fleet.mark(key)
	record, policy := c.apps.Get(key), c.policy.Load()
	if mem := c.recall(key); mem != nil && (record == nil || record.UID != mem.uid) {
		mem.attempt.abandon(ctx)
		c.forget(key)
	}
	var leave func()
	held := false
	if record != nil {
		ctx, leave, held = c.replica.Enter(ctx, policy.unitOf(record))
	}
	// One that has been elsewhere in between is not as it is remembered.
	if _, moved := c.moved.LoadAndDelete(key); moved || !held {
		c.forget(key)
	}
	if !held {
		c.shadow(key, record, policy)
		c.fleet.settle(key, mark, settled)
		c.audiences.show(key, func() *view { return &view{elsewhere: record != nil} })
		return
	}
	defer leave()
	c.shadow(key, nil, policy)
	mem := c.recall(key)
	if mem == nil {
		mem = &memory{uid: record.UID, inherited: c.replica.View().Accompanied}
		c.memories.Store(key, mem)
	}
	if time.Now().Before(mem.restUntil) && !awaited(record.Application) && !c.audiences.waiting(key) {
		mem.setTimer(mem.restUntil, func() { c.wake(key, queue.Change) })
		return
	}
	p := newPass(c, record, policy, mem)
	err := p.catchUp(ctx)
	if err == nil {
		err = p.run(c.report.meter.charging(ctx, key, p.app))
		p.noteLapse(err)
		c.fleet.settle(key, mark, p.standing())
		c.audiences.show(key, func() *view { return p.view(ctx) })
	}
	c.report.passEnded(p)
	if size := len(p.app.Status.Resources); size > restAbove && !p.pending {
		mem.restUntil = time.Now().Add(time.Duration(size) * restPerResource)
	}
	switch {
	case ctx.Err() != nil:
		// Cut short, as by a kill: only what is stored can be trusted.
		c.fleet.unsettle([]string{key}, undeclared)
		c.forget(key)
		c.wake(key, queue.Change)
		return
	case err == nil:
		mem.failures = queue.Streak{}
	case errors.Is(err, appstore.ErrChanged):
		c.wake(key, queue.Change)
	default:
		p.wakeAt(mem.failures.Fail(500*time.Millisecond, time.Minute))
		slog.Warn("will try again", "application", key, "error", err)
	}
	mem.setTimer(p.next, func() { c.wake(key, queue.Change) })
}

// recall returns nil if nothing is remembered of an Application.
func (c *controller) recall(key string) *memory {
	stored, _ := c.memories.Load(key)
	mem, _ := stored.(*memory)
	return mem
}

func (c *controller) forget(key string) {
	if mem := c.recall(key); mem != nil {
		mem.setTimer(time.Time{}, nil)
		mem.subscription.Close()
		c.report.forget(key, mem)
		c.destinations.release(key, mem.destination)
		c.lapses.Delete(key)
		c.memories.Delete(key)
	}
}
