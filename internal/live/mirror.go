package live

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
)

// outageGrace keeps an API server's restart from turning every Application Unknown.
const outageGrace = 10 * time.Second

// mirror holds one kind. The cluster's lock guards it.
type mirror struct {
	cluster *Cluster
	kind    Kind
	users   map[string]bool
	// objects are by namespace, then name.
	objects map[string]map[string]*Object
	// feeds are by namespace; "" is all.
	feeds map[string]*feed
}

// feed is one stream of a mirror.
type feed struct {
	mirror    *mirror
	namespace string
	ctx       context.Context
	stop      context.CancelFunc
	// version is that of the last event, or "" before the first listing.
	version string
	// gone are objects whose removal the server confirmed, and whose last events are still to come.
	gone map[types.UID]bool
	// fault is shown to users once it has outlasted the grace.
	fault         error
	shown, cutOff bool
}

func newMirror(c *Cluster, kind Kind) *mirror {
	m := &mirror{cluster: c, kind: kind, users: map[string]bool{}, objects: map[string]map[string]*Object{}, feeds: map[string]*feed{}}
	switch {
	case len(c.options.Namespaces) == 0, !kind.Namespaced && c.options.ClusterResources:
		m.start("", nil)
	case kind.Namespaced:
		for _, namespace := range c.options.Namespaces {
			m.start(namespace, nil)
		}
	}
	return m
}

func (m *mirror) start(namespace string, fault error) {
	f := &feed{mirror: m, namespace: namespace, gone: map[types.UID]bool{}, fault: fault, shown: fault != nil}
	f.ctx, f.stop = context.WithCancel(m.cluster.ctx)
	if old := m.feeds[namespace]; old != nil {
		f.cutOff = old.cutOff
	}
	m.feeds[namespace] = f
	go m.cluster.client.Follow(f.ctx, Stream{Kind: m.kind, Namespace: namespace}, f)
}

func (m *mirror) retry() {
	for namespace, f := range m.feeds {
		if f.shown {
			f.stop()
			m.start(namespace, f.fault)
		}
	}
}

func (m *mirror) close() {
	for _, f := range m.feeds {
		f.stop()
	}
	for _, names := range m.objects {
		for _, object := range names {
			m.cluster.owned.remove(object.Owner, object)
		}
	}
}

func (m *mirror) ready() error {
	var pending error
	var failed *feed
	for _, f := range m.feeds {
		if f.shown && (failed == nil || f.namespace < failed.namespace) {
			failed = f
		} else if f.version == "" {
			pending = ErrPending
		}
	}
	if failed != nil {
		return failed.fault
	}
	return pending
}

func (m *mirror) feedOf(object *Object) *feed {
	if f := m.feeds[""]; f != nil {
		return f
	}
	return m.feeds[object.Key.Namespace]
}

// putAhead stores an object from a reply, unless the stream has passed it.
func (m *mirror) putAhead(object *Object) {
	f, old := m.feedOf(object), m.objects[object.Key.Namespace][object.Key.Name]
	if f == nil || f.gone[object.UID] {
		return
	}
	if old != nil && old.ResourceVersion == object.ResourceVersion && old.body == nil {
		m.swap(old, object)
	} else if ahead, _ := Newer(object.ResourceVersion, f.version); ahead && supersedes(object, old) {
		m.swap(old, object)
	}
}

func (m *mirror) removeAhead(object *Object) {
	if old := m.objects[object.Key.Namespace][object.Key.Name]; old != nil && old.UID == object.UID {
		m.feedOf(object).gone[object.UID] = true
		m.swap(old, nil)
	}
}

// supersedes trusts the order of arrival where versions have none.
func supersedes(object, old *Object) bool {
	if old == nil {
		return true
	}
	newer, ordered := Newer(object.ResourceVersion, old.ResourceVersion)
	return newer || !ordered
}

// swap replaces old with next, either of which may be nil, and wakes those whom it concerns.
func (m *mirror) swap(old, next *Object) {
	c, object := m.cluster, next
	if old != nil {
		c.owned.remove(old.Owner, old)
		delete(m.objects[old.Key.Namespace], old.Key.Name)
		c.wakeAll(c.byOwner[old.Owner])
	}
	if next == nil {
		object = old
		if len(m.objects[old.Key.Namespace]) == 0 {
			delete(m.objects, old.Key.Namespace)
		}
	} else {
		if m.objects[next.Key.Namespace] == nil {
			m.objects[next.Key.Namespace] = map[string]*Object{}
		}
		m.objects[next.Key.Namespace][next.Key.Name] = next
		if next.Owner != "" {
			c.owned.add(next.Owner, next)
			c.wakeAll(c.byOwner[next.Owner])
		}
	}
	c.wakeOthers("", object.Key)
	strays := (old == nil || next == nil) && len(c.wanters[object.Key]) == 0
	if !object.Dependent && (strays || (old != nil && next != nil && old.Owner != next.Owner)) {
		for app := range c.byNamespace[object.Key.Namespace] {
			c.options.Nudge(app)
		}
	}
}

func (c *Cluster) wakeAll(apps map[string]bool) {
	for app := range apps {
		c.options.Wake(app)
	}
}

// locked runs change unless the feed was stopped: what it still delivers belongs to nobody.
func (f *feed) locked(change func(m *mirror)) {
	f.mirror.cluster.mu.Lock()
	defer f.mirror.cluster.mu.Unlock()
	if f.ctx.Err() == nil {
		change(f.mirror)
	}
}

// Trim implements Sink.
func (f *feed) Trim(item *Item) {
	c := f.mirror.cluster
	key := keyOf(f.mirror.kind, item)
	if len(item.OwnerReferences) == 0 && c.options.Tracking.Owner(key, item.Labels, item.Annotations) != "" {
		return
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.wanters[key] == nil && c.readers[key] == nil {
		item.Raw = nil
	}
}

// Put implements Sink.
func (f *feed) Put(item *Item) {
	f.Trim(item)
	object := f.mirror.cluster.newObject(f.mirror.kind, item)
	f.locked(func(m *mirror) {
		f.version = item.ResourceVersion
		m.cluster.events[m.kind.GroupKind()]++
		if old := m.objects[item.Namespace][item.Name]; !f.gone[item.UID] && supersedes(object, old) {
			m.swap(old, object)
		}
	})
}

// Remove implements Sink.
func (f *feed) Remove(item *Item) {
	f.locked(func(m *mirror) {
		f.version = item.ResourceVersion
		m.cluster.events[m.kind.GroupKind()]++
		delete(f.gone, item.UID)
		if old := m.objects[item.Namespace][item.Name]; old != nil && old.UID == item.UID {
			m.swap(old, nil)
		}
	})
}

// Replace implements Sink.
func (f *feed) Replace(items []*Item, resourceVersion string) {
	f.locked(func(m *mirror) {
		listed, gone := make(map[types.UID]bool, len(items)), map[types.UID]bool{}
		for _, item := range items {
			object, old := m.cluster.newObject(m.kind, item), m.objects[item.Namespace][item.Name]
			listed[item.UID] = true
			if f.gone[item.UID] {
				gone[item.UID] = true
			} else if supersedes(object, old) {
				m.swap(old, object)
			}
		}
		for namespace, names := range m.objects {
			for _, old := range names {
				if ahead, _ := Newer(old.ResourceVersion, resourceVersion); !listed[old.UID] && !ahead && (f.namespace == "" || f.namespace == namespace) {
					m.swap(old, nil)
				}
			}
		}
		first := f.version == ""
		if f.version, f.gone = resourceVersion, gone; f.version == "" {
			f.version = "none"
		}
		if first && f.fault == nil {
			m.cluster.wakeAll(m.users)
		}
	})
}

// Report implements Sink.
func (f *feed) Report(err error) {
	f.locked(func(m *mirror) {
		if err == nil {
			if f.shown {
				m.cluster.wakeAll(m.users)
			}
			f.fault, f.shown = nil, false
			return
		}
		if apierrors.IsNotFound(err) {
			m.cluster.Rediscover()
		}
		if f.fault == nil {
			grace := outageGrace
			if f.version == "" && !apierrors.IsNotFound(err) && !apierrors.IsTooManyRequests(err) {
				grace = 0
			}
			time.AfterFunc(grace, f.showFault)
		}
		f.cutOff = cutOff(err)
		f.fault = fmt.Errorf("cannot list and watch %s in cluster %s: %s", m.kind.GroupKind(), m.cluster.options.Server, steady(err))
	})
}

func (f *feed) showFault() {
	f.locked(func(m *mirror) {
		if f.fault != nil {
			f.shown = true
			m.cluster.wakeAll(m.users)
		}
	})
}

var localAddress = regexp.MustCompile(`\S+:\d+->`)

// steady words an error without what differs from one attempt to the next: the query and the local port.
func steady(err error) string {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return localAddress.ReplaceAllString(err.Error(), "")
}

// steadyError reads as steady, and keeps its cause.
type steadyError struct{ cause error }

func (e steadyError) Error() string { return steady(e.cause) }
func (e steadyError) Unwrap() error { return e.cause }
