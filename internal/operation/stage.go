package operation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	// width is how many objects of one kind are written at once.
	width = 8
	// A kind whose CRD was just applied takes a moment to be served. One that an operator installs is
	// left to the retries.
	ownKindWait   = 30 * time.Second
	otherKindWait = 2 * time.Second
)

// runStage runs pending tasks kind by kind. It stops at a kind that has to wait, and leaves the rest pending.
func (s *step) runStage(ctx context.Context, tasks []*task) error {
	for len(tasks) > 0 {
		end := slices.IndexFunc(tasks, func(t *task) bool { return order(t) != order(tasks[0]) })
		if end < 0 {
			end = len(tasks)
		}
		group := tasks[:end]
		var err error
		if group[0].Extra() {
			s.prune(ctx, group)
		} else if s.served(group) {
			err = s.applyAll(ctx, group)
		}
		if err = errors.Join(err, ctx.Err()); err != nil || s.postponed() || slices.ContainsFunc(group, (*task).pending) {
			return err
		}
		tasks = tasks[end:]
	}
	return nil
}

// each works on tasks side by side. A task may change only itself.
func each(tasks []*task, work func(*task)) {
	var group errgroup.Group
	group.SetLimit(width)
	for _, t := range tasks {
		group.Go(func() error { work(t); return nil })
	}
	_ = group.Wait()
}

// served waits a bounded time for the cluster to serve the tasks' kinds, then fails those that it lacks.
func (s *step) served(tasks []*task) bool {
	unserved := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return t.Entry.Unserved == nil })
	if len(unserved) > 0 && s.run.unservedSince.IsZero() {
		s.run.unservedSince = time.Now()
		s.Writer.Cluster.Rediscover()
	}
	for _, t := range unserved {
		deadline := s.run.unservedSince.Add(otherKindWait)
		if s.Result.Target.Defined[t.Key.GroupKind()] != nil {
			deadline = s.run.unservedSince.Add(ownKindWait)
		}
		if time.Now().Before(deadline) {
			s.State.Message, s.progress.Until = "waiting for the cluster to serve "+t.Key.GroupKind().String(), deadline
			return false
		}
	}
	s.run.unservedSince = time.Time{}
	return true
}

func (s *step) applyAll(ctx context.Context, tasks []*task) error {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool {
		err := s.fault(t)
		if err == nil {
			err = t.Entry.Unserved
		}
		if err != nil {
			t.refuse(err)
		}
		return err != nil
	})
	if ready, err := s.claimHooks(ctx, tasks); err != nil || !ready {
		return err
	}
	written := make(map[*task]*apply.Outcome, len(tasks))
	for _, t := range tasks {
		written[t] = &apply.Outcome{}
	}
	each(tasks, func(t *task) { *written[t] = s.apply(ctx, t) })
	for t, outcome := range written {
		if outcome.Whole && !t.hook {
			s.Comparer.Wrote(t.Item, outcome.Object)
		}
	}
	s.waitFor(slices.DeleteFunc(tasks, func(t *task) bool { return !t.pending() }), "deletion of")
	return nil
}

func (s *step) apply(ctx context.Context, t *task) apply.Outcome {
	automated := s.State.Operation.InitiatedBy.Automated
	request, err := s.applyRequest(t)
	if err != nil {
		t.refuse(err)
		return apply.Outcome{}
	}
	t.result.Images = resource.Images(request.Object)
	if automated && !t.hook {
		if t.Holder != "" {
			t.record(v1alpha1.ResultSynced, v1alpha1.OperationRunning, deferredPrefix+"Application "+t.Holder+" owns it")
			return apply.Outcome{}
		}
		if t.InSync && t.Recorded && !request.Force && !request.Options.On("Replace") {
			t.record(v1alpha1.ResultSynced, v1alpha1.OperationRunning, apply.Describe(t.Key, "unchanged"))
			return apply.Outcome{}
		}
		owner := t.Entry.Owner.Tracking.OwnerName(t.Entry.Owner.Instance)
		request.Yield = func(found *live.Object) bool {
			return found.Owner != "" && found.Owner != owner && (t.Live == nil || found.Owner != t.Live.Owner)
		}
	}
	outcome, err := s.Writer.Apply(ctx, request)
	switch {
	case err == nil:
		t.record(v1alpha1.ResultSynced, v1alpha1.OperationRunning, outcome.Message)
	case errors.Is(err, apply.ErrTaken):
		t.record(v1alpha1.ResultSynced, v1alpha1.OperationRunning, deferredPrefix+err.Error())
	case errors.Is(err, apply.ErrDeleting), ctx.Err() != nil, s.postpone(err):
	default:
		t.refuse(err)
	}
	return outcome
}

func (s *step) applyRequest(t *task) (apply.Request, error) {
	own := t.Marks().SyncOptions()
	request := apply.Request{Kind: t.Entry.Kind, Key: t.Key, Object: t.Entry.Object(), Live: t.Live, DryRun: s.request.DryRun, MigrateFrom: s.MigrateFrom}
	if t.hook {
		request.Object = Held(t.Entry)
	} else if t.Live != nil {
		// These two are how a stuck object is repaired by hand, so they count on the live object too.
		for _, name := range []string{"Replace", "Force"} {
			if t.Live.Marks.SyncOptions().On(name) {
				own = append(own, name+"=true")
			}
		}
	}
	request.Options = own.Over(s.options)
	strategy := s.request.SyncStrategy
	request.Force = own.On("Force") || (strategy != nil && ((strategy.Apply != nil && strategy.Apply.Force) || (strategy.Hook != nil && strategy.Hook.Force)))
	if t.Live == nil || t.hook || !s.options.On("RespectIgnoreDifferences") {
		return request, nil
	}
	var err error
	request.Object, err = s.Comparer.Rules().Ignore.KeepLive(t.Live.Decode(), request.Object)
	return request, err
}

func (s *step) prune(ctx context.Context, tasks []*task) {
	tasks = slices.DeleteFunc(slices.Clone(tasks), s.skipPrune)
	if len(tasks) == 0 {
		return
	}
	unconfirmed := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool {
		return s.Approved || t.Marks().SyncOptions().Over(s.options).Value("Prune") != "confirm"
	})
	if s.waitFor(unconfirmed, "pruning confirmation of") {
		s.State.Message += fmt.Sprintf(": set the annotation %s to the present time", application.ApprovalAnnotation)
		return
	}
	doomed := make([]*live.Object, len(tasks))
	for i, t := range tasks {
		doomed[i] = t.Live
	}
	if s.Contested(doomed) {
		s.State.Message, s.progress.Stalled = "waiting to see whether another Application takes over what would be pruned", true
		return
	}
	each(tasks, func(t *task) {
		switch err := s.Writer.Delete(ctx, t.Live, Propagation(s.options.Value("PrunePropagationPolicy"))); {
		case err == nil:
			t.record(v1alpha1.ResultPruned, v1alpha1.OperationSucceeded, "pruned")
		case errors.Is(err, apply.ErrTaken):
			t.record(v1alpha1.ResultPruneSkipped, v1alpha1.OperationSucceeded, deferredPrefix+"it changed before it could be pruned")
		case ctx.Err() == nil && !s.postpone(err):
			t.refuse(err)
		}
	})
}

// skipPrune settles a prune that needs no request.
func (s *step) skipPrune(t *task) bool {
	switch {
	case !s.request.Prune:
		t.record(v1alpha1.ResultPruneSkipped, v1alpha1.OperationSucceeded, "ignored (requires pruning)")
	case t.Marks().SyncOptions().Over(s.options).Value("Prune") == "false":
		t.record(v1alpha1.ResultPruneSkipped, v1alpha1.OperationSucceeded, "ignored (no prune)")
	case t.Spared != "":
		t.record(v1alpha1.ResultPruneSkipped, v1alpha1.OperationSucceeded, deferredPrefix+t.Spared)
	case t.Live.Deleting:
		t.record(v1alpha1.ResultPruned, v1alpha1.OperationSucceeded, "pruned")
	}
	return !t.pending()
}

// Propagation reads a policy's name. The default is foreground.
func Propagation(name string) metav1.DeletionPropagation {
	switch name {
	case "background":
		return metav1.DeletePropagationBackground
	case "orphan":
		return metav1.DeletePropagationOrphan
	}
	return metav1.DeletePropagationForeground
}
