package notifications

import (
	"context"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/record"

	"github.com/kedge-cd/kedge/internal/kube"
)

// The reasons of events.
const (
	reasonFailed        = "NotificationFailed"
	reasonSent          = "NotificationSent"
	reasonDropped       = "NotificationDropped"
	reasonMisconfigured = "NotificationMisconfigured"
)

// monitor is the metrics port.
type monitor interface {
	prometheus.Registerer
	SetReady(error)
}

type reporter struct {
	monitor                 monitor
	events                  record.EventRecorder
	deliveries, evaluations *prometheus.CounterVec
}

func newReporter(ctx context.Context, client kubernetes.Interface, registry monitor) *reporter {
	// By default, one destination's retries would use up the object's allowance of events.
	events := kube.Events(ctx, client, name, record.WithCorrelatorOptions(record.CorrelatorOptions{
		SpamKeyFunc: func(e *corev1.Event) string { return string(e.InvolvedObject.UID) + e.Message },
	}))
	metrics := promauto.With(registry)
	return &reporter{
		events: events,
		deliveries: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "argocd_notifications_deliveries_total", Help: "Attempts to send a message.",
		}, []string{"trigger", "service", "succeeded"}),
		evaluations: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "argocd_notifications_trigger_eval_total", Help: "Times that a trigger's condition was run.",
		}, []string{"name", "triggered"}),
		monitor: registry,
	}
}

func nameOf(ref *corev1.ObjectReference) string {
	return ref.Kind + " " + ref.Namespace + "/" + ref.Name
}

// warn takes a message that has been cleared of credentials.
func (r *reporter) warn(of *corev1.ObjectReference, reason, message string) {
	slog.Warn(message, "object", nameOf(of))
	r.events.Event(of, corev1.EventTypeWarning, reason, message)
}

func (r *reporter) note(of *corev1.ObjectReference, reason, message string) {
	r.events.Event(of, corev1.EventTypeNormal, reason, message)
}
