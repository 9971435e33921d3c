package overview

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// app is reconciled, Synced and Healthy, unless the YAML over it says otherwise.
func app(t *testing.T, name, over string) *v1alpha1.Application {
	t.Helper()
	a := &v1alpha1.Application{}
	base := `{metadata: {namespace: argocd, name: ` + name + `}, spec: {source: {repoURL: "https://git.example.test/r"}, destination: {name: in-cluster}},
		status: {sync: {status: Synced}, health: {status: Healthy}}}`
	if err := errors.Join(yaml.UnmarshalStrict([]byte(base), a), yaml.UnmarshalStrict([]byte("{"+over+"}"), a)); err != nil {
		t.Fatal(err)
	}
	a.Status.Sync.ComparedTo = v1alpha1.ComparedTo{Source: a.Spec.Source, Destination: a.Spec.Destination}
	return a
}

func fleet(apps ...*v1alpha1.Application) *Fleet {
	registry, _ := clusters.NewRegistry(nil, nil, &rest.Config{})
	return &Fleet{Apps: apps, Clusters: registry}
}

func names(page *kedgepb.ListSummariesResponse) (list []string) {
	for _, s := range page.GetItems() {
		list = append(list, s.GetName())
	}
	return list
}

func TestSummariesAreFilteredSortedAndCounted(t *testing.T) {
	f := fleet(
		app(t, "db", `spec: {project: data}, status: {health: {status: Degraded}}`),
		app(t, "api", `metadata: {labels: {tier: front}}, spec: {destination: {name: "", server: "https://kubernetes.default.svc"}}`),
		app(t, "web", `metadata: {labels: {tier: front}}, spec: {source: {repoURL: "https://git.example.test/other.git"}}, status: {sync: {status: OutOfSync}}`))
	for _, tc := range []struct {
		request *kedgepb.ListSummariesRequest
		want    string
	}{
		{&kedgepb.ListSummariesRequest{}, "api db web"},
		{&kedgepb.ListSummariesRequest{Sort: "-name"}, "web db api"},
		{&kedgepb.ListSummariesRequest{Sort: "health"}, "db api web"},
		{&kedgepb.ListSummariesRequest{Filter: &kedgepb.Filter{Search: "B"}}, "db web"},
		{&kedgepb.ListSummariesRequest{Filter: &kedgepb.Filter{Selector: "tier=front", Sync: []string{"Synced"}}}, "api"},
		{&kedgepb.ListSummariesRequest{Filter: &kedgepb.Filter{Repos: []string{"https://git.example.test/other"}}}, "web"},
		{&kedgepb.ListSummariesRequest{Filter: &kedgepb.Filter{Clusters: []string{"in-cluster"}, Projects: []string{"default"}}}, "api web"},
	} {
		if page, err := f.Summaries(tc.request); err != nil || strings.Join(names(page), " ") != tc.want {
			t.Errorf("%v gave %v, %v; want %s", tc.request, names(page), err, tc.want)
		}
	}
	page, _ := f.Summaries(&kedgepb.ListSummariesRequest{Filter: &kedgepb.Filter{Health: []string{"Healthy"}}, PageSize: 1})
	want := &kedgepb.Counts{
		Total: 2, Health: map[string]int32{"Healthy": 2, "Degraded": 1}, Sync: map[string]int32{"Synced": 1, "OutOfSync": 1},
		Projects: map[string]int32{"default": 2}, Clusters: map[string]int32{"in-cluster": 2}, Namespaces: map[string]int32{"": 2},
	}
	if d := cmp.Diff(want, page.GetCounts(), protocmp.Transform()); d != "" {
		t.Error(d)
	}
	for cause, request := range map[string]*kedgepb.ListSummariesRequest{
		"sort": {Sort: "size"}, "pageSize": {PageSize: -1}, "limit is 1000": {PageSize: 1001}, "pageToken": {PageToken: "?"},
		"same sort": {Sort: "health", PageToken: page.GetNextPageToken()}, "selector": {Filter: &kedgepb.Filter{Selector: "a in"}},
	} {
		if _, err := f.Summaries(request); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v gave %v; want it to name %s", request, err, cause)
		}
	}
}

func TestPagesHoldEachApplicationOnceWhileOthersGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var all []*v1alpha1.Application
	for _, i := range random.Perm(60) {
		all = append(all, app(t, fmt.Sprint("a", i/2), fmt.Sprintf(`metadata: {namespace: n%d}, spec: {project: p%d}`, i%2, random.IntN(4))))
	}
	for field := range ranks {
		for _, sort := range []string{field, "-" + field} {
			f, seen := fleet(slices.Clone(all)...), map[string]int{}
			for request, more := (&kedgepb.ListSummariesRequest{Sort: sort, PageSize: 7}), true; more; more = request.GetPageToken() != "" {
				page, err := f.Summaries(request)
				if err != nil {
					t.Fatal(err)
				}
				var last string
				for _, s := range page.GetItems() {
					last = s.GetAppNamespace() + "/" + s.GetName()
					seen[last]++
				}
				f.Apps = slices.DeleteFunc(f.Apps, func(a *v1alpha1.Application) bool { return application.Key(a) == last })
				request.PageToken = page.GetNextPageToken()
			}
			for _, a := range all {
				if got := seen[application.Key(a)]; got != 1 {
					t.Errorf("by %s, %s came %d times", sort, application.Key(a), got)
				}
			}
		}
	}
}

func TestChangesHoldOnlyWhatChanged(t *testing.T) {
	page := func(apps ...*v1alpha1.Application) *kedgepb.ListSummariesResponse {
		p, _ := fleet(apps...).Summaries(nil)
		return p
	}
	a, b := app(t, "a", ""), app(t, "b", "")
	if Changes(nil, page()).GetCounts() == nil {
		t.Error("an empty first page is not sent")
	}
	if got := Changes(page(a, b), page(a, app(t, "b", `metadata: {resourceVersion: "2"}`))); got != nil {
		t.Errorf("a change that no summary shows gave %v", got)
	}
	got := Changes(page(a, b), page(a, app(t, "b", `metadata: {labels: {k: v}}`)))
	if len(got.GetChanged()) != 1 || got.GetChanged()[0].GetName() != "b" || got.GetOrder() != nil || got.GetCounts() != nil {
		t.Errorf("a new label gave %v", got)
	}
	got = Changes(page(a, b), page(b))
	if got.GetChanged() != nil || !slices.Equal(got.GetRemoved(), []string{"argocd/a"}) || got.GetCounts().GetTotal() != 1 {
		t.Errorf("a deletion gave %v", got)
	}
}

func TestGraph(t *testing.T) {
	under := func(parent, kind, name, more string) string {
		return fmt.Sprintf(`metadata: {namespace: argocd, name: %s, annotations: {%s: "%s:argoproj.io/%s:argocd/%[1]s", %[5]s}}`, name, resource.TrackingAnnotation, parent, kind, more)
	}
	set := &v1alpha1.ApplicationSet{}
	if err := yaml.Unmarshal([]byte(under("root", "ApplicationSet", "addons", "")), set); err != nil {
		t.Fatal(err)
	}
	f := fleet(
		app(t, "root", under("root", "Application", "root", "")),
		app(t, "db", under("root", "Application", "db", resource.WaveAnnotation+`: "-2"`)),
		app(t, "web", under("root", "Application", "web", application.DependsOnAnnotation+`: "db, hidden, db"`)),
		app(t, "dns", `metadata: {ownerReferences: [{kind: ApplicationSet, name: addons}]}`),
		app(t, "stray", under("hidden", "Application", "stray", "")))
	tracking, _ := resource.NewTracking(nil)
	for focus, want := range map[string]string{
		"":           "db(-2) dns(0) root(0) stray(0) web(0) addons(0) root deploys db, root deploys web, root deploys addons, web dependsOn db, addons generates dns,",
		"argocd/web": "db(-2) root(0) web(0) root deploys db, root deploys web, web dependsOn db,",
		"argocd/dns": "dns(0) root(0) addons(0) root deploys addons, addons generates dns,",
	} {
		graph := f.Graph(Lineage{Sets: []*v1alpha1.ApplicationSet{set}, Tracking: tracking, ControlNamespace: "argocd"}, focus)
		var words []string
		for _, node := range graph.GetNodes() {
			words = append(words, fmt.Sprintf("%s(%d)", node.GetName(), node.GetWave()))
		}
		for _, e := range graph.GetEdges() {
			words = append(words, strings.Split(e.GetFrom(), "/")[2], e.GetType(), strings.Split(e.GetTo(), "/")[2]+",")
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("focus %q gave\n%s, want\n%s", focus, got, want)
		}
	}
}

func TestVersionsAreThoseDeployed(t *testing.T) {
	table, err := fleet(
		app(t, "a", `spec: {source: {chart: redis, targetRevision: "1.*"}}, status: {sync: {revision: 1.2.0}, summary: {images: ["reg.example.test:5000/redis", "side:1@sha256:ab"]}}`),
		app(t, "b", `spec: {source: {chart: redis, targetRevision: 2.0.0}, destination: {name: east}},
			status: {sync: {status: OutOfSync, revision: 2.0.0}, history: [{revision: 1.1.0, source: {repoURL: r, chart: redis}}]}`),
		app(t, "c", `spec: {source: {repoURL: "oci://reg.example.test/charts/redis", targetRevision: 1.2.0}}, status: {sourceType: Helm, sync: {revision: "sha256:cd"}}`),
		app(t, "never-synced", `spec: {source: {chart: other}}, status: {sync: {status: OutOfSync}}`),
	).Versions(nil)
	var got []string
	for _, c := range table.GetComponents() {
		for _, p := range c.GetPlacements() {
			got = append(got, fmt.Sprintln(c.GetType(), c.GetName(), p.GetCluster(), p.GetVersion(), p.GetApplications()))
		}
	}
	want := []string{
		"chart redis east 1.1.0 [argocd/b]\n", "chart redis in-cluster 1.2.0 [argocd/a argocd/c]\n",
		"image reg.example.test:5000/redis in-cluster latest [argocd/a]\n", "image side in-cluster 1@sha256:ab [argocd/a]\n",
	}
	if d := cmp.Diff(want, got); d != "" || err != nil {
		t.Error(d, err)
	}
}

// offline is a world with no controller. The end-to-end tests follow real trees.
type offline []*v1alpha1.Application

func (o offline) App(key string) *v1alpha1.Application {
	if i := slices.IndexFunc(o, func(a *v1alpha1.Application) bool { return application.Key(a) == key }); i >= 0 {
		return o[i]
	}
	return nil
}
func (offline) Local(*v1alpha1.Application) bool { return true }
func (offline) Tree(context.Context, *v1alpha1.Application) (*v1alpha1pb.ApplicationTree, error) {
	return nil, errors.New("no controller")
}

func TestExplainNamesTheCause(t *testing.T) {
	const (
		drifted  = `sync: {status: OutOfSync}, resources: [{kind: ConfigMap, name: c, status: OutOfSync, requiresPruning: true}]`
		children = `resources: [{group: argoproj.io, kind: Application, namespace: argocd, name: a}, {group: argoproj.io, kind: Application, namespace: argocd, name: b}]`
		broken   = `status: {health: {status: Degraded}, conditions: [{type: ComparisonError, message: no such path}]}`
	)
	for name, tc := range map[string]struct{ a, b, chain, says string }{
		"all is well":                      {},
		"manual":                           {a: `status: {` + drifted + `}`, chain: "a:OutOfSync", says: "ConfigMap c. Automatic sync is off"},
		"no prune":                         {a: `spec: {syncPolicy: {automated: {}}}, status: {` + drifted + `}`, chain: "a:OutOfSync", says: "automated.prune is off"},
		"guard":                            {a: `status: {conditions: [{type: PruneGuardWarning, message: many}]}`, chain: "a:Approval", says: "many"},
		"rollback":                         {a: `status: {` + drifted + `, conditions: [{type: RollbackHoldWarning, message: held}]}`, chain: "a:Held", says: "held"},
		"window":                           {a: `status: {` + drifted + `, conditions: [{type: SyncWaitingWarning, message: a deny window}]}`, chain: "a:Waiting", says: "window"},
		"failed":                           {a: `status: {` + drifted + `, operationState: {phase: Failed, message: refused}}`, chain: "a:SyncFailed", says: "refused"},
		"suspended":                        {a: `metadata: {annotations: {argocd.argoproj.io/skip-reconcile: "true"}}`, chain: "a:Suspended", says: "skip-reconcile"},
		"deleting":                         {a: `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z", finalizers: [mine]}`, chain: "a:Deleting", says: "mine"},
		"no controller":                    {a: `status: {health: {status: Degraded}}`, chain: "a:Health", says: "no controller"},
		"a child of one that lists itself": {a: `status: {health: {status: Degraded}, ` + children + `}`, b: broken, chain: "a:Health b:Error", says: "no such path"},
		"dependency": {
			a: `metadata: {annotations: {kedge.dev/depends-on: "hidden, b"}}, status: {` + drifted + `, conditions: [{type: SyncWaitingWarning, message: its dependencies}]}`,
			b: broken, chain: "a:Dependency b:Error", says: "no such path",
		},
		"hook": {
			a: `operation: {}, status: {operationState: {phase: Running, message: "waiting for completion of hook batch/Job/m and 1 more: x",
				syncResult: {resources: [{group: batch, kind: Job, name: m2, hookType: Sync, hookPhase: Running}, {group: batch, kind: Job, name: m, hookType: PreSync, hookPhase: Running}]}}}`,
			chain: "a:Hook", says: "PreSync hook Job m ",
		},
	} {
		world := offline{app(t, "a", tc.a), app(t, "b", tc.b)}
		var chain []string
		var last string
		for _, step := range Explain(t.Context(), world, world[0]) {
			chain, last = append(chain, step.GetName()+":"+step.GetReason()), step.GetMessage()
		}
		if strings.Join(chain, " ") != tc.chain || !strings.Contains(last, tc.says) {
			t.Errorf("%s: got %v, %q; want %s, %q", name, chain, last, tc.chain, tc.says)
		}
	}
}

func TestProblemsComeFirstAndSayWhy(t *testing.T) {
	f := fleet(
		app(t, "a-fine", ""),
		app(t, "b-drifted", `status: {sync: {status: OutOfSync}}`),
		app(t, "c-waiting", `metadata: {annotations: {`+application.DependsOnAnnotation+`: e-down}},
			status: {sync: {status: OutOfSync}, health: {status: Missing}, conditions: [{type: `+application.ConditionSyncWaiting+`, message: for its dependencies}]}`),
		app(t, "d-broken", `status: {conditions: [{type: ComparisonError, message: `+strings.Repeat("é", 301)+`}]}`),
		app(t, "e-down", `status: {health: {status: Degraded, message: a Pod crashes}}`))
	page, err := f.Summaries(&kedgepb.ListSummariesRequest{Sort: "problems"})
	if got := strings.Join(names(page), " "); err != nil || got != "e-down d-broken c-waiting b-drifted a-fine" {
		t.Fatalf("got %s, %v", got, err)
	}
	for i, want := range map[int]string{0: "a Pod crashes", 1: strings.Repeat("é", 300) + "…", 2: "for its dependencies", 4: ""} {
		if got := page.GetItems()[i]; got.GetMessage() != want {
			t.Errorf("%s says %q, want %q", got.GetName(), got.GetMessage(), want)
		}
	}
	for _, node := range f.Graph(Lineage{}, "").GetNodes() {
		if want := map[string]string{"c-waiting": "Application/argocd/e-down"}[node.GetName()]; node.GetWaitsFor() != want {
			t.Errorf("%s waits for %q, want %q", node.GetName(), node.GetWaitsFor(), want)
		}
	}
}
