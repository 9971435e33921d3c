package operation

import (
	"time"

	"github.com/kedge-cd/kedge/internal/live"
)

// A write that got no answer is repeated within its attempt. Failing would run the hooks again, for a fault that is
// none of theirs.
const (
	unansweredPause = 2 * time.Second
	unansweredLimit = 2 * time.Minute
)

// postpone reports whether a failed request is left to a later step. Tasks may call it side by side.
func (s *step) postpone(err error) bool {
	since := s.run.unansweredSince
	if !live.Unanswered(err) || (!since.IsZero() && time.Since(since) > unansweredLimit) {
		return false
	}
	s.unanswered.CompareAndSwap(nil, &err)
	return true
}

// postponed is true once the step must start nothing more, so that order holds.
func (s *step) postponed() bool { return s.unanswered.Load() != nil }

// noteUnanswered ends every step.
func (s *step) noteUnanswered() {
	if !s.postponed() {
		s.run.unansweredSince = time.Time{}
		return
	}
	if s.run.unansweredSince.IsZero() {
		s.run.unansweredSince = time.Now()
	}
	s.State.Message = "waiting to go on: " + (*s.unanswered.Load()).Error()
	s.progress = Progress{Until: time.Now().Add(unansweredPause), Stalled: true}
}
