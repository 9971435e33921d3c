package backup

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/inventory"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// restored gives the objects as they are to be created, and each set's Applications.
func (a *Archive) restored(opts Options) (objects []*object, owners map[*object][]*object) {
	var secrets []*corev1.Secret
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
	owners, makers := map[*object][]*object{}, map[*object]*object{}
	for _, o := range objects {
		if o.GetKind() != v1alpha1.ApplicationKind {
			continue
		}
		app := inventory.As[v1alpha1.Application](o)
		unstructured.RemoveNestedField(o.Object, "metadata", "annotations", setAnnotation)
		if set := byName[v1alpha1.ApplicationSetKind+" "+app.Namespace+"/"+app.Annotations[setAnnotation]]; set != nil {
			owners[set], makers[o] = append(owners[set], o), set
		}
		local := inventory.Local(app.Spec.Destination, secrets)
		for _, r := range app.Status.Resources {
			if child := byName[r.Kind+" "+r.Namespace+"/"+r.Name]; local && child != nil && child != o && !r.RequiresPruning && deploys(child) {
				makers[child] = o
			}
		}
		forget(o, app, local)
	}
	if !opts.RootsOnly {
		return objects, owners
	}
	for _, set := range objects {
		// Argo CD's export has no owners, and a set's status names its Applications.
		if set.GetKind() == v1alpha1.ApplicationSetKind {
			for _, r := range inventory.As[v1alpha1.ApplicationSet](set).Status.Resources {
				makers[byName[v1alpha1.ApplicationKind+" "+set.GetNamespace()+"/"+r.Name]] = set
			}
		}
	}
	delete(makers, nil)
	return slices.DeleteFunc(objects, func(o *object) bool { return makers[o] != nil && !inCycle(o, makers) }), nil
}

func deploys(o *object) bool {
	return o.GetKind() == v1alpha1.ApplicationKind || o.GetKind() == v1alpha1.ApplicationSetKind
}

// inCycle is true of a root that a descendant of its own creates.
func inCycle(o *object, makers map[*object]*object) bool {
	for above, steps := makers[o], 0; above != nil && steps <= len(makers); above, steps = makers[above], steps+1 {
		if above == o {
			return true
		}
	}
	return false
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
