// Command kedge-notifications turns changes of Applications into messages.
package main

import (
	"context"
	"log/slog"

	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/services/notifications"
)

func main() {
	var config notifications.Config
	flags := pflag.NewFlagSet("kedge-notifications", pflag.ContinueOnError)
	config.Options.Bind(flags, ":9001")
	config.ClusterOptions.Bind(flags)
	flags.StringSliceVar(&config.ApplicationNamespaces, "application-namespaces", nil,
		"more namespaces that may hold Applications, as globs or /regular expressions/; wins over application.namespaces of argocd-cmd-params-cm")
	flags.StringVar(&config.AppLabelSelector, "app-label-selector", "", "send messages only about Applications with these labels")
	flags.BoolVar(&config.SelfService, "self-service-notification-enabled", false,
		"also read the ConfigMap and the Secret in an Application's own namespace")
	process.Main(flags, &config.Options, func(ctx context.Context) error {
		klog.SetSlogLogger(slog.Default())
		return notifications.Run(ctx, config)
	})
}
