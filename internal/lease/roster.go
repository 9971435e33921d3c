// Package lease says which replica of a service may work. The application controller's replicas each renew a Lease
// of their own, and one more Lease holds the table of their shares. The other services elect a leader.
package lease

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/share"
)

const (
	// Name is that of the Lease with the table, and begins those of the replicas' own.
	Name = "kedge-application-controller"

	addressAnnotation = "kedge.dev/address"
	placeAnnotation   = "kedge.dev/place"
	readyAnnotation   = "kedge.dev/ready"
	tableAnnotation   = "kedge.dev/shares"
	tableFormat       = 1
)

var kind = live.Kind{GroupVersionKind: coordinationv1.SchemeGroupVersion.WithKind("Lease"), Resource: "leases", Namespaced: true}

// storedTable is the value of tableAnnotation.
type storedTable struct {
	Version int         `json:"version"`
	Shares  share.Table `json:"shares"`
}

// Roster is the controller's Leases at one moment. It never changes.
type Roster struct {
	// err is why nothing is known, or why the table cannot be read.
	err   error
	table share.Table
	// version is that of the table's Lease, or "" if there is none.
	version string
	// members are by the names of their Leases.
	members map[string]member
}

type member struct {
	address, place, version string
	duration                time.Duration
	ready                   bool
	// renewed is when this process first saw that version. No two clocks are ever compared.
	renewed time.Time
}

// Address is where the replica that holds a unit listens.
func (r *Roster) Address(unit share.Unit) (string, error) {
	holder, alive := r.members[r.table.Holder(unit)]
	switch {
	case r.err != nil:
		return "", r.err
	case len(r.members) == 0:
		return "", errors.New("no replica has a Lease")
	case !alive:
		return "", errors.New("no replica holds the Application yet")
	}
	return holder.address, nil
}

// Listens reports whether a replica has that address.
func (r *Roster) Listens(address string) bool {
	for _, m := range r.members {
		if m.address == address {
			return true
		}
	}
	return false
}

func (r *Roster) put(item *live.Item, last *Roster) {
	if item.Name == Name {
		var stored storedTable
		r.version, r.err = item.ResourceVersion, nil
		if text := item.Annotations[tableAnnotation]; text != "" && (json.Unmarshal([]byte(text), &stored) != nil || stored.Version != tableFormat) {
			r.err = fmt.Errorf("the annotation %s of the Lease %s is damaged, or from a later Kedge: delete that Lease to have the work shared anew", tableAnnotation, Name)
		}
		r.table = stored.Shares
		return
	}
	var lease coordinationv1.Lease
	if !strings.HasPrefix(item.Name, Name+"-") || item.Annotations[addressAnnotation] == "" ||
		json.Unmarshal(item.Raw, &lease) != nil || lease.Spec.LeaseDurationSeconds == nil {
		return
	}
	m := member{
		address: item.Annotations[addressAnnotation], place: item.Annotations[placeAnnotation], version: item.ResourceVersion,
		duration: time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second, renewed: time.Now(), ready: item.Annotations[readyAnnotation] != "",
	}
	if old := last.members[item.Name]; old.version == m.version {
		m = old
	}
	r.members[item.Name] = m
}

// Directory follows the controller's Leases. They come by one watch, so a table never names a living replica
// that the same Roster lacks.
type Directory struct {
	mu       sync.Mutex
	roster   *Roster
	replaced chan struct{}
}

var errUnlisted = errors.New("its Leases have not been listed yet")

// Follow does not wait for the first listing. It goes on until ctx ends.
func Follow(ctx context.Context, client *live.Client, namespace string) *Directory {
	d := &Directory{roster: &Roster{err: errUnlisted}, replaced: make(chan struct{})}
	go client.Follow(ctx, live.Stream{Kind: kind, Namespace: namespace}, sink{d, live.LogFaults("cannot watch the application controller's Leases")})
	return d
}

// Current returns the newest roster, and a channel that closes when there is another.
func (d *Directory) Current() (*Roster, <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.roster, d.replaced
}

func (d *Directory) change(edit func(next, last *Roster)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	next := *d.roster
	next.members = maps.Clone(next.members)
	edit(&next, d.roster)
	close(d.replaced)
	d.roster, d.replaced = &next, make(chan struct{})
}

type sink struct {
	*Directory
	log func(error)
}

func (sink) Trim(*live.Item) {}

func (s sink) Put(item *live.Item) { s.change(func(next, last *Roster) { next.put(item, last) }) }

func (s sink) Remove(item *live.Item) {
	s.change(func(next, _ *Roster) {
		if delete(next.members, item.Name); item.Name == Name {
			*next = Roster{members: next.members}
		}
	})
}

func (s sink) Replace(items []*live.Item, _ string) {
	s.change(func(next, last *Roster) {
		*next = Roster{members: map[string]member{}}
		for _, item := range items {
			next.put(item, last)
		}
	})
}

func (s sink) Report(err error) {
	s.log(err)
	s.change(func(next, _ *Roster) {
		if err != nil && next.members == nil {
			next.err = fmt.Errorf("list its Leases: %w", err)
		}
	})
}
