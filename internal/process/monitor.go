package process

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/kedge-cd/kedge/internal/metrics"
	"github.com/kedge-cd/kedge/internal/redisconn"
)

var (
	errStarting = errors.New("the service is starting")
	errStopping = errors.New("the service is stopping")

	readyMetric = metrics.Gauge("kedge_ready", "1 while the service's /readyz says that it is ready.", "component", "version")
)

// Monitor serves /metrics, /healthz and /readyz.
type Monitor struct {
	*prometheus.Registry
	server   *http.Server
	stopping func() error
	check    atomic.Pointer[func() error]
}

// StartMonitor opens the metrics port. Call it first and close it last, so that a service that waits at its start, or
// finishes requests at its end, is alive. The service is ready from SetReady(nil) until ctx ends.
func StartMonitor(ctx context.Context, address string) (*Monitor, error) {
	listener, err := Listen(ctx, "metrics", address)
	if err != nil {
		return nil, err
	}
	m := &Monitor{Registry: prometheus.NewRegistry(), stopping: ctx.Err}
	m.SetReady(errStarting)
	m.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), redisconn.Requests,
		metrics.Collector(func(s *metrics.Scrape) { s.Add(readyMetric, metrics.Bool(m.ready() == nil), program(), version()) }))

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m, promhttp.HandlerOpts{
		// One bad series must not hide all the others.
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn), MaxRequestsInFlight: 8,
	}))
	mux.Handle("GET /healthz", probe(func() error { return nil }))
	mux.Handle("GET /readyz", probe(m.ready))
	m.server = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 5 * time.Minute}
	go func() {
		if err := m.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("the metrics port has failed", "error", err)
		}
	}()
	return m, nil
}

// SetReady says why the service cannot do its work or, with nil, that it can.
func (m *Monitor) SetReady(fault error) { m.CheckReady(func() error { return fault }) }

// CheckReady has each probe ask check, which must not block.
func (m *Monitor) CheckReady(check func() error) { m.check.Store(&check) }

// Close closes the port.
func (m *Monitor) Close() { _ = m.server.Close() }

func (m *Monitor) ready() error {
	if m.stopping() != nil {
		return errStopping
	}
	return (*m.check.Load())()
}

func probe(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("ok\n"))
	}
}

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Version
	}
	return ""
}
