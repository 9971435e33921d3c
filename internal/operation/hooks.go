package operation

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/health"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// A hook runs once per attempt, whenever the controller is killed:
//  1. Its old object is gone before it is claimed.
//  2. The claim, a Running result with no status, is saved before it is created.
//  3. It is created with a finalizer, which is removed only after its outcome is saved.
//
// So a claimed hook that the cluster lacks was never created, and one that the cluster has is this attempt's.

// Held is a hook's object with the hook finalizer.
func Held(entry *compare.Entry) map[string]any {
	object := &unstructured.Unstructured{Object: entry.Object()}
	if finalizers := object.GetFinalizers(); !slices.Contains(finalizers, resource.HookFinalizer) {
		object.SetFinalizers(append(finalizers, resource.HookFinalizer))
	}
	return object.Object
}

// HookOutcome says whether a hook's object has ended, and how.
func HookOutcome(checker *health.Checker, object *live.Object) (v1alpha1.OperationPhase, string) {
	verdict := checker.Assess(&unstructured.Unstructured{Object: object.Decode()})
	switch {
	case verdict.Status == "", verdict.Advisory, verdict.Status == v1alpha1.HealthHealthy:
		return v1alpha1.OperationSucceeded, verdict.Message
	case verdict.Status == v1alpha1.HealthDegraded:
		return v1alpha1.OperationFailed, verdict.Message
	case verdict.Status == v1alpha1.HealthUnknown:
		// What follows a hook relies on it. Waiting could last for ever.
		return v1alpha1.OperationFailed, "the hook's health is Unknown: " + verdict.Message
	case object.Deleting:
		return v1alpha1.OperationFailed, "the hook was deleted before it ended"
	}
	return v1alpha1.OperationRunning, verdict.Message
}

// Discard deletes a hook's object, finalizer and all.
func Discard(ctx context.Context, writer apply.Writer, object *live.Object) error {
	if err := writer.ReleaseHook(ctx, object); err != nil || object.Deleting {
		return err
	}
	if err := writer.Delete(ctx, object, metav1.DeletePropagationForeground); !errors.Is(err, apply.ErrTaken) {
		return err
	}
	return nil
}

func (s *step) findHook(ctx context.Context, t *task) (err error) {
	if t.Entry.Watched() {
		t.Live, err = s.Writer.Cluster.Get(ctx, t.Entry.Kind, t.Key)
	}
	return err
}

// claimHooks reports whether the hooks among the tasks may be created now.
func (s *step) claimHooks(ctx context.Context, tasks []*task) (bool, error) {
	hooks := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return !t.hook })
	if len(hooks) == 0 {
		return true, nil
	}
	var lingering []*task
	for _, t := range hooks {
		if err := s.findHook(ctx, t); err != nil {
			return false, err
		}
		if t.Live != nil && (t.Live.Deleting || t.Marks().DeletedOn(resource.BeforeHookCreation) || s.spent(t)) {
			if err := Discard(ctx, s.Writer, t.Live); err != nil {
				if ctx.Err() == nil && !s.postpone(err) {
					t.refuse(err)
					s.progress.Again = true
				}
				return false, nil
			}
			if err := s.findHook(ctx, t); err != nil {
				return false, err
			}
			if t.Live != nil {
				lingering = append(lingering, t)
			}
		}
	}
	if s.waitFor(lingering, "deletion of hook") {
		return false, nil
	}
	for _, t := range hooks {
		t.record("", v1alpha1.OperationRunning, "about to be created")
	}
	return true, s.save(ctx)
}

// spent reports whether a hook's object is left from an earlier sync, which was replaced or ended otherwise than
// the hook did, although its policy would have it go. Kept, it would stand in for this sync's run, or refuse a change.
func (s *step) spent(t *task) bool {
	ranBefore := func(other *task) bool { return other.Key == t.Key && !other.pending() }
	if s.State.RetryCount > 0 || !t.Live.Marks.IsHook() || slices.ContainsFunc(s.tasks, ranBefore) {
		return false
	}
	return Expendable(s.Comparer.Rules().Health, t.Live)
}

// Expendable reports whether a hook's object has ended in a way for which its policy is deletion.
func Expendable(checker *health.Checker, object *live.Object) bool {
	phase, _ := HookOutcome(checker, object)
	return (phase == v1alpha1.OperationSucceeded && object.Marks.DeletedOn(resource.HookSucceeded)) ||
		(phase == v1alpha1.OperationFailed && object.Marks.DeletedOn(resource.HookFailed))
}

// observeHooks records the outcome of hooks that have ended, and lets their objects go.
func (s *step) observeHooks(ctx context.Context) error {
	active := map[resource.Key]bool{}
	for _, t := range s.filter((*task).runningHook) {
		if err := s.observeHook(ctx, t); err != nil {
			return err
		}
		active[t.Key] = active[t.Key] || t.running()
	}
	var held []*live.Object
	for _, t := range s.filter(func(t *task) bool { return t.hook && !t.pending() && !active[t.Key] }) {
		if err := s.findHook(ctx, t); err != nil {
			return err
		}
		if t.Live != nil && t.Live.HeldAsHook {
			held = append(held, t.Live)
		}
	}
	if len(held) == 0 {
		return nil
	}
	err := s.save(ctx)
	for _, object := range held {
		if err == nil {
			err = s.Writer.ReleaseHook(ctx, object)
		}
	}
	return err
}

func (s *step) observeHook(ctx context.Context, t *task) error {
	err := s.findHook(ctx, t)
	if err == nil && t.Live == nil && t.Entry.Watched() {
		t.Live, err = s.Writer.Cluster.Fetch(ctx, t.Entry.Kind, t.Key)
	}
	claimed := t.result.Status == ""
	switch {
	case err != nil:
		return err
	case claimed && (t.Live == nil || !t.Live.HeldAsHook) && t.Entry.Watched():
		s.apply(ctx, t)
		s.progress.Again = t.result.Status != ""
	case t.Live == nil:
		t.record(v1alpha1.ResultSyncFailed, v1alpha1.OperationError, "the hook is missing: it was deleted before it ended")
	default:
		phase, message := HookOutcome(s.Comparer.Rules().Health, t.Live)
		if t.Health.Message = message; phase == v1alpha1.OperationRunning || message == "" {
			message = apply.Describe(t.Key, "created")
		}
		t.record(v1alpha1.ResultSynced, phase, message)
	}
	return nil
}

// deleteHooks deletes the hooks of this attempt that have the given policy.
func (s *step) deleteHooks(ctx context.Context, policy resource.HookPolicy) error {
	for _, t := range s.filter(func(t *task) bool {
		return t.hook && t.result.Status == v1alpha1.ResultSynced && t.Marks().DeletedOn(policy)
	}) {
		if err := s.findHook(ctx, t); err != nil {
			return err
		}
		if t.Live != nil {
			if err := Discard(ctx, s.Writer, t.Live); err != nil {
				return err
			}
		}
	}
	return nil
}
