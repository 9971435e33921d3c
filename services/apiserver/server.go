// Package apiserver is Kedge's public port: Argo CD's API, Kedge's additions to it, signing in, and webhooks.
package apiserver

import (
	"context"
	"crypto/tls"
	"log/slog"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/discovery"

	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/redisconn"
	"github.com/kedge-cd/kedge/internal/rpc/repoconn"
	"github.com/kedge-cd/kedge/internal/trust"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/backend"
	"github.com/kedge-cd/kedge/services/apiserver/internal/port"
)

// Config is the API server's flags.
type Config struct {
	process.Options
	process.ClusterOptions
	Listen string
	// DexServer is HOST:PORT of `kedge-api-server dex`.
	DexServer string
	// Insecure, RootPath and ApplicationNamespaces, if set, win over argocd-cmd-params-cm.
	Insecure              bool
	RootPath              string
	ApplicationNamespaces []string
}

// server is what the services are wired with.
type server struct {
	config  Config
	backend *backend.Backend
	guard   *access.Guard
	port    *port.Port
}

// Run serves until ctx ends.
func Run(ctx context.Context, config Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	local, err := kube.Config(config.Kubeconfig)
	if err != nil {
		return err
	}
	registry := process.NewRegistry()
	options := backend.Options{Namespace: config.Namespace, ApplicationNamespaces: config.ApplicationNamespaces, Config: local, Metrics: registry}
	if !config.Plaintext {
		options.Trust = trust.MountedLater(ctx, config.InternalDir)
	}
	conn, err := repoconn.Dial(config.RepoServer, options.Trust)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	options.RepoServer = conn
	if config.Redis != "" {
		options.Redis = redisconn.New(config.RedisServer())
		defer func() { _ = options.Redis.Close() }()
	}
	b, err := backend.Start(ctx, options)
	if err != nil {
		return err
	}

	s := &server{config: config, backend: b, guard: &access.Guard{Secrets: b.Secrets, Frozen: b.ArgoCD.Fence, Log: slog.Default()}}
	s.port = port.New(ctx, port.Options{
		Intercept: s.guard.Intercept, Settings: b.Settings, RootPath: config.RootPath, Metrics: registry,
		Refused: func(ctx context.Context, route string, err error) { s.guard.Record(ctx, route, nil, err) },
	})
	if err := s.register(ctx); err != nil {
		return err
	}
	fenced, err := discovery.NewDiscoveryClientForConfig(kube.Fenced(local, b.ArgoCD.Fence))
	if err != nil {
		return err
	}
	pushes := newRelay(&refresher{api: fenced.RESTClient(), namespace: config.Namespace, settings: b.Settings, controllerOf: b.ControllerOf})
	pushes.redis = b.Redis
	s.port.Handle("/api/webhook", postOnly(newWebhookHandler(b.Settings, pushes.queue, registry)))

	tlsConfig, err := s.tlsConfig(ctx)
	if err != nil {
		return err
	}
	listener, err := process.Listen(ctx, "api", config.Listen)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { pushes.run(ctx); return nil })
	group.Go(func() error { return process.ServeMetrics(ctx, config.MetricsListen, registry) })
	group.Go(func() error { return s.port.Serve(ctx, listener, tlsConfig) })
	return group.Wait()
}

// tlsConfig is nil for a port without TLS.
func (s *server) tlsConfig(ctx context.Context) (*tls.Config, error) {
	if s.config.Plaintext || s.config.Insecure || s.backend.Settings().Params()["server.insecure"] == "true" {
		return nil, nil
	}
	certificate := &serverCertificate{secrets: s.backend.Kube.CoreV1().Secrets(s.config.Namespace), namespace: s.config.Namespace}
	snapshot := s.backend.Settings()
	if err := certificate.update(ctx, snapshot); err != nil {
		return nil, err
	}
	go certificate.follow(ctx, s.backend.Store, snapshot)
	return certificate.tlsConfig(), nil
}
