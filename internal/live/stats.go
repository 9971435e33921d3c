package live

import (
	"errors"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Stats describe a cluster's mirror.
type Stats struct {
	// Version and Discovered are zero until the cluster has first answered. Discovered is when it last said what it serves.
	Version    string
	Discovered time.Time
	// Connected is false while the cluster does not answer, or refuses the credentials.
	Connected      bool
	Kinds, Objects int
	// Events counts what the watches have delivered.
	Events map[schema.GroupKind]int
}

// Stats takes time in proportion to the kinds and namespaces, not to the objects.
func (c *Cluster) Stats() Stats {
	c.mu.RLock()
	defer c.mu.RUnlock()
	stats := Stats{Discovered: c.discovered, Connected: c.unreachable == nil, Kinds: len(c.mirrors), Events: maps.Clone(c.events)}
	if c.catalog != nil {
		stats.Version = c.catalog.Version
	}
	for _, m := range c.mirrors {
		for _, names := range m.objects {
			stats.Objects += len(names)
		}
		for _, f := range m.feeds {
			stats.Connected = stats.Connected && (!f.shown || !f.cutOff)
		}
	}
	return stats
}

// cutOff tells a fault of the whole cluster from one of a kind, such as a missing permission.
func cutOff(err error) bool {
	_, answered := errors.AsType[*apierrors.StatusError](err)
	return !answered || apierrors.IsUnauthorized(err)
}
