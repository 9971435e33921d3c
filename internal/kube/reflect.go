package kube

import (
	"context"
	"math"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
)

// Reconnect is the pause of a watch that has failed: 8 seconds at most. client-go's own grows to a minute, in which
// a cluster that is back would go unseen.
func Reconnect() *wait.Backoff {
	return &wait.Backoff{Duration: 500 * time.Millisecond, Cap: 4 * time.Second, Steps: math.MaxInt32, Factor: 2, Jitter: 1}
}

// Reflect returns a store once it holds what source lists, and keeps it current until ctx ends. Each change signals
// dirty, unless that is full. trim may be nil.
func Reflect(ctx context.Context, source cache.ListerWatcher, example runtime.Object, trim cache.TransformFunc, dirty chan<- struct{}) (cache.Store, error) {
	listed := make(chan struct{})
	store := &signallingStore{
		Store: cache.NewStore(cache.MetaNamespaceKeyFunc, cache.WithTransformer(trim)), trim: trim, dirty: dirty,
		listed: sync.OnceFunc(func() { close(listed) }),
	}
	go cache.NewReflectorWithOptions(source, example, store, cache.ReflectorOptions{Backoff: Reconnect()}).RunWithContext(ctx)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-listed:
		return store, nil
	}
}

type signallingStore struct {
	cache.Store
	trim   cache.TransformFunc
	dirty  chan<- struct{}
	listed func()
}

func (s *signallingStore) Add(object any) error    { return s.signal(s.Store.Add(object)) }
func (s *signallingStore) Update(object any) error { return s.signal(s.Store.Update(object)) }
func (s *signallingStore) Delete(object any) error { return s.signal(s.Store.Delete(object)) }

func (s *signallingStore) Replace(objects []any, resourceVersion string) error {
	err := s.signal(s.Store.Replace(objects, resourceVersion))
	if err == nil {
		s.listed()
	}
	return err
}

// Transformer has the reflector trim a streamed listing as it arrives.
func (s *signallingStore) Transformer() cache.TransformFunc { return s.trim }

func (s *signallingStore) signal(err error) error {
	select {
	case s.dirty <- struct{}{}:
	default:
	}
	return err
}
