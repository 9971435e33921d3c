package lease

import (
	"context"
	"fmt"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// Lead runs work once this replica holds the named Lease. It gives the Lease up only after work has returned.
func Lead(ctx context.Context, client kubernetes.Interface, namespace, name string, work func(context.Context)) error {
	host, _ := os.Hostname()
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Client: client.CoordinationV1(),
			LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
		},
		LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second, ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(term context.Context) { elected <- term }, OnStoppedLeading: func() {}},
	})
	if err != nil {
		return err
	}
	standing, resign := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan struct{})
	go func() { defer close(ended); elector.Run(standing) }()
	defer func() { resign(); <-ended }()
	select {
	case <-ctx.Done():
		return nil
	case term := <-elected:
		working, stop := context.WithCancel(ctx)
		defer stop()
		defer context.AfterFunc(term, stop)()
		if work(working); ctx.Err() == nil {
			return fmt.Errorf("lost the Lease %s", name)
		}
		return nil
	}
}
