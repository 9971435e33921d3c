package migrate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/generate"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func usesPlugin(app *v1alpha1.Application) bool {
	return slices.Contains(append(slices.Clone(app.Status.SourceTypes), app.Status.SourceType), "Plugin") ||
		slices.ContainsFunc(application.SpecSources(app).List, func(s v1alpha1.ApplicationSource) bool { return s.Plugin != nil })
}

// foreignScheme is the scheme of an address that only a Helm plugin, or the local disk, can serve.
func foreignScheme(address string) string {
	if scheme, _, found := strings.Cut(address, "://"); found && !slices.Contains([]string{"http", "https", "ssh", "git", "oci"}, strings.ToLower(scheme)) {
		return scheme + "://"
	}
	return ""
}

func (c *checker) checkApplication(app *v1alpha1.Application) {
	subject := c.subject(app)
	if app.Spec.SourceHydrator != nil {
		c.note(Unsupported, subject, "it has a sourceHydrator, and Kedge has no hydrator: point spec.source at the dry source")
	}
	if usesPlugin(app) {
		c.note(Unsupported, subject, "a config management plugin renders it, so that plugin's sidecar must be in repoServer.plugins of the chart's values")
	}
	for _, source := range application.SpecSources(app).List {
		addresses := []string{source.RepoURL}
		if source.Helm != nil {
			addresses = append(addresses, source.Helm.ValueFiles...)
		}
		for _, address := range addresses {
			if scheme := foreignScheme(address); scheme != "" {
				c.note(Unsupported, subject, "it reads an address that starts with %s, and Kedge runs no Helm plugin and reads no local disk", scheme)
			}
		}
		if source.Kustomize != nil && source.Kustomize.Version != "" {
			c.note(Differs, subject, "it asks for Kustomize %s, and gets Kedge's own, with that version's build options", source.Kustomize.Version)
		}
	}
	if _, err := c.ignore.For(app.Spec.IgnoreDifferences); err != nil {
		c.refuse(subject, err)
	}
	c.checkChildren(app)
	switch state := app.Status.OperationState; {
	case state == nil:
	case state.Phase == v1alpha1.OperationRunning || state.Phase == v1alpha1.OperationTerminating:
		c.note(Differs, subject, "a sync is running. Kedge resumes it, but it is simpler to let it end first")
	case state.Phase != v1alpha1.OperationSucceeded && state.Operation.InitiatedBy.Automated && application.AutomationOf(app).Enabled:
		c.note(Differs, subject, "its automatic sync has failed. Kedge starts it again once the cause has cleared, with no new commit")
	}
}

func (c *checker) checkChildren(app *v1alpha1.Application) {
	if c.health.Custom(resource.Application) || len(app.Status.Resources) == 0 {
		return
	}
	last := slices.MaxFunc(app.Status.Resources, func(a, b v1alpha1.ResourceStatus) int { return cmp.Compare(a.SyncWave, b.SyncWave) }).SyncWave
	var children, holding []string
	for _, r := range app.Status.Resources {
		if keyOf(r).Is(resource.Application) && (r.Name != app.Name || r.Namespace != app.Namespace) {
			if children = append(children, r.Name); r.SyncWave < last {
				holding = append(holding, r.Name)
			}
		}
	}
	if len(holding) > 0 {
		c.note(Differs, c.subject(app), "its waves start to count: later ones wait, for up to kedge.wave.limit, until these children are healthy: %s", listOf(holding))
	} else if len(children) > 0 {
		c.note(Differs, c.subject(app), "its health starts to include that of its children: %s", listOf(children))
	}
}

func keyOf(r v1alpha1.ResourceStatus) resource.Key {
	return resource.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// checkHealth names the deployed kinds that Argo CD has a script for, and Kedge no check.
func (c *checker) checkHealth() {
	users := map[string][]string{}
	for _, app := range c.apps {
		for _, r := range app.Status.Resources {
			if kind := (schema.GroupKind{Group: r.Group, Kind: r.Kind}); c.health.Approximates(kind) {
				users[kind.String()] = append(users[kind.String()], c.name(app))
			}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(users)) {
		c.note(Differs, "Kind "+kind, "Kedge has no health check of its own for it, and judges it by its conditions. "+
			"A Lua check in argocd-cm wins. It is in: %s", listOf(slices.Compact(users[kind])))
	}
}

func isRolling(set *v1alpha1.ApplicationSet) bool {
	return set.Spec.Strategy != nil && set.Spec.Strategy.Type == "RollingSync"
}

func (c *checker) checkSet(set *v1alpha1.ApplicationSet) {
	subject := c.setSubject(set)
	switch strategy := set.Spec.Strategy; {
	case isRolling(set) && !c.progressive():
		c.note(Differs, subject, "its RollingSync strategy starts to count: progressive syncs are off in this Argo CD, and need no flag in Kedge. "+
			"The set then syncs its Applications step by step, with or without automated")
	case strategy != nil && !slices.Contains([]string{"", "AllAtOnce", "RollingSync"}, strategy.Type):
		c.note(Unsupported, subject, "its strategy's type %q is an error: write RollingSync or AllAtOnce", strategy.Type)
	}
	waves := set.Spec.Template.Metadata.Annotations[resource.WaveAnnotation] != "" || slices.ContainsFunc(c.apps, func(app *v1alpha1.Application) bool {
		return app.Namespace == set.Namespace && application.SetOf(app) == set.Name && application.Wave(app) != 0
	})
	if waves {
		c.note(Differs, subject, "its Applications' sync-wave starts to count: the first automatic sync of a new one waits for the lower waves on its cluster")
	}
	for i := range set.Spec.Generators {
		generate.Walk(&set.Spec.Generators[i], func(g *v1alpha1.ApplicationSetGenerator) {
			if g.SCMProvider != nil && g.SCMProvider.AWSCodeCommit != nil {
				c.note(Unsupported, subject, "it lists AWS CodeCommit, which Kedge cannot. Its Applications stay, and no longer follow the set")
			}
		})
	}
}
