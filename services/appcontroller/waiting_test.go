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
	return newPass(&controller{}, &appstore.Record{Application: &v1alpha1.Application{}}, nil, mem)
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
