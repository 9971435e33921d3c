package migrate

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/health"
	"github.com/kedge-cd/kedge/internal/ignore"
	"github.com/kedge-cd/kedge/internal/inventory"
	"github.com/kedge-cd/kedge/internal/notify"
	"github.com/kedge-cd/kedge/internal/notify/catalog"
	"github.com/kedge-cd/kedge/internal/params"
	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// unread are the keys of argocd-cm that have no effect, by prefix. Those that only spare Argo CD some work are left out.
var unread = []struct {
	prefix string
	level  Level
	effect string
}{
	{"extension.config", Unsupported, "Kedge has no proxy extensions"},
	{"sourceHydrator.", Unsupported, "Kedge has no source hydrator"},
	{"commit.author.", Differs, "Kedge makes no commits"},
	{"kustomize.path", Differs, "Kedge runs its own Kustomize, and no program"},
	{"kustomize.version", Differs, "Kedge runs its own Kustomize, and no program"},
	{"resource.customLabels", Differs, "trees do not show these labels"},
	{"resource.includeEventLabelKeys", Differs, "events do not carry Applications' labels"},
	{"resource.respectRBAC", Differs, "Kedge watches only the kinds that Applications have, and one that it may not list fails those alone"},
	{"timeout.hard.reconciliation", Differs, "a render that took in a moving input is made again at each poll"},
	{"webhook.refresh.jitter", Differs, "a push wakes only the Applications that it touches, at once"},
	{"help.download.", Differs, "the dashboard does not show these links"},
}

// checkSettings compiles the settings with the services' own code.
func (c *checker) checkSettings(local *rest.Config) {
	const subject = "ConfigMap argocd-cm"
	cm := c.settings.Values()
	if len(cm) == 0 && len(c.Data("argocd-cm")) > 0 {
		c.note(Unsupported, subject, "it lacks the label app.kubernetes.io/part-of: argocd, so it is not read")
	}
	for _, key := range slices.Sorted(maps.Keys(cm)) {
		for _, u := range unread {
			if strings.HasPrefix(key, u.prefix) && cm[key] != "" {
				c.note(u.level, subject, "%s has no effect: %s", key, u.effect)
			}
		}
		if strings.HasPrefix(key, "kustomize.buildOptions") && strings.Contains(cm[key], "--enable-alpha-plugins") {
			c.note(Unsupported, subject, "%s enables Kustomize's exec and container plugins, which Kedge does not run: "+
				"move the Applications that use one to a config management plugin", key)
		}
	}
	if strings.TrimSpace(cm["dex.config"]) != "" && strings.TrimSpace(cm["oidc.config"]) == "" {
		c.note(Differs, subject, "dex.config is set, and Dex keeps its keys in memory: its users sign in once more, as after any restart of Dex")
	}
	var (
		err      error
		problems [4][]error
	)
	c.tracking, err = resource.NewTracking(cm)
	c.health, problems[0] = health.NewChecker(cm)
	c.ignore, problems[1] = ignore.NewSystem(cm)
	c.filter, problems[2] = ignore.NewFilter(cm)
	c.refuse(subject, slices.Concat(problems[0], problems[1], problems[2], []error{err})...)
	for _, line := range params.Ignored(c.settings.Params()) {
		c.note(Differs, "ConfigMap "+params.ConfigMap, "%s", line)
	}
	_, err = rbac.Parse(c.Data(rbac.ConfigMap))
	c.refuse("ConfigMap "+rbac.ConfigMap, err)

	c.clusters, problems[3] = clusters.NewRegistry(c.settings.ClusterSecrets(), cm, local)
	c.refuse("Clusters", problems[3]...)
	for _, cluster := range c.clusters.All() {
		if program := execProgram(cluster); program != "" {
			c.note(Unsupported, "Secret "+cluster.Secret, "the cluster signs in by running %s, which Kedge's image lacks: mount it into the controller and the API server", program)
		}
	}

	all := inventory.All[v1alpha1.AppProject](c.Projects)
	c.projects = map[string]*project.Rules{}
	for _, source := range all {
		scoped := source.DeepCopy()
		scoped.Spec.SourceRepos = append(scoped.Spec.SourceRepos, c.settings.ProjectRepositories(source.Name)...)
		c.projects[source.Name], err = project.Resolve(scoped, all, cm)
		c.refuse("AppProject "+source.Name, append(c.projects[source.Name].Problems, err)...)
	}
}

// execProgram names the program that a cluster's Secret would have run, if any.
func execProgram(cluster *clusters.Cluster) string {
	if config, err := cluster.Config(); err == nil && config.ExecProvider != nil && cluster.Server != clusters.InClusterServer {
		return config.ExecProvider.Command
	}
	return ""
}

// checkNotifications also finds the subscriptions that were silent for want of a trigger.
func (c *checker) checkNotifications() {
	const subject = "ConfigMap " + catalog.ConfigMap
	var secrets map[string][]byte
	for _, secret := range c.secrets {
		if secret.Name == catalog.Secret {
			secrets = secret.Data
		}
	}
	config := notify.Read(c.Data(catalog.ConfigMap), secrets, notify.Options{Control: c.Namespace})
	for _, problem := range config.Problems {
		c.note(Unsupported, subject, "%s", problem)
	}
	woken := map[string][]string{}
	for i, app := range c.apps {
		raw, err := c.Applications[i].MarshalJSON()
		if err != nil {
			continue
		}
		state, err := notify.NewSubject(v1alpha1.ApplicationKind, raw)
		if err != nil {
			continue
		}
		var annotations map[string]string
		if rules := c.projects[state.Project()]; rules != nil {
			annotations = rules.Project.Annotations
		}
		routes, problems := notify.Routes([]*notify.Config{config}, state, annotations)
		for _, problem := range problems {
			c.note(Unsupported, c.subject(app), "%s", problem)
		}
		for _, route := range routes {
			if config.BuiltIn(route.Trigger) {
				woken[route.Trigger] = append(woken[route.Trigger], c.name(app))
			}
		}
	}
	for _, trigger := range slices.Sorted(maps.Keys(woken)) {
		c.note(Differs, subject, "%s is not defined here, and is built into Kedge, so its subscriptions start to send: %s", trigger, listOf(slices.Compact(woken[trigger])))
	}
}
