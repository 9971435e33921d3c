package process

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"
)

// Main parses the command line, sets up the default logger, and calls run with a context that ends on
// SIGINT or SIGTERM. It exits with 2 for a wrong command line, and 1 if run fails.
func Main(flags *pflag.FlagSet, opts *Options, run func(context.Context) error) {
	var level slog.Level
	err := Parse(flags, os.Args[1:], os.LookupEnv)
	if err == nil && level.UnmarshalText([]byte(opts.LogLevel)) != nil {
		err = fmt.Errorf("--log-level is %q: use debug, info, warn or error", opts.LogLevel)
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
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})))

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	// A second signal ends a shutdown that hangs.
	context.AfterFunc(ctx, stop)
	if err := run(ctx); err != nil && (ctx.Err() == nil || !errors.Is(err, context.Canceled)) {
		slog.Error("stopped", "error", err)
		os.Exit(1)
	}
}
