package appcontroller

import (
	"context"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
)

// destinations keeps a mirror of each cluster for as long as an Application uses it.
type destinations struct {
	ctx context.Context
	// These are as in live.Options.
	wake, nudge func(app string)
	// fence stands before every write to a cluster.
	fence kube.Fence
	// opened is told of a new mirror before anyone has it.
	opened func(server string)

	mu   sync.Mutex
	open map[destinationKey]*destination
}

type destinationKey struct {
	fingerprint string
	tracking    resource.Tracking
}

type destination struct {
	*live.Cluster
	key    destinationKey
	server string
	config *rest.Config
	// users is guarded by the lock of destinations.
	users int
	// impersonating holds a *live.Client for each user name.
	impersonating sync.Map
}

func newDestinations(ctx context.Context, wake, nudge func(app string), fence kube.Fence, opened func(server string)) *destinations {
	return &destinations{ctx: ctx, wake: wake, nudge: nudge, fence: fence, opened: opened, open: map[destinationKey]*destination{}}
}

func (d *destinations) acquire(key destinationKey, cluster *clusters.Cluster) (*destination, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.open[key] == nil {
		config, err := cluster.Config()
		if err != nil {
			return nil, err
		}
		config.Wrap(metered(cluster.Server))
		config = kube.Fenced(config, d.fence)
		mirror, err := live.Open(d.ctx, live.Options{
			Server: cluster.Server, Config: config, Namespaces: cluster.Namespaces, ClusterResources: cluster.ClusterResources,
			Tracking: key.tracking, Wake: d.wake, Nudge: d.nudge,
		})
		if err != nil {
			return nil, err
		}
		d.open[key] = &destination{Cluster: mirror, key: key, server: cluster.Server, config: config}
		d.opened(cluster.Server)
	}
	d.open[key].users++
	return d.open[key], nil
}

// find returns a mirror that is open anyway, or nil.
func (d *destinations) find(key destinationKey) *destination {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.open[key]
}

// wanters lists the Applications that would deploy an object, by any connection to its cluster.
func (d *destinations) wanters(server string, object resource.Key) (apps []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, open := range d.open {
		if open.server == server {
			apps = append(apps, open.Wanters(object)...)
		}
	}
	return apps
}

// release accepts nil.
func (d *destinations) release(app string, used *destination) {
	if used == nil {
		return
	}
	used.Forget(app)
	d.mu.Lock()
	defer d.mu.Unlock()
	if used.users--; used.users == 0 {
		used.Close()
		delete(d.open, used.key)
	}
}

// writer acts as the given user or, for "", with the cluster's own credentials.
func (d *destination) writer(user string) (apply.Writer, error) {
	if user == "" {
		return apply.Writer{Cluster: d.Cluster, Client: d.Client()}, nil
	}
	stored, _ := d.impersonating.Load(user)
	client, ok := stored.(*live.Client)
	if !ok {
		config := rest.CopyConfig(d.config)
		config.Impersonate = rest.ImpersonationConfig{UserName: user}
		var err error
		if client, err = live.NewClient(config); err != nil {
			return apply.Writer{}, err
		}
		d.impersonating.Store(user, client)
	}
	return apply.Writer{Cluster: d.Cluster, Client: client}, nil
}
