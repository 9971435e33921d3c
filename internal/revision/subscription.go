package revision

import (
	"context"
	"slices"
	"time"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/tracing"
)

// outageGrace is how long a failing poll is only a warning.
const outageGrace = 180 * time.Second

// Source is a target in a repository.
type Source struct {
	Repository *repov1.Repository
	Target     Target
}

// Subscription follows the sources of one Application.
type Subscription struct {
	tracker   *Tracker
	followers []*follower
}

// follower follows one source. The tracker's lock guards it.
type follower struct {
	app    string
	remote *remote
	target Target
	head   *head
	// need is the lookup that it last asked for.
	need int
	// holds is true while its last render is also that of the head's revision.
	holds, usesRevision bool
	reads               []string
	move                Move
}

// Move is a new revision that may change a render.
type Move struct {
	// At is when its webhook arrived, or the lookup that found it began.
	At    time.Time
	Trace tracing.Parent
}

// Heads is where an Application's sources point.
type Heads struct {
	// Pending is true until the lookups that were asked for have ended. Nothing else is set then.
	Pending bool
	// Revisions has one for each source, unless there is a Fault.
	Revisions []string
	// Holds is true if the last render is also that of Revisions.
	Holds bool
	Fault error
	// Unreachable is true if the last lookup failed, whether or not that is a Fault yet.
	Unreachable bool
	Warnings    []string
	// Until, if set, is when a warning becomes a Fault.
	Until time.Time
	// Polls grows with each periodic lookup.
	Polls int
	// Move is the latest since the subscription began.
	Move Move
}

// Follow subscribes an Application, and looks up its sources anew: the push that it needs may have had no webhook.
func (t *Tracker) Follow(app string, sources []Source) *Subscription {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := &Subscription{tracker: t}
	for _, source := range sources {
		r := t.remote(source.Repository)
		if r.targets[source.Target] == nil {
			r.targets[source.Target] = &head{followers: map[*follower]bool{}, readers: map[string]map[*follower]bool{}}
		}
		f := &follower{app: app, remote: r, target: source.Target, head: r.targets[source.Target], need: r.ask()}
		f.head.followers[f] = true
		s.followers = append(s.followers, f)
	}
	return s
}

// Close ends the subscription. A nil one is closed already.
func (s *Subscription) Close() {
	if s == nil {
		return
	}
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	for _, f := range s.followers {
		f.drop()
		if delete(f.head.followers, f); len(f.head.followers) == 0 {
			if delete(f.remote.targets, f.target); len(f.remote.targets) == 0 {
				f.remote.close()
			}
		}
	}
	s.followers = nil
}

// Refresh makes the heads pending until lookups that start after now have ended.
func (s *Subscription) Refresh() {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	for _, f := range s.followers {
		f.need = f.remote.ask()
	}
}

// Heads never blocks.
func (s *Subscription) Heads() Heads {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	heads := Heads{Holds: true}
	for _, f := range s.followers {
		r := f.remote
		if r.done < f.need {
			return Heads{Pending: true}
		}
		heads.Polls += r.polls
		if f.move.At.After(heads.Move.At) {
			heads.Move = f.move
		}
		heads.Holds = heads.Holds && f.holds
		heads.Revisions = append(heads.Revisions, f.head.revision)
		warning, fault := f.head.warning, error(nil)
		if f.head.problem != "" {
			fault = source.Invalidf("%s", f.head.problem)
		}
		if r.fault != nil {
			heads.Unreachable = true
			// Whoever asked for a lookup is told at once that it failed.
			asked := r.succeeded < f.need || r.pushFailed
			if until := r.failingSince.Add(outageGrace); asked || Terminal(r.fault) || !time.Now().Before(until) {
				fault = r.fault
			} else {
				warning = "new commits cannot be seen: " + r.fault.Error()
				if heads.Until.IsZero() || until.Before(heads.Until) {
					heads.Until = until
				}
			}
		}
		if warning != "" && !slices.Contains(heads.Warnings, warning) {
			heads.Warnings = append(heads.Warnings, warning)
		}
		if heads.Fault == nil {
			heads.Fault = fault
		}
	}
	if heads.Fault != nil {
		heads.Revisions = nil
	}
	return heads
}

// Rendered records what a render of the given revisions read, one for each source. With no renders it records
// that there is none, so that any commit is news.
func (s *Subscription) Rendered(revisions []string, renders []*repov1.Rendered) {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	for i, f := range s.followers {
		if f.drop(); len(renders) != len(s.followers) || f.head.revision != revisions[i] {
			continue
		}
		f.holds, f.usesRevision, f.reads = true, renders[i].GetUsesRevision(), renders[i].GetReads()
		for _, key := range f.reads {
			if f.head.readers[key] == nil {
				f.head.readers[key] = map[*follower]bool{}
			}
			f.head.readers[key][f] = true
		}
	}
}

func (f *follower) drop() {
	for _, key := range f.reads {
		if delete(f.head.readers[key], f); len(f.head.readers[key]) == 0 {
			delete(f.head.readers, key)
		}
	}
	f.holds, f.reads = false, nil
}

// Touched reports whether a render of one revision of a source would differ at another.
func Touched(ctx context.Context, client repov1.RepoServiceClient, source Source, render *repov1.Rendered, from, to string) (bool, error) {
	if from == to || source.Target.Chart != "" || render.GetUsesRevision() {
		return from != to, nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	changes, err := client.ListChanges(ctx, &repov1.ListChangesRequest{Repository: source.Repository, FromRevision: from, ToRevision: to})
	if err = Explain(err); Terminal(err) {
		// The old revision has gone, as after a force push.
		return true, nil
	} else if err != nil {
		return false, err
	}
	changed := make(map[string]bool, len(changes.GetKeys()))
	for _, key := range changes.GetKeys() {
		changed[key] = true
	}
	return changes.GetAll() || slices.ContainsFunc(render.GetReads(), func(key string) bool { return changed[key] }), nil
}
