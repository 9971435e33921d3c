package appcontroller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/lease"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/rpc/controllerv1"
)

// A status does not show whether its Application has seen the latest commit: one that a commit left alone is not
// written. Only its replica knows, so the others ask, before they delete and before they trust a dependency.

const (
	// inquiryLane keeps these calls from holding up those to a repository, and those about another.
	inquiryLane = "replicas"
	// inquiryPause follows an answer that settled nothing.
	inquiryPause = 500 * time.Millisecond
	// answerTime is what a replica gets on top of the asker's patience.
	answerTime = 25 * time.Second
)

var errMoving = status.Error(codes.Aborted, "Applications are moving between replicas")

// question goes to all other replicas.
type question struct {
	*controllerv1.SettleRequest
	// set, if it has a name, has generated the Application that is about to delete.
	set types.NamespacedName
	// until is when the asker stops waiting for those who are still at work.
	until time.Time
}

// inquiry is the state of a question.
type inquiry struct {
	job *job[answer]
	// fault is why the last one got no answer.
	fault   error
	retryAt time.Time
	// repeats counts the answers in a row that settled nothing.
	repeats int
}

// answer is what they said. This replica's store holds every status that they had written by then.
type answer struct {
	err                 error
	settled, backlogged bool
	claims              []*controllerv1.Claim
	// asked is when, and edits is the controller's count then.
	asked time.Time
	edits int64
	// overtaken is true if a commit arrived meanwhile, so that not all spoke of the same one.
	overtaken bool
}

// inquire returns false until there is an answer to the question that key names. A pass follows.
func (p *pass) inquire(q *inquiry, shares *lease.View, key string, request question) (answer, bool) {
	if time.Now().Before(q.retryAt) {
		p.wakeAt(q.retryAt)
		return answer{}, false
	}
	c := p.controller
	a, done := await(p, &q.job, fmt.Sprint(shares.Version, shares.Steady, key), fmt.Sprint(inquiryLane, request.GetRepositories()), queue.Change, func(ctx context.Context) answer {
		return c.ask(ctx, shares, request)
	})
	if !done {
		return answer{}, false
	}
	if status.Code(a.err) != codes.Aborted {
		q.fault = a.err
	}
	if a.err != nil {
		p.askAgain(q)
	}
	return a, a.err == nil
}

// askAgain backs off, since each question costs every replica a lookup.
func (p *pass) askAgain(q *inquiry) {
	q.repeats++
	q.job, q.retryAt = nil, time.Now().Add(queue.Backoff(q.repeats/3, inquiryPause, 8*time.Second))
	p.wakeAt(q.retryAt)
}

// ask runs outside any pass.
func (c *controller) ask(ctx context.Context, shares *lease.View, q question) answer {
	if now := time.Now(); q.until.Before(now) {
		q.until = now
	}
	ctx, cancel := context.WithDeadline(ctx, q.until.Add(answerTime))
	defer cancel()
	a, position := answer{settled: true, asked: time.Now(), edits: c.edits.Load()}, c.revisions.Position(q.GetRepositories())
	if !shares.Steady || c.unheld(shares) > 0 {
		return answer{err: errMoving}
	}
	if err := c.awaitSiblings(ctx, q, position); err != nil {
		return answer{err: err}
	}
	request := q.SettleRequest
	request.Table, request.ResourceVersion = shares.Version, c.apps.Newest()
	group, calls := errgroup.WithContext(ctx)
	group.Go(func() error { return c.apps.Reach(calls, request.GetResourceVersion()) })
	responses := make([]*controllerv1.SettleResponse, len(shares.Peers))
	for i, address := range shares.Peers {
		group.Go(func() error {
			conn, err := c.peers.Connect(calls, address)
			if err == nil {
				responses[i], err = controllerv1.NewControllerServiceClient(conn).Settle(calls, request)
			}
			if err == nil {
				err = c.apps.Reach(calls, responses[i].GetResourceVersion())
			}
			switch status.Code(err) {
			case codes.OK, codes.Aborted:
				return err
			case codes.FailedPrecondition:
				return errors.New(status.Convert(err).Message())
			}
			return fmt.Errorf("the controller's replica at %s does not answer", address)
		})
	}
	// The others may be ahead, on a commit that this replica has not heard of.
	if a.err = group.Wait(); a.err == nil {
		a.err = c.revisions.Look(ctx, request.GetRepositories())
	}
	a.overtaken = position != c.revisions.Position(request.GetRepositories())
	for _, response := range responses {
		a.settled, a.claims = a.settled && response.GetSettled(), append(a.claims, response.GetClaims()...)
		a.backlogged = a.backlogged || response.GetBacklogged()
	}
	if a.backlogged {
		c.fleet.backlogElsewhere()
	}
	return a
}

// contestedElsewhere is contested for the Applications of other replicas, and those that a set has yet to make. A
// replica that does not answer is waited for without limit: if it is dead, its Lease runs out.
func (p *pass) contestedElsewhere(shares *lease.View, doomed []*live.Object, repositories []string, parent string) bool {
	q := &p.mem.beforeDeleting
	if shares.Steady && len(shares.Peers) == 0 && application.SetOf(p.app) == "" {
		*q = inquiry{}
		return false
	}
	// One answer serves the whole pass. A parent that stopped to ask again, with one child deleted and its
	// successor not yet made, would seem settled.
	if slices.ContainsFunc(doomed, func(object *live.Object) bool { _, asked := p.wantedElsewhere[object.Key]; return !asked }) &&
		!p.askWhoWants(shares, doomed, &controllerv1.SettleRequest{Repositories: repositories, Parent: parent, Server: p.cluster.Server}) {
		return true
	}
	// Its status is about to say so, and the object is then spared.
	claimed := slices.ContainsFunc(doomed, func(object *live.Object) bool {
		return !object.Deleting && slices.ContainsFunc(p.wantedElsewhere[object.Key], func(app string) bool { return p.inherits(app, object) })
	})
	if claimed {
		p.askAgain(q)
	} else {
		q.repeats = 0
	}
	return claimed
}

// askWhoWants sets wantedElsewhere for all that this pass might delete, and reports whether it could.
func (p *pass) askWhoWants(shares *lease.View, doomed []*live.Object, request *controllerv1.SettleRequest) bool {
	q, mirror := &p.mem.beforeDeleting, p.mem.destination
	unwanted := slices.DeleteFunc(mirror.Owned(p.policy.tracking.OwnerName(p.instance)), func(object *live.Object) bool {
		return object.Deleting || slices.Contains(mirror.Wanters(object.Key), p.key)
	})
	keys := slices.Compact(slices.SortedFunc(slices.Values(keysOf(slices.Concat(unwanted, doomed))), resource.Key.Compare))
	for _, key := range keys {
		request.Objects = append(request.Objects, &controllerv1.Key{Group: key.Group, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name})
	}
	patient := p.waitForPeers()
	a, answered := p.inquire(q, shares, application.Digest(keys, p.heads.Revisions), question{
		SettleRequest: request, set: types.NamespacedName{Namespace: p.app.Namespace, Name: application.SetOf(p.app)}, until: p.fleet.patience(p.peerWaitSince),
	})
	// A parent may have made or changed an Application at a replica that had answered already.
	if answered && (time.Since(a.asked) > 2*peerWait || (patient && (a.backlogged || a.overtaken || a.edits != p.edits.Load()))) {
		answered = false
		q.job = nil
		p.wakeAt(time.Now())
	}
	if !answered {
		if p.mem.peerWaitSince = p.peerWaitSince; q.fault != nil {
			// What an outage has hidden gets the whole wait, once it shows.
			p.mem.peerWaitSince = time.Time{}
			p.holdFor(q.fault)
		} else if p.behindBacklog() {
			p.holdFor(errBacklog)
		}
		return false
	}
	q.job, p.mem.peerWaitSince, p.wantedElsewhere = nil, time.Time{}, make(map[resource.Key][]string, len(keys))
	for _, key := range keys {
		p.wantedElsewhere[key] = nil
	}
	for _, claim := range a.claims {
		if i := int(claim.GetObject()); i < len(keys) {
			p.wantedElsewhere[keys[i]] = append(p.wantedElsewhere[keys[i]], claim.GetApplication())
		}
	}
	return true
}

// laggingElsewhere lists the dependencies that read a repository of this Application, and whose replicas have yet to
// say that they have compared its latest commit.
func (p *pass) laggingElsewhere() []string {
	shares := p.replica.View()
	request := &controllerv1.SettleRequest{Repositories: pushKeys(p.app)}
	subject := []any{p.mem.head.revisions}
	for _, key := range dependencies(p.base) {
		if other := p.apps.Get(key); other != nil && !shares.Held.Has(p.policy.unitOf(other)) && sharesRepository(other.Application, request.GetRepositories()) {
			request.Applications = append(request.Applications, key)
			subject = append(subject, key, application.SpecDigest(other.Application), other.Status.Sync.Revision, other.Status.Sync.Revisions)
		}
	}
	q := &p.mem.beforeDepending
	if len(request.GetApplications()) == 0 {
		*q = inquiry{}
		return nil
	}
	a, answered := p.inquire(q, shares, application.Digest(subject...), question{SettleRequest: request, until: time.Now().Add(peerWait)})
	switch {
	case answered && a.settled:
		q.repeats = 0
		return nil
	case answered:
		p.askAgain(q)
	case q.fault != nil:
		p.note(application.ConditionSyncWaiting, "the dependencies cannot be judged while "+q.fault.Error())
	}
	return request.GetApplications()
}
