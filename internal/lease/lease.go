// Package lease elects leaders, and is how the API server finds the application controller: by the address in a Lease.
package lease

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applyv1 "k8s.io/client-go/applyconfigurations/coordination/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
)

const (
	// Name is the Lease's name in the control namespace.
	Name = "kedge-application-controller"
	// Keepalive is how often a caller may check that the controller is still there.
	Keepalive = 15 * time.Second

	addressAnnotation = "kedge.dev/address"
	duration          = 45 * time.Second
)

// Announce keeps an address in the Lease until ctx ends, and reports the outcome of each write. It excludes nobody:
// while one controller replaces another, either can answer.
func Announce(ctx context.Context, client coordinationv1.LeasesGetter, namespace, address string, report func(error)) {
	for {
		lease := applyv1.Lease(Name, namespace).WithAnnotations(map[string]string{addressAnnotation: address}).WithSpec(
			applyv1.LeaseSpec().WithHolderIdentity(address).WithLeaseDurationSeconds(int32(duration.Seconds())).WithRenewTime(metav1.NowMicro()))
		write, cancel := context.WithTimeout(ctx, duration/3)
		_, err := client.Leases(namespace).Apply(write, lease, metav1.ApplyOptions{FieldManager: Name, Force: true})
		cancel()
		if ctx.Err() == nil {
			report(err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(duration / 3):
		}
	}
}

// Address returns where a controller last listened. Whether it still does shows when it is called, so no two clocks
// need agree.
func Address(ctx context.Context, client coordinationv1.LeasesGetter, namespace string) (string, error) {
	lease, err := client.Leases(namespace).Get(ctx, Name, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("read its Lease: %w", err)
	}
	if lease.Annotations[addressAnnotation] == "" {
		return "", fmt.Errorf("the Lease %s has no annotation %s", Name, addressAnnotation)
	}
	return lease.Annotations[addressAnnotation], nil
}
