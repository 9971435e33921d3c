package appcontroller

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// automate starts a sync if one is due, and reports whether it did.
func (p *pass) automate(ctx context.Context) (bool, error) {
	p.mem.attempt = nil
	// The end of the last operation is recorded before another begins.
	if p.base.Operation != nil || active(p.base.Status.OperationState) {
		if err := p.save(ctx); err != nil {
			return false, err
		}
	}
	if p.outdated || p.invalid != nil {
		return false, nil
	}
	if p.head != nil {
		if err := p.releaseHooks(ctx); err != nil {
			return false, err
		}
		if p.head.InSync() {
			p.mem.synced = p.mem.head
			p.annotate(application.RetargetedAnnotation, "")
		}
	}
	automation, slot := application.AutomationOf(p.app), p.dueSlot()
	synced := p.app.Status.Sync.Status == v1alpha1.SyncStatusSynced
	switch {
	case p.checkHold():
		return p.healToSynced(ctx)
	case p.head == nil && p.heads.Unreachable:
		return p.healToSynced(ctx)
	case p.head == nil:
		return false, nil
	case slot != "" && p.mayStartWhole():
		p.annotate(application.LastScheduleAnnotation, slot)
		op := p.automaticOperation(p.mem.head, nil)
		op.Info = []v1alpha1.Info{{Name: "Reason", Value: application.ScheduleAnnotation}}
		return p.start(ctx, op, p.mem.head)
	case !automation.Enabled && application.InRollout(p.app) && !synced:
		// Its set starts the sync, unless a condition says that an automatic one would wait.
		p.mayStartWhole()
		return false, nil
	case !automation.Enabled || (synced && !hookRefused(p.app.Status.OperationState)):
		return false, nil
	}
	last, known := p.lastAttempt()
	switch {
	case !known, synced && last == nil:
		return false, nil
	case last == nil && p.hasWork(automation) && p.mayStartWhole():
		return p.start(ctx, p.automaticOperation(p.mem.head, nil), p.mem.head)
	case last == nil:
		return p.healWhileWaiting(ctx)
	case last.Phase != v1alpha1.OperationSucceeded:
		return p.recover(ctx, last)
	}
	return p.heal(ctx, p.head, p.mem.head)
}

func (p *pass) retargeted() bool { return p.app.Annotations[application.RetargetedAnnotation] != "" }

// hookRefused reports whether an automatic sync failed because the cluster would not take a hook. That sync is
// unfinished even if the Application is Synced.
func hookRefused(state *v1alpha1.OperationState) bool {
	return state != nil && state.Phase == v1alpha1.OperationFailed && state.Operation.InitiatedBy.Automated && state.SyncResult != nil &&
		slices.ContainsFunc(state.SyncResult.Resources, func(r v1alpha1.ResourceResult) bool {
			return r.HookType != "" && r.SyncPhase != v1alpha1.PhaseSyncFail && r.Status == v1alpha1.ResultSyncFailed && r.HookPhase == v1alpha1.OperationFailed
		})
}

// releaseHooks frees hook objects that an operation left held, as when it was terminated by a restart.
func (p *pass) releaseHooks(ctx context.Context) error {
	for _, hook := range p.head.Hooks {
		if hook.HeldAsHook {
			writer, err := p.writer()
			if err == nil {
				err = writer.ReleaseHook(ctx, hook)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// lastAttempt returns the last operation if it tried what the head has now, or else nil. A commit that changed
// nothing that the render read is no new attempt.
func (p *pass) lastAttempt() (last *v1alpha1.OperationState, known bool) {
	last = p.app.Status.OperationState
	if history := p.app.Status.History; last != nil && last.Operation.Sync != nil && last.Operation.Sync.DryRun {
		if last = nil; len(history) > 0 {
			entry := history[len(history)-1]
			last = &v1alpha1.OperationState{Phase: v1alpha1.OperationSucceeded, SyncResult: &v1alpha1.SyncOperationResult{
				Revision: entry.Revision, Revisions: entry.Revisions, Source: entry.Source, Sources: entry.Sources,
			}}
		}
	}
	if last == nil || last.SyncResult == nil || p.retargeted() || p.namespaceMetadataChanged() {
		return nil, true
	}
	if last.Phase != v1alpha1.OperationSucceeded && last.Operation.InitiatedBy.Automated && last.Operation.Sync != nil &&
		!slices.Equal(last.Operation.Sync.SyncOptions, application.SyncOptions(p.app)) {
		return nil, true
	}
	differs, known := p.differsFromHead(last.SyncResult, p.mem.synced)
	if differs {
		return nil, known
	}
	return last, known
}

// differsFromHead reports whether the head has moved on from a sync result. r is the result's render, if known.
func (p *pass) differsFromHead(result *v1alpha1.SyncOperationResult, r *render) (differs, known bool) {
	sources, revisions := resultSources(result)
	head := p.mem.head
	if sources.Digest() != p.sources.Digest() {
		return true, true
	}
	if r != nil && r != head && !slices.Equal(revisions, head.revisions) && !r.sameObjects(head) {
		return true, true
	}
	return p.touched(head, revisions)
}

// hasWork is false if only prunes remain, and pruning is off.
func (p *pass) hasWork(automation application.Automation) bool {
	return automation.Prune || p.namespaceMetadataChanged() ||
		slices.ContainsFunc(p.head.Items, func(item *compare.Item) bool { return !item.InSync && !item.Extra() })
}

// mayStartWhole reports whether an automatic sync of the head may start, and notes why not.
func (p *pass) mayStartWhole() bool {
	return !p.wouldEmpty() && p.windowOpen() && p.dependenciesMet() && p.lowerWavesReady()
}

func (p *pass) wouldEmpty() bool {
	automation := application.AutomationOf(p.app)
	if !automation.Prune || automation.AllowEmpty || len(p.head.Target.Entries) > 0 || len(p.head.Items) == 0 {
		return false
	}
	p.note(v1alpha1.ConditionSyncError, "Skipping sync attempt: auto-sync will wipe out all resources. If that is meant, set spec.syncPolicy.automated.allowEmpty")
	return true
}

func (p *pass) windowOpen() bool {
	window := p.project.Window(p.app, time.Now(), false, nil)
	if window.Blocked {
		p.note(application.ConditionSyncWaiting, "the automatic sync waits for a sync window: "+window.Reason)
		p.wakeAt(window.Next)
	}
	return !window.Blocked
}

// automaticOperation syncs a render whole, or only the given objects.
func (p *pass) automaticOperation(r *render, only []v1alpha1.SyncOperationResource) *v1alpha1.Operation {
	request := &v1alpha1.SyncOperation{Prune: application.AutomationOf(p.app).Prune, SyncOptions: application.SyncOptions(p.app), Resources: only}
	request.Source, request.Sources = r.request.sources.Spell()
	request.Revision, request.Revisions = r.request.sources.SpellRevisions(r.revisions)
	op := &v1alpha1.Operation{Sync: request, InitiatedBy: v1alpha1.OperationInitiator{Automated: true}, Retry: operation.DefaultRetry()}
	if policy := p.app.Spec.SyncPolicy; policy != nil && policy.Retry != nil {
		op.Retry = policy.Retry
	}
	return op
}

// start records an automatic operation, on condition that the Application is as it was judged, before it runs.
func (p *pass) start(ctx context.Context, op *v1alpha1.Operation, r *render) (bool, error) {
	synced := p.mem.synced
	p.begin(op)
	p.fix(p.state(), r)
	p.mem.attempt.render, r.heldSince = r, r.revisions
	if err := p.save(ctx); err != nil {
		p.mem.attempt, p.mem.synced = nil, synced
		return false, err
	}
	return true, nil
}

// superseded reports whether a running automatic sync should give way to one of a newer commit or spec.
func (p *pass) superseded(state *v1alpha1.OperationState) bool {
	if !state.Operation.InitiatedBy.Automated || state.SyncResult == nil || p.head == nil || p.outdated ||
		!application.AutomationOf(p.app).Enabled || p.checkHold() {
		return false
	}
	differs := p.retargeted() || !slices.Equal(state.Operation.Sync.SyncOptions, application.SyncOptions(p.app))
	if !differs {
		differs, _ = p.differsFromHead(state.SyncResult, p.mem.attempt.render)
	}
	return differs && p.mayStartWhole()
}

// replace ends the running sync, and starts one of the head in the same write. That one runs whole even if
// the Application is Synced, since the old one's hooks may not all have run.
func (p *pass) replace(ctx context.Context) (bool, error) {
	if p.overwritten(p.state()) {
		// That one was asked for first, and the head's sync follows it if one is still due.
		return p.conclude(ctx, v1alpha1.OperationFailed, terminated+": another operation was asked for")
	}
	p.report.event(p.app, false, "OperationReplaced", fmt.Sprintf("A sync of %s replaces the one that was waiting", strings.Join(p.mem.head.revisions, ", ")))
	return p.start(ctx, p.automaticOperation(p.mem.head, nil), p.mem.head)
}
