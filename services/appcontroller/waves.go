package appcontroller

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// holdersNamed bounds a condition, and with it how many changes wake a waiter.
const holdersNamed = 5

// waves orders the first syncs of generated Applications, which have no parent's sync to do it.
type waves struct {
	mu sync.Mutex
	// holders have not been healthy yet. They are kept by wave, in order of name.
	holders map[int][]*appstore.Record
	// waiters gives those whose condition names a holder.
	waiters map[string]map[string]bool
}

// holdsWave is false for one that nothing will sync, as it is for a child.
func holdsWave(app *appstore.Record) bool {
	return app != nil && application.SetOf(app.Application) != "" && app.Annotations[application.HealthyOnceAnnotation] == "" &&
		app.DeletionTimestamp == nil && !application.Suspended(app.Application) && application.SyncsItself(app.Application)
}

// note records changes, and returns the Applications that they may release.
func (w *waves) note(changes []appstore.Change) (released []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.holders == nil {
		w.holders, w.waiters = map[int][]*appstore.Record{}, map[string]map[string]bool{}
	}
	for _, change := range changes {
		old, holds := change.Old, holdsWave(change.New)
		if holdsWave(old) {
			wave := application.Wave(old.Application)
			if i, found := slices.BinarySearchFunc(w.holders[wave], old, byName); found {
				w.holders[wave] = slices.Delete(w.holders[wave], i, i+1)
			}
			if len(w.holders[wave]) == 0 {
				delete(w.holders, wave)
			}
			if !holds || application.Wave(change.New.Application) != wave || change.New.Spec.Destination != old.Spec.Destination {
				released = slices.AppendSeq(released, maps.Keys(w.waiters[old.Key()]))
				delete(w.waiters, old.Key())
			}
		}
		if holds {
			wave := application.Wave(change.New.Application)
			i, _ := slices.BinarySearchFunc(w.holders[wave], change.New, byName)
			w.holders[wave] = slices.Insert(w.holders[wave], i, change.New)
		}
	}
	return released
}

func byName(a, b *appstore.Record) int {
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
}

// below returns a few holders of lower waves that matter, and has the waiter woken when one of them stops holding.
// It picks those that are likely to be the last.
func (w *waves) below(waiter string, wave int, matters func(*appstore.Record) bool) (named []*appstore.Record, more bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, lower := range slices.Backward(slices.Sorted(maps.Keys(w.holders))) {
		if lower >= wave || more {
			continue
		}
		first := len(named)
		for _, holder := range slices.Backward(w.holders[lower]) {
			if !matters(holder) {
				continue
			}
			if more = len(named) == holdersNamed; more {
				break
			}
			if named = append(named, holder); w.waiters[holder.Key()] == nil {
				w.waiters[holder.Key()] = map[string]bool{}
			}
			w.waiters[holder.Key()][waiter] = true
		}
		slices.Reverse(named[first:])
	}
	return named, more
}

// lowerWaves says what a first sync would wait for, or is "".
func (p *pass) lowerWaves() string {
	set, stepped := application.SetOf(p.app), application.InRollout(p.app)
	holders, more := p.waves.below(p.key, application.Wave(p.app), func(other *appstore.Record) bool {
		// Within a rollout, its steps decide.
		if stepped && other.Namespace == p.app.Namespace && application.SetOf(other.Application) == set {
			return false
		}
		cluster, err := p.policy.clusters.Lookup(other.Spec.Destination)
		return err == nil && p.cluster != nil && cluster.Server == p.cluster.Server
	})
	var waits []string
	for _, holder := range holders {
		waits = append(waits, fmt.Sprintf("%s (wave %d)", p.nameOf(holder.Key()), application.Wave(holder.Application)))
	}
	if more {
		waits = append(waits, "and more")
	}
	// Those come first, and the condition need not change with each.
	if sets := resource.SplitList(p.app.Annotations[application.AwaitsSetsAnnotation]); len(waits) == 0 && len(sets) > 0 {
		return "what the ApplicationSet " + wording.List(sets, holdersNamed) + " has yet to generate"
	}
	return strings.Join(waits, ", ")
}

func hasSynced(app *v1alpha1.Application) bool {
	state := app.Status.OperationState
	return len(app.Status.History) > 0 || (state != nil && state.Operation.Sync != nil && !state.Operation.Sync.DryRun)
}

// lowerWavesReady reports whether a generated Application's first automatic sync may start, and notes why not.
func (p *pass) lowerWavesReady() bool {
	if application.SetOf(p.app) == "" || hasSynced(p.app) || p.app.Annotations[application.HealthyOnceAnnotation] != "" {
		return true
	}
	waits := p.lowerWaves()
	if waits == "" {
		p.annotate(application.WaitingSinceAnnotation, "")
		return true
	}
	// From when it could first have synced: a new cluster may be unreachable for longer than the limit.
	since, err := time.Parse(time.RFC3339, p.app.Annotations[application.WaitingSinceAnnotation])
	if err != nil {
		since = now().UTC()
		p.annotate(application.WaitingSinceAnnotation, since.Format(time.RFC3339))
	}
	if limit := p.policy.waveLimit; limit > 0 {
		if !time.Now().Before(since.Add(limit)) {
			return true
		}
		p.wakeAt(since.Add(limit))
	}
	p.note(application.ConditionSyncWaiting, "the first sync waits for the lower waves on its cluster to be healthy once: "+waits)
	return false
}

// markHealthyOnce records that a generated Application holds no wave any more. It reads the conditions.
func (p *pass) markHealthyOnce() {
	if application.SetOf(p.app) != "" && p.head != nil && p.app.Operation == nil && application.Health(p.app).Status == v1alpha1.HealthHealthy &&
		(p.app.Status.Sync.Status == v1alpha1.SyncStatusSynced || len(p.app.Status.History) > 0) {
		p.annotate(application.HealthyOnceAnnotation, "true")
	}
}

// noteWaveLimit warns for as long as what a first sync gave up waiting for has not been healthy.
func (p *pass) noteWaveLimit() {
	if p.app.Annotations[application.WaitingSinceAnnotation] == "" || !hasSynced(p.app) {
		return
	}
	if state, waits := p.app.Status.OperationState, p.lowerWaves(); waits != "" && state != nil && state.Operation.InitiatedBy.Automated {
		p.note(application.ConditionWaveLimit, "the lower waves were not healthy within the wave limit (kedge.wave.limit), so the first sync went on without: "+waits)
	} else {
		p.annotate(application.WaitingSinceAnnotation, "")
	}
}
