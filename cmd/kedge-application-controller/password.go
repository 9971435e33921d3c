package main

import (
	"context"

	"github.com/spf13/pflag"
	"k8s.io/client-go/kubernetes"

	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/trust"
)

// passwordMain is `kedge-application-controller redis-password`, which makes the bundled Redis's password, and exits.
func passwordMain() {
	var cluster process.ClusterOptions
	var options process.Options
	flags := pflag.NewFlagSet("kedge-application-controller redis-password", pflag.ContinueOnError)
	cluster.Bind(flags)
	_ = flags.MarkHidden("repo-server")
	flags.StringVar(&options.LogLevel, "log-level", "info", "debug, info, warn or error")
	process.Main(flags, &options, func(ctx context.Context) error {
		config, err := kube.Config(cluster.Kubeconfig)
		if err != nil {
			return err
		}
		client, err := kubernetes.NewForConfig(config)
		if err != nil {
			return err
		}
		return trust.EnsureRedisPassword(ctx, client, cluster.Namespace)
	})
}
