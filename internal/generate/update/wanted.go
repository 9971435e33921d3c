package update

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Annotations that a set adds to what the template gives.
const (
	ownPrefix = "kedge.dev/"
	// templatedAnnotation lists the template's keys that start with ownPrefix. Any other such key is kept.
	templatedAnnotation = "kedge.dev/from-template"
	// PullRequestAnnotation tells, in a set that has other generators too, the Applications that the guard exempts.
	PullRequestAnnotation = "kedge.dev/pull-request"
)

// Wanted is a generated Application as it should be stored. The caller may add to its annotations.
func Wanted(set *v1alpha1.ApplicationSet, generated *v1alpha1.Application, rolling bool) *v1alpha1.Application {
	app := *generated
	app.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, v1alpha1.GroupVersion.WithKind(v1alpha1.ApplicationSetKind))}
	app.Annotations = copyOf(generated.Annotations)
	if own := slices.DeleteFunc(slices.Sorted(maps.Keys(app.Annotations)), func(key string) bool { return !strings.HasPrefix(key, ownPrefix) }); len(own) > 0 {
		app.Annotations[templatedAnnotation] = strings.Join(own, ",")
	}
	// SET-52
	if policy := app.Spec.SyncPolicy; rolling && policy != nil && policy.Automated != nil {
		app.Spec.SyncPolicy = policy.DeepCopy()
		app.Spec.SyncPolicy.Automated.Enabled = new(false)
	}
	return &app
}
