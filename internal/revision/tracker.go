// Package revision follows what branches, tags and version ranges point to. However many Applications use a
// repository, it costs one lookup per push and one list of changes per commit, and wakes only those whose
// render read something that changed.
package revision

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
)

// Wake is told, after each lookup, which Applications need a new render or have waited for the lookup, and
// which are only due for their periodic refresh.
type Wake func(changed, periodic []string)

// Tracker follows repositories for as long as someone subscribes to them.
type Tracker struct {
	ctx    context.Context
	client repov1.RepoServiceClient
	wake   Wake

	mu sync.Mutex
	// remotes are by address and credentials, so that one project's failing Secret does not touch another's.
	remotes        map[[sha256.Size]byte]*remote
	period, jitter time.Duration
	// moves counts those of all remotes.
	moves int
}

// NewTracker does not poll until SetPolling is called.
func NewTracker(ctx context.Context, client repov1.RepoServiceClient, wake Wake) *Tracker {
	return &Tracker{ctx: ctx, client: client, wake: wake, remotes: map[[sha256.Size]byte]*remote{}}
}

// SetPolling has each repository looked at every period, plus up to jitter. Zero turns polling off.
func (t *Tracker) SetPolling(period, jitter time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.period == period && t.jitter == jitter {
		return
	}
	t.period, t.jitter = period, jitter
	for _, r := range t.remotes {
		r.schedulePoll()
	}
}

// pollDelay keeps the jitter within half the period, so that a short period stays short.
func (t *Tracker) pollDelay() time.Duration {
	return t.period + rand.N(max(min(t.jitter, t.period/2), 0)+1) //nolint:gosec // Jitter needs no secrecy.
}

// Pushed looks at the repositories that an event names.
func (t *Tracker) Pushed(event push.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.remotes {
		if slices.Contains(event.Keys, r.pushKey) {
			if r.pushed = r.ask(); r.cause.At.IsZero() {
				r.cause = Move{At: time.Now(), Trace: event.Trace}
			}
		}
	}
}

// Look looks at the repositories that have one of the given push keys, and returns when those who read what has
// changed have been woken. It is an error if one cannot be read, unless that fault is no longer Passing.
func (t *Tracker) Look(ctx context.Context, keys []string) error {
	lookups := map[*remote]chan struct{}{}
	t.mu.Lock()
	for _, r := range t.remotes {
		lasting := (r.fault != nil && time.Since(r.failingSince) >= Passing) || (r.done < r.started && time.Since(r.startedAt) >= Passing)
		if slices.Contains(keys, r.pushKey) && !lasting {
			r.ask()
			lookups[r] = r.told
		}
	}
	t.mu.Unlock()
	for r, told := range lookups {
		select {
		case <-ctx.Done():
		case <-told:
		}
		t.mu.Lock()
		failed := r.fault != nil && !Terminal(r.fault)
		t.mu.Unlock()
		if failed || ctx.Err() != nil {
			return fmt.Errorf("the repository %s cannot be read", source.RedactURL(r.repository.GetUrl()))
		}
	}
	return nil
}

// Position changes whenever a followed revision of one of the repositories moves.
func (t *Tracker) Position(keys []string) (position int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.remotes {
		if slices.Contains(keys, r.pushKey) {
			position = max(position, r.lastMove)
		}
	}
	return position
}

// LookAll looks at every repository, for when pushes may have been missed.
func (t *Tracker) LookAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.remotes {
		r.ask()
	}
}

// Behind reports whether a repository has moved, and those who read it by another address or credential
// have yet to hear.
func (t *Tracker) Behind(pushKey string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.remotes {
		if r.pushKey == pushKey && r.done < max(r.pushed, r.nudged) {
			return true
		}
	}
	return false
}

func (t *Tracker) remote(repository *repov1.Repository) *remote {
	// A message with valid UTF-8 always encodes, and any other is refused when it is sent.
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(repository)
	id := sha256.Sum256(append(encoded, repository.GetUrl()...))
	r := t.remotes[id]
	if r == nil {
		ctx, stop := context.WithCancel(t.ctx)
		r = &remote{
			tracker: t, repository: repository, pushKey: push.Key(repository.GetUrl()),
			targets: map[Target]*head{}, kick: make(chan struct{}, 1), told: make(chan struct{}),
		}
		r.close = func() {
			if stop(); r.poll != nil {
				r.poll.Stop()
			}
			delete(t.remotes, id)
		}
		t.remotes[id] = r
		go r.follow(ctx)
	}
	return r
}
