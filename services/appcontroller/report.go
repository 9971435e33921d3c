package appcontroller

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// reporter tells the outside what happened, by events, metrics and the log. It never blocks.
type reporter struct {
	events record.EventRecorder
	passes prometheus.Histogram
	syncs  *prometheus.CounterVec
}

func newReporter(events record.EventRecorder, registry prometheus.Registerer) *reporter {
	metrics := promauto.With(registry)
	return &reporter{
		events: events,
		passes: metrics.NewHistogram(prometheus.HistogramOpts{Name: "kedge_app_pass_seconds", Help: "Time of one pass over one Application."}),
		syncs:  metrics.NewCounterVec(prometheus.CounterOpts{Name: "kedge_app_syncs_total", Help: "Operations that ended."}, []string{"phase"}),
	}
}

func (r *reporter) passEnded(began time.Time) { r.passes.Observe(time.Since(began).Seconds()) }

func (r *reporter) event(app *v1alpha1.Application, warning bool, reason, message string) {
	eventType, level := corev1.EventTypeNormal, slog.LevelInfo
	if warning {
		eventType, level = corev1.EventTypeWarning, slog.LevelWarn
	}
	slog.Log(context.Background(), level, message, "application", app.Namespace+"/"+app.Name)
	r.events.Event(&corev1.ObjectReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.ApplicationKind, Namespace: app.Namespace, Name: app.Name, UID: app.UID,
	}, eventType, reason, message)
}

// changed reports what a write has made true: an operation that ended, or a guard that stepped in.
func (r *reporter) changed(before, after *v1alpha1.Application) {
	if state := after.Status.OperationState; state != nil && !active(state) && active(before.Status.OperationState) {
		r.syncs.WithLabelValues(string(state.Phase)).Inc()
		message := "Sync operation"
		if state.SyncResult != nil {
			_, revisions := resultSources(state.SyncResult)
			message += " to " + strings.Join(revisions, ", ")
		}
		failed := state.Phase != v1alpha1.OperationSucceeded
		if failed {
			message = fmt.Sprintf("%s failed: %s", message, state.Message)
		} else {
			message += " succeeded"
		}
		r.event(after, failed, "OperationCompleted", message)
	}
	for _, conditionType := range []string{application.ConditionWaveLimit, application.ConditionPruneGuard, application.ConditionSelfHeal, v1alpha1.ConditionDeletionError} {
		if message := application.Condition(after, conditionType); message != "" && message != application.Condition(before, conditionType) {
			r.event(after, true, conditionType, message)
		}
	}
}
