package operation

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

var namespaceKind = live.Kind{GroupVersionKind: resource.Namespace.WithVersion("v1"), Resource: "namespaces"}

// prepareNamespace serves CreateNamespace=true before all else, and reports whether the sync may go on. The
// namespace gets no tracking marks: it outlives the Application.
func (s *step) prepareNamespace(ctx context.Context) bool {
	key := resource.Key{Kind: resource.Namespace.Kind, Name: s.Placement.Owner.DestinationNamespace}
	if item := s.Result.Find(key); key.Name == "" || !s.options.On("CreateNamespace") || (item != nil && !item.Extra()) {
		return true
	}
	inhabited := slices.ContainsFunc(s.Result.Items, func(item *compare.Item) bool { return item.Live != nil && item.Key.Namespace == key.Name })
	if inhabited && s.State.SyncResult.ManagedNamespaceMetadata == nil {
		return true
	}
	message, err := s.applyNamespace(ctx, key)
	if ctx.Err() != nil || s.postpone(err) {
		return false
	}
	if message == "" && err == nil {
		return true
	}
	result := v1alpha1.ResourceResult{
		Version: "v1", Kind: key.Kind, Name: key.Name, SyncPhase: v1alpha1.PhasePreSync,
		Status: v1alpha1.ResultSynced, HookPhase: v1alpha1.OperationSucceeded, Message: message,
	}
	if err != nil {
		result.Status, result.HookPhase, result.Message = v1alpha1.ResultSyncFailed, v1alpha1.OperationFailed, err.Error()
		s.end(v1alpha1.OperationFailed, "the namespace failed to apply, reason: "+err.Error())
	}
	s.State.SyncResult.Resources = append(s.State.SyncResult.Resources, result)
	return err == nil
}

// applyNamespace returns no message if there was nothing to do.
func (s *step) applyNamespace(ctx context.Context, key resource.Key) (string, error) {
	current, err := s.Writer.Cluster.Fetch(ctx, namespaceKind, key)
	metadata := s.State.SyncResult.ManagedNamespaceMetadata
	if err != nil || (current != nil && metadata == nil) {
		return "", err
	}
	if err := s.Placement.Permit(key); err != nil {
		return "", err
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(namespaceKind.GroupVersionKind)
	object.SetName(key.Name)
	request := apply.Request{Kind: namespaceKind, Key: key, Object: object.Object, Live: current, DryRun: s.request.DryRun}
	if metadata == nil {
		// Whoever made it in the meantime may keep it as it is.
		request.Yield = func(*live.Object) bool { return true }
	} else {
		object.SetLabels(metadata.Labels)
		object.SetAnnotations(metadata.Annotations)
		request.Options = resource.Options{"ServerSideApply=true"}
		resource.Child(object.Object, "metadata", "annotations")[resource.SyncOptionsAnnotation] = request.Options[0]
	}
	outcome, err := s.Writer.Apply(ctx, request)
	if errors.Is(err, apply.ErrTaken) {
		return "", nil
	}
	return outcome.Message, err
}
