package appcontroller

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/revision"
)

// memory is what one Application's passes keep between them. Losing it costs time, and never safety.
type memory struct {
	uid      types.UID
	timer    *time.Timer
	failures queue.Streak
	// inherited is true until the first pass has read what another replica may have written last.
	inherited bool
	// deletionMeant is true once the Application CRD has been seen to outlast the start of this one's deletion.
	deletionMeant bool
	// restUntil paces the passes of a large Application.
	restUntil time.Time

	destination *destination
	// project is the last that existed, for a deletion that outlives it.
	project *projectRules

	request      *request
	subscription *revision.Subscription
	following    string
	// refresh is the value of the refresh annotation that is being served.
	refresh *string
	// head is the spec's latest render, which may have failed, and wanted is the last that did not.
	head, wanted *render
	headJob      *job[*render]
	// synced is the render that the cluster was last known to match.
	synced    *render
	syncedJob *job[*render]
	touchJobs map[string]*job[*bool]

	comparer      *compare.Comparer
	comparerBasis comparerBasis

	attempt       *attempt
	peerWaitSince time.Time
	// peerTable is the table of shares under which that wait began.
	peerTable string
	// beforeDeleting and beforeDepending are what it has asked the other replicas.
	beforeDeleting, beforeDepending inquiry
	heals                           map[resource.Key]*heal
	recovery                        recovery
	approval                        approval
	trail                           trail
}

func (m *memory) setTimer(at time.Time, wake func()) {
	if m.timer != nil {
		m.timer.Stop()
	}
	if m.timer = nil; !at.IsZero() {
		m.timer = time.AfterFunc(time.Until(at), wake)
	}
}

// call is a request to the repo server that waits its turn.
type call struct{ run func(context.Context) }

// job is a call whose result a later pass collects.
type job[T any] struct {
	// key says what was asked.
	key       string
	abandoned atomic.Bool
	result    atomic.Pointer[T]
}

// await returns the result for key. Until there is one, it keeps a job for it in slot, and returns false.
func await[T any](p *pass, slot **job[T], key, lane string, priority queue.Priority, work func(context.Context) T) (T, bool) {
	if old := *slot; old == nil || old.key != key {
		if old != nil {
			old.abandoned.Store(true)
		}
		j, c, app, parent := &job[T]{key: key}, p.controller, p.key, p.mem.trail.parent()
		*slot = j
		c.calls.Add(&call{run: func(ctx context.Context) {
			if !j.abandoned.Load() {
				j.result.Store(new(work(parent.In(ctx))))
				c.wake(app, queue.Change)
			}
		}}, lane, priority)
	}
	var result T
	done := (*slot).result.Load()
	if done != nil {
		result = *done
	}
	return result, done != nil
}
