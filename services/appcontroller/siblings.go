package appcontroller

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// One commit can move an object out of a generated Application, and into one that its set has yet to make. So before
// such an Application deletes, the set is made to catch up.

var setKind = live.Kind{
	GroupVersionKind: resource.ApplicationSet.WithVersion(v1alpha1.GroupVersion.Version),
	Resource:         v1alpha1.ApplicationSetResource.Resource, Namespaced: true,
}

// siblings keeps a set from being asked more than once for one commit.
type siblings struct {
	asking singleflight.Group
	// known has, for each set, the position of the repositories at which it has made all its Applications.
	known sync.Map
}

type storedSet struct {
	metav1.ObjectMeta `json:"metadata"`
	// Raw, since no schema checks nested generators.
	Spec   json.RawMessage
	Status v1alpha1.ApplicationSetStatus
}

// awaitSiblings returns once the store has all that a set makes of the repositories' position, or patience has ended.
func (c *controller) awaitSiblings(ctx context.Context, q question, position int) error {
	if known, _ := c.siblings.known.Load(q.set); q.set.Name == "" || known == position {
		return nil
	}
	_, err, _ := c.siblings.asking.Do(fmt.Sprint(q.set, position), func() (any, error) {
		patience, cancel := context.WithDeadline(ctx, q.until)
		defer cancel()
		began := time.Now()
		// A set that no controller serves is waited for once, and not again for each wave.
		switch err := c.regenerate(patience, q); {
		case err == nil, apierrors.IsNotFound(err), apierrors.IsForbidden(err), patience.Err() != nil && time.Since(began) > peerWait/2:
			c.siblings.known.Store(q.set, position)
		case patience.Err() == nil:
			return nil, fmt.Errorf("ApplicationSet %s cannot say what it generates: %w", q.set.Name, err)
		}
		return nil, nil
	})
	return err
}

func (c *controller) regenerate(ctx context.Context, q question) error {
	for asked, polls := false, 1; ; polls++ {
		var set storedSet
		body, _, err := live.Do(ctx, c.home.Request(http.MethodGet, setKind, q.set.Namespace, q.set.Name))
		if err == nil {
			err = json.Unmarshal(body, &set)
		}
		var spec push.SetSpec
		if err != nil || set.DeletionTimestamp != nil || json.Unmarshal(set.Spec, &spec) != nil || !spec.Concerned(push.Event{Keys: q.GetRepositories()}) {
			return err
		}
		unseen := func(app v1alpha1.ResourceStatus) bool { return c.apps.Get(set.Namespace+"/"+app.Name) == nil }
		// A refresh that was under way may have looked before the commit, so it is waited out.
		switch _, busy := set.Annotations[application.SetRefreshAnnotation]; {
		case busy:
		case !asked:
			patch := c.home.Request(http.MethodPatch, setKind, set.Namespace, set.Name).SetHeader("Content-Type", string(types.MergePatchType))
			if _, _, err := live.Do(ctx, patch.Body(fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"true"}}}`, application.SetRefreshAnnotation))); err != nil {
				return err
			}
			asked, polls = true, 1
		case !slices.ContainsFunc(set.Status.Resources, unseen):
			return recentFault(set.Status)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(queue.Backoff(polls, 25*time.Millisecond, time.Second)):
		}
	}
}

func recentFault(status v1alpha1.ApplicationSetStatus) error {
	for _, c := range status.Conditions {
		if c.Type == "ErrorOccurred" && c.Status == "True" && c.LastTransitionTime != nil && time.Since(c.LastTransitionTime.Time) < lapseLimit {
			return fmt.Errorf("it has the fault %s", c.Reason)
		}
	}
	return nil
}
