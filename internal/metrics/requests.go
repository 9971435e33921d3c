package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/tracing"
)

// Requests counts, times and traces the requests of one protocol to repositories (API-50).
type Requests struct {
	protocol  string
	counts    *Recent[prometheus.Counter]
	durations *Recent[prometheus.Observer]
}

// NewRequests registers the metrics of "git" or "oci", unless registry is nil.
func NewRequests(registry prometheus.Registerer, protocol string) *Requests {
	labels := []string{"repo", "request_type"}
	return &Requests{
		protocol: protocol,
		counts: NewRecent(registry, prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "argocd_" + protocol + "_request_total", Help: "Requests to repositories.",
		}, labels)),
		durations: NewRecent(registry, prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "argocd_" + protocol + "_request_duration_seconds", Help: "Time that repositories took to answer.",
			Buckets: []float64{0.1, 0.25, 0.5, 1, 2, 4, 10, 20},
		}, labels)),
	}
}

// Measure runs a request.
func (r *Requests) Measure(ctx context.Context, address, kind string, request func() error) error {
	_, span := tracing.Start(ctx, r.protocol+" "+kind, "kedge.repository", source.RedactURL(address))
	r.counts.With(address, kind).Inc()
	start := time.Now()
	err := request()
	r.durations.With(address, kind).Observe(time.Since(start).Seconds())
	tracing.End(span, err)
	return err
}
