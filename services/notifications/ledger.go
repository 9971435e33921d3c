package notifications

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/notify"
	"github.com/kedge-cd/kedge/internal/queue"
)

const (
	saveLimit = 5 * time.Second
	// forgotten marks, among the unsaved changes, a key to remove.
	forgotten = -1
)

// ledger is what has been sent about one object: its annotation, and the changes that are not in that yet. So a
// write that fails, or a watch that lags, sends nothing again.
type ledger struct {
	annotation, version string
	unsaved             notify.State
	// holding are the keys whose triggers held at the last judgement.
	holding  map[string]bool
	failures int
	saving   sync.Mutex
}

// observe takes the annotation from a state of the object, unless a newer one is known.
func (l *ledger) observe(item *live.Item) {
	if later, ordered := live.Newer(item.ResourceVersion, l.version); later || !ordered {
		l.annotation, l.version = item.Annotations[application.NotifiedAnnotation], item.ResourceVersion
	}
}

func (l *ledger) remember(key string) { l.unsaved[key] = time.Now().Unix() }

func (l *ledger) state() notify.State {
	state := notify.ReadState(l.annotation)
	maps.Copy(state, l.unsaved)
	maps.DeleteFunc(state, func(_ string, sent int64) bool { return sent == forgotten })
	return state
}

// save writes an object's unsaved changes, even while the service stops.
func (c *controller) save(ctx context.Context, o *object) {
	o.saving.Lock()
	defer o.saving.Unlock()
	c.mu.Lock()
	if len(o.unsaved) == 0 || o.gone {
		c.mu.Unlock()
		return
	}
	changes, annotation := maps.Clone(o.unsaved), o.state().Annotation(o.holding)
	c.mu.Unlock()

	item, err := c.annotate(ctx, o, annotation)

	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err == nil:
		o.observe(item)
		maps.DeleteFunc(o.unsaved, func(key string, sent int64) bool { return changes[key] == sent })
		o.failures = 0
	case !apierrors.IsNotFound(err):
		o.failures++
		slog.Warn("cannot record what was sent, so a restart would send it again", "object", nameOf(o.ref), "error", err)
		time.AfterFunc(queue.Backoff(o.failures, c.config.pace.firstRetry, c.config.pace.lastRetry), func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.wake(o, queue.Periodic)
		})
	}
}

func (c *controller) annotate(ctx context.Context, o *object, annotation string) (*live.Item, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveLimit)
	defer cancel()
	value := &annotation
	if annotation == "" {
		value = nil
	}
	// The UID keeps it off a new object of the same name.
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": o.ref.UID, "annotations": map[string]any{application.NotifiedAnnotation: value}}})
	if err != nil {
		return nil, err
	}
	body, _, err := live.Do(ctx, c.home.Request(http.MethodPatch, o.kind, o.ref.Namespace, o.ref.Name).
		SetHeader("Content-Type", string(types.MergePatchType)).Param("fieldManager", name).Body(patch))
	if err != nil {
		return nil, err
	}
	return live.ParseItem(body)
}
