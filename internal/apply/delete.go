package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/diff"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/tracing"
)

// Delete removes the very object that was decided on. If it has since been made anew, or has another owner
// or other marks, Delete leaves it and returns ErrTaken.
func (w Writer) Delete(ctx context.Context, object *live.Object, propagation metav1.DeletionPropagation) (err error) {
	ctx, span := tracing.Start(ctx, "delete", "kedge.object", object.Key.String())
	defer func() { tracing.End(span, err) }()
	decided := object
	for attempt := 1; ; attempt++ {
		preconditions := &metav1.Preconditions{UID: &object.UID, ResourceVersion: &object.ResourceVersion}
		if attempt == attempts {
			// An object that changes all the time was found ours a moment ago.
			preconditions.ResourceVersion = nil
		}
		err := w.remove(ctx, object, metav1.DeleteOptions{Preconditions: preconditions, PropagationPolicy: &propagation})
		if !apierrors.IsConflict(err) || attempt == attempts {
			return err
		}
		if object, err = w.Cluster.Fetch(ctx, object.Kind, object.Key); err != nil || object == nil {
			return err
		}
		if object.UID != decided.UID || object.Owner != decided.Owner || object.Dependent != decided.Dependent ||
			!slices.Equal(object.Marks.SyncOptions(), decided.Marks.SyncOptions()) {
			return ErrTaken
		}
	}
}

// TryDelete asks whether the server would delete an object.
func (w Writer) TryDelete(ctx context.Context, object *live.Object) error {
	request := w.Client.Request(http.MethodDelete, object.Kind, object.Key.Namespace, object.Key.Name)
	_, _, err := live.Do(ctx, request.Param("dryRun", metav1.DryRunAll))
	return err
}

func (w Writer) remove(ctx context.Context, object *live.Object, options metav1.DeleteOptions) error {
	request, err := json.Marshal(options)
	if err != nil {
		return err
	}
	body, _, err := live.Do(ctx, w.Client.Request(http.MethodDelete, object.Kind, object.Key.Namespace, object.Key.Name).Body(request))
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("delete %s: %w", object.Key, err)
	}
	// The reply is the object if it lingers. If it has gone, the reply is a Status or its last state.
	if item, parseErr := live.ParseItem(body); err == nil && parseErr == nil && item.DeletionTimestamp != nil {
		_, err = w.Cluster.Saw(object.Kind, body)
		return err
	}
	w.Cluster.SawGone(object)
	return nil
}

// ReleaseHook takes the hook finalizer off an object.
func (w Writer) ReleaseHook(ctx context.Context, object *live.Object) error {
	for attempt := 1; object != nil && object.HeldAsHook; attempt++ {
		finalizers, _ := resource.Field(object.Decode(), "metadata", "finalizers").([]any)
		path := fmt.Sprintf("/metadata/finalizers/%d", slices.Index(finalizers, any(resource.HookFinalizer)))
		patch, err := json.Marshal([]diff.Op{
			{Op: "test", Path: "/metadata/uid", Value: object.UID},
			{Op: "test", Path: path, Value: resource.HookFinalizer},
			{Op: "remove", Path: path},
		})
		if err != nil {
			return err
		}
		request := w.patch(&Request{Kind: object.Kind, Key: object.Key}, types.JSONPatchType, patch).Param("fieldManager", diff.Manager)
		body, _, err := live.Do(ctx, request)
		switch {
		case err == nil:
			_, err = w.Cluster.Saw(object.Kind, body)
			return err
		case apierrors.IsNotFound(err):
			w.Cluster.SawGone(object)
			return nil
		case !apierrors.IsInvalid(err) || attempt == attempts:
			return fmt.Errorf("remove the hook finalizer of %s: %w", object.Key, err)
		}
		if object, err = w.Cluster.Fetch(ctx, object.Kind, object.Key); err != nil {
			return err
		}
	}
	return nil
}
