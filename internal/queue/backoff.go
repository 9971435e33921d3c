package queue

import "time"

// Backoff is the pause after the given number of failures: first, doubled each time, up to limit.
func Backoff(failures int, first, limit time.Duration) time.Duration {
	return min(first<<min(max(failures-1, 0), 20), limit)
}

// Streak is a run of failures. The zero value has none.
type Streak struct {
	failures int
	retryAt  time.Time
}

// Fail notes a failure, and returns when to try again. Only a retry that was due lengthens the pause, or a burst of
// events during a short outage would put the next try off by the limit.
func (s *Streak) Fail(first, limit time.Duration) time.Time {
	if now := time.Now(); !now.Before(s.retryAt) {
		s.failures++
		s.retryAt = now.Add(Backoff(s.failures, first, limit))
	}
	return s.retryAt
}
