// Package queue runs work by key: never twice at once for one key, the most urgent first, and in lanes
// that cannot hold each other up.
package queue

import (
	"container/list"
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Priority says how soon work should start.
type Priority int

// The priorities, lowest first.
const (
	Periodic Priority = iota + 1
	Change
	User
)

// Queue runs a function for each key that was added. Additions that arrive before it starts are one run.
type Queue[K comparable] struct {
	ctx   context.Context
	work  func(context.Context, K)
	width int
	// periodicWidth is how much of a lane periodic work may take.
	periodicWidth int
	waits         [User + 1]prometheus.Observer

	mu      sync.Mutex
	items   map[K]*item[K]
	lanes   map[string]*lane
	running sync.WaitGroup
}

type item[K comparable] struct {
	key  K
	lane string
	// wanted is the priority of the next run, or 0. While the item waits, place is where.
	wanted  Priority
	place   *list.Element
	running bool
	// since is when it began to wait at its present priority.
	since time.Time
}

type lane struct {
	// periodic is how many of those running are.
	running, periodic int
	waiting           [User + 1]list.List
}

// New returns a queue that runs up to width keys of each lane at once, until ctx ends. Users' requests may
// take half as many again, so that they start while a lane is full of slow work.
func New[K comparable](ctx context.Context, width int, work func(context.Context, K)) *Queue[K] {
	return &Queue[K]{ctx: ctx, work: work, width: width, periodicWidth: width, items: map[K]*item[K]{}, lanes: map[string]*lane{}}
}

// NarrowPeriodic keeps periodic work to a quarter of each lane, for work that shares a server with more urgent work.
// It must be called before Add.
func (q *Queue[K]) NarrowPeriodic() *Queue[K] {
	q.periodicWidth = max(q.width/4, 1)
	return q
}

// Add asks for a run that starts after now. It never blocks.
func (q *Queue[K]) Add(key K, laneName string, priority Priority) {
	q.mu.Lock()
	defer q.mu.Unlock()
	it := q.items[key]
	if it == nil {
		it = &item[K]{key: key}
		q.items[key] = it
	}
	if it.wanted >= priority && it.lane == laneName {
		return
	}
	if it.place != nil {
		q.lanes[it.lane].waiting[it.wanted].Remove(it.place)
	}
	it.lane, it.wanted = laneName, max(it.wanted, priority)
	if !it.running {
		q.enqueue(it)
	}
}

// Wait returns once the queue's context has ended and no work runs.
func (q *Queue[K]) Wait() {
	<-q.ctx.Done()
	// Nothing starts once a holder of the lock has seen the end.
	q.mu.Lock()
	q.items = map[K]*item[K]{}
	q.mu.Unlock()
	q.running.Wait()
}

func (q *Queue[K]) enqueue(it *item[K]) {
	l := q.lanes[it.lane]
	if l == nil {
		l = &lane{}
		q.lanes[it.lane] = l
	}
	it.place, it.since = l.waiting[it.wanted].PushBack(it), time.Now()
	q.dispatch(l)
}

func (q *Queue[K]) dispatch(l *lane) {
	for priority := User; priority >= Periodic && q.ctx.Err() == nil; priority-- {
		limit := q.width
		if priority == User {
			limit += (q.width + 1) / 2
		}
		for waiting := &l.waiting[priority]; waiting.Len() > 0 && l.running < limit; {
			if priority == Periodic {
				if l.periodic == q.periodicWidth {
					return
				}
				l.periodic++
			}
			it, _ := waiting.Remove(waiting.Front()).(*item[K])
			q.waited(it)
			it.place, it.wanted, it.running = nil, 0, true
			l.running++
			periodic := priority == Periodic
			q.running.Go(func() { q.run(l, it, periodic) })
		}
	}
}

func (q *Queue[K]) run(l *lane, it *item[K], periodic bool) {
	q.work(q.ctx, it.key)
	q.mu.Lock()
	defer q.mu.Unlock()
	if l.running--; periodic {
		l.periodic--
	}
	it.running = false
	if it.wanted == 0 {
		delete(q.items, it.key)
	} else {
		q.enqueue(it)
	}
	q.dispatch(l)
}
