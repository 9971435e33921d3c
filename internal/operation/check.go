package operation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// fault says why a task may not run, whatever the cluster would answer.
func (s *step) fault(t *task) error {
	switch {
	case t.Extra():
	case t.Entry.Denied != nil:
		return t.Entry.Denied
	case t.Entry.Manifest.Name == "" && !t.hook:
		return fmt.Errorf("%s has a generateName and no name, which only a hook may", t.Key)
	case t.Holder != "" && s.options.On("FailOnSharedResource"):
		return fmt.Errorf("shared resource found: %s is part of Application %s", t.Key, t.Holder)
	}
	return nil
}

// validate refuses the whole sync, before anything is written, if any task is sure to fail.
func (s *step) validate() bool {
	for _, t := range s.tasks {
		if err := s.fault(t); err != nil {
			t.refuse(err)
		} else if !t.Extra() && t.Entry.Unserved != nil && !s.expectsKind(t) {
			s.Writer.Cluster.Rediscover()
			t.refuse(t.Entry.Unserved)
		}
	}
	if slices.ContainsFunc(s.tasks, (*task).failed) {
		s.end(v1alpha1.OperationFailed, "one or more synchronization tasks are not valid: "+reasons(s.tasks))
		return false
	}
	return true
}

func (s *step) expectsKind(t *task) bool {
	return s.Result.Target.Defined[t.Key.GroupKind()] != nil || t.Marks().SyncOptions().Over(s.options).On("SkipDryRunOnMissingResource")
}

// rehearse has the cluster try each task without keeping it.
func (s *step) rehearse(ctx context.Context) error {
	each(s.tasks, func(t *task) {
		if t.Extra() {
			if !s.skipPrune(t) {
				t.record(v1alpha1.ResultPruned, v1alpha1.OperationSucceeded, "pruned (dry run)")
			}
			return
		}
		message, err := s.try(ctx, t)
		// What an earlier task would create is not there in a dry run.
		if t.Entry.Unserved != nil || (apierrors.IsNotFound(err) && s.createsNamespace(t.Key.Namespace)) {
			message, err = apply.Describe(t.Key, "created"), nil
		}
		if t.record(v1alpha1.ResultSynced, v1alpha1.OperationSucceeded, message+" (dry run)"); err != nil {
			t.refuse(err)
		}
	})
	if slices.ContainsFunc(s.tasks, (*task).failed) {
		s.end(v1alpha1.OperationFailed, "one or more objects failed to apply (dry run), reason: "+reasons(s.tasks))
	} else {
		s.end(v1alpha1.OperationSucceeded, "successfully synced (dry run)")
	}
	return ctx.Err()
}

// try applies a task as a dry run.
func (s *step) try(ctx context.Context, t *task) (string, error) {
	if t.Entry.Unserved != nil {
		return "", t.Entry.Unserved
	}
	request, err := s.applyRequest(t)
	if err != nil {
		return "", err
	}
	if request.DryRun = true; t.hook {
		// Where its old object would be deleted first, only a new one is worth trying.
		request.Options, request.Live = nil, nil
		request.Yield = func(old *live.Object) bool {
			return old.Deleting || t.Marks().DeletedOn(resource.BeforeHookCreation) || Expendable(s.Comparer.Rules().Health, old)
		}
	}
	outcome, err := s.Writer.Apply(ctx, request)
	if errors.Is(err, apply.ErrTaken) {
		return apply.Describe(t.Key, "created"), nil
	}
	return outcome.Message, err
}

func (s *step) createsNamespace(name string) bool {
	key := resource.Key{Kind: resource.Namespace.Kind, Name: name}
	return s.Result.Find(key) != nil || (s.options.On("CreateNamespace") && name == s.Placement.Owner.DestinationNamespace)
}

// Cleared reports whether all that failed in an ended operation would pass now. A hook that ran and failed
// would only fail again.
func Cleared(ctx context.Context, env Env) bool {
	state := env.State.DeepCopy()
	env.State = state
	s := &step{Env: env, run: &Run{}, request: state.Operation.Sync, options: state.Operation.Sync.SyncOptions}
	s.tasks = plan(env.Result, state, map[resource.Key]int{})
	s.loadResults()
	failed := s.filter(func(t *task) bool { return t.failed() && t.phase != v1alpha1.PhaseSyncFail })
	if len(failed) == 0 {
		if slices.ContainsFunc(state.SyncResult.Resources, namespaceFailed) {
			s.request.DryRun = true
			return s.prepareNamespace(ctx)
		}
		// What failed has since been placed under another key, or has gone.
		return slices.ContainsFunc(state.SyncResult.Resources, func(r v1alpha1.ResourceResult) bool {
			return r.Status == v1alpha1.ResultSyncFailed && r.HookType == ""
		})
	}
	return !slices.ContainsFunc(failed, func(t *task) bool { return !s.wouldPass(ctx, t) })
}

func namespaceFailed(r v1alpha1.ResourceResult) bool {
	return r.Status == v1alpha1.ResultSyncFailed && KeyOf(r).Is(resource.Namespace)
}

func (s *step) wouldPass(ctx context.Context, t *task) bool {
	switch {
	case t.result.Status != v1alpha1.ResultSyncFailed:
		return !t.hook && t.Health.Status == v1alpha1.HealthHealthy
	case t.Extra():
		return s.Writer.TryDelete(ctx, t.Live) == nil
	case s.fault(t) != nil, t.hook && t.result.HookPhase == v1alpha1.OperationError:
		return false
	}
	_, err := s.try(ctx, t)
	// A sync that failed its first checks never got as far as making its namespace.
	return err == nil || (apierrors.IsNotFound(err) && s.createsNamespace(t.Key.Namespace) && strings.Contains(s.State.Message, "are not valid"))
}
