package operation

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Env is what a step acts on.
type Env struct {
	Writer   apply.Writer
	Comparer *compare.Comparer
	// Result compares the operation's own manifests with the cluster as it is now.
	Result    *compare.Result
	Placement compare.Placement
	// State is changed in place. Its SyncResult is set.
	State *v1alpha1.OperationState
	// Save writes State, on condition that nobody else has changed the operation.
	Save func(context.Context) error
	// MigrateFrom is as in apply.Request.
	MigrateFrom string
	// Approved is true if deletions were approved since the operation began.
	Approved bool
	// Contested reports whether another Application may yet turn out to want what is about to be pruned.
	Contested func(doomed []*live.Object) bool
	// WaveDeadline is when children stop holding a stage. The first call for a stage starts its clock.
	WaveDeadline func(stage string) time.Time
	// Halt starts nothing more, so that the operation can be replaced once its hooks have ended.
	Halt bool
}

// Progress is the outcome of a step.
type Progress struct {
	// Again asks for another step at once, with a new comparison.
	Again bool
	// Until, if set, is when to take another step even if nothing has changed.
	Until time.Time
	// Stalled is true if the next task is due, and waits only for a cluster or for other Applications to answer.
	Stalled bool
	// HooksRunning is true while a hook has started and not ended.
	HooksRunning bool
}

// Run is one attempt. What it remembers between steps can be lost without harm.
type Run struct {
	pruneWaves map[resource.Key]int
	restored   map[resource.Key]bool
	// unservedSince is when the present wait for a kind began.
	unservedSince time.Time
	// unansweredSince is when the cluster stopped answering writes.
	unansweredSince time.Time
}

// step is one look at an operation, and all that follows from it.
type step struct {
	Env
	run      *Run
	request  *v1alpha1.SyncOperation
	options  resource.Options
	tasks    []*task
	progress Progress
	// unanswered is the first fault that was postponed.
	unanswered atomic.Pointer[error]
}

// Step does all that can be done now. An error leaves the operation running, and the step can be repeated.
func (r *Run) Step(ctx context.Context, env Env) (Progress, error) {
	if r.pruneWaves == nil {
		r.pruneWaves, r.restored = map[resource.Key]int{}, map[resource.Key]bool{}
	}
	request := env.State.Operation.Sync
	s := &step{Env: env, run: r, request: request, options: request.SyncOptions, tasks: plan(env.Result, env.State, r.pruneWaves)}
	s.loadResults()
	err := s.advance(ctx)
	s.noteUnanswered()
	s.storeResults()
	s.progress.HooksRunning = slices.ContainsFunc(s.tasks, (*task).runningHook)
	return s.progress, err
}

func (s *step) advance(ctx context.Context) error {
	if len(s.State.SyncResult.Resources) == 0 && !s.Halt {
		if !s.validate() || !s.prepareNamespace(ctx) {
			return ctx.Err()
		}
	}
	if s.request.DryRun {
		return s.rehearse(ctx)
	}
	if err := s.observeHooks(ctx); err != nil || s.postponed() {
		return err
	}
	if s.Halt {
		s.waitFor(s.filter((*task).runningHook), "completion of hook")
		return nil
	}
	tasks := s.filter(func(t *task) bool { return t.phase != v1alpha1.PhaseSyncFail })
	if !slices.ContainsFunc(tasks, (*task).failed) {
		if done, err := s.work(ctx, tasks); err != nil || s.postponed() || !slices.ContainsFunc(tasks, (*task).failed) {
			if done {
				return s.finish(ctx, v1alpha1.OperationSucceeded, "successfully synced (all tasks run)")
			}
			return err
		}
	}
	return s.fail(ctx, tasks)
}

// work runs the first stage that has something pending, once those before it have passed. It reports whether
// the tasks are done.
func (s *step) work(ctx context.Context, tasks []*task) (done bool, err error) {
	next := slices.IndexFunc(tasks, (*task).pending)
	before := tasks
	if next >= 0 {
		before = tasks[:slices.IndexFunc(tasks, func(t *task) bool { return t.stage == tasks[next].stage })]
	} else if len(tasks) > 0 {
		// Nothing follows the last stage, so it need not become healthy, unless it has hooks to wait for anyway.
		last := slices.IndexFunc(tasks, func(t *task) bool { return t.stage == tasks[len(tasks)-1].stage })
		if !slices.ContainsFunc(tasks[last:], func(t *task) bool { return t.hook }) {
			return true, nil
		}
	}
	if !s.passed(ctx, before) {
		return false, nil
	}
	if next < 0 {
		return true, nil
	}
	current := s.filter(func(t *task) bool { return t.pending() && t.stage == tasks[next].stage })
	s.State.Message = "running " + tasks[next].String()
	if err := s.runStage(ctx, current); err != nil {
		return false, err
	}
	s.progress.Again = !slices.ContainsFunc(current, (*task).pending)
	return false, nil
}

// fail lets running hooks end, runs the SyncFail hooks, and ends the attempt.
func (s *step) fail(ctx context.Context, tasks []*task) error {
	message := "one or more synchronization tasks completed unsuccessfully"
	if slices.ContainsFunc(tasks, func(t *task) bool { return t.result.Status == v1alpha1.ResultSyncFailed }) {
		message = "one or more objects failed to apply"
	}
	message += ", reason: " + reasons(tasks)
	running := s.filter(func(t *task) bool { return t.hook && t.running() && t.phase != v1alpha1.PhaseSyncFail })
	if s.waitFor(running, "completion of hook") {
		s.State.Message = message + "; " + s.State.Message
		return nil
	}
	onFailure := s.filter(func(t *task) bool { return t.phase == v1alpha1.PhaseSyncFail })
	switch {
	case !slices.ContainsFunc(onFailure, (*task).failed):
		if done, err := s.work(ctx, onFailure); err != nil || !done {
			s.State.Message = message + "; " + s.State.Message
			return err
		}
	case s.waitFor(s.filter((*task).runningHook), "completion of hook"):
		return nil
	default:
		message += "; a SyncFail hook failed too: " + reasons(onFailure)
	}
	return s.finish(ctx, v1alpha1.OperationFailed, message)
}

func (t *task) runningHook() bool { return t.hook && t.running() }

func (s *step) finish(ctx context.Context, phase v1alpha1.OperationPhase, message string) error {
	policy := resource.HookFailed
	if phase == v1alpha1.OperationSucceeded {
		policy = resource.HookSucceeded
		for _, t := range s.filter((*task).running) {
			t.result.HookPhase = v1alpha1.OperationSucceeded
		}
	}
	if err := s.deleteHooks(ctx, policy); err != nil {
		return err
	}
	s.end(phase, message)
	return nil
}

func (s *step) end(phase v1alpha1.OperationPhase, message string) {
	s.State.Phase, s.State.Message, s.progress = phase, message, Progress{}
}

func (s *step) filter(keep func(*task) bool) []*task {
	var tasks []*task
	for _, t := range s.tasks {
		if keep(t) {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// waitFor says what the operation waits for, and reports whether there is anything.
func (s *step) waitFor(tasks []*task, what string) bool {
	if len(tasks) == 0 {
		return false
	}
	first := tasks[0]
	s.State.Message = fmt.Sprintf("waiting for %s %s/%s/%s", what, first.Key.Group, first.Key.Kind, first.Key.Name)
	if len(tasks) > 1 {
		s.State.Message += fmt.Sprintf(" and %d more", len(tasks)-1)
	}
	if cause := first.Health.Message; cause != "" && !first.Extra() {
		s.State.Message += ": " + cause
	}
	return true
}

// reasons joins the distinct messages of failed tasks. The results have them all.
func reasons(tasks []*task) string {
	const shown = 5
	var messages []string
	for _, t := range tasks {
		message := t.result.Message
		if !strings.Contains(message, t.Key.Name) {
			message = t.Key.String() + ": " + message
		}
		if t.failed() && len(messages) < shown && !slices.Contains(messages, message) {
			messages = append(messages, message)
		}
	}
	return strings.Join(messages, "; ")
}
