package backup

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/inventory"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// restoration is an export as it is to be written.
type restoration struct {
	// stages follow each other, and the objects of one are written side by side.
	stages [][]*object
	// owners has each set's Applications.
	owners map[*object][]*object
	// rivals are the Applications that deploy Argo CD to the control namespace.
	rivals map[*object]bool
}

func (a *Archive) restored(opts Options) *restoration {
	var (
		objects []*object
		secrets []*corev1.Secret
	)
	byName := map[string]*object{}
	for _, exported := range a.objects {
		o := portable(exported, "")
		o.SetNamespace(cmp.Or(o.GetNamespace(), opts.Namespace))
		if o.GetKind() == "Secret" {
			secrets = append(secrets, inventory.As[corev1.Secret](o))
		}
		if !isRemade(o) {
			objects, byName[describe(o)] = append(objects, o), o
		}
	}
	r, makers := &restoration{owners: map[*object][]*object{}, rivals: map[*object]bool{}}, map[*object]*object{}
	for _, o := range objects {
		if o.GetKind() == v1alpha1.ApplicationSetKind {
			// Argo CD's export has no owners, and a set's status names its Applications.
			for _, made := range inventory.As[v1alpha1.ApplicationSet](o).Status.Resources {
				if app := byName[v1alpha1.ApplicationKind+" "+o.GetNamespace()+"/"+made.Name]; app != nil {
					makers[app] = o
				}
			}
		}
		if o.GetKind() != v1alpha1.ApplicationKind {
			continue
		}
		app := inventory.As[v1alpha1.Application](o)
		unstructured.RemoveNestedField(o.Object, "metadata", "annotations", setAnnotation)
		if set := byName[v1alpha1.ApplicationSetKind+" "+app.Namespace+"/"+app.Annotations[setAnnotation]]; set != nil {
			r.owners[set], makers[o] = append(r.owners[set], o), set
		}
		local := inventory.Local(app.Spec.Destination, secrets)
		for _, made := range app.Status.Resources {
			if !local || made.RequiresPruning {
				continue
			}
			if child := byName[made.Kind+" "+made.Namespace+"/"+made.Name]; child != nil && child != o && deploys(child) {
				makers[child] = o
			}
			r.rivals[o] = r.rivals[o] || (made.Namespace == opts.Namespace && isArgoController(made))
		}
		forget(o, app, local)
	}
	if opts.RootsOnly {
		// Its parent would make a rival that is not paused.
		objects = slices.DeleteFunc(objects, func(o *object) bool { return makers[o] != nil && !r.rivals[o] && !slices.Contains(above(o, makers), o) })
		clear(r.owners)
	}
	r.stages = staged(objects, makers)
	return r
}

// staged puts each kind of setting before what needs it. An Application or a set comes before the one that makes it,
// which would otherwise make it anew, without its history.
func staged(objects []*object, makers map[*object]*object) (stages [][]*object) {
	byPlace := map[int][]*object{}
	for _, o := range objects {
		place := rank(o)
		if deploys(o) {
			place = len(kinds) + len(makers) - len(above(o, makers))
		}
		byPlace[place] = append(byPlace[place], o)
	}
	for _, place := range slices.Sorted(maps.Keys(byPlace)) {
		stages = append(stages, byPlace[place])
	}
	return stages
}

// isArgoController goes by the name, which is all that an export has of a deployed object.
func isArgoController(r v1alpha1.ResourceStatus) bool {
	return (r.Kind == "StatefulSet" || r.Kind == "Deployment") && strings.Contains(r.Name, "argo") && strings.HasSuffix(r.Name, "-application-controller")
}

func deploys(o *object) bool {
	return o.GetKind() == v1alpha1.ApplicationKind || o.GetKind() == v1alpha1.ApplicationSetKind
}

// above lists an object's maker, that one's maker, and so on. It has the object itself if a descendant of its own makes it.
func above(o *object, makers map[*object]*object) (chain []*object) {
	for next := makers[o]; next != nil && !slices.Contains(chain, next); next = makers[next] {
		chain = append(chain, next)
	}
	return chain
}

// forget drops what would mislead the controller. A sync that was running is not resumed. On the installation's own
// cluster, which may be a new one, the last sync proves nothing: with it, only self-heal would deploy anything again.
func forget(o *object, app *v1alpha1.Application, local bool) {
	status, ok := o.Object["status"].(map[string]any)
	if !ok {
		return
	}
	status = maps.Clone(status)
	o.Object["status"] = status
	if state := app.Status.OperationState; state != nil && (state.Phase == v1alpha1.OperationRunning || state.Phase == v1alpha1.OperationTerminating) {
		delete(status, "operationState")
	}
	if !local {
		return
	}
	// A rollback's hold goes on from the last sync.
	held := app.Annotations[application.RollbackHoldAnnotation] != ""
	maps.DeleteFunc(status, func(key string, _ any) bool {
		return key != "history" && key != "resources" && (key != "operationState" || !held)
	})
	for _, key := range []string{application.HealthySpecAnnotation, application.HealthyOnceAnnotation, application.WaveStartedAnnotation} {
		unstructured.RemoveNestedField(o.Object, "metadata", "annotations", key)
	}
}
