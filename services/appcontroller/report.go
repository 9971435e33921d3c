package appcontroller

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// reporter tells the outside what happened, by events, metrics and the log. It never blocks.
type reporter struct {
	events  record.EventRecorder
	monitor *process.Monitor
	meter   *meter
}

func newReporter(ctx context.Context, client kubernetes.Interface, monitor *process.Monitor, options MetricsOptions) *reporter {
	broadcaster := record.NewBroadcaster(record.WithContext(ctx))
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: client.CoreV1().Events("")})
	monitor.SetReady(errors.New("AppProjects and Applications have not been listed yet"))
	return &reporter{
		events:  broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "kedge-application-controller"}),
		monitor: monitor, meter: newMeter(monitor, options),
	}
}

// watchingApplications makes the Report of their watch. It alone decides readiness: restarting mends no destination,
// repository or Redis, and the other Applications go on.
func (r *reporter) watchingApplications() func(error) {
	log := live.LogFaults("cannot watch Applications")
	return func(err error) {
		log(err)
		r.monitor.SetReady(err)
	}
}

func (r *reporter) passEnded(p *pass) {
	p.followUp()
	r.meter.passEnded(p.app.Namespace, p.policy.serverOf(p.app), p.began)
}

// forget drops an Application's series.
func (r *reporter) forget(key string, mem *memory) {
	mem.trail.abandon()
	r.meter.tallies.Delete(key)
}

func (r *reporter) event(app *v1alpha1.Application, warning bool, reason, message string) {
	eventType, level := corev1.EventTypeNormal, slog.LevelInfo
	if warning {
		eventType, level = corev1.EventTypeWarning, slog.LevelWarn
	}
	slog.Log(context.Background(), level, message, "application", app.Namespace+"/"+app.Name, "project", application.Project(app), "reason", reason)
	r.events.Event(&corev1.ObjectReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.ApplicationKind, Namespace: app.Namespace, Name: app.Name, UID: app.UID,
	}, eventType, reason, message)
}

// changed reports what a write has made true: an operation that ended, or a guard that stepped in.
func (r *reporter) changed(before, after *v1alpha1.Application, policy *policy) {
	if state := after.Status.OperationState; state != nil && !active(state) && active(before.Status.OperationState) {
		r.meter.syncEnded(after, policy.serverOf(after))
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
