package main

import (
	"context"
	"log/slog"

	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/kedge-cd/kedge/internal/dex"
	"github.com/kedge-cd/kedge/internal/process"
)

// dexMain is `kedge-api-server dex`, which runs beside the dex program and keeps it on the present dex.config.
func dexMain() {
	var config dex.Config
	flags := pflag.NewFlagSet("kedge-api-server dex", pflag.ContinueOnError)
	config.Options.Bind(flags, ":5558")
	config.ClusterOptions.Bind(flags)
	_, _ = flags.MarkHidden("redis"), flags.MarkHidden("repo-server")
	flags.StringVar(&config.Listen, "listen", ":5556", "address at which the API server reaches Dex")
	flags.StringVar(&config.ProbeListen, "probe-listen", "", "address of /healthz and /readyz, which answer even while Dex has no connector")
	flags.StringVar(&config.Program, "dex", "dex", "Dex's program")
	process.Main(flags, &config.Options, func(ctx context.Context) error {
		klog.SetSlogLogger(slog.Default())
		return dex.Run(ctx, config)
	})
}
