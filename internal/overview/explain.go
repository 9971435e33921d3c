package overview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// World is what an explanation may look at.
type World interface {
	// App returns nil for an Application that does not exist, or that the asker may not see.
	App(key string) *v1alpha1.Application
	// Local reports whether an Application deploys to the cluster that holds the Applications.
	Local(app *v1alpha1.Application) bool
	Tree(ctx context.Context, app *v1alpha1.Application) (*v1alpha1pb.ApplicationTree, error)
}

// finding is what is the matter with one Application, and where to look next.
type finding struct {
	reason, message string
	// object is one of its own, and dependency another Application. byHealth leaves the choice to its tree.
	object     *resource.Key
	dependency *v1alpha1.Application
	byHealth   bool
}

// Explain follows what keeps an Application from being Synced and Healthy, down to the cause.
func Explain(ctx context.Context, world World, app *v1alpha1.Application) (steps []*kedgepb.Step) {
	for seen := map[string]bool{}; app != nil && !seen[application.Key(app)]; {
		seen[application.Key(app)] = true
		found := diagnose(world.App, app)
		if found.reason == "" {
			break
		}
		step := &kedgepb.Step{
			Group: v1alpha1.Group, Kind: v1alpha1.ApplicationKind, Namespace: app.Namespace, Name: app.Name,
			Reason: found.reason, Message: found.message, Sync: syncOf(app), Health: healthOf(app),
		}
		steps = append(steps, step)
		if found.object == nil && !found.byHealth {
			app = found.dependency
			continue
		}
		d, err := newDescent(ctx, world, app, seen)
		if err != nil {
			step.Message += fmt.Sprintf(" (its objects cannot be shown: %v)", err)
		}
		var below []*kedgepb.Step
		below, app = d.follow(found.object)
		steps = append(steps, below...)
	}
	return steps
}

func diagnose(lookup func(key string) *v1alpha1.Application, app *v1alpha1.Application) finding {
	status, condition := &app.Status, func(types ...string) string { return application.Condition(app, types...) }
	synced, healthy := status.Sync.Status == v1alpha1.SyncStatusSynced, status.Health.Status == v1alpha1.HealthHealthy
	state := status.OperationState
	switch fault := condition(v1alpha1.ConditionInvalidSpecError, v1alpha1.ConditionComparisonError); {
	case application.Suspended(app):
		return finding{reason: "Suspended", message: "it is annotated " + application.SkipAnnotation + ", so Kedge leaves it alone"}
	case application.AwaitedApproval(app) != "":
		return finding{reason: "Approval", message: application.AwaitedApproval(app)}
	case app.DeletionTimestamp != nil:
		return finding{reason: "Deleting", byHealth: true, message: cmp.Or(
			condition(v1alpha1.ConditionDeletionError, application.ConditionDeletionWaiting), "it waits for its finalizers: "+strings.Join(app.Finalizers, ", "))}
	case fault != "":
		return finding{reason: "Error", message: fault}
	case app.Operation != nil:
		return underWay(app)
	case !application.Reconciled(app):
		return finding{reason: "Unreconciled", message: "the controller has not compared its present spec yet"}
	case synced && healthy:
		return finding{}
	case synced:
		return finding{reason: "Health", message: "it is " + healthOf(app), byHealth: true}
	case condition(application.ConditionRollbackHold) != "":
		return finding{reason: "Held", message: condition(application.ConditionRollbackHold)}
	case condition(application.ConditionDependency) != "":
		return finding{reason: "Dependency", message: condition(application.ConditionDependency)}
	case condition(application.ConditionSyncWaiting) != "":
		return waiting(lookup, app, condition(application.ConditionSyncWaiting))
	case state != nil && (state.Phase == v1alpha1.OperationFailed || state.Phase == v1alpha1.OperationError):
		return finding{reason: "SyncFailed", message: cmp.Or(condition(v1alpha1.ConditionSyncError), state.Message), object: failure(state)}
	case condition(v1alpha1.ConditionSyncError) != "":
		return finding{reason: "SyncFailed", message: condition(v1alpha1.ConditionSyncError)}
	}
	return finding{reason: "OutOfSync", message: drift(app), byHealth: !healthy && status.Health.Status != v1alpha1.HealthMissing}
}

func underWay(app *v1alpha1.Application) finding {
	state := app.Status.OperationState
	if state == nil || (state.Phase != v1alpha1.OperationRunning && state.Phase != v1alpha1.OperationTerminating) {
		return finding{reason: "Syncing", message: "its sync has not started yet"}
	}
	if state.FinishedAt != nil {
		return finding{reason: "SyncFailed", message: state.Message, object: failure(state)}
	}
	if state.SyncResult != nil {
		for _, r := range state.SyncResult.Resources {
			key := operation.KeyOf(r)
			if !operation.Awaits(state, r) {
				continue
			}
			if r.HookType != "" {
				return finding{reason: "Hook", message: fmt.Sprintf("it waits for the %s hook %s", r.HookType, key), object: &key}
			}
			return finding{reason: "Wave", message: fmt.Sprintf("it waits for wave %d: %s", waveOf(app, key), key), object: &key}
		}
	}
	return finding{reason: "Syncing", message: cmp.Or(state.Message, "it is syncing")}
}

func keyOf(r v1alpha1.ResourceStatus) resource.Key {
	return resource.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

func waveOf(app *v1alpha1.Application, key resource.Key) int64 {
	if i := slices.IndexFunc(app.Status.Resources, func(r v1alpha1.ResourceStatus) bool { return keyOf(r) == key }); i >= 0 {
		return app.Status.Resources[i].SyncWave
	}
	return 0
}

// failure is the first object that an operation failed on, or nil.
func failure(state *v1alpha1.OperationState) *resource.Key {
	if state.SyncResult != nil {
		for _, r := range state.SyncResult.Resources {
			if r.Status == v1alpha1.ResultSyncFailed || r.HookPhase == v1alpha1.OperationFailed || r.HookPhase == v1alpha1.OperationError {
				return new(operation.KeyOf(r))
			}
		}
	}
	return nil
}

func waiting(lookup func(key string) *v1alpha1.Application, app *v1alpha1.Application, message string) finding {
	found := finding{reason: "Waiting", message: message}
	if !strings.Contains(message, "dependencies") {
		return found
	}
	found.reason = "Dependency"
	for _, key := range application.Dependencies(app) {
		if other := lookup(key); other != nil && (other.Operation != nil || syncOf(other) != string(v1alpha1.SyncStatusSynced) || healthOf(other) != string(v1alpha1.HealthHealthy)) {
			found.dependency = other
			break
		}
	}
	return found
}

// drift says what differs, and why no sync settles it.
func drift(app *v1alpha1.Application) string {
	const shown = 3
	var names []string
	onlyPrunes := true
	for _, r := range app.Status.Resources {
		if r.Status != v1alpha1.SyncStatusSynced && !r.Hook {
			names, onlyPrunes = append(names, keyOf(r).String()), onlyPrunes && r.RequiresPruning
		}
	}
	what := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		what += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	why := application.Condition(app, application.ConditionSelfHeal, application.ConditionPruneHeld, application.ConditionRecurse, v1alpha1.ConditionSharedResourceWarning)
	switch automation := application.AutomationOf(app); {
	case why != "":
	case !automation.Enabled:
		why = "Automatic sync is off"
	case onlyPrunes && len(names) > 0 && !automation.Prune:
		why = "Git no longer has that, and automated.prune is off"
	case !automation.SelfHeal:
		why = "automated.selfHeal is off, so only a new commit starts a sync"
	default:
		why = "An automatic sync is due"
	}
	return fmt.Sprintf("it differs from its source in %s. %s", cmp.Or(what, "its namespace's metadata"), why)
}
