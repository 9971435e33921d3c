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
	// inquiryLane keeps these calls from holding up those to a repository.
	inquiryLane = "replicas"
	// inquiryPause follows an answer that settled nothing.
	inquiryPause = 500 * time.Millisecond
)

var errMoving = status.Error(codes.Aborted, "Applications are moving between replicas")

// inquiry is a question to all other replicas.
type inquiry struct {
	job *job[answer]
	// fault is why the last one got no answer.
	fault   error
	retryAt time.Time
}

// answer is what they said. This replica's store holds every status that they had written by then.
type answer struct {
	err     error
	settled bool
	claims  []*controllerv1.Claim
	// asked is when, and edits is the controller's count then.
	asked time.Time
	edits int64
}

// inquire returns false until there is an answer to the question that key names. A pass follows.
func (p *pass) inquire(q *inquiry, shares *lease.View, key string, request *controllerv1.SettleRequest) (answer, bool) {
	if time.Now().Before(q.retryAt) {
		p.wakeAt(q.retryAt)
		return answer{}, false
	}
	c := p.controller
	a, done := await(p, &q.job, fmt.Sprint(shares.Version, shares.Steady, key), inquiryLane, queue.Change, func(ctx context.Context) answer {
		return c.ask(ctx, shares, request)
	})
	if !done {
		return answer{}, false
	}
	if status.Code(a.err) != codes.Aborted {
		q.fault = a.err
	}
	if a.err != nil {
		p.askAgain(q, inquiryPause)
	}
	return a, a.err == nil
}

func (p *pass) askAgain(q *inquiry, pause time.Duration) {
	q.job, q.retryAt = nil, time.Now().Add(pause)
	p.wakeAt(q.retryAt)
}

// ask runs outside any pass.
func (c *controller) ask(ctx context.Context, shares *lease.View, request *controllerv1.SettleRequest) answer {
	ctx, cancel := context.WithTimeout(ctx, peerWait+10*time.Second)
	defer cancel()
	a := answer{settled: true, asked: time.Now(), edits: c.edits.Load()}
	request.Table, request.ResourceVersion = shares.Version, c.apps.Newest()
	if !shares.Steady || c.unheld(shares) > 0 {
		return answer{err: errMoving}
	}
	group, calls := errgroup.WithContext(ctx)
	if len(request.GetApplications()) > 0 {
		// A dependency may also be ahead, on a commit that this replica has not polled for yet.
		group.Go(func() error { c.revisions.Look(calls, request.GetRepositories()); return nil })
	}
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
			if err != nil && status.Code(err) != codes.Aborted {
				return fmt.Errorf("the controller's replica at %s does not answer", address)
			}
			return err
		})
	}
	a.err = group.Wait()
	for _, response := range responses {
		a.settled, a.claims = a.settled && response.GetSettled(), append(a.claims, response.GetClaims()...)
	}
	return a
}

func (s *service) Settle(ctx context.Context, request *controllerv1.SettleRequest) (*controllerv1.SettleResponse, error) {
	c := s.controller
	ctx, cancel := context.WithTimeout(ctx, peerWait)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-s.stopping:
			cancel()
		}
	}()
	agreed := func() bool {
		shares := c.replica.View()
		return shares.Steady && shares.Version == request.GetTable()
	}
	if !agreed() {
		return nil, errMoving
	}
	if err := c.apps.Reach(ctx, request.GetResourceVersion()); err != nil {
		return nil, status.FromContextError(err).Err()
	}
	c.revisions.Look(ctx, request.GetRepositories())
	matters := c.mayContest(request.GetRepositories(), request.GetParent())
	if apps := request.GetApplications(); len(apps) > 0 {
		matters = func(key string, _ standing) bool { return slices.Contains(apps, key) }
		c.fleet.unsettle(apps, rendering)
		for _, key := range apps {
			c.wake(key, queue.Change)
		}
	}
	response := &controllerv1.SettleResponse{Settled: c.fleet.quiet(ctx, matters), ResourceVersion: c.apps.Newest()}
	for i, key := range request.GetObjects() {
		object := resource.Key{Group: key.GetGroup(), Kind: key.GetKind(), Namespace: key.GetNamespace(), Name: key.GetName()}
		for _, app := range c.destinations.wanters(request.GetServer(), object) {
			response.Claims = append(response.Claims, &controllerv1.Claim{Object: uint32(i), Application: app})
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) || !agreed() {
		return nil, errMoving
	}
	return response, nil
}

// contestedElsewhere is contested for the Applications of other replicas. A replica that does not answer is waited
// for without limit: if it is dead, its Lease runs out.
func (p *pass) contestedElsewhere(shares *lease.View, doomed []*live.Object, repositories []string, parent string) bool {
	q := &p.mem.beforeDeleting
	if shares.Steady && len(shares.Peers) == 0 {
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
		p.askAgain(q, inquiryPause)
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
	a, answered := p.inquire(q, shares, application.Digest(keys, p.heads.Revisions), request)
	// A parent may have made or changed an Application at a replica that had answered already.
	if answered && (time.Since(a.asked) > 2*peerWait || (patient && a.edits != p.edits.Load())) {
		answered = false
		p.askAgain(q, 0)
	}
	if !answered {
		if p.mem.peerWaitSince = p.peerWaitSince; q.fault != nil {
			p.note(application.ConditionPruneHeld, "nothing is deleted while "+q.fault.Error()+", since one of its Applications may want the object")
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
	question := []any{p.mem.head.revisions}
	for _, key := range dependencies(p.base) {
		if other := p.apps.Get(key); other != nil && !shares.Held.Has(p.policy.unitOf(other)) && sharesRepository(other.Application, request.GetRepositories()) {
			request.Applications = append(request.Applications, key)
			question = append(question, key, application.SpecDigest(other.Application), other.Status.Sync.Revision, other.Status.Sync.Revisions)
		}
	}
	q := &p.mem.beforeDepending
	if len(request.GetApplications()) == 0 {
		*q = inquiry{}
		return nil
	}
	a, answered := p.inquire(q, shares, application.Digest(question...), request)
	switch {
	case answered && a.settled:
		return nil
	case answered:
		p.askAgain(q, inquiryPause)
	case q.fault != nil:
		p.note(application.ConditionSyncWaiting, "the dependencies cannot be judged while "+q.fault.Error())
	}
	return request.GetApplications()
}
