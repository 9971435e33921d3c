package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kedge-cd/kedge/internal/render/input"
)

const (
	// A job that takes longer than slowAfter gives its place to the next, so that it holds up no other.
	slowAfter = time.Second
	// An idle worker ends after retireAfter, unless it is the last.
	retireAfter = 5 * time.Second
	// patience times a job's CPU limit is how long it may take by the clock, downloads included.
	patience = 10
)

// Pool starts workers as they are needed.
type Pool struct {
	// Waited, if set before the first job, is told how long each waited for its turn.
	Waited func(time.Duration)

	memory int64
	queue  queue
	slow   chan struct{}

	mu   sync.Mutex
	idle []*process
	// retiring counts the workers that are idle or being stopped.
	retiring sync.WaitGroup
}

// NewPool returns a pool that runs size jobs at once, and as many slow ones beside them.
func NewPool(size int, memory int64) (*Pool, error) {
	if !hooked.Load() {
		return nil, errors.New("render.ServeIfWorker must be called first in main or TestMain")
	}
	return &Pool{memory: memory, queue: queue{free: size}, slow: make(chan struct{}, size)}, nil
}

// Run waits for its turn and runs a job. A fault of the source is a Result with a Failure.
// An error is one of host, of files or of the worker.
func (p *Pool) Run(ctx context.Context, urgent *atomic.Bool, job *Job, host input.Host, files input.FS) (Result, error) {
	arrived := time.Now()
	if err := p.queue.enter(ctx, urgent); err != nil {
		return Result{}, err
	}
	if p.Waited != nil {
		p.Waited(time.Since(arrived))
	}
	done := make(chan struct{})
	defer close(done)
	go p.holdPlace(done)

	wait := max(patience*job.CPU, time.Minute)
	ctx, cancel := context.WithTimeoutCause(ctx, wait, fmt.Errorf("%s: the %s render did not end within %s", job.Dir, job.Type, wait))
	defer cancel()
	for {
		w, used, err := p.take()
		if err != nil {
			return Result{}, fmt.Errorf("start a render worker: %w", err)
		}
		a := &answerer{host: host, opened: []input.FS{files}}
		spare := context.AfterFunc(ctx, w.kill)
		last, err := w.converse(job, a)
		if spare() && err == nil && !last.Worn {
			p.put(w)
		} else {
			w.stop()
		}
		switch {
		case a.failure != nil:
			return Result{}, a.failure
		case err == nil:
			return *last.Result, nil
		case ctx.Err() != nil:
			return Result{}, context.Cause(ctx)
		}
		// A worker may have died while it was idle, through no fault of this job.
		if result, err := w.death(job); err == nil || !used {
			return result, err
		}
	}
}

func (p *Pool) holdPlace(done <-chan struct{}) {
	slow := time.NewTimer(slowAfter)
	defer slow.Stop()
	select {
	case <-done:
	case <-slow.C:
		select {
		case <-done:
		case p.slow <- struct{}{}:
			defer func() {
				<-done
				<-p.slow
			}()
		}
	}
	p.queue.leave()
}

func (p *Pool) take() (w *process, used bool, err error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
		w.retire.Stop()
		p.retiring.Done()
	}
	p.mu.Unlock()
	if w != nil {
		return w, true, nil
	}
	w, err = start(p.memory)
	return w, false, err
}

func (p *Pool) put(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	p.retiring.Add(1)
	w.retire = time.AfterFunc(retireAfter, func() { p.retire(w, 1) })
}

// retire ends w if it is idle, and more than keep workers are.
func (p *Pool) retire(w *process, keep int) {
	p.mu.Lock()
	i := slices.Index(p.idle, w)
	if i < 0 || len(p.idle) <= keep {
		p.mu.Unlock()
		return
	}
	p.idle = slices.Delete(p.idle, i, i+1)
	p.mu.Unlock()
	w.stop()
	p.retiring.Done()
}

// Close ends the workers. No job may be running.
func (p *Pool) Close() {
	p.mu.Lock()
	idle := slices.Clone(p.idle)
	p.mu.Unlock()
	for _, w := range idle {
		p.retire(w, 0)
	}
	p.retiring.Wait()
}
