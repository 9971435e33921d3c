package appcontroller

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/revision"
)

// lapseLimit is how long a passing fault holds the deletions of others. One that lasts longer is not passing, and
// must not stop its neighbours for good.
const lapseLimit = revision.Passing

// A lapse is a fault that keeps an Application from showing what the latest commit wants.
type lapse struct {
	since time.Time
	// childless means that it has rendered, and could not yet make one of its children.
	childless bool
}

// lapses holds a lapse by the key of its Application.
type lapses struct{ sync.Map }

// noteLapse must come before the Application is settled. A pass that waits for a render has no news.
func (p *pass) noteLapse(err error) {
	unmade := func(item *compare.Item) bool { return item.Key.Is(resource.Application) && item.Live == nil }
	childless := (p.stalled || err != nil) && p.head != nil && slices.ContainsFunc(p.head.Items, unmade)
	switch {
	case p.pending:
	case p.unrendered || childless:
		next := lapse{since: time.Now(), childless: childless}
		// A parent whose own prune waits for a backlog is not broken, and its children must not get ahead of it.
		if last, had := p.lapses.Load(p.key); had && (!childless || !p.behindBacklog()) {
			next.since = last.(lapse).since
		}
		p.lapses.Store(p.key, next)
	default:
		p.lapses.Delete(p.key)
	}
}

// lapsed names an Application, other than except, that a deletion in a cluster must wait for.
func (c *controller) lapsed(except, server string, repositories []string, parent string) (fault error) {
	c.lapses.Range(func(stored, value any) bool {
		key, l := stored.(string), value.(lapse)
		other := c.apps.Get(key)
		if other == nil || key == except || time.Since(l.since) >= lapseLimit {
			return true
		}
		cluster, err := c.policy.Load().clusters.Lookup(other.Spec.Destination)
		if key == parent || (!l.childless && err == nil && cluster.Server == server && sharesRepository(other.Application, repositories)) {
			fault = fmt.Errorf("the Application %s is behind its latest commit", key)
		}
		return fault == nil
	})
	return fault
}
