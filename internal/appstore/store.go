// Package appstore follows Applications, and writes their status without losing a field that it does not know.
package appstore

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Kind is where Applications are served.
var Kind = live.Kind{
	GroupVersionKind: resource.Application.WithVersion(v1alpha1.GroupVersion.Version),
	Resource:         v1alpha1.ApplicationResource.Resource, Namespaced: true,
}

// Record is one state of an Application. Nobody may change it.
type Record struct {
	*v1alpha1.Application
	// Fault says which field has the wrong type, if one has. The others are still set.
	Fault error
	raw   []byte
}

// Key is "namespace/name".
func (r *Record) Key() string { return r.Namespace + "/" + r.Name }

func (s *Store) newRecord(item *live.Item) *Record {
	r := &Record{Application: &v1alpha1.Application{}}
	if !s.readOnly {
		r.raw = item.Raw
	}
	if err := json.Unmarshal(item.Raw, r.Application); err != nil {
		r.Fault = fmt.Errorf("read the Application: %w", err)
	}
	r.ObjectMeta = item.ObjectMeta
	return r
}

// Change is a step from Old to New, either of which may be nil.
type Change struct {
	Old, New *Record
	// Own is true for what Save wrote.
	Own bool
}

// Store holds the newest known state of each Application.
type Store struct {
	client *live.Client
	// notify gets changes in order, with no lock held but the one that orders them.
	notify   func([]Change)
	readOnly bool

	changing sync.Mutex
	mu       sync.RWMutex
	records  map[string]*Record
	// members has the records of each ApplicationSet, by key.
	members map[types.NamespacedName]map[string]*Record

	// newest is the version of the latest change that was notified, and streamed is how far the stream has come.
	// A reply can be ahead of the stream, and a listing ahead of any change. changing guards them.
	newest, streamed string
	// advanced, if anyone waits, is closed when the stream goes on.
	advanced chan struct{}
}

// New returns an empty store. notify may read the store, and must not write to it.
func New(client *live.Client, notify func([]Change)) *Store {
	return &Store{client: client, notify: notify, records: map[string]*Record{}, members: map[types.NamespacedName]map[string]*Record{}}
}

// NewReadOnly is New for a caller that never calls Save. It keeps no JSON, which is half of a store's memory.
func NewReadOnly(client *live.Client, notify func([]Change)) *Store {
	s := New(client, notify)
	s.readOnly = true
	return s
}

// Get returns nil for an Application that does not exist.
func (s *Store) Get(key string) *Record {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.records[key]
}

// All lists the Applications in no order.
func (s *Store) All() []*Record {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Values(s.records))
}

// OfSet lists the Applications of an ApplicationSet in no order.
func (s *Store) OfSet(namespace, name string) []*Record {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Values(s.members[types.NamespacedName{Namespace: namespace, Name: name}]))
}

func setOf(r *Record) (set types.NamespacedName, generated bool) {
	if r != nil {
		set = types.NamespacedName{Namespace: r.Namespace, Name: application.SetOf(r.Application)}
	}
	return set, set.Name != ""
}

func (s *Store) regroup(change Change) {
	if set, generated := setOf(change.Old); generated {
		if delete(s.members[set], change.Old.Key()); len(s.members[set]) == 0 {
			delete(s.members, set)
		}
	}
	if set, generated := setOf(change.New); generated {
		if s.members[set] == nil {
			s.members[set] = map[string]*Record{}
		}
		s.members[set][change.New.Key()] = change.New
	}
}

// Scope selects Applications.
type Scope struct {
	// Namespace is the only one to watch, or "" for all.
	Namespace string
	Admits    func(namespace string) bool
	// Listed is called after each complete listing, and Report as for a live.Sink.
	Listed func()
	Report func(error)
}

// Follow keeps the store equal to a scope until ctx ends. Only one may run at a time.
func (s *Store) Follow(ctx context.Context, scope Scope) {
	s.client.Follow(ctx, live.Stream{Kind: Kind, Namespace: scope.Namespace}, sink{s, scope})
}

// put stores an item unless a newer state is known. It returns what is stored.
func (s *Store) put(item *live.Item, reply, own bool) *Record {
	s.changing.Lock()
	defer s.changing.Unlock()
	old := s.Get(item.Namespace + "/" + item.Name)
	if old != nil && !newer(item, old) {
		return old
	}
	record := s.newRecord(item)
	// A reply must not bring back what the stream has removed.
	if !reply || (old != nil && old.UID == item.UID) {
		s.commit([]Change{{Old: old, New: record, Own: own}})
	}
	return record
}

func newer(item *live.Item, old *Record) bool {
	later, ordered := live.Newer(item.ResourceVersion, old.ResourceVersion)
	return later || !ordered
}

func (s *Store) commit(changes []Change) {
	s.mu.Lock()
	for _, change := range changes {
		if s.regroup(change); change.New == nil {
			delete(s.records, change.Old.Key())
		} else {
			s.records[change.New.Key()] = change.New
			if later, ordered := live.Newer(change.New.ResourceVersion, s.newest); later || !ordered {
				s.newest = change.New.ResourceVersion
			}
		}
	}
	s.mu.Unlock()
	s.notify(changes)
}

type sink struct {
	store *Store
	scope Scope
}

func (sink) Trim(*live.Item)    {}
func (k sink) Report(err error) { k.scope.Report(err) }

func (k sink) Put(item *live.Item) {
	if k.scope.Admits(item.Namespace) {
		k.store.put(item, false, false)
	}
	k.store.changing.Lock()
	defer k.store.changing.Unlock()
	k.store.advance(item.ResourceVersion)
}

func (k sink) Remove(item *live.Item) {
	k.store.changing.Lock()
	defer k.store.changing.Unlock()
	if old := k.store.Get(item.Namespace + "/" + item.Name); old != nil {
		k.store.commit([]Change{{Old: old}})
	}
	k.store.advance(item.ResourceVersion)
}

func (k sink) Replace(items []*live.Item, resourceVersion string) {
	defer k.scope.Listed()
	k.store.changing.Lock()
	defer k.store.changing.Unlock()
	var changes []Change
	listed := make(map[string]bool, len(items))
	for _, item := range items {
		key := item.Namespace + "/" + item.Name
		listed[key] = k.scope.Admits(item.Namespace)
		if old := k.store.Get(key); listed[key] && (old == nil || newer(item, old)) {
			changes = append(changes, Change{Old: old, New: k.store.newRecord(item)})
		}
	}
	for _, old := range k.store.All() {
		if !listed[old.Key()] {
			changes = append(changes, Change{Old: old})
		}
	}
	k.store.commit(changes)
	k.store.advance(resourceVersion)
}
