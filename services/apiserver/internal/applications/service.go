// Package applications serves Applications: Argo CD's ApplicationService, Kedge's additions, terminals and badges.
package applications

import (
	"cmp"
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/backend"
	"github.com/kedge-cd/kedge/services/apiserver/internal/controllers"
)

// Service is Argo CD's ApplicationService.
type Service struct {
	applicationpb.UnimplementedApplicationServiceServer
	backend    *backend.Backend
	controller *controllers.Finder
	repo       repov1.RepoServiceClient
	browse     repov1.BrowseServiceClient
	// connections holds a *connection for each connectionKey.
	connections *cache.LRUExpireCache
	encodings   encodings
}

// New returns a Service whose connections end with ctx.
func New(ctx context.Context, b *backend.Backend) *Service {
	return &Service{
		backend: b, controller: controllers.NewFinder(ctx, b), connections: cache.NewLRUExpireCache(maxConnections),
		repo: repov1.NewRepoServiceClient(b.RepoServer), browse: repov1.NewBrowseServiceClient(b.RepoServer),
	}
}

// ref is how a request names an Application. Only the name is needed.
type ref struct{ name, namespace, project string }

func refOf(request interface {
	GetName() string
	GetAppNamespace() string
	GetProject() string
}) ref {
	return ref{name: request.GetName(), namespace: request.GetAppNamespace(), project: request.GetProject()}
}

// object is an Application's name in the policy.
func (s *Service) object(app *v1alpha1.Application) string {
	return rbac.AppObject(s.backend.Namespace, app.Spec.Project, app.Namespace, app.Name)
}

// find returns an Application, as Kubernetes has it now, if the caller may do one of the actions to it. Whether it
// exists is told only to one who names a project in which they could (API-19).
func (s *Service) find(ctx context.Context, r ref, actions ...string) (*v1alpha1.Application, error) {
	r.namespace = cmp.Or(r.namespace, s.backend.Namespace)
	require := func(object string) error {
		for _, action := range actions[1:] {
			if access.Can(ctx, rbac.Applications, action, object) {
				return access.Require(ctx, rbac.Applications, action, object)
			}
		}
		return access.Require(ctx, rbac.Applications, actions[0], object)
	}
	if r.project != "" {
		if err := require(rbac.AppObject(s.backend.Namespace, r.project, r.namespace, r.name)); err != nil {
			return nil, err
		}
	}
	app, err := s.read(ctx, r.namespace, r.name)
	switch {
	case err != nil:
		return nil, err
	case r.project != "" && (app == nil || application.Project(app) != r.project):
		return nil, notFound(r.name)
	case app == nil:
		return nil, access.ErrDenied
	}
	if err := require(s.object(app)); err != nil {
		return nil, err
	}
	return app, nil
}

func notFound(name string) error {
	return apierrors.NewNotFound(v1alpha1.ApplicationResource.GroupResource(), name)
}

// read returns nil for an Application that does not exist. The cache could lack what another replica just wrote.
func (s *Service) read(ctx context.Context, namespace, name string) (*v1alpha1.Application, error) {
	if len(validation.IsDNS1123Subdomain(name))+len(validation.IsDNS1123Label(namespace)) > 0 || !s.backend.Admits(namespace) {
		return nil, nil
	}
	app, err := backend.Read(ctx, s.backend, s.backend.Apps, namespace, name)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return app, err
}

var errChanged = status.Error(codes.Aborted, "the application was changed meanwhile: try again")

// edit changes the Application that permissions were checked on: not a namesake, nor one that has left its project.
func (s *Service) edit(ctx context.Context, app *v1alpha1.Application, change func(*v1alpha1.Application) error) (*v1alpha1.Application, error) {
	return backend.Edit(ctx, s.backend, s.backend.Apps, app.Namespace, app.Name, func(current *v1alpha1.Application) error {
		if current.UID != app.UID || s.object(current) != s.object(app) {
			return errChanged
		}
		return change(current)
	})
}

// rules are those of an Application's project.
func (s *Service) rules(app *v1alpha1.Application) (*project.Rules, error) {
	name := application.Project(app)
	rules, err := s.backend.Rules(name)
	if apierrors.IsNotFound(err) || (err == nil && rules.CheckAppNamespace(app.Namespace, s.backend.Namespace) != nil) {
		// One message for both, since the caller may not be allowed to know of the project.
		return nil, invalid("app is not allowed in project %q, or the project does not exist", name)
	}
	return rules, err
}

func invalid(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}

func notNow(format string, args ...any) error {
	return status.Errorf(codes.FailedPrecondition, format, args...)
}
