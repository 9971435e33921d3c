package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kedge-cd/kedge/internal/live"
)

// restartCase restarts every service but Redis.
func restartCase(ctx context.Context, e *engine, load *workload) (finding, error) {
	from, err := e.mark()
	if err != nil {
		return finding{}, err
	}
	took, err := e.restart(ctx, load)
	if err != nil {
		return finding{}, err
	}
	rendered, _, err := e.renders(ctx)
	if err != nil {
		return finding{}, err
	}
	all, counts, err := e.requestsSince(from)
	writes := 0
	for _, r := range all {
		deployed := r.Namespace != controlNamespace && slices.ContainsFunc(kinds, func(k live.Kind) bool { return k.Resource == r.Resource })
		if deployed && !r.DryRun && !slices.Contains([]string{"get", "list", "watch"}, r.Verb) {
			writes++
		}
	}
	return finding{rendered == 0 && writes == 0, fmt.Sprintf("It took %s, with %d renders, %d writes to deployed objects and %d to Applications.",
		duration(took), rendered, writes, counts["patch applications"])}, err
}

// restart returns the time from the services' start until they have looked at every Application, and are no longer busy.
func (e *engine) restart(ctx context.Context, load *workload) (time.Duration, error) {
	for _, service := range slices.Backward(e.services()) {
		if err := service.Stop(); err != nil {
			return 0, err
		}
	}
	start := time.Now()
	if err := e.kedge.Start(ctx); err != nil {
		return 0, err
	}
	var busy time.Time
	err := e.profiles.during(ctx, "restart", func() error {
		err := until(ctx, "every Application's manifests to be asked for", func() (bool, error) {
			rendered, reused, err := e.renders(ctx)
			return rendered+reused >= len(load.apps), err
		})
		if err == nil {
			_, busy, err = e.quiet(ctx)
		}
		return err
	})
	return busy.Sub(start), err
}
