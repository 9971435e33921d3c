package kube

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// Follow calls update with each version of one object of the core API, until ctx ends. An absent object is
// passed as an empty one. The calls come one at a time, and the first has ended when Follow returns.
func Follow[T any, P interface {
	*T
	runtime.Object
}](ctx context.Context, client kubernetes.Interface, namespace, resource, name string, update func(P)) error {
	source := cache.NewListWatchFromClient(client.CoreV1().RESTClient(), resource, namespace, fields.OneTermEqualSelector("metadata.name", name))
	// A reflector would retry a missing permission for ever, with the service seeming to hang.
	if _, err := source.ListWithContext(ctx, metav1.ListOptions{}); err != nil {
		return fmt.Errorf("read %s/%s: %w", resource, name, err)
	}
	dirty := make(chan struct{}, 1)
	store, err := Reflect(ctx, source, P(new(T)), nil, dirty)
	if err != nil {
		return fmt.Errorf("read %s/%s: %w", resource, name, err)
	}
	current := func() P {
		if objects := store.List(); len(objects) > 0 {
			return objects[0].(P)
		}
		return new(T)
	}
	// The first listing has signalled.
	<-dirty
	update(current())
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-dirty:
				update(current())
			}
		}
	}()
	return nil
}
