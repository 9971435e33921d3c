package appsetcontroller

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"

	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// reporter tells the outside what happened, by events, metrics and the log. It never blocks.
type reporter struct {
	events      record.EventRecorder
	monitor     *process.Monitor
	passes      *prometheus.HistogramVec
	generations prometheus.Counter
	writes      *prometheus.CounterVec
}

func newReporter(ctx context.Context, client kubernetes.Interface, monitor *process.Monitor) *reporter {
	broadcaster := record.NewBroadcaster(record.WithContext(ctx))
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: client.CoreV1().Events("")})
	metrics := promauto.With(monitor)
	monitor.SetReady(errors.New("AppProjects, Applications and ApplicationSets have not been listed yet"))
	return &reporter{
		events:      broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: name}),
		monitor:     monitor,
		passes:      metrics.NewHistogramVec(prometheus.HistogramOpts{Name: "argocd_appset_reconcile", Help: "Seconds that a pass over an ApplicationSet took."}, []string{"namespace", "name"}),
		generations: metrics.NewCounter(prometheus.CounterOpts{Name: "kedge_appset_generations_total", Help: "Times that a set's generators and template ran."}),
		writes:      metrics.NewCounterVec(prometheus.CounterOpts{Name: "kedge_appset_writes_total", Help: "Changes made to Applications."}, []string{"change"}),
	}
}

// watchingSets makes the Report of their watch, which begins last and decides readiness.
func (r *reporter) watchingSets() func(error) {
	log := live.LogFaults("cannot watch ApplicationSets")
	return func(err error) {
		log(err)
		r.monitor.SetReady(err)
	}
}

func (r *reporter) event(set *v1alpha1.ApplicationSet, eventType, reason, message string) {
	r.events.Event(&corev1.ObjectReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.ApplicationSetKind, Namespace: set.Namespace, Name: set.Name, UID: set.UID,
	}, eventType, reason, message)
}

// wrote reports a change to an Application. An empty one is bookkeeping.
func (r *reporter) wrote(set *v1alpha1.ApplicationSet, change, app string) {
	if change == "" {
		return
	}
	r.writes.WithLabelValues(change).Inc()
	slog.Info(change+" an Application", "applicationset", set.Namespace+"/"+set.Name, "application", app)
	r.event(set, corev1.EventTypeNormal, change, fmt.Sprintf("%s Application %q", change, app))
}

// changed reports a fault, or a guard that stepped in, once the status shows it.
func (r *reporter) changed(before, after *v1alpha1.ApplicationSet) {
	for _, conditionType := range []string{conditionError, conditionGuard} {
		if now := conditionOf(after, conditionType); now.Status == "True" && now.Message != conditionOf(before, conditionType).Message {
			slog.Warn(clip(now.Message), "applicationset", after.Namespace+"/"+after.Name)
			r.event(after, corev1.EventTypeWarning, now.Reason, clip(now.Message))
		}
	}
}
