// Package redisconn connects to Redis in the way that every service needs: an outage costs little time.
package redisconn

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

var setLogger = sync.OnceFunc(func() { redis.SetLogger(logger{}) })

// New returns a client for HOST:PORT, which connects when it is first used. The account comes from
// REDIS_USERNAME and REDIS_PASSWORD.
func New(addr string) *redis.Client {
	setLogger()
	client := redis.NewClient(&redis.Options{
		Addr:                  addr,
		Username:              os.Getenv("REDIS_USERNAME"),
		Password:              os.Getenv("REDIS_PASSWORD"),
		DialTimeout:           time.Second,
		DialerRetries:         1,
		ReadTimeout:           2 * time.Second,
		WriteTimeout:          2 * time.Second,
		PoolTimeout:           2 * time.Second,
		ContextTimeoutEnabled: true,
		// One retry replaces a pooled connection that a restart of Redis broke.
		MaxRetries: 1,
		// Redis is not trusted, so it may not send the client to another address.
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})
	client.AddHook(counting{})
	return client
}

// logger is quiet because the library reports every failed dial. Callers report an outage once.
type logger struct{}

func (logger) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
