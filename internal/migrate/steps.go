package migrate

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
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

// Step is one step of the switch.
type Step struct {
	// Name is the same in every report.
	Name string `json:"name"`
	Text string `json:"text"`
	// Script is for a shell, at the top of the repository that is to hold the chart.
	Script string `json:"script,omitempty"`
}

const (
	chartFolder = "kedge"
	valuesFile  = "installation.yaml"
)

var argoDefinitions = []string{"applications.argoproj.io", "applicationsets.argoproj.io", "appprojects.argoproj.io"}

func isArgoDefinition(r v1alpha1.ResourceStatus) bool {
	return r.Kind == "CustomResourceDefinition" && slices.Contains(argoDefinitions, r.Name)
}

func (c *checker) deploys(app *v1alpha1.Application, matches func(v1alpha1.ResourceStatus) bool) bool {
	return inventory.Local(app.Spec.Destination, c.secrets) && slices.ContainsFunc(app.Status.Resources, matches)
}

func (c *checker) isArgoWorkload(r v1alpha1.ResourceStatus) bool {
	return r.Namespace == c.Namespace && slices.ContainsFunc(c.workloads, func(w workload) bool { return w.kind == r.Kind && w.name == r.Name })
}

func (c *checker) planSwitch() {
	c.report.Values = c.values()
	for _, app := range c.apps {
		if c.deploys(app, c.isArgoWorkload) {
			c.selves, c.report.SelfManaging = append(c.selves, app), append(c.report.SelfManaging, c.name(app))
		}
	}
	if len(c.workloads) == 0 {
		return
	}
	step := func(name, text string, script ...string) {
		c.report.Steps = append(c.report.Steps, Step{name, text, strings.Join(script, "\n")})
	}
	in := " --namespace " + c.Namespace
	step("export", "Save the installation, outside the repository.", "kedge admin export"+in+" --out ~/argocd-export.yaml")
	step("values", fmt.Sprintf("Copy Kedge's chart, deploy/chart, to the folder %s of your repository, and write its values. Then set image in them, and add "+
		"any plugins. They hold the settings, so check that no secret is written in those.", chartFolder),
		fmt.Sprintf("kedge migrate check%s --output values > %s/%s", in, chartFolder, valuesFile))
	if len(c.selves) > 0 {
		step("pause", "Pause what deploys Argo CD, which would heal it back to life. Mark what must outlive it, the CRDs and the settings above all, never to be pruned.", c.pause()...)
	}
	var stop []string
	for _, w := range c.workloads {
		if w.writes() {
			stop = append(stop, kubectl(c.Namespace, "scale %s/%s --replicas 0", strings.ToLower(w.kind), w.name))
		}
	}
	step("stop", "Stop Argo CD's controllers, and wait until their Pods have gone. What they have deployed keeps running.", stop...)
	step("install", "Install Kedge. It takes over every Application that is not paused, and the API's Service. Give it time before you go on: until the next step, the way back is short.",
		fmt.Sprintf("helm template kedge ./%s%s --values %[1]s/%[3]s | kubectl apply --server-side --force-conflicts --field-manager %s --filename -", chartFolder, in, valuesFile, fieldManager))
	if len(c.selves) == 0 {
		step("remove", "Delete Argo CD's Deployments and StatefulSets one by one. Never use helm uninstall, or kubectl delete on its manifests: "+
			"they take the settings, and with the CRDs every Application.")
		return
	}
	for i, app := range c.selves {
		text, script := c.replacement(app, i == 0)
		step("replace", text, script)
	}
	var resume []string
	for _, app := range c.selves {
		resume = append(resume, kubectl(app.Namespace, "annotate applications.argoproj.io/%s %s-", app.Name, application.SkipAnnotation))
	}
	step("resume", "See with kedge migrate check --render that no workload of Argo CD is left in Git, and resume. With automatic pruning, Kedge then adopts the CRDs "+
		"and the settings, and removes Argo CD once you approve what the prune guard lists. Otherwise sync with --prune.", resume...)
}

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

// word makes a name from the cluster safe in a shell. Those of RBAC objects may hold anything.
func word(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func kubectl(namespace, format string, args ...any) string {
	return "kubectl --namespace " + namespace + " " + fmt.Sprintf(format, args...)
}

// disposable kinds hold nothing that the chart does not make again.
var disposable = strings.Fields(`Deployment StatefulSet Job Pod Service ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding NetworkPolicy
	PodDisruptionBudget HorizontalPodAutoscaler ServiceMonitor`)

func isDisposable(r v1alpha1.ResourceStatus) bool {
	return slices.Contains(disposable, r.Kind) && (strings.Contains(r.Name, "argocd") || strings.Contains(r.Name, "argo-cd"))
}

// mustSurvive is true of what Argo CD's own manifests may hold and Kedge's chart may not.
func (c *checker) mustSurvive(r v1alpha1.ResourceStatus) bool {
	if isArgoDefinition(r) || (keyOf(r).Is(resource.Namespace) && r.Name == c.Namespace) {
		return true
	}
	return r.Namespace == c.Namespace && !r.Hook && !isDisposable(r) && !c.isArgoWorkload(r)
}

func (c *checker) pause() (script []string) {
	var kept []string
	for _, app := range c.apps {
		self := slices.Contains(c.selves, app)
		if self {
			script = append(script, kubectl(app.Namespace, "annotate --overwrite applications.argoproj.io/%s %s=true", app.Name, application.SkipAnnotation))
		}
		// The CRDs may have an Application of their own.
		for _, r := range app.Status.Resources {
			if (self && c.mustSurvive(r)) || (isArgoDefinition(r) && inventory.Local(app.Spec.Destination, c.secrets)) {
				kept = append(kept, word(strings.TrimSuffix(strings.ToLower(r.Kind)+"."+r.Group, ".")+"/"+r.Name))
			}
		}
		if set := application.SetOf(app); self && set != "" {
			c.note(Unsupported, c.subject(app), "it deploys Argo CD, and its set %[1]s would undo the pause and the new source. Before the switch, add %[2]s to its preservedFields.annotations, "+
				"and make the step \"replace\" in its template", set, application.SkipAnnotation)
		}
	}
	if len(kept) > 0 {
		script = append(script, kubectl(c.Namespace, "annotate --overwrite \\\n  %s \\\n  argocd.argoproj.io/sync-options=Prune=false,Delete=false %s=IgnoreExtraneous",
			strings.Join(slices.Compact(slices.Sorted(slices.Values(kept))), " \\\n  "), resource.CompareOptionsAnnotation))
	}
	return script
}

// replacement is the change that has an Application deploy Kedge in Argo CD's place. Its sources in Git stay, for whatever else they hold.
func (c *checker) replacement(app *v1alpha1.Application, addChart bool) (text, script string) {
	sources := slices.Clone(application.SpecSources(app).List)
	var git *v1alpha1.ApplicationSource
	for _, s := range sources {
		if git == nil && s.Chart == "" && !strings.HasPrefix(s.RepoURL, "oci://") {
			git = &s
		}
	}
	// One that is Argo CD's own chart or repository goes whole.
	sources = slices.DeleteFunc(sources, func(s v1alpha1.ApplicationSource) bool {
		return path.Base(s.Chart) == "argo-cd" || (strings.HasPrefix(s.RepoURL, "oci://") && path.Base(s.RepoURL) == "argo-cd") || strings.Contains(s.RepoURL, "github.com/argoproj/")
	})
	text = "Commit the chart"
	for _, s := range sources {
		if s.Path != "" {
			text += fmt.Sprintf(". In %s of %s, remove Argo CD's manifests and the ConfigMaps that are now in the values, and keep your own objects", s.Path, source.RedactURL(s.RepoURL))
		}
	}
	if addChart {
		chart := v1alpha1.ApplicationSource{
			RepoURL: "YOUR-REPOSITORY", TargetRevision: "HEAD", Path: chartFolder,
			Helm: &v1alpha1.ApplicationSourceHelm{ReleaseName: "kedge", ValueFiles: []string{valuesFile}},
		}
		if git != nil && !strings.Contains(git.RepoURL, "github.com/argoproj/") {
			chart.RepoURL, chart.TargetRevision = git.RepoURL, cmp.Or(git.TargetRevision, "HEAD")
		}
		sources = append(sources, chart)
	}
	options := application.SyncOptions(app)
	if !options.On("ServerSideApply") {
		// A CRD is too large for the annotation of a client-side apply.
		options = append(slices.Clone(options), "ServerSideApply=true")
	}
	// API types always encode.
	change, _ := yaml.Marshal(object{"spec": object{
		"source": nil, "sources": sources, "destination": object{"namespace": c.Namespace}, "syncPolicy": object{"syncOptions": options},
	}})
	text += fmt.Sprintf(". Make this change to the Application %s %s, push, and then make it in the cluster.", c.name(app), c.whereWritten(app))
	return text, kubectl(app.Namespace, "patch applications.argoproj.io/%s --type merge --patch-file /dev/stdin <<'CHANGE'\n%sCHANGE", app.Name, redact.Text(string(change)))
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
