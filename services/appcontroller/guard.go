package appcontroller

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Reasons to spare an object that have a condition of their own.
const (
	guardReason   = "so many prunes need approval"
	recurseReason = "the path's manifests are in subfolders, and recurse is off"
)

// shownList is the value of the prune-guard annotation: the list that waits for approval.
type shownList struct {
	Digest string    `json:"list"`
	Shown  time.Time `json:"shown"`
	// Of is how many objects there were at first. What the sync then creates must not dilute the share.
	Of int `json:"of"`
	// Stale is the approval that stood when the list was shown, and so was for another.
	Stale string `json:"stale,omitempty"`
}

// approval is a list that was approved. It goes on covering what is left of it, while that is pruned wave by wave.
type approval struct {
	given string
	keys  map[resource.Key]bool
}

func (a approval) covers(given string, keys []resource.Key) bool {
	return a.given == given && !slices.ContainsFunc(keys, func(key resource.Key) bool { return !a.keys[key] })
}

// spare marks the objects that must not be pruned. Only the look at the head, which is judged as an automatic
// sync would be, notes conditions.
func (p *pass) spare(result *compare.Result, r *render, isHead bool) {
	op := p.app.Operation
	automatic := isHead || (op != nil && op.InitiatedBy.Automated)
	nested := p.forgotRecurse(result, r)
	if nested != "" && isHead {
		p.note(application.ConditionRecurse, fmt.Sprintf(
			"the path holds nothing to deploy, but its subfolders hold manifests, such as %s: set directory.recurse to true to deploy them", nested))
	}
	for _, item := range result.Items {
		switch {
		case !item.Extra():
		case item.Above:
			item.Spared = "an Application never prunes itself or one above it. To remove it, delete it"
		case nested != "" && automatic && !application.AutomationOf(p.app).AllowEmpty:
			item.Spared = recurseReason
		case automatic && p.headWants(item.Key):
			item.Spared = "a later commit has it again"
		}
	}
	// The list of a partial sync has been through the guard, and shrinks as it is pruned.
	if automatic && (op == nil || op.Sync == nil || len(op.Sync.Resources) == 0 || !op.InitiatedBy.Automated) {
		p.guard(result, isHead)
	}
}

func (p *pass) headWants(key resource.Key) bool {
	if p.head == nil {
		return false
	}
	item := p.head.Find(key)
	return item != nil && !item.Extra()
}

// forgotRecurse names a manifest in a subfolder, if the path itself has nothing but perhaps this Application.
func (p *pass) forgotRecurse(result *compare.Result, r *render) string {
	for _, entry := range result.Target.Entries {
		if !entry.Key.Is(resource.Application) || entry.Key.Name != p.app.Name || entry.Key.Namespace != p.app.Namespace {
			return ""
		}
	}
	for _, source := range r.sources {
		if source.GetNestedManifest() != "" {
			return source.GetNestedManifest()
		}
	}
	return ""
}

// guard holds back a prune of most of what an Application has, until that very list is approved.
func (p *pass) guard(result *compare.Result, show bool) {
	automation := application.AutomationOf(p.app)
	doomed := slices.DeleteFunc(slices.Clone(result.Items), func(item *compare.Item) bool { return !p.prunable(item) })
	var last shownList
	// One that cannot be read is shown anew.
	_ = json.Unmarshal([]byte(p.app.Annotations[application.PruneGuardAnnotation]), &last)
	weight, total := 0, 0
	var keys []resource.Key
	if len(doomed) > 0 && !automation.AllowEmpty && (application.SyncsItself(p.app) || p.app.Annotations[application.ScheduleAnnotation] != "") {
		for _, item := range result.Items {
			own := p.weigh(item)
			if total += own; p.prunable(item) {
				weight, keys = weight+own, append(keys, item.Key)
			}
		}
	}
	if last.Of > 0 {
		total = min(total, last.Of)
	}
	if weight == 0 || weight < p.policy.guardMinimum || weight*100 <= total*p.policy.guardPercent {
		if show {
			p.annotate(application.PruneGuardAnnotation, "")
			p.mem.approval = approval{}
		}
		return
	}
	given := p.app.Annotations[application.ApprovalAnnotation]
	if p.mem.approval.covers(given, keys) {
		return
	}
	if digest := application.Digest(keys); last.Digest != digest {
		last = shownList{Digest: digest, Shown: now().UTC(), Of: total, Stale: given}
	} else if given != last.Stale && p.approvedSince(last.Shown) {
		p.mem.approval = approval{given: given, keys: map[resource.Key]bool{}}
		for _, key := range keys {
			p.mem.approval.keys[key] = true
		}
		return
	}
	for _, item := range doomed {
		item.Spared = guardReason
	}
	if show {
		// Strings and times always encode.
		value, _ := json.Marshal(last)
		p.annotate(application.PruneGuardAnnotation, string(value))
		p.note(application.ConditionPruneGuard, fmt.Sprintf(
			"pruning %d of %d objects waits for approval: set the annotation %s to the present time. It would delete %s",
			weight, max(total, weight), application.ApprovalAnnotation, wording.List(keys, 50)))
	}
}

// weigh counts an object that exists, and all that would go with it.
func (p *pass) weigh(item *compare.Item) int {
	if item.Live == nil {
		return 0
	}
	if item.Above || !p.local() {
		return 1
	}
	return p.weighObject(item.Key, map[string]bool{p.key: true})
}

func (p *pass) weighObject(key resource.Key, seen map[string]bool) int {
	weight := 1
	switch {
	case key.Is(resource.Application):
		app := p.apps.Get(key.Namespace + "/" + key.Name)
		if app == nil || seen[app.Key()] || cascade(app.Finalizers) == "" {
			break
		}
		seen[app.Key()] = true
		for _, r := range app.Status.Resources {
			if !r.Hook {
				weight += p.weighObject(resource.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}, seen)
			}
		}
	case key.Is(resource.ApplicationSet):
		for _, app := range p.apps.All() {
			if generatedBy(app, key) {
				weight += p.weighObject(resource.Key{Group: v1alpha1.Group, Kind: v1alpha1.ApplicationKind, Namespace: app.Namespace, Name: app.Name}, seen)
			}
		}
	}
	return weight
}

func generatedBy(app *appstore.Record, set resource.Key) bool {
	return app.Namespace == set.Namespace && slices.ContainsFunc(app.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return owner.Kind == set.Kind && owner.Name == set.Name
	})
}
