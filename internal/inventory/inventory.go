// Package inventory reads all the objects of an installation, Argo CD's or Kedge's, and writes nothing.
package inventory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// The resources of the core API that hold settings.
var (
	ConfigMaps = corev1.SchemeGroupVersion.WithResource("configmaps")
	Secrets    = corev1.SchemeGroupVersion.WithResource("secrets")
)

// Object is an object with every field that the cluster has for it.
type Object = unstructured.Unstructured

// Scope says where an installation is.
type Scope struct {
	Namespace string
	// ApplicationNamespaces and SetNamespaces add to the keys of argocd-cmd-params-cm.
	ApplicationNamespaces, SetNamespaces []string
}

// Inventory has every ConfigMap and Secret of the control namespace, and the installation's own kinds.
type Inventory struct {
	Namespace                                         string
	ConfigMaps, Secrets, Projects, Applications, Sets []*Object
}

// Read fails on any listing that fails: a part must not pass for the whole.
func Read(ctx context.Context, client dynamic.Interface, scope Scope) (*Inventory, error) {
	in := &Inventory{Namespace: scope.Namespace}
	var err error
	if in.ConfigMaps, err = List(ctx, client, ConfigMaps, scope.Namespace); err != nil {
		return nil, err
	}
	own := func(into *[]*Object, kind schema.GroupVersionResource, patterns []string, key string) error {
		patterns = slices.Concat(patterns, resource.SplitList(in.Data("argocd-cmd-params-cm")[key]))
		others, problems := project.CompileNamespaces(patterns)
		namespace := scope.Namespace
		if len(patterns) > 0 {
			namespace = metav1.NamespaceAll
		}
		all, err := List(ctx, client, kind, namespace)
		*into = slices.DeleteFunc(all, func(o *Object) bool { return o.GetNamespace() != scope.Namespace && !others.Has(o.GetNamespace()) })
		return errors.Join(append(problems, err)...)
	}
	if err := own(&in.Applications, v1alpha1.ApplicationResource, scope.ApplicationNamespaces, "application.namespaces"); apierrors.IsNotFound(err) {
		return nil, errors.New("the cluster has no Application CRD, so neither Kedge nor Argo CD is installed there")
	} else if err != nil {
		return nil, err
	}
	// Argo CD can run without the ApplicationSet CRD.
	if err := own(&in.Sets, v1alpha1.ApplicationSetResource, scope.SetNamespaces, "applicationsetcontroller.namespaces"); err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	if err := errors.Join(own(&in.Projects, v1alpha1.AppProjectResource, nil, ""), own(&in.Secrets, Secrets, nil, "")); err != nil {
		return nil, err
	}
	if len(in.Projects)+len(in.Applications) == 0 && Find(in.ConfigMaps, "argocd-cm") == nil {
		return nil, fmt.Errorf("the namespace %s has no argocd-cm, AppProject or Application: name the control namespace with --namespace", scope.Namespace)
	}
	return in, nil
}

// List reads a collection page by page.
func List(ctx context.Context, client dynamic.Interface, kind schema.GroupVersionResource, namespace string) (all []*Object, err error) {
	for options := (metav1.ListOptions{Limit: 250}); ; {
		page, err := client.Resource(kind).Namespace(namespace).List(ctx, options)
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", kind.Resource, err)
		}
		for i := range page.Items {
			all = append(all, &page.Items[i])
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return all, nil
		}
	}
}

// Find returns the object with a name, or nil.
func Find(objects []*Object, name string) *Object {
	if i := slices.IndexFunc(objects, func(o *Object) bool { return o.GetName() == name }); i >= 0 {
		return objects[i]
	}
	return nil
}

// Data returns a ConfigMap's data, or nil.
func (in *Inventory) Data(configMap string) (data map[string]string) {
	if found := Find(in.ConfigMaps, configMap); found != nil {
		data, _, _ = unstructured.NestedStringMap(found.Object, "data")
	}
	return data
}

// As gives an object's typed form. A field of the wrong type leaves the others set.
func As[T any](o *Object) *T {
	typed := new(T)
	if text, err := o.MarshalJSON(); err == nil {
		_ = json.Unmarshal(text, typed)
	}
	return typed
}

// All gives the typed form of each object.
func All[T any](objects []*Object) (all []*T) {
	for _, o := range objects {
		all = append(all, As[T](o))
	}
	return all
}

// Local reports whether a destination is the cluster that the installation runs in. secrets may name that cluster.
func Local(destination v1alpha1.ApplicationDestination, secrets []*corev1.Secret) bool {
	server := destination.Server
	if server == "" && destination.Name == clusters.InClusterName {
		server = clusters.InClusterServer
	}
	for _, secret := range secrets {
		if destination.Server == "" && secret.Labels["argocd.argoproj.io/secret-type"] == "cluster" && string(secret.Data["name"]) == destination.Name {
			server = string(secret.Data["server"])
		}
	}
	return strings.TrimRight(server, "/") == clusters.InClusterServer
}
