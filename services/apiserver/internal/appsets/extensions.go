package appsets

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/diff"
	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/backend"
	"github.com/kedge-cd/kedge/services/apiserver/internal/events"
)

// Extensions is kedge.v1's ApplicationSetService.
type Extensions struct {
	kedgepb.UnimplementedApplicationSetServiceServer
	service *Service
}

// Extensions returns the calls that Argo CD does not have.
func (s *Service) Extensions() *Extensions { return &Extensions{service: s} }

var errChanged = status.Error(codes.Aborted, "the ApplicationSet was changed meanwhile: try again")

// edit changes the set that the permission was checked on: not a namesake, nor one that has left its project.
func (s *Service) edit(ctx context.Context, set *v1alpha1.ApplicationSet, deed string, change func(*v1alpha1.ApplicationSet) error) error {
	saved, err := backend.Edit(ctx, s.Backend, s.Sets, set.Namespace, set.Name, func(current *v1alpha1.ApplicationSet) error {
		if current.UID != set.UID || s.object(current) != s.object(set) {
			return errChanged
		}
		return change(current)
	})
	if err == nil {
		s.record(ctx, saved, events.Updated, deed)
	}
	return err
}

// ApproveDeletion needs update, as setting the annotation through Argo CD's API does.
func (e *Extensions) ApproveDeletion(ctx context.Context, req *kedgepb.ApproveDeletionRequest) (*kedgepb.ApproveDeletionResponse, error) {
	set, err := e.service.find(ctx, req.GetAppsetNamespace(), req.GetName())
	if err != nil {
		return nil, err
	}
	return &kedgepb.ApproveDeletionResponse{}, e.service.edit(ctx, set, "approved deletions", func(set *v1alpha1.ApplicationSet) error {
		if !slices.ContainsFunc(set.Status.Conditions, func(c v1alpha1.ApplicationSetCondition) bool {
			return strings.HasSuffix(c.Message, " "+application.SetApprovalAnnotation+"="+req.GetList())
		}) {
			return status.Errorf(codes.FailedPrecondition, "that list of deletions does not wait for approval: look at the set %s again", set.Name)
		}
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, application.SetApprovalAnnotation, req.GetList())
		return nil
	})
}

// UpdateSet needs all that an upsert needs, and get, since whether the original matches tells what is stored.
func (e *Extensions) UpdateSet(ctx context.Context, req *kedgepb.UpdateSetRequest) (*kedgepb.UpdateSetResponse, error) {
	s := e.service
	set, err := s.find(ctx, req.GetAppsetNamespace(), req.GetName())
	for _, action := range []string{rbac.Get, rbac.Update} {
		if err == nil {
			err = access.Require(ctx, rbac.ApplicationSets, action, s.object(set))
		}
	}
	if err != nil {
		return nil, err
	}
	original, err := convert.Object[v1alpha1.ApplicationSet](req.GetOriginal())
	if err != nil {
		return nil, invalidf("original: %v", err)
	}
	wanted, err := s.admit(ctx, req.GetApplicationset())
	if err != nil {
		return nil, err
	}
	if wanted.Name != set.Name || wanted.Namespace != set.Namespace {
		return nil, invalidf("an update cannot change the name or the namespace")
	}
	return &kedgepb.UpdateSetResponse{}, s.edit(ctx, set, "updated ApplicationSet", func(set *v1alpha1.ApplicationSet) error {
		if !sameContent(set, original) {
			return errChanged
		}
		_, err := s.replace(ctx, set, wanted, true)
		set.Labels, set.Annotations = wanted.Labels, wanted.Annotations
		return err
	})
}

// sameContent overlooks spelling, such as the order of keys in a list's elements.
func sameContent(a, b *v1alpha1.ApplicationSet) bool {
	decoded := func(set *v1alpha1.ApplicationSet) map[string]any {
		// A spec that was read from JSON encodes.
		data, _ := json.Marshal(set.Spec)
		object, _ := resource.Decode(data)
		return object
	}
	return diff.Equal(decoded(a), decoded(b)) && maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations) && slices.Equal(a.Finalizers, b.Finalizers)
}
