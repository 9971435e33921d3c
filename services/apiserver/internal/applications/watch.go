package applications

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/rpc/controllerv1"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/backend"
	"github.com/kedge-cd/kedge/services/apiserver/internal/controllers"
)

// watcher is one call of Watch.
type watcher struct {
	*Service
	stream  grpc.ServerStreamingServer[v1alpha1pb.ApplicationWatchEvent]
	query   *applicationpb.ApplicationQuery
	matches func(*v1alpha1.Application) bool

	// A watch of one Application shows its objects' health too, which can change while the Application does not.
	// shown and sent are its last event, and stirred says that the health may have changed.
	shown   *v1alpha1.Application
	sent    *v1alpha1pb.Application
	stirred chan struct{}
}

func (s *Service) Watch(query *applicationpb.ApplicationQuery, stream grpc.ServerStreamingServer[v1alpha1pb.ApplicationWatchEvent]) error {
	if query.GetName() != "" {
		query.AppNamespace = new(cmp.Or(query.GetAppNamespace(), s.backend.Namespace))
	}
	matches, err := matcher(query)
	if err != nil {
		return err
	}
	all, changes, err := s.backend.Apps.Subscribe()
	if err != nil {
		return err
	}
	defer changes.Close()
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	w := &watcher{Service: s, stream: stream, query: query, matches: matches}
	for batch := append(w.opening(all), changes.Missed(query.GetName())...); err == nil; {
		for _, change := range batch {
			if err := w.report(change); err != nil {
				return err
			}
		}
		select {
		case <-stream.Context().Done():
			return nil
		case <-changes.Ready():
			batch = changes.Take()
		case <-w.stirred:
			if batch = changes.Take(); len(batch) == 0 && w.shown != nil {
				err = w.report(backend.Change[v1alpha1.Application]{Old: w.shown, New: w.shown})
			}
		}
	}
	return err
}

// opening is the first events (API-30). One who goes on from a list gets only what has changed since.
func (w *watcher) opening(all []*v1alpha1.Application) (batch []backend.Change[v1alpha1.Application]) {
	since := w.query.GetResourceVersion()
	for _, app := range all {
		if since == "" || w.query.GetName() != "" {
			batch = append(batch, backend.Change[v1alpha1.Application]{New: app})
		} else if newer, _ := live.Newer(app.ResourceVersion, since); newer {
			batch = append(batch, backend.Change[v1alpha1.Application]{Old: app, New: app})
		}
	}
	return batch
}

// report shows an Application that comes into view as added, and one that leaves it as deleted.
func (w *watcher) report(change backend.Change[v1alpha1.Application]) error {
	sees := func(app *v1alpha1.Application) bool {
		return app != nil && w.matches(app) && access.Filter(w.stream.Context())(w.object(app))
	}
	was, is := sees(change.Old), sees(change.New)
	switch {
	case !was && !is:
		return nil
	case !is:
		w.shown = nil
		return w.send(watch.Deleted, message(change.Old))
	}
	// This replica may be behind the one that the client wrote to, and an old state would pass for a finished sync.
	if old, _ := live.Newer(w.query.GetResourceVersion(), change.New.ResourceVersion); old {
		return nil
	}
	kind := watch.Modified
	if !was {
		kind = watch.Added
	}
	if w.query.GetName() == "" {
		return w.send(kind, message(change.New))
	}
	if w.stirred == nil {
		w.stirred = make(chan struct{}, 1)
		go w.followHealth(w.stream.Context())
	}
	app := w.withHealth(w.stream.Context(), change.New)
	if kind == watch.Modified && proto.Equal(app, w.sent) {
		return nil
	}
	w.shown, w.sent = change.New, app
	return w.send(kind, app)
}

func (w *watcher) send(kind watch.EventType, app *v1alpha1pb.Application) error {
	return w.stream.Send(&v1alpha1pb.ApplicationWatchEvent{Type: new(string(kind)), Application: app})
}

// followHealth outlasts controllers, and the Application's namesakes.
func (w *watcher) followHealth(ctx context.Context) {
	for {
		if app, err := w.backend.Apps.Get(w.query.GetAppNamespace(), w.query.GetName()); err == nil {
			// Without a controller the events just lack the health.
			_ = w.followTree(ctx, app, controllerv1.Detail_DETAIL_HEALTH, func(*v1alpha1pb.ApplicationTree) error {
				select {
				case w.stirred <- struct{}{}:
				default:
				}
				return nil
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
	}
}

// followTree returns nil when the Application is gone.
func (s *Service) followTree(ctx context.Context, app *v1alpha1.Application, detail controllerv1.Detail, show func(*v1alpha1pb.ApplicationTree) error) error {
	return s.controller.Call(ctx, app, func(controller controllerv1.ControllerServiceClient) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		trees, err := controller.WatchTree(ctx, &controllerv1.WatchTreeRequest{Application: controllers.Ref(app), Detail: detail})
		for err == nil {
			var next *controllerv1.WatchTreeResponse
			if next, err = trees.Recv(); err == nil {
				err = show(next.GetTree())
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
}
