package appcontroller

import "time"

// backlogLimit is how long a backlog holds deletions. One that lasts longer may never end.
const backlogLimit = 15 * time.Minute

// backlog tells a long queue that moves from an Application that is stuck. An heir may be at the end of the queue,
// so peerWait counts from its last step.
type backlog struct{ began, moved time.Time }

// note is for an Application that has settled, after it was in doubt since the given time.
func (b *backlog) note(since time.Time) {
	now := time.Now()
	if now.Sub(since) < peerWait/2 {
		return
	}
	if now.Sub(b.moved) > peerWait {
		b.began = now
	}
	b.moved = now
}

// until is when deletions stop waiting for it.
func (b *backlog) until() time.Time {
	if limit := b.began.Add(backlogLimit); b.moved.After(limit) {
		return limit
	}
	return b.moved.Add(peerWait)
}
