// Package repoconn connects a service to the repo server.
package repoconn

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/trust"
)

// connectGrace covers a repo server that starts or restarts, so that Applications do not all turn Unknown.
const connectGrace = 15 * time.Second

// Dial connects lazily. With no material, it uses no TLS.
func Dial(address string, material *trust.Material) (*grpc.ClientConn, error) {
	patient := func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		var err error
		// Every call only reads, so one that a restart cut off can be repeated.
		for range 2 {
			connected := awaitConnection(ctx, conn)
			if err = invoke(ctx, method, request, reply, conn, options...); err == nil || conn.GetState() == connectivity.Ready {
				return err
			}
			if !connected {
				break
			}
		}
		slog.Debug("the repo server cannot be reached", "error", err)
		return status.Errorf(status.Code(err), "the repo server at %s cannot be reached", address)
	}
	conn, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(material.ClientCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 3 * time.Second},
			MinConnectTimeout: 10 * time.Second,
		}),
		grpc.WithStatsHandler(otelgrpc.NewClientHandler()),
		grpc.WithUnaryInterceptor(patient))
	if err != nil {
		return nil, fmt.Errorf("--repo-server: %w", err)
	}
	return conn, nil
}

func awaitConnection(ctx context.Context, conn *grpc.ClientConn) bool {
	ctx, cancel := context.WithTimeout(ctx, connectGrace)
	defer cancel()
	for state := conn.GetState(); state != connectivity.Ready; state = conn.GetState() {
		if conn.Connect(); !conn.WaitForStateChange(ctx, state) {
			return false
		}
	}
	return true
}
