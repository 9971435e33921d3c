package e2e

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kedge-cd/kedge/internal/sandbox"
)

// longestFault is above the lease, so that some pauses lose it.
const longestFault = 9 * time.Second

type fault struct {
	name       string
	begin, end func(context.Context) error
}

// inflict causes the faults one after the other, each once before any comes again, until ctx ends and all have come.
// It mends the last.
func (s *soak) inflict(ctx context.Context, random *rand.Rand, faults []fault) error {
	for round := s.t.Context(); ; round = ctx {
		pass := func(most time.Duration) {
			select {
			case <-round.Done():
			case <-time.After(time.Duration(random.Int64N(int64(most)))):
			}
		}
		for _, i := range random.Perm(len(faults)) {
			if pass(longestFault); round.Err() != nil {
				return nil
			}
			f, began := faults[i], time.Now()
			err := f.begin(s.t.Context())
			if err == nil {
				pass(longestFault)
				err = f.end(s.t.Context())
			}
			if err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
			s.t.Logf("%s %s, for %s", began.Format(time.TimeOnly), f.name, time.Since(began).Round(100*time.Millisecond))
		}
	}
}

func always(do func()) func(context.Context) error {
	return func(context.Context) error { do(); return nil }
}

func killing(name string, process *sandbox.Process) fault {
	kill := func(context.Context) error {
		defer process.Kill()
		return process.Crashed()
	}
	// A service exits if Kubernetes is down when it starts, and a kubelet starts it again.
	restart := func(ctx context.Context) error {
		err := process.Start(ctx)
		for deadline, pace := time.Now().Add(DefaultWithin), time.Tick(time.Second); err != nil && time.Now().Before(deadline); {
			<-pace
			err = process.Start(ctx)
		}
		return err
	}
	return fault{"killed " + name, kill, restart}
}

func pausing(process *sandbox.Process) fault {
	return fault{
		"paused " + process.Name,
		func(context.Context) error { return process.Signal(syscall.SIGSTOP) },
		func(context.Context) error { return process.Signal(syscall.SIGCONT) },
	}
}

func (s *soak) kills() (faults []fault) {
	for _, service := range s.services {
		faults = append(faults, killing(service.Name, service.Process))
	}
	return faults
}

func (s *soak) pauses() (faults []fault) {
	for _, service := range s.services {
		faults = append(faults, pausing(service.Process))
	}
	return faults
}

func (s *soak) outages() []fault {
	empty := func(ctx context.Context) error {
		client := redis.NewClient(&redis.Options{Addr: s.Redis.Address, ReadTimeout: DefaultWithin})
		defer client.Close()
		return client.FlushAll(ctx).Err()
	}
	return []fault{
		{"emptied Redis", empty, empty}, killing("Redis", s.Redis.Process), pausing(s.Redis.Process),
		killing("the API server of "+InCluster, s.Cluster.APIServer),
		killing("the API server of "+farCluster, s.On(farCluster).Cluster.APIServer),
	}
}

func (s *soak) badLinks() (faults []fault) {
	for _, name := range slices.Sorted(maps.Keys(s.links)) {
		link := s.links[name]
		faults = append(faults,
			fault{"cut the link to " + name, always(link.Cut), always(link.Mend)},
			fault{"delayed the link to " + name, always(func() { link.Delay(300 * time.Millisecond) }), always(link.Mend)})
	}
	return faults
}
