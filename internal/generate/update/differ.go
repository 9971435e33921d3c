package update

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/diff"
	"github.com/kedge-cd/kedge/internal/generate"
	"github.com/kedge-cd/kedge/internal/ignore"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// fields are a JSON object.
type fields = map[string]any

// alwaysKept are the annotations of SET-39.
var alwaysKept = []string{
	"notified.notifications.argoproj.io", application.RefreshAnnotation, "argocd.argoproj.io/hydrate", application.ApprovalAnnotation,
}

// Differ works out the patch that updates an Application.
type Differ struct {
	annotations, labels []string
	ignored             *ignore.Rules
}

// Differ fails for a set whose ignoreApplicationDifferences cannot be read.
func (p Policy) Differ(set *v1alpha1.ApplicationSet) (*Differ, error) {
	d := &Differ{annotations: slices.Concat(alwaysKept, p.preservedAnnotations), labels: p.preservedLabels}
	if preserved := set.Spec.PreservedFields; preserved != nil {
		d.annotations, d.labels = slices.Concat(d.annotations, preserved.Annotations), slices.Concat(d.labels, preserved.Labels)
	}
	var rules []v1alpha1.ResourceIgnoreDifferences
	for _, rule := range set.Spec.IgnoreApplicationDifferences {
		rules = append(rules, v1alpha1.ResourceIgnoreDifferences{
			Group: v1alpha1.Group, Kind: v1alpha1.ApplicationKind, Name: rule.Name, JSONPointers: rule.JSONPointers, JQPathExpressions: rule.JQPathExpressions,
		})
	}
	var err error
	if d.ignored, err = (*ignore.System)(nil).For(rules); err != nil {
		return nil, fmt.Errorf("ignoreApplicationDifferences: %w", err)
	}
	return d, nil
}

// managed is the part of an Application that its set decides (SET-38).
func managed(app *v1alpha1.Application) *v1alpha1.Application {
	return &v1alpha1.Application{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.ApplicationKind},
		ObjectMeta: metav1.ObjectMeta{
			Name: app.Name, Namespace: app.Namespace, Labels: copyOf(app.Labels), Annotations: copyOf(app.Annotations),
			Finalizers: app.Finalizers, OwnerReferences: app.OwnerReferences,
		},
		Spec: generate.NormalSpec(app.Spec),
	}
}

func copyOf(values map[string]string) map[string]string {
	copied := make(map[string]string, len(values))
	maps.Copy(copied, values)
	return copied
}

// Patch is empty if there is nothing to write. It names only fields that Kedge knows, so that others stay.
func (d *Differ) Patch(stored, generated *v1alpha1.Application) (map[string]any, error) {
	have, want := managed(stored), managed(generated)
	if d.keep(have, want); reflect.DeepEqual(have, want) {
		return nil, nil
	}
	var whole, compared sides
	var err error
	if whole.have, err = asFields(have); err == nil {
		whole.want, err = asFields(want)
	}
	if err == nil {
		compared.have, compared.want, _, err = d.ignored.Strip(whole.have, whole.want, nil)
	}
	if err != nil {
		return nil, err
	}
	return mergePatch(compared, whole), nil
}

// keep puts in want what others have set and a set leaves alone (SET-39, SET-40).
func (d *Differ) keep(have, want *v1alpha1.Application) {
	// The application controller removes this once it has looked, so a template can ask only on creation.
	delete(want.Annotations, application.RefreshAnnotation)
	// What the set controller or an earlier template has put there goes when it is no longer wanted.
	owned := append(resource.SplitList(have.Annotations[templatedAnnotation]), templatedAnnotation, PullRequestAnnotation, application.RolloutStepAnnotation)
	for key, value := range have.Annotations {
		_, templated := want.Annotations[key]
		if slices.Contains(d.annotations, key) || (strings.HasPrefix(key, ownPrefix) && !templated && !slices.Contains(owned, key)) {
			want.Annotations[key] = value
		}
	}
	for key, value := range have.Labels {
		if slices.Contains(d.labels, key) {
			want.Labels[key] = value
		}
	}
	// In their stored order, which others change.
	finalizers := slices.DeleteFunc(slices.Clone(have.Finalizers), func(name string) bool {
		return !slices.Contains(want.Finalizers, name) && !runsHooks(name)
	})
	for _, name := range want.Finalizers {
		if !slices.Contains(finalizers, name) && !runsHooks(name) {
			finalizers = append(finalizers, name)
		}
	}
	want.Finalizers = finalizers
	owners, set := slices.Clone(have.OwnerReferences), want.OwnerReferences[0]
	if at := slices.IndexFunc(owners, func(o metav1.OwnerReference) bool { return o.Kind == set.Kind && o.Name == set.Name }); at >= 0 {
		owners[at] = set
	} else {
		owners = append(owners, set)
	}
	want.OwnerReferences = owners
}

// runsHooks is true of the finalizers that the application controller adds and removes as delete hooks come and go.
func runsHooks(finalizer string) bool {
	return strings.HasPrefix(finalizer, application.PreDeleteFinalizer) || strings.HasPrefix(finalizer, application.PostDeleteFinalizer)
}

func asFields(app *v1alpha1.Application) (fields, error) {
	data, err := json.Marshal(app)
	if err != nil {
		return nil, err
	}
	return resource.Decode(data)
}

type sides struct{ have, want fields }

// mergePatch leads from compared.have to compared.want, which lack the ignored fields (SET-41). A value that is
// written whole, such as a list, is taken from the sides that have them.
func mergePatch(compared, whole sides) fields {
	patch := fields{}
	keys := maps.Clone(compared.have)
	if keys == nil {
		keys = fields{}
	}
	maps.Copy(keys, compared.want)
	for key := range keys {
		have, want := compared.have[key], compared.want[key]
		// The API server drops the nulls of a merge patch inside lists too, so writing them again would never end.
		if _, isList := want.([]any); diff.Equal(have, want) || (isList && diff.Equal(have, diff.WithoutNulls(want))) {
			continue
		}
		object := func(side fields) fields { object, _ := side[key].(fields); return object }
		holdsIgnored := !diff.Equal(have, whole.have[key])
		if object(whole.have) == nil || (object(compared.want) == nil && (want != nil || !holdsIgnored)) {
			patch[key] = whole.want[key]
		} else if below := mergePatch(sides{object(compared.have), object(compared.want)}, sides{object(whole.have), object(whole.want)}); len(below) > 0 {
			patch[key] = below
		}
	}
	return patch
}
