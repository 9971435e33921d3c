// Package apiserver is Kedge's public port: Argo CD's API, Kedge's additions to it, signing in, and webhooks.
package apiserver

import (
	"context"
	"crypto/tls"
	"log/slog"

	"k8s.io/client-go/discovery"

	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/metrics"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/redisconn"
	"github.com/kedge-cd/kedge/internal/rpc/repoconn"
	"github.com/kedge-cd/kedge/internal/trust"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/backend"
	"github.com/kedge-cd/kedge/services/apiserver/internal/port"
	"github.com/kedge-cd/kedge/services/apiserver/internal/version"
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

var infoMetric = metrics.Gauge("argocd_info", "The release of Argo CD whose API is served.", "version")

// Run serves until its context ends.
func Run(serving context.Context, config Config) error {
	monitor, err := process.StartMonitor(serving, config.MetricsListen)
	if err != nil {
		return err
	}
	defer monitor.Close()
	// What requests depend on outlives the port, so that those that run at a stop can finish.
	ctx, cancel := context.WithCancel(context.WithoutCancel(serving))
	defer cancel()
	started := context.AfterFunc(serving, cancel)
	local, err := kube.Config(config.Kubeconfig)
	if err != nil {
		return err
	}
	monitor.MustRegister(metrics.Collector(func(s *metrics.Scrape) { s.Add(infoMetric, 1, version.API) }))
	options := backend.Options{Namespace: config.Namespace, ApplicationNamespaces: config.ApplicationNamespaces, Config: local, Metrics: monitor}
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
	s.port = port.New(serving, port.Options{
		Intercept: s.guard.Intercept, Settings: b.Settings, RootPath: config.RootPath, Metrics: monitor,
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
	s.port.Handle("/api/webhook", postOnly(newWebhookHandler(b.Settings, pushes.queue, monitor)))

	tlsConfig, err := s.tlsConfig(ctx)
	if err != nil {
		return err
	}
	listener, err := process.Listen(ctx, "api", config.Listen)
	if err != nil {
		return err
	}
	started()
	monitor.CheckReady(b.Listed)
	defer pushes.start(ctx)()
	return s.port.Serve(serving, listener, tlsConfig)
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
	config := certificate.tlsConfig()
	narrowTLS(config, snapshot.Params())
	return config, nil
}
