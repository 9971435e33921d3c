package main

import (
	"context"
	"fmt"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	"github.com/kedge-cd/kedge/internal/live"
)

// verify fails unless the cluster has the Applications' objects, each with every field that Git gives it, and no others.
func (w *world) verify(ctx context.Context, apps []*app) error {
	for i, k := range kinds {
		wanted := make(map[string]object, len(apps))
		for _, a := range apps {
			wanted[path.Join(a.namespace, a.objectName())] = a.objects()[i]
		}
		if err := w.verifyKind(ctx, k, "app", wanted); err != nil {
			return err
		}
	}
	return nil
}

// verifyKind compares the objects that have a label with those wanted, which are by namespace and name.
func (w *world) verifyKind(ctx context.Context, k live.Kind, label string, wanted map[string]object) error {
	found := 0
	err := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return w.cluster.Dynamic.Resource(k.GroupVersion().WithResource(k.Resource)).List(ctx, options)
	}).EachListItem(ctx, metav1.ListOptions{LabelSelector: label}, func(item runtime.Object) error {
		got := item.(*unstructured.Unstructured)
		key := path.Join(got.GetNamespace(), got.GetName())
		if found++; wanted[key] == nil {
			return fmt.Errorf("%s %s is not in Git", k.Kind, key)
		}
		return contains(k.Kind+" "+key+": ", got.Object, wanted[key])
	})
	if err == nil && found != len(wanted) {
		err = fmt.Errorf("the cluster has %d of %d %s", found, len(wanted), k.Resource)
	}
	return err
}

// contains lets the cluster add fields to maps, and nothing else.
func contains(at string, got, want any) error {
	switch want := want.(type) {
	case object:
		fields, _ := got.(object)
		for key, value := range want {
			if err := contains(at+"."+key, fields[key], value); err != nil {
				return err
			}
		}
	case list:
		items, _ := got.(list)
		if len(items) != len(want) {
			return fmt.Errorf("%s has %d items, and %d in Git", at, len(items), len(want))
		}
		for i, item := range want {
			if err := contains(fmt.Sprintf("%s[%d]", at, i), items[i], item); err != nil {
				return err
			}
		}
	case int:
		return contains(at, got, int64(want))
	default:
		if got != want {
			return fmt.Errorf("%s is %v, and %v in Git", at, got, want)
		}
	}
	return nil
}
