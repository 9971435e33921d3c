package share

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// world is a fleet whose replicas take their turns in a random order.
type world struct {
	Fleet
	t      *testing.T
	random *rand.Rand
	table  Table
	apps   []Unit
	names  int
}

func newWorld(t *testing.T, seed uint64, replicas int, clusterSizes ...int) *world {
	w := &world{Fleet: Fleet{Loads: Loads{}, SplitAbove: 100}, t: t, random: rand.New(rand.NewPCG(seed, 0))}
	for i, size := range clusterSizes {
		w.create(i, size)
	}
	for range replicas {
		w.join()
	}
	w.settle()
	return w
}

func (w *world) create(cluster, apps int) {
	for range apps {
		unit := UnitOf(fmt.Sprint("https://cluster-", cluster), fmt.Sprint("argocd/app-", w.random.Int()))
		w.apps = append(w.apps, unit)
		w.Loads.Add(unit, 1)
	}
}

func (w *world) destroy(apps int) {
	for range min(apps, len(w.apps)) {
		w.Loads.Add(w.apps[0], -1)
		w.apps = w.apps[1:]
	}
}

func (w *world) join() {
	w.names++
	w.Replicas = append(w.Replicas, fmt.Sprintf("%03d-%d", w.random.IntN(1000), w.names))
}

func (w *world) leave() (gone string) {
	i := w.random.IntN(len(w.Replicas))
	gone = w.Replicas[i]
	w.Replicas = slices.Delete(w.Replicas, i, i+1)
	return gone
}

// turn lets one replica decide on what it knows, and checks the rules that keep two from holding one unit.
func (w *world) turn(self string, known Fleet) (changed bool) {
	w.t.Helper()
	next := known.Adopt(w.table)
	if next.Equal(w.table) {
		next = known.Shed(w.table, self)
	}
	taken := Holding{}
	for _, holding := range next {
		for cluster, held := range holding {
			if taken[cluster]&held != 0 {
				w.t.Fatalf("cluster %s is held twice: %v", cluster, next)
			}
			taken[cluster] |= held
		}
	}
	for _, other := range w.Replicas {
		for cluster, held := range w.table[other] {
			if other != self && held&^next[other][cluster] != 0 {
				w.t.Fatalf("%s took work from %s, which is alive", self, other)
			}
		}
	}
	changed, w.table = !next.Equal(w.table), next
	return changed
}

// settle takes turns until none changes anything, and returns how many Applications have another holder then.
func (w *world) settle() (moved int) {
	w.t.Helper()
	before := w.table
	for round, changed := 0, true; changed; round++ {
		if changed = false; round > 10 {
			w.t.Fatalf("work still moves after %d rounds", round)
		}
		for _, i := range w.random.Perm(len(w.Replicas)) {
			changed = w.turn(w.Replicas[i], w.Fleet) || changed
		}
	}
	for _, app := range w.apps {
		if holder := w.table.Holder(app); !slices.Contains(w.Replicas, holder) {
			w.t.Fatalf("an Application is held by %q, and the replicas are %v", holder, w.Replicas)
		} else if holder != before.Holder(app) {
			moved++
		}
	}
	return moved
}

func (w *world) watches() (sum int) {
	for _, holding := range w.table {
		sum += len(holding)
	}
	return sum
}

// even fails unless each replica is within a part of a fair share.
func (w *world) even(within float64) {
	w.t.Helper()
	p := w.plan(w.table)
	for _, replica := range w.Replicas {
		if excess := p.excess(replica); max(excess, -excess) > within*p.fair {
			w.t.Fatalf("the loads are %v", p.load)
		}
	}
}

func seeded(t *testing.T, test func(t *testing.T, seed uint64)) {
	for seed := range uint64(40) {
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, seed) }) {
			return
		}
	}
}

func TestThreeReplicasSplitOneLargeCluster(t *testing.T) {
	seeded(t, func(t *testing.T, seed uint64) {
		newWorld(t, seed, 3, 1000).even(0.15)

		oneByOne := newWorld(t, seed, 1, 1000)
		for range 2 {
			oneByOne.join()
			oneByOne.settle()
		}
		oneByOne.even(0.15)

		growing := newWorld(t, seed, 3)
		for range 20 {
			growing.create(0, 50)
			growing.settle()
		}
		growing.even(0.15)

		growing.destroy(960)
		if growing.settle(); growing.watches() != 1 {
			t.Errorf("%d replicas still watch a cluster of 40 Applications", growing.watches())
		}
		growing.destroy(40)
		if growing.settle(); len(growing.table) > 0 {
			t.Errorf("with no Applications the table is %v", growing.table)
		}
	})
}

func TestEachSmallClusterHasOneWatcher(t *testing.T) {
	seeded(t, func(t *testing.T, seed uint64) {
		w := newWorld(t, seed, 1)
		for cluster := range 60 {
			w.create(cluster, 1+w.random.IntN(40))
		}
		for range 4 {
			w.join()
			w.settle()
			if w.even(0.15); w.watches() != 60 {
				t.Fatalf("60 clusters have %d watchers", w.watches())
			}
		}
	})
}

func TestLargeClustersAreSplitOnlyToEvenOut(t *testing.T) {
	seeded(t, func(t *testing.T, seed uint64) {
		if w := newWorld(t, seed, 3, slices.Repeat([]int{150}, 12)...); w.watches() != 12 {
			t.Errorf("12 clusters of one size have %d watchers", w.watches())
		}
	})
}

func TestLittleMovesWhenAReplicaComesOrGoes(t *testing.T) {
	seeded(t, func(t *testing.T, seed uint64) {
		w := newWorld(t, seed, 2+int(seed%5), 1000)
		for cluster := range w.random.IntN(30) {
			w.create(1+cluster, 1+w.random.IntN(60))
		}
		w.settle()

		// The least that could move is the newcomer's share, and then the leaver's.
		w.join()
		if moved, least := w.settle(), len(w.apps)/len(w.Replicas); moved > least*13/10 {
			t.Errorf("%d Applications moved for a share of %d", moved, least)
		}
		w.even(0.25)
		before := w.plan(w.table).load
		if least, moved := before[w.leave()], w.settle(); moved > least*13/10 {
			t.Errorf("%d Applications moved for a share of %d", moved, least)
		}
		w.even(0.25)
	})
}

func TestReplicasThatDisagreeNeverHoldTheSameUnit(t *testing.T) {
	seeded(t, func(t *testing.T, seed uint64) {
		w := newWorld(t, seed, 3, 300, 20)
		past := []Loads{{}}
		for range 60 {
			switch choice := w.random.IntN(4); {
			case choice == 0 && len(w.Replicas) < 8:
				w.join()
			case choice == 1 && len(w.Replicas) > 1:
				w.leave()
			case choice == 2:
				w.destroy(w.random.IntN(100))
			default:
				w.create(w.random.IntN(8), w.random.IntN(150))
			}
			loads := Loads{}
			for _, app := range w.apps {
				loads.Add(app, 1)
			}
			past = append(past, loads)
			// Its watch of the Applications lags, and it has flags of its own.
			known := Fleet{Replicas: w.Replicas, Loads: past[w.random.IntN(len(past))], SplitAbove: w.random.IntN(200)}
			w.turn(w.Replicas[w.random.IntN(len(w.Replicas))], known)
		}
		w.settle()
	})
}

// Replicas of two versions run side by side during an upgrade.
func TestTheStoredFormatHolds(t *testing.T) {
	unit := UnitOf("https://kubernetes.default.svc", "argocd/guestbook")
	if want := (Unit{Cluster: "1710ce7a0d4d", Slice: 49}); unit != want {
		t.Errorf("the unit is %v, want %v", unit, want)
	}
	const stored = `{"a":{"c1":"*","c2":"ff"},"b":{"c2":"ffffffffffffff00"}}`
	var table Table
	if err := json.Unmarshal([]byte(stored), &table); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(table); string(again) != stored || table.Holder(Unit{"c2", 7}) != "a" || table.Holder(Unit{"c2", 8}) != "b" {
		t.Errorf("the table came back as %s", again)
	}
}
