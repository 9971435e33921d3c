package appsetcontroller

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// The states of an Application in a rollout (SET-53).
const (
	waiting     = "Waiting"
	pending     = "Pending"
	progressing = "Progressing"
	healthy     = "Healthy"
)

const (
	rolloutUser = "applicationset-controller"
	// refreshAgain is the pause before an Application that still shows another commit is asked once more.
	refreshAgain = 30 * time.Second
)

// place is one Application in a rollout. app is nil if it does not exist.
type place struct {
	member
	app    *appstore.Record
	status v1alpha1.ApplicationSetApplicationStatus
	// behind is true if it is invalid or could not be updated. Its health then says nothing of the new spec.
	behind bool
}

// rollout is one pass's decisions about syncs.
type rollout struct {
	*pass
	// cleared has the Applications of the steps that are done, by the branch that they follow and its commit.
	cleared map[string]map[string][]*place
	edits   map[string]edit
}

// roll starts the syncs of the first step that is not done (SET-50 to SET-53).
func (p *pass) roll(ctx context.Context, plan *plan) error {
	steps := stepsOf(p.set)
	if len(steps) == 0 {
		p.verdict.rollout, p.verdict.rolling = nil, ""
		return nil
	}
	places := p.places(plan)
	byStep := make([][]*place, len(steps)+1)
	for _, at := range places {
		byStep[at.step] = append(byStep[at.step], at)
	}
	p.warnOfStrays(byStep[0])
	maps.DeleteFunc(p.mem.refreshed, func(_ string, at time.Time) bool { return time.Since(at) > refreshAgain })
	r := &rollout{pass: p, cleared: map[string]map[string][]*place{}, edits: map[string]edit{}}
	r.decide(steps, byStep[1:])
	if len(r.edits) > 0 {
		if err := p.confirm(ctx); err != nil {
			return err
		}
	}
	p.note(reasonUpdate, each(ctx, p, places, r.write(ctx)))
	p.verdict.rollout = statuses(places, p.set.Status.ApplicationStatus)
	return nil
}

func (p *pass) places(plan *plan) []*place {
	last, respecified := map[string]v1alpha1.ApplicationSetApplicationStatus{}, map[string]bool{}
	for _, status := range p.set.Status.ApplicationStatus {
		last[status.Application] = status
	}
	for _, e := range plan.update {
		respecified[e.app.Name] = e.patch["spec"] != nil
	}
	places := make([]*place, len(plan.members))
	for i, m := range plan.members {
		at := &place{member: m}
		if app := p.stored(m.Name); app != nil && application.SetOf(app.Application) == p.set.Name {
			at.app, at.status = app, progress(app.Application, last[m.Name], respecified[m.Name])
			if _, behind := plan.behind.Load(m.Name); behind {
				at.status.Status, at.status.Message, at.behind = waiting, "it does not have the spec that was generated: see the set's conditions", true
			}
			at.status.Step = strconv.Itoa(cmp.Or(m.step, -1))
		}
		places[i] = at
	}
	return places
}

func (p *pass) warnOfStrays(strays []*place) {
	var names []string
	for _, at := range strays {
		names = append(names, at.Name)
	}
	if len(names) > 0 {
		p.verdict.warn(conditionStrays, "no step of strategy.rollingSync picks these Applications, so they sync only by hand: "+wording.List(names, 50))
	}
}

func revisionsOf(app *v1alpha1.Application) []string {
	return append([]string{}, application.Revisions(app.Status.Sync.Revision, app.Status.Sync.Revisions)...)
}

// progress is where an Application stands, given where it stood. Each commit or spec gets one sync: a sync that
// fails, or drift after it, waits for the next.
func progress(app *v1alpha1.Application, last v1alpha1.ApplicationSetApplicationStatus, respecified bool) v1alpha1.ApplicationSetApplicationStatus {
	revisions := revisionsOf(app)
	is := func(status, message string) v1alpha1.ApplicationSetApplicationStatus {
		return v1alpha1.ApplicationSetApplicationStatus{Application: app.Name, Status: status, Message: message, TargetRevisions: revisions}
	}
	tried := last.Status != "" && last.Status != waiting && slices.Equal(last.TargetRevisions, revisions) && !respecified && !syncedOtherSources(app)
	state, synced := app.Status.OperationState, app.Status.Sync.Status == v1alpha1.SyncStatusSynced
	switch {
	case app.DeletionTimestamp != nil:
		return is(waiting, "it is being deleted")
	case !application.Reconciled(app):
		return is(waiting, "its spec has not been reconciled yet")
	case app.Operation != nil && !tried:
		return is(waiting, "a sync that began earlier is still running")
	case app.Operation != nil && (state == nil || state.Phase != v1alpha1.OperationRunning):
		return is(pending, "its sync is about to start")
	case app.Operation != nil:
		return is(progressing, "it is syncing")
	case (tried && last.Status == healthy) || (synced && application.Health(app).Status == v1alpha1.HealthHealthy):
		return is(healthy, "it has been Synced and Healthy")
	case synced:
		return is(progressing, "it is Synced, and not yet Healthy")
	case tried && state != nil && state.Phase != v1alpha1.OperationSucceeded:
		return is(progressing, "its sync failed: sync it by hand, or push a fix")
	case tried:
		return is(progressing, "it is still not Synced after its sync")
	}
	return is(waiting, cmp.Or(obstacle(app), "it has changes, and waits for its turn"))
}

// syncedOtherSources covers a change of spec that the set's status missed, as in a crash.
func syncedOtherSources(app *v1alpha1.Application) bool {
	state := app.Status.OperationState
	return app.Operation == nil && state != nil && state.Operation.InitiatedBy.Automated && state.SyncResult != nil &&
		application.SourcesOf(state.SyncResult.Source, state.SyncResult.Sources).Digest() != application.SpecSources(app).Digest()
}

// obstacle says what keeps an Application from being synced whatever its step, or is "".
func obstacle(app *v1alpha1.Application) string {
	switch {
	case application.Suspended(app):
		return "it is annotated " + application.SkipAnnotation
	case app.Status.Sync.Status != v1alpha1.SyncStatusOutOfSync:
		return "it cannot be compared: see its conditions"
	}
	// The application controller says so when it would hold an automatic sync.
	if held := application.Condition(app, application.ConditionSyncWaiting, application.ConditionDependency, application.ConditionRollbackHold,
		application.ConditionPruneGuard, v1alpha1.ConditionSyncError); held != "" {
		return fmt.Sprintf("%.200s", held)
	}
	return ""
}

func (r *rollout) decide(steps []step, byStep [][]*place) {
	r.verdict.rolling = ""
	for i, places := range byStep {
		var unfinished, unwell []string
		for _, at := range places {
			if at.status.Status != healthy {
				unfinished = append(unfinished, at.Name)
			} else if application.Health(at.app.Application).Status != v1alpha1.HealthHealthy {
				unwell = append(unwell, at.Name)
			}
		}
		r.open(steps[i], places)
		if len(unfinished) > 0 {
			r.verdict.rolling = fmt.Sprintf("ApplicationSet is performing rollout of step %d: it waits for %s", i+1, wording.List(unfinished, 10))
			return
		}
		if len(unwell) > 0 && slices.ContainsFunc(slices.Concat(byStep[i+1:]...), func(at *place) bool { return at.status.Status != healthy }) {
			r.verdict.rolling = fmt.Sprintf("the steps after step %d wait for these to be Healthy again: %s", i+1, wording.List(unwell, 10))
			return
		}
		for _, at := range places {
			for branch, commit := range application.Commits(at.app.Application) {
				if r.cleared[branch] == nil {
					r.cleared[branch] = map[string][]*place{}
				}
				r.cleared[branch][commit] = append(r.cleared[branch][commit], at)
			}
		}
	}
}

// open starts as many of a step's syncs as it allows at once.
func (r *rollout) open(s step, places []*place) {
	// checkStrategy has seen to it that this parses.
	free, _ := maxUpdate(s, len(places))
	for _, at := range places {
		if at.app != nil && (at.app.Operation != nil || at.status.Status == progressing) {
			free--
		}
	}
	for _, at := range places {
		if free <= 0 || at.status.Status != waiting || at.behind || at.app.Operation != nil || at.app.DeletionTimestamp != nil ||
			!application.Reconciled(at.app.Application) || obstacle(at.app.Application) != "" {
			continue
		}
		if lag := r.lag(at); lag != "" {
			at.status.Message = lag
			continue
		}
		free--
		r.edits[at.Name] = edit{at.app, fields{"operation": syncOf(at)}}
	}
}

// lag says which earlier Application has not been judged at the commit that this one would sync, or is "". The
// application controller leaves the revision of one that a commit did not touch, so both are asked to look again.
func (r *rollout) lag(at *place) string {
	var message string
	commits := application.Commits(at.app.Application)
	for _, branch := range slices.Sorted(maps.Keys(commits)) {
		for _, commit := range slices.Sorted(maps.Keys(r.cleared[branch])) {
			if commit == commits[branch] {
				continue
			}
			earlier := r.cleared[branch][commit]
			message = fmt.Sprintf("it waits for %s to be judged at %s", earlier[0].Name, commits[branch])
			r.refresh([]*place{at}, at.Name+" "+commits[branch]+" "+commit)
			r.refresh(earlier, branch+" "+commit+" "+commits[branch])
		}
	}
	return message
}

func (r *rollout) refresh(places []*place, reason string) {
	r.wakeAt(time.Now().Add(refreshAgain))
	if _, asked := r.mem.refreshed[reason]; asked {
		return
	}
	if r.mem.refreshed == nil {
		r.mem.refreshed = map[string]time.Time{}
	}
	r.mem.refreshed[reason] = time.Now()
	for _, at := range places {
		if _, busy := at.app.Annotations[application.RefreshAnnotation]; !busy {
			r.edits[at.Name] = annotate(at.app, application.RefreshAnnotation, "normal")
		}
	}
}

// syncOf names the revisions that the earlier steps were judged at: by now the branch may have moved on (SET-52).
func syncOf(at *place) *v1alpha1.Operation {
	template, automation := at.Application.Application, application.AutomationOf(at.Application.Application)
	request := &v1alpha1.SyncOperation{Prune: automation.Enabled && automation.Prune, SyncOptions: application.SyncOptions(template)}
	request.Revision, request.Revisions = at.app.Status.Sync.Revision, at.app.Status.Sync.Revisions
	op := &v1alpha1.Operation{
		Sync: request, Retry: operation.DefaultRetry(), InitiatedBy: v1alpha1.OperationInitiator{Username: rolloutUser, Automated: true},
		Info: []v1alpha1.Info{{Name: "Reason", Value: fmt.Sprintf("step %d of its ApplicationSet's RollingSync", at.step)}},
	}
	if policy := template.Spec.SyncPolicy; policy != nil && policy.Retry != nil {
		op.Retry = policy.Retry
	}
	return op
}

// write returns the function that makes an Application's edit, if it has one.
func (r *rollout) write(ctx context.Context) func(*place) (string, error) {
	return func(at *place) (string, error) {
		e, found := r.edits[at.Name]
		if !found {
			return "", nil
		}
		if e.patch["operation"] == nil {
			return r.edit(ctx, e, "")
		}
		version, err := r.edit(ctx, e, "synced")
		if err == nil {
			at.status.Status, at.status.Message = pending, "its sync is about to start"
		}
		return version, err
	}
}

func statuses(places []*place, last []v1alpha1.ApplicationSetApplicationStatus) []v1alpha1.ApplicationSetApplicationStatus {
	before := map[string]v1alpha1.ApplicationSetApplicationStatus{}
	for _, status := range last {
		before[status.Application] = status
	}
	var all []v1alpha1.ApplicationSetApplicationStatus
	for _, at := range places {
		if at.app == nil {
			continue
		}
		old := before[at.Name]
		at.status.LastTransitionTime = since(old.LastTransitionTime, old.Status == at.status.Status)
		all = append(all, at.status)
	}
	return all
}
