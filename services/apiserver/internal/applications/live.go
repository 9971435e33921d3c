package applications

import (
	"cmp"
	"context"
	"errors"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/rpc/controllerv1"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/bounds"
	"github.com/kedge-cd/kedge/services/apiserver/internal/controllers"
)

func (s *Service) findFor(ctx context.Context, query *applicationpb.ResourcesQuery) (*v1alpha1.Application, error) {
	return s.find(ctx, ref{name: query.GetApplicationName(), namespace: query.GetAppNamespace(), project: query.GetProject()}, rbac.Get)
}

func (s *Service) tree(ctx context.Context, app *v1alpha1.Application, detail controllerv1.Detail) (*v1alpha1pb.ApplicationTree, error) {
	var response *controllerv1.GetTreeResponse
	err := s.controller.Call(ctx, app, func(controller controllerv1.ControllerServiceClient) (err error) {
		response, err = controller.GetTree(ctx, &controllerv1.GetTreeRequest{Application: controllers.Ref(app), Detail: detail})
		return err
	})
	return response.GetTree(), err
}

func (s *Service) ResourceTree(ctx context.Context, query *applicationpb.ResourcesQuery) (*v1alpha1pb.ApplicationTree, error) {
	app, err := s.findFor(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.tree(ctx, app, controllerv1.Detail_DETAIL_HOSTS)
}

func (s *Service) WatchResourceTree(query *applicationpb.ResourcesQuery, stream grpc.ServerStreamingServer[v1alpha1pb.ApplicationTree]) error {
	app, err := s.findToFollow(stream.Context(), query)
	if err != nil {
		return err
	}
	ctx, stop := s.whileInProject(stream.Context(), app)
	defer stop()
	err = s.followTree(ctx, app, controllerv1.Detail_DETAIL_HOSTS, stream.Send)
	return outcome(ctx, err)
}

// findToFollow is findFor for a stream under whileInProject, which makes up for a cache that is behind. Kubernetes
// takes a tenth of a second to serve an Application of 1,000 objects, so it is asked only before a refusal.
func (s *Service) findToFollow(ctx context.Context, query *applicationpb.ResourcesQuery) (*v1alpha1.Application, error) {
	app, err := s.backend.Apps.Get(cmp.Or(query.GetAppNamespace(), s.backend.Namespace), query.GetApplicationName())
	if err != nil || !s.backend.Admits(app.Namespace) || !access.Can(ctx, rbac.Applications, rbac.Get, s.object(app)) ||
		(query.GetProject() != "" && query.GetProject() != application.Project(app)) {
		return s.findFor(ctx, query)
	}
	return app, access.Require(ctx, rbac.Applications, rbac.Get, s.object(app))
}

// errGone ends a stream whose Application no longer exists.
var errGone = errors.New("the application is gone")

// whileInProject ends when an Application is deleted, or moves to another project: a stream's permission names
// the one that it began in.
func (s *Service) whileInProject(ctx context.Context, app *v1alpha1.Application) (context.Context, func()) {
	ctx, end := context.WithCancelCause(ctx)
	go func() {
		now, err := s.backend.Apps.Await(ctx, app.Namespace, app.Name, func(now *v1alpha1.Application) bool {
			return now == nil || now.UID != app.UID || s.object(now) != s.object(app)
		})
		if err == nil && now != nil && now.UID == app.UID {
			end(access.ErrDenied)
		}
		end(cmp.Or(err, errGone))
	}()
	return ctx, func() { end(nil) }
}

// outcome is how a stream under whileInProject ends.
func outcome(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); !errors.Is(cause, errGone) {
		return cmp.Or(cause, err)
	}
	return nil
}

func (s *Service) ManagedResources(ctx context.Context, query *applicationpb.ResourcesQuery) (*applicationpb.ManagedResourcesResponse, error) {
	app, err := s.findFor(ctx, query)
	if err != nil {
		return nil, err
	}
	var response *controllerv1.ListDiffsResponse
	err = s.controller.Call(ctx, app, func(controller controllerv1.ControllerServiceClient) (err error) {
		response, err = controller.ListDiffs(ctx, &controllerv1.ListDiffsRequest{
			Application: controllers.Ref(app),
			Filter:      &controllerv1.Key{Group: query.GetGroup(), Kind: query.GetKind(), Namespace: query.GetNamespace(), Name: query.GetName()},
		})
		return err
	})
	return &applicationpb.ManagedResourcesResponse{Items: response.GetItems()}, err
}

// maxTried bounds what the controller decodes for one call. The CLI sends batches of 250 KB.
const maxTried = 16 << 20

// ServerSideDiff takes only the names of the live resources. Their state is the cluster's, not the caller's.
func (s *Service) ServerSideDiff(ctx context.Context, query *applicationpb.ApplicationServerSideDiffQuery) (*applicationpb.ApplicationServerSideDiffResponse, error) {
	app, err := s.find(ctx, ref{name: query.GetAppName(), namespace: query.GetAppNamespace(), project: query.GetProject()}, rbac.Get)
	if err != nil {
		return nil, err
	}
	named, manifests := query.GetLiveResources(), query.GetTargetManifests()
	size := 0
	for _, manifest := range manifests {
		if size += len(manifest); size > maxTried {
			return nil, status.Errorf(codes.ResourceExhausted, "the manifests are larger than the limit of %d MiB: send them in batches", maxTried>>20)
		}
		if err := bounds.Document(manifest); err != nil {
			return nil, err
		}
	}
	request := &controllerv1.TryManifestsRequest{Application: controllers.Ref(app)}
	for i := range max(len(named), len(manifests)) {
		trial := &controllerv1.Trial{}
		if i < len(named) {
			trial.Key = &controllerv1.Key{Group: named[i].GetGroup(), Kind: named[i].GetKind(), Namespace: named[i].GetNamespace(), Name: named[i].GetName()}
		}
		if i < len(manifests) && manifests[i] != "null" {
			trial.Manifest = manifests[i]
		}
		request.Trials = append(request.Trials, trial)
	}
	var tried *controllerv1.TryManifestsResponse
	err = s.controller.Call(ctx, app, func(controller controllerv1.ControllerServiceClient) (err error) {
		tried, err = controller.TryManifests(ctx, request)
		return err
	})
	if err != nil {
		return nil, err
	}
	modified := false
	for _, item := range tried.GetItems() {
		// Here the two states are the sides of the diff.
		item.LiveState, item.TargetState, item.NormalizedLiveState, item.PredictedLiveState = item.NormalizedLiveState, item.PredictedLiveState, nil, nil
		modified = modified || item.GetModified()
	}
	return &applicationpb.ApplicationServerSideDiffResponse{Items: tried.GetItems(), Modified: &modified}, nil
}
