// Package controllers calls the replica of the application controller that holds an Application.
package controllers

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/rpc/controllerconn"
	"github.com/kedge-cd/kedge/internal/rpc/controllerv1"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
	"github.com/kedge-cd/kedge/services/apiserver/internal/backend"
)

const (
	// grace is how long a call waits for a replica that is starting, or taking the Application over.
	grace = 5 * time.Second
	pause = 100 * time.Millisecond
)

// Finder is safe for concurrent use.
type Finder struct {
	backend *backend.Backend
	pool    *controllerconn.Pool
}

// NewFinder keeps its connections until ctx ends.
func NewFinder(ctx context.Context, b *backend.Backend) *Finder {
	return &Finder{backend: b, pool: controllerconn.NewPool(ctx, b.Controllers, b.Trust)}
}

// Ref asks for an answer that is no older than a state of an Application.
func Ref(app *v1alpha1.Application) *controllerv1.Application {
	return &controllerv1.Application{Namespace: app.Namespace, Name: app.Name, Uid: string(app.UID), ResourceVersion: app.ResourceVersion}
}

// Call runs call with the replica that holds an Application, and again with the next if that one hands it on or
// goes. It gives Unavailable if there is none to be had.
func (f *Finder) Call(ctx context.Context, app *v1alpha1.Application, call func(controllerv1.ControllerServiceClient) error) error {
	deadline := time.Now().Add(grace)
	for {
		began := time.Now()
		away, err := f.try(ctx, app, call)
		if away == moved {
			// The time for which a stream has run was no wait.
			deadline = deadline.Add(time.Since(began))
		}
		if away == present || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

// Try is Call for what can do without: it does not wait for a replica that is known to be away.
func (f *Finder) Try(ctx context.Context, app *v1alpha1.Application, call func(controllerv1.ControllerServiceClient) error) error {
	_, err := f.try(ctx, app, call)
	return err
}

// absence is why a call may succeed if it is made again.
type absence int

const (
	present absence = iota
	unreachable
	moved
)

func (f *Finder) try(ctx context.Context, app *v1alpha1.Application, call func(controllerv1.ControllerServiceClient) error) (absence, error) {
	conn, err := f.connect(ctx, app)
	if err != nil {
		return unreachable, status.Errorf(codes.Unavailable, "live state needs the application controller: %v", err)
	}
	err = call(controllerv1.NewControllerServiceClient(conn))
	if err != nil && ctx.Err() == nil && (status.Code(err) == codes.Aborted || conn.GetState() != connectivity.Ready) {
		return moved, status.Errorf(codes.Unavailable, "live state needs the application controller: the replica at %s has stopped, or handed the Application on", conn.Target())
	}
	return present, err
}

func (f *Finder) connect(ctx context.Context, app *v1alpha1.Application) (*grpc.ClientConn, error) {
	if err := f.backend.ArgoCD.Fence(ctx); err != nil {
		return nil, err
	}
	// Its destination may have changed since the caller read it.
	if newest, err := f.backend.Apps.Get(app.Namespace, app.Name); err == nil {
		app = newest
	}
	address, err := f.backend.ControllerOf(app)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	return f.pool.Connect(ctx, address)
}
