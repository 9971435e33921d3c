// Package trial tries notifications outside the service, for kedge notifications test.
package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/kedge-cd/kedge/internal/notify"
	"github.com/kedge-cd/kedge/internal/notify/catalog"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// World is the objects that a trial reads.
type World struct {
	// Control is the control namespace.
	Control string

	objects []stored
	app     *notify.Subject
}

type stored struct {
	metav1.PartialObjectMetadata
	raw []byte
}

// Add takes in objects as JSON. Of two with one name, the first wins.
func (w *World) Add(objects ...[]byte) error {
	for _, raw := range objects {
		o := stored{raw: raw}
		if err := json.Unmarshal(raw, &o.PartialObjectMetadata); err != nil {
			return fmt.Errorf("read the %s %s: %w", o.Kind, o.Name, err)
		}
		w.objects = append(w.objects, o)
	}
	return nil
}

func (w *World) find(kind, name string) stored {
	if i := slices.IndexFunc(w.objects, func(o stored) bool { return o.Kind == kind && o.Name == name }); i >= 0 {
		return w.objects[i]
	}
	return stored{raw: []byte("{}")}
}

func (w *World) split(app string) (namespace, name string) {
	if namespace, name, qualified := strings.Cut(app, "/"); qualified {
		return namespace, name
	}
	return w.Control, app
}

// Choose picks the named Application from those that were added, or with no name, the only one.
func (w *World) Choose(app string) (found bool, err error) {
	_, name := w.split(app)
	apps := slices.DeleteFunc(slices.Clone(w.objects), func(o stored) bool {
		return o.Kind != v1alpha1.ApplicationKind || (app != "" && o.Name != name)
	})
	if app == "" && len(apps) != 1 {
		return false, errors.New("name an Application, or give a file that holds just one with -f")
	}
	if len(apps) == 0 {
		return false, nil
	}
	// A file may leave the namespace to kubectl.
	var whole map[string]any
	if err := json.Unmarshal(apps[0].raw, &whole); err != nil {
		return false, err
	}
	apps[0].Namespace = cmp.Or(apps[0].Namespace, w.Control)
	whole["metadata"] = apps[0].ObjectMeta
	raw, err := json.Marshal(whole)
	if err == nil {
		w.app, err = notify.NewSubject(v1alpha1.ApplicationKind, raw)
	}
	return true, err
}

// Fetch reads the named Application from a cluster, and whatever else has not been added.
func (w *World) Fetch(ctx context.Context, client dynamic.Interface, app string) error {
	fetch := func(resource schema.GroupVersionResource, namespace, name string) error {
		found, err := client.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		raw, err := found.MarshalJSON()
		return errors.Join(err, w.Add(raw))
	}
	namespace, name := w.split(app)
	if err := fetch(v1alpha1.ApplicationResource, namespace, name); err != nil {
		return fmt.Errorf("read the Application from namespace %s: %w", namespace, err)
	}
	if _, err := w.Choose(app); err != nil {
		return err
	}
	core := corev1.SchemeGroupVersion
	for _, wanted := range [][2]string{
		{"AppProject", w.app.Project()}, {"Secret", catalog.Secret},
		{"ConfigMap", catalog.ConfigMap}, {"ConfigMap", mainConfigMap}, {"ConfigMap", settings.TLSCertsConfigMap},
	} {
		kind, name, group := wanted[0], wanted[1], core
		if kind == "AppProject" {
			group = v1alpha1.GroupVersion
		}
		if w.find(kind, name).Name != "" {
			continue
		}
		if err := fetch(group.WithResource(strings.ToLower(kind)+"s"), w.Control, name); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

const mainConfigMap = "argocd-cm"

func (w *World) config() (*notify.Config, error) {
	var (
		own, main, certificates corev1.ConfigMap
		secret                  corev1.Secret
	)
	decode := func(kind, name string, into any) error {
		if err := json.Unmarshal(w.find(kind, name).raw, into); err != nil {
			return fmt.Errorf("read the %s %s: %w", kind, name, err)
		}
		return nil
	}
	if err := errors.Join(decode("ConfigMap", catalog.ConfigMap, &own), decode("ConfigMap", mainConfigMap, &main),
		decode("ConfigMap", settings.TLSCertsConfigMap, &certificates), decode("Secret", catalog.Secret, &secret)); err != nil {
		return nil, err
	}
	secrets := map[string][]byte{}
	maps.Copy(secrets, secret.Data)
	for key, value := range secret.StringData {
		secrets[key] = []byte(value)
	}
	data := map[string]string{"service.email." + previewService: ""}
	maps.Copy(data, own.Data)
	notify.Trust(func() map[string]string { return certificates.Data })
	return notify.Read(data, secrets, notify.Options{Control: w.Control, Site: main.Data["url"]}), nil
}
