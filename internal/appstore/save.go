package appstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/diff"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// manager differs from that of deployed fields, so that a parent's apply never counts a child's status as its own.
const manager = "kedge-application-controller"

// ErrChanged means that someone else changed or removed the Application, and that nothing was written.
var ErrChanged = errors.New("the Application has changed")

// written is all that the controller may change.
type written struct {
	Metadata struct {
		Annotations map[string]string `json:"annotations"`
		Finalizers  []string          `json:"finalizers,omitempty"`
	} `json:"metadata"`
	Operation *v1alpha1.Operation        `json:"operation,omitempty"`
	Status    v1alpha1.ApplicationStatus `json:"status"`
}

func writtenOf(app *v1alpha1.Application) written {
	w := written{Operation: app.Operation, Status: app.Status}
	w.Metadata.Annotations, w.Metadata.Finalizers = app.Annotations, app.Finalizers
	if w.Metadata.Annotations == nil {
		w.Metadata.Annotations = map[string]string{}
	}
	return w
}

// Differs reports whether Save might have anything to write.
func Differs(base *Record, next *v1alpha1.Application) bool {
	return !reflect.DeepEqual(writtenOf(base.Application), writtenOf(next))
}

// Save writes how next's status, operation, annotations and finalizers differ from base's, on condition that
// base is still current. If it is not, and rebase accepts the current state, the same changes go onto that.
// Save returns the new state.
func (s *Store) Save(ctx context.Context, base *Record, next *v1alpha1.Application, rebase func(current *Record) bool) (*Record, error) {
	before, err := asMap(writtenOf(base.Application))
	if err != nil {
		return nil, err
	}
	after, err := asMap(writtenOf(next))
	if err != nil {
		return nil, err
	}
	const attempts = 5
	onto := base
	for range attempts {
		body, err := s.patch(ctx, onto, before, after)
		if err == nil && body == nil {
			return onto, nil
		}
		if err == nil {
			return s.reply(body, onto == base)
		}
		// A patch whose paths have gone is called invalid before its version is looked at.
		if !apierrors.IsConflict(err) && !apierrors.IsInvalid(err) {
			return nil, failure(err)
		}
		current, readErr := s.read(ctx, base)
		switch {
		case readErr != nil:
			return nil, failure(readErr)
		case current.ResourceVersion == onto.ResourceVersion:
			return nil, failure(err)
		case current.UID != base.UID || !rebase(current):
			return nil, ErrChanged
		}
		onto = current
	}
	return nil, ErrChanged
}

func failure(err error) error {
	if apierrors.IsNotFound(err) {
		return ErrChanged
	}
	return fmt.Errorf("write the Application's status: %w", err)
}

func (s *Store) read(ctx context.Context, base *Record) (*Record, error) {
	body, _, err := live.Do(ctx, s.client.Request(http.MethodGet, Kind, base.Namespace, base.Name))
	if err != nil {
		return nil, err
	}
	return s.reply(body, false)
}

// reply stores a reply, and returns its own state even if a newer one is known: a later Save must not take a
// change that it has not seen for its base.
func (s *Store) reply(body []byte, own bool) (*Record, error) {
	item, err := live.ParseItem(body)
	if err != nil {
		return nil, err
	}
	if record := s.put(item, true, own); record.ResourceVersion == item.ResourceVersion {
		return record, nil
	}
	return s.newRecord(item), nil
}

// patch returns no body if there is nothing to write. It sends a JSON patch, because a merge patch would
// drop the nulls of Helm values.
func (s *Store) patch(ctx context.Context, onto *Record, before, after map[string]any) ([]byte, error) {
	stored, err := resource.Decode(onto.raw)
	if err != nil {
		return nil, err
	}
	ops := changes("", stored, before, after)
	if len(ops) == 0 {
		return nil, nil
	}
	data, err := json.Marshal(append(ops, diff.Op{Op: "replace", Path: "/metadata/resourceVersion", Value: onto.ResourceVersion}))
	if err != nil {
		return nil, err
	}
	body, _, err := live.Do(ctx, s.client.Request(http.MethodPatch, Kind, onto.Namespace, onto.Name).
		SetHeader("Content-Type", string(types.JSONPatchType)).Param("fieldManager", manager).Body(data))
	return body, err
}

// changes makes in stored the changes that lead from before to after, and no other.
func changes(path string, stored, before, after map[string]any) []diff.Op {
	var ops []diff.Op
	for _, key := range slices.Sorted(maps.Keys(before)) {
		_, kept := after[key]
		if _, present := stored[key]; present && !kept {
			ops = append(ops, diff.Op{Op: "remove", Path: diff.Pointer(path, key)})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		old, had := before[key]
		if had && diff.Equal(old, after[key]) {
			continue
		}
		below, value := diff.Pointer(path, key), after[key]
		storedMap, wasMap := stored[key].(map[string]any)
		if afterMap, isMap := value.(map[string]any); wasMap && isMap {
			beforeMap, _ := old.(map[string]any)
			ops = append(ops, changes(below, storedMap, beforeMap, afterMap)...)
			continue
		}
		if below == "/status/history" {
			value = keepEntries(stored[key], value)
		}
		ops = append(ops, diff.Op{Op: "add", Path: below, Value: value})
	}
	return ops
}

// keepEntries uses the stored form of each history entry that is kept, since entries never change.
func keepEntries(stored, history any) []any {
	old, _ := stored.([]any)
	entries, _ := history.([]any)
	id := func(entry any) any {
		object, _ := entry.(map[string]any)
		return object["id"]
	}
	entries = slices.Clone(entries)
	for i, entry := range entries {
		if j := slices.IndexFunc(old, func(candidate any) bool { return diff.Equal(id(candidate), id(entry)) }); j >= 0 {
			entries[i] = old[j]
		}
	}
	return entries
}

func asMap(value any) (map[string]any, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return resource.Decode(encoded)
}
