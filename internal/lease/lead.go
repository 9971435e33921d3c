package lease

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/kedge-cd/kedge/internal/home"
)

// Election picks the one replica of a service that works.
type Election struct {
	// Name is the Lease's.
	Name     string
	Duration time.Duration
	// Listening is a port that this process has bound, which lets it carry on at once after a crash.
	Listening string
}

// Lead runs work whenever this replica leads, until ctx ends. The cluster that work is given starts no write once
// the Lease has lapsed. The Lease is given up only after work has returned.
func (e Election) Lead(ctx context.Context, cluster *home.Cluster, work func(context.Context, *home.Cluster) error) error {
	place, err := PlaceOf(ctx, cluster.Config, e.Listening)
	identity := place.String()
	if err != nil || strings.HasSuffix(identity, ":0") {
		identity += "_" + rand.Text()
	}
	for ctx.Err() == nil {
		lock := &timedLock{duration: e.Duration, Interface: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: e.Name}, Client: cluster.Typed.CoordinationV1(),
			LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
		}}
		fenced, err := cluster.Fenced(lock.tenure.await)
		if err == nil {
			err = e.term(ctx, lock, func(ctx context.Context) error { return work(ctx, fenced) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e Election) term(ctx context.Context, lock *timedLock, work func(context.Context) error) error {
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: e.Duration, RenewDeadline: e.Duration / 2, RetryPeriod: e.Duration / 10, ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(term context.Context) { elected <- term }, OnStoppedLeading: func() {}},
	})
	if err != nil {
		return fmt.Errorf("elect a leader: %w", err)
	}
	standing, resign := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan struct{})
	go func() { defer close(ended); elector.Run(standing) }()
	defer func() { lock.tenure.end(); resign(); <-ended }()
	select {
	case <-ctx.Done():
		return nil
	case term := <-elected:
		working, stop := context.WithCancel(ctx)
		defer stop()
		defer context.AfterFunc(term, stop)()
		if err := work(working); working.Err() == nil {
			return err
		}
		if ctx.Err() == nil {
			slog.Warn("this replica could not renew its Lease, and stands by", "lease", e.Name)
		}
		return nil
	}
}

// timedLock notes when the Lease was last written. The library would go on leading for a while after a pause.
type timedLock struct {
	resourcelock.Interface
	duration time.Duration
	tenure   tenure
}

func (l *timedLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.write(ctx, record, l.Interface.Create)
}

func (l *timedLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.write(ctx, record, l.Interface.Update)
}

func (l *timedLock) write(ctx context.Context, record resourcelock.LeaderElectionRecord, send func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	if record.HolderIdentity != l.Identity() {
		l.tenure.end()
		return send(ctx, record)
	}
	sent := time.Now()
	err := send(ctx, record)
	if err == nil {
		l.tenure.extend(sent, l.duration)
	}
	return err
}
