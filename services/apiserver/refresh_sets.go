package apiserver

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	apps "github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

var applicationSets = kind{v1alpha1.ApplicationSetResource.Resource, "applicationsetcontroller.namespaces", apps.SetRefreshAnnotation, "true"}

type applicationSet struct {
	metav1.ObjectMeta `json:"metadata"`
	// Raw, since no schema checks nested generators, and one set's fault may not stop the others.
	Spec json.RawMessage `json:"spec"`
}

// refreshSets annotates each ApplicationSet that an event concerns (SET-47).
func (r *refresher) refreshSets(ctx context.Context, pushes map[string]pending) error {
	all := push.Event{Keys: slices.Collect(maps.Keys(pushes))}
	err := each(ctx, r, applicationSets, func(set *applicationSet) {
		var spec push.SetSpec
		if set.DeletionTimestamp != nil || json.Unmarshal(set.Spec, &spec) != nil || !spec.Concerned(all) {
			return
		}
		at := lookup{set: set.Name, namespace: set.Namespace}
		untold := slices.DeleteFunc(slices.Clone(all.Keys), func(key string) bool {
			return pushes[key].told[at] || !spec.Concerned(push.Event{Keys: []string{key}})
		})
		// A refresh under way may have looked before the push.
		_, busy := set.Annotations[apps.SetRefreshAnnotation]
		done := len(untold) > 0 && !busy && r.annotate(ctx, applicationSets, &set.ObjectMeta)
		for _, key := range untold {
			pushes[key].told[at] = done
		}
	})
	// An installation may do without ApplicationSets.
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
