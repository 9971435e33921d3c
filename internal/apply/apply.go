// Package apply writes single objects to a cluster, and keeps the cluster's mirror abreast of each write.
package apply

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/diff"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/tracing"
)

// attempts bounds how often a write follows an object that changed under it.
const attempts = 4

var (
	// ErrDeleting means that an object must be made anew, and that the old one has not gone yet.
	ErrDeleting = errors.New("the old object is still being deleted")
	// ErrTaken means that an object turned out to have another owner.
	ErrTaken = errors.New("another Application has taken the object")
)

// Writer writes to one cluster as one user.
type Writer struct {
	Cluster *live.Cluster
	Client  *live.Client
	// Begin, if set, is told of each Apply, by the command that kubectl would be given.
	Begin func(command string) (end func())
}

// Request is one object to apply.
type Request struct {
	Kind   live.Kind
	Key    resource.Key
	Object map[string]any
	// Live is nil if the object is thought to be absent.
	Live *live.Object
	// Options are those in force for this object.
	Options resource.Options
	// MigrateFrom is the field manager whose fields a server-side apply takes over; by default kubectl's.
	MigrateFrom string
	Force       bool
	DryRun      bool
	// Yield, if set, is asked about an object that is not the one in Live. True gives ErrTaken.
	Yield func(*live.Object) bool
}

// Outcome is a write that succeeded.
type Outcome struct {
	// Object is nil after a dry run.
	Object *live.Object
	Body   []byte
	// Whole is true if the server was given the whole manifest, and not a patch against an earlier state.
	Whole   bool
	Message string
}

// Apply creates or updates an object. No error shows a Secret's values.
func (w Writer) Apply(ctx context.Context, r Request) (_ Outcome, err error) {
	if w.Begin != nil {
		defer w.Begin(r.command())()
	}
	ctx, span := tracing.Start(ctx, "apply", "kedge.object", r.Key.String(), "kedge.dry_run", strconv.FormatBool(r.DryRun))
	defer func() { tracing.End(span, err) }()
	outcome, err := w.follow(ctx, &r)
	if err != nil {
		return Outcome{}, explain(r, err)
	}
	if !r.DryRun && outcome.Object == nil {
		outcome.Object, err = w.Cluster.Saw(r.Kind, outcome.Body)
	}
	return outcome, err
}

func (r Request) command() string {
	switch {
	case !r.Options.On("Replace"):
		return "apply"
	case r.Live == nil:
		return "create"
	}
	return "replace"
}

// follow repeats a write that failed because the mirror was behind.
func (w Writer) follow(ctx context.Context, r *Request) (Outcome, error) {
	for attempt := 1; ; attempt++ {
		outcome, err := w.write(ctx, r)
		behind := apierrors.IsAlreadyExists(err) || (r.Live != nil && (apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsInvalid(err)))
		if !behind {
			return outcome, err
		}
		current, fetchErr := w.Cluster.Fetch(ctx, r.Kind, r.Key)
		if live.Unanswered(fetchErr) {
			return Outcome{}, fetchErr
		} else if fetchErr != nil {
			return Outcome{}, err
		}
		same := current != nil && r.Live != nil && current.ResourceVersion == r.Live.ResourceVersion
		switch {
		case same && apierrors.IsInvalid(err) && (r.Force || rebinds(r, err)):
			return w.recreate(ctx, r)
		case same || attempt == attempts:
			return Outcome{}, err
		case current != nil && r.Yield != nil && r.Yield(current):
			return Outcome{}, ErrTaken
		}
		r.Live = current
	}
}

func (w Writer) write(ctx context.Context, r *Request) (Outcome, error) {
	replace := r.Options.On("Replace")
	switch {
	case r.Live != nil && r.Live.Deleting && r.Force && !r.DryRun:
		return Outcome{}, ErrDeleting
	case replace && r.Live != nil && r.Force && recreatable(r.Key):
		return w.recreate(ctx, r)
	case replace && r.Live != nil:
		return w.replace(ctx, r)
	case !replace && r.Options.On("ServerSideApply"):
		return w.serverSide(ctx, r)
	case r.Live == nil:
		return w.create(ctx, r)
	}
	patch, err := diff.ClientSide(r.Live.Decode(), r.Object)
	if err != nil {
		return Outcome{}, err
	}
	if patch.Data == nil {
		return Outcome{Object: r.Live, Body: r.Live.JSON(), Message: Describe(r.Key, "unchanged")}, nil
	}
	return w.send(ctx, r, w.patch(r, patch.Type, patch.Data), "configured", false)
}

// rebinds reports whether a binding was refused for naming another role. Argo CD makes such a binding anew,
// unless it applies on the server's side.
func rebinds(r *Request, err error) bool {
	return r.Key.Group == "rbac.authorization.k8s.io" && !r.Options.On("ServerSideApply") && strings.Contains(err.Error(), "roleRef: Invalid value")
}

// recreatable spares the kinds whose deletion takes other objects with it.
func recreatable(key resource.Key) bool { return !key.Is(resource.CRD) && !key.Is(resource.Namespace) }

func (w Writer) create(ctx context.Context, r *Request) (Outcome, error) {
	object := r.Object
	if !r.Options.On("Replace") {
		var err error
		if object, err = diff.WithLastApplied(object); err != nil {
			return Outcome{}, err
		}
	}
	body, err := json.Marshal(object)
	if err != nil {
		return Outcome{}, err
	}
	return w.send(ctx, r, w.Client.Request(http.MethodPost, r.Kind, r.Key.Namespace, "").Body(body), "created", true)
}

func (w Writer) replace(ctx context.Context, r *Request) (Outcome, error) {
	object := (&unstructured.Unstructured{Object: r.Object}).DeepCopy()
	object.SetResourceVersion(r.Live.ResourceVersion)
	if r.Key.Is(resource.Application) {
		// Status is no subresource here, and holds the child's history and its running sync.
		current := r.Live.Decode()
		for _, field := range []string{"status", "operation"} {
			if value, ok := current[field]; ok {
				object.Object[field] = value
			}
		}
		for _, key := range application.StateAnnotations {
			if value := resource.Text(current, "metadata", "annotations", key); value != "" {
				resource.Child(object.Object, "metadata", "annotations")[key] = value
			}
		}
	}
	body, err := json.Marshal(object.Object)
	if err != nil {
		return Outcome{}, err
	}
	return w.send(ctx, r, w.Client.Request(http.MethodPut, r.Kind, r.Key.Namespace, r.Key.Name).Body(body), "replaced", true)
}

func (w Writer) serverSide(ctx context.Context, r *Request) (Outcome, error) {
	if r.Live != nil && !r.DryRun && r.Options.Value("ClientSideApplyMigration") != "false" {
		from := cmp.Or(r.MigrateFrom, "kubectl-client-side-apply")
		upgrade, err := csaupgrade.UpgradeManagedFieldsPatch(&unstructured.Unstructured{Object: r.Live.Decode()}, sets.New(from), diff.Manager)
		if err == nil && upgrade != nil {
			_, _, err = live.Do(ctx, w.patch(r, types.JSONPatchType, upgrade))
		}
		if err != nil {
			return Outcome{}, fmt.Errorf("take over the fields of %s: %w", from, err)
		}
	}
	body, err := json.Marshal(diff.FoldStringData(r.Object))
	if err != nil {
		return Outcome{}, err
	}
	return w.send(ctx, r, w.patch(r, types.ApplyYAMLPatchType, body).Param("force", "true"), "serverside-applied", true)
}

// recreate deletes an object only after the server has found no fault with its successor.
func (w Writer) recreate(ctx context.Context, r *Request) (Outcome, error) {
	if !recreatable(r.Key) {
		return Outcome{}, fmt.Errorf("%s cannot be changed in place, and Force=true does not delete a %s", r.Key, r.Key.Kind)
	}
	fresh := *r
	fresh.Live, fresh.DryRun = nil, true
	if _, err := w.create(ctx, &fresh); err != nil && !inItsOwnWay(err) {
		return Outcome{}, err
	}
	if r.DryRun {
		return Outcome{Message: Describe(r.Key, "replaced")}, nil
	}
	if err := w.Delete(ctx, r.Live, metav1.DeletePropagationBackground); err != nil {
		return Outcome{}, err
	}
	fresh.DryRun = false
	if current, err := w.Cluster.Fetch(ctx, r.Kind, r.Key); err != nil || current != nil {
		return Outcome{}, errors.Join(err, ErrDeleting)
	}
	return w.write(ctx, &fresh)
}

// inItsOwnWay reports whether a successor was refused only for what the old object takes up. Validation and
// admission come before storage, so a valid one is told that its name is taken.
func inItsOwnWay(err error) bool {
	return apierrors.IsAlreadyExists(err) || (apierrors.IsInvalid(err) && strings.Contains(err.Error(), "already allocated")) ||
		(apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota"))
}

// Amend merges fields into an object, on condition that it has not changed.
func (w Writer) Amend(ctx context.Context, object *live.Object, fields map[string]any) error {
	resource.Child(fields, "metadata")["resourceVersion"] = object.ResourceVersion
	patch, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	r := &Request{Kind: object.Kind, Key: object.Key}
	outcome, err := w.send(ctx, r, w.patch(r, types.MergePatchType, patch), "configured", false)
	if err == nil {
		_, err = w.Cluster.Saw(object.Kind, outcome.Body)
	}
	return err
}

func (w Writer) patch(r *Request, patchType types.PatchType, data []byte) *rest.Request {
	return w.Client.Request(http.MethodPatch, r.Kind, r.Key.Namespace, r.Key.Name).SetHeader("Content-Type", string(patchType)).Body(data)
}

func (w Writer) send(ctx context.Context, r *Request, request *rest.Request, verb string, whole bool) (Outcome, error) {
	request.Param("fieldManager", diff.Manager)
	if r.DryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	body, warnings, err := live.Do(ctx, request)
	if err != nil {
		return Outcome{}, err
	}
	message := Describe(r.Key, verb)
	if len(warnings) > 0 {
		message += ". Warning: " + withoutValues(r, strings.Join(warnings, ". Warning: "))
	}
	return Outcome{Body: body, Whole: whole, Message: message}, nil
}

// Describe words a result as kubectl does, which is what scripts look for.
func Describe(key resource.Key, verb string) string {
	return strings.ToLower(key.GroupKind().String()) + "/" + key.Name + " " + verb
}
