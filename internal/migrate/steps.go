package migrate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/resource"
)

// Step is one step of the switch, or of the way back.
type Step struct {
	// Name is the same in every report.
	Name string `json:"name"`
	Text string `json:"text"`
	// Script is for a shell, at the top of the repository that is to hold the chart.
	Script string `json:"script,omitempty"`
}

type steps []Step

func (s *steps) add(name, text string, script ...string) {
	*s = append(*s, Step{name, text, strings.Join(script, "\n")})
}

const (
	chartFolder = "kedge"
	valuesFile  = "installation.yaml"

	forcedApply = "apply --server-side --force-conflicts --field-manager " + fieldManager
	kedgeParts  = "--selector app.kubernetes.io/part-of=kedge"
	// neverPruned also keeps an object that has left Git from making its Application OutOfSync.
	neverPruned = "argocd.argoproj.io/sync-options=Prune=false,Delete=false " + resource.CompareOptionsAnnotation + "=IgnoreExtraneous"
)

func (c *checker) planSwitch() {
	c.findSelves()
	c.report.Values = c.values()
	if len(c.workloads) > 0 {
		c.report.Steps, c.report.WayBack = c.wayThere(), c.wayBack()
	}
}

func (c *checker) wayThere() (s steps) {
	in := " --namespace " + c.Namespace
	s.add("export", "Save the installation, outside the repository. Keep this report too, for the way back.", "kedge admin export"+in+c.scopeFlags+" --out ~/argocd-export.yaml")
	s.add("values", fmt.Sprintf("Copy Kedge's chart, deploy/chart, to the folder %s of your repository, and write its values. Then set image in them, and add "+
		"any plugins. They hold the settings, so check that no secret is written in those.", chartFolder),
		fmt.Sprintf("kedge migrate check%s --output values > %s/%s", in+c.scopeFlags, chartFolder, valuesFile))
	if len(c.selves) > 0 {
		script := c.annotateSelves(application.SkipAnnotation + "=true")
		if kept := c.survivors(); len(kept) > 0 {
			script = append(script, kubectl(c.Namespace, "annotate --overwrite \\\n  %s \\\n  %s", strings.Join(kept, " \\\n  "), neverPruned))
		}
		s.add("pause", "Pause what deploys Argo CD, which would heal it back to life. Mark what must outlive it, the CRDs and the settings above all, never to be pruned.", script...)
	}
	var stop, remove []string
	for _, w := range c.workloads {
		if remove = append(remove, kubectl(c.Namespace, "delete %s", w.reference())); w.writes() {
			stop = append(stop, kubectl(c.Namespace, "scale %s --replicas 0", w.reference()))
		}
	}
	s.add("stop", "Stop Argo CD's controllers. Its API goes on answering, and what it has deployed keeps running.", stop...)
	install := func(helmFlags, kubectlFlags string) string {
		return fmt.Sprintf("helm template kedge ./%s%s --values %[1]s/%[3]s%s |\n  kubectl %s%s --filename -", chartFolder, in, valuesFile, helmFlags, forcedApply, kubectlFlags)
	}
	s.add("install", "Install all of Kedge but the API's Service. Once the Pods of Argo CD's controllers have gone, it takes over every Application that is not paused.",
		install(" --set-string apiServer.service.labels.later=true", " --selector '!later'"), c.rollout("deployment/kedge-api-server"))
	text := "Give the API's Service to Kedge. Users stay signed in."
	if len(c.sets) > 0 {
		text += " If a webhook or an Ingress leads to the ApplicationSet controller's port 7000, point it at the API's /api/webhook."
	}
	s.add("route", text+" Take your time before you go on: until the next step, Argo CD is still installed.", install("", ""))
	if len(c.selves) == 0 {
		s.add("remove", "Delete Argo CD's workloads, and its Redis in the same way. Never use helm uninstall, or kubectl delete on its manifests: "+
			"they take the settings, and with the CRDs every Application.", remove...)
		return s
	}
	for i, app := range c.selves {
		text, change := c.replacement(app, i == 0)
		s.add("replace", text, c.patch(app, change))
	}
	s.add("resume", "Run kedge migrate check --render. It should list Argo CD's workloads as not in Git, and nothing that you need. Then resume. With automatic pruning, Kedge then adopts the CRDs "+
		"and the settings, and removes Argo CD, after your approval if the prune guard asks. Otherwise sync with --prune.", c.annotateSelves(application.SkipAnnotation+"-")...)
	return s
}

// wayBack works from any step of the switch.
func (c *checker) wayBack() (s steps) {
	if len(c.selves) > 0 {
		s.add("pause", "Pause what deploys Kedge, and mark the settings never to be pruned.", append(c.annotateSelves(application.SkipAnnotation+"=true"),
			kubectl(c.Namespace, "annotate --overwrite configmaps --selector app.kubernetes.io/part-of=argocd \\\n  %s", neverPruned))...)
	}
	s.add("stop", "Stop Kedge's controllers. Its API goes on answering.", kubectl(c.Namespace,
		"scale deployments --selector 'app.kubernetes.io/name in (kedge-application-controller, kedge-appset-controller, kedge-notifications)' --replicas 0"))
	s.add("forget", "If Argo CD's Redis still runs, empty it, whatever its name. It has missed the webhooks, and could have Argo CD deploy an older commit.",
		kubectl(c.Namespace, "delete pods --selector 'app.kubernetes.io/name in (argocd-redis, argocd-redis-ha)' --ignore-not-found"))
	for _, app := range c.selves {
		s.add("revert", fmt.Sprintf("Revert the commit of the step \"replace\", push, and give the Application %s its sources back in the cluster.", c.name(app)),
			c.patch(app, object{"source": app.Spec.Source, "sources": app.Spec.Sources}))
	}
	script := []string{kubectl(c.Namespace, `%s --filename "$MANIFESTS"`, forcedApply)}
	for _, w := range c.workloads {
		if w.writes() && w.replicas > 0 {
			script = append(script, kubectl(c.Namespace, "scale %s --replicas %d", w.reference(), w.replicas))
		}
	}
	s.add("install", "Set MANIFESTS to a file of Argo CD's manifests, as helm template or kustomize build gives them. Apply it, and start the controllers. "+
		"The API's Service goes back to Argo CD.", script...)
	if len(c.selves) > 0 {
		s.add("resume", "Resume what deploys Argo CD.", c.annotateSelves(application.SkipAnnotation+"-")...)
	}
	s.add("remove", "Delete Kedge's workloads.", kubectl(c.Namespace, "delete deployments,statefulsets %s --ignore-not-found", kedgeParts))
	return s
}

func (c *checker) rollout(workload string) string {
	return kubectl(c.Namespace, "rollout status %s --timeout 10m", workload)
}

func (c *checker) annotateSelves(annotation string) (script []string) {
	for _, app := range c.selves {
		script = append(script, kubectl(app.Namespace, "annotate --overwrite applications.argoproj.io/%s %s", app.Name, annotation))
	}
	return script
}

// flagsOf repeats the scope for the commands that the steps name.
func flagsOf(opts Options) (flags string) {
	for i, patterns := range [][]string{opts.ApplicationNamespaces, opts.SetNamespaces} {
		for _, pattern := range slices.Compact(slices.Clone(patterns)) {
			flags += fmt.Sprintf(" --%s-namespaces %s", []string{"application", "applicationset"}[i], word(pattern))
		}
	}
	return flags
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
