package applications

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/diff"
	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/backend"
	"github.com/kedge-cd/kedge/services/apiserver/internal/bounds"
	"github.com/kedge-cd/kedge/services/apiserver/internal/events"
)

// A JSON patch of a few bytes can copy a value into itself without end.
func init() { jsonpatch.AccumulatedCopySizeLimit = 4 << 20 }

// unlessFalse reads a flag that is on by default (API-23).
func unlessFalse(flag *bool) bool { return flag == nil || *flag }

// Create takes neither an operation nor a status: either would deploy what the spec does not say (API-27).
func (s *Service) Create(ctx context.Context, request *applicationpb.ApplicationCreateRequest) (*v1alpha1pb.Application, error) {
	given, err := convert.Object[v1alpha1.Application](request.GetApplication())
	if err != nil {
		return nil, invalid("application: %v", err)
	}
	app := &v1alpha1.Application{Spec: normalize(given.Spec), ObjectMeta: metav1.ObjectMeta{
		Name: given.Name, Namespace: cmp.Or(given.Namespace, s.backend.Namespace),
		Labels: given.Labels, Annotations: given.Annotations, Finalizers: given.Finalizers, OwnerReferences: given.OwnerReferences,
	}}
	if err := access.Check(ctx, s.object(app)); err != nil {
		return nil, err
	}
	if err := s.validate(ctx, app, unlessFalse(request.Validate)); err != nil {
		return nil, err
	}
	created, err := backend.Create(ctx, s.backend, s.backend.Apps, app)
	if apierrors.IsAlreadyExists(err) {
		created, err = s.upsert(ctx, app, request.GetUpsert())
	} else if err == nil {
		s.record(ctx, created, events.Created, "created application")
	}
	return message(created), err
}

func (s *Service) upsert(ctx context.Context, app *v1alpha1.Application, allowed bool) (*v1alpha1.Application, error) {
	existing, err := s.read(ctx, app.Namespace, app.Name)
	if err != nil || existing == nil {
		return nil, cmp.Or(err, errChanged)
	}
	merge := func(into *v1alpha1.Application) error {
		into.Spec, into.Labels, into.Annotations = app.Spec, merged(into.Labels, app.Labels), merged(into.Annotations, app.Annotations)
		// The controller's own stay, or an upsert would skip the delete hooks.
		into.Finalizers = append(slices.DeleteFunc(slices.Clone(into.Finalizers), func(name string) bool {
			return !strings.Contains(name, "-delete-finalizer.") || slices.Contains(app.Finalizers, name)
		}), app.Finalizers...)
		return nil
	}
	after := existing.DeepCopy()
	_ = merge(after)
	if sameContent(existing, after) {
		return existing, nil
	}
	if allowed || s.object(existing) != s.object(app) {
		if err := access.Require(ctx, rbac.Applications, rbac.Update, s.object(existing)); err != nil {
			return nil, err
		}
	}
	if !allowed {
		return nil, invalid("existing application spec is different, use upsert flag to force update")
	}
	if err := access.Require(ctx, rbac.Applications, rbac.Update, s.object(app)); err != nil {
		return nil, err
	}
	return s.save(ctx, existing, merge)
}

func merged(base, over map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}

// sameSpec overlooks spelling, such as the order of keys in Helm values.
func sameSpec(a, b v1alpha1.ApplicationSpec) bool {
	decoded := func(spec v1alpha1.ApplicationSpec) map[string]any {
		// A spec that was read from JSON encodes.
		data, _ := json.Marshal(normalize(spec))
		object, _ := resource.Decode(data)
		return object
	}
	return diff.Equal(decoded(a), decoded(b))
}

// normalize drops the empty blocks that clients send, which would fix a source's type.
func normalize(spec v1alpha1.ApplicationSpec) v1alpha1.ApplicationSpec {
	spec.Project = cmp.Or(spec.Project, application.DefaultProject)
	spec.Source, spec.Sources = application.SourcesOf(spec.Source, slices.Clone(spec.Sources)).Spell()
	for i := range spec.Sources {
		if one, _ := application.SourcesOf(&spec.Sources[i], nil).Spell(); one != nil {
			spec.Sources[i] = *one
		}
	}
	if spec.SyncPolicy != nil && reflect.ValueOf(*spec.SyncPolicy).IsZero() {
		spec.SyncPolicy = nil
	}
	return spec
}

func (s *Service) Update(ctx context.Context, request *applicationpb.ApplicationUpdateRequest) (*v1alpha1pb.Application, error) {
	given, err := convert.Object[v1alpha1.Application](request.GetApplication())
	if err != nil {
		return nil, invalid("application: %v", err)
	}
	app, err := s.find(ctx, ref{name: given.Name, namespace: given.Namespace, project: request.GetProject()}, rbac.Update)
	if err != nil {
		return nil, err
	}
	app, err = s.update(ctx, app, unlessFalse(request.Validate), func(into *v1alpha1.Application) error { adopt(into, given); return nil })
	return message(app), err
}

// UpdateIfUnchanged cannot go by the resourceVersion, which changes with every status.
func (e *Extensions) UpdateIfUnchanged(ctx context.Context, request *kedgepb.UpdateIfUnchangedRequest) (*kedgepb.UpdateIfUnchangedResponse, error) {
	// Whether the original matches tells what is stored, so this needs get too.
	app, err := e.service.findToChange(ctx, refOf(request), rbac.Update)
	if err != nil {
		return nil, err
	}
	original, originalErr := convert.Object[v1alpha1.Application](request.GetOriginal())
	given, err := convert.Object[v1alpha1.Application](request.GetApplication())
	if err := cmp.Or(originalErr, err); err != nil {
		return nil, invalid("application: %v", err)
	}
	_, err = e.service.update(ctx, app, !request.GetSkipRender(), func(into *v1alpha1.Application) error {
		if !sameContent(into, rebased(original, original, into)) {
			return errChanged
		}
		adopt(into, rebased(given, original, into))
		return nil
	})
	return &kedgepb.UpdateIfUnchangedResponse{}, err
}

// ownAnnotations change with no edit: Kedge's services write them.
var ownAnnotations = append([]string{application.RefreshAnnotation, application.NotifiedAnnotation}, application.StateAnnotations...)

// rebased gives an edit the stored values of those of ownAnnotations that it left alone.
func rebased(edit, original, stored *v1alpha1.Application) *v1alpha1.Application {
	next := *edit
	next.Annotations = map[string]string{}
	maps.Copy(next.Annotations, edit.Annotations)
	for _, key := range ownAnnotations {
		if edit.Annotations[key] != original.Annotations[key] {
			continue
		}
		delete(next.Annotations, key)
		if value, ok := stored.Annotations[key]; ok {
			next.Annotations[key] = value
		}
	}
	return &next
}

// sameContent compares all that an update may change.
func sameContent(a, b *v1alpha1.Application) bool {
	return sameSpec(a.Spec, b.Spec) && maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations) &&
		slices.Equal(slices.Sorted(slices.Values(a.Finalizers)), slices.Sorted(slices.Values(b.Finalizers)))
}

// adopt takes all that an update may change.
func adopt(into, from *v1alpha1.Application) {
	into.Spec, into.Labels, into.Annotations, into.Finalizers = normalize(from.Spec), from.Labels, from.Annotations, from.Finalizers
}

func (s *Service) UpdateSpec(ctx context.Context, request *applicationpb.ApplicationUpdateSpecRequest) (*v1alpha1pb.ApplicationSpec, error) {
	app, err := s.find(ctx, refOf(request), rbac.Update)
	if err != nil {
		return nil, err
	}
	spec, err := convert.Object[v1alpha1.ApplicationSpec](request.GetSpec())
	if err != nil {
		return nil, invalid("spec: %v", err)
	}
	app, err = s.update(ctx, app, unlessFalse(request.Validate), func(into *v1alpha1.Application) error { into.Spec = normalize(*spec); return nil })
	return message(app).GetSpec(), err
}

func (s *Service) Patch(ctx context.Context, request *applicationpb.ApplicationPatchRequest) (*v1alpha1pb.Application, error) {
	app, err := s.findToChange(ctx, refOf(request), rbac.Update)
	if err == nil {
		err = bounds.Document(request.GetPatch())
	}
	if err != nil {
		return nil, err
	}
	app, err = s.update(ctx, app, true, func(into *v1alpha1.Application) error {
		patched, err := patch(into, request.GetPatchType(), []byte(request.GetPatch()))
		if err != nil {
			return invalid("patch: %v", err)
		}
		adopt(into, patched)
		return nil
	})
	return message(app), err
}

func patch(app *v1alpha1.Application, patchType string, text []byte) (*v1alpha1.Application, error) {
	data, err := json.Marshal(app)
	if err != nil {
		return nil, err
	}
	switch patchType {
	case "json", "":
		var steps jsonpatch.Patch
		if steps, err = jsonpatch.DecodePatch(text); err == nil {
			data, err = steps.Apply(data)
		}
	case "merge":
		data, err = jsonpatch.MergePatch(data, text)
	default:
		err = fmt.Errorf("its type is %q: use json or merge", patchType)
	}
	if err != nil {
		return nil, err
	}
	patched := &v1alpha1.Application{}
	if err := json.Unmarshal(data, patched); err != nil {
		return nil, err
	}
	if patched.Name != app.Name || patched.Namespace != app.Namespace {
		return nil, errors.New("it cannot change the name or the namespace")
	}
	return patched, nil
}

// findToChange needs get too, as Argo CD does for these calls.
func (s *Service) findToChange(ctx context.Context, r ref, action string) (*v1alpha1.Application, error) {
	app, err := s.find(ctx, r, rbac.Get)
	if err != nil {
		return nil, err
	}
	return app, access.Require(ctx, rbac.Applications, action, s.object(app))
}

// update checks a change before it saves it. A spec that stays as it is need not be valid.
func (s *Service) update(ctx context.Context, app *v1alpha1.Application, render bool, change func(*v1alpha1.Application) error) (*v1alpha1.Application, error) {
	next := app.DeepCopy()
	if err := change(next); err != nil {
		return nil, err
	}
	if s.object(next) != s.object(app) {
		// To the other project it is a new Application.
		for _, action := range []string{rbac.Create, rbac.Update} {
			if err := access.Require(ctx, rbac.Applications, action, s.object(next)); err != nil {
				return nil, err
			}
		}
	}
	if !sameSpec(app.Spec, next.Spec) {
		if err := s.validate(ctx, next, render); err != nil {
			return nil, err
		}
	}
	return s.save(ctx, app, func(current *v1alpha1.Application) error {
		if err := change(current); err != nil || sameSpec(current.Spec, next.Spec) {
			return err
		}
		return errChanged
	})
}

func (s *Service) save(ctx context.Context, app *v1alpha1.Application, change func(*v1alpha1.Application) error) (*v1alpha1.Application, error) {
	saved, err := s.edit(ctx, app, change)
	if err == nil {
		s.record(ctx, saved, events.Updated, "updated application spec")
	}
	return saved, err
}

func (s *Service) Delete(ctx context.Context, request *applicationpb.ApplicationDeleteRequest) (*applicationpb.ApplicationResponse, error) {
	app, err := s.findToChange(ctx, refOf(request), rbac.Delete)
	if err != nil {
		return nil, err
	}
	cascade, policy := unlessFalse(request.Cascade), strings.ToLower(request.GetPropagationPolicy())
	if !cascade && policy != "" {
		return nil, invalid("cannot set propagation policy when cascading is disabled")
	}
	if policy != "" && policy != "foreground" && policy != "background" {
		return nil, invalid("invalid propagation policy: %s: use foreground or background", request.GetPropagationPolicy())
	}
	cascading := func(name string) bool { return strings.HasPrefix(name, application.ResourcesFinalizer) }
	app, err = s.edit(ctx, app, func(app *v1alpha1.Application) error {
		switch {
		case !cascade:
			app.Finalizers = slices.DeleteFunc(app.Finalizers, cascading)
		// Kubernetes takes no new finalizer once a deletion has begun.
		case app.DeletionTimestamp == nil && (policy != "" || !slices.ContainsFunc(app.Finalizers, cascading)):
			app.Finalizers = append(slices.DeleteFunc(app.Finalizers, cascading), path.Join(application.ResourcesFinalizer, policy))
		}
		return nil
	})
	if err == nil && app.DeletionTimestamp == nil {
		err = backend.Delete(ctx, s.backend, s.backend.Apps, app)
	}
	if err != nil {
		return nil, err
	}
	s.record(ctx, app, events.Deleted, "deleted application")
	return &applicationpb.ApplicationResponse{}, nil
}

func annotate(app *v1alpha1.Application, key, value string) {
	metav1.SetMetaDataAnnotation(&app.ObjectMeta, key, value)
}
