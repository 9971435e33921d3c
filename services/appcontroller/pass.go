package appcontroller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/revision"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// pass is one look at one Application, and all that follows from it. It is safe to repeat.
type pass struct {
	*controller
	key, instance string
	mem           *memory
	policy        *policy
	// base is what is stored, and app what will be. They share whatever the pass has not replaced.
	base    *appstore.Record
	app     *v1alpha1.Application
	sources application.Sources
	// outdated is true once a write has shown that someone else changed the Application.
	outdated bool

	project *projectRules
	cluster *clusters.Cluster
	// invalid is what is wrong with the spec.
	invalid error

	// These are the latest look at the spec's head. It has a result, or a fault, or is pending.
	heads   revision.Heads
	head    *compare.Result
	fault   error
	pending bool
	// unrendered is true if that fault may pass, and has kept it from rendering.
	unrendered bool
	// stalled is true if the operation could not take a step that is due.
	stalled bool

	conditions []v1alpha1.ApplicationCondition
	// next is when another pass is due even if nothing happens.
	began, next time.Time
	// peerWaitSince is taken from the memory, and goes back only if this pass waits too.
	peerWaitSince time.Time
	// wantedElsewhere is who other replicas have said would deploy each object that they were asked about.
	wantedElsewhere map[resource.Key][]string
}

func newPass(c *controller, record *appstore.Record, policy *policy, mem *memory) *pass {
	app := *record.Application
	app.Annotations = maps.Clone(app.Annotations)
	waitingSince := mem.peerWaitSince
	mem.peerWaitSince = time.Time{}
	return &pass{
		controller: c, key: record.Key(), instance: application.Instance(&app, c.config.Namespace), mem: mem, policy: policy,
		base: record, app: &app, sources: application.SpecSources(&app), began: time.Now(), peerWaitSince: waitingSince,
	}
}

func (p *pass) run(ctx context.Context) error {
	p.invalid = p.prepare()
	if p.mem.destination != nil {
		// Before anything can be pending, so that the mirror knows whom to wake. A fault shows again in compare.
		catalog, _ := p.mem.destination.Catalog()
		_, _ = p.declare(catalog)
	}
	if application.Suspended(p.app) {
		return nil
	}
	p.startRefresh()
	act := p.converge
	if p.app.DeletionTimestamp != nil {
		act = p.finalize
	}
	err := act(ctx)
	if errors.Is(err, appstore.ErrChanged) || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	p.endRefresh()
	return errors.Join(err, p.save(ctx))
}

// converge looks and acts in turn, until there is nothing more to do for now.
func (p *pass) converge(ctx context.Context) error {
	for again := true; again; {
		p.conditions = nil
		p.observe(ctx)
		var err error
		if p.operating() {
			again, err = p.operate(ctx)
		} else {
			again, err = p.automate(ctx)
		}
		if err != nil {
			return err
		}
	}
	if p.head != nil {
		p.mem.comparer.Sweep()
	}
	return nil
}

// prepare finds the project and the cluster, and returns what is wrong with the spec. It finds as much as it
// can even so, since a deletion needs less than a sync.
func (p *pass) prepare() error {
	name := application.Project(p.app)
	if p.project = p.policy.projects[name]; p.project != nil {
		p.mem.project = p.project
	} else if last := p.mem.project; p.app.DeletionTimestamp != nil && last != nil && last.source.Name == name {
		p.project = last
	}
	clusterErr := p.connect()
	switch {
	case p.base.Fault != nil:
		return p.base.Fault
	case p.project == nil:
		return fmt.Errorf("the Application references project %s, which does not exist", name)
	case p.project.fault != nil:
		return p.project.fault
	case clusterErr != nil:
		return clusterErr
	case p.app.Spec.SourceHydrator != nil:
		return errors.New("spec.sourceHydrator is not supported: Kedge has no hydrator. Point spec.source at the dry source, or at a branch that something else hydrates")
	}
	if err := p.project.CheckAppNamespace(p.app.Namespace, p.config.Namespace); err != nil {
		return err
	}
	if err := p.project.CheckDestination(p.projectCluster(), p.app.Spec.Destination.Namespace); err != nil {
		return err
	}
	return p.follow()
}

func (p *pass) connect() (err error) {
	m := p.mem
	var next *destination
	if p.cluster, err = p.policy.clusters.Lookup(p.app.Spec.Destination); err == nil {
		key := destinationKey{fingerprint: p.cluster.Fingerprint, tracking: p.policy.tracking}
		if m.destination != nil && m.destination.key == key {
			return nil
		}
		next, err = p.destinations.acquire(key, p.cluster)
	}
	p.destinations.release(p.key, m.destination)
	m.destination = next
	for _, r := range []*render{m.wanted, m.synced, m.attempt.rendered()} {
		if r != nil {
			r.target = nil
		}
	}
	return err
}

// local reports whether the destination is the cluster that holds the Applications.
func (p *pass) local() bool { return p.cluster != nil && p.cluster.Server == clusters.InClusterServer }

// writer acts as the project's service account, where impersonation is on.
func (p *pass) writer() (apply.Writer, error) {
	var user string
	if p.policy.impersonate {
		account, found, err := p.project.ServiceAccount(p.cluster.Server, p.app.Spec.Destination.Namespace, p.app.Namespace)
		if err == nil && !found && p.policy.impersonationNeeded {
			err = fmt.Errorf("no matching service account found for destination server %s and namespace %s: add one to destinationServiceAccounts of project %s",
				p.cluster.Server, p.app.Spec.Destination.Namespace, p.project.source.Name)
		}
		if err != nil {
			return apply.Writer{}, err
		}
		user = account
	}
	writer, err := p.mem.destination.writer(user)
	writer.Begin = p.report.meter.beginWrite
	return writer, err
}

// observe compares the spec's head with the cluster, and puts the outcome in the status.
func (p *pass) observe(ctx context.Context) {
	p.head, p.fault, p.pending, p.unrendered = nil, p.invalid, false, false
	if p.fault == nil {
		p.head, p.fault = p.compareHead(ctx)
	}
	if errors.Is(p.fault, live.ErrPending) {
		p.fault, p.pending = nil, true
		return
	}
	p.reportHead(ctx)
}

func (p *pass) compareHead(ctx context.Context) (*compare.Result, error) {
	if err := p.policy.filter.Err(); err != nil {
		return nil, err
	}
	var r *render
	catalog, err := p.mem.destination.Catalog()
	if err == nil {
		r, err = p.headRender(catalog)
	}
	if err != nil {
		p.unrendered = !revision.Terminal(err)
		return nil, err
	}
	result, err := p.compare(ctx, r)
	if err != nil {
		// No event need follow a request that failed.
		if !errors.Is(err, live.ErrPending) {
			p.wakeAt(time.Now().Add(30 * time.Second))
		}
		return nil, err
	}
	p.noteOrphans(catalog)
	return result, nil
}

func (p *pass) endRefresh() {
	if _, asked := p.app.Annotations[application.RefreshAnnotation]; asked && p.mem.refresh != nil && !p.pending {
		delete(p.app.Annotations, application.RefreshAnnotation)
		p.app.Status.ReconciledAt = new(now())
	}
}

// wakeAt ignores a time from before this pass, which has seen whatever was due then.
func (p *pass) wakeAt(at time.Time) {
	if !at.Before(p.began) && (p.next.IsZero() || at.Before(p.next)) {
		p.next = at
	}
}

// annotate sets one of the controller's annotations or, with no value, removes it.
func (p *pass) annotate(key, value string) {
	switch {
	case value == "":
		delete(p.app.Annotations, key)
	case p.app.Annotations == nil:
		p.app.Annotations = map[string]string{key: value}
	default:
		p.app.Annotations[key] = value
	}
}

// now has the precision of a stored time.
func now() metav1.Time { return metav1.NewTime(time.Now().Truncate(time.Second)) }

// save is the one place where an Application is written.
func (p *pass) save(ctx context.Context) error {
	if !p.pending {
		p.noteWaveLimit()
		p.commitConditions()
		p.markHealthySpec()
		p.markHealthyOnce()
		p.markReconciledSinceSync()
	}
	next, results, differs := p.app, []v1alpha1.ResourceResult(nil), appstore.Differs(p.base, p.app)
	if differs {
		next, results = abridged(p.app)
	}
	if !differs || (next != p.app && !appstore.Differs(p.base, next)) {
		p.mem.attempt.remember(results)
		return nil
	}
	if !p.pending && p.app.DeletionTimestamp == nil && !sameVerdict(&p.base.Status, &p.app.Status) {
		p.app.Status.ReconciledAt = new(now())
		next.Status.ReconciledAt = p.app.Status.ReconciledAt
	}
	base := p.base
	saved, err := p.apps.Save(ctx, base, next, func(current *appstore.Record) bool {
		p.outdated = true
		return p.stillApplies(base, current)
	})
	if err != nil {
		return err
	}
	p.mem.attempt.remember(results)
	p.report.changed(base.Application, saved.Application, p.policy)
	p.base, p.app.ObjectMeta, p.app.Operation = saved, saved.ObjectMeta, saved.Operation
	p.app.Annotations = maps.Clone(saved.Annotations)
	if _, asked := saved.Annotations[application.RefreshAnnotation]; !asked {
		p.mem.refresh = nil
	}
	return nil
}

// markReconciledSinceSync records the first look after an operation, even if it changed no verdict. Clients take an
// operation to be over only once reconciledAt has reached its finishedAt (API-30).
func (p *pass) markReconciledSinceSync() {
	status := &p.app.Status
	if p.operating() || status.OperationState == nil || status.OperationState.FinishedAt == nil {
		return
	}
	if finished := status.OperationState.FinishedAt; status.ReconciledAt == nil || status.ReconciledAt.Before(finished) {
		// Another host's clock may have set it.
		if status.ReconciledAt = new(now()); status.ReconciledAt.Before(finished) {
			status.ReconciledAt = finished
		}
	}
}

func sameVerdict(a, b *v1alpha1.ApplicationStatus) bool {
	return application.Digest(a.Sync, a.Health, a.Resources, a.Conditions) == application.Digest(b.Sync, b.Health, b.Resources, b.Conditions)
}

// stillApplies reports whether this pass's changes may go onto a state that someone else wrote. The progress
// of a running operation may, since an Application that manages itself changes itself. A new operation may not:
// it was decided on the old spec.
func (p *pass) stillApplies(base, current *appstore.Record) bool {
	same := func(key string) bool { return base.Annotations[key] == current.Annotations[key] }
	running := base.Status.OperationState != nil && base.Status.OperationState.Phase == v1alpha1.OperationRunning
	replaced := p.app.Operation != nil && !reflect.DeepEqual(p.app.Operation, base.Operation)
	// With another destination it may be another replica's.
	return running && !replaced && p.policy.unitOf(base) == p.policy.unitOf(current) && same(application.RefreshAnnotation) && same(application.SkipAnnotation) &&
		reflect.DeepEqual(base.Operation, current.Operation) && reflect.DeepEqual(base.Status, current.Status) &&
		(slices.Equal(base.Finalizers, current.Finalizers) || slices.Equal(base.Finalizers, p.app.Finalizers))
}
