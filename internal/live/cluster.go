package live

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/resource"
)

// Options describe a cluster.
type Options struct {
	// Server names the cluster in messages.
	Server string
	Config *rest.Config
	// Namespaces, if any, are all that may be read. Cluster-scoped kinds then need ClusterResources.
	Namespaces       []string
	ClusterResources bool
	Tracking         resource.Tracking
	// Wake tells an Application that something of its Interest changed. It is called with the cluster's
	// lock held, and must not block or call back.
	Wake func(app string)
	// Nudge, if set, takes the place of Wake for what concerns many at once: their Namespace, or the kinds served.
	Nudge func(app string)
}

// Interest is what one Application needs to know of.
type Interest struct {
	// Owner is the name in the marks of its objects.
	Owner string
	Kinds []Kind
	// Wanted objects are those that it would deploy.
	Wanted []resource.Key
	// Read objects are kept whole like wanted ones, and claim nothing.
	Read []resource.Key
	// Namespace, if set, has it woken when an object that nobody wants appears there or goes, or any changes its owner.
	Namespace string
}

// Cluster mirrors the kinds that Applications have an Interest in.
type Cluster struct {
	ctx        context.Context
	stop       context.CancelFunc
	options    Options
	client     *Client
	discovery  *discovery.DiscoveryClient
	rediscover chan struct{}

	mu          sync.RWMutex
	catalog     *Catalog
	unreachable error
	discovered  time.Time
	events      map[schema.GroupKind]int
	mirrors     map[Kind]*mirror
	interests   map[string]Interest
	// These give the Applications with an interest in a thing.
	byOwner, byNamespace index[string, string]
	wanters, readers     index[resource.Key, string]
	// owned gives an owner's objects.
	owned index[string, *Object]
}

// Open starts to learn what a cluster serves. It does not wait for the cluster.
func Open(ctx context.Context, options Options) (*Cluster, error) {
	client, err := NewClient(options.Config)
	if err != nil {
		return nil, err
	}
	if options.Nudge == nil {
		options.Nudge = options.Wake
	}
	c := &Cluster{
		options: options, client: client, discovery: discovery.NewDiscoveryClient(client.rest), rediscover: make(chan struct{}, 1),
		mirrors: map[Kind]*mirror{}, interests: map[string]Interest{}, events: map[schema.GroupKind]int{},
		byOwner: index[string, string]{}, byNamespace: index[string, string]{},
		wanters: index[resource.Key, string]{}, readers: index[resource.Key, string]{}, owned: index[string, *Object]{},
	}
	c.ctx, c.stop = context.WithCancel(ctx)
	go c.followCatalog(c.ctx)
	return c, nil
}

// Close ends all watches.
func (c *Cluster) Close() { c.stop() }

// Client has the cluster's own credentials.
func (c *Cluster) Client() *Client { return c.client }

// Reaches says why an object is outside the namespaces that the cluster was registered with, or is nil.
func (c *Cluster) Reaches(key resource.Key) error {
	return Reaches(c.options.Server, c.options.Namespaces, c.options.ClusterResources, key)
}

// Reaches is Cluster.Reaches for a cluster that is not connected.
func Reaches(server string, namespaces []string, clusterResources bool, key resource.Key) error {
	switch {
	case len(namespaces) == 0:
	case key.Namespace == "" && !clusterResources:
		return fmt.Errorf("%s cannot be managed: the Secret of cluster %s lists namespaces, and does not set clusterResources", key, server)
	case key.Namespace != "" && !slices.Contains(namespaces, key.Namespace):
		return fmt.Errorf("%s cannot be managed: its namespace is not among those in the Secret of cluster %s", key, server)
	}
	return nil
}

// Declare replaces an Application's interest, and starts and stops watches to match.
func (c *Cluster) Declare(app string, interest Interest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, had := c.interests[app]
	if had && old.Owner == interest.Owner && old.Namespace == interest.Namespace && slices.Equal(old.Kinds, interest.Kinds) &&
		slices.Equal(old.Wanted, interest.Wanted) && slices.Equal(old.Read, interest.Read) {
		return
	}
	c.replaceInterest(app, old, interest)
	c.interests[app] = interest
}

// Forget drops an Application's interest.
func (c *Cluster) Forget(app string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replaceInterest(app, c.interests[app], Interest{})
	delete(c.interests, app)
}

func (c *Cluster) replaceInterest(app string, old, next Interest) {
	c.byOwner.move(app, nonEmpty(old.Owner), nonEmpty(next.Owner))
	c.byNamespace.move(app, nonEmpty(old.Namespace), nonEmpty(next.Namespace))
	c.readers.move(app, old.Read, next.Read)
	// Those who share an object, or wait to hand it over, need to know who wants it.
	changed := c.wanters.move(app, old.Wanted, next.Wanted)
	for _, key := range changed {
		c.wakeOthers(app, key)
	}
	for kind, m := range c.mirrors {
		for _, key := range changed {
			if key.Is(kind.GroupKind()) {
				if object := m.objects[key.Namespace][key.Name]; object != nil && object.Owner != next.Owner {
					c.wakeAll(c.byOwner[object.Owner])
				}
			}
		}
	}
	for _, kind := range next.Kinds {
		if c.mirrors[kind] == nil {
			c.mirrors[kind] = newMirror(c, kind)
		}
		c.mirrors[kind].users[app] = true
	}
	for _, kind := range old.Kinds {
		if m := c.mirrors[kind]; m != nil && !slices.Contains(next.Kinds, kind) {
			if delete(m.users, app); len(m.users) == 0 {
				m.close()
				delete(c.mirrors, kind)
			}
		}
	}
}

func (c *Cluster) wakeOthers(app string, key resource.Key) {
	for _, apps := range []map[string]bool{c.wanters[key], c.readers[key]} {
		for other := range apps {
			if other != app {
				c.options.Wake(other)
			}
		}
	}
}

// Ready is nil once a declared kind is listed and kept current. Otherwise it is ErrPending, or the fault.
func (c *Cluster) Ready(kind Kind) error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if m := c.mirrors[kind]; m != nil {
		return m.ready()
	}
	return ErrPending
}

// Retry ends the back-off of whatever has failed.
func (c *Cluster) Retry() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.catalog == nil || len(c.catalog.failed) > 0 {
		c.Rediscover()
	}
	for _, m := range c.mirrors {
		m.retry()
	}
}

// Get returns an object whole, or nil if it does not exist. It asks the server only for an object that
// nobody wanted when it was last seen.
func (c *Cluster) Get(ctx context.Context, kind Kind, key resource.Key) (*Object, error) {
	c.mu.RLock()
	var object *Object
	err := ErrPending
	if m := c.mirrors[kind]; m != nil {
		object, err = m.objects[key.Namespace][key.Name], m.ready()
	}
	c.mu.RUnlock()
	if err != nil {
		return nil, err
	}
	if object != nil && object.body == nil {
		return c.Fetch(ctx, kind, key)
	}
	return object, nil
}

// Fetch asks the server for an object, and returns nil if it does not exist.
func (c *Cluster) Fetch(ctx context.Context, kind Kind, key resource.Key) (*Object, error) {
	body, _, err := Do(ctx, c.client.Request(http.MethodGet, kind, key.Namespace, key.Name))
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", key, steadyError{err})
	}
	return c.Saw(kind, body)
}

// Saw records an object from a reply, so that the mirror shows a write before its event arrives.
func (c *Cluster) Saw(kind Kind, body []byte) (*Object, error) {
	item, err := ParseItem(body)
	if err != nil {
		return nil, fmt.Errorf("read the server's %s: %w", kind.Kind, err)
	}
	object := c.newObject(kind, item)
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.mirrors[kind]; m != nil {
		m.putAhead(object)
	}
	return object, nil
}

// SawGone records that the server has confirmed an object's removal.
func (c *Cluster) SawGone(object *Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.mirrors[object.Kind]; m != nil {
		m.removeAhead(object)
	}
}

// Owned lists the objects that carry an owner's marks and that no other object controls, in key order.
// Mirrors that are out of date contribute nothing.
func (c *Cluster) Owned(owner string) []*Object {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var objects []*Object
	for object := range c.owned[owner] {
		if !object.Dependent && c.mirrors[object.Kind].ready() == nil {
			objects = append(objects, object)
		}
	}
	slices.SortFunc(objects, compareObjects)
	// A kind that is mirrored in two versions shows its objects twice.
	return slices.CompactFunc(objects, func(a, b *Object) bool { return a.Key == b.Key })
}

// InNamespace lists a declared kind's objects there. Those that nobody wants or owns have no body.
func (c *Cluster) InNamespace(kind Kind, namespace string) []*Object {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if m := c.mirrors[kind]; m != nil {
		return slices.Collect(maps.Values(m.objects[namespace]))
	}
	return nil
}

// Wanters lists the Applications that would deploy an object, sorted.
func (c *Cluster) Wanters(key resource.Key) []string {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.Sorted(maps.Keys(c.wanters[key]))
}

func nonEmpty(name string) []string {
	if name == "" {
		return nil
	}
	return []string{name}
}
