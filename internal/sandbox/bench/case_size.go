package main

import (
	"context"
	"fmt"
	"os"
)

// sizeCase runs the workload at a tenth of its size and at ten times, and plots the three.
func (b *bench) sizeCase(ctx context.Context) (finding, error) {
	at := func(count int) (f *figures, _ error) {
		err := b.withKedge(ctx, fmt.Sprint(count), func(e *engine) error {
			load, err := e.newWorkload("app", count)
			if err == nil {
				f, err = e.measure(ctx, load)
			}
			if err == nil {
				f.restart, err = e.restart(ctx, load)
			}
			return err
		})
		if err == nil {
			f.floor, err = floor(ctx, count)
		}
		return f, err
	}
	small, err := at(max(b.apps/10, fewestApps))
	if err != nil {
		return finding{}, err
	}
	large, err := at(10 * b.apps)
	if err != nil {
		return finding{}, err
	}
	usual := b.kedge
	usual.floor = b.floor
	b.sizes = []*figures{small, usual, large}
	if b.plot != "" {
		err = os.WriteFile(b.plot, plot(b.sizes), 0o644)
	}
	bootstrap, restart, push := large.bootstrap.Seconds()/usual.bootstrap.Seconds(), large.restart.Seconds()/usual.restart.Seconds(), large.push.Seconds()/usual.push.Seconds()
	memory := float64(large.memory.total().memory) / float64(usual.memory.total().memory)
	return finding{max(bootstrap, memory, restart) <= 12 && push < 2, fmt.Sprintf(
		"Bootstrap %.1f times (its floor %.1f times), memory %.1f times, restart %.1f times, and a push %.1f times.",
		bootstrap, large.floor.Seconds()/usual.floor.Seconds(), memory, restart, push)}, err
}
