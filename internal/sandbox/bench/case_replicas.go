package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/kedge-cd/kedge/internal/sandbox"
)

// replicasCase adds two controllers, and counts the Applications that each of the three reports.
func replicasCase(ctx context.Context, e *engine, load *workload) (finding, error) {
	controllers, start := []*sandbox.Service{e.kedge.Controller}, time.Now()
	for range 2 {
		replica, err := e.kedge.Replica(e.kedge.Controller)
		if err == nil {
			err = replica.Start(ctx)
		}
		if err != nil {
			return finding{}, err
		}
		controllers = append(controllers, replica)
	}
	// An earlier case may have added an Application.
	held, total := make([]int, len(controllers)), e.fleet.count()
	var busy time.Time
	err := until(ctx, "three controllers to hold all Applications between them", func() (bool, error) {
		last := slices.Clone(held)
		if _, at, err := e.quiet(ctx); err != nil {
			return false, err
		} else if slices.Min(last) == 0 {
			busy = at
		}
		for i, controller := range controllers {
			page, err := fetch(ctx, http.MethodGet, "http://"+controller.MetricsAddress+"/metrics", "", nil)
			if err != nil {
				return false, err
			}
			held[i] = bytes.Count(page, []byte("\nargocd_app_info{"))
		}
		return slices.Equal(held, last) && slices.Min(held) > 0 && held[0]+held[1]+held[2] == total, nil
	})
	if err != nil {
		return finding{}, fmt.Errorf("%w: they hold %v", err, held)
	}
	third := float64(total) / 3
	return finding{float64(slices.Max(held)) < 1.2*third && float64(slices.Min(held)) > 0.8*third,
		fmt.Sprintf("They hold %d, %d and %d, after %s.", held[0], held[1], held[2], duration(busy.Sub(start)))}, e.verify(ctx, load.apps)
}
