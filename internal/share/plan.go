package share

import (
	"cmp"
	"maps"
	"slices"
)

// tolerance is how far from a fair share, as a part of it, a replica may be before work moves.
const tolerance = 0.1

// Fleet is what one replica knows when it decides. Replicas need not agree on it, because each changes only what
// it holds itself, or what nobody does.
type Fleet struct {
	// Replicas are those that are alive. There is at least one.
	Replicas []string
	Loads    Loads
	// SplitAbove is the most Applications that a cluster can have and still go to one replica whole.
	SplitAbove int
}

// plan is a table that is being changed.
type plan struct {
	Fleet
	table Table
	load  map[string]int
	fair  float64
}

func (f Fleet) plan(from Table) *plan {
	p := &plan{Fleet: f, table: Table{}, load: map[string]int{}}
	for _, replica := range f.Replicas {
		for cluster, held := range from[replica] {
			p.give(replica, cluster, held)
		}
	}
	for cluster := range f.Loads {
		p.fair += float64(f.Loads.of(cluster, whole))
	}
	p.fair /= float64(len(f.Replicas))
	return p
}

func (p *plan) give(to, cluster string, part Slices) {
	p.table.add(to, cluster, part)
	p.load[to] += p.Loads.of(cluster, part)
}

func (p *plan) move(from, to, cluster string, part Slices) {
	p.table.remove(from, cluster, part)
	p.load[from] -= p.Loads.of(cluster, part)
	p.give(to, cluster, part)
}

func (p *plan) excess(replica string) float64 { return float64(p.load[replica]) - p.fair }

func (p *plan) splits(cluster string) bool { return p.Loads.of(cluster, whole) > p.SplitAbove }

func (p *plan) lightest() string {
	return slices.MinFunc(p.Replicas, func(a, b string) int { return cmp.Or(cmp.Compare(p.load[a], p.load[b]), cmp.Compare(a, b)) })
}

// keeper is the first replica that holds part of a cluster, or "".
func (p *plan) keeper(cluster string) (first string) {
	for replica, holding := range p.table {
		if holding[cluster] != 0 && (first == "" || replica < first) {
			first = replica
		}
	}
	return first
}

// heaviestFirst sorts the clusters of a holding.
func (p *plan) heaviestFirst(holding Holding) []string {
	weights := make(map[string]int, len(holding))
	for cluster, held := range holding {
		weights[cluster] = p.Loads.of(cluster, held)
	}
	return slices.SortedFunc(maps.Keys(holding), func(a, b string) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) })
}

// Adopt gives out the work that no living replica holds: that of a new cluster, or of a replica that has gone.
// Any replica may do so. It takes nothing from anyone.
func (f Fleet) Adopt(from Table) Table {
	p, free := f.plan(from), Holding{}
	for cluster := range f.Loads {
		if unheld := p.table.free(cluster); unheld != 0 {
			free[cluster] = unheld
		}
	}
	var large []string
	for _, cluster := range p.heaviestFirst(free) {
		switch to := p.lightest(); {
		case !p.splits(cluster):
			p.give(cmp.Or(p.keeper(cluster), to), cluster, free[cluster])
		case p.excess(to)+float64(f.Loads.of(cluster, free[cluster])) <= tolerance*p.fair/2:
			p.give(to, cluster, free[cluster])
		default:
			large = append(large, cluster)
		}
	}
	// These fill the gaps, one replica after another, so that few must watch each.
	to := p.lightest()
	for _, cluster := range large {
		for slice := Slices(1); slice != 0; slice <<= 1 {
			// Filled above its share, it would have to hand on what it has.
			if p.excess(to)+float64(f.Loads.of(cluster, free[cluster]&slice))/2 >= 0 {
				to = p.lightest()
			}
			if free[cluster]&slice != 0 {
				p.give(to, cluster, slice)
			}
		}
	}
	return p.table
}

// Shed hands on what one replica holds above its share. It changes no other replica's work, except to add to it.
func (f Fleet) Shed(from Table, self string) Table {
	p := f.plan(from)
	for cluster, held := range from[self] {
		switch load, keeper := f.Loads.of(cluster, whole), p.keeper(cluster); {
		case load == 0:
			p.table.remove(self, cluster, held)
		case load <= f.SplitAbove/2 && keeper != self:
			// Half, so that a cluster near the limit is not split and joined by turns.
			p.move(self, keeper, cluster, held)
		}
	}
	for moved := true; moved; {
		to := p.lightest()
		if max(p.excess(self), -p.excess(to)) <= tolerance*p.fair {
			break
		}
		for moved = false; p.excess(self) > 0 && p.excess(to) < 0 && p.handOver(self, to); {
			moved = true
		}
	}
	return p.table
}

// handOver moves one piece, and reports whether there was one. A piece is lighter than the gap between the two
// replicas, so each move evens the loads out, and moving ends.
func (p *plan) handOver(from, to string) bool {
	holding := p.table[from]
	clusters, gap := p.heaviestFirst(holding), p.load[from]-p.load[to]
	try := func(cluster string, part Slices, limit float64) bool {
		weight := p.Loads.of(cluster, part)
		if weight == 0 || weight >= gap || float64(weight) > limit {
			return false
		}
		p.move(from, to, cluster, part)
		return true
	}
	trySlice := func(cluster string) bool {
		for slice := Slices(1); slice != 0 && p.splits(cluster); slice <<= 1 {
			// One that would leave it further below its share than it is above would only cause another move.
			if try(cluster, holding[cluster]&slice, 2*p.excess(from)) {
				return true
			}
		}
		return false
	}
	// Best is all that it holds of a cluster, which it can then stop watching. Next is a slice of a cluster that the
	// other watches already, then any slice, and last, if it is overloaded, the least of what is too much.
	wanted := min(p.excess(from), -p.excess(to)) + tolerance*p.fair/2
	if slices.ContainsFunc(clusters, func(cluster string) bool { return try(cluster, holding[cluster], wanted) }) ||
		slices.ContainsFunc(clusters, func(cluster string) bool { return p.table[to][cluster] != 0 && trySlice(cluster) }) ||
		slices.ContainsFunc(clusters, trySlice) {
		return true
	}
	slices.Reverse(clusters)
	return p.excess(from) > tolerance*p.fair &&
		slices.ContainsFunc(clusters, func(cluster string) bool { return try(cluster, holding[cluster], float64(gap)) })
}
