package appcontroller

import (
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"
	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/health"
	"github.com/kedge-cd/kedge/internal/ignore"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// policy is the settings and the projects at one moment, compiled. A part that has not changed keeps its
// pointer, which is how passes know that what they remember still holds.
type policy struct {
	*rulebook
	settings *settings.Snapshot
	clusters *clusters.Registry
	projects map[string]*projectRules

	namespacePatterns []string
	namespaces        project.Namespaces
	syncTimeout       time.Duration
	persistHealth     bool
	healPace          healPace
}

// rulebook is what argocd-cm alone decides.
type rulebook struct {
	tracking resource.Tracking
	health   *health.Checker
	ignore   *ignore.System
	filter   *ignore.Filter

	pollPeriod, pollJitter, waveLimit time.Duration
	guardPercent, guardMinimum        int
	impersonate, impersonationNeeded  bool
}

type projectRules struct {
	*project.Rules
	// source is what the rules were made from, and fault why they cannot be trusted.
	source *v1alpha1.AppProject
	fault  error
}

func newPolicy(config Config, local *rest.Config, snapshot *settings.Snapshot, all []*v1alpha1.AppProject, last *policy) *policy {
	p := &policy{settings: snapshot}
	same := last != nil && last.settings == snapshot
	if same {
		*p = *last
	} else {
		p.readSettings(config, local, last)
	}
	p.projects = make(map[string]*projectRules, len(all))
	// A global project's change reaches every other.
	same = same && (snapshot.Value("globalProjects") == "" || !projectsDiffer(last.projects, all))
	for _, source := range all {
		if same && last.projects[source.Name] != nil && last.projects[source.Name].source == source {
			p.projects[source.Name] = last.projects[source.Name]
			continue
		}
		rules, fault := project.Resolve(p.withScoped(source), all, snapshot.Values())
		p.projects[source.Name] = &projectRules{Rules: rules, source: source, fault: fault}
		for _, problem := range rules.Problems {
			slog.Warn("a project has a fault", "project", source.Name, "error", problem)
		}
	}
	return p
}

// destinationOf is the zero key for an Application whose cluster is not known.
func (p *policy) destinationOf(app *appstore.Record) destinationKey {
	cluster, err := p.clusters.Lookup(app.Spec.Destination)
	if err != nil {
		return destinationKey{}
	}
	return destinationKey{fingerprint: cluster.Fingerprint, tracking: p.tracking}
}

// concerns reports whether an Application has other rules than it had, or reaches its cluster or a source in another way.
func (p *policy) concerns(app *appstore.Record, last *policy) bool {
	name := application.Project(app.Application)
	return p.rulebook != last.rulebook || p.destinationOf(app) != last.destinationOf(app) ||
		slices.ContainsFunc(application.SpecSources(app.Application).List, func(s v1alpha1.ApplicationSource) bool {
			return !proto.Equal(p.settings.Repository(s.RepoURL, name), last.settings.Repository(s.RepoURL, name))
		})
}

func projectsDiffer(old map[string]*projectRules, all []*v1alpha1.AppProject) bool {
	for _, source := range all {
		if old[source.Name] == nil || old[source.Name].source != source {
			return true
		}
	}
	return len(old) != len(all)
}

// withScoped lets a project use the repositories whose Secrets name it.
func (p *policy) withScoped(source *v1alpha1.AppProject) *v1alpha1.AppProject {
	scoped := source.DeepCopy()
	scoped.Spec.SourceRepos = append(scoped.Spec.SourceRepos, p.settings.ProjectRepositories(source.Name)...)
	return scoped
}

func (p *policy) readSettings(config Config, local *rest.Config, last *policy) {
	cm, params := p.settings.Values(), reader{values: p.settings.Params()}
	if last != nil && maps.Equal(cm, last.settings.Values()) {
		p.rulebook = last.rulebook
	} else {
		p.rulebook = newRulebook(cm)
	}
	var problems []error
	p.clusters, problems = clusters.NewRegistry(p.settings.ClusterSecrets(), cm, local)
	warn(problems...)
	if p.namespacePatterns = config.ApplicationNamespaces; len(p.namespacePatterns) == 0 {
		p.namespacePatterns = resource.SplitList(params.values["application.namespaces"])
	}
	p.namespaces, problems = project.CompileNamespaces(p.namespacePatterns)
	warn(problems...)
	if p.syncTimeout = params.duration("controller.sync.timeout.seconds", 0); config.SyncTimeout != "" {
		// Run has checked it.
		p.syncTimeout, _ = operation.ParseDuration(config.SyncTimeout)
	}
	p.persistHealth = params.flag("controller.resource.health.persist", false)
	p.healPace = readHealPace(params)
}

func newRulebook(cm map[string]string) *rulebook {
	values := reader{values: cm}
	b := &rulebook{
		pollPeriod:          values.duration("timeout.reconciliation", 120*time.Second),
		pollJitter:          values.duration("timeout.reconciliation.jitter", 60*time.Second),
		waveLimit:           values.duration("kedge.wave.limit", 15*time.Minute),
		guardPercent:        values.number("kedge.prune.guard.percent", 50),
		guardMinimum:        values.number("kedge.prune.guard.minimum", 10),
		impersonate:         values.flag("application.sync.impersonation.enabled", false),
		impersonationNeeded: values.flag("application.sync.impersonation.enforced", true),
	}
	var err error
	var problems [3][]error
	b.tracking, err = resource.NewTracking(cm)
	b.health, problems[0] = health.NewChecker(cm)
	b.ignore, problems[1] = ignore.NewSystem(cm)
	b.filter, problems[2] = ignore.NewFilter(cm)
	warn(err)
	for _, list := range problems {
		warn(list...)
	}
	return b
}

func warn(problems ...error) {
	for _, problem := range problems {
		if problem != nil {
			slog.Warn("a setting cannot be used", "error", problem)
		}
	}
}

// reader reads settings. One that does not parse is logged, and has its default.
type reader struct{ values map[string]string }

func (r reader) duration(key string, fallback time.Duration) time.Duration {
	return settings.Read(r.values, key, fallback, operation.ParseDuration)
}

func (r reader) number(key string, fallback int) int {
	return settings.Read(r.values, key, fallback, strconv.Atoi)
}

func (r reader) flag(key string, fallback bool) bool {
	return settings.Read(r.values, key, fallback, strconv.ParseBool)
}
