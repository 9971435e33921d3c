package lease

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/share"
)

// No unit has two holders, because:
//  1. The table changes only by conditional writes.
//  2. A living replica's work is handed on only by itself, after its tasks have ended.
//  3. A replica is dead once its Lease is deleted, and that is conditional on its not having been renewed.
//  4. A Lease's name is never used again, so one that comes back starts with nothing.

// Prepare finds the Leases of earlier processes of this host, so that a restart after a crash need not wait for
// them to run out. Call it with the port bound, and before the Applications are listed.
func (r *Replica) Prepare(ctx context.Context) error {
	roster, replaced := r.options.Directory.Current()
	for ; errors.Is(roster.err, errUnlisted); roster, replaced = r.options.Directory.Current() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-replaced:
		}
	}
	if roster.members == nil {
		return fmt.Errorf("find the controller's other replicas: %w", roster.err)
	}
	r.predecessors = map[string]bool{}
	for name, m := range roster.members {
		r.predecessors[name] = r.options.Place.outlives(ctx, m.place)
	}
	return nil
}

// Run holds a share of the work until ctx ends, and then hands it back at once. It may be called again.
func (r *Replica) Run(ctx context.Context, work Work) {
	r.work = work
	report := live.LogFaults("cannot write the controller's Leases: without them this replica does nothing")
	for ctx.Err() == nil {
		t := &term{Replica: r, name: Name + "-" + strings.ToLower(rand.Text()[:10]), report: report}
		if err := t.create(ctx); err == nil {
			t.serve(ctx)
		} else if ctx.Err() == nil {
			report(err)
			select {
			case <-ctx.Done():
			case <-time.After(t.pace()):
			}
		}
	}
}

// term is the life of one Lease.
type term struct {
	*Replica
	name   string
	report func(error)

	announced bool
	// offer is a change of the table that is not yet decided. Its write may have been applied even if it failed.
	offer *offer
	// shedAt and shedAmong say when it last gave work away. Replicas that count differently must not do so in a loop.
	shedAt    time.Time
	shedAmong []string
}

type offer struct {
	base    string
	table   share.Table
	written bool
}

// pace is the time between renewals.
func (t *term) pace() time.Duration { return t.options.Duration / 5 }

func (t *term) create(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, t.options.Duration/2)
	defer cancel()
	o, sent := t.options, time.Now()
	_, err := o.Leases.Create(ctx, &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: t.name, Annotations: map[string]string{addressAnnotation: o.Address, placeAnnotation: o.Place.String()}},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: &o.Place.Host, LeaseDurationSeconds: new(int32(o.Duration / time.Second)), RenewTime: new(metav1.NewMicroTime(sent)),
		},
	}, metav1.CreateOptions{})
	if err == nil {
		t.tenure.extend(sent, o.Duration)
	}
	return err
}

// renew returns when ctx ends, or the Lease has gone.
func (t *term) renew(ctx context.Context) {
	// A write that hangs in a dial must not land after others have taken over.
	lastMoment := t.options.Duration * 7 / 8
	expiry := time.AfterFunc(lastMoment, t.interrupt)
	defer expiry.Stop()
	for pause := t.pace(); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		sent := time.Now()
		request, cancel := context.WithTimeout(ctx, 2*t.pace())
		_, err := t.options.Leases.Patch(request, t.name, types.MergePatchType,
			fmt.Appendf(nil, `{"spec":{"renewTime":%q}}`, sent.UTC().Format(metav1.RFC3339Micro)), metav1.PatchOptions{})
		cancel()
		if apierrors.IsNotFound(err) {
			slog.Warn("this replica was silent for too long, and others have its work: it joins them anew", "lease", t.name)
			return
		}
		if pause = t.pace() / 4; err == nil {
			t.tenure.extend(sent, t.options.Duration)
			expiry.Reset(lastMoment - time.Since(sent))
			pause = t.pace()
		}
		if ctx.Err() == nil {
			t.report(err)
		}
	}
}

func (t *term) serve(ctx context.Context) {
	slog.Info("sharing the work", "lease", t.name)
	// Renewals go on while the last tasks end.
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	lost := make(chan struct{})
	go func() {
		defer close(lost)
		t.renew(renewing)
		t.tenure.end()
	}()
	tick := time.NewTicker(t.pace() / 4)
	defer tick.Stop()
	for serving := true; serving; {
		roster, replaced := t.options.Directory.Current()
		if err := t.step(ctx, roster); err != nil && ctx.Err() == nil {
			t.report(err)
		}
		select {
		case <-ctx.Done():
			serving = false
		case <-lost:
			serving = false
		case <-replaced:
		case <-t.poked:
		case <-tick.C:
		}
	}
	t.publish(&View{}, 0)
	stop()
	<-lost
	request, cancel := context.WithTimeout(context.WithoutCancel(ctx), t.pace())
	defer cancel()
	if err := t.options.Leases.Delete(request, t.name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		slog.Warn("cannot delete this replica's Lease: others take its work when that runs out", "error", err)
	}
}

// step brings this replica in line with a roster, and makes the change that the roster calls for.
func (t *term) step(ctx context.Context, roster *Roster) error {
	if _, member := roster.members[t.name]; !member || roster.err != nil {
		t.publish(&View{}, 0)
		return roster.err
	}
	replicas := slices.Sorted(maps.Keys(roster.members))
	if t.offer == nil || t.offer.base != roster.version {
		t.offer = t.decide(roster, replicas)
	}
	view := &View{Held: roster.table[t.name], Version: roster.version, Steady: true, First: replicas[0] == t.name, table: roster.table}
	for name, m := range roster.members {
		view.Accompanied = view.Accompanied || (name != t.name && !t.predecessors[name])
		if name != t.name && roster.table[name] != nil {
			view.Peers = append(view.Peers, m.address)
		}
	}
	for holder := range roster.table {
		view.Steady = view.Steady && slices.Contains(replicas, holder)
	}
	if t.offer != nil {
		view.Held, view.Steady = view.Held.Common(t.offer.table[t.name]), false
	}
	t.publish(view, t.options.Duration/2)

	ctx, cancel := context.WithTimeout(ctx, 2*t.pace())
	defer cancel()
	return errors.Join(t.write(ctx), t.announce(ctx), t.evict(ctx, roster))
}

// announce tells the others once this replica can work. One that cannot list the Applications is given none.
func (t *term) announce(ctx context.Context) error {
	if t.announced || t.work.Loads() == nil {
		return nil
	}
	_, err := t.options.Leases.Patch(ctx, t.name, types.MergePatchType,
		fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"true"}}}`, readyAnnotation), metav1.PatchOptions{})
	t.announced = err == nil
	return err
}

// decide returns nil if the table can stay. Work that nobody holds comes first, since no task must end for it.
func (t *term) decide(roster *Roster, replicas []string) *offer {
	loads := t.work.Loads()
	// A predecessor is about to be evicted, and must be given nothing.
	if loads == nil || slices.ContainsFunc(replicas, func(name string) bool { return t.predecessors[name] }) {
		return nil
	}
	replicas = slices.DeleteFunc(slices.Clone(replicas), func(name string) bool {
		return name != t.name && !roster.members[name].ready && roster.table[name] == nil
	})
	fleet := share.Fleet{Replicas: replicas, Loads: loads, SplitAbove: t.options.SplitAbove}
	next := fleet.Adopt(roster.table)
	// An offer that lost a race is made again at once, or its work would be taken up and dropped in between.
	lostRace := t.offer != nil && !t.offer.table.Equal(roster.table)
	if next.Equal(roster.table) && (lostRace || time.Since(t.shedAt) >= t.pace() || !slices.Equal(replicas, t.shedAmong)) {
		next, t.shedAt, t.shedAmong = fleet.Shed(roster.table, t.name), time.Now(), replicas
	}
	if next.Equal(roster.table) {
		return nil
	}
	return &offer{base: roster.version, table: next}
}

// write sends the offer until the server has decided. Only the watch says what became of it.
func (t *term) write(ctx context.Context) error {
	o := t.offer
	if o == nil || o.written {
		return nil
	}
	table, err := json.Marshal(storedTable{Version: tableFormat, Shares: o.table})
	if err != nil {
		return err
	}
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{
		// The address is for an API server that knows of one controller only.
		Name: Name, ResourceVersion: o.base, Annotations: map[string]string{tableAnnotation: string(table), addressAnnotation: t.options.Address},
	}}
	if o.base == "" {
		_, err = t.options.Leases.Create(ctx, lease, metav1.CreateOptions{})
	} else {
		_, err = t.options.Leases.Update(ctx, lease, metav1.UpdateOptions{})
	}
	if o.written = err == nil || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err); o.written {
		return nil
	}
	return err
}

// evict deletes the Leases that have run out. Time in which this replica could not renew either does not count,
// so that an outage of Kubernetes moves nothing.
func (t *term) evict(ctx context.Context, roster *Roster) error {
	for name, m := range roster.members {
		if silent := min(time.Since(m.renewed), t.tenure.heldFor()); name == t.name || (silent < m.duration && !t.predecessors[name]) {
			continue
		}
		switch err := t.options.Leases.Delete(ctx, name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{ResourceVersion: &m.version}}); {
		case err == nil:
			slog.Warn("a replica has ended or fallen silent: its work is shared out", "lease", name, "address", m.address)
		case !apierrors.IsNotFound(err) && !apierrors.IsConflict(err):
			return err
		}
	}
	return nil
}
