package queue

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyDueRetriesLengthenThePause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var streak Streak
		for _, want := range []time.Duration{time.Second, 2 * time.Second, 3 * time.Second, 3 * time.Second} {
			for range 10 {
				if got := time.Until(streak.Fail(time.Second, 3*time.Second)); got != want {
					t.Fatalf("the pause is %s, want %s", got, want)
				}
			}
			time.Sleep(want)
		}
	})
}
