package appcontroller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	resourcesFinalizer  = application.ResourcesFinalizer
	preDeleteFinalizer  = application.PreDeleteFinalizer
	postDeleteFinalizer = application.PostDeleteFinalizer
	cleanup             = "/cleanup"
	// deletionRetry is the pause after a fault that no event may end.
	deletionRetry = 10 * time.Second
)

// cascade returns the finalizer that has an Application's objects deleted with it, or "".
func cascade(finalizers []string) string {
	for _, suffix := range []string{"", "/foreground", "/background"} {
		if slices.Contains(finalizers, resourcesFinalizer+suffix) {
			return resourcesFinalizer + suffix
		}
	}
	return ""
}

// nextFinalizer is the first of Kedge's, in the order in which they run, or "".
func nextFinalizer(finalizers []string) string {
	for _, name := range []string{preDeleteFinalizer, cascade(finalizers), postDeleteFinalizer, preDeleteFinalizer + cleanup, postDeleteFinalizer + cleanup} {
		if slices.Contains(finalizers, name) {
			return name
		}
	}
	return ""
}

func (p *pass) dropFinalizer(name string) {
	p.app.Finalizers = slices.DeleteFunc(slices.Clone(p.app.Finalizers), func(f string) bool { return f == name })
}

// finalize works through the finalizers of a deleted Application. Each is removed, by a write of its own, once
// its work is done.
func (p *pass) finalize(ctx context.Context) error {
	for name := nextFinalizer(p.app.Finalizers); name != ""; name = nextFinalizer(p.app.Finalizers) {
		p.conditions = nil
		p.setHealth(v1alpha1.HealthProgressing)
		done, err := p.runFinalizer(ctx, name)
		switch {
		case errors.Is(err, live.ErrPending):
			p.pending = true
			return nil
		case err != nil:
			p.note(v1alpha1.ConditionDeletionError, err.Error())
			p.wakeAt(time.Now().Add(deletionRetry))
			return nil
		case !done:
			return nil
		}
		p.dropFinalizer(name)
		if err := p.save(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) runFinalizer(ctx context.Context, name string) (done bool, err error) {
	if err := p.checkCRD(ctx); err != nil {
		return false, err
	}
	if p.mem.destination == nil {
		if _, err := p.policy.clusters.Lookup(p.app.Spec.Destination); !errors.Is(err, clusters.ErrUnknown) {
			return false, cmp.Or(err, p.invalid)
		}
		p.report.event(p.app, true, "ResourcesLeft", "The destination cluster is not registered, so nothing was deleted there")
		return true, nil
	}
	if err := p.mayDelete(); err != nil {
		return false, err
	}
	writer, err := p.writer()
	if err != nil {
		return false, err
	}
	owned, err := p.owned()
	if err != nil {
		return false, err
	}
	if p.operating() {
		p.mem.attempt = nil
		if p.app.Operation = nil; active(p.app.Status.OperationState) {
			operation.Terminate(ctx, writer, p.state(), terminated+": the Application is being deleted")
			p.state().FinishedAt = new(now())
		}
	}
	switch stage, isCleanup := strings.CutSuffix(name, cleanup); {
	case isCleanup:
		return true, p.cleanUpDeleteHooks(ctx, writer, owned, deleteHooks[stage])
	case deleteHooks[stage] != "":
		return p.runDeleteHooks(ctx, writer, deleteHooks[stage])
	}
	return p.deleteObjects(ctx, writer, owned, strings.TrimPrefix(name, resourcesFinalizer+"/"))
}

// mayDelete refuses where the project's limits are not known, or do not admit the Application.
func (p *pass) mayDelete() error {
	if p.project == nil || p.base.Fault != nil {
		return p.invalid
	}
	return cmp.Or(p.project.fault, p.policy.filter.Err(), p.project.CheckAppNamespace(p.app.Namespace, p.config.Namespace))
}

// checkCRD stops finalizers while the Application CRD is being deleted: removing a delivery system must not
// remove all that it delivered. A deletion that began before the CRD's was meant, so it is asked for once.
func (p *pass) checkCRD(ctx context.Context) error {
	if p.mem.deletionMeant {
		return nil
	}
	request := p.home.Request(http.MethodGet, live.CRDKind, "", v1alpha1.ApplicationResource.GroupResource().String())
	body, _, err := live.Do(ctx, request.SetHeader("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"))
	if apierrors.IsForbidden(err) {
		// An installation that is confined to namespaces cannot know.
		return nil
	}
	var crd *live.Item
	if err == nil {
		crd, err = live.ParseItem(body)
	}
	if err != nil {
		return fmt.Errorf("read the Application CRD: %w", err)
	}
	if crd.DeletionTimestamp != nil {
		return errors.New("the Application CRD is being deleted, so no object is deleted with its Application. To let the CRD go, remove this Application's finalizers")
	}
	p.mem.deletionMeant = true
	return nil
}

// owned lists the Application's objects that the project permits it to touch, once all that it had is listed.
func (p *pass) owned() ([]*live.Object, error) {
	catalog, err := p.mem.destination.Catalog()
	if err != nil {
		return nil, err
	}
	kinds, err := p.declare(catalog)
	if err == nil {
		err = p.ready(kinds)
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(p.mem.destination.Owned(p.policy.tracking.OwnerName(p.instance)), func(object *live.Object) bool {
		return p.policy.filter.Excluded(object.Key.GroupKind(), p.cluster.Server) || p.permit(object.Key) != nil
	}), nil
}

func (p *pass) deleteOption(object *live.Object) string {
	return object.Marks.SyncOptions().Over(application.SyncOptions(p.app)).Value("Delete")
}

// deleteObjects deletes the highest wave, and waits for it to go before the next.
func (p *pass) deleteObjects(ctx context.Context, writer apply.Writer, owned []*live.Object, propagation string) (bool, error) {
	// A hook that is still held would keep its namespace, which may be in a higher wave, from going.
	for _, object := range owned {
		if err := writer.ReleaseHook(ctx, object); err != nil {
			return false, err
		}
	}
	owned = slices.DeleteFunc(owned, func(object *live.Object) bool {
		return p.deleteOption(object) == "false" || object.Marks.KeptByHelm() || (object.Key.Is(resource.Application) && p.Above(object))
	})
	doomed := slices.DeleteFunc(slices.Clone(owned), func(object *live.Object) bool { return !object.Deleting && p.Heir(object) != "" })
	if len(doomed) == 0 {
		return p.bequeath(ctx, writer, owned)
	}
	unconfirmed := slices.DeleteFunc(slices.Clone(doomed), func(object *live.Object) bool { return p.deleteOption(object) != "confirm" })
	if len(unconfirmed) > 0 && !p.approvedSince(p.app.DeletionTimestamp.Time) {
		p.note(application.ConditionDeletionWaiting, fmt.Sprintf("the deletion waits for confirmation of %s: set the annotation %s to the present time",
			wording.List(keysOf(unconfirmed), 5), application.ApprovalAnnotation))
		return false, nil
	}
	first := slices.MaxFunc(doomed, deletionOrder)
	wave := slices.DeleteFunc(doomed, func(object *live.Object) bool { return deletionOrder(object, first) != 0 })
	p.note(application.ConditionDeletionWaiting, "the deletion waits for "+wording.List(keysOf(wave), 5)+" to go")
	wave = slices.DeleteFunc(wave, func(object *live.Object) bool { return object.Deleting })
	if len(wave) == 0 || p.contested(wave) {
		return false, nil
	}
	var group errgroup.Group
	group.SetLimit(laneWidth)
	failures := make([]error, len(wave))
	for i, object := range wave {
		p.hintAtLeftovers(object)
		group.Go(func() error {
			if err := writer.Delete(ctx, object, operation.Propagation(propagation)); !errors.Is(err, apply.ErrTaken) {
				failures[i] = err
			}
			return nil
		})
	}
	_ = group.Wait()
	return false, cmp.Or(failures...)
}

// bequeath marks objects as their heirs'. One that its heir dropped before its next sync would otherwise stay for good.
func (p *pass) bequeath(ctx context.Context, writer apply.Writer, objects []*live.Object) (done bool, err error) {
	for _, object := range objects {
		heir := p.heirOf(object)
		if heir == nil {
			p.wakeAt(time.Now())
			return false, nil
		}
		marks := map[string]any{}
		p.policy.tracking.Mark(marks, object.Key, application.Instance(heir.Application, p.config.Namespace), heir.Spec.Destination.Namespace)
		// A cluster's refusal does not hold the deletion: the heir's sync marks the object too.
		switch err := writer.Amend(ctx, object, marks); {
		case apierrors.IsConflict(err):
			p.wakeAt(time.Now().Add(inquiryPause))
			return false, nil
		case live.Unanswered(err):
			return false, err
		}
	}
	return true, nil
}

// deletionOrder is greater for what goes first. In one wave a project goes last, since Applications need theirs.
func deletionOrder(a, b *live.Object) int {
	early := func(object *live.Object) int {
		if object.Key.Is(resource.AppProject) {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.Marks.Wave(), b.Marks.Wave()), cmp.Compare(early(a), early(b)))
}

func keysOf(objects []*live.Object) []resource.Key {
	keys := make([]resource.Key, len(objects))
	for i, object := range objects {
		keys[i] = object.Key
	}
	return keys
}

// hintAtLeftovers warns when the cascade stops at a child.
func (p *pass) hintAtLeftovers(object *live.Object) {
	if child := p.recordOf(object); child != nil && cascade(child.Finalizers) == "" && len(child.Status.Resources) > 0 {
		p.report.event(p.app, true, "ResourcesLeft", fmt.Sprintf(
			"The child Application %s has no finalizer, so its objects stay in the cluster. To delete them with it, give it the finalizer %s",
			child.Name, resourcesFinalizer))
	}
}
