package push

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kedge-cd/kedge/internal/redisconn"
	"github.com/kedge-cd/kedge/internal/tracing"
)

const (
	channel = "kedge:v1:push"
	// MaxKeys bounds an event. A host names a repository in three or four ways.
	MaxKeys = 16
	// MaxKeyBytes is the length of the longest key.
	MaxKeyBytes = 2048
	// JSON's escapes make a byte at most six.
	maxMessageBytes = 8 * MaxKeys * MaxKeyBytes

	pingAfter  = 10 * time.Second
	retryAfter = time.Second
)

// Event says that a repository may have changed.
type Event struct {
	// Keys holds the Key of each of the repository's addresses or, if its pull requests changed, the
	// PullRequestKey of each of its names.
	Keys []string `json:"keys"`
	// Trace is the span that the work on the event belongs to.
	Trace tracing.Parent `json:"trace,omitempty"`
}

// ErrUnheard means that an event reached Redis, but no controller is subscribed.
var ErrUnheard = errors.New("no controller is subscribed")

// Publish sends an event to every subscriber.
func Publish(ctx context.Context, client *redis.Client, event Event) (err error) {
	ctx, span := tracing.Start(event.Trace.In(ctx), "publish", "messaging.system", "redis")
	defer func() { tracing.End(span, err) }()
	event.Trace = tracing.ParentOf(ctx)
	message, err := json.Marshal(event)
	if err != nil {
		return err
	}
	heard, err := client.Publish(ctx, channel, message).Result()
	if err != nil {
		return fmt.Errorf("publish to Redis: %w", err)
	}
	if heard == 0 {
		return ErrUnheard
	}
	return nil
}

// Subscribe calls onPush for each event until ctx ends. It calls onReconnect after each outage, because
// events may have been missed. Both run on the caller's goroutine. An empty addr means no Redis.
func Subscribe(ctx context.Context, addr string, onPush func(Event), onReconnect func()) {
	if addr == "" {
		slog.Info("running without Redis: syncs go on, by polling and by webhooks")
		<-ctx.Done()
		return
	}
	down := false
	for {
		err := listen(ctx, addr, onPush, func() {
			if down {
				down = false
				slog.Info("Redis is back", "address", addr)
				onReconnect()
			}
		})
		if !down && ctx.Err() == nil {
			down = true
			slog.Warn("Redis is unreachable: syncs go on without Redis, but more slowly", "address", addr, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryAfter):
		}
	}
}

// listen serves one connection until it fails. The library's own channel reconnects in silence, which
// would hide that events were missed.
func listen(ctx context.Context, addr string, onPush func(Event), onSubscribed func()) error {
	client := redisconn.New(addr)
	defer func() { _ = client.Close() }()
	subscription := client.Subscribe(ctx)
	defer func() { _ = subscription.Close() }()
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	if err := subscription.Subscribe(ctx, channel); err != nil {
		return err
	}
	pinged := false
	for {
		received, err := subscription.ReceiveTimeout(ctx, pingAfter)
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() && !pinged {
			pinged, err = true, subscription.Ping(ctx)
		} else {
			pinged = false
		}
		if err != nil {
			return err
		}
		switch received := received.(type) {
		case *redis.Subscription:
			onSubscribed()
		case *redis.Message:
			if event, ok := decode(received.Payload); ok {
				onPush(event)
			} else {
				slog.Debug("ignored a message from Redis that is no push event")
			}
		}
	}
}

func decode(message string) (Event, bool) {
	var event Event
	ok := len(message) <= maxMessageBytes && json.Unmarshal([]byte(message), &event) == nil
	return event, ok && len(event.Keys) > 0 && len(event.Keys) <= MaxKeys
}
