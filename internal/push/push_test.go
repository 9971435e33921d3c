package push

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kedge-cd/kedge/internal/redisconn"
	"github.com/kedge-cd/kedge/internal/sandbox"
)

func TestSRC66Key(t *testing.T) {
	for want, addresses := range map[string][]string{
		"git.example/org/repo": {
			"https://git.example/org/repo", "HTTP://me:pw@Git.example:8080/Org/Repo.git/", "git@git.example:org/repo.git",
			"ssh://git@ssh.git.example:443/org/repo", "git@altssh.git.example:org/repo", "oci://git.example/org/repo", "git.example/org/repo",
		},
		"git.example/org/repo2":  {"https://git.example/org/repo2"},
		"xssh.git.example/a":     {"https://xssh.git.example/a"},
		"::1/a":                  {"http://[::1]:3000/a", "git@[::1]:a"},
		"dev.azure.com/o/my p/r": {"https://o@dev.azure.com/o/My%20P/_git/r", "git@ssh.dev.azure.com:v3/o/My P/r"},
	} {
		for _, address := range addresses {
			if got := Key(address); got != want {
				t.Errorf("Key(%q) = %q; want %q", address, got, want)
			}
		}
	}
}

func TestSubscribeOutlivesRedis(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	redis := sandbox.TestRedis(t)
	client := redisconn.New(redisconn.Server{Address: redis.Address})
	defer client.Close()
	if err := Publish(t.Context(), client, Event{Keys: []string{"early"}}); !errors.Is(err, ErrUnheard) {
		t.Fatalf("with no subscriber, got %v", err)
	}

	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	calls := make(chan string, 100)
	go func() {
		defer close(calls)
		Subscribe(ctx, redisconn.Server{Address: redis.Address}, func(e Event) { calls <- strings.Join(e.Keys, " ") }, func() { calls <- "reconnect" })
	}()
	publish := func(keys ...string) {
		t.Helper()
		if err := wait.PollUntilContextCancel(ctx, 10*time.Millisecond, true, func(ctx context.Context) (bool, error) {
			return Publish(ctx, client, Event{Keys: keys}) == nil, nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(want string) {
		t.Helper()
		if got := <-calls; got != want {
			t.Fatalf("got the call %.50q; want %q", got, want)
		}
	}
	publish("a", "b")
	expect("a b")

	client.Publish(ctx, channel, "not JSON")
	publish()
	publish(slices.Repeat([]string{"many"}, MaxKeys+1)...)
	publish(strings.Repeat("x", maxMessageBytes))
	publish("after junk")
	expect("after junk")

	redis.Kill()
	if err := redis.Start(ctx); err != nil {
		t.Fatal(err)
	}
	expect("reconnect")
	publish("after outage")
	expect("after outage")
	stop()
	expect("")
	if count := strings.Count(log.String(), "syncs go on without Redis"); count != 1 {
		t.Errorf("the outage was logged %d times:\n%s", count, &log)
	}
}
