package appcontroller

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/rpc/controllerv1"
)

// Settle answers another replica's question, once this one has caught up with the repositories that it names.
func (s *service) Settle(ctx context.Context, request *controllerv1.SettleRequest) (*controllerv1.SettleResponse, error) {
	c := s.controller
	ctx, cancel := context.WithTimeout(ctx, peerWait+answerTime)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-s.stopping:
			cancel()
		}
	}()
	agreed := func() bool {
		shares := c.replica.View()
		return shares.Steady && shares.Version == request.GetTable()
	}
	if !agreed() {
		return nil, errMoving
	}
	if err := c.apps.Reach(ctx, request.GetResourceVersion()); err != nil {
		return nil, status.FromContextError(err).Err()
	}
	if err := c.revisions.Look(ctx, request.GetRepositories()); err != nil {
		return nil, status.Error(codes.FailedPrecondition, err.Error())
	}
	matters := c.mayContest(request.GetRepositories(), request.GetParent())
	if apps := request.GetApplications(); len(apps) > 0 {
		matters = func(key string, _ standing) bool { return slices.Contains(apps, key) }
		c.fleet.unsettle(apps, rendering)
		for _, key := range apps {
			c.wake(key, queue.Change)
		}
	}
	// The asker's deadline says how much patience it has left.
	deadline, _ := ctx.Deadline()
	patience, stop := context.WithDeadline(ctx, deadline.Add(-answerTime))
	defer stop()
	response := &controllerv1.SettleResponse{Settled: c.fleet.quiet(patience, matters), ResourceVersion: c.apps.Newest()}
	response.Backlogged = !response.GetSettled() && c.fleet.backlogged(matters)
	if fault := c.lapsed("", request.GetServer(), request.GetRepositories(), request.GetParent()); fault != nil {
		return nil, status.Error(codes.FailedPrecondition, fault.Error())
	}
	for i, key := range request.GetObjects() {
		object := resource.Key{Group: key.GetGroup(), Kind: key.GetKind(), Namespace: key.GetNamespace(), Name: key.GetName()}
		for _, app := range c.destinations.wanters(request.GetServer(), object) {
			response.Claims = append(response.Claims, &controllerv1.Claim{Object: uint32(i), Application: app})
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) || !agreed() {
		return nil, errMoving
	}
	return response, nil
}
