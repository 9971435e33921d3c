package metrics

import (
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/kedge-cd/kedge/internal/source"
)

const (
	// keepFor is long enough for a repository that is asked only at a push.
	keepFor = 24 * time.Hour
	// maxRecent bounds the series of one metric, and maxValue a label: users choose addresses and revisions.
	maxRecent = 10_000
	maxValue  = 300
	overflow  = "other"
)

// Vector is a CounterVec, GaugeVec or HistogramVec.
type Vector[T any] interface {
	prometheus.Collector
	WithLabelValues(...string) T
	DeleteLabelValues(...string) bool
}

// Recent is a metric whose first label is a repository. The repo server is never told that one has gone, so a series
// goes when it has not been used for a day.
type Recent[T any] struct {
	vector Vector[T]

	mu sync.Mutex
	// used is by the labels' values, joined by a byte that is not UTF-8.
	used map[string]time.Time
}

// NewRecent registers a vector, unless registry is nil.
func NewRecent[T any](registry prometheus.Registerer, vector Vector[T]) *Recent[T] {
	r := &Recent[T]{vector: vector, used: map[string]time.Time{}}
	if registry != nil {
		registry.MustRegister(r)
	}
	return r
}

// With returns a series. It leaves the credentials out of the address.
func (r *Recent[T]) With(address string, more ...string) T {
	values := append([]string{source.RedactURL(address)}, more...)
	for i, value := range values {
		values[i] = Text(value[:min(len(value), maxValue)])
	}
	key := strings.Join(values, "\xff")
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.used[key]; !known && len(r.used) >= maxRecent && !r.expire() {
		for i := range values {
			values[i] = overflow
		}
		key = strings.Join(values, "\xff")
	}
	r.used[key] = time.Now()
	return r.vector.WithLabelValues(values...)
}

// expire reports whether there is room for another series.
func (r *Recent[T]) expire() bool {
	oldest := time.Now().Add(-keepFor)
	for key, used := range r.used {
		if used.Before(oldest) {
			r.vector.DeleteLabelValues(strings.Split(key, "\xff")...)
			delete(r.used, key)
		}
	}
	return len(r.used) < maxRecent
}

// Describe implements prometheus.Collector.
func (r *Recent[T]) Describe(out chan<- *prometheus.Desc) { r.vector.Describe(out) }

// Collect implements prometheus.Collector.
func (r *Recent[T]) Collect(out chan<- prometheus.Metric) {
	r.mu.Lock()
	r.expire()
	r.mu.Unlock()
	r.vector.Collect(out)
}
