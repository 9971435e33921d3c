package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/resource"
)

const (
	discoveryPeriod = 10 * time.Minute
	// The API server updates discovery a moment after it accepts a CRD, so one change is followed by a
	// few looks, ever further apart.
	firstLook = 100 * time.Millisecond
	lastLook  = 5 * time.Second
)

// ErrPending means that the answer is on its way, and that those who want it will be woken.
var ErrPending = errors.New("not loaded yet")

// CRDKind is served by every cluster.
var CRDKind = Kind{GroupVersionKind: resource.CRD.WithVersion("v1"), Resource: "customresourcedefinitions"}

var apiServiceKind = Kind{
	GroupVersionKind: schema.GroupVersionKind{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"},
	Resource:         "apiservices",
}

// Catalog returns what the cluster serves, ErrPending, or why the cluster cannot be reached.
func (c *Cluster) Catalog() (*Catalog, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	switch {
	case c.catalog != nil:
		return c.catalog, nil
	case c.unreachable != nil:
		return nil, c.unreachable
	}
	return nil, ErrPending
}

// Rediscover looks again at what the cluster serves.
func (c *Cluster) Rediscover() {
	select {
	case c.rediscover <- struct{}{}:
	default:
	}
}

func (c *Cluster) followCatalog(ctx context.Context) {
	if len(c.options.Namespaces) == 0 || c.options.ClusterResources {
		for _, kind := range []Kind{CRDKind, apiServiceKind} {
			go c.client.Follow(ctx, Stream{Kind: kind, MetadataOnly: true}, &changeSink{changed: c.Rediscover})
		}
	}
	failures, pause := 0, discoveryPeriod
	for {
		wait := pause
		if c.refreshCatalog(ctx) {
			failures = 0
		} else {
			failures++
			wait = queue.Backoff(failures, time.Second, time.Minute)
		}
		if pause *= 3; pause > lastLook {
			pause = discoveryPeriod
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		case <-c.rediscover:
			pause = firstLook
		}
	}
}

// refreshCatalog reports whether the whole cluster answered.
func (c *Cluster) refreshCatalog(ctx context.Context) bool {
	last, _ := c.Catalog()
	catalog, err := discover(ctx, c.discovery, last)
	if ctx.Err() != nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.unreachable = fmt.Errorf("cannot reach the cluster %s: %s", c.options.Server, steady(err))
	} else if c.unreachable, c.discovered = nil, time.Now(); !catalog.equal(last) {
		c.catalog = catalog
	}
	if c.catalog != last || last == nil {
		wake := c.options.Wake
		if last != nil {
			wake = c.options.Nudge
		}
		for app := range c.interests {
			wake(app)
		}
	}
	return err == nil && len(catalog.failed) == 0
}

// changeSink says that something changed, and keeps nothing.
type changeSink struct {
	changed func()
}

func (*changeSink) Trim(item *Item) { item.Raw = nil }
func (s *changeSink) Put(*Item)     { s.changed() }
func (s *changeSink) Remove(*Item)  { s.changed() }
func (*changeSink) Report(error)    {}

func (s *changeSink) Replace([]*Item, string) { s.changed() }
