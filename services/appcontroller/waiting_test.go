package appcontroller

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func passOver(mem *memory) *pass {
	return passIn(newFleet(func(string) {}), mem)
}

func passIn(f *fleet, mem *memory) *pass {
	return newPass(&controller{fleet: f}, &appstore.Record{Application: &v1alpha1.Application{}}, nil, mem)
}

func TestEachPruneHasItsOwnWaitForPeers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mem := &memory{}
		passOver(mem).waitForPeers()
		// The object was handed over, so the next pass has nothing to wait for.
		passOver(mem)
		time.Sleep(time.Hour)
		for range 2 {
			if !passOver(mem).waitForPeers() {
				t.Fatal("an earlier wait has used up this one's time")
			}
			time.Sleep(peerWait / 2)
		}
		if passOver(mem).waitForPeers() {
			t.Error("the wait has no end")
		}
	})
}

func TestAPruneWaitsForAQueueThatMoves(t *testing.T) {
	for name, c := range map[string]struct{ moves, want time.Duration }{
		"stuck":           {0, peerWait},
		"long":            {5 * time.Minute, 5*time.Minute + peerWait},
		"that never ends": {time.Hour, backlogLimit},
	} {
		synctest.Test(t, func(t *testing.T) {
			f, mem, began := newFleet(func(string) {}), &memory{}, time.Now()
			apps := make([]string, 4000)
			for i := range apps {
				apps[i] = fmt.Sprint(i)
			}
			f.unsettle(apps, rendering)
			for i := 0; passIn(f, mem).waitForPeers(); i++ {
				if time.Sleep(time.Second); time.Since(began) <= c.moves {
					f.settle(apps[i], f.mark(apps[i]), settled)
				}
			}
			if waited := time.Since(began); waited != c.want {
				t.Errorf("behind a queue %s it waited %s, want %s", name, waited, c.want)
			}
			if got := f.backlogged(func(string, standing) bool { return true }); got != (c.want == backlogLimit) {
				t.Errorf("behind a queue %s, another replica hears of a backlog: %t", name, got)
			}
		})
	}
}

func TestAnotherReplicasBacklogHoldsAPrune(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, mem := newFleet(func(string) {}), &memory{}
		passIn(f, mem).waitForPeers()
		time.Sleep(peerWait)
		f.backlogElsewhere()
		if p := passIn(f, mem); !p.waitForPeers() || !p.behindBacklog() {
			t.Error("the prune goes ahead, or does not know why it waits")
		}
	})
}

func TestARenderThatIsBeingRetriedAsksForNoPass(t *testing.T) {
	p := passOver(&memory{})
	if !p.due(&render{err: errors.New("the host does not answer"), retryAt: time.Now().Add(-time.Second)}) || !p.next.IsZero() {
		t.Errorf("the retry is not due, or another pass follows at once, at %s", p.next)
	}
}

func TestAWaiterIsWokenByFewOfItsPeers(t *testing.T) {
	const peers = 5000
	wakes, woken := 0, true
	f := newFleet(func(string) { wakes, woken = wakes+1, true })
	apps := make([]string, peers)
	for i := range apps {
		apps[i] = fmt.Sprintf("app-%04d", i)
	}
	f.unsettle(apps, rendering)
	for _, app := range apps {
		if woken {
			woken = !f.awaitAny("waiter", func(string, standing) bool { return true })
		}
		f.settle(app, f.mark(app), settled)
	}
	if !woken || wakes > peers/20 {
		t.Errorf("it was woken %d times, and after the last peer: %t", wakes, woken)
	}
}
