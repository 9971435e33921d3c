// Package appcontroller keeps clusters equal to what Applications say.
//
// Every event becomes a pass over one Application (pass.go). A pass never waits for Git or for a cluster's
// first listing: it starts what it lacks, and is woken when that is there.
package appcontroller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/kubernetes"

	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/rpc/repoconn"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/internal/trust"
)

// Config is the controller's flags.
type Config struct {
	process.Options
	process.ClusterOptions
	Listen string
	// Advertise is where the API server reaches Listen. Empty finds out.
	Advertise string
	// ApplicationNamespaces and SyncTimeout, if set, win over argocd-cmd-params-cm.
	ApplicationNamespaces []string
	SyncTimeout           string
	Metrics               MetricsOptions
}

// Run works until ctx ends.
func Run(ctx context.Context, config Config) error {
	if _, err := operation.ParseDuration(cmp.Or(config.SyncTimeout, "0")); err != nil {
		return fmt.Errorf("--sync-timeout: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	monitor, err := process.StartMonitor(ctx, config.MetricsListen)
	if err != nil {
		return err
	}
	defer monitor.Close()
	local, err := kube.Config(config.Kubeconfig)
	if err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(local)
	if err != nil {
		return fmt.Errorf("connect to Kubernetes: %w", err)
	}
	store, err := settings.Watch(ctx, client, config.Namespace)
	if err != nil {
		return err
	}
	var material *trust.Material
	if !config.Plaintext {
		if material, err = trust.Maintain(ctx, client, config.Namespace); err != nil {
			return err
		}
	}
	conn, err := repoconn.Dial(config.RepoServer, material)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	listener, err := process.Listen(ctx, "api", config.Listen)
	if err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	c, err := newController(ctx, config, local, repov1.NewRepoServiceClient(conn), newReporter(ctx, client, monitor, config.Metrics))
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	group.Go(func() error { return process.ServeGRPC(ctx, listener, newServer(ctx, c, material)) })
	group.Go(func() error { announce(ctx, config, local, client, listener.Addr()); return nil })
	group.Go(func() error {
		if config.Redis == "" {
			slog.Info("running without Redis: syncs go on, and pushes arrive as refresh annotations or by polling")
		}
		push.Subscribe(ctx, config.Redis, c.revisions.Pushed, c.revisions.LookAll)
		return nil
	})
	group.Go(func() error { c.run(ctx, store); return nil })
	return group.Wait()
}
