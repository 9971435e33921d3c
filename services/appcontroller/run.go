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
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kedge-cd/kedge/internal/home"
	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/rpc/repoconn"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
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
	// LeaseDuration is how long a replica can be silent before others take its work.
	LeaseDuration time.Duration
	// SplitAbove is the most Applications that a cluster can have and still go to one replica whole.
	SplitAbove int
}

// Run works until ctx ends.
func Run(ctx context.Context, config Config) error {
	if _, err := operation.ParseDuration(cmp.Or(config.SyncTimeout, "0")); err != nil {
		return fmt.Errorf("--sync-timeout: %w", err)
	}
	if config.SplitAbove < 0 {
		return errors.New("--split-above is negative")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	monitor, err := process.StartMonitor(ctx, config.MetricsListen)
	if err != nil {
		return err
	}
	defer monitor.Close()
	cluster, err := home.Connect(ctx, config.ClusterOptions)
	if err != nil {
		return err
	}
	var material *trust.Material
	if !config.Plaintext {
		if material, err = trust.Maintain(ctx, cluster.Typed, config.Namespace); err != nil {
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
	defer listener.Close()
	team, err := newTeam(ctx, config, cluster, material, listener.Addr())
	if err != nil {
		return err
	}
	fenced, err := cluster.Fenced(team.replica.Fence)
	if err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	report := newReporter(kube.Events(ctx, fenced.Typed, "kedge-application-controller"), monitor, config.Metrics)
	c := newController(ctx, config, cluster.Config, fenced.Live, repov1.NewRepoServiceClient(conn), report, team)
	group.Go(func() error { return process.ServeGRPC(ctx, listener, newServer(ctx, c, material)) })
	group.Go(func() error { return team.run(ctx, c) })
	group.Go(func() error {
		if config.Redis == "" {
			slog.Info("running without Redis: syncs go on, and pushes arrive as refresh annotations or by polling")
		}
		push.Subscribe(ctx, config.RedisServer(), c.revisions.Pushed, c.revisions.LookAll)
		return nil
	})
	group.Go(func() error { c.run(ctx, cluster.Settings); return nil })
	return group.Wait()
}
