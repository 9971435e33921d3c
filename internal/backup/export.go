// Package backup saves and restores what an installation has that is not in Git.
package backup

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/dynamic"

	"github.com/kedge-cd/kedge/internal/inventory"
	"github.com/kedge-cd/kedge/internal/notify/catalog"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type object = inventory.Object

// kind is one that an export may hold.
type kind struct {
	name     string
	resource schema.GroupVersionResource
	// content are the fields that an import sets on an object that exists.
	content []string
}

// kinds are in the order of an export: each comes after what it depends on.
var kinds = []kind{
	{"ConfigMap", inventory.ConfigMaps, []string{"data", "binaryData"}},
	{"Secret", inventory.Secrets, []string{"data", "stringData"}},
	// A project's status has its tokens.
	{"AppProject", v1alpha1.AppProjectResource, []string{"spec", "status"}},
	{v1alpha1.ApplicationKind, v1alpha1.ApplicationResource, []string{"spec"}},
	{v1alpha1.ApplicationSetKind, v1alpha1.ApplicationSetResource, []string{"spec"}},
}

func rank(o *object) int {
	return slices.IndexFunc(kinds, func(k kind) bool { return k.resource.GroupVersion().WithKind(k.name) == o.GroupVersionKind() })
}

// remade are the objects that a cluster or an installation makes for itself, and that another's would break.
var remade = []string{"kube-root-ca.crt", "openshift-service-ca.crt", "kedge-internal", "kedge-redis", "argocd-redis", "argocd-initial-admin-secret"}

func isRemade(o *object) bool {
	secretType := o.Object["type"]
	// The chart's own ConfigMaps belong to one version of it.
	ofChart := o.GetKind() == "ConfigMap" && o.GetLabels()["app.kubernetes.io/part-of"] == "kedge"
	return ofChart || secretType == string(corev1.SecretTypeServiceAccountToken) || secretType == "helm.sh/release.v1" ||
		(o.GetAPIVersion() == "v1" && slices.Contains(remade, o.GetName()))
}

// Export reads an installation. It takes every ConfigMap and Secret of the control namespace, since a set, a plugin or a
// setting may name any of them.
func Export(ctx context.Context, client dynamic.Interface, scope inventory.Scope, withSecrets bool) (*Archive, error) {
	in, err := inventory.Read(ctx, client, scope)
	if err != nil {
		return nil, err
	}
	tenants, err := tenantSettings(ctx, client, in)
	if err != nil {
		return nil, err
	}
	a := &Archive{}
	for _, o := range slices.Concat(in.ConfigMaps, in.Secrets, tenants, in.Projects, in.Applications, in.Sets) {
		if !isRemade(o) && o.GetDeletionTimestamp() == nil && (withSecrets || o.GetKind() != "Secret") {
			a.objects = append(a.objects, portable(o, in.Namespace))
		}
	}
	return a, nil
}

// tenantSettings are what Applications and sets outside the control namespace read in their own.
func tenantSettings(ctx context.Context, client dynamic.Interface, in *inventory.Inventory) (found []*object, err error) {
	generators := map[string][]any{}
	for _, o := range slices.Concat(in.Applications, in.Sets) {
		if namespace := o.GetNamespace(); namespace != in.Namespace {
			spec, _ := o.Object["spec"].(map[string]any)
			generators[namespace] = append(generators[namespace], spec["generators"])
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(generators)) {
		get := func(resource schema.GroupVersionResource, name string) {
			o, fault := client.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
			if fault == nil {
				found = append(found, o)
			} else if !apierrors.IsNotFound(fault) {
				err = fmt.Errorf("read the settings of namespace %s: %w", namespace, fault)
			}
		}
		getAll := func(resource schema.GroupVersionResource, field, always string) {
			for _, name := range slices.Compact(slices.Sorted(slices.Values(append(references(generators[namespace], field), always)))) {
				get(resource, name)
			}
		}
		getAll(inventory.ConfigMaps, "configMapName", catalog.ConfigMap)
		getAll(inventory.Secrets, "secretName", catalog.Secret)
	}
	return found, err
}

// references finds the names that a field gives beside a key, at any depth.
func references(value any, field string) (names []string) {
	switch v := value.(type) {
	case []any:
		for _, child := range v {
			names = append(names, references(child, field)...)
		}
	case map[string]any:
		if name, _ := v[field].(string); v["key"] != nil && len(validation.IsDNS1123Subdomain(name)) == 0 {
			names = append(names, name)
		}
		names = append(names, references(slices.Collect(maps.Values(v)), field)...)
	}
	return names
}

// setAnnotation names, in an export alone, the set that owns an Application. A UID means nothing in another cluster.
const setAnnotation = "kedge.dev/exported-set"

// portable leaves out what belongs to one cluster. An object of the control namespace has none, as in Argo CD's export.
func portable(o *object, control string) *object {
	out := &object{Object: maps.Clone(o.Object)}
	delete(out.Object, "metadata")
	delete(out.Object, "operation")
	out.SetName(o.GetName())
	out.SetLabels(o.GetLabels())
	out.SetFinalizers(o.GetFinalizers())
	if o.GetNamespace() != control {
		out.SetNamespace(o.GetNamespace())
	}
	annotations := map[string]string{}
	maps.Copy(annotations, o.GetAnnotations())
	if owner := metav1.GetControllerOf(o); owner != nil && owner.Kind == v1alpha1.ApplicationSetKind {
		annotations[setAnnotation] = owner.Name
	} else if owner != nil && owner.Kind == "SealedSecret" {
		// Its controller overwrites no Secret that it does not own, unless that says so.
		annotations["sealedsecrets.bitnami.com/managed"] = "true"
	}
	if len(annotations) > 0 {
		out.SetAnnotations(annotations)
	}
	return out
}
