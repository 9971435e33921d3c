// Package appsetcontroller turns ApplicationSets into Applications.
//
// Every event becomes a pass over one set (pass.go). A pass runs the generators only if something that they
// read has changed, and otherwise compares the Applications with what they last gave.
package appsetcontroller

import (
	"context"
	"fmt"
	"time"

	"github.com/kedge-cd/kedge/internal/codehost"
	"github.com/kedge-cd/kedge/internal/generate/inputs"
	"github.com/kedge-cd/kedge/internal/generate/update"
	"github.com/kedge-cd/kedge/internal/home"
	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/lease"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/rival"
	"github.com/kedge-cd/kedge/internal/rpc/repoconn"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/trust"
)

// name is that of the field manager, the events' source and the Lease.
const name = "kedge-appset-controller"

// Config is the controller's flags.
type Config struct {
	process.Options
	process.ClusterOptions
	// Params are keys of argocd-cmd-params-cm, and win over it.
	Params map[string]string
	// LeaseDuration is how long the leader can be silent before another replica takes over.
	LeaseDuration time.Duration
	// MetricsLabels are the labels of sets that argocd_appset_labels shows.
	MetricsLabels []string
}

// Run works until ctx ends.
func Run(ctx context.Context, config Config) error {
	if _, err := update.ReadPermissions(config.Params[paramPrefix+"policy"]); err != nil {
		return fmt.Errorf("--policy: %w", err)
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
		if material, err = trust.Mounted(ctx, config.InternalDir); err != nil {
			return err
		}
	}
	conn, err := repoconn.Dial(config.RepoServer, material)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()

	// A replica that stands by is ready, or a rolling update would never end.
	monitor.SetReady(nil)
	election := lease.Election{
		Name: name, Duration: config.LeaseDuration, Listening: config.MetricsListen, Counterpart: rival.AppSetController,
		Unopposed: !paramsOf(config, cluster.Settings.Current()).flag("enable.leader.election", true),
	}
	return election.Lead(ctx, cluster, func(ctx context.Context, cluster *home.Cluster) {
		registry, end := monitor.Term()
		defer end()
		clients := &inputs.Clients{
			Repo: repov1.NewRepoServiceClient(conn), Kube: cluster.Typed, Dynamic: cluster.Dynamic, Hosts: codehost.New(), Namespace: config.Namespace,
		}
		c := newController(ctx, config, cluster.Live, clients, newReporter(kube.Events(ctx, cluster.Typed, name), monitor, registry))
		go push.Subscribe(ctx, config.RedisServer(), c.pushed, c.expireAll)
		c.run(ctx, cluster.Settings)
	})
}
