// Package appsetcontroller turns ApplicationSets into Applications.
//
// Every event becomes a pass over one set (pass.go). A pass runs the generators only if something that they
// read has changed, and otherwise compares the Applications with what they last gave.
package appsetcontroller

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/kedge-cd/kedge/internal/codehost"
	"github.com/kedge-cd/kedge/internal/generate/inputs"
	"github.com/kedge-cd/kedge/internal/generate/update"
	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/lease"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/rpc/repoconn"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/settings"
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
	local, err := kube.Config(config.Kubeconfig)
	if err != nil {
		return err
	}
	client, clientErr := kubernetes.NewForConfig(local)
	untyped, untypedErr := dynamic.NewForConfig(local)
	home, homeErr := live.NewClient(local)
	if err := errors.Join(clientErr, untypedErr, homeErr); err != nil {
		return fmt.Errorf("connect to Kubernetes: %w", err)
	}
	store, err := settings.Watch(ctx, client, config.Namespace)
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

	work := func(ctx context.Context) {
		clients := &inputs.Clients{Repo: repov1.NewRepoServiceClient(conn), Kube: client, Dynamic: untyped, Hosts: codehost.New(), Namespace: config.Namespace}
		c := newController(ctx, config, home, clients, newReporter(ctx, client, monitor))
		go push.Subscribe(ctx, config.Redis, c.pushed, c.expireAll)
		c.run(ctx, store)
	}
	if paramsOf(config, store.Current()).flag("enable.leader.election", false) {
		// A replica that stands by is ready, or a rolling update would never end.
		monitor.SetReady(nil)
		return lease.Lead(ctx, client, config.Namespace, name, work)
	}
	work(ctx)
	return nil
}
