package lease

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"github.com/kedge-cd/kedge/internal/share"
)

// Options describe a replica of the application controller.
type Options struct {
	// Leases are those of the control namespace. Their client must not be fenced.
	Leases    coordinationv1.LeaseInterface
	Directory *Directory
	// Address is where others call the port that is bound at Place.
	Address string
	Place   Place
	// Duration is how long a replica can be silent before others take its work.
	Duration   time.Duration
	SplitAbove int
}

// Work is what replicas share.
type Work interface {
	// Loads is nil until the Applications are known.
	Loads() share.Loads
	// Moved is called before a new holding takes effect. It must not call the Replica.
	Moved(before, after share.Holding)
}

// Replica holds a share of the work, and keeps what runs within it.
type Replica struct {
	options Options
	work    Work
	tenure  tenure
	poked   chan struct{}
	// predecessors are the Leases whose processes Prepare found to have ended.
	predecessors map[string]bool

	mu      sync.Mutex
	view    *View
	running map[*task]bool
}

// View is where a replica stands at one moment. It never changes.
type View struct {
	// Held is what it works on.
	Held share.Holding
	// Version is the table's. Two Steady views of one version agree on who holds what.
	Version string
	// Steady is false while work is changing hands.
	Steady bool
	// Peers are the addresses of the other replicas that hold anything.
	Peers []string
	// First is true for one replica, which sees to what belongs to no Application.
	First bool
	// Accompanied is true once another replica has been seen, which may have written what watches have yet to show.
	Accompanied bool

	table share.Table
}

// Unheld counts the Applications that no replica holds.
func (v *View) Unheld(loads share.Loads) int { return v.table.Unheld(loads) }

type task struct {
	unit      share.Unit
	interrupt context.CancelFunc
	done      chan struct{}
}

type taskKey struct{}

// NewReplica holds nothing until Run.
func NewReplica(options Options) *Replica {
	return &Replica{options: options, poked: make(chan struct{}, 1), view: &View{}, running: map[*task]bool{}}
}

// View returns the newest.
func (r *Replica) View() *View {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.view
}

// Poke says that there may be work that nobody holds. It never blocks.
func (r *Replica) Poke() {
	select {
	case r.poked <- struct{}{}:
	default:
	}
}

// Enter begins a task on a unit, if this replica holds it. The unit is not handed on before leave is called. The
// task's context ends if it is in the way for long, or if the unit is lost.
func (r *Replica) Enter(ctx context.Context, unit share.Unit) (_ context.Context, leave func(), held bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.view.Held.Has(unit) {
		return ctx, nil, false
	}
	t := &task{unit: unit, done: make(chan struct{})}
	ctx, t.interrupt = context.WithCancel(context.WithValue(ctx, taskKey{}, t))
	r.running[t] = true
	return ctx, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.running, t)
		t.interrupt()
		close(t.done)
	}, true
}

// Fence is a kube.Fence. While the Lease has lapsed, a write waits. A renewal proves that nobody has taken the work,
// since the Lease would have been deleted first.
func (r *Replica) Fence(ctx context.Context) error {
	err := r.tenure.await(ctx)
	if err == nil {
		return nil
	}
	if t, within := ctx.Value(taskKey{}).(*task); within {
		// Or the task would take this for the cluster's refusal, and record a failure.
		t.interrupt()
	}
	return fmt.Errorf("this replica holds no Lease, so it writes nothing: %w", err)
}

// interrupt ends the running tasks, and with them their requests that are still on their way.
func (r *Replica) interrupt() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for t := range r.running {
		t.interrupt()
	}
}

// publish puts a view in force, and returns once no task runs outside of it. Those get grace to end by themselves.
func (r *Replica) publish(view *View, grace time.Duration) {
	r.mu.Lock()
	view.Accompanied = view.Accompanied || r.view.Accompanied
	if !maps.Equal(r.view.Held, view.Held) {
		r.work.Moved(r.view.Held, view.Held)
	}
	r.view = view
	outside := slices.DeleteFunc(slices.Collect(maps.Keys(r.running)), func(t *task) bool { return view.Held.Has(t.unit) })
	r.mu.Unlock()

	defer time.AfterFunc(grace, func() {
		for _, t := range outside {
			t.interrupt()
		}
	}).Stop()
	for _, t := range outside {
		<-t.done
	}
}
