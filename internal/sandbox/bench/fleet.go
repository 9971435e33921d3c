package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/live"
)

// patience is how long a wait may last with no progress.
const patience = 5 * time.Minute

// state is the little that the benchmark reads of an Application, since it shares the processors with the engine.
type state struct {
	Status struct {
		Sync           struct{ Status string }
		Conditions     []struct{ Message string }
		OperationState struct {
			Phase, Message string
			SyncResult     struct{ Revision string }
			Operation      struct{ InitiatedBy struct{ Username string } }
		}
	}
	bytes int
}

func synced(s *state) bool {
	return s.Status.Sync.Status == "Synced" && s.Status.OperationState.Phase == "Succeeded"
}

func syncedTo(commit string) func(*state) bool {
	return func(s *state) bool { return synced(s) && s.Status.OperationState.SyncResult.Revision == commit }
}

// fleet follows the Applications. It is a live.Sink.
type fleet struct {
	mu     sync.Mutex
	states map[string]*state
	waits  map[*wait]bool
}

// wait ends when no Application is left that has not met its condition.
type wait struct {
	holds func(*state) bool
	left  map[string]bool
	done  chan time.Time
}

func followFleet(ctx context.Context, client *live.Client) *fleet {
	f := &fleet{states: map[string]*state{}, waits: map[*wait]bool{}}
	go client.Follow(ctx, live.Stream{Kind: appstore.Kind, Namespace: controlNamespace}, f)
	return f
}

func (*fleet) Trim(*live.Item) {}
func (*fleet) Report(error)    {}

func (f *fleet) Remove(item *live.Item) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.states, item.Name)
}

func (f *fleet) Replace(items []*live.Item, _ string) {
	listed := map[string]bool{}
	for _, item := range items {
		f.Put(item)
		listed[item.Name] = true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.states, func(name string, _ *state) bool { return !listed[name] })
}

func (f *fleet) Put(item *live.Item) {
	s := &state{bytes: len(item.Raw)}
	// A state that cannot be read meets no condition.
	_ = json.Unmarshal(item.Raw, s)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.states[item.Name] = s
	for w := range f.waits {
		w.see(item.Name, s)
	}
}

func (w *wait) see(name string, s *state) {
	if w.left[name] && s != nil && w.holds(s) {
		if delete(w.left, name); len(w.left) == 0 {
			w.done <- time.Now()
		}
	}
}

func (f *fleet) state(name string) *state {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.states[name]
}

func (f *fleet) count() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.states)
}

// await returns the time by which each Application had met a condition.
func (e *engine) await(ctx context.Context, apps []*app, holds func(*state) bool) (time.Time, error) {
	f, w := e.fleet, &wait{holds: holds, left: map[string]bool{}, done: make(chan time.Time, 1)}
	for _, a := range apps {
		w.left[a.name] = true
	}
	f.mu.Lock()
	f.waits[w] = true
	for _, a := range apps {
		w.see(a.name, f.states[a.name])
	}
	f.mu.Unlock()
	defer func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.waits, w)
	}()

	tick := time.NewTicker(10 * time.Second)
	defer tick.Stop()
	for last, moved := len(apps), time.Now(); ; {
		select {
		case at := <-w.done:
			return at, nil
		case <-ctx.Done():
			return time.Time{}, ctx.Err()
		case <-tick.C:
		}
		left, example := f.behind(w)
		progress("%s: %d of %d Applications", e.name, len(apps)-left, len(apps))
		if err := e.crashed(); err != nil {
			return time.Time{}, err
		}
		if left < last {
			last, moved = left, time.Now()
		} else if time.Since(moved) > patience {
			return time.Time{}, fmt.Errorf("%d Applications are stuck, such as %s", left, example)
		}
	}
}

func (f *fleet) behind(w *wait) (count int, example string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for name := range w.left {
		return len(w.left), fmt.Sprintf("%s: %+v", name, f.states[name])
	}
	return 0, ""
}

// until polls for what no watch tells.
func until(ctx context.Context, what string, holds func() (bool, error)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("waited %s for %s", patience, what))
	defer cancel()
	for {
		if done, err := holds(); done || err != nil {
			return err
		}
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}
