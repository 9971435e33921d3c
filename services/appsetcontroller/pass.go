package appsetcontroller

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/codehost"
	"github.com/kedge-cd/kedge/internal/generate"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/tracing"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	generateTimeout = 15 * time.Minute
	// firstRetry doubles after each fault, up to lastRetry (SET-46).
	firstRetry = 2 * time.Second
	lastRetry  = 3 * time.Minute
)

// memory is what one pass leaves for the next.
type memory struct {
	// result or fault is the outcome of generating for the reasons up to asked, on basis.
	result *generate.Result
	fault  error
	asked  int
	basis  basis
	// pollAt is when all inputs expire, and retryAt when those that failed are tried again.
	pollAt, retryAt            time.Time
	generateFaults, passFaults queue.Streak
	// refreshed has the time at which an Application was asked to look for each commit.
	refreshed map[string]time.Time
}

// basis is all that generating depends on, beside the answers that the reader tracks.
type basis struct {
	generation int64
	rules      *rulebook
	project    *v1alpha1.AppProject
}

// pass is one look at one set, and all that follows from it. It is safe to repeat.
type pass struct {
	*controller
	state  *state
	mem    *memory
	set    *v1alpha1.ApplicationSet
	policy *policy
	asked  int
	trace  tracing.Parent
	// unreadable is a field of the set that has the wrong type.
	unreadable error
	// confirmed is true once the API server has said that set is current.
	confirmed bool

	verdict verdict
	// missing is the lowest wave of an Application that should exist and does not.
	missing int
	// next is when another pass is due even if nothing happens.
	next time.Time
}

// errOutdated means that the set has changed since the pass began, and that another will follow.
var errOutdated = errors.New("the ApplicationSet has changed")

// reconcile runs one pass, and sees to it that another follows when one is due.
func (c *controller) reconcile(ctx context.Context, key string) {
	p := c.newPass(key)
	if p == nil {
		return
	}
	began := time.Now()
	err := p.traced(ctx)
	switch {
	case ctx.Err() != nil:
		return
	case errors.Is(err, errOutdated) || apierrors.IsConflict(err):
		p.wakeSoon()
	case err == nil && !p.verdict.writeFailed:
		p.mem.passFaults = queue.Streak{}
	default:
		p.wakeAt(p.mem.passFaults.Fail(firstRetry, lastRetry))
		if err != nil {
			slog.Warn("will try again", "applicationset", key, "error", err)
		}
	}
	p.wakeAt(p.mem.pollAt)
	p.wakeAt(p.mem.retryAt)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sets[key] == p.state {
		c.report.passes.WithLabelValues(p.set.Namespace, p.set.Name).Observe(time.Since(began).Seconds())
		c.wakeAt(p.state, p.next)
	}
}

func (c *controller) newPass(key string) *pass {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.sets[key]
	if s == nil {
		return nil
	}
	due := func(at *time.Time) bool {
		if at.IsZero() || time.Now().Before(*at) {
			return false
		}
		*at = time.Time{}
		s.asked++
		return true
	}
	if due(&s.memory.retryAt); due(&s.memory.pollAt) {
		s.reader.ExpireAll()
	}
	p := &pass{controller: c, state: s, mem: &s.memory, set: s.set, unreadable: s.fault, policy: c.policy, asked: s.asked, missing: math.MaxInt}
	p.trace, s.trace = s.trace, ""
	return p
}

// traced runs the pass, in a span if it has a reason to generate. The others only copy their Applications' status.
func (p *pass) traced(ctx context.Context) error {
	if p.mem.asked == p.asked {
		return p.run(ctx)
	}
	ctx, span := tracing.Start(p.trace.In(ctx), "generate", "kedge.applicationset", p.state.key)
	err := p.run(ctx)
	tracing.End(span, errors.Join(p.mem.fault, err))
	return err
}

func (p *pass) run(ctx context.Context) error {
	if p.set.DeletionTimestamp != nil {
		p.mem.pollAt, p.mem.retryAt = time.Time{}, time.Time{}
		p.serve()
		return p.finalize(ctx)
	}
	if p.generate(ctx); ctx.Err() != nil || p.awaitsSiblings() {
		return ctx.Err()
	}
	p.verdict = lastVerdict(p.set)
	if p.mem.fault != nil {
		p.missing = generate.LowestWave(p.set)
	} else if err := p.converge(ctx); err != nil {
		return err
	}
	p.serve()
	if err := errors.Join(p.releaseWaves(ctx), p.saveStatus(ctx)); err != nil || !wantsRefresh(p.set) {
		return err
	}
	return p.patchSet(ctx, "", fields{"metadata": fields{"annotations": fields{application.SetRefreshAnnotation: nil}}})
}

// generate brings the remembered result up to date.
func (p *pass) generate(ctx context.Context) {
	m := p.mem
	if m.asked == p.asked {
		return
	}
	scope, last := p.policy.scope, m.result
	scope.Project = func(name string) *v1alpha1.AppProject { return p.policy.projects[name] }
	now := basis{p.set.Generation, p.policy.rulebook, scope.Project(application.Project(&v1alpha1.Application{Spec: p.set.Spec.Template.Spec}))}
	if m.basis != now {
		last = nil
	}
	m.asked, m.basis, m.result, m.fault = p.asked, now, nil, p.unreadable
	if m.fault == nil {
		ctx, cancel := context.WithTimeoutCause(ctx, generateTimeout, fmt.Errorf("generating takes more than the limit of %s", generateTimeout))
		defer cancel()
		m.result, m.fault = p.state.reader.Generate(ctx, p.set, scope, last)
	}
	if m.result != last || last == nil {
		p.report.generations.Inc()
	}
	p.schedule()
}

func (p *pass) schedule() {
	m, period := p.mem, generate.Period(p.set, p.policy.gitPeriod)
	// Webhooks do not put the poll off, or a busy repository would keep the other generators from running.
	if next := time.Now().Add(period); period == 0 {
		m.pollAt = time.Time{}
	} else if m.pollAt.IsZero() || next.Before(m.pollAt) {
		m.pollAt = next
	}
	if m.fault == nil {
		m.retryAt, m.generateFaults = time.Time{}, queue.Streak{}
		return
	}
	m.retryAt = m.generateFaults.Fail(firstRetry, lastRetry)
	if limit, limited := errors.AsType[*codehost.RateLimitError](m.fault); limited && limit.Until.After(m.retryAt) {
		m.retryAt = limit.Until
	}
}

// converge makes the Applications equal to what was generated, as far as the policy allows.
func (p *pass) converge(ctx context.Context) error {
	if err := p.keepFinalizer(ctx); err != nil {
		return err
	}
	plan := p.plan()
	if plan == nil {
		return nil
	}
	if p.guard(plan); p.policy.dryRun {
		p.verdict.dryRun = plan.String()
		return nil
	}
	// What the guard counted must be on record before new Applications dilute it.
	if p.verdict.guard != "" && len(plan.create) > 0 {
		if err := p.saveStatus(ctx); err != nil {
			return err
		}
	}
	if err := p.carryOut(ctx, plan); err != nil {
		return err
	}
	return p.roll(ctx, plan)
}

// owned lists the set's Applications by name.
func (p *pass) owned() []*appstore.Record {
	apps := p.apps.OfSet(p.set.Namespace, p.set.Name)
	slices.SortFunc(apps, func(a, b *appstore.Record) int { return strings.Compare(a.Name, b.Name) })
	return apps
}

// stored returns nil for an Application that does not exist.
func (p *pass) stored(name string) *appstore.Record { return p.apps.Get(p.set.Namespace + "/" + name) }

// wakeAt ignores the zero time.
func (p *pass) wakeAt(at time.Time) {
	if !at.IsZero() && (p.next.IsZero() || at.Before(p.next)) {
		p.next = at
	}
}

// wakeSoon leaves the watches time to show what a write has lost a race to.
func (p *pass) wakeSoon() { p.wakeAt(time.Now().Add(100 * time.Millisecond)) }
