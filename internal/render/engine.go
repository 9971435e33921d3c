// Package render turns an Application's sources into Kubernetes objects.
//
// It records what each render asks for: files, listings, variables, capabilities, settings and remote inputs.
// The result is stored under the answers, so it is reused for as long as they stay the same.
package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/kedge-cd/kedge/internal/cache"
	"github.com/kedge-cd/kedge/internal/render/worker"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
)

// What a Config's zero values stand for.
const (
	DefaultTimeout           = 90 * time.Second
	DefaultHelmTimeout       = 20 * time.Second
	DefaultMaxMemory         = 1 << 30
	DefaultMaxDirectoryBytes = 10_000_000
)

// Sources gives access to repositories, charts and artifacts.
type Sources interface {
	Resolve(ctx context.Context, repo *repov1.Repository, targets []*repov1.Target) ([]*repov1.Resolution, error)
	// Tree opens a resolved revision. The tree is not used after ctx ends.
	Tree(ctx context.Context, repo *repov1.Repository, chart, revision string) (source.Tree, error)
}

// Config sets up an Engine. Only Sources is required.
type Config struct {
	Sources Sources
	// Cache stays the caller's to close. Without one, results are kept in memory.
	Cache   *cache.Cache
	Plugins Plugins
	// MayDownload, if set, is asked before a file is downloaded. Its error fails the render.
	MayDownload func(address string) error
	// Workers is how many renders run at once; by default one for each processor, from 2 to 4.
	// As many again may be busy with renders that have turned out to be slow.
	Workers int
	// Timeout is the processor time that one source may take.
	Timeout time.Duration
	// HelmTimeout takes its place for a Helm source, which never needs as long. By default it is no more than Timeout.
	HelmTimeout time.Duration
	// MaxMemory is the number of bytes that one worker may use.
	MaxMemory int64
	// MaxDirectoryBytes bounds the plain files of a Directory source together (SRC-11).
	MaxDirectoryBytes int64
	Registerer        prometheus.Registerer
}

// Engine renders sources. It is safe for concurrent use.
type Engine struct {
	config  Config
	pool    *worker.Pool
	flights *flights
	renders *prometheus.CounterVec
}

// ServeIfWorker must be called first in main, and in TestMain, of a program that makes an Engine.
// It returns at once, unless an Engine started this process as a worker: then it never returns.
func ServeIfWorker() { worker.ServeIfWorker() }

// New returns an Engine, which starts workers as it needs them.
func New(config Config) (*Engine, error) {
	if config.Sources == nil {
		return nil, errors.New("render: Config.Sources is required")
	}
	if config.Workers < 0 || config.Timeout < 0 || config.HelmTimeout < 0 || config.MaxMemory < 0 || config.MaxDirectoryBytes < 0 {
		return nil, errors.New("the number of render workers and their limits cannot be negative")
	}
	config.Workers = cmp.Or(config.Workers, min(max(runtime.GOMAXPROCS(0), 2), 4))
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	config.HelmTimeout = cmp.Or(config.HelmTimeout, min(config.Timeout, DefaultHelmTimeout))
	config.MaxMemory = cmp.Or(config.MaxMemory, DefaultMaxMemory)
	config.MaxDirectoryBytes = cmp.Or(config.MaxDirectoryBytes, DefaultMaxDirectoryBytes)
	if config.Cache == nil {
		config.Cache = cache.New("", nil)
	}
	pool, err := worker.NewPool(config.Workers, config.MaxMemory)
	if err != nil {
		return nil, err
	}
	renders := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "kedge_repo_renders_total",
		Help: "Sources that were asked for, by whether they were rendered, reused or failed.",
	}, []string{"result"})
	for _, result := range []string{"rendered", "reused", "failed"} {
		renders.WithLabelValues(result)
	}
	waits := prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "argocd_repo_parallelism_wait_duration_seconds", Help: "Time that renders waited for a worker.",
		Buckets: []float64{0.1, 0.25, 0.5, 1, 2, 4, 10, 20, 60, 120},
	})
	pool.Waited = func(wait time.Duration) { waits.Observe(wait.Seconds()) }
	if config.Registerer != nil {
		if err := errors.Join(config.Registerer.Register(renders), config.Registerer.Register(waits)); err != nil {
			return nil, fmt.Errorf("register render metrics: %w", err)
		}
	}
	return &Engine{config: config, pool: pool, flights: newFlights(), renders: renders}, nil
}

// Close fails the renders that are running, and ends the workers.
func (e *Engine) Close() {
	e.flights.close()
	e.pool.Close()
}

// Render gives the objects of each source. An error is a *source.InvalidError if waiting cannot fix it.
// Equal requests that overlap share one response, so the caller must not change it.
func (e *Engine) Render(ctx context.Context, req *repov1.RenderRequest) (*repov1.RenderResponse, error) {
	response, joined, err := e.flights.do(ctx, req, e.renderAll)
	switch {
	case joined && err == nil:
		e.count("reused", len(slices.DeleteFunc(slices.Clone(response.GetSources()), func(r *repov1.Rendered) bool { return r.GetType() == "" })))
	case err != nil && ctx.Err() == nil:
		e.count("failed", 1)
	}
	return response, err
}

func (e *Engine) count(result string, n int) { e.renders.WithLabelValues(result).Add(float64(n)) }

func (e *Engine) renderAll(ctx context.Context, f *flight) (*repov1.RenderResponse, error) {
	req, err := newRequest(e, f)
	if err != nil {
		return nil, err
	}
	response := &repov1.RenderResponse{Sources: make([]*repov1.Rendered, len(req.members))}
	errs := make([]error, len(req.members))
	var wg sync.WaitGroup
	for i, m := range req.members {
		wg.Go(func() { response.Sources[i], errs[i] = req.render(ctx, m) })
	}
	wg.Wait()
	for i, m := range req.members {
		if errs[i] != nil {
			return nil, req.blame(i, errs[i])
		}
		m.reportReads(response.Sources[i])
	}
	return response, nil
}
