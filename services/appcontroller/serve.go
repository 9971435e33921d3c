package appcontroller

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/rpc/controllerconn"
	"github.com/kedge-cd/kedge/internal/rpc/controllerv1"
	"github.com/kedge-cd/kedge/internal/tree"
	"github.com/kedge-cd/kedge/internal/trust"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

const (
	// viewTimeout is how long a request waits for a pass, a first listing or a render.
	viewTimeout = time.Minute
	// treePause batches the changes of a rollout.
	treePause = 100 * time.Millisecond
	// maxRequest is the public API's limit, which manifests to try have passed.
	maxRequest = 200 << 20
)

// service answers the API server.
type service struct {
	controllerv1.UnimplementedControllerServiceServer
	controller *controller
	watcher    *tree.Watcher
	// stopping ends the streams, which would hold up a graceful stop.
	stopping <-chan struct{}
}

func newServer(ctx context.Context, c *controller, material *trust.Material) *grpc.Server {
	server := grpc.NewServer(grpc.Creds(material.ServerCredentials()), grpc.MaxRecvMsgSize(maxRequest),
		grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (_ any, err error) {
			defer failCall(&err)
			return handler(ctx, request)
		}),
		grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
			defer failCall(&err)
			return handler(server, stream)
		}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: controllerconn.Keepalive / 2, PermitWithoutStream: true}))
	controllerv1.RegisterControllerServiceServer(server, &service{controller: c, watcher: tree.NewWatcher(ctx), stopping: ctx.Done()})
	return server
}

// failCall, deferred, keeps a request's panic from stopping every sync. The panic's value might quote a Secret.
func failCall(err *error) {
	if recover() != nil {
		slog.Error("a call panicked", "stack", string(debug.Stack()))
		*err = status.Error(codes.Internal, "internal error: the application controller's log has the cause")
	}
}

// viewer is one request's seat in an Application's audience.
type viewer struct {
	*service
	key string
	app *controllerv1.Application
}

func (s *service) join(app *controllerv1.Application) viewer {
	v := viewer{service: s, key: app.GetNamespace() + "/" + app.GetName(), app: app}
	if s.controller.audiences.join(v.key) {
		s.controller.wake(v.key, queue.User)
	}
	return v
}

func (v viewer) leave() { v.controller.audiences.leave(v.key) }

// await returns a view that is no older than the request, and a channel that closes when there is another.
func (v viewer) await(ctx context.Context, rendered bool) (*view, <-chan struct{}, error) {
	timeout := time.After(viewTimeout)
	for {
		latest, replaced := v.controller.audiences.latest(v.key)
		var unknown <-chan time.Time
		switch {
		case latest == nil:
		case latest.elsewhere:
			return nil, nil, errElsewhere
		case string(latest.uid) != v.app.GetUid():
			// The caller's watch may be a moment ahead of the controller's.
			unknown = time.After(10 * time.Second)
		default:
			behind, _ := live.Newer(v.app.GetResourceVersion(), latest.version)
			if !behind && (!rendered || !errors.Is(latest.stale, live.ErrPending)) {
				return latest, replaced, nil
			}
		}
		select {
		case <-replaced:
		case <-ctx.Done():
			return nil, nil, status.FromContextError(ctx.Err()).Err()
		case <-v.stopping:
			return nil, nil, errStopping
		case <-unknown:
			return nil, nil, status.Errorf(codes.NotFound, "the controller does not know application %s: it has been deleted, or is outside the controller's namespaces", v.app.GetName())
		case <-timeout:
			return nil, nil, status.Errorf(codes.DeadlineExceeded, "the controller has not compared application %s within %s: it waits for the repository or the cluster", v.app.GetName(), viewTimeout)
		}
	}
}

var (
	errStopping  = status.Error(codes.Aborted, "the application controller is stopping")
	errElsewhere = status.Error(codes.Aborted, "the Application is moving to another replica of the application controller")
)

// tree is empty where nothing may be read. The Application's conditions say why.
func (v *view) tree(ctx context.Context, session *tree.Session, detail controllerv1.Detail) (*v1alpha1pb.ApplicationTree, error) {
	if v.subject == nil {
		return &v1alpha1pb.ApplicationTree{}, nil
	}
	built, err := session.Tree(ctx, v.subject, detail)
	return built, status.FromContextError(err).Err()
}

func (s *service) GetTree(ctx context.Context, request *controllerv1.GetTreeRequest) (*controllerv1.GetTreeResponse, error) {
	v := s.join(request.GetApplication())
	defer v.leave()
	latest, _, err := v.await(ctx, false)
	if err != nil {
		return nil, err
	}
	session := s.watcher.Open()
	defer session.Close()
	built, err := latest.tree(ctx, session, request.GetDetail())
	return &controllerv1.GetTreeResponse{Tree: built}, err
}

func (s *service) WatchTree(request *controllerv1.WatchTreeRequest, stream grpc.ServerStreamingServer[controllerv1.WatchTreeResponse]) error {
	ctx, v := stream.Context(), s.join(request.GetApplication())
	defer v.leave()
	latest, replaced, err := v.await(ctx, false)
	if err != nil {
		return err
	}
	session := s.watcher.Open()
	defer session.Close()
	var sent *v1alpha1pb.ApplicationTree
	for string(latest.uid) == v.app.GetUid() {
		built, err := latest.tree(ctx, session, request.GetDetail())
		if err == nil && !proto.Equal(built, sent) {
			sent, err = built, stream.Send(&controllerv1.WatchTreeResponse{Tree: built})
		}
		if err != nil {
			return err
		}
		pause := time.After(treePause)
		select {
		case <-replaced:
		case <-session.Changes():
		case <-ctx.Done():
			return status.FromContextError(ctx.Err()).Err()
		case <-s.stopping:
			return errStopping
		}
		<-pause
		if latest, replaced = s.controller.audiences.latest(v.key); latest.elsewhere {
			return errElsewhere
		}
	}
	return nil
}
