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
	"github.com/kedge-cd/kedge/internal/rival"
)

// Election picks the one replica of a service that works.
type Election struct {
	// Name is the Lease's.
	Name     string
	Duration time.Duration
	// Listening is a port that this process has bound, which lets it carry on at once after a crash.
	Listening string
	// Counterpart is the program of Argo CD that does this service's work.
	Counterpart string
	// Unopposed takes no Lease, which is safe only with one replica.
	Unopposed bool
}

// Lead runs work whenever this replica leads and Argo CD does not run, until ctx ends. work must go on until its own
// context ends. The cluster that it is given starts no write once the Lease has lapsed, and the Lease is given up
// only after work has returned.
func (e Election) Lead(ctx context.Context, cluster *home.Cluster, work func(context.Context, *home.Cluster)) error {
	argoCD, err := rival.Watch(ctx, cluster.Live, cluster.Namespace, e.Counterpart)
	if err != nil {
		return err
	}
	return argoCD.Whenever(ctx, func(ctx context.Context) error {
		if e.Unopposed {
			work(ctx, cluster)
			return nil
		}
		return e.stand(ctx, cluster, work)
	})
}

func (e Election) stand(ctx context.Context, cluster *home.Cluster, work func(context.Context, *home.Cluster)) error {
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
			err = e.term(ctx, lock, func(ctx context.Context) { work(ctx, fenced) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e Election) term(ctx context.Context, lock *timedLock, work func(context.Context)) error {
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
		if work(working); ctx.Err() == nil {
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
	// anothers is true if the last read showed another holder.
	anothers bool
}

func (l *timedLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	l.anothers = err == nil && record.HolderIdentity != l.Identity()
	return record, raw, err
}

func (l *timedLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.write(ctx, record, l.Interface.Create)
}

func (l *timedLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.write(ctx, record, l.Interface.Update)
}

func (l *timedLock) write(ctx context.Context, record resourcelock.LeaderElectionRecord, send func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	if record.HolderIdentity != l.Identity() {
		// It gives the Lease up after a lapse too, by when that may be another's.
		if l.tenure.end(); l.anothers {
			return nil
		}
		return send(ctx, record)
	}
	sent := time.Now()
	err := send(ctx, record)
	if err == nil {
		l.anothers = false
		l.tenure.extend(sent, l.duration)
	}
	return err
}
