package process

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/kedge-cd/kedge/internal/heap"
	"github.com/kedge-cd/kedge/internal/params"
)

// Main parses the command line, sets up logs and traces, and calls run with a context that ends on
// SIGINT or SIGTERM. It exits with 2 for a wrong command line, and 1 if run fails.
func Main(flags *pflag.FlagSet, opts *Options, run func(context.Context) error) {
	var logger *slog.Logger
	var flush func()
	err := Parse(flags, os.Args[1:], os.LookupEnv)
	unusable := params.Fill(flags, opts.ParamsDir)
	if err == nil {
		logger, err = newLogger(os.Stderr, opts)
	}
	if err == nil {
		flush, err = startTraces(context.Background(), opts.Traces)
	}
	if err == nil {
		err = opts.RedisServer().Check()
	}
	if errors.Is(err, pflag.ErrHelp) {
		return
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", flags.Name(), err)
		os.Exit(2)
	}
	slog.SetDefault(logger)
	for _, problem := range unusable {
		slog.Warn("a setting cannot be used", "error", problem)
	}

	heap.GiveBack()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	// A second signal ends a shutdown that hangs.
	context.AfterFunc(ctx, stop)
	if err = serveProfiles(ctx, opts.ProfileListen); err == nil {
		err = run(ctx)
	}
	if flush(); err != nil && (ctx.Err() == nil || !errors.Is(err, context.Canceled)) {
		slog.Error("stopped", "error", err)
		os.Exit(1)
	}
}

func program() string { return filepath.Base(os.Args[0]) }
