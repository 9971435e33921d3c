package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/plan"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// comparison is how an Application's objects differ from Kedge's render.
type comparison struct {
	revisions       []string
	applies, prunes int
	diff            strings.Builder
}

func (r *renderer) differences(ctx context.Context, app *v1alpha1.Application, in compare.Input, found *comparison) error {
	ignored, err := r.ignore.For(app.Spec.IgnoreDifferences)
	if err != nil {
		return err
	}
	rules := compare.Rules{
		Options: application.SyncOptions(app), Ignore: ignored, Health: r.health,
		AlwaysAsk: resource.Options(resource.SplitList(app.Annotations[resource.CompareOptionsAnnotation])).On("IncludeMutationWebhook"),
	}
	result, err := compare.New(rules).Compare(ctx, in)
	if err != nil {
		return err
	}
	for _, item := range result.Items {
		switch {
		case item.InSync:
		case item.Extra() && (item.Above || item.Marks().SyncOptions().Over(rules.Options).Value("Prune") == "false"):
		case item.Extra():
			found.prunes++
			fmt.Fprintf(&found.diff, "%s is not in Git\n", item.Key)
		default:
			found.applies++
			states, err := compare.Predict(ctx, rules, in.Writer, item)
			if err != nil && item.Key.Is(resource.Secret) {
				// The cluster's objection may quote a value.
				err = errors.New("the cluster refuses it")
			}
			if err != nil {
				fmt.Fprintf(&found.diff, "%s cannot be applied: %v\n", item.Key, err)
				continue
			}
			shown := redact.Objects(r.settings.Values(), states.Before, states.After)
			fmt.Fprintf(&found.diff, "%s\n%s", item.Key, plan.Diff(shown[0], shown[1]))
		}
	}
	return nil
}

// judge says what the controller would do about a comparison.
func (c *checker) judge(app *v1alpha1.Application, found *comparison, err error) {
	subject := c.subject(app)
	if _, lasting := errors.AsType[*source.InvalidError](err); lasting && app.Status.Sync.Status != v1alpha1.SyncStatusUnknown {
		c.note(Unsupported, subject, "Argo CD renders it, and Kedge does not: %v", err)
		return
	} else if err != nil {
		c.note(Unknown, subject, "it was not compared: %v", err)
		return
	}
	automation, counts := application.AutomationOf(app), fmt.Sprintf("%d to apply, %d to prune", found.applies, found.prunes)
	if !automation.Prune {
		counts = fmt.Sprintf("%d to apply", found.applies)
	}
	rolling := slices.ContainsFunc(c.sets, func(set *v1alpha1.ApplicationSet) bool {
		return isRolling(set) && set.Namespace == app.Namespace && set.Name == application.SetOf(app)
	})
	hasWork := found.applies > 0 || (automation.Prune && found.prunes > 0)
	switch {
	case hasWork && (automation.Enabled || rolling) && !syncedAt(app, found.revisions):
		c.note(Syncs, subject, "it differs, and has not been synced at this revision: %s", counts)
	case hasWork && automation.Enabled && automation.SelfHeal:
		c.note(Syncs, subject, "it differs, and heals itself: %s", counts)
	case found.applies+found.prunes > 0 && app.Status.Sync.Status == v1alpha1.SyncStatusSynced:
		c.note(Differs, subject, "it is Synced now and would be OutOfSync, with no automatic sync until its next change")
	default:
		return
	}
	c.attach(found.diff.String())
}

// syncedAt reports whether the last sync succeeded with the present sources and these revisions.
func syncedAt(app *v1alpha1.Application, revisions []string) bool {
	state := app.Status.OperationState
	if state == nil || state.SyncResult == nil || state.Phase != v1alpha1.OperationSucceeded {
		return false
	}
	result := state.SyncResult
	return slices.Equal(application.Revisions(result.Revision, result.Revisions), revisions) &&
		application.SourcesOf(result.Source, result.Sources).Digest() == application.SpecSources(app).Digest()
}
