package install

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/deploy"
	"github.com/kedge-cd/kedge/internal/params"
)

const (
	fieldManager     = "kedge-install"
	establishTimeout = time.Minute
	controller       = "kedge-application-controller"
)

// Existing is what a namespace already has that bears on an installation.
type Existing struct {
	// Image is that of Kedge, if it is installed.
	Image string
	// Owner names what manages that installation, if something does.
	Owner string
	// HighlyAvailable is true if its Redis runs under Sentinel, as from install-ha.yaml.
	HighlyAvailable bool
	// Settings are the keys of argocd-cm, and Params those of argocd-cmd-params-cm.
	Settings, Params map[string]string
}

// Inspect reads a namespace, which need not exist.
func Inspect(ctx context.Context, client dynamic.Interface, namespace string) (*Existing, error) {
	var found [4]unstructured.Unstructured
	for i, of := range [][3]string{
		{"", "configmaps", "argocd-cm"}, {"", "configmaps", params.ConfigMap}, {"apps", "deployments", controller}, {"apps", "statefulsets", "kedge-redis"},
	} {
		resource := schema.GroupVersionResource{Group: of[0], Version: "v1", Resource: of[1]}
		object, err := client.Resource(resource).Namespace(namespace).Get(ctx, of[2], metav1.GetOptions{})
		if err == nil {
			found[i] = *object
		} else if !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("read the namespace %s: %w", namespace, err)
		}
	}
	existing, deployment := &Existing{HighlyAvailable: found[3].Object != nil}, found[2]
	existing.Settings, _, _ = unstructured.NestedStringMap(found[0].Object, "data")
	existing.Params, _, _ = unstructured.NestedStringMap(found[1].Object, "data")
	if containers, _, _ := unstructured.NestedSlice(deployment.Object, "spec", "template", "spec", "containers"); len(containers) > 0 {
		first, _ := containers[0].(map[string]any)
		existing.Image, _ = first["image"].(string)
	}
	if annotations := deployment.GetAnnotations(); annotations["argocd.argoproj.io/tracking-id"] != "" {
		existing.Owner = "an Application"
	} else if release := annotations["meta.helm.sh/release-name"]; release != "" {
		existing.Owner = "the Helm release " + release
	}
	return existing, nil
}

// Values returns the chart's values that keep the installation as it is, but for its image.
func (e *Existing) Values() (values map[string]any, err error) {
	values = map[string]any{}
	if e.HighlyAvailable {
		err = yaml.Unmarshal([]byte(deploy.HighAvailability), &values)
	}
	values["settings"] = e.settingsValues()
	return values, err
}

// settingsValues returns the chart's values under settings that give the existing settings the permissions they need.
// ConfigMaps that hold anything stay their owner's.
func (e *Existing) settingsValues() map[string]any {
	convert := func(data map[string]string) map[string]any {
		values := map[string]any{}
		for key, value := range data {
			values[key] = value
		}
		return values
	}
	return map[string]any{"create": len(e.Settings)+len(e.Params) == 0, "cm": convert(e.Settings), "params": convert(e.Params)}
}

// Apply applies each object on the server's side and reports it. It returns once the CRDs can be used.
func (m Manifests) Apply(ctx context.Context, client dynamic.Interface, applied func(name string)) error {
	for _, object := range m {
		// Each of the chart's kinds has a regular plural.
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		objects, name := client.Resource(resource).Namespace(object.GetNamespace()), object.GetKind()+" "+object.GetName()
		_, err := objects.Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
		if err == nil && object.GetKind() == "CustomResourceDefinition" {
			err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, establishTimeout, true, func(ctx context.Context) (bool, error) {
				crd, err := objects.Get(ctx, object.GetName(), metav1.GetOptions{})
				return err == nil && established(crd), err
			})
		}
		if err != nil {
			return fmt.Errorf("apply %s: %w", name, err)
		}
		applied(name)
	}
	return nil
}

func established(crd *unstructured.Unstructured) bool {
	conditions, _, _ := unstructured.NestedSlice(crd.Object, "status", "conditions")
	for _, item := range conditions {
		if condition, _ := item.(map[string]any); condition["type"] == "Established" {
			return condition["status"] == "True"
		}
	}
	return false
}
