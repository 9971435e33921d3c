package appcontroller

import (
	"fmt"
	"testing"
	"time"
)

// SYNC-31.
func TestThePaceOfSelfHealsFollowsTheParams(t *testing.T) {
	const prefix = "controller.self.heal."
	for want, params := range map[string]map[string]string{
		"[2s 6s 18s 54s]": nil,
		"[5s 5s 5s 5s]":   {prefix + "timeout.seconds": "5", prefix + "backoff.factor": "9"},
		"[4s 8s 16s 20s]": {prefix + "backoff.timeout.seconds": "4", prefix + "backoff.factor": "2", prefix + "backoff.cap.seconds": "20"},
		"[1s 1s 1s 1s]":   {prefix + "backoff.timeout.seconds": "0", prefix + "backoff.factor": "-2"},
	} {
		var pauses []time.Duration
		for attempts := 1; attempts <= 4; attempts++ {
			h := &heal{attempts: attempts, last: time.Now()}
			pauses = append(pauses, h.due(readHealPace(reader{values: params})).Sub(h.last))
		}
		if got := fmt.Sprint(pauses); got != want {
			t.Errorf("with %v the pauses are %s, want %s", params, got, want)
		}
	}
}
