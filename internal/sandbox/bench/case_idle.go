package main

import (
	"context"
	"fmt"
	"time"
)

const (
	// idlePeriod is an eighth of the default, so that the case is short. The cost of polling is eight times as high.
	idlePeriod = 15 * time.Second
	idlePolls  = 3
)

// idleCase watches an engine that polls, and finds nothing.
func idleCase(ctx context.Context, e *engine, _ *workload) (finding, error) {
	poll := func(period string) error {
		err := e.kedge.Configure(ctx, map[string]string{"timeout.reconciliation": period, "timeout.reconciliation.jitter": "0s"})
		if err == nil {
			_, _, err = e.quiet(ctx)
		}
		return err
	}
	// The first poll also gives each Application the revision of commits that left it alone.
	first := e.git.Requests().RefLookups
	if err := poll(idlePeriod.String()); err != nil {
		return finding{}, err
	}
	err := until(ctx, "a poll", func() (bool, error) { return e.git.Requests().RefLookups > first, nil })
	if err == nil {
		_, _, err = e.quiet(ctx)
	}
	if err != nil {
		return finding{}, err
	}
	var share float64
	var lookups int
	if err := e.profiles.during(ctx, "idle", func() error {
		before, asked := e.usage(), e.git.Requests().RefLookups
		err := sleep(ctx, idlePolls*idlePeriod)
		share, lookups = e.usage().since(before).total().cpu.Seconds()/(idlePolls*idlePeriod).Seconds(), e.git.Requests().RefLookups-asked
		return err
	}); err != nil {
		return finding{}, err
	}
	return finding{lookups == idlePolls && share < 0.02,
		fmt.Sprintf("%d ref lookups in %d periods of %s, and %.1f%% of a core.", lookups, idlePolls, duration(idlePeriod), 100*share)}, poll(noPolling)
}
