package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func TestSyncsGoOnThroughRedisFaults(t *testing.T) {
	// With no polling, only a push that gets through can start a sync.
	e := own(t, Options{NoRedis: true, Stopped: true, Settings: map[string]string{"timeout.reconciliation": "0"}})
	dir, err := tempDir(t)
	e.Must(err)
	sentinel, err := sandbox.StartSentinel(t.Context(), dir)
	e.Must(err)
	t.Cleanup(sentinel.Close)
	for _, service := range e.Services() {
		service.Args = append(service.Args, "--redis="+sentinel.Addresses(), "--redis-sentinel-master="+sandbox.SentinelMaster)
		service.Env = append(service.Env, "REDIS_PASSWORD="+sandbox.SentinelPassword, "REDIS_SENTINEL_PASSWORD="+sandbox.SentinelPassword)
	}
	e.Start()
	var clients []*redis.Client
	for _, node := range sentinel.Nodes {
		client := redis.NewClient(&redis.Options{Addr: node.Address, Password: sandbox.SentinelPassword})
		t.Cleanup(func() { _ = client.Close() })
		clients = append(clients, client)
	}
	// Both controllers subscribe at the master, and only there.
	master := func(among []*redis.Client) (found *redis.Client) {
		e.Eventually("the controllers to subscribe at a master", func() bool {
			i := slices.IndexFunc(among, func(client *redis.Client) bool {
				role, _ := client.Do(t.Context(), "role").Slice()
				return len(role) > 0 && role[0] == "master" && client.PubSubNumSub(t.Context(), "kedge:v1:push").Val()["kedge:v1:push"] == 2
			})
			if i >= 0 {
				found = among[i]
			}
			return i >= 0
		})
		return found
	}

	repo := e.Repo("r", Files{"app/a.yaml": hooked("app", "migrations"), "other/a.yaml": configMap("other", "0")})
	e.CreateApp("app", repo, "app", automatic)
	e.CreateApp("other", repo, "other", automatic)
	commits := 0
	deploy := func() {
		commits++
		e.Commit(repo, Files{"other/a.yaml": configMap("other", fmt.Sprint(commits))})
		e.Expect(value("other", fmt.Sprint(commits)))
	}
	caches := func(client *redis.Client) {
		entries := func() int {
			return len(slices.DeleteFunc(client.Keys(t.Context(), "kedge:cache:*").Val(), func(key string) bool { return strings.HasSuffix(key, ":probe") }))
		}
		e.Eventually("a render to be cached", func() bool {
			before := entries()
			deploy()
			return entries() > before
		})
	}
	e.says("app", "completion of hook batch/Job")
	first := slices.Index(clients, master(clients))
	caches(clients[first])

	// A node's loss takes its Sentinel too. The push falls in the gap.
	sentinel.Nodes[first].Kill()
	sentinel.Sentinels[first].Kill()
	deploy()
	e.release("migrations")
	e.ended("app", v1alpha1.OperationSucceeded)
	e.ranOnce("app")
	next := master(slices.Delete(slices.Clone(clients), first, first+1))
	caches(next)

	// The old master comes back with nothing stored, and learns from the Sentinels that it is one no more.
	e.Start(sentinel.Nodes[first], sentinel.Sentinels[first])
	if role, err := clients[first].Do(t.Context(), "role").Slice(); err != nil || role[0] != "slave" {
		t.Errorf("the old master came back as %v, %v", role, err)
	}

	warnings := func() int { return strings.Count(e.RepoServer.Log(), "OOM command not allowed") }
	e.Must(next.ConfigSet(t.Context(), "maxmemory-policy", "noeviction").Err())
	e.Must(next.ConfigSet(t.Context(), "maxmemory", "1").Err())
	deploy()
	deploy()
	if warnings() != 1 {
		t.Errorf("the repo server warned %d times of the full Redis", warnings())
	}
	e.Must(next.ConfigSet(t.Context(), "maxmemory", "0").Err())
	caches(next)
}
