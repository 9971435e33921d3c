package git

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kedge-cd/kedge/internal/source/git/remote"
	"github.com/kedge-cd/kedge/internal/tracing"
)

const (
	lookupTimeout = 2 * time.Minute
	// lookupPatience is how long a lookup waits for the one before it, which may hang.
	lookupPatience = 2 * time.Second
)

// lookups gathers requests into batches. One that arrives while the host is being asked joins the next
// batch: the answer under way may be older than the push that the request is about.
type lookups struct {
	mu            sync.Mutex
	running, next *batch
}

type batch struct {
	prefixes map[string]bool
	done     chan struct{}
	refs     remote.Refs
	err      error
}

// refs returns at least the refs with those prefixes. The result is shared, and must not be changed.
func (r *repository) refs(ctx context.Context, prefixes []string) (remote.Refs, error) {
	r.lookups.mu.Lock()
	b := r.lookups.next
	if b == nil {
		b = &batch{prefixes: map[string]bool{}, done: make(chan struct{})}
		r.lookups.next = b
		go r.lookUp(tracing.ParentOf(ctx).In(r.ctx), b, r.lookups.running)
	}
	for _, prefix := range prefixes {
		b.prefixes[prefix] = true
	}
	r.lookups.mu.Unlock()

	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-b.done:
		return b.refs, b.err
	}
}

func (r *repository) lookUp(ctx context.Context, b, previous *batch) {
	defer close(b.done)
	if previous != nil {
		select {
		case <-previous.done:
		case <-time.After(lookupPatience):
		}
	}
	r.lookups.mu.Lock()
	r.lookups.running, r.lookups.next = b, nil
	r.lookups.mu.Unlock()

	b.err = r.meter.Measure(ctx, r.spec.GetUrl(), kindLookup, func() error {
		return bounded(ctx, lookupTimeout, func(ctx context.Context) (err error) {
			b.refs, err = r.remote.Refs(ctx, slices.Sorted(maps.Keys(b.prefixes)))
			return err
		})
	})
	if b.err == nil {
		r.answers.Add(1)
	}
	r.lookups.mu.Lock()
	defer r.lookups.mu.Unlock()
	if r.lookups.running == b {
		r.lookups.running = nil
	}
}
