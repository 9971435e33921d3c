package apiserver

import (
	"context"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kedge-cd/kedge/internal/push"
)

const (
	queueLength = 4096
	retryAfter  = 2 * time.Second
	// After this long, polling is about to find the push anyway.
	giveUpAfter = time.Minute
	// drainGrace is for the events that were accepted just before a stop.
	drainGrace = 2 * time.Second
)

// relay passes pushes on to the controllers: through Redis, or else by the refresh annotation.
type relay struct {
	queue chan push.Event
	// redis is nil if Redis is off.
	redis     *redis.Client
	refresher *refresher
	redisDown bool
}

func newRelay(refresher *refresher) *relay {
	return &relay{queue: make(chan push.Event, queueLength), refresher: refresher}
}

// start runs the relay. stop passes on what is queued, and returns when that is done.
func (r *relay) start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	draining, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		r.run(ctx, draining)
	}()
	return func() {
		defer cancel()
		defer time.AfterFunc(drainGrace, cancel).Stop()
		close(draining)
		<-done
	}
}

func (r *relay) run(ctx context.Context, draining <-chan struct{}) {
	waiting := map[string]pending{}
	for {
		var retry <-chan time.Time
		if len(waiting) > 0 {
			retry = time.After(retryAfter)
		}
		select {
		case <-ctx.Done():
			return
		case <-draining:
			if len(r.queue) == 0 {
				return
			}
		case <-retry:
		case event := <-r.queue:
			batch := []push.Event{event}
			for range len(r.queue) {
				batch = append(batch, <-r.queue)
			}
			for _, event := range r.publish(ctx, batch) {
				for _, key := range event.Keys {
					// The bound keeps a flood from growing the map while Kubernetes is down.
					if len(waiting) < queueLength*push.MaxKeys {
						waiting[key] = pending{deadline: time.Now().Add(giveUpAfter), told: map[lookup]bool{}}
					}
				}
			}
		}
		if len(waiting) == 0 {
			continue
		}
		if err := r.refresher.refresh(ctx, waiting); err != nil && ctx.Err() == nil {
			slog.Warn("cannot ask for refreshes", "error", err)
		}
	}
}

// publish returns the events that no controller heard. It stops at the first, since each could cost a timeout.
func (r *relay) publish(ctx context.Context, events []push.Event) []push.Event {
	if r.redis == nil {
		return events
	}
	for i, event := range events {
		err := push.Publish(ctx, r.redis, event)
		if err != nil && !r.redisDown {
			slog.Warn("pushes go on without Redis, by the refresh annotation", "error", err)
		}
		if r.redisDown = err != nil; r.redisDown {
			return events[i:]
		}
	}
	return nil
}
