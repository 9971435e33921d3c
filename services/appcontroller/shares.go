package appcontroller

import (
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/lease"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/share"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Every replica follows all Applications, so parents, waves and the prune guard need nothing more. It passes only
// over those that it holds, and watches only their clusters.

func (p *policy) unitOf(app *appstore.Record) share.Unit {
	return p.clusters.Unit(app.Application)
}

// census knows each Application's unit.
type census struct {
	mu     sync.Mutex
	units  map[string]share.Unit
	loads  share.Loads
	listed bool
}

func newCensus() *census { return &census{units: map[string]share.Unit{}, loads: share.Loads{}} }

func (n *census) complete() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.listed = true
}

func (n *census) all() []string { return n.where(func(share.Unit) bool { return true }) }

func (n *census) where(picks func(share.Unit) bool) (apps []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for app, unit := range n.units {
		if picks(unit) {
			apps = append(apps, app)
		}
	}
	return apps
}

// recount must be followed by a pass for each Application.
func (c *controller) recount(apps ...string) {
	n := c.census
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, key := range apps {
		if old, had := n.units[key]; had {
			n.loads.Add(old, -1)
			delete(n.units, key)
		}
		if record := c.apps.Get(key); record != nil {
			if n.units[key] = c.policy.Load().unitOf(record); n.loads.Add(n.units[key], 1) {
				c.replica.Poke()
			}
		}
	}
}

// unheld counts the Applications that no replica holds. To one that has no Lease, that is all.
func (c *controller) unheld(shares *lease.View) int {
	c.census.mu.Lock()
	defer c.census.mu.Unlock()
	return shares.Unheld(c.census.loads)
}

// Loads implements lease.Work.
func (c *controller) Loads() share.Loads {
	c.census.mu.Lock()
	defer c.census.mu.Unlock()
	if !c.census.listed {
		return nil
	}
	return maps.Clone(c.census.loads)
}

// Moved implements lease.Work.
func (c *controller) Moved(before, after share.Holding) {
	apps := c.census.where(func(unit share.Unit) bool { return before.Has(unit) != after.Has(unit) })
	for _, key := range apps {
		c.moved.Store(key, nil)
	}
	c.redeclare(apps)
}

// mirrorOpened has the Applications of other replicas stake their claims in a new mirror.
func (c *controller) mirrorOpened(server string) {
	cluster, held := share.UnitOf(server, "").Cluster, c.replica.View().Held
	if !held.HasAll(cluster) {
		c.redeclare(c.census.where(func(unit share.Unit) bool { return unit.Cluster == cluster && !held.Has(unit) }))
	}
}

func (c *controller) redeclare(apps []string) {
	c.fleet.unsettle(apps, undeclared)
	for _, key := range apps {
		c.wake(key, queue.Change)
	}
}

// shadow tells a cluster's mirror what an Application of another replica wants, so that its objects are neither
// pruned nor taken. It opens no mirror and starts no watch. A nil record ends that.
func (c *controller) shadow(key string, record *appstore.Record, policy *policy) {
	var next *destination
	if record != nil && record.DeletionTimestamp == nil {
		next = c.destinations.find(policy.destinationOf(record))
	}
	stored, _ := c.shadows.LoadAndDelete(key)
	if last, had := stored.(*destination); had && last != next {
		last.Forget(key)
	}
	if next != nil {
		next.Declare(key, live.Interest{Wanted: claimsOf(record)})
		c.shadows.Store(key, next)
	}
}

// claimsOf lists the objects that an Application wants, by its status. A rollback keeps those that the head lacks.
func claimsOf(app *appstore.Record) (wanted []resource.Key) {
	rolledBack := app.Annotations[application.RollbackHoldAnnotation] != ""
	for _, r := range app.Status.Resources {
		if (!r.RequiresPruning || rolledBack) && !r.Hook && r.Status != v1alpha1.SyncStatusUnknown {
			wanted = append(wanted, resource.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name})
		}
	}
	return wanted
}

// catchUp reads what an Application's last holder wrote, which this replica's watches may have yet to show. From an
// older status a hook would run again, and by older objects a wave would be judged too early.
func (p *pass) catchUp(ctx context.Context) error {
	if !p.mem.inherited {
		return nil
	}
	current, err := p.apps.Reread(ctx, p.base)
	if err != nil {
		return err
	}
	if current.ResourceVersion != p.base.ResourceVersion {
		return appstore.ErrChanged
	}
	if state := current.Status.OperationState; active(state) && state.SyncResult != nil {
		p.refetch(ctx, state.SyncResult.Resources)
	}
	p.mem.inherited = false
	return nil
}

// refetch brings a mirror up to date on the objects that an operation waits for. One that is opened later lists them.
func (p *pass) refetch(ctx context.Context, results []v1alpha1.ResourceResult) {
	// The pass reports both faults.
	if p.connect() != nil {
		return
	}
	mirror := p.mem.destination
	catalog, err := mirror.Catalog()
	if err != nil {
		return
	}
	var group errgroup.Group
	group.SetLimit(laneWidth)
	for _, r := range slices.DeleteFunc(slices.Clone(results), func(r v1alpha1.ResourceResult) bool { return r.HookPhase != v1alpha1.OperationRunning }) {
		if kind, err := catalog.Nearest(schema.GroupVersionKind{Group: r.Group, Version: r.Version, Kind: r.Kind}); err == nil && mirror.Ready(kind) == nil {
			group.Go(func() error {
				// A cluster that cannot be read holds the operation up by itself.
				_, _ = mirror.Fetch(ctx, kind, operation.KeyOf(r))
				return nil
			})
		}
	}
	_ = group.Wait()
}
