package process

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
)

// shutdownGrace leaves a Pod time for a pause before SIGTERM and for its last spans, within Kubernetes' 30 s.
const shutdownGrace = 20 * time.Second

// Listen opens a port and logs its address, which is how a caller learns what port 0 became.
func Listen(ctx context.Context, name, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("listen for %s: %w", name, err)
	}
	slog.Info("listening", "for", name, "address", listener.Addr().String())
	return listener, nil
}

// ServeHTTP serves until ctx ends, then gives running requests time to finish.
func ServeHTTP(ctx context.Context, listener net.Listener, server *http.Server) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// ServeGRPC adds the standard health service and serves until ctx ends, then gives running calls time to finish.
func ServeGRPC(ctx context.Context, listener net.Listener, server *grpc.Server) error {
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	defer context.AfterFunc(ctx, func() {
		force := time.AfterFunc(shutdownGrace, server.Stop)
		defer force.Stop()
		server.GracefulStop()
	})()
	if err := server.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}
