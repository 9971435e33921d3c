package apiserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	refreshAnnotation = "argocd.argoproj.io/refresh"
	skipAnnotation    = "argocd.argoproj.io/skip-reconcile"
	refreshTimeout    = 30 * time.Second
)

// refresher tells the controller of a push without Redis. Each replica shares one lookup among its users
// of a repository and a project, so it is enough to annotate one of them.
type refresher struct {
	api       rest.Interface
	namespace string
	settings  func() *settings.Snapshot
	// controllerOf tells replicas apart. One that takes an Application over looks at its repositories anyway.
	controllerOf func(*v1alpha1.Application) (string, error)
}

// application leaves out the status, which is most of an Application.
type application struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              v1alpha1.ApplicationSpec `json:"spec"`
}

// lookup includes the namespace, since the controller may not serve them all. An ApplicationSet is a
// lookup of its own.
type lookup struct{ url, project, set, namespace, controller string }

// pending is a push that Redis did not carry.
type pending struct {
	deadline time.Time
	// told is false for a lookup that is still to be told, because a patch failed or because all its
	// users had a refresh under way, which may have looked before the push.
	told map[lookup]bool
}

// refresh annotates one user of each pushed repository and the sets concerned, and removes the pushes that are dealt with.
func (r *refresher) refresh(ctx context.Context, pushes map[string]pending) error {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	err := each(ctx, r, applications, func(app *application) {
		var untold []lookup
		controller, _ := r.controllerOf(&v1alpha1.Application{ObjectMeta: app.ObjectMeta, Spec: app.Spec})
		for _, url := range app.repositories() {
			at := lookup{url: url, project: cmp.Or(app.Spec.Project, "default"), namespace: app.Namespace, controller: controller}
			if pushed, ok := pushes[push.Key(url)]; ok && !pushed.told[at] {
				untold = append(untold, at)
			}
		}
		done := len(untold) > 0 && r.annotate(ctx, applications, &app.ObjectMeta)
		for _, at := range untold {
			pushes[push.Key(at.url)].told[at] = done
		}
	})
	err = errors.Join(err, r.refreshSets(ctx, pushes))
	maps.DeleteFunc(pushes, func(_ string, pushed pending) bool {
		return time.Now().After(pushed.deadline) || err == nil && !slices.Contains(slices.Collect(maps.Values(pushed.told)), false)
	})
	return err
}

// repositories is empty for an Application that the controller will not refresh.
func (a *application) repositories() []string {
	if skip, _ := strconv.ParseBool(a.Annotations[skipAnnotation]); skip || a.DeletionTimestamp != nil {
		return nil
	}
	var urls []string
	for _, source := range a.Spec.Sources {
		urls = append(urls, source.RepoURL)
	}
	if len(urls) == 0 && a.Spec.Source != nil {
		urls = append(urls, a.Spec.Source.RepoURL)
	}
	return urls
}

// kind is a kind of object that can be asked to refresh.
type kind struct {
	resource string
	// namespacesParam is the key of argocd-cmd-params-cm that admits such objects in other namespaces.
	namespacesParam   string
	annotation, value string
}

var applications = kind{v1alpha1.ApplicationResource.Resource, "application.namespaces", refreshAnnotation, "normal"}

func each[T any](ctx context.Context, r *refresher, k kind, visit func(*T)) error {
	namespace := r.namespace
	if r.settings().Params()[k.namespacesParam] != "" {
		namespace = metav1.NamespaceAll
	}
	for next := ""; ; {
		body, err := k.in(r.api.Get(), namespace).Param("limit", "500").Param("continue", next).Do(ctx).Raw()
		if err != nil {
			return fmt.Errorf("list %s: %w", k.resource, err)
		}
		var page struct {
			Metadata metav1.ListMeta `json:"metadata"`
			Items    []T             `json:"items"`
		}
		if err := json.Unmarshal(body, &page); err != nil {
			return fmt.Errorf("read %s: %w", k.resource, err)
		}
		for i := range page.Items {
			visit(&page.Items[i])
		}
		if next = page.Metadata.Continue; next == "" {
			return nil
		}
	}
}

// annotate reports false for an object that is to be asked later.
func (r *refresher) annotate(ctx context.Context, k kind, object *metav1.ObjectMeta) bool {
	if _, busy := object.Annotations[k.annotation]; busy {
		return false
	}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, k.annotation, k.value)
	err := k.in(r.api.Patch(types.MergePatchType), object.Namespace).Name(object.Name).Body(patch).Do(ctx).Error()
	if err != nil {
		slog.Warn("cannot ask for a refresh", "resource", k.resource, "namespace", object.Namespace, "name", object.Name, "error", err)
	}
	return err == nil
}

func (k kind) in(request *rest.Request, namespace string) *rest.Request {
	return request.AbsPath("/apis", v1alpha1.GroupVersion.String()).SetHeader("Accept", "application/json").
		NamespaceIfScoped(namespace, namespace != "").Resource(k.resource)
}
