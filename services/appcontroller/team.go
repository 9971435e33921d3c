package appcontroller

import (
	"cmp"
	"context"
	"fmt"
	"net"

	"github.com/kedge-cd/kedge/internal/home"
	"github.com/kedge-cd/kedge/internal/lease"
	"github.com/kedge-cd/kedge/internal/rival"
	"github.com/kedge-cd/kedge/internal/rpc/controllerconn"
	"github.com/kedge-cd/kedge/internal/trust"
)

// team is this process's place among the controllers of its namespace: Kedge's other replicas, and Argo CD's.
type team struct {
	replica *lease.Replica
	peers   *controllerconn.Pool
	argoCD  *rival.Guard
}

// newTeam writes nothing. The port must be bound.
func newTeam(ctx context.Context, config Config, cluster *home.Cluster, material *trust.Material, listening net.Addr) (*team, error) {
	directory := lease.Follow(ctx, cluster.Live, config.Namespace)
	place, err := lease.PlaceOf(ctx, cluster.Config, listening.String())
	if err != nil && config.Advertise == "" {
		return nil, fmt.Errorf("%w: set --advertise", err)
	}
	t := &team{peers: controllerconn.NewPool(ctx, directory, material), replica: lease.NewReplica(lease.Options{
		Leases: cluster.Typed.CoordinationV1().Leases(config.Namespace), Directory: directory,
		Address: cmp.Or(config.Advertise, place.Address), Place: place, Duration: config.LeaseDuration, SplitAbove: config.SplitAbove,
	})}
	if t.argoCD, err = rival.Watch(ctx, cluster.Live, config.Namespace); err != nil {
		return nil, err
	}
	return t, t.replica.Prepare(ctx)
}

// run holds a share of the work whenever it may, until ctx ends.
func (t *team) run(ctx context.Context, work lease.Work) error {
	return t.argoCD.Whenever(ctx, func(ctx context.Context) error {
		t.replica.Run(ctx, work)
		return nil
	})
}
