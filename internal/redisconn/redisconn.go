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

const dialTimeout = time.Second

// New returns a client, which connects when it is first used. The account comes from REDIS_USERNAME and
// REDIS_PASSWORD, and that for Sentinels from REDIS_SENTINEL_USERNAME and REDIS_SENTINEL_PASSWORD.
func New(server Server) *redis.Client {
	setLogger()
	options := &redis.UniversalOptions{
		Addrs:                 server.addresses(),
		MasterName:            server.Master,
		DB:                    server.DB,
		Dialer:                server.dial,
		Username:              os.Getenv("REDIS_USERNAME"),
		Password:              os.Getenv("REDIS_PASSWORD"),
		SentinelUsername:      os.Getenv("REDIS_SENTINEL_USERNAME"),
		SentinelPassword:      os.Getenv("REDIS_SENTINEL_PASSWORD"),
		DialTimeout:           dialTimeout,
		DialerRetries:         1,
		ReadTimeout:           2 * time.Second,
		WriteTimeout:          2 * time.Second,
		PoolTimeout:           2 * time.Second,
		ContextTimeoutEnabled: true,
		// One retry replaces a pooled connection that a restart of Redis broke.
		MaxRetries: 1,
		// Redis is not trusted, so only a Sentinel may send the client to another address.
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
	var client *redis.Client
	if server.Master == "" {
		client = redis.NewClient(options.Simple())
	} else {
		client = redis.NewFailoverClient(options.Failover())
	}
	client.AddHook(counting{})
	return client
}

// logger is quiet because the library reports every failed dial. Callers report an outage once.
type logger struct{}

func (logger) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
