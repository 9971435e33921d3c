// Package controllerconn connects to the replicas of the application controller.
package controllerconn

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/keepalive"

	"github.com/kedge-cd/kedge/internal/lease"
	"github.com/kedge-cd/kedge/internal/trust"
)

// Keepalive is how often a caller may check that a replica is still there.
const Keepalive = 15 * time.Second

// Pool keeps a connection to each replica that has been called, for as long as it has a Lease.
type Pool struct {
	material *trust.Material

	mu    sync.Mutex
	conns map[string]*grpc.ClientConn
}

// NewPool disconnects when ctx ends. With no material, it uses no TLS.
func NewPool(ctx context.Context, directory *lease.Directory, material *trust.Material) *Pool {
	p := &Pool{material: material, conns: map[string]*grpc.ClientConn{}}
	go func() {
		for ctx.Err() == nil {
			roster, replaced := directory.Current()
			// That also ends the calls to a replica that hangs.
			p.keep(roster.Listens)
			select {
			case <-ctx.Done():
			case <-replaced:
			}
		}
		p.keep(func(string) bool { return false })
	}()
	return p
}

func (p *Pool) keep(wanted func(address string) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for address, conn := range p.conns {
		if !wanted(address) {
			_ = conn.Close()
			delete(p.conns, address)
		}
	}
}

// Connect returns a connection that is ready. It does not wait for a replica that is known to be away.
func (p *Pool) Connect(ctx context.Context, address string) (*grpc.ClientConn, error) {
	conn, err := p.dial(address)
	if err != nil {
		return nil, err
	}
	for state := conn.GetState(); state != connectivity.Ready; state = conn.GetState() {
		if conn.Connect(); state == connectivity.TransientFailure || state == connectivity.Shutdown || !conn.WaitForStateChange(ctx, state) {
			return nil, fmt.Errorf("the replica at %s does not answer", address)
		}
	}
	return conn, nil
}

func (p *Pool) dial(address string) (*grpc.ClientConn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if conn := p.conns[address]; conn != nil {
		return conn, nil
	}
	conn, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(p.material.ClientCredentials()),
		// A Pod's address is never behind the proxy that repositories and identity providers may need.
		grpc.WithNoProxy(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		// A controller whose node is lost closes no connection.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: Keepalive, Timeout: Keepalive}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second}, MinConnectTimeout: 5 * time.Second,
		}))
	if err == nil {
		p.conns[address] = conn
	}
	return conn, err
}
