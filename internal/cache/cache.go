// Package cache keeps results that cannot change, in Redis or, without it, in memory.
//
// Redis is not trusted: it sees neither keys nor values, and an entry that was altered or moved is a miss.
package cache

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kedge-cd/kedge/internal/redisconn"
)

const (
	memoryBytes = 128 << 20
	probeEvery  = time.Second
)

// Cache is safe for concurrent use. No method fails: trouble is a miss.
type Cache struct {
	secret []byte
	memory *memory
	redis  *redis.Client
	// While Redis is down only the probe talks to it, so no request waits for it.
	down   atomic.Bool
	ctx    context.Context
	cancel context.CancelFunc
	probe  sync.WaitGroup
}

// New returns a cache in Redis, or in memory if there is none. Caches with the same key share
// their entries. Without a key, an entry is hidden only from those who cannot guess what it was stored under.
func New(server redisconn.Server, key []byte) *Cache {
	c := &Cache{secret: key, memory: newMemory(memoryBytes)}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	if server.Address != "" {
		c.redis = redisconn.New(server)
	}
	return c
}

// Get returns what is stored under key. The caller must not change it.
func (c *Cache) Get(ctx context.Context, key string) ([]byte, bool) {
	// Memory holds what was written during an outage, which is newer than what Redis has.
	if value, ok := c.memory.get(key, time.Now()); ok || !c.online() {
		return value, ok
	}
	slot := newSlot(c.secret, key)
	// The size is bounded here, because the client would allocate whatever an entry holds.
	sealed, err := c.redis.GetRange(ctx, slot.name, 0, maxEntryBytes).Bytes()
	if err != nil {
		// Redis answers with an error for a key of another type, which the next Set replaces.
		if reply := redis.Error(nil); !errors.As(err, &reply) {
			c.fail(ctx, err)
		}
		return nil, false
	}
	return slot.open(sealed, time.Now())
}

// Set stores value under key for at most ttl. The caller must not change it afterwards.
func (c *Cache) Set(ctx context.Context, key string, value []byte, ttl time.Duration) {
	if ttl <= 0 {
		return
	}
	expires := time.Now().Add(ttl)
	if c.online() {
		slot := newSlot(c.secret, key)
		sealed := slot.seal(value, expires)
		if len(sealed) <= maxEntryBytes {
			err := c.redis.Set(ctx, slot.name, sealed, ttl).Err()
			if err == nil {
				c.memory.delete(key)
				return
			}
			c.fail(ctx, err)
		}
	}
	c.memory.set(key, value, expires)
}

// Close ends the use of Redis. No other call may be running.
func (c *Cache) Close() {
	c.cancel()
	if c.redis != nil {
		_ = c.redis.Close()
	}
	c.probe.Wait()
}

func (c *Cache) online() bool { return c.redis != nil && !c.down.Load() && c.ctx.Err() == nil }

func (c *Cache) fail(ctx context.Context, err error) {
	if ctx.Err() != nil || !c.down.CompareAndSwap(false, true) {
		return
	}
	slog.Warn("Redis is unavailable: caching in memory until it is back", "error", err)
	c.probe.Go(c.awaitRedis)
}

func (c *Cache) awaitRedis() {
	tick := time.NewTicker(probeEvery)
	defer tick.Stop()
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-tick.C:
		}
		// A write, because a Redis that is full or read-only still answers a ping.
		if c.redis.Set(c.ctx, prefix+"probe", "", probeEvery).Err() == nil {
			slog.Info("Redis is back: caching in it again")
			c.down.Store(false)
			return
		}
	}
}
