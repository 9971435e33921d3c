package kube

import (
	"context"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

type listsOnly struct{ *cache.ListWatch }

func (listsOnly) IsWatchListSemanticsUnSupported() bool { return true }

func TestAWatchIsBackSoonAfterALongOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		back := time.Now().Add(time.Minute)
		named := func(name string) corev1.Secret { return corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}} }
		source := listsOnly{&cache.ListWatch{
			ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
				return &corev1.SecretList{Items: []corev1.Secret{named("before")}}, nil
			},
			WatchFuncWithContext: func(context.Context, metav1.ListOptions) (watch.Interface, error) {
				if time.Now().Before(back) {
					return nil, syscall.ECONNREFUSED
				}
				events := watch.NewRaceFreeFake()
				events.Add(new(named("after")))
				return events, nil
			},
		}}
		dirty := make(chan struct{}, 1)
		store, err := Reflect(t.Context(), source, &corev1.Secret{}, nil, dirty)
		if err != nil || !slices.Equal(store.ListKeys(), []string{"before"}) {
			t.Fatal(err, "or the first listing is missing")
		}
		<-dirty
		<-dirty
		if keys, took := store.ListKeys(), time.Since(back); !slices.Contains(keys, "after") || took > 8*time.Second {
			t.Errorf("it has %v, %s after the outage", keys, took)
		}
	})
}
