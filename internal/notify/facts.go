package notify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	causesListed = 5
	// longestCause leaves room for the rest of a message in Telegram's 4,096 characters.
	longestCause = 3000
)

// application gives the typed form. Of a set, it has the metadata and the conditions.
func (s *Subject) application() *v1alpha1.Application {
	app := &v1alpha1.Application{}
	// A field of the wrong type leaves the others set.
	_ = json.Unmarshal(s.raw, app)
	return app
}

// facts are the variable kedge: what is awkward to work out in a trigger or a template.
func (c *Config) facts(s *Subject, app *v1alpha1.Application) object {
	name, page := app.Name, "applications"
	if app.Namespace != c.Control {
		name = app.Namespace + "/" + name
	}
	guard := application.AwaitedApproval(app)
	if s.isSet() {
		page, guard = "applicationsets", application.Condition(app, application.ConditionDeletionGuard)
	}
	link := ""
	if site := strings.TrimRight(c.context["argocdUrl"], "/"); strings.HasPrefix(site, "https://") || strings.HasPrefix(site, "http://") {
		link = strings.Join([]string{site, page, app.Namespace, app.Name}, "/")
	}
	sources, revisions := synced(app)
	facts := about(sources, revisions)
	if state := app.Status.OperationState; state != nil && strings.Join(revisions, "") == "" {
		// One that failed before it had a revision must not silence all later ones.
		facts["revision"] = "unknown at " + state.StartedAt.UTC().Format("2006-01-02T15:04:05Z")
	}
	maps.Copy(facts, object{
		"name": name, "link": link, "head": about(head(app)),
		"guard":        abridge(guard),
		"breaker":      abridge(strings.Join(conditions(app, application.ConditionSelfHeal), "\n\n")),
		"compareFault": abridge(strings.Join(conditions(app, v1alpha1.ConditionComparisonError, v1alpha1.ConditionInvalidSpecError, v1alpha1.ConditionUnknownError), "\n\n")),
		"syncFault":    abridge(syncFault(app)),
		"healthFault":  abridge(healthFault(app)),
	})
	return facts
}

func about(sources []v1alpha1.ApplicationSource, revisions []string) object {
	git, commit := firstCommit(sources, revisions)
	return object{"revision": strings.Join(revisions, ","), "repoURL": source.RedactURL(git.RepoURL), "commit": commit}
}

// head gives what the Application is on its way to: that of a running sync, or else what was last compared.
func head(app *v1alpha1.Application) (sources []v1alpha1.ApplicationSource, revisions []string) {
	if state := app.Status.OperationState; state != nil && state.Phase == v1alpha1.OperationRunning && app.Status.Sync.Status != v1alpha1.SyncStatusUnknown {
		return synced(app)
	}
	return application.SpecSources(app).List, application.Revisions(app.Status.Sync.Revision, app.Status.Sync.Revisions)
}

// abridge cuts out the middle, since a message often ends with what to do.
func abridge(text string) string {
	if len(text) <= longestCause {
		return text
	}
	return shorten(text, longestCause*3/4) + strings.ToValidUTF8(text[len(text)-longestCause/4:], "")
}

// synced gives the sources of the last operation, and a revision for each, if it has got that far.
func synced(app *v1alpha1.Application) (sources []v1alpha1.ApplicationSource, revisions []string) {
	sources = application.SpecSources(app).List
	state := app.Status.OperationState
	if state == nil {
		return sources, application.Revisions(app.Status.Sync.Revision, app.Status.Sync.Revisions)
	}
	if result := state.SyncResult; result != nil && (result.Revision != "" || len(result.Revisions) > 0) {
		if len(result.Sources) > 0 {
			sources = result.Sources
		}
		return sources, application.Revisions(result.Revision, result.Revisions)
	}
	if sync := state.Operation.Sync; sync != nil {
		revisions = application.Revisions(sync.Revision, sync.Revisions)
	}
	return sources, revisions
}

func isGit(s v1alpha1.ApplicationSource) bool {
	return s.Chart == "" && !strings.HasPrefix(s.RepoURL, "oci://")
}

// firstCommit gives the first source that is in Git, and its revision.
func firstCommit(sources []v1alpha1.ApplicationSource, revisions []string) (git v1alpha1.ApplicationSource, commit string) {
	i := slices.IndexFunc(sources, isGit)
	if i < 0 {
		return git, ""
	}
	if i < len(revisions) {
		commit = revisions[i]
	}
	return sources[i], commit
}

func conditions(app *v1alpha1.Application, types ...string) (messages []string) {
	for _, c := range app.Status.Conditions {
		if slices.Contains(types, c.Type) {
			messages = append(messages, c.Message)
		}
	}
	return firstCauses(messages)
}

func firstCauses(all []string) []string {
	if len(all) > causesListed {
		return append(all[:causesListed], fmt.Sprintf("And %d more.", len(all)-causesListed))
	}
	return all
}

func syncFault(app *v1alpha1.Application) string {
	state := app.Status.OperationState
	if state == nil {
		return ""
	}
	causes := []string{state.Message}
	if state.SyncResult != nil {
		for _, r := range state.SyncResult.Resources {
			failed := r.Status == "SyncFailed" || r.HookPhase == v1alpha1.OperationFailed || r.HookPhase == v1alpha1.OperationError
			if failed && (!strings.Contains(state.Message, r.Message) || !strings.Contains(state.Message, r.Name)) {
				causes = append(causes, fmt.Sprintf("%s: %s", resource.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}, r.Message))
			}
		}
	}
	return strings.Join(firstCauses(causes), "\n\n")
}

func healthFault(app *v1alpha1.Application) string {
	var causes []string
	for _, r := range app.Status.Resources {
		if r.Health != nil && r.Health.Status == v1alpha1.HealthDegraded {
			key := resource.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
			causes = append(causes, fmt.Sprintf("%s: %s", key, cmp.Or(r.Health.Message, "degraded")))
		}
	}
	return cmp.Or(strings.Join(firstCauses(causes), "\n\n"), app.Status.Health.Message)
}
