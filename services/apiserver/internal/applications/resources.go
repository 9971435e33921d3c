package applications

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/rpc/controllerv1"
	"github.com/kedge-cd/kedge/internal/tree"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
	"github.com/kedge-cd/kedge/services/apiserver/internal/bounds"
	"github.com/kedge-cd/kedge/services/apiserver/internal/events"
)

// fieldManager is that of Argo CD's API server, which users' managedFieldsManagers rules may name.
const fieldManager = "argocd-server"

// resourceRequest names an object of an Application.
type resourceRequest interface {
	GetName() string
	GetAppNamespace() string
	GetProject() string
	GetGroup() string
	GetVersion() string
	GetKind() string
	GetNamespace() string
	GetResourceName() string
}

func keyOf(request resourceRequest) resource.Key {
	return resource.Key{Group: request.GetGroup(), Kind: request.GetKind(), Namespace: request.GetNamespace(), Name: request.GetResourceName()}
}

// member is an object of an Application's tree, as the cluster has it now.
type member struct {
	app         *v1alpha1.Application
	destination *destination
	connection  *connection
	kind        live.Kind
	key         resource.Key
	object      map[string]any
	// orphan is true for one that only shares the namespace.
	orphan bool
}

func (m *member) request(verb string) *rest.Request {
	return m.connection.live.Request(verb, m.kind, m.key.Namespace, m.key.Name)
}

// node returns an existing object of the tree, or nil. It looks no deeper than it must, since depth costs watches.
func (s *Service) node(ctx context.Context, app *v1alpha1.Application, is func(*v1alpha1pb.ResourceRef) bool) (ref *v1alpha1pb.ResourceRef, orphan bool, err error) {
	for _, detail := range []controllerv1.Detail{controllerv1.Detail_DETAIL_HEALTH, controllerv1.Detail_DETAIL_DESCENDANTS, controllerv1.Detail_DETAIL_ORPHANS} {
		found, err := s.tree(ctx, app, detail)
		if err != nil {
			return nil, false, err
		}
		for i, node := range slices.Concat(found.GetNodes(), found.GetOrphanedNodes()) {
			if ref := node.GetResourceRef(); ref.GetUid() != "" && is(ref) {
				return ref, i >= len(found.GetNodes()), nil
			}
		}
	}
	return nil, false, nil
}

// reach connects to an Application's cluster with the rights of its syncs.
func (s *Service) reach(app *v1alpha1.Application) (*destination, *connection, error) {
	d, err := s.destination(app)
	if err != nil {
		return nil, nil, err
	}
	c, err := s.connectFor(app, d)
	return d, c, err
}

// member is the only way to a cluster's object, and refuses any that is not in the Application's own tree.
func (s *Service) member(ctx context.Context, app *v1alpha1.Application, key resource.Key, version string) (*member, error) {
	outside := invalid("%s %s %s not found as part of application %s", key.Kind, key.Group, key.Name, app.Name)
	node, orphan, err := s.node(ctx, app, func(ref *v1alpha1pb.ResourceRef) bool { return tree.Key(ref) == key })
	if err != nil || node == nil {
		return nil, cmp.Or(err, outside)
	}
	m := &member{app: app, key: key, orphan: orphan}
	if m.destination, m.connection, err = s.reach(app); err != nil {
		return nil, err
	}
	if m.kind, err = m.connection.kind(ctx, key.GroupKind().WithVersion(cmp.Or(version, node.GetVersion()))); err != nil {
		return nil, err
	}
	if m.object, err = send(ctx, key, m.request(http.MethodGet)); err != nil {
		return nil, err
	}
	// Somebody else's object may have taken the name since.
	if resource.Text(m.object, "metadata", "uid") != node.GetUid() {
		return nil, outside
	}
	return m, nil
}

// findMember needs one of the actions on the Application.
func (s *Service) findMember(ctx context.Context, request resourceRequest, actions ...string) (*member, error) {
	app, err := s.find(ctx, refOf(request), actions...)
	if err != nil {
		return nil, err
	}
	return s.member(ctx, app, keyOf(request), request.GetVersion())
}

// Inherits reports whether plain update and delete cover an Application's objects.
func (s *Service) Inherits() bool {
	return !flag(s.backend.Settings().Values(), "server.rbac.disableApplicationFineGrainedRBACInheritance", true)
}

// onResource lists the actions that permit updating or deleting an object (API-14).
func (s *Service) onResource(action string, key resource.Key) []string {
	actions := []string{fmt.Sprintf("%s/%s/%s/%s/%s", action, key.Group, key.Kind, key.Namespace, key.Name)}
	if s.Inherits() {
		actions = append(actions, action)
	}
	return actions
}

// send keeps the reason of an error about a Secret, but not its text: the server quotes what it refuses.
func send(ctx context.Context, key resource.Key, request *rest.Request) (map[string]any, error) {
	body, _, err := live.Do(ctx, request)
	if err != nil && key.Is(resource.Secret) && !apierrors.IsNotFound(err) {
		reason := apierrors.ReasonForError(err)
		return nil, &apierrors.StatusError{ErrStatus: metav1.Status{
			Reason: reason, Message: fmt.Sprintf("the cluster refused the request for %s (%s). Its message is not shown, since it may quote the values", key, cmp.Or(reason, "no reason")),
		}}
	}
	if err != nil {
		return nil, err
	}
	return resource.Decode(body)
}

func (s *Service) manifestOf(object map[string]any) *applicationpb.ApplicationResourceResponse {
	return &applicationpb.ApplicationResourceResponse{Manifest: new(show(s.backend.Settings().Values(), object))}
}

func (s *Service) GetResource(ctx context.Context, request *applicationpb.ApplicationResourceRequest) (*applicationpb.ApplicationResourceResponse, error) {
	m, err := s.findMember(ctx, request, rbac.Get)
	if err != nil {
		return nil, err
	}
	return s.manifestOf(m.object), nil
}

func (m *member) patch(ctx context.Context, patchType types.PatchType, patch []byte, subresources ...string) (map[string]any, error) {
	return send(ctx, m.key, m.request(http.MethodPatch).SubResource(subresources...).
		SetHeader("Content-Type", string(patchType)).Param("fieldManager", fieldManager).Body(patch))
}

func (s *Service) PatchResource(ctx context.Context, request *applicationpb.ApplicationResourcePatchRequest) (*applicationpb.ApplicationResourceResponse, error) {
	m, err := s.findMember(ctx, request, s.onResource(rbac.Update, keyOf(request))...)
	if err == nil {
		err = bounds.Document(request.GetPatch())
	}
	if err != nil {
		return nil, err
	}
	patchType, patch := cmp.Or(types.PatchType(request.GetPatchType()), types.MergePatchType), []byte(request.GetPatch())
	if known := []types.PatchType{types.MergePatchType, types.JSONPatchType, types.StrategicMergePatchType}; !slices.Contains(known, patchType) {
		return nil, invalid("patchType is %q: use one of %q", patchType, known)
	}
	if patchType == types.JSONPatchType && m.key.Is(resource.Secret) {
		steps, err := jsonpatch.DecodePatch(patch)
		// The other steps would move a value to where it is shown, or confirm a guess.
		if err != nil || slices.ContainsFunc(steps, func(step jsonpatch.Operation) bool {
			return !slices.Contains([]string{"add", "remove", "replace"}, step.Kind())
		}) {
			return nil, invalid("a JSON patch of a Secret must be a list of add, remove and replace")
		}
	}
	patched, err := m.patch(ctx, patchType, patch)
	if err != nil {
		return nil, err
	}
	s.record(ctx, m.app, events.Updated, fmt.Sprintf("patched resource %s/%s '%s'", m.key.Group, m.key.Kind, m.key.Name))
	return s.manifestOf(patched), nil
}

func (s *Service) DeleteResource(ctx context.Context, request *applicationpb.ApplicationResourceDeleteRequest) (*applicationpb.ApplicationResponse, error) {
	m, err := s.findMember(ctx, request, s.onResource(rbac.Delete, keyOf(request))...)
	if err != nil {
		return nil, err
	}
	options := metav1.DeleteOptions{
		Preconditions: metav1.NewUIDPreconditions(resource.Text(m.object, "metadata", "uid")), PropagationPolicy: new(metav1.DeletePropagationForeground),
	}
	if request.GetOrphan() {
		options.PropagationPolicy = new(metav1.DeletePropagationOrphan)
	} else if request.GetForce() {
		options.PropagationPolicy, options.GracePeriodSeconds = new(metav1.DeletePropagationBackground), new(int64(0))
	}
	// The options always encode.
	body, _ := json.Marshal(options)
	if _, err := send(ctx, m.key, m.request(http.MethodDelete).SetHeader("Content-Type", "application/json").Body(body)); err != nil {
		return nil, err
	}
	s.record(ctx, m.app, events.Deleted, fmt.Sprintf("deleted resource %s/%s '%s'", m.key.Group, m.key.Kind, m.key.Name))
	return &applicationpb.ApplicationResponse{}, nil
}
