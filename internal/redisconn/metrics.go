package redisconn

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"
)

// Requests counts the commands of all the clients of this process.
var Requests = prometheus.NewCounterVec(prometheus.CounterOpts{
	Name: "argocd_redis_request_total", Help: "Commands sent to Redis.", ConstLabels: prometheus.Labels{"initiator": filepath.Base(os.Args[0])},
}, []string{"command", "failed"})

type counting struct{}

func (counting) DialHook(next redis.DialHook) redis.DialHook { return next }

func (counting) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (counting) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		err := next(ctx, command)
		// The library greets each connection with these two, and expects old servers to refuse them.
		if name := command.Name(); name != "hello" && name != "client" && !errors.Is(err, context.Canceled) {
			Requests.WithLabelValues(name, strconv.FormatBool(err != nil && !errors.Is(err, redis.Nil))).Inc()
		}
		return err
	}
}
