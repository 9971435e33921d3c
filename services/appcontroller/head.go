package appcontroller

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/revision"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
)

// follow keeps the spec's request and its subscription current.
func (p *pass) follow() error {
	m := p.mem
	basis := requestBasis{
		policy: p.policy, project: p.project, sources: p.sources.Digest(), namespace: p.app.Spec.Destination.Namespace,
		path: p.app.Annotations[application.GeneratePathsAnnotation],
	}
	if m.request == nil || m.request.basis != basis {
		request, err := p.newRequest(p.sources)
		if err != nil {
			return err
		}
		request.basis, m.request = basis, request
	}
	if m.following != m.request.followKey {
		// The new one first, so that the repository is not dropped in between.
		old := m.subscription
		m.subscription, m.following = p.revisions.Follow(p.key, m.request.follow), m.request.followKey
		old.Close()
	}
	return nil
}

// startRefresh forgets whatever a refresh must find out anew.
func (p *pass) startRefresh() {
	m := p.mem
	kind, asked := p.app.Annotations[application.RefreshAnnotation]
	if !asked {
		m.refresh = nil
	}
	if !asked || (m.refresh != nil && *m.refresh == kind) {
		return
	}
	m.refresh, m.comparer, m.heals, m.recovery = &kind, nil, nil, recovery{}
	if m.subscription != nil {
		m.subscription.Refresh()
	}
	if m.destination != nil {
		m.destination.Retry()
	}
	if kind == "hard" || (m.head != nil && (m.head.err != nil || m.head.any((*repov1.Rendered).GetVolatile))) {
		m.head, m.headJob = nil, nil
	}
}

// headRender returns the render of the spec at its latest revisions, live.ErrPending, or what is wrong.
func (p *pass) headRender(catalog *live.Catalog) (*render, error) {
	m := p.mem
	if p.heads = m.subscription.Heads(); p.heads.Pending {
		return nil, live.ErrPending
	}
	p.noteMove()
	if p.wakeAt(p.heads.Until); p.heads.Fault != nil {
		return nil, p.heads.Fault
	}
	r := m.head
	holds := r != nil && r.request.key == m.request.key && (p.heads.Holds || slices.Equal(r.revisions, p.heads.Revisions)) &&
		(r.capabilities == catalog.Capabilities || (r.err == nil && !r.any((*repov1.Rendered).GetUsesCapabilities)))
	if holds {
		r.revisions = p.heads.Revisions
	}
	if !holds || p.due(r) {
		if next, done := p.renderHead(catalog, holds); done {
			r, holds = next, true
		}
	}
	if !holds {
		return nil, live.ErrPending
	}
	if !p.heads.Holds || r != m.head {
		m.head = r
		p.recordReads(r)
	}
	if r.err != nil {
		return nil, r.err
	}
	m.wanted = r
	return r, nil
}

func (p *pass) recordReads(r *render) {
	reads := r.sources
	if r.request.signed() {
		reads = nil
	}
	p.mem.subscription.Rendered(r.revisions, reads)
}

// due reports whether a render that still holds should be made again: it failed, or took in something that
// can move by itself.
func (p *pass) due(r *render) bool {
	if r.err != nil && !revision.Terminal(r.err) {
		p.wakeAt(r.retryAt)
		return !time.Now().Before(r.retryAt)
	}
	return r.polls != p.heads.Polls && (r.err != nil || r.any((*repov1.Rendered).GetVolatile))
}

func (p *pass) renderHead(catalog *live.Catalog, again bool) (*render, bool) {
	m, repo := p.mem, p.repo
	options := renderOptions{
		revisions: p.heads.Revisions, catalog: catalog, urgent: awaited(p.app),
		noCache: m.refresh != nil && *m.refresh == "hard" && m.head == nil,
	}
	priority := queue.Change
	if options.urgent {
		priority = queue.User
	} else if again {
		priority = queue.Periodic
	}
	request := m.request
	key := fmt.Sprintf("%s %v %t %v", request.key, options.revisions, options.urgent, catalog.Capabilities)
	r, done := await(p, &m.headJob, key, request.lane(), priority, func(ctx context.Context) *render { return request.render(ctx, repo, options) })
	if !done {
		return nil, false
	}
	m.headJob, r.polls = nil, p.heads.Polls
	if r.err != nil && !revision.Terminal(r.err) {
		if r.failures, r.failingSince = 1, time.Now(); m.head != nil && m.head.failures > 0 {
			r.failures, r.failingSince = m.head.failures+1, m.head.failingSince
		}
		r.retryAt = time.Now().Add(revision.RetryDelay(r.failures, r.failingSince))
		p.wakeAt(r.retryAt)
	}
	return r, true
}

// touched reports whether anything that the head's render read has changed since earlier revisions. Until the
// repo server has said, known is false.
func (p *pass) touched(head *render, since []string) (touched, known bool) {
	if slices.Equal(since, head.revisions) || len(since) != len(head.revisions) {
		return len(since) != len(head.revisions), true
	}
	if slices.Equal(since, head.heldSince) {
		return false, true
	}
	m, repo, now := p.mem, p.repo, head.revisions
	if m.touchJobs == nil || len(m.touchJobs) > 3 {
		m.touchJobs = map[string]*job[*bool]{}
	}
	name := strings.Join(since, " ")
	slot := m.touchJobs[name]
	request, sources := head.request, head.sources
	answer, done := await(p, &slot, fmt.Sprint(request.key, now), request.lane(), queue.Change, func(ctx context.Context) *bool {
		for i, source := range request.follow {
			if changed, err := revision.Touched(ctx, repo, source, sources[i], since[i], now[i]); err != nil {
				return nil
			} else if changed {
				return new(true)
			}
		}
		return new(false)
	})
	if m.touchJobs[name] = slot; done && answer == nil {
		delete(m.touchJobs, name)
		p.wakeAt(time.Now().Add(5 * time.Second))
	}
	return answer != nil && *answer, answer != nil
}

// renderAt renders sources at revisions that are already resolved, and keeps the job in slot.
func (p *pass) renderAt(slot **job[*render], sources application.Sources, revisions []string, resolved bool) (*render, error) {
	catalog, err := p.mem.destination.Catalog()
	if err != nil {
		return nil, err
	}
	request, err := p.newRequest(sources)
	if err != nil {
		return nil, err
	}
	repo, resolved := p.repo, resolved && len(revisions) == len(sources.List)
	r, done := await(p, slot, fmt.Sprint(request.key, revisions), request.lane(), queue.User, func(ctx context.Context) *render {
		at := revisions
		if !resolved {
			var err error
			if at, err = request.resolve(ctx, repo, revisions); err != nil {
				return &render{request: request, err: err, retryAt: time.Now().Add(pinnedRetry)}
			}
		}
		r := request.render(ctx, repo, renderOptions{revisions: at, catalog: catalog, urgent: true})
		r.retryAt = time.Now().Add(pinnedRetry)
		return r
	})
	switch {
	case !done:
		return nil, live.ErrPending
	case r.err == nil:
		return r, nil
	case time.Now().Before(r.retryAt):
		p.wakeAt(r.retryAt)
		return nil, r.err
	}
	*slot = nil
	return p.renderAt(slot, sources, revisions, resolved)
}

// pinnedRetry is the pause before a render of fixed revisions is tried again.
const pinnedRetry = 20 * time.Second
