package queue

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

// recorder runs each key until it is released.
type recorder struct {
	mu      sync.Mutex
	started []string
	release chan struct{}
}

func start(t *testing.T, width int) (*Queue[string], *recorder) {
	r := &recorder{release: make(chan struct{})}
	return New(t.Context(), width, func(ctx context.Context, key string) {
		r.mu.Lock()
		r.started = append(r.started, key)
		r.mu.Unlock()
		select {
		case <-r.release:
		case <-ctx.Done():
		}
	}), r
}

func (r *recorder) want(t *testing.T, keys ...string) {
	t.Helper()
	synctest.Wait()
	if !slices.Equal(r.started, keys) {
		t.Fatalf("started %v, want %v", r.started, keys)
	}
}

func TestUrgentWorkGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, r := start(t, 1)
		q.Add("busy", "", Periodic)
		q.Add("poll", "", Periodic)
		q.Add("promoted", "", Periodic)
		q.Add("drift", "", Change)
		q.Add("promoted", "", Change)
		for range 3 {
			r.release <- struct{}{}
		}
		r.want(t, "busy", "drift", "promoted", "poll")
	})
}

func TestAdditionsDuringARunGiveOneMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, r := start(t, 4)
		for range 3 {
			q.Add("a", "", Change)
		}
		r.want(t, "a")
		r.release <- struct{}{}
		r.release <- struct{}{}
		r.want(t, "a", "a")
	})
}

func TestAFullLaneHoldsUpNeitherOthersNorUsers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, r := start(t, 1)
		q.Add("hanging", "slow", Change)
		q.Add("behind", "slow", Change)
		r.want(t, "hanging")
		q.Add("elsewhere", "fast", Periodic)
		r.want(t, "hanging", "elsewhere")
		q.Add("asked", "slow", User)
		r.want(t, "hanging", "elsewhere", "asked")
	})
}

func TestNarrowPeriodicWorkLeavesRoomForChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, r := start(t, 4)
		q.NarrowPeriodic()
		q.Add("poll", "", Periodic)
		q.Add("next poll", "", Periodic)
		r.want(t, "poll")
		q.Add("push", "", Change)
		r.want(t, "poll", "push")
		r.release <- struct{}{}
		r.release <- struct{}{}
		r.want(t, "poll", "push", "next poll")
	})
}
