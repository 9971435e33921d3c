package migrate

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/inventory"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

var argoDefinitions = []string{"applications.argoproj.io", "applicationsets.argoproj.io", "appprojects.argoproj.io"}

func isArgoDefinition(r v1alpha1.ResourceStatus) bool {
	return r.Kind == "CustomResourceDefinition" && slices.Contains(argoDefinitions, r.Name)
}

func (c *checker) deploys(app *v1alpha1.Application, matches func(v1alpha1.ResourceStatus) bool) bool {
	return slices.ContainsFunc(app.Status.Resources, matches) && inventory.Local(app.Spec.Destination, c.secrets)
}

// deployedApart reports whether an object has an Application other than Argo CD's own. Kedge's chart must leave it to that.
func (c *checker) deployedApart(matches func(v1alpha1.ResourceStatus) bool) bool {
	return slices.ContainsFunc(c.apps, func(app *v1alpha1.Application) bool {
		return !slices.Contains(c.selves, app) && c.deploys(app, matches)
	})
}

func (c *checker) isArgoWorkload(r v1alpha1.ResourceStatus) bool {
	return r.Namespace == c.Namespace && slices.ContainsFunc(c.workloads, func(w workload) bool { return w.kind == r.Kind && w.name == r.Name })
}

// findSelves finds the Applications that deploy Argo CD, and whatever else would bring it back to life.
func (c *checker) findSelves() {
	for _, app := range c.apps {
		if !c.deploys(app, c.isArgoWorkload) {
			continue
		}
		c.selves, c.report.SelfManaging = append(c.selves, app), append(c.report.SelfManaging, c.name(app))
		if set := application.SetOf(app); set != "" {
			c.note(Unsupported, c.subject(app), "it deploys Argo CD, and its set %[1]s would undo the pause and the new source. Before the switch, add %[2]s to its preservedFields.annotations, "+
				"and make the step \"replace\" in its template", set, application.SkipAnnotation)
		}
	}
	for _, w := range c.workloads {
		if w.writes() && w.keeper != "" && len(c.selves) == 0 {
			c.note(Unsupported, w.subject(), "%s manages it, and would start it again. Before the switch, have that let go of Argo CD without deleting the settings or the CRDs", w.keeper)
		}
	}
}

// disposable kinds hold nothing that the chart does not make again.
var disposable = strings.Fields(`Deployment StatefulSet Job Pod Service ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding NetworkPolicy
	PodDisruptionBudget HorizontalPodAutoscaler ServiceMonitor`)

func isDisposable(r v1alpha1.ResourceStatus) bool {
	return slices.Contains(disposable, r.Kind) && (strings.Contains(r.Name, "argocd") || strings.Contains(r.Name, "argo-cd"))
}

// mustSurvive is true of what Argo CD's own manifests may hold and Kedge's chart may not.
func (c *checker) mustSurvive(r v1alpha1.ResourceStatus) bool {
	if keyOf(r).Is(resource.Namespace) {
		return r.Name == c.Namespace
	}
	// A root that deploys Argo CD beside its other children must still be able to prune those.
	child := r.Group == v1alpha1.Group && (r.Kind == v1alpha1.ApplicationKind || r.Kind == v1alpha1.ApplicationSetKind)
	return r.Namespace == c.Namespace && !r.Hook && !child && !isDisposable(r) && !c.isArgoWorkload(r)
}

// survivors names them as kubectl does.
func (c *checker) survivors() (kept []string) {
	for _, app := range c.apps {
		self := slices.Contains(c.selves, app)
		for _, r := range app.Status.Resources {
			// The CRDs may have an Application of their own.
			if (self && c.mustSurvive(r)) || (isArgoDefinition(r) && inventory.Local(app.Spec.Destination, c.secrets)) {
				kept = append(kept, word(strings.TrimSuffix(strings.ToLower(r.Kind)+"."+r.Group, ".")+"/"+r.Name))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(kept)))
}

// isUpstream is true of Argo CD's own chart or repository.
func isUpstream(s v1alpha1.ApplicationSource) bool {
	return path.Base(s.Chart) == "argo-cd" || (strings.HasPrefix(s.RepoURL, "oci://") && path.Base(s.RepoURL) == "argo-cd") || strings.Contains(s.RepoURL, "github.com/argoproj/")
}

// replacement is the change to a spec that deploys Kedge in Argo CD's place. The user's own sources stay, for whatever else they hold.
func (c *checker) replacement(app *v1alpha1.Application, addChart bool) (text string, change object) {
	sources := slices.DeleteFunc(slices.Clone(application.SpecSources(app).List), isUpstream)
	text = "Commit the chart"
	for _, s := range sources {
		if s.Path != "" {
			text += fmt.Sprintf(". In %s of %s, remove Argo CD's manifests and the ConfigMaps that are now in the values, and keep your own objects. "+
				"If nothing is left there, leave that source out below", s.Path, source.RedactURL(s.RepoURL))
		}
	}
	if addChart {
		chart := v1alpha1.ApplicationSource{
			RepoURL: "YOUR-REPOSITORY", TargetRevision: "HEAD", Path: chartFolder,
			Helm: &v1alpha1.ApplicationSourceHelm{ReleaseName: "kedge", ValueFiles: []string{valuesFile}, SkipCRDs: c.deployedApart(isArgoDefinition)},
		}
		if app.Spec.Destination.Namespace != c.Namespace {
			// To change the destination would move the Application's other objects.
			chart.Helm.Namespace = c.Namespace
		}
		if i := slices.IndexFunc(sources, func(s v1alpha1.ApplicationSource) bool {
			return s.Chart == "" && !strings.HasPrefix(s.RepoURL, "oci://")
		}); i >= 0 {
			chart.RepoURL, chart.TargetRevision = sources[i].RepoURL, cmp.Or(sources[i].TargetRevision, "HEAD")
		}
		sources = append(sources, chart)
	}
	if len(sources) == 0 {
		return fmt.Sprintf("The Application %s deploys nothing but Argo CD. Remove it %s, or leave it paused.", c.name(app), c.whereWritten(app)), nil
	}
	text += fmt.Sprintf(". Make this change to the Application %s %s, push, and then make it in the cluster.", c.name(app), c.whereWritten(app))
	return text, object{"source": nil, "sources": sources}
}

func (c *checker) patch(app *v1alpha1.Application, spec object) string {
	if spec == nil {
		return ""
	}
	// API types always encode.
	change, _ := yaml.Marshal(object{"spec": spec})
	shown := redact.Text(string(change), c.settings.SecretValues()...)
	if shown != string(change) {
		shown = "# A password is hidden below. Put it back before you run this.\n" + shown
	}
	return kubectl(app.Namespace, "patch applications.argoproj.io/%s --type merge --patch-file /dev/stdin <<'CHANGE'\n%sCHANGE", app.Name, shown)
}

func (c *checker) whereWritten(app *v1alpha1.Application) string {
	key := resource.Key{Group: v1alpha1.Group, Kind: v1alpha1.ApplicationKind, Namespace: app.Namespace, Name: app.Name}
	for _, parent := range c.apps {
		if c.deploys(parent, func(r v1alpha1.ResourceStatus) bool { return keyOf(r) == key }) {
			return "where the source of " + c.name(parent) + " has it"
		}
	}
	return "wherever you keep its manifest"
}
