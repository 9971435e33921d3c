package appsetcontroller

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
)

// keepFinalizer holds a set that deletes in reverse until it has done so (SET-54).
func (p *pass) keepFinalizer(ctx context.Context) error {
	if !reversed(p.set) || slices.Contains(p.set.Finalizers, application.ResourcesFinalizer) {
		return nil
	}
	return p.setFinalizers(ctx, append(slices.Clone(p.set.Finalizers), application.ResourcesFinalizer))
}

func (p *pass) setFinalizers(ctx context.Context, finalizers []string) error {
	return p.patchSet(ctx, "", fields{"metadata": fields{"finalizers": finalizers, "resourceVersion": p.set.ResourceVersion}})
}

// finalize does what must come before Kubernetes collects a deleted set's Applications (SET-45).
func (p *pass) finalize(ctx context.Context) error {
	apps := p.owned()
	switch {
	case slices.Contains(p.set.Finalizers, metav1.FinalizerOrphanDependents):
		// Kubernetes does it all. The finalizer goes now, so that no later pass takes this for a plain deletion.
	case p.policy.dryRun || !p.policy.updates.Permissions(p.set).Delete:
		if err := errors.Join(each(ctx, p, apps, func(app *appstore.Record) (string, error) { return p.disown(ctx, app) })...); err != nil {
			return err
		}
	case reversed(p.set):
		if last := lastStep(stepsOf(p.set), apps); len(last) > 0 {
			return errors.Join(p.removeAll(ctx, slices.DeleteFunc(last, func(app *appstore.Record) bool { return app.DeletionTimestamp != nil }))...)
		}
	}
	if !slices.Contains(p.set.Finalizers, application.ResourcesFinalizer) {
		return nil
	}
	return p.setFinalizers(ctx, slices.DeleteFunc(slices.Clone(p.set.Finalizers), func(name string) bool { return name == application.ResourcesFinalizer }))
}

func (p *pass) disown(ctx context.Context, app *appstore.Record) (string, error) {
	owners := slices.DeleteFunc(slices.Clone(app.OwnerReferences), func(o metav1.OwnerReference) bool { return o.Kind == setKind.Kind && o.Name == p.set.Name })
	return p.edit(ctx, edit{app, fields{"metadata": fields{"ownerReferences": owners}}}, "released")
}

// lastStep gives the Applications of the last step that has any. Those in no step go with the set.
func lastStep(steps []step, apps []*appstore.Record) []*appstore.Record {
	var last []*appstore.Record
	highest := 1
	for _, app := range apps {
		switch at := stepOf(steps, app.Labels); {
		case at > highest:
			highest, last = at, []*appstore.Record{app}
		case at == highest:
			last = append(last, app)
		}
	}
	return last
}
