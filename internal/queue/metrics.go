package queue

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var priorityNames = [User + 1]string{Periodic: "periodic", Change: "change", User: "user"}

// Measured reports the queue's length and waits under a name. Call it before the first Add.
func (q *Queue[K]) Measured(registry prometheus.Registerer, name string) *Queue[K] {
	factory := promauto.With(registry)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "workqueue_depth", Help: "Work that waits for its turn.", ConstLabels: prometheus.Labels{"name": name},
	}, q.depth)
	waits := factory.NewHistogramVec(prometheus.HistogramOpts{
		Name: "kedge_queue_wait_seconds", Help: "Time that work waited for its turn.", ConstLabels: prometheus.Labels{"name": name},
		Buckets: []float64{0.001, 0.01, 0.1, 0.5, 1, 5, 10, 30, 60, 300},
	}, []string{"priority"})
	for priority := Periodic; priority <= User; priority++ {
		q.waits[priority] = waits.WithLabelValues(priorityNames[priority])
	}
	return q
}

func (q *Queue[K]) depth() float64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	var depth int
	for _, l := range q.lanes {
		for priority := range l.waiting {
			depth += l.waiting[priority].Len()
		}
	}
	return float64(depth)
}

func (q *Queue[K]) waited(it *item[K]) {
	if observer := q.waits[it.wanted]; observer != nil {
		observer.Observe(time.Since(it.since).Seconds())
	}
}
