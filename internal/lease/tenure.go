package lease

import (
	"context"
	"sync"
	"time"
)

// tenure is how long a Lease lets its holder write, by the holder's own clock.
type tenure struct {
	mu sync.Mutex
	// since is when the present run of renewals without a lapse began.
	since, until time.Time
	// extended, if anyone waits, is closed by the next renewal.
	extended chan struct{}
}

// extend records a renewal. Others count the duration from when they see it, which is after it was sent. The
// last quarter is left for writes that are on their way.
func (t *tenure) extend(sent time.Time, duration time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.holds() {
		t.since = time.Now()
	}
	if t.until = sent.Add(duration * 3 / 4); t.extended != nil {
		close(t.extended)
		t.extended = nil
	}
}

func (t *tenure) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.until = time.Time{}
}

// holds asks both clocks: the monotonic one stands still while a machine is suspended.
func (t *tenure) holds() bool {
	now := time.Now()
	return now.Before(t.until) && now.Round(0).Before(t.until.Round(0))
}

// heldFor is how long it has held without a lapse.
func (t *tenure) heldFor() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.holds() {
		return 0
	}
	return time.Since(t.since)
}

// await returns nil once the tenure holds, unless ctx has ended.
func (t *tenure) await(ctx context.Context) error {
	for {
		t.mu.Lock()
		if t.holds() {
			t.mu.Unlock()
			// Asked last: work of an earlier term was stopped before this one began.
			return ctx.Err()
		}
		if t.extended == nil {
			t.extended = make(chan struct{})
		}
		extended := t.extended
		t.mu.Unlock()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-extended:
		}
	}
}
