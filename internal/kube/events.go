package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
)

// Events returns a recorder that never blocks, and writes a component's Events until ctx ends.
func Events(ctx context.Context, client kubernetes.Interface, component string, options ...record.BroadcasterOption) record.EventRecorder {
	broadcaster := record.NewBroadcaster(append(options, record.WithContext(ctx))...)
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: client.CoreV1().Events("")})
	return broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: component})
}
