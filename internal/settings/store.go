// Package settings follows the ConfigMaps and Secrets of the control namespace.
package settings

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/kedge-cd/kedge/internal/kube"
)

// Store holds the newest Snapshot.
type Store struct {
	current atomic.Pointer[Snapshot]
	changes chan struct{}
}

// Watch returns once it has read all the settings, and follows them until ctx ends.
func Watch(ctx context.Context, client kubernetes.Interface, namespace string) (*Store, error) {
	dirty := make(chan struct{}, 1)
	configMaps, err := watch(ctx, client, namespace, "configmaps", &corev1.ConfigMap{}, dirty)
	if err != nil {
		return nil, err
	}
	secrets, err := watch(ctx, client, namespace, "secrets", &corev1.Secret{}, dirty)
	if err != nil {
		return nil, err
	}
	store := &Store{changes: make(chan struct{}, 1)}
	update := func() bool {
		return store.update(collect(contents[*corev1.ConfigMap](configMaps), contents[*corev1.Secret](secrets)))
	}
	update()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-dirty:
				if update() {
					signal(store.changes)
				}
			}
		}
	}()
	return store, nil
}

// Current returns the newest settings. It is the same pointer for as long as they stay the same.
func (s *Store) Current() *Snapshot { return s.current.Load() }

// Changes receives after Current has changed. Changes in a row may give one signal. It is for one reader.
func (s *Store) Changes() <-chan struct{} { return s.changes }

func (s *Store) update(next objects) bool {
	previous := s.Current()
	if previous != nil && reflect.DeepEqual(previous.objects, next) {
		return false
	}
	snapshot := build(next)
	for _, problem := range snapshot.problems {
		if previous == nil || !slices.Contains(previous.problems, problem) {
			slog.Warn(problem)
		}
	}
	s.current.Store(snapshot)
	if previous != nil {
		close(previous.replaced)
	}
	return true
}

func watch(ctx context.Context, client kubernetes.Interface, namespace, resource string, example runtime.Object, dirty chan struct{}) (cache.Store, error) {
	source := cache.NewListWatchFromClient(client.CoreV1().RESTClient(), resource, namespace, fields.Everything())
	// A reflector would retry a missing permission for ever, with the service seeming to hang.
	if _, err := source.ListWithContext(ctx, metav1.ListOptions{Limit: 1}); err != nil {
		return nil, fmt.Errorf("read the settings of namespace %s: %w", namespace, err)
	}
	store, err := kube.Reflect(ctx, source, example, dropUnread, dirty)
	if err != nil {
		return nil, fmt.Errorf("read the %s of namespace %s: %w", resource, namespace, err)
	}
	return store, nil
}

// dropUnread keeps other programs' data, such as Helm's releases, out of memory.
func dropUnread(object any) (any, error) {
	if meta, ok := object.(metav1.Object); ok {
		meta.SetManagedFields(nil)
		delete(meta.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	}
	switch object := object.(type) {
	case *corev1.ConfigMap:
		if !slices.Contains(configMapNames, object.Name) {
			object.Data, object.BinaryData = nil, nil
		}
	case *corev1.Secret:
		if !isSetting(object) {
			object.Data = nil
		}
	}
	return object, nil
}

func contents[T any](store cache.Store) []T {
	var all []T
	for _, object := range store.List() {
		all = append(all, object.(T))
	}
	return all
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}
