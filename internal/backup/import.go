package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/inventory"
	"github.com/kedge-cd/kedge/internal/redact"
)

const (
	fieldManager = "kedge-import"
	parallel     = 8
	// strict has the cluster refuse a field that it would otherwise drop.
	strict = metav1.FieldValidationStrict
)

// patience outlasts a controller that writes an Application's status through a whole sync.
var patience = wait.Backoff{Steps: 12, Duration: 10 * time.Millisecond, Factor: 1.7, Jitter: 0.5}

var namespaces = corev1.SchemeGroupVersion.WithResource("namespaces")

// Options shape an import.
type Options struct {
	// Namespace is the control namespace.
	Namespace string
	DryRun    bool
	// RootsOnly leaves out the Applications and sets that another of the export creates.
	RootsOnly bool
}

// Outcome is what an import did to one object, or would do.
type Outcome struct {
	Object string
	// Verb is created, updated or unchanged.
	Verb string
	// Paused is set for an Application that deploys Argo CD, and so was created paused.
	Paused bool
}

const (
	created   = "created"
	updated   = "updated"
	unchanged = "unchanged"
)

type importer struct {
	*restoration
	client dynamic.Interface
	// absent are the namespaces that do not exist yet.
	absent map[string]bool
}

// Import creates or updates each object, and deletes nothing. It writes only once the cluster has accepted every one in a
// dry run. After a fault in writing, it returns what it has done, and can be run again.
func (a *Archive) Import(ctx context.Context, client dynamic.Interface, opts Options) ([]Outcome, error) {
	in := &importer{restoration: a.restored(opts), client: client, absent: map[string]bool{}}
	if err := in.survey(ctx); err != nil {
		return nil, fmt.Errorf("nothing was changed: %w", err)
	}
	outcomes, err := in.putAll(ctx, []string{metav1.DryRunAll})
	if err != nil {
		return nil, fmt.Errorf("nothing was changed: %w", err)
	}
	if opts.DryRun {
		return outcomes, nil
	}
	for _, name := range slices.Sorted(maps.Keys(in.absent)) {
		namespace := &object{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name}}}
		if _, err := client.Resource(namespaces).Create(ctx, namespace, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
			return nil, fmt.Errorf("create the namespace %s: %w", name, err)
		}
	}
	clear(in.absent)
	if outcomes, err = in.putAll(ctx, nil); err == nil {
		err = in.adopt(ctx)
	}
	if err != nil {
		return outcomes, fmt.Errorf("the import stopped part of the way, and can be run again: %w", err)
	}
	return outcomes, nil
}

// survey finds the namespaces to create, and fails for a kind that is not served.
func (in *importer) survey(ctx context.Context) error {
	asked := map[string]bool{}
	for _, o := range slices.Concat(in.stages...) {
		if namespace := o.GetNamespace(); !asked[namespace] {
			asked[namespace] = true
			// Somebody who may not read namespaces cannot create one either.
			if _, err := in.client.Resource(namespaces).Get(ctx, namespace, metav1.GetOptions{}); apierrors.IsNotFound(err) {
				in.absent[namespace] = true
			}
		}
		if !asked[o.GetKind()] {
			asked[o.GetKind()] = true
			if _, err := in.of(o).List(ctx, metav1.ListOptions{Limit: 1}); apierrors.IsNotFound(err) {
				return fmt.Errorf("the cluster has no %s CRD: install Kedge first", o.GetKind())
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *importer) of(o *object) dynamic.ResourceInterface {
	return in.client.Resource(kinds[rank(o)].resource).Namespace(o.GetNamespace())
}

func (in *importer) putAll(ctx context.Context, dryRun []string) (outcomes []Outcome, err error) {
	// The controllers write to the same objects, and create some of them.
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	for _, stage := range in.stages {
		done := make([]Outcome, len(stage))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(parallel)
		for i, o := range stage {
			group.Go(func() error {
				var verb string
				err := retry.OnError(patience, raced, func() (err error) {
					verb, err = in.put(ctx, o, dryRun)
					return err
				})
				if err != nil {
					return fmt.Errorf("%s: %s", describe(o), conceal(o, err))
				}
				done[i] = Outcome{describe(o), verb, verb != unchanged && in.rivals[o]}
				return nil
			})
		}
		err = group.Wait()
		if outcomes = append(outcomes, slices.DeleteFunc(done, func(o Outcome) bool { return o.Verb == "" })...); err != nil {
			break
		}
	}
	return outcomes, err
}

func conceal(o *object, err error) string {
	var values []string
	if o.GetKind() == "Secret" {
		for _, value := range inventory.As[corev1.Secret](o).Data {
			values = append(values, string(value))
		}
	}
	return redact.Text(err.Error(), values...)
}

func (in *importer) put(ctx context.Context, o *object, dryRun []string) (string, error) {
	if in.absent[o.GetNamespace()] {
		// Even a dry run needs its namespace to exist.
		trial := o.DeepCopy()
		trial.SetNamespace(metav1.NamespaceDefault)
		if _, err := in.of(trial).Create(ctx, trial, metav1.CreateOptions{DryRun: dryRun, FieldValidation: strict}); err != nil && !apierrors.IsAlreadyExists(err) {
			return "", err
		}
		return created, nil
	}
	live, err := in.of(o).Get(ctx, o.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		if in.rivals[o] {
			o = paused(o)
		}
		_, err = in.of(o).Create(ctx, o, metav1.CreateOptions{DryRun: dryRun, FieldManager: fieldManager, FieldValidation: strict})
		return created, err
	} else if err != nil {
		return "", err
	}
	if live.GetDeletionTimestamp() != nil {
		return "", errors.New("it is being deleted: import again when it has gone")
	}
	next := over(live, o)
	if reflect.DeepEqual(next, live) {
		return unchanged, nil
	}
	if in.rivals[o] {
		// After a switch it deploys Kedge, and with its old sources it would bring Argo CD back.
		next = paused(next)
	}
	_, err = in.of(o).Update(ctx, next, metav1.UpdateOptions{DryRun: dryRun, FieldManager: fieldManager, FieldValidation: strict})
	return updated, err
}

func paused(app *object) *object {
	app = app.DeepCopy()
	app.SetAnnotations(merge(app.GetAnnotations(), map[string]string{application.SkipAnnotation: "true"}))
	return app
}

// over gives a live object with the export's content. What the running services know of it is newer, and stays.
func over(live, exported *object) *object {
	next := live.DeepCopy()
	for _, field := range kinds[rank(live)].content {
		if next.Object[field] = exported.Object[field]; exported.Object[field] == nil {
			delete(next.Object, field)
		}
	}
	annotations := exported.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return key == application.NotifiedAnnotation || slices.Contains(application.StateAnnotations, key)
	})
	if len(annotations) > 0 {
		next.SetAnnotations(merge(live.GetAnnotations(), annotations))
	}
	next.SetLabels(merge(live.GetLabels(), exported.GetLabels()))
	for _, finalizer := range exported.GetFinalizers() {
		if !slices.Contains(next.GetFinalizers(), finalizer) {
			next.SetFinalizers(append(next.GetFinalizers(), finalizer))
		}
	}
	return next
}

func merge(old, added map[string]string) map[string]string {
	if old == nil {
		return added
	}
	maps.Copy(old, added)
	return old
}

// adopt gives each generated Application back to its set, which has a new UID.
func (in *importer) adopt(ctx context.Context) error {
	for set, apps := range in.owners {
		live, err := in.of(set).Get(ctx, set.GetName(), metav1.GetOptions{})
		if err != nil {
			return fmt.Errorf("%s: %w", describe(set), err)
		}
		patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"ownerReferences": []any{metav1.NewControllerRef(live, live.GroupVersionKind())}}})
		if err != nil {
			return err
		}
		for _, app := range apps {
			current, err := in.of(app).Get(ctx, app.GetName(), metav1.GetOptions{})
			if err == nil && len(current.GetOwnerReferences()) == 0 {
				_, err = in.of(app).Patch(ctx, app.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
			}
			if err != nil && !apierrors.IsNotFound(err) {
				return fmt.Errorf("%s: %w", describe(app), err)
			}
		}
	}
	return nil
}
