// Command kedge-application-controller compares Applications with their clusters, and syncs them.
package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/kedge-cd/kedge/internal/lease"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/services/appcontroller"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == "redis-password" {
		os.Args = append(os.Args[:1], os.Args[2:]...)
		passwordMain()
		return
	}

	var config appcontroller.Config
	flags := pflag.NewFlagSet("kedge-application-controller", pflag.ContinueOnError)
	config.Options.Bind(flags, ":8082")
	config.ClusterOptions.Bind(flags)
	flags.StringVar(&config.Listen, "listen", ":8086", "address of the gRPC API; port 0 picks a free one")
	flags.StringVar(&config.Advertise, "advertise", "", "HOST:PORT at which the API server and other replicas reach --listen; by default this host's own address")
	flags.StringSliceVar(&config.ApplicationNamespaces, "application-namespaces", nil,
		"more namespaces that may hold Applications, as globs or /regular expressions/")
	flags.StringVar(&config.SyncTimeout, "sync-timeout", "", "terminate a sync after this many seconds, or a duration such as 30m; 0 for never")
	lease.BindDuration(flags, &config.LeaseDuration)
	flags.IntVar(&config.SplitAbove, "split-above", 100, "let replicas split a cluster that has more Applications than this")
	flags.StringSliceVar(&config.Metrics.ApplicationLabels, "metrics-application-labels", nil, "labels of Applications to show in argocd_app_labels")
	flags.StringSliceVar(&config.Metrics.ApplicationConditions, "metrics-application-conditions", nil, "types of condition to show in argocd_app_condition")
	flags.StringSliceVar(&config.Metrics.ClusterLabels, "metrics-cluster-labels", nil, "labels of clusters to show in argocd_cluster_labels")
	process.Main(flags, &config.Options, func(ctx context.Context) error {
		klog.SetSlogLogger(slog.Default())
		return appcontroller.Run(ctx, config)
	})
}
