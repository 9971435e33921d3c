package overview

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

// worstFirst sorts what needs a look to the top.
var worstFirst = map[string]string{
	"Degraded": "0", "OutOfSync": "0", "Missing": "1", "Unknown": "2", "Progressing": "3", "Suspended": "4", "Healthy": "5", "Synced": "5",
}

var ranks = map[string]func(*row) string{
	"name":      func(*row) string { return "" },
	"project":   func(r *row) string { return r.values[byProject] },
	"cluster":   func(r *row) string { return r.values[byCluster] },
	"namespace": func(r *row) string { return r.values[byNamespace] },
	"sync":      func(r *row) string { return worstFirst[r.values[bySync]] },
	"health":    func(r *row) string { return worstFirst[r.values[byHealth]] },
	"problems":  problemRank,
	"created":   func(r *row) string { return stamp(r.app.CreationTimestamp) },
	"synced":    func(r *row) string { return operationStart(r.app) },
}

// problemRank puts first what is broken, then what needs a person, then the others by health and sync status.
func problemRank(r *row) string {
	urgency, state := "2", r.app.Status.OperationState
	failed := state != nil && (state.Phase == v1alpha1.OperationFailed || state.Phase == v1alpha1.OperationError)
	switch {
	case r.values[byHealth] == string(v1alpha1.HealthDegraded):
		urgency = "0"
	case failed && r.values[bySync] != string(v1alpha1.SyncStatusSynced), application.AwaitedApproval(r.app) != "",
		application.Condition(r.app, v1alpha1.ConditionInvalidSpecError, v1alpha1.ConditionComparisonError, v1alpha1.ConditionDeletionError) != "":
		urgency = "1"
	}
	return urgency + worstFirst[r.values[byHealth]] + worstFirst[r.values[bySync]]
}

// position is a place in an order. As a page token it stays good while Applications come and go.
type position struct{ Sort, Rank, Name, Namespace string }

func (p position) compare(other position) int {
	if order := strings.Compare(p.Rank, other.Rank); order != 0 {
		return order
	}
	if order := strings.Compare(p.Name, other.Name); order != 0 {
		return order
	}
	return strings.Compare(p.Namespace, other.Namespace)
}

func (r *row) position() position {
	return position{Rank: r.rank, Name: r.app.Name, Namespace: r.app.Namespace}
}

// Summaries returns one page. An error is the request's fault.
func (f *Fleet) Summaries(request *kedgepb.ListSummariesRequest) (*kedgepb.ListSummariesResponse, error) {
	sort, size := cmp.Or(request.GetSort(), "name"), int(cmp.Or(request.GetPageSize(), defaultPageSize))
	field, reversed := strings.CutPrefix(sort, "-")
	rank, direction := ranks[field], 1
	if rank == nil {
		return nil, fmt.Errorf("sort is %q: use one of %s", sort, strings.Join(slices.Sorted(maps.Keys(ranks)), ", "))
	}
	if size < 0 || size > maxPageSize {
		return nil, fmt.Errorf("pageSize is %d: the limit is %d", size, maxPageSize)
	}
	if reversed {
		direction = -1
	}
	var after *position
	if token := request.GetPageToken(); token != "" {
		data, err := base64.RawURLEncoding.DecodeString(token)
		if after = new(position); err != nil || json.Unmarshal(data, after) != nil || after.Sort != sort {
			return nil, errors.New("pageToken is not from a page with the same sort")
		}
	}
	rows, counts, err := f.selectRows(request.GetFilter())
	if err != nil {
		return nil, err
	}
	ahead := first(size+1, func(a, b *row) int { return direction * a.position().compare(b.position()) }, func(yield func(*row) bool) {
		for i := range rows {
			r := &rows[i]
			if r.rank = rank(r); (after == nil || direction*r.position().compare(*after) > 0) && !yield(r) {
				return
			}
		}
	})
	page := &kedgepb.ListSummariesResponse{Counts: counts}
	if len(ahead) > size {
		ahead = ahead[:size]
		last := ahead[size-1].position()
		last.Sort = sort
		// Strings always encode.
		data, _ := json.Marshal(last)
		page.NextPageToken = base64.RawURLEncoding.EncodeToString(data)
	}
	for _, r := range ahead {
		summary := r.summary()
		summary.Message = brief(f.diagnose(r.app).message)
		page.Items = append(page.Items, summary)
	}
	return page, nil
}

// first returns the least count of rows, sorted. Sorting all would take most of a page's time.
func first(count int, order func(a, b *row) int, rows iter.Seq[*row]) (least []*row) {
	for r := range rows {
		if len(least) < count || order(r, least[count-1]) < 0 {
			i, _ := slices.BinarySearchFunc(least, r, order)
			least = slices.Insert(least[:min(len(least), count-1)], i, r)
		}
	}
	return least
}

func (r *row) summary() *kedgepb.Summary {
	app := r.app
	s := &kedgepb.Summary{
		Name: app.Name, AppNamespace: app.Namespace, Project: r.values[byProject], Cluster: r.values[byCluster], Namespace: r.values[byNamespace],
		Sync: r.values[bySync], Health: r.values[byHealth], CreatedAt: stamp(app.CreationTimestamp), OperationStartedAt: operationStart(app),
		Labels: app.Labels, Automated: application.AutomationOf(app).Enabled, Deleting: app.DeletionTimestamp != nil,
		NeedsApproval: application.AwaitedApproval(app) != "", Held: app.Annotations[application.RollbackHoldAnnotation] != "",
	}
	if state := app.Status.OperationState; state != nil {
		s.Operation = string(state.Phase)
	}
	revisions := application.Revisions(app.Status.Sync.Revision, app.Status.Sync.Revisions)
	for i, from := range application.SpecSources(app).List {
		s.Sources = append(s.Sources, &kedgepb.Source{
			Repo: source.RedactURL(from.RepoURL), Path: from.Path, Chart: from.Chart, TargetRevision: from.TargetRevision, Revision: at(revisions, i),
		})
	}
	for _, condition := range app.Status.Conditions {
		if !slices.Contains(s.GetConditions(), condition.Type) {
			s.Conditions = append(s.Conditions, condition.Type)
		}
	}
	return s
}

func at(list []string, i int) string {
	if i < len(list) {
		return list[i]
	}
	return ""
}

// stamp sorts as the time does.
func stamp(t metav1.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func operationStart(app *v1alpha1.Application) string {
	if state := app.Status.OperationState; state != nil {
		return stamp(state.StartedAt)
	}
	return ""
}

// Changes says how a page differs from its earlier state, which is nil at first. It returns nil if it does not.
func Changes(before, after *kedgepb.ListSummariesResponse) *kedgepb.WatchSummariesResponse {
	id := func(s *kedgepb.Summary) string { return s.GetAppNamespace() + "/" + s.GetName() }
	changes, left := &kedgepb.WatchSummariesResponse{}, map[string]*kedgepb.Summary{}
	var oldOrder, order []string
	for _, s := range before.GetItems() {
		left[id(s)], oldOrder = s, append(oldOrder, id(s))
	}
	for _, s := range after.GetItems() {
		if !proto.Equal(left[id(s)], s) {
			changes.Changed = append(changes.Changed, s)
		}
		delete(left, id(s))
		order = append(order, id(s))
	}
	changes.Removed = slices.Sorted(maps.Keys(left))
	if !slices.Equal(oldOrder, order) {
		changes.Order = order
	}
	if !proto.Equal(before.GetCounts(), after.GetCounts()) {
		changes.Counts = after.GetCounts()
	}
	if changes.GetCounts() == nil && proto.Size(changes) == 0 && before.GetNextPageToken() == after.GetNextPageToken() {
		return nil
	}
	changes.NextPageToken = after.GetNextPageToken()
	return changes
}
