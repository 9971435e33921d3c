package migrate

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/inventory"
	"github.com/kedge-cd/kedge/internal/rival"
)

// programs maps Argo CD's programs to the keys of their counterparts in the chart's values.
var programs = map[string]string{
	rival.Controller: "controller", rival.AppSetController: "appsetController", rival.Notifications: "notifications",
	"argocd-server": "apiServer", "argocd-repo-server": "repoServer", "argocd-dex": "dex", "argocd-dex-server": "dex",
}

// workload is a Deployment or StatefulSet of Argo CD.
type workload struct {
	kind, name string
	// part is a value of programs.
	part     string
	pod      corev1.PodSpec
	replicas int32
	// keeper names the controller that manages it, if one does.
	keeper string
}

func (w workload) subject() string { return w.kind + " " + w.name }

// reference is its name for kubectl.
func (w workload) reference() string { return strings.ToLower(w.kind) + "/" + w.name }

// writes is true of the parts that act by themselves.
func (w workload) writes() bool {
	return w.part == "controller" || w.part == "appsetController" || w.part == "notifications"
}

func words(c corev1.Container) []string { return slices.Concat(c.Command, c.Args) }

// argoWorkloads knows them as the services do, so the step that stops them is enough for Kedge to start.
func argoWorkloads(objects []*inventory.Object) (found []workload) {
	for _, o := range objects {
		// The two kinds spell their Pods alike.
		spec := inventory.As[appsv1.Deployment](o).Spec
		w := workload{kind: o.GetKind(), name: o.GetName(), pod: spec.Template.Spec, replicas: 1, keeper: keeperOf(o)}
		if spec.Replicas != nil {
			w.replicas = *spec.Replicas
		}
		names := rival.Programs(w.name, o.GetLabels(), w.pod.Containers)
		if i := slices.IndexFunc(names, func(name string) bool { return programs[name] != "" }); i >= 0 {
			w.part = programs[names[i]]
			found = append(found, w)
		}
	}
	return found
}

func keeperOf(o *inventory.Object) string {
	if owner := metav1.GetControllerOf(o); owner != nil {
		return "the " + owner.Kind + " " + owner.Name
	}
	if app, _, _ := strings.Cut(o.GetAnnotations()["argocd.argoproj.io/tracking-id"], ":"); app != "" {
		return "the Application " + app + " of another installation"
	}
	if name := cmp.Or(o.GetLabels()["helm.toolkit.fluxcd.io/name"], o.GetLabels()["kustomize.toolkit.fluxcd.io/name"]); name != "" {
		return "Flux's " + name
	}
	return ""
}

// checkWorkloads finds what is set on Argo CD's Pods, and so does not reach Kedge's. It shows names alone: a value may be secret.
func (c *checker) checkWorkloads() {
	for _, w := range c.workloads {
		var settings []string
		for _, container := range w.pod.Containers {
			if w.part == "repoServer" && strings.Contains(strings.Join(words(container), " "), "argocd-cmp-server") {
				c.note(Unsupported, w.subject(), "the plugin's sidecar %s does not move by itself: add its image and its plugin.yaml to repoServer.plugins in the chart's values", container.Name)
				continue
			}
			for _, word := range words(container) {
				if flag, _, _ := strings.Cut(word, "="); strings.HasPrefix(flag, "--") && !slices.Contains(stockSettings, flag) {
					settings = append(settings, flag)
				}
			}
			for _, variable := range container.Env {
				if variable.Value != "" && !slices.Contains(stockSettings, variable.Name) {
					settings = append(settings, variable.Name)
				}
			}
		}
		if len(settings) > 0 {
			c.note(Differs, w.subject(), "these are set on its Pods, and do not reach Kedge: %s. Set their equivalents in argocd-cmd-params-cm, or in %s.args and %[2]s.env of the chart's values",
				strings.Join(settings, ", "), w.part)
		}
	}
}

// stockSettings are those that Argo CD's own manifests and chart set, and that Kedge needs no counterpart of.
var stockSettings = strings.Fields(`--port --metrics-port --metrics-addr --probe-addr --webhook-addr --namespace --argocd-repo-server
	--secret-name --logformat --loglevel ARGOCD_CONTROLLER_REPLICAS ARGOCD_APPLICATION_CONTROLLER_NAME ARGOCD_SERVER_NAME ARGOCD_REPO_SERVER_NAME
	ARGOCD_API_SERVER_REPLICAS HELM_CACHE_HOME HELM_CONFIG_HOME HELM_DATA_HOME KUBECACHEDIR`)

// progressive reports whether Argo CD runs with progressive syncs.
func (c *checker) progressive() bool {
	for _, w := range c.workloads {
		for _, container := range w.pod.Containers {
			if slices.Contains(words(container), "--enable-progressive-syncs") || slices.Contains(words(container), "--enable-progressive-syncs=true") ||
				slices.Contains(container.Env, corev1.EnvVar{Name: "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS", Value: "true"}) {
				return true
			}
		}
	}
	return c.settings.Params()["applicationsetcontroller.enable.progressive.syncs"] == "true"
}
