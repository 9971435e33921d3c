package appcontroller

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/diff"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	// healForgotten is how long an object must stay in sync before its heals start over.
	healForgotten = 330 * time.Second
	// The breaker opens when the same fields were undone breakerCount times running, each within breakerWindow.
	breakerCount  = 3
	breakerWindow = 30 * time.Second
	breakerPause  = 2 * time.Minute
	// healBatch bounds the applies of one heal, whose list is stored twice in the Application.
	healBatch = 1000
)

// healPace is how the pause between an object's self-heals grows.
type healPace struct {
	first, most time.Duration
	factor      int
}

func readHealPace(params reader) healPace {
	const prefix = "controller.self.heal."
	if steady := params.duration(prefix+"timeout.seconds", 0); steady > 0 {
		return healPace{first: steady, most: steady, factor: 1}
	}
	return healPace{
		first:  max(params.duration(prefix+"backoff.timeout.seconds", 2*time.Second), time.Second),
		most:   max(params.duration(prefix+"backoff.cap.seconds", 300*time.Second), time.Second),
		factor: max(params.number(prefix+"backoff.factor", 3), 1),
	}
}

// heal is the recent history of one object's self-heals. It is per object, so that one fight delays no other heal.
type heal struct {
	desired  resource.Desired
	attempts int
	last     time.Time
	// fields are those that the last heal set, and seen is when they were next found different.
	fields string
	seen   time.Time
	undone int
}

// due is when the object may be healed again.
func (h *heal) due(pace healPace) time.Time {
	if h.attempts == 0 {
		return time.Time{}
	}
	pause := time.Duration(min(float64(pace.first)*math.Pow(float64(pace.factor), float64(h.attempts-1)), float64(pace.most)))
	if h.undone >= breakerCount {
		pause = max(pause, breakerPause)
	}
	return h.last.Add(pause)
}

// heal syncs the objects that have drifted from a render that was already synced.
func (p *pass) heal(ctx context.Context, result *compare.Result, r *render) (bool, error) {
	var only []v1alpha1.SyncOperationResource
	var due []*heal
	attempts := 0
	items := p.healable(result, r)
	slices.SortStableFunc(items, func(a, b *compare.Item) int { return cmp.Compare(a.Marks().Wave(), b.Marks().Wave()) })
	for _, item := range items {
		if len(only) >= healBatch && !item.Extra() {
			continue
		}
		h := p.healOf(item)
		if at := h.due(p.policy.healPace); time.Now().Before(at) {
			p.wakeAt(at)
			p.noteFight(item, h)
			continue
		}
		h.fields, due, attempts = fieldsOf(item), append(due, h), max(attempts, h.attempts+1)
		only = append(only, v1alpha1.SyncOperationResource{Group: item.Key.Group, Kind: item.Key.Kind, Namespace: item.Key.Namespace, Name: item.Key.Name})
	}
	if len(only) == 0 || (result == p.head && p.wouldEmpty()) || !p.windowOpen() {
		return false, nil
	}
	op := p.automaticOperation(r, only)
	op.Sync.SelfHealAttemptsCount = int64(attempts)
	started, err := p.start(ctx, op, r)
	if started {
		for _, h := range due {
			h.attempts, h.last, h.seen = h.attempts+1, time.Now(), time.Time{}
		}
	}
	return started, err
}

// healable leaves out what a sync would not change. Without selfHeal it is only what the last sync left for later.
func (p *pass) healable(result *compare.Result, r *render) []*compare.Item {
	automation := application.AutomationOf(p.app)
	deferred := map[resource.Key]bool{}
	if state := p.app.Status.OperationState; state != nil && state.SyncResult != nil {
		for _, last := range state.SyncResult.Resources {
			deferred[operation.KeyOf(last)] = operation.Deferred(last)
		}
	}
	return slices.DeleteFunc(slices.Clone(result.Items), func(item *compare.Item) bool {
		// The guard's list outlives the results, which a dry run or another heal replaces.
		left := deferred[item.Key] || (item.Extra() && p.app.Annotations[application.PruneGuardAnnotation] != "")
		if item.InSync || item.Holder != "" || (!automation.SelfHeal && !left) {
			return true
		}
		// Only the head says what may go: an older render knows nothing of what came after it.
		return item.Extra() && (r != p.mem.head || result != p.head || !p.prunable(item))
	})
}

// prunable reports whether an automatic sync would prune an item now.
func (p *pass) prunable(item *compare.Item) bool {
	return item.Extra() && item.Spared == "" && !item.Live.Deleting && application.AutomationOf(p.app).Prune &&
		item.Marks().SyncOptions().Over(application.SyncOptions(p.app)).Value("Prune") != "false"
}

func (p *pass) healOf(item *compare.Item) *heal {
	m, now := p.mem, time.Now()
	var desired resource.Desired
	if !item.Extra() {
		desired = item.Entry.Desired
	}
	h := m.heals[item.Key]
	if h == nil || h.desired != desired || (h.seen.IsZero() && now.Sub(h.last) > healForgotten) {
		if m.heals == nil {
			m.heals = map[resource.Key]*heal{}
		}
		h = &heal{desired: desired}
		m.heals[item.Key] = h
	}
	if h.seen.IsZero() {
		if h.seen = now; h.fields != "" && h.fields == fieldsOf(item) && now.Sub(h.last) < breakerWindow {
			h.undone++
		} else {
			h.undone = 0
		}
	}
	return h
}

func fieldsOf(item *compare.Item) string {
	if len(item.Drift) == 0 {
		return ""
	}
	return wording.List(item.Drift, 5)
}

// noteFight names the other writer of an object whose breaker is open, and the entry that would end the fight.
func (p *pass) noteFight(item *compare.Item, h *heal) {
	if h.undone < breakerCount || len(item.Drift) == 0 {
		return
	}
	manager := cmp.Or(diff.OtherManager(item.Live.Decode(), item.Drift[0]), "another writer")
	var pointers []string
	for _, path := range item.Drift[:min(len(item.Drift), 5)] {
		pointers = append(pointers, fmt.Sprintf("%q", path.String()))
	}
	p.note(application.ConditionSelfHeal, fmt.Sprintf(
		"self-heal of %s is paused, because %s keeps changing %s back. To leave that to it, add to spec.ignoreDifferences: {group: %q, kind: %s, name: %s, jsonPointers: [%s]}",
		item.Key, manager, fieldsOf(item), item.Key.Group, item.Key.Kind, item.Key.Name, strings.Join(pointers, ", ")))
}

// healWhileWaiting heals to the last sync while a newer commit waits for its dependencies.
func (p *pass) healWhileWaiting(ctx context.Context) (bool, error) {
	if len(dependencies(p.base)) == 0 || !p.hasWork(application.AutomationOf(p.app)) {
		return false, nil
	}
	return p.healToSynced(ctx)
}

// healToSynced heals drift to what was last synced, when the head is out of reach or must not be deployed yet.
func (p *pass) healToSynced(ctx context.Context) (bool, error) {
	automation, last, m := application.AutomationOf(p.app), p.app.Status.OperationState, p.mem
	if !automation.Enabled || !automation.SelfHeal || p.retargeted() || p.policy.filter.Err() != nil {
		return false, nil
	}
	r := p.syncedRender()
	// A failed heal is tried again, at the pace of heals. After any other failure, the cluster matches no render.
	if r == nil || (last != nil && last.Phase != v1alpha1.OperationSucceeded && !isHeal(last) && r != m.synced) {
		return false, nil
	}
	m.synced = r
	result, err := p.compare(ctx, r)
	if err != nil {
		// The head's condition already says what is wrong, or the mirror will wake this Application.
		return false, nil //nolint:nilerr // See above.
	}
	return p.heal(ctx, result, r)
}

func isHeal(state *v1alpha1.OperationState) bool {
	return state.Operation.InitiatedBy.Automated && state.Operation.Sync != nil && len(state.Operation.Sync.Resources) > 0
}

// syncedRender is the render of the last sync, or nil if there is none to be had.
func (p *pass) syncedRender() *render {
	if p.mem.synced != nil {
		return p.mem.synced
	}
	last := p.app.Status.OperationState
	if last == nil || last.SyncResult == nil || last.Operation.Sync == nil {
		return nil
	}
	request := last.Operation.Sync
	if request.DryRun || len(request.Manifests) > 0 || (len(request.Resources) > 0 && !isHeal(last)) {
		return nil
	}
	sources, revisions := resultSources(last.SyncResult)
	r, _ := p.renderAt(&p.mem.syncedJob, sources, revisions, true)
	return r
}
