package revision

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
)

const (
	address = "https://git.example.test/shop.git"
	latency = 30 * time.Millisecond
)

var errDown = status.Error(codes.Unavailable, "the host is down")

// world is a tracker, and a repo server with one branch. It runs on synctest's clock, so sleeping takes no time.
type world struct {
	repov1.RepoServiceClient
	*Tracker

	mu sync.Mutex
	// commits has each file's version. A revision is an index.
	commits           []map[string]int
	fault, listFault  error
	lookups, listings int
	changed, periodic map[string]bool
}

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{commits: []map[string]int{{}}, changed: map[string]bool{}, periodic: map[string]bool{}}
		w.Tracker = NewTracker(t.Context(), w, func(changed, periodic []string) {
			w.with(func() {
				for _, app := range changed {
					w.changed[app] = true
				}
				for _, app := range periodic {
					w.periodic[app] = true
				}
			})
		})
		test(t, w)
		w.pass(time.Second)
	})
}

func (w *world) with(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) Resolve(_ context.Context, request *repov1.ResolveRequest, _ ...grpc.CallOption) (response *repov1.ResolveResponse, err error) {
	defer time.Sleep(latency)
	w.with(func() {
		w.lookups++
		response, err = &repov1.ResolveResponse{}, w.fault
		for _, target := range request.GetTargets() {
			resolution := &repov1.Resolution{Revision: strconv.Itoa(len(w.commits) - 1)}
			if target.GetRevision() != "main" {
				resolution = &repov1.Resolution{Error: "no such branch"}
			}
			response.Resolutions = append(response.Resolutions, resolution)
		}
	})
	return response, err
}

func (w *world) ListChanges(_ context.Context, request *repov1.ListChangesRequest, _ ...grpc.CallOption) (*repov1.ListChangesResponse, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.listings++; w.listFault != nil {
		return nil, w.listFault
	}
	response := &repov1.ListChangesResponse{}
	for file, version := range w.at(request.GetToRevision()) {
		if w.at(request.GetFromRevision())[file] != version {
			response.Keys = append(response.Keys, file)
		}
	}
	return response, nil
}

func (w *world) at(revision string) map[string]int {
	i, _ := strconv.Atoi(revision)
	return w.commits[i]
}

func (w *world) commit(file string) {
	w.with(func() {
		next := maps.Clone(w.commits[len(w.commits)-1])
		next[file]++
		w.commits = append(w.commits, next)
	})
}

func (w *world) webhook() { w.Pushed(push.Event{Keys: []string{push.Key(address)}}) }

// pass lets time go by, and tells what happened since it was last called.
func (w *world) pass(d time.Duration) (events string) {
	time.Sleep(d)
	synctest.Wait()
	w.with(func() {
		events = fmt.Sprintf("lookups %d, listings %d, changed %v, periodic %v",
			w.lookups, w.listings, slices.Sorted(maps.Keys(w.changed)), slices.Sorted(maps.Keys(w.periodic)))
		w.lookups, w.listings, w.changed, w.periodic = 0, 0, map[string]bool{}, map[string]bool{}
	})
	return events
}

func (w *world) expect(t *testing.T, d time.Duration, want string) {
	t.Helper()
	if got := w.pass(d); !strings.Contains(got, want) {
		t.Fatalf("got %s; want %s", got, want)
	}
}

func branch(user, name string) []Source {
	return []Source{{Repository: &repov1.Repository{Url: address, Username: user}, Target: Target{Revision: name}}}
}

func reading(files ...string) []*repov1.Rendered { return []*repov1.Rendered{{Reads: files}} }

// settled follows main with a render that read the file named like the Application.
func (w *world) settled(app, user string) *Subscription {
	s := w.Follow(app, branch(user, "main"))
	w.pass(time.Second)
	s.Rendered(s.Heads().Revisions, reading(app))
	return s
}

func TestAPushWakesOnlyItsReaders(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b, stamped := w.settled("a", ""), w.settled("b", ""), w.settled("stamped", "")
		stamped.Rendered([]string{"0"}, []*repov1.Rendered{{UsesRevision: true}})
		w.commit("a")
		w.Pushed(push.Event{Keys: []string{"another"}})
		w.expect(t, time.Second, "lookups 0")
		w.webhook()
		w.expect(t, time.Second, "lookups 1, listings 1, changed [a stamped], periodic []")
		if got := b.Heads(); !got.Holds || got.Revisions[0] != "1" || a.Heads().Holds {
			t.Errorf("a has %+v, and b %+v", a.Heads(), got)
		}
		if a.Rendered([]string{"0"}, reading("a")); a.Heads().Holds {
			t.Error("a render of an earlier commit holds")
		}

		w.with(func() { w.listFault = errDown })
		w.commit("a")
		w.webhook()
		w.expect(t, time.Second, "changed [a b stamped]")
	})
}

func TestARefreshWaitsForALookupThatBeganAfterIt(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := w.settled("a", "")
		w.webhook()
		w.pass(latency / 2)
		w.commit("other")
		s.Refresh()
		if w.pass(latency); !s.Heads().Pending {
			t.Fatalf("SYNC-07: got %+v", s.Heads())
		}
		if w.expect(t, time.Second, "changed [a]"); s.Heads().Revisions[0] != "1" {
			t.Errorf("SYNC-07: got %+v", s.Heads())
		}
	})
}

// SYNC-07: every 120 s, plus up to 60 s.
func TestPolling(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.settled("a", ""), w.settled("b", "")
		w.expect(t, time.Hour, "lookups 0")
		w.SetPolling(120*time.Second, 60*time.Second)
		w.expect(t, 119*time.Second, "lookups 0")
		w.webhook()
		w.pass(time.Second / 2)
		w.commit("a")
		if w.expect(t, 62*time.Second, "lookups 1, listings 1, changed [a], periodic [b]"); b.Heads().Polls != 1 {
			t.Errorf("got %+v", b.Heads())
		}
		a.Close()
		b.Close()
		b.Close()
		if w.expect(t, time.Hour, "lookups 0"); len(w.remotes) > 0 {
			t.Error("a repository that nobody follows is kept")
		}
	})
}

// SYNC-07: a failing poll is hidden for 180 s.
func TestAnOutage(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := w.settled("a", "")
		w.with(func() { w.fault = errDown })
		w.LookAll()
		// At 0, 1, 3, 7 and 15 seconds, and then every 10 up to 95.
		w.expect(t, 179*time.Second, "lookups 13, listings 0, changed [], periodic [a]")
		if got := s.Heads(); got.Fault != nil || !got.Unreachable || len(got.Warnings) != 1 || !got.Holds || time.Until(got.Until) > 2*time.Second {
			t.Fatalf("within the grace: %+v", got)
		}
		w.pass(2 * time.Second)
		if got := s.Heads(); got.Fault == nil || got.Fault.Error() != "the host is down" || got.Revisions != nil {
			t.Fatalf("after it: %+v", got)
		}
		w.with(func() { w.fault = nil })
		w.expect(t, 2*time.Minute, "lookups 1, listings 0, changed [], periodic [a]")
		if got := s.Heads(); got.Fault != nil || got.Unreachable || !got.Holds {
			t.Errorf("recovered: %+v", got)
		}
	})
}

func TestWhoeverAsksHearsOfAFaultAtOnce(t *testing.T) {
	for name, c := range map[string]struct {
		fault error
		ask   func(*world, *Subscription)
	}{
		"a refresh":         {errDown, func(_ *world, s *Subscription) { s.Refresh() }},
		"a webhook":         {errDown, func(w *world, _ *Subscription) { w.webhook() }},
		"a terminal answer": {status.Error(codes.FailedPrecondition, "wrong password"), func(w *world, _ *Subscription) { w.LookAll() }},
	} {
		inWorld(t, func(t *testing.T, w *world) {
			s := w.settled("a", "")
			w.with(func() { w.fault = c.fault })
			c.ask(w, s)
			w.expect(t, 2*latency, "[a]")
			// The fault does not go away while the next push is looked at.
			if w.webhook(); s.Heads().Fault == nil || Terminal(s.Heads().Fault) != (status.Code(c.fault) == codes.FailedPrecondition) {
				t.Errorf("%s: got %+v", name, s.Heads())
			}
			s.Close()
		})
	}
}

func TestAMissingBranchFailsOnlyItsFollowers(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		lost := w.Follow("lost", slices.Concat(branch("", "main"), branch("", "gone")))
		if found := w.settled("a", ""); found.Heads().Fault != nil || !Terminal(lost.Heads().Fault) || lost.Heads().Revisions != nil {
			t.Errorf("got %+v and %+v", found.Heads(), lost.Heads())
		}
	})
}

func TestOtherCredentialsHearOfAMove(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, _ := w.settled("a", "one"), w.settled("b", "two")
		w.commit("b")
		a.Refresh()
		if w.pass(latency + latency/2); !w.Behind(push.Key(address)) {
			t.Error("not behind")
		}
		if w.expect(t, time.Second, "changed [b]"); w.Behind(push.Key(address)) {
			t.Error("still behind")
		}
	})
}

// However commits, faults, lookups and slow renders interleave, a render that holds equals a fresh one, and an
// Application that acts only when woken ends at the head.
func TestNoCommitIsMissed(t *testing.T) {
	for seed := range uint64(30) {
		inWorld(t, func(t *testing.T, w *world) {
			random, names := rand.New(rand.NewPCG(seed, 0)), []string{"a", "b", "c"}
			subscriptions, rendered, rendering := map[string]*Subscription{}, map[string]string{}, map[string][]string{}
			follow := func(app string) {
				old := subscriptions[app]
				subscriptions[app], rendering[app] = w.Follow(app, branch(fmt.Sprint(random.IntN(2)), "main")), nil
				old.Close()
			}
			reconcile := func(app string) {
				var woken bool
				w.with(func() { woken, w.changed[app], w.periodic[app] = w.changed[app] || w.periodic[app], false, false })
				s := subscriptions[app]
				if done := rendering[app]; done != nil {
					s.Rendered(done, reading(app))
					rendered[app], rendering[app], woken = done[0], nil, true
				}
				heads := s.Heads()
				if woken && !heads.Holds {
					rendering[app] = heads.Revisions
				}
				if heads.Holds && heads.Fault == nil && w.at(heads.Revisions[0])[app] != w.at(rendered[app])[app] {
					t.Fatalf("seed %d: the render of %s at %s holds at %v", seed, app, rendered[app], heads.Revisions)
				}
			}
			for _, app := range names {
				follow(app)
			}
			for range 300 {
				switch app := names[random.IntN(len(names))]; random.IntN(12) {
				case 0, 1:
					w.commit(app)
					w.webhook()
				case 2:
					follow(app)
				case 3:
					w.with(func() {
						w.fault, w.listFault = []error{errDown, nil, nil}[random.IntN(3)], []error{errDown, nil, nil}[random.IntN(3)]
					})
				default:
					reconcile(app)
				}
				time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond)
				synctest.Wait()
			}
			w.with(func() { w.fault = nil })
			time.Sleep(3 * time.Minute)
			for _, app := range slices.Repeat(names, 3) {
				reconcile(app)
			}
			for app, s := range subscriptions {
				if heads := s.Heads(); !heads.Holds || !slices.Equal(heads.Revisions, []string{strconv.Itoa(len(w.commits) - 1)}) {
					t.Errorf("seed %d: %s ends with %+v, after %d commits", seed, app, heads, len(w.commits))
				}
			}
		})
	}
}

func TestTouched(t *testing.T) {
	for name, c := range map[string]struct {
		render    *repov1.Rendered
		chart, to string
		fault     error
		want      string
	}{
		"what it read":         {reading("a")[0], "", "1", nil, "true <nil>"},
		"something else":       {reading("b")[0], "", "1", nil, "false <nil>"},
		"the same commit":      {&repov1.Rendered{UsesRevision: true}, "", "0", errDown, "false <nil>"},
		"it uses its revision": {&repov1.Rendered{UsesRevision: true}, "", "1", nil, "true <nil>"},
		"a chart":              {reading("b")[0], "web", "1", nil, "true <nil>"},
		"a force push":         {reading("b")[0], "", "1", status.Error(codes.FailedPrecondition, "gone"), "true <nil>"},
		"an outage":            {reading("a")[0], "", "1", errDown, "false the host is down"},
	} {
		w := &world{commits: []map[string]int{{}, {"a": 1}}, listFault: c.fault}
		if got := fmt.Sprint(Touched(t.Context(), w, Source{Target: Target{Chart: c.chart}}, c.render, "0", c.to)); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
