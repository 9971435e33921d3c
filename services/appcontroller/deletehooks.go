package appcontroller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// deleteHooks gives the hooks that each finalizer runs.
var deleteHooks = map[string]v1alpha1.HookType{preDeleteFinalizer: v1alpha1.HookPreDelete, postDeleteFinalizer: v1alpha1.HookPostDelete}

// deletionAnnotation marks a hook's object with the deletion that it was made for.
const deletionAnnotation = "kedge.dev/deletion"

func hooksOf(target *compare.Target, hook v1alpha1.HookType) []*compare.Entry {
	return slices.DeleteFunc(slices.Clone(target.Hooks), func(entry *compare.Entry) bool { return !slices.Contains(entry.Manifest.Marks.Hooks(), hook) })
}

// keepDeleteHookFinalizers gives an Application the finalizers of the delete hooks that it has, and no others.
func (p *pass) keepDeleteHookFinalizers(target *compare.Target) {
	for _, stage := range []string{preDeleteFinalizer, postDeleteFinalizer} {
		needed := len(hooksOf(target, deleteHooks[stage])) > 0
		for _, name := range []string{stage, stage + cleanup} {
			if has := slices.Contains(p.app.Finalizers, name); needed && !has {
				p.app.Finalizers = append(slices.Clip(p.app.Finalizers), name)
			} else if has && !needed {
				p.dropFinalizer(name)
			}
		}
	}
}

// deleteHookTarget prefers the head. The commit that removes an Application often removes its path too, so
// failing that it is what was last synced.
func (p *pass) deleteHookTarget(ctx context.Context) (*compare.Target, error) {
	catalog, err := p.mem.destination.Catalog()
	if err != nil {
		return nil, err
	}
	r, err := (*render)(nil), p.invalid
	if err == nil {
		r, err = p.headRender(catalog)
	}
	if last := p.app.Status.OperationState; err != nil && !errors.Is(err, live.ErrPending) && last != nil && last.SyncResult != nil {
		sources, revisions := resultSources(last.SyncResult)
		r, err = p.renderAt(&p.mem.syncedJob, sources, revisions, true)
		p.mem.synced = r
	}
	if err == nil {
		_, err = p.compare(ctx, r)
	}
	if err != nil {
		return nil, fmt.Errorf("the delete hooks cannot be found: %w", err)
	}
	return r.target, nil
}

// runDeleteHooks runs one type of hook wave by wave. Their objects are the only record: the hook finalizer
// keeps each until the Application's own finalizer has gone.
func (p *pass) runDeleteHooks(ctx context.Context, writer apply.Writer, hook v1alpha1.HookType) (bool, error) {
	target, err := p.deleteHookTarget(ctx)
	if err != nil {
		return false, err
	}
	entries := hooksOf(target, hook)
	operation.SortHooks(entries)
	var running []resource.Key
	for i, entry := range entries {
		if len(running) > 0 && entry.Manifest.Marks.Wave() != entries[i-1].Manifest.Marks.Wave() {
			break
		}
		entry = operation.NameHook(entry, "", hook, p.app.DeletionTimestamp.Unix())
		if done, err := p.runDeleteHook(ctx, writer, entry, hook); err != nil {
			return false, fmt.Errorf("the %s hook %s: %w", hook, entry.Key, err)
		} else if !done {
			running = append(running, entry.Key)
		}
	}
	if len(running) > 0 {
		p.note(application.ConditionDeletionWaiting, fmt.Sprintf("the deletion waits for the %s hook %s", hook, wording.List(running, 5)))
	}
	return len(running) == 0, nil
}

func (p *pass) runDeleteHook(ctx context.Context, writer apply.Writer, entry *compare.Entry, hook v1alpha1.HookType) (bool, error) {
	if err := errors.Join(entry.Denied, entry.Unserved); err != nil {
		return false, err
	}
	object, err := writer.Cluster.Get(ctx, entry.Kind, entry.Key)
	if err != nil {
		return false, err
	}
	mark := fmt.Sprintf("%s %s", p.app.UID, hook)
	if object == nil {
		manifest := operation.Held(entry)
		resource.Child(manifest, "metadata", "annotations")[deletionAnnotation] = mark
		request := apply.Request{Kind: entry.Kind, Key: entry.Key, Object: manifest, Yield: func(*live.Object) bool { return true }}
		if _, err := writer.Apply(ctx, request); !errors.Is(err, apply.ErrTaken) {
			return false, err
		}
		return false, nil
	}
	// One that Argo CD started for this deletion has no mark.
	current := &unstructured.Unstructured{Object: object.Decode()}
	made := current.GetAnnotations()[deletionAnnotation]
	if made != mark && (made != "" || !current.GetCreationTimestamp().After(p.app.DeletionTimestamp.Time)) {
		return false, operation.Discard(ctx, writer, object)
	}
	phase, message := operation.HookOutcome(p.policy.health, object)
	if phase != v1alpha1.OperationFailed {
		return phase == v1alpha1.OperationSucceeded, nil
	}
	return false, errors.Join(
		fmt.Errorf("it failed (%s). Delete it to run it again, or remove the Application's finalizer to go on without it", message),
		writer.ReleaseHook(ctx, object))
}

// cleanUpDeleteHooks lets the hooks' objects go, and deletes those whose policy says so.
func (p *pass) cleanUpDeleteHooks(ctx context.Context, writer apply.Writer, owned []*live.Object, hook v1alpha1.HookType) error {
	for _, object := range owned {
		if !slices.Contains(object.Marks.Hooks(), hook) {
			continue
		}
		finish := writer.ReleaseHook
		if operation.Expendable(p.policy.health, object) {
			finish = func(ctx context.Context, object *live.Object) error { return operation.Discard(ctx, writer, object) }
		}
		if err := finish(ctx, object); err != nil {
			return err
		}
	}
	return nil
}
