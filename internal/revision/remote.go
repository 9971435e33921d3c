package revision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/tracing"
)

const (
	// minGap lets a burst of new Applications or webhooks share lookups.
	minGap      = 100 * time.Millisecond
	callTimeout = 5 * time.Minute
	// Passing is how long a fault is taken for a passing one, which others wait for.
	Passing = 90 * time.Second
)

// RetryDelay is the pause after a source has failed so many times in a row. It goes by the fault's age too: a burst
// of pushes must not put the next try off, and the end of a passing fault must be seen while others still wait.
func RetryDelay(failures int, since time.Time) time.Duration {
	limit := 2 * time.Minute
	if age := time.Since(since); age < Passing {
		limit = min(age+time.Second, 10*time.Second)
	}
	return queue.Backoff(failures, time.Second, limit)
}

// Target is what a source asks of its repository.
type Target struct{ Revision, TagPrefix, Chart string }

// Message is the target as the repo server takes it.
func (t Target) Message() *repov1.Target {
	return &repov1.Target{Revision: t.Revision, TagPrefix: t.TagPrefix, Chart: t.Chart}
}

// remote is one repository with one set of credentials. The tracker's lock guards it.
type remote struct {
	tracker    *Tracker
	repository *repov1.Repository
	pushKey    string
	targets    map[Target]*head
	kick       chan struct{}
	// told is closed when the next lookup to begin has ended, and its followers have been woken.
	told  chan struct{}
	close func()
	poll  *time.Timer

	// Lookups are numbered. These are the last that began, ended and succeeded.
	started, done, succeeded int
	startedAt                time.Time
	// These are the lookups that a webhook, another remote's move and the clock are waiting for.
	pushed, nudged, polled int
	polls                  int
	// lastMove is the tracker's count of moves at the last of this remote's.
	lastMove int
	// cause is the first webhook since the last lookup began.
	cause Move

	fault        error
	failures     int
	failingSince time.Time
	// pushFailed is true from a webhook's lookup that failed until one succeeds.
	pushFailed bool
}

// head is where one target points.
type head struct {
	revision, problem, warning string
	followers                  map[*follower]bool
	// readers gives the followers whose render holds at revision, by what they read.
	readers map[string]map[*follower]bool
}

// ask returns the number of a lookup that starts after now.
func (r *remote) ask() int {
	select {
	case r.kick <- struct{}{}:
	default:
	}
	return r.started + 1
}

// schedulePoll backs off from a repository that keeps failing. A push, a user or a new Secret still tries at once.
func (r *remote) schedulePoll() {
	if r.poll != nil {
		r.poll.Stop()
	}
	t := r.tracker
	delay := t.pollDelay()
	if r.fault != nil && (t.period <= 0 || !Terminal(r.fault)) {
		delay = RetryDelay(r.failures, r.failingSince)
	} else if t.period <= 0 {
		return
	}
	r.poll = time.AfterFunc(delay, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		r.polled = r.ask()
	})
}

func (r *remote) follow(ctx context.Context) {
	// Only this goroutine replaces it.
	defer func() { close(r.told) }()
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.kick:
		}
		gap := time.After(minGap)
		r.look(ctx)
		select {
		case <-ctx.Done():
		case <-gap:
		}
	}
}

// finding is what a lookup learnt of one target.
type finding struct {
	head       *head
	from       string
	resolution *repov1.Resolution
	// changes is nil if the target has not moved, or if what changed is not known.
	changes *repov1.ListChangesResponse
	cause   Move
}

func (r *remote) look(ctx context.Context) {
	t := r.tracker
	t.mu.Lock()
	r.started++
	r.startedAt = time.Now()
	defer close(r.told)
	r.told = make(chan struct{})
	traced, span := tracing.Start(r.cause.Trace.In(ctx), "look up", "kedge.repository", source.RedactURL(r.repository.GetUrl()))
	cause := Move{At: cmp.Or(r.cause.At, time.Now()), Trace: tracing.ParentOf(traced)}
	r.cause = Move{}
	request := &repov1.ResolveRequest{Repository: r.repository}
	findings := make([]finding, 0, len(r.targets))
	for target, h := range r.targets {
		request.Targets = append(request.Targets, target.Message())
		findings = append(findings, finding{head: h, from: h.revision, cause: cause})
	}
	t.mu.Unlock()

	err := r.find(traced, request, findings)
	if tracing.End(span, err); ctx.Err() != nil {
		return
	}
	t.mu.Lock()
	changed, periodic := r.publish(findings, err)
	t.mu.Unlock()
	t.wake(changed, periodic)
}

func (r *remote) find(ctx context.Context, request *repov1.ResolveRequest, findings []finding) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	response, err := r.tracker.client.Resolve(ctx, request)
	if err != nil {
		return Explain(err)
	}
	if len(response.GetResolutions()) != len(findings) {
		return fmt.Errorf("the repo server resolved %d of %d revisions", len(response.GetResolutions()), len(findings))
	}
	listed := map[[2]string]*repov1.ListChangesResponse{}
	for i, resolution := range response.GetResolutions() {
		f := &findings[i]
		f.resolution = resolution
		move := [2]string{f.from, resolution.GetRevision()}
		if move[0] == move[1] || move[0] == "" || move[1] == "" || request.GetTargets()[i].GetChart() != "" {
			continue
		}
		if _, ok := listed[move]; !ok {
			// Without the list every follower renders again, and that reports the fault.
			listed[move], _ = r.tracker.client.ListChanges(ctx, &repov1.ListChangesRequest{Repository: r.repository, FromRevision: move[0], ToRevision: move[1]})
		}
		f.changes = listed[move]
	}
	return nil
}

func (r *remote) publish(findings []finding, err error) (changed, periodic []string) {
	before, isPoll := r.done, r.polled == r.started
	pushFailed := err != nil && (r.pushFailed || r.pushed > before)
	news := (err == nil) != (r.fault == nil) || (err != nil && (err.Error() != r.fault.Error() || pushFailed != r.pushFailed))
	r.done, r.pushFailed = r.started, pushFailed
	if err == nil {
		r.succeeded, r.failures = r.started, 0
	} else if r.failures++; r.fault == nil {
		r.failingSince = r.startedAt
	}
	r.fault = err
	if isPoll && err == nil {
		r.polls++
	}
	for _, f := range findings {
		var stale map[*follower]bool
		if err == nil {
			stale = r.move(f)
		}
		for follower := range f.head.followers {
			switch {
			case stale[follower] || (follower.need > before && follower.need <= r.done):
				changed = append(changed, follower.app)
			case news || (isPoll && err == nil):
				periodic = append(periodic, follower.app)
			}
		}
	}
	// Lookups for other reasons do not put the poll off, or a busy repository would never have one.
	if isPoll || news || err != nil || r.poll == nil {
		r.schedulePoll()
	}
	return changed, periodic
}

// move points a head at what was found, and returns the followers for whom that makes a difference.
func (r *remote) move(f finding) map[*follower]bool {
	h, to := f.head, f.resolution
	moved, noted := h.revision != to.GetRevision(), h.problem != to.GetError() || h.warning != to.GetWarning()
	h.revision, h.problem, h.warning = to.GetRevision(), to.GetError(), to.GetWarning()
	if !moved && !noted {
		return nil
	}
	if moved {
		r.tracker.moves++
		r.lastMove = r.tracker.moves
	}
	if moved && f.from != "" {
		for _, other := range r.tracker.remotes {
			if other != r && other.pushKey == r.pushKey {
				other.nudged = other.ask()
			}
		}
	}
	for _, key := range f.changes.GetKeys() {
		for _, reader := range slices.Collect(maps.Keys(h.readers[key])) {
			reader.drop()
		}
	}
	stale := map[*follower]bool{}
	for follower := range h.followers {
		if moved && (f.changes == nil || f.changes.GetAll() || follower.usesRevision) {
			follower.drop()
		}
		if moved && f.from != "" && !follower.holds {
			follower.move = f.cause
		}
		stale[follower] = noted || !follower.holds
	}
	return stale
}

// Terminal reports whether only another commit, spec or setting can end a fault.
func Terminal(err error) bool {
	_, ok := errors.AsType[*source.InvalidError](err)
	return ok
}

// Explain turns the repo server's status into an error for users.
func Explain(err error) error {
	if s, ok := status.FromError(err); ok && err != nil {
		if s.Code() == codes.FailedPrecondition {
			return source.Invalidf("%s", s.Message())
		}
		return errors.New(s.Message())
	}
	return err
}
