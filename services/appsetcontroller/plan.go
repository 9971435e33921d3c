package appsetcontroller

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/generate"
	"github.com/kedge-cd/kedge/internal/generate/update"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// fields are a JSON object.
type fields = map[string]any

// plan is the writes that would make the Applications equal to what was generated.
type plan struct {
	create []*v1alpha1.Application
	update []edit
	remove []*appstore.Record
	// members are all that were generated, valid or not, by name.
	members []member
	// existing counts the set's Applications that are not being deleted.
	existing int
	// doubtful is true if a fault leaves open which Applications should go. Then none does.
	doubtful bool
	// behind has the names of those that are invalid, or whose update failed.
	behind sync.Map
}

type member struct {
	*generate.Application
	// step counts from 1, and is 0 for none.
	step int
}

// edit is a merge patch of an Application.
type edit struct {
	app   *appstore.Record
	patch fields
}

func (plan *plan) String() string {
	return fmt.Sprintf("it would create %d, update %d and delete %d Applications", len(plan.create), len(plan.update), len(plan.remove))
}

// plan also notes each Application that must be left out (SET-37). It is nil if the spec cannot be followed.
func (p *pass) plan() *plan {
	plan, allowed, steps := &plan{}, p.policy.updates.Permissions(p.set), stepsOf(p.set)
	differ, err := p.policy.updates.Differ(p.set)
	if err = errors.Join(err, checkStrategy(p.set)); err != nil {
		p.verdict.fail(reasonValidation, err)
		p.missing = generate.LowestWave(p.set)
		return nil
	}
	generated, exempt := map[string]bool{}, p.pullRequestGenerators()
	for _, app := range p.mem.result.Applications {
		if generated[app.Name] {
			continue
		}
		generated[app.Name] = true
		// The name that was meant may be one of those that would go.
		plan.doubtful = plan.doubtful || app.BadName != nil
		m := member{app, stepOf(steps, app.Labels)}
		plan.members = append(plan.members, m)
		if err := p.validate(app); err != nil {
			p.verdict.fail(reasonValidation, err)
			plan.behind.Store(app.Name, true)
			continue
		}
		want := p.wanted(m, len(steps) > 0, exempt[app.Generator] && slices.Contains(exempt, false))
		if err := plan.add(want, p.stored(app.Name), allowed, differ); err != nil {
			p.verdict.fail(reasonUpdate, fmt.Errorf("update the Application %s: %w", app.Name, err))
			p.verdict.writeFailed = true
			plan.behind.Store(app.Name, true)
		}
	}
	slices.SortFunc(plan.members, func(a, b member) int { return strings.Compare(a.Name, b.Name) })
	for _, app := range p.owned() {
		if app.DeletionTimestamp != nil {
			continue
		}
		if plan.existing++; allowed.Delete && !plan.doubtful && !generated[app.Name] {
			plan.remove = append(plan.remove, app)
		}
	}
	return plan
}

func (plan *plan) add(want *v1alpha1.Application, have *appstore.Record, allowed update.Permissions, differ *update.Differ) error {
	if have == nil {
		plan.create = append(plan.create, want)
		return nil
	}
	mine := application.SetOf(have.Application) == application.SetOf(want)
	switch other := metav1.GetControllerOfNoCopy(have); {
	case !mine && other != nil:
		return fmt.Errorf("it is already owned by another controller, the %s %s", other.Kind, other.Name)
	case have.DeletionTimestamp != nil && !mine:
		return errors.New("one of that name is still being deleted")
	case have.DeletionTimestamp != nil || (mine && !allowed.Update):
		return nil
	}
	patch, err := differ.Patch(have.Application, want)
	if len(patch) > 0 {
		plan.update = append(plan.update, edit{have, patch})
	}
	return err
}

func (p *pass) validate(app *generate.Application) error {
	if err := cmp.Or(app.BadName, app.Duplicate); err != nil {
		p.noteMissing(app.Application)
		return err
	}
	// One for an unknown cluster shares its cluster with none, and so holds no wave.
	if _, err := p.policy.clusters.Lookup(app.Spec.Destination); err != nil {
		return fmt.Errorf("application destination spec is invalid: %w (the Application %s, from %s)", err, app.Name, app.Origin)
	}
	if p.policy.projects[app.Spec.Project] == nil {
		p.noteMissing(app.Application)
		return fmt.Errorf("application references project %s which does not exist (the Application %s, from %s)", app.Spec.Project, app.Name, app.Origin)
	}
	return nil
}

func (p *pass) noteMissing(app *v1alpha1.Application) {
	if p.stored(app.Name) == nil {
		p.missing = min(p.missing, application.Wave(app))
	}
}

// wanted is a generated Application as it should be stored.
func (p *pass) wanted(m member, rolling, markPullRequest bool) *v1alpha1.Application {
	app := update.Wanted(p.set, m.Application.Application, rolling)
	if markPullRequest {
		app.Annotations[update.PullRequestAnnotation] = "true"
	}
	if m.step > 0 {
		app.Annotations[application.RolloutStepAnnotation] = strconv.Itoa(m.step)
	}
	return app
}
