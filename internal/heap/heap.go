// Package heap paces Go's collector for a program that works in bursts, and is idle in between.
//
// By default a small heap is collected every few megabytes, which takes much of a burst's processor time, and the
// garbage of the last burst stays in memory for as long as the program is idle.
package heap

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// room is the least that may be allocated between two collections. A larger heap may double, as by default.
	room = 24 << 20
	// runtimeFloor is the smallest heap that the runtime collects at 100%. It grows with the percentage.
	runtimeFloor = 4 << 20

	// A burst is over once less than trickle was allocated in lookEvery.
	lookEvery = time.Second
	trickle   = 256 << 10
	// worthRelease keeps small changes from each paying for a collection of the whole heap.
	worthRelease = 16 << 20
)

// GiveBack returns the garbage of each burst to the system once the burst is over, for as long as the process lives.
func GiveBack() {
	go func() {
		var b bursts
		for range time.Tick(lookEvery) {
			if b.ended(read("/gc/heap/allocs:bytes"), read("/gc/heap/live:bytes")) {
				debug.FreeOSMemory()
			}
		}
	}()
}

// MakeRoom has a small heap collected less often, for a process that makes much garbage and keeps little.
func MakeRoom() { pace(struct{}{}) }

// pace runs again after each collection, since that finds its marker unreachable.
func pace(struct{}) {
	debug.SetGCPercent(percent(read("/gc/heap/live:bytes")))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}

func percent(live uint64) int { return int(max(100, 100*room/max(live, runtimeFloor))) }

// bursts has the bytes that had been allocated at the last look, and at the last release.
type bursts struct{ looked, released uint64 }

// ended reports whether a burst is over that left enough garbage to give back.
func (b *bursts) ended(allocated, live uint64) bool {
	idle := allocated-b.looked < trickle
	b.looked = allocated
	if !idle || allocated-b.released < max(worthRelease, live/4) {
		return false
	}
	b.released = allocated
	return true
}

func read(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
