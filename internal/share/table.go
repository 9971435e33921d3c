// Package share divides Applications among the controller's replicas. It only decides: package lease stores the outcome.
package share

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"strconv"
)

// sliceCount is how many slices each cluster's Applications fall into. Like UnitOf's hashes, it is part of the
// stored format: replicas that disagreed on it would both hold an Application.
const sliceCount = 64

// Unit is the least that changes hands: a slice of one cluster's Applications.
type Unit struct {
	// Cluster is a digest of the server's URL, which keeps the table of a large fleet small.
	Cluster string
	Slice   uint8
}

// UnitOf places an Application, given as "namespace/name". The server is "" if its destination is unknown.
func UnitOf(server, app string) Unit {
	cluster, slice := sha256.Sum256([]byte(server)), sha256.Sum256([]byte(app))
	return Unit{Cluster: hex.EncodeToString(cluster[:6]), Slice: slice[0] % sliceCount}
}

// Slices is a set of one cluster's slices, a bit for each.
type Slices uint64

const whole = ^Slices(0)

// MarshalText gives "*" for a whole cluster, and otherwise hex digits.
func (s Slices) MarshalText() ([]byte, error) {
	if s == whole {
		return []byte("*"), nil
	}
	return strconv.AppendUint(nil, uint64(s), 16), nil
}

// UnmarshalText undoes MarshalText.
func (s *Slices) UnmarshalText(text []byte) error {
	if string(text) == "*" {
		*s = whole
		return nil
	}
	bits, err := strconv.ParseUint(string(text), 16, sliceCount)
	*s = Slices(bits)
	return err
}

// Holding is one replica's work, by cluster.
type Holding map[string]Slices

// Has accepts a nil Holding.
func (h Holding) Has(unit Unit) bool { return h[unit.Cluster]&(1<<unit.Slice) != 0 }

// HasAll reports whether it has a whole cluster.
func (h Holding) HasAll(cluster string) bool { return h[cluster] == whole }

// Common is what both hold.
func (h Holding) Common(other Holding) Holding {
	common := Holding{}
	for cluster, slices := range h {
		if both := slices & other[cluster]; both != 0 {
			common[cluster] = both
		}
	}
	return common
}

// Table gives each replica's work. No unit is in it twice.
type Table map[string]Holding

// Holder is "" for a unit that nobody holds.
func (t Table) Holder(unit Unit) string {
	for replica, holding := range t {
		if holding.Has(unit) {
			return replica
		}
	}
	return ""
}

// Equal compares every replica's work.
func (t Table) Equal(other Table) bool { return maps.EqualFunc(t, other, maps.Equal) }

func (t Table) add(replica, cluster string, slices Slices) {
	if t[replica] == nil {
		t[replica] = Holding{}
	}
	t[replica][cluster] |= slices
}

func (t Table) remove(replica, cluster string, slices Slices) {
	if t[replica][cluster] &^= slices; t[replica][cluster] == 0 {
		delete(t[replica], cluster)
	}
	if len(t[replica]) == 0 {
		delete(t, replica)
	}
}

// Loads counts Applications by cluster and slice.
type Loads map[string][sliceCount]int32

// Add changes a unit's count, and reports whether its cluster had no Applications.
func (l Loads) Add(unit Unit, delta int32) (first bool) {
	counts, had := l[unit.Cluster]
	counts[unit.Slice] += delta
	if l[unit.Cluster] = counts; counts == [sliceCount]int32{} {
		delete(l, unit.Cluster)
	}
	return !had
}

func (l Loads) of(cluster string, slices Slices) (sum int) {
	for i, count := range l[cluster] {
		if slices&(1<<i) != 0 {
			sum += int(count)
		}
	}
	return sum
}

// free is the part of a cluster that nobody holds.
func (t Table) free(cluster string) Slices {
	part := whole
	for _, holding := range t {
		part &^= holding[cluster]
	}
	return part
}

// Unheld counts the Applications that nobody holds.
func (t Table) Unheld(loads Loads) (sum int) {
	for cluster := range loads {
		sum += loads.of(cluster, t.free(cluster))
	}
	return sum
}
