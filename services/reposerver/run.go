// Package reposerver resolves revisions and renders manifests for the other services, over gRPC.
package reposerver

import (
	"context"
	"fmt"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"

	"github.com/kedge-cd/kedge/internal/cache"
	"github.com/kedge-cd/kedge/internal/plugin"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/render"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source/fetch"
	"github.com/kedge-cd/kedge/internal/trust"
)

const (
	// A reply needs no limit of its own: a render's output has one.
	maxRequestSize  = 128 << 20
	minPingInterval = 5 * time.Second
)

// Config sets up the repo server. A limit of zero means its default; sizes are in bytes.
type Config struct {
	process.Options
	Listen string

	// CacheDir may be shared with other repo servers. Empty means a folder in the user's cache directory.
	CacheDir     string
	CacheSize    int64
	MaxFileSize  int64
	MaxFetchSize int64
	// NoSubmodules shows each submodule as an empty folder.
	NoSubmodules bool
	// NoGPG ignores the projects' signature policies.
	NoGPG bool

	Workers           int
	RenderTimeout     time.Duration
	HelmTimeout       time.Duration
	RenderMemory      int64
	MaxDirectoryBytes int64

	// PluginDir holds the sockets of the plugins' sidecars. It need not exist.
	PluginDir string
	// PluginRequire names plugins without which no source's type is detected.
	PluginRequire []string
	// PluginExclude holds globs of paths that plugins do not get.
	PluginExclude []string
}

// Run serves until ctx ends. The program's main must have begun with render.ServeIfWorker.
func Run(ctx context.Context, config Config) error {
	monitor, err := process.StartMonitor(ctx, config.MetricsListen)
	if err != nil {
		return err
	}
	defer monitor.Close()
	dir, release, err := cacheDir(config.CacheDir)
	if err != nil {
		return fmt.Errorf("make the cache's folder (--cache-dir): %w", err)
	}
	defer release()
	key, options, err := secure(ctx, config, dir)
	if err != nil {
		return err
	}

	plugins, err := plugin.NewClient(plugin.ClientConfig{SocketDir: config.PluginDir, Required: config.PluginRequire, Exclude: config.PluginExclude})
	if err != nil {
		return err
	}

	sources, err := fetch.New(fetch.Config{
		Dir: dir, CacheSize: config.CacheSize, MaxFileSize: config.MaxFileSize, MaxFetchSize: config.MaxFetchSize,
		NoSubmodules: config.NoSubmodules, Metrics: monitor,
	})
	if err != nil {
		return err
	}
	defer func() { _ = sources.Close() }()
	results := cache.New(config.Redis, key)
	defer results.Close()
	engine, err := render.New(render.Config{
		Sources: withUploads{sources}, Cache: results, Plugins: plugins, Registerer: monitor, Workers: config.Workers, Timeout: config.RenderTimeout,
		HelmTimeout: config.HelmTimeout, MaxMemory: config.RenderMemory, MaxDirectoryBytes: config.MaxDirectoryBytes,
	})
	if err != nil {
		return err
	}
	defer engine.Close()

	server := grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(maxRequestSize),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: minPingInterval, PermitWithoutStream: true}),
		grpc.UnaryInterceptor(newInterceptor(monitor)),
		grpc.StatsHandler(otelgrpc.NewServerHandler()),
	)...)
	repos := &service{sources: sources, engine: engine, noGPG: config.NoGPG}
	repov1.RegisterRepoServiceServer(server, repos)
	repov1.RegisterBrowseServiceServer(server, &browser{repos: repos, plugins: plugins, dir: dir})
	listener, err := process.Listen(ctx, "grpc", config.Listen)
	if err != nil {
		return err
	}
	monitor.SetReady(nil)
	return process.ServeGRPC(ctx, listener, server)
}

// secure returns the key that seals entries in Redis, and the options that turn on mutual TLS.
func secure(ctx context.Context, config Config, dir string) ([]byte, []grpc.ServerOption, error) {
	if config.Plaintext {
		key, err := localKey(dir)
		if err != nil {
			return nil, nil, fmt.Errorf("keep the cache's key: %w", err)
		}
		return key, nil, nil
	}
	material, err := trust.Mounted(ctx, config.InternalDir)
	if err != nil {
		return nil, nil, err
	}
	return material.CacheKey(), []grpc.ServerOption{grpc.Creds(material.ServerCredentials())}, nil
}
