package reposerver

import (
	"context"
	"errors"
	"log/slog"
	"path"
	"runtime/debug"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/metrics"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
)

// newInterceptor gives each error its code, and measures calls.
func newInterceptor(registry prometheus.Registerer) grpc.UnaryServerInterceptor {
	durations := promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "kedge_repo_call_duration_seconds", Help: "Time that calls to the repo server took.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
	}, []string{"method", "code"})
	pending := metrics.NewRecent(registry, prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "argocd_repo_pending_request_total", Help: "Calls that are being served, by repository.",
	}, []string{"repo"}))
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		start, method := time.Now(), path.Base(info.FullMethod)
		if address := repositoryOf(req).GetUrl(); address != "" {
			calls := pending.With(address)
			calls.Inc()
			defer calls.Dec()
		}
		resp, err := survive(ctx, req, handler)
		if err = toStatus(ctx, err); err != nil {
			// The caller shows it to the user; here it would be repeated at each poll.
			slog.Debug("call failed", "method", method, "error", err)
		}
		durations.WithLabelValues(method, status.Code(err).String()).Observe(time.Since(start).Seconds())
		return resp, err
	}
}

// repositoryOf gives the first that a request names, or nil.
func repositoryOf(request any) *repov1.Repository {
	switch request := request.(type) {
	case interface{ GetRepository() *repov1.Repository }:
		return request.GetRepository()
	case interface{ GetSource() *repov1.Source }:
		return request.GetSource().GetRepository()
	case interface{ GetSources() []*repov1.Source }:
		if sources := request.GetSources(); len(sources) > 0 {
			return sources[0].GetRepository()
		}
	}
	return nil
}

// survive fails only the call that panics: the API's users choose the hosts and archives that are read here.
func survive(ctx context.Context, req any, handler grpc.UnaryHandler) (_ any, err error) {
	defer func() {
		if recover() != nil {
			slog.Error("a call panicked", "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "internal error: the repo server's log has the cause")
		}
	}()
	return handler(ctx, req)
}

// toStatus keeps UNAVAILABLE for the repo server itself, so that a caller can tell it from a Git host that is down.
func toStatus(ctx context.Context, err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	if _, invalid := errors.AsType[*source.InvalidError](err); invalid {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	return status.Error(codes.Unknown, err.Error())
}
