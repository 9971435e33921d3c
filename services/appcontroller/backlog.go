package appcontroller

import (
	"errors"
	"slices"
	"time"
)

// An heir may be at the end of a long queue. Unlike an Application that is stuck, such a backlog moves, and peerWait
// then counts from its last step.

const (
	// longQueued is how long an Application was in doubt, for its settling to count as a backlog's step.
	longQueued = peerWait / 2
	// backlogLimit ends one deletion's wait in a fleet that never catches up.
	backlogLimit = 15 * time.Minute
)

var errBacklog = errors.New("other Applications are queued to render")

// patience is when a wait for others ends that began at the given time.
func (f *fleet) patience(since time.Time) time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	from := slices.MaxFunc([]time.Time{since, f.backlogMoved}, time.Time.Compare)
	return slices.MinFunc([]time.Time{from.Add(peerWait), since.Add(backlogLimit)}, time.Time.Compare)
}

// backlogged reports whether an Application that matters is in a backlog.
func (f *fleet) backlogged(matters func(app string, s standing) bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, busy := f.busyWith(matters)
	return busy && time.Since(f.backlogMoved) < peerWait
}

// backlogElsewhere counts another replica's backlog as this one's.
func (f *fleet) backlogElsewhere() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.backlogMoved = time.Now()
}

// behindBacklog reports whether this pass waits for others, and only a backlog lets it wait so long.
func (p *pass) behindBacklog() bool {
	since := p.mem.peerWaitSince
	return !since.IsZero() && time.Since(since) >= peerWait && time.Now().Before(p.fleet.patience(since))
}
