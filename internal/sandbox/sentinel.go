package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/kedge-cd/kedge/internal/sandbox/port"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

// The name under which the Sentinels know their Redis, and the password of both.
const (
	SentinelMaster   = "kedge"
	SentinelPassword = `a "sandbox's" pass\word`
)

// Sentinel is three Redis nodes, each with its Sentinel, started by the chart's own script.
type Sentinel struct {
	Nodes, Sentinels []*Redis
}

// StartSentinel returns once the Sentinels could replace the master.
func StartSentinel(ctx context.Context, dir string) (*Sentinel, error) {
	s := &Sentinel{}
	err := s.prepare(ctx, dir)
	for _, process := range slices.Concat(s.Nodes, s.Sentinels) {
		if err == nil {
			err = process.Start(ctx)
		}
	}
	for _, sentinel := range s.Sentinels {
		if err == nil {
			err = s.awaitOthers(ctx, sentinel)
		}
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Sentinel) prepare(ctx context.Context, dir string) error {
	server, serverErr := tools.Cache{}.Redis(ctx)
	root, rootErr := tools.Root()
	if err := errors.Join(serverErr, rootErr); err != nil {
		return err
	}
	add := func(to *[]*Redis, role string, args ...string) error {
		reserved, err := port.Reserve()
		if err != nil {
			return err
		}
		name := fmt.Sprint(role, "-", len(*to))
		*to = append(*to, &Redis{Address: reserved.Address(), port: reserved, Process: &Process{
			Name: name, path: "/bin/sh", dir: filepath.Join(dir, name), ready: accepting(reserved.Address()),
			Args: append([]string{filepath.Join(root, "deploy/chart/scripts/redis-node.sh"), role, "--bind", "127.0.0.1"}, args...),
			Env:  []string{"POD_NAME=" + name, "REDIS_PASSWORD=" + SentinelPassword, "PATH=" + filepath.Dir(server) + ":" + os.Getenv("PATH")},
		}})
		return nil
	}
	var nodes []string
	for i := range 3 {
		if err := errors.Join(add(&s.Nodes, "redis", "--save", "", "--requirepass", SentinelPassword), add(&s.Sentinels, "sentinel")); err != nil {
			return err
		}
		nodes = append(nodes, fmt.Sprint(s.Nodes[i].Address, ":", s.Sentinels[i].port.Number))
	}
	for _, process := range slices.Concat(s.Nodes, s.Sentinels) {
		process.Env = append(process.Env, "NODES="+strings.Join(nodes, " "))
	}
	return nil
}

func (s *Sentinel) awaitOthers(ctx context.Context, sentinel *Redis) error {
	client := redis.NewSentinelClient(&redis.Options{Addr: sentinel.Address, Password: SentinelPassword})
	defer client.Close()
	return sentinel.await(ctx, func(ctx context.Context) error {
		replicas, replicasErr := client.Replicas(ctx, SentinelMaster).Result()
		others, othersErr := client.Sentinels(ctx, SentinelMaster).Result()
		replicas = slices.DeleteFunc(replicas, func(replica map[string]string) bool { return replica["master-link-status"] != "ok" })
		if min(len(replicas), len(others)) < len(s.Nodes)-1 {
			return errors.Join(errors.New("it has yet to find the others"), replicasErr, othersErr)
		}
		return nil
	})
}

// Addresses is the value for --redis.
func (s *Sentinel) Addresses() string {
	var addresses []string
	for _, sentinel := range s.Sentinels {
		addresses = append(addresses, sentinel.Address)
	}
	return strings.Join(addresses, ",")
}

// Close ends all six for good.
func (s *Sentinel) Close() {
	for _, process := range slices.Concat(s.Sentinels, s.Nodes) {
		process.Close()
	}
}
