package cache

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/kedge-cd/kedge/internal/redisconn"
	"github.com/kedge-cd/kedge/internal/sandbox"
)

func open(t *testing.T, addr, key string) *Cache {
	t.Helper()
	c := New(redisconn.Server{Address: addr}, []byte(key))
	t.Cleanup(c.Close)
	return c
}

// holds demands a value, or a miss if want is empty.
func holds(t *testing.T, c *Cache, key, want, why string) {
	t.Helper()
	if got, ok := c.Get(t.Context(), key); string(got) != want || ok != (want != "") {
		t.Errorf("%s: got %.40q, %t; want %.40q", why, got, ok, want)
	}
}

func TestRedisIsSharedAndNotTrusted(t *testing.T) {
	addr, ctx := sandbox.TestRedis(t).Address, t.Context()
	writer, reader := open(t, addr, "key"), open(t, addr, "key")
	large := strings.Repeat("password ", 1000)
	writer.Set(ctx, "small", []byte("password"), time.Hour)
	writer.Set(ctx, "large", []byte(large), time.Hour)
	holds(t, reader, "small", "password", "another replica")
	holds(t, reader, "large", large, "another replica")
	holds(t, reader, "absent", "", "an absent key")
	holds(t, open(t, addr, "other"), "small", "", "another key")

	redis := writer.redis
	names := redis.Keys(ctx, "*").Val()
	if len(names) != 2 {
		t.Fatalf("Redis has the keys %q", names)
	}
	for _, name := range names {
		if value := redis.Get(ctx, name).Val(); strings.Contains(value, "password") || strings.Contains(name, "small") || !strings.HasPrefix(name, prefix) {
			t.Errorf("Redis sees %s = %q", name, value)
		}
		if redis.TTL(ctx, name).Val() <= 0 {
			t.Errorf("%s never expires", name)
		}
	}

	small := newSlot(writer.secret, "small")
	sealed, _ := redis.Get(ctx, small.name).Bytes()
	altered := bytes.Clone(sealed)
	altered[len(altered)/2] ^= 1
	for why, value := range map[string][]byte{
		"an altered entry":  altered,
		"a cut entry":       sealed[:5],
		"another's entry":   []byte(redis.Get(ctx, newSlot(writer.secret, "large").name).Val()),
		"a prolonged entry": small.seal([]byte("password"), time.Now().Add(-time.Second)),
	} {
		redis.Set(ctx, small.name, value, 0)
		holds(t, reader, "small", "", why)
	}
	redis.Del(ctx, small.name)
	redis.LPush(ctx, small.name, "item")
	holds(t, reader, "small", "", "a list")
	holds(t, reader, "large", large, "after all those")
}

// logLines passes on each message that is logged above the debug level.
type logLines struct {
	slog.Handler
	lines chan string
}

func (logLines) Enabled(_ context.Context, level slog.Level) bool { return level > slog.LevelDebug }

func (l logLines) Handle(_ context.Context, record slog.Record) error {
	l.lines <- record.Message
	return nil
}

func TestAnOutageCostsOnlySharing(t *testing.T) {
	log := logLines{slog.DiscardHandler, make(chan string, 100)}
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(log))
	redis, ctx := sandbox.TestRedis(t), t.Context()
	c := open(t, redis.Address, "key")
	c.Set(ctx, "a", []byte("before"), time.Hour)

	redis.Kill()
	for i := range 20 {
		holds(t, c, fmt.Sprint(i), "", "during the outage")
		c.Set(ctx, fmt.Sprint(i), []byte("during"), time.Hour)
		holds(t, c, fmt.Sprint(i), "during", "during the outage")
	}
	if err := redis.Start(ctx); err != nil {
		t.Fatal(err)
	}
	if first, second := <-log.lines, <-log.lines; !strings.Contains(first, "Redis is unavailable") || !strings.Contains(second, "Redis is back") {
		t.Errorf("the log says %q, then %q", first, second)
	}
	c.probe.Wait()

	c.Set(ctx, "0", []byte("after"), time.Hour)
	holds(t, c, "0", "after", "after the outage")
	holds(t, open(t, redis.Address, "key"), "0", "after", "another replica")
}

func TestMemoryIsBoundedAndExpires(t *testing.T) {
	c := open(t, "", "")
	c.memory = newMemory(3 * (itemOverhead + 100))
	value := strings.Repeat("x", 90)
	for _, key := range []string{"a", "b", "c", "a", "d"} {
		c.Set(t.Context(), key, []byte(value), time.Hour)
	}
	c.Set(t.Context(), "huge", make([]byte, 1000), time.Hour)
	for key, want := range map[string]string{"a": value, "b": "", "c": value, "d": value, "huge": ""} {
		holds(t, c, key, want, key)
	}
	if _, ok := c.memory.get("a", time.Now().Add(2*time.Hour)); ok {
		t.Error("an entry outlived its time")
	}
}
