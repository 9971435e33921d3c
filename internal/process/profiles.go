package process

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"time"
)

// serveProfiles serves Go's profiles for as long as the process lives. They have a port of their own, since the
// metrics port is open to a whole cluster. The command line, which may hold a secret, is left out.
func serveProfiles(ctx context.Context, address string) error {
	if address == "" {
		return nil
	}
	listener, err := Listen(ctx, "profiles", address)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { slog.Error("the port for profiles has failed", "error", server.Serve(listener)) }()
	return nil
}
