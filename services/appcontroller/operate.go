package appcontroller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const terminated = "Operation terminated"

// attempt is what is remembered of the running operation.
type attempt struct {
	// started identifies the operation.
	started time.Time
	run     operation.Run
	render  *render
	job     *job[*render]
	// retryAt is more exact than the stored time.
	retryAt time.Time
	// results are the whole list, if the last save stored only part of it.
	results []v1alpha1.ResourceResult
	// writer and owner are those of the last step.
	writer apply.Writer
	owner  string
}

// abandon lets go of the hooks of an Application that has vanished. Held, they could never be deleted.
func (a *attempt) abandon(ctx context.Context) {
	if a == nil || a.writer.Cluster == nil {
		return
	}
	for _, object := range a.writer.Cluster.Owned(a.owner) {
		if err := a.writer.ReleaseHook(ctx, object); err != nil {
			slog.Warn("a hook of a deleted Application keeps its finalizer", "error", err)
		}
	}
}

func (a *attempt) remember(results []v1alpha1.ResourceResult) {
	if a != nil {
		a.results = slices.Clone(results)
	}
}

func (a *attempt) rendered() *render {
	if a == nil {
		return nil
	}
	return a.render
}

func active(state *v1alpha1.OperationState) bool {
	return state != nil && (state.Phase == v1alpha1.OperationRunning || state.Phase == v1alpha1.OperationTerminating)
}

func (p *pass) operating() bool { return p.app.Operation != nil || active(p.app.Status.OperationState) }

// state returns the operation's state, as a copy that this pass may change.
func (p *pass) state() *v1alpha1.OperationState {
	if state := &p.app.Status.OperationState; *state == p.base.Status.OperationState {
		*state = (*state).DeepCopy()
		if a := p.mem.attempt; a != nil && a.results != nil && active(*state) && a.started.Equal((*state).StartedAt.Time) && (*state).SyncResult != nil {
			(*state).SyncResult.Resources = slices.Clone(a.results)
		}
	}
	return p.app.Status.OperationState
}

// begin makes an operation the running one.
func (p *pass) begin(op *v1alpha1.Operation) {
	p.app.Operation = op
	p.app.Status.OperationState = &v1alpha1.OperationState{Operation: *op.DeepCopy(), Phase: v1alpha1.OperationRunning, StartedAt: now()}
	p.mem.attempt = &attempt{started: p.state().StartedAt.Time}
	p.annotate(application.WaveStartedAnnotation, "")
}

// operate takes the running operation one step, and reports whether to look and act again at once.
func (p *pass) operate(ctx context.Context) (bool, error) {
	if !active(p.app.Status.OperationState) {
		p.begin(p.app.Operation)
		// Whoever asks expects the latest commit. And if it is another, automation must not go back from it on old news.
		p.lookAgain()
		return true, p.save(ctx)
	}
	state := p.state()
	if a := p.mem.attempt; a == nil || !a.started.Equal(state.StartedAt.Time) {
		p.mem.attempt = &attempt{started: state.StartedAt.Time}
	}
	if reason := p.terminationReason(state); reason != "" {
		return p.terminate(ctx, reason)
	}
	if state.Operation.Sync == nil {
		return p.conclude(ctx, v1alpha1.OperationFailed, "invalid operation request: it has no sync")
	}
	superseded := p.superseded(state)
	if state.FinishedAt != nil {
		if superseded {
			return p.replace(ctx)
		}
		if !p.startRetry(state) {
			return false, nil
		}
		if state.SyncResult == nil {
			return true, nil
		}
	}
	progress, err := p.step(ctx, state, superseded)
	switch {
	case err != nil:
		return false, err
	case !active(state):
		return p.endAttempt(ctx, state)
	case superseded && !progress.HooksRunning:
		return p.replace(ctx)
	}
	p.stalled = progress.Stalled
	p.wakeAt(progress.Until)
	return progress.Again, nil
}

func (p *pass) lookAgain() {
	if p.mem.subscription != nil && p.invalid == nil {
		p.mem.subscription.Refresh()
		p.mem.destination.Retry()
		if head := p.mem.head; head != nil && head.err != nil {
			p.mem.head = nil
		}
	}
}

func (p *pass) terminationReason(state *v1alpha1.OperationState) string {
	if state.Phase == v1alpha1.OperationTerminating || p.app.Operation == nil {
		return terminated
	}
	if timeout := p.policy.syncTimeout; timeout > 0 {
		deadline := state.StartedAt.Add(timeout)
		if !time.Now().Before(deadline) {
			return fmt.Sprintf("%s: it reached the sync timeout of %s", terminated, timeout)
		}
		p.wakeAt(deadline)
	}
	return ""
}

func (p *pass) terminate(ctx context.Context, message string) (bool, error) {
	var writer apply.Writer
	if p.mem.destination != nil && p.project != nil {
		if _, err := p.mem.destination.Catalog(); errors.Is(err, live.ErrPending) {
			return false, nil
		}
		// With no writer, a running hook is reported as left behind.
		writer, _ = p.writer()
	}
	state := p.state()
	operation.Terminate(ctx, writer, state, message)
	return p.conclude(ctx, state.Phase, state.Message)
}

// step returns an error only if the pass must be repeated. Any other fault goes into the state.
func (p *pass) step(ctx context.Context, state *v1alpha1.OperationState, halt bool) (operation.Progress, error) {
	started := state.SyncResult != nil && len(state.SyncResult.Resources) > 0
	env, err := p.operationEnv(ctx, state)
	switch {
	case errors.Is(err, live.ErrPending):
		return operation.Progress{HooksRunning: hooksRunning(state)}, nil
	case err != nil && started && p.invalid == nil:
		// Failing would run the hooks again, for a fault that is none of theirs.
		state.Message = "waiting to go on: " + err.Error()
		return operation.Progress{Until: time.Now().Add(10 * time.Second), Stalled: true, HooksRunning: hooksRunning(state)}, nil
	case err != nil:
		state.Phase, state.Message = v1alpha1.OperationError, err.Error()
		return operation.Progress{}, nil
	}
	var startedAt *time.Time
	if started {
		startedAt = &state.StartedAt.Time
	}
	if window := p.project.Window(p.app, time.Now(), !state.Operation.InitiatedBy.Automated, startedAt); window.Blocked && !halt {
		state.Message = "Sync operation blocked by sync window: " + window.Reason
		return operation.Progress{Until: window.Next}, nil
	}
	if slices.ContainsFunc(env.Result.Items, func(item *compare.Item) bool { return item.Key.Is(resource.Application) }) {
		p.fleet.stir(p.key)
	}
	if p.pending {
		p.reportHealth(env.Result)
	}
	env.Halt = halt
	p.mem.attempt.writer, p.mem.attempt.owner = env.Writer, p.policy.tracking.OwnerName(p.instance)
	return p.mem.attempt.run.Step(p.syncContext(ctx, state), env)
}

func hooksRunning(state *v1alpha1.OperationState) bool {
	return state.SyncResult != nil && slices.ContainsFunc(state.SyncResult.Resources, func(r v1alpha1.ResourceResult) bool {
		return r.HookType != "" && r.HookPhase == v1alpha1.OperationRunning
	})
}

func (p *pass) operationEnv(ctx context.Context, state *v1alpha1.OperationState) (operation.Env, error) {
	if err := cmp.Or(p.invalid, p.policy.filter.Err()); err != nil {
		return operation.Env{}, err
	}
	r, err := p.pin(state)
	if err != nil {
		return operation.Env{}, err
	}
	result := p.head
	if result == nil || r != p.mem.head || !state.Operation.InitiatedBy.Automated {
		if result, err = p.compare(ctx, r); err != nil {
			return operation.Env{}, err
		}
		p.spare(result, r, false)
	}
	return p.env(result, state)
}

func (p *pass) env(result *compare.Result, state *v1alpha1.OperationState) (operation.Env, error) {
	writer, err := p.writer()
	if err != nil {
		return operation.Env{}, err
	}
	catalog, err := p.mem.destination.Catalog()
	return operation.Env{
		Writer: writer, Comparer: p.mem.comparer, Result: result, Placement: p.placement(catalog), State: state, Save: p.save,
		Approved: p.approvedSince(state.StartedAt.Time), Contested: p.contested, WaveDeadline: p.waveDeadline,
		MigrateFrom: p.app.Annotations[application.MigrateFromAnnotation],
	}, err
}

// approvedSince reports whether deletions were approved at or after a time.
func (p *pass) approvedSince(since time.Time) bool {
	approved, err := time.Parse(time.RFC3339, strings.TrimSpace(p.app.Annotations[application.ApprovalAnnotation]))
	return err == nil && !approved.Before(since.Truncate(time.Second))
}

// waveDeadline keeps the start of the wait in an annotation, so that a restart does not prolong it.
func (p *pass) waveDeadline(stage string) time.Time {
	if p.policy.waveLimit <= 0 {
		return time.Time{}
	}
	text, same := strings.CutPrefix(p.app.Annotations[application.WaveStartedAnnotation], stage+" at ")
	started, err := time.Parse(time.RFC3339, text)
	if !same || err != nil {
		started = now().UTC()
		p.annotate(application.WaveStartedAnnotation, stage+" at "+started.Format(time.RFC3339))
	}
	return started.Add(p.policy.waveLimit)
}

// noteOverdue warns of children that the last sync gave up waiting for, until they are healthy.
func (p *pass) noteOverdue(result *compare.Result) {
	state := p.app.Status.OperationState
	if state == nil || state.SyncResult == nil {
		return
	}
	for _, r := range state.SyncResult.Resources {
		if !operation.Overdue(r) {
			continue
		}
		if item := result.Find(operation.KeyOf(r)); item != nil && item.Live != nil && !item.Released {
			p.note(application.ConditionWaveLimit, fmt.Sprintf("%s was not healthy within the wave limit (kedge.wave.limit), so the sync went on without it", item.Key))
		}
	}
}

// endAttempt schedules a retry, or concludes the operation.
func (p *pass) endAttempt(ctx context.Context, state *v1alpha1.OperationState) (bool, error) {
	if state.Phase == v1alpha1.OperationSucceeded {
		return p.conclude(ctx, state.Phase, state.Message)
	}
	if !operation.MayRetry(state) {
		if state.RetryCount > 0 {
			state.Message += fmt.Sprintf(" (retried %d times)", state.RetryCount)
		}
		return p.conclude(ctx, state.Phase, state.Message)
	}
	delay, err := operation.RetryDelay(state.Operation.Retry, state.RetryCount+1)
	if err != nil {
		return p.conclude(ctx, state.Phase, fmt.Sprintf("%s (not retried: %v)", state.Message, err))
	}
	p.mem.attempt.retryAt = time.Now().Add(delay)
	state.Phase, state.FinishedAt = v1alpha1.OperationRunning, new(now())
	state.RetryCount++
	state.Message += fmt.Sprintf(". Retrying attempt #%d at %s.", state.RetryCount, p.mem.attempt.retryAt.UTC().Format(time.RFC3339))
	return true, nil
}

// startRetry reports whether the pause is over.
func (p *pass) startRetry(state *v1alpha1.OperationState) bool {
	a := p.mem.attempt
	if a.retryAt.IsZero() {
		// endAttempt has checked the strategy.
		delay, _ := operation.RetryDelay(state.Operation.Retry, state.RetryCount)
		a.retryAt = state.FinishedAt.Add(delay)
	}
	if time.Now().Before(a.retryAt) {
		p.wakeAt(a.retryAt)
		return false
	}
	state.FinishedAt, a.retryAt, a.run, a.job = nil, time.Time{}, operation.Run{}, nil
	p.annotate(application.WaveStartedAnnotation, "")
	if retry := state.Operation.Retry; retry != nil && retry.Refresh {
		request := state.Operation.Sync
		request.Revision, request.Revisions, state.SyncResult, a.render = "", nil, nil, nil
	}
	if state.SyncResult == nil {
		p.lookAgain()
	} else {
		state.SyncResult.Resources = nil
	}
	return true
}

// overwritten reports whether someone has asked for another operation than the running one. It goes by what is
// stored, so that a restart loses none.
func (p *pass) overwritten(state *v1alpha1.OperationState) bool {
	asked, running := p.app.Operation, &state.Operation
	if asked == nil {
		return false
	}
	if state.RetryCount > 0 && running.Retry != nil && running.Retry.Refresh && asked.Sync != nil && running.Sync != nil {
		// startRetry has cleared them.
		asked = asked.DeepCopy()
		asked.Sync.Revision, asked.Sync.Revisions = running.Sync.Revision, running.Sync.Revisions
	}
	return application.Digest(asked) != application.Digest(running)
}

// conclude ends the operation. The outcome is saved together with the look that follows.
func (p *pass) conclude(ctx context.Context, phase v1alpha1.OperationPhase, message string) (bool, error) {
	state, a := p.state(), p.mem.attempt
	state.Phase, state.Message, state.FinishedAt = phase, message, new(now())
	// One that was written over the running one is still to do.
	if !p.overwritten(state) {
		p.app.Operation = nil
	}
	p.annotate(application.WaveStartedAnnotation, "")
	if request := state.Operation.Sync; phase == v1alpha1.OperationSucceeded && !request.DryRun && len(request.Resources) == 0 {
		p.mem.synced = a.rendered()
		p.addHistory(state)
	}
	p.mem.attempt = nil
	if p.app.Operation != nil {
		return true, p.save(ctx)
	}
	return true, nil
}

func (p *pass) addHistory(state *v1alpha1.OperationState) {
	history, result := p.app.Status.History, state.SyncResult
	entry := v1alpha1.RevisionHistory{
		Revision: result.Revision, Revisions: result.Revisions, Source: result.Source, Sources: result.Sources,
		DeployStartedAt: new(state.StartedAt), DeployedAt: now(), InitiatedBy: state.Operation.InitiatedBy,
	}
	if len(history) > 0 {
		entry.ID = history[len(history)-1].ID + 1
	}
	limit := int64(10)
	if p.app.Spec.RevisionHistoryLimit != nil {
		limit = max(*p.app.Spec.RevisionHistoryLimit, 0)
	}
	history = append(slices.Clip(history), entry)
	p.app.Status.History = history[max(int64(len(history))-limit, 0):]
}
