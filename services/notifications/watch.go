package notifications

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/notify"
	"github.com/kedge-cd/kedge/internal/queue"
)

// inboxSize bounds the states that wait to be judged, as while a trigger waits for Git. The oldest give way.
const inboxSize = 32

// stream is what every sink does alike.
type stream struct {
	kind    live.Kind
	failing bool
	// health is nil for a stream that messages about Applications can do without.
	health *health
}

// health makes the service unready while a watch fails, since it then misses what it should tell.
type health struct {
	monitor monitor
	mu      sync.Mutex
	faults  map[string]error
}

func (h *health) report(resource string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.faults, resource); err != nil {
		h.faults[resource] = fmt.Errorf("cannot watch %s: %w", resource, err)
	}
	h.monitor.SetReady(errors.Join(slices.Collect(maps.Values(h.faults))...))
}

func (*stream) Trim(*live.Item) {}

func (s *stream) Report(err error) {
	if err != nil && !s.failing {
		slog.Warn("cannot watch "+s.kind.Resource, "error", err)
	}
	if s.failing = err != nil; s.health != nil {
		s.health.report(s.kind.Resource, err)
	}
}

// mirror holds the objects of one stream.
type mirror struct {
	stream
	changed chan struct{}
	mu      sync.Mutex
	byKey   map[string]*live.Item
}

func newMirror(kind live.Kind, h *health, changed chan struct{}) *mirror {
	return &mirror{stream: stream{kind: kind, health: h}, changed: changed}
}

// items are by "namespace/name", and nil before the first listing.
func (m *mirror) items() map[string]*live.Item {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.byKey)
}

func (m *mirror) edit(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

func keyOf(item *live.Item) string { return item.Namespace + "/" + item.Name }

func (m *mirror) Put(item *live.Item)    { m.edit(func() { m.byKey[keyOf(item)] = item }) }
func (m *mirror) Remove(item *live.Item) { m.edit(func() { delete(m.byKey, keyOf(item)) }) }

func (m *mirror) Replace(items []*live.Item, _ string) {
	m.edit(func() {
		m.byKey = map[string]*live.Item{}
		for _, item := range items {
			m.byKey[keyOf(item)] = item
		}
	})
}

// object is what is known of one Application or ApplicationSet.
type object struct {
	kind live.Kind
	ref  *corev1.ObjectReference
	// inbox has the states that are not judged yet. A sync can begin and end between two looks, so none is skipped.
	inbox  []*notify.Subject
	newest *notify.Subject
	gone   bool
	ledger
	// routes are those of the last judgement.
	routes []notify.Route

	// Only its judge uses these: a failure that no comparison has followed yet, and the problems that were last reported.
	unsettled *notify.Subject
	problems  []string
}

// intake takes in the Applications, or the sets.
type intake struct {
	*controller
	stream
}

func (in *intake) Put(item *live.Item)    { in.take(item, false) }
func (in *intake) Remove(item *live.Item) { in.take(item, true) }

func (in *intake) Replace(items []*live.Item, _ string) {
	listed := map[types.UID]bool{}
	for _, item := range items {
		listed[item.UID] = true
		in.take(item, false)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	for uid, o := range in.objects {
		if o.kind.Kind == in.kind.Kind && !listed[uid] {
			in.receive(o, o.newest, true)
		}
	}
}

func (in *intake) take(item *live.Item, gone bool) {
	subject, err := notify.NewSubject(in.kind.Kind, item.Raw)
	if err != nil {
		slog.Warn("skipped a state", "object", keyOf(item), "error", err)
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	o := in.objects[item.UID]
	if o == nil {
		o = &object{kind: in.kind, ledger: ledger{unsaved: notify.State{}}, ref: &corev1.ObjectReference{
			APIVersion: in.kind.GroupVersion().String(), Kind: in.kind.Kind, Namespace: item.Namespace, Name: item.Name, UID: item.UID,
		}}
		in.objects[item.UID] = o
	}
	o.observe(item)
	in.receive(o, subject, gone)
}

// receive needs the lock, as wake does.
func (c *controller) receive(o *object, subject *notify.Subject, gone bool) {
	if gone {
		subject, o.gone = subject.Removed(), true
		delete(c.objects, o.ref.UID)
	}
	if len(o.inbox) == inboxSize {
		o.inbox = slices.Delete(o.inbox, 0, 1)
	}
	o.inbox, o.newest = append(o.inbox, subject), subject
	c.wake(o, queue.Change)
}

// wake has a lane for each repository, since a trigger may ask for a commit.
func (c *controller) wake(o *object, priority queue.Priority) {
	c.judging.Add(o, o.newest.Spec.Source.RepoURL, priority)
}
