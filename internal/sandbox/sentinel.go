package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// SentinelMaster is the name under which the Sentinels know their Redis.
const SentinelMaster = "kedge"

// Sentinel is three Redis nodes under three Sentinels.
type Sentinel struct {
	// Nodes begins with the first master.
	Nodes, Sentinels []*Redis
}

// StartSentinel returns once the Sentinels could replace the master.
func StartSentinel(ctx context.Context, dir string) (_ *Sentinel, err error) {
	const size = 3
	s := &Sentinel{}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	for i := range size {
		args := []string{"--save", "", "--repl-diskless-sync-delay", "0", "--dbfilename", fmt.Sprintf("node-%d.rdb", i)}
		if i > 0 {
			args = append(args, "--replicaof", "127.0.0.1", strconv.Itoa(s.Nodes[0].port.Number))
		}
		node, err := startRedis(ctx, dir, fmt.Sprint("redis-", i), args...)
		if err != nil {
			return nil, err
		}
		s.Nodes = append(s.Nodes, node)
	}
	for i := range size {
		name := fmt.Sprint("sentinel-", i)
		config := fmt.Appendf(nil, "sentinel monitor %s 127.0.0.1 %d 2\nsentinel down-after-milliseconds %[1]s 1000\nsentinel failover-timeout %[1]s 5000\n",
			SentinelMaster, s.Nodes[0].port.Number)
		path := filepath.Join(dir, name+".conf")
		if err := os.WriteFile(path, config, 0o600); err != nil {
			return nil, err
		}
		sentinel, err := startRedis(ctx, dir, name, path, "--sentinel")
		if err != nil {
			return nil, err
		}
		s.Sentinels = append(s.Sentinels, sentinel)
	}
	for _, sentinel := range s.Sentinels {
		client := redis.NewSentinelClient(&redis.Options{Addr: sentinel.Address})
		err := sentinel.await(ctx, func(ctx context.Context) error {
			replicas, replicasErr := client.Replicas(ctx, SentinelMaster).Result()
			others, othersErr := client.Sentinels(ctx, SentinelMaster).Result()
			if len(replicas) < size-1 || len(others) < size-1 || slices.ContainsFunc(replicas, func(r map[string]string) bool { return r["master-link-status"] != "ok" }) {
				return errors.Join(errors.New("it has yet to find the others"), replicasErr, othersErr)
			}
			return nil
		})
		if err = errors.Join(err, client.Close()); err != nil {
			return nil, err
		}
	}
	return s, nil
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
