package e2e

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/source/archive/archivetest"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const appsPath = "/api/v1/applications"

// rest makes a call as "VERB path" with a body in YAML, and returns the answer. It fails the test unless that has the
// status and all the texts, and none of those after a "!".
func (e *Env) rest(c *api.Client, request, body string, want int, texts ...string) string {
	e.t.Helper()
	verb, path, _ := strings.Cut(e.Expand(request), " ")
	data, err := yaml.YAMLToJSON([]byte(e.Expand(body)))
	e.Must(err)
	if body == "" {
		data = nil
	}
	got, answer := c.HTTP(verb, path, string(data))
	if got != want {
		e.t.Fatalf("%s gave %d, want %d: %s", request, got, want, answer)
	}
	for _, text := range texts {
		if sought, banned := strings.CutPrefix(e.Expand(text), "!"); strings.Contains(answer, sought) == banned {
			e.t.Fatalf("%s gave %s, want %s", request, answer, text)
		}
	}
	return answer
}

func (e *Env) refused(err error, code codes.Code, text string) {
	e.t.Helper()
	if status.Code(err) != code || !strings.Contains(status.Convert(err).Message(), text) {
		e.t.Fatalf("got %v, want %s with %q", err, code, text)
	}
}

// until reads a stream up to the first message that holds.
func until[T any](e *Env, stream interface{ Recv() (*T, error) }, holds func(*T) bool) *T {
	e.t.Helper()
	for {
		message, err := stream.Recv()
		if e.Must(err); holds(message) {
			return message
		}
	}
}

func (e *Env) context() context.Context {
	ctx, cancel := context.WithTimeout(e.t.Context(), 2*DefaultWithin)
	e.t.Cleanup(cancel)
	return ctx
}

// apiSync does as argocd app sync does (API-30), and returns the last event's Application.
func (e *Env) apiSync(apps applicationpb.ApplicationServiceClient, request *applicationpb.ApplicationSyncRequest) *v1alpha1pb.Application {
	e.t.Helper()
	started, err := apps.Sync(e.context(), request)
	e.Must(err)
	events, err := apps.Watch(e.context(), &applicationpb.ApplicationQuery{Name: request.Name, AppNamespace: request.AppNamespace, ResourceVersion: started.GetMetadata().ResourceVersion})
	e.Must(err)
	return until(e, events, func(event *v1alpha1pb.ApplicationWatchEvent) bool {
		app := event.GetApplication()
		finished := app.GetStatus().GetOperationState().GetFinishedAt()
		return app.GetOperation() == nil && finished != nil && app.GetStatus().GetReconciledAt().GetSeconds() >= finished.GetSeconds()
	}).GetApplication()
}

// API-19, API-23, API-26, API-27
func TestApplicationsAreWrittenThroughTheAPI(t *testing.T) {
	e := own(t, Options{})
	repo := e.Repo("r", Files{"a/a.yaml": configMap("a", "1"), "b/a.yaml": configMap("b", "1")})
	e.Apply(object("argoproj.io/v1alpha1", "AppProject", "narrow", `{metadata: {namespace: @CONTROL@},
		spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: elsewhere}]}}`, nil))
	admin := e.API().Admin(t)
	dev := e.API().User(t, "dev", "p, dev, applications, *, default/*, allow")
	e.Eventually("the default project", func() bool {
		_, err := e.TryKubectl("-n", e.Control, "get", "appproject", "default")
		return err == nil
	})

	e.rest(dev, "GET "+appsPath+"/web", "", 403)
	e.rest(dev, "GET "+appsPath+"/web?project=default", "", 404)
	e.rest(dev, "GET "+appsPath+"/web?project=narrow", "", 403)
	e.rest(dev, "POST "+appsPath, childApp("web", "none"), 400, "InvalidSpecError", "none")
	e.rest(dev, "POST "+appsPath, childApp("Web_1", "a"), 400, "name")
	e.rest(dev, "POST "+appsPath, childApp("web", "a", `spec: {project: narrow}`), 403)
	e.rest(admin, "POST "+appsPath+"?validate=false", childApp("web", "a", `spec: {project: narrow}`), 400, "not permitted in project")
	e.rest(admin, "POST "+appsPath+"?validate=false", childApp("hidden", "none", `spec: {project: narrow, destination: {namespace: elsewhere}}`), 200)
	e.rest(dev, "POST "+appsPath, childApp("web", "a", `{operation: {sync: {}}, status: {history: [{id: 7}]}, metadata: {labels: {team: x}}}`), 200, `!"operation"`, `!"history"`)
	e.is("web", "OutOfSync/Missing")
	e.rest(dev, "POST "+appsPath, childApp("web", "a", `{metadata: {labels: {team: x}}, spec: {source: {directory: {}}}}`), 200)
	e.rest(dev, "POST "+appsPath, childApp("web", "b"), 400, "upsert")
	e.rest(dev, "POST "+appsPath+"?upsert=true", childApp("hidden", "a"), 403)
	e.rest(dev, "POST "+appsPath+"?upsert=true", childApp("web", "b"), 200, `"path":"b"`, `"team":"x"`)

	e.rest(dev, "GET "+appsPath, "", 200, `"web"`, `!"hidden"`)
	e.rest(dev, "GET "+appsPath+"/hidden", "", 403)
	e.rest(dev, "GET "+appsPath+"/hidden?project=default", "", 404)
	e.rest(admin, "GET "+appsPath+"?projects=narrow", "", 200, `!"web"`, `"hidden"`)
	e.rest(admin, "GET "+appsPath+"?selector=team%3Dx&repo=@GIT@/r", "", 200, `"web"`, `!"hidden"`)

	events, err := applicationpb.NewApplicationServiceClient(dev).Watch(e.context(), &applicationpb.ApplicationQuery{})
	e.Must(err)
	saw := func(kind string) func(*v1alpha1pb.ApplicationWatchEvent) bool {
		return func(event *v1alpha1pb.ApplicationWatchEvent) bool {
			if name := event.GetApplication().GetMetadata().GetName(); name != "web" {
				t.Fatalf("the watch showed %s", name)
			}
			return event.GetType() == kind
		}
	}
	until(e, events, saw("ADDED"))
	patch := func(kind, text string) string {
		return fmt.Sprintf(`{name: web, patchType: %s, patch: %q}`, kind, text)
	}
	e.rest(dev, "PATCH "+appsPath+"/web", patch("json", `[{"op": "replace", "path": "/spec/source/path", "value": "a"}]`), 200, `"path":"a"`)
	e.rest(dev, "PATCH "+appsPath+"/web", patch("merge", `{"metadata": {"name": "hidden"}}`), 400, "name")
	e.rest(dev, "PATCH "+appsPath+"/web", patch("merge", `{"spec": {"project": "narrow"}}`), 403)
	e.rest(dev, "PATCH "+appsPath+"/web", patch("merge", `{"operation": {"sync": {}}}`), 200, `!"operation"`)
	e.rest(dev, "PUT "+appsPath+"/web", childApp("web", "a", `metadata: {labels: {other: z}}`), 200, `"other":"z"`, `!"team"`)
	e.rest(dev, "PUT "+appsPath+"/web/spec", `{source: {repoURL: "@GIT@/r.git", path: a}, destination: {name: in-cluster, namespace: "@NS@"}}`, 200, `"project":"default"`)
	ifUnchanged := func(original, edited, more string) string {
		indent := strings.NewReplacer("\n", "\n  ").Replace
		return "original:\n  " + indent(original) + "\napplication:\n  " + indent(edited) + "\n" + more
	}
	const edit = "PUT /api/kedge/v1/applications/web"
	read := e.rest(dev, "GET "+appsPath+"/web", "", 200)
	e.rest(dev, edit, ifUnchanged(read, childApp("web", "none"), ""), 400, "InvalidSpecError")
	// What a service notes meanwhile is no conflict, and stays.
	e.PatchApp("web", annotated(application.NotifiedAnnotation, "{}"))
	e.rest(dev, edit, ifUnchanged(read, childApp("web", "none"), "skipRender: true"), 200)
	e.rest(dev, "GET "+appsPath+"/web", "", 200, application.NotifiedAnnotation)
	e.rest(dev, edit, ifUnchanged(read, childApp("web", "b"), ""), 409)
	e.rest(dev, edit, ifUnchanged(e.rest(dev, "GET "+appsPath+"/web", "", 200, `"path":"none"`), read, ""), 200)

	// With no webhook, only the refresh can have found the commit.
	e.is("web", "OutOfSync/Missing")
	commit := e.Push(repo, githost.Change{Write: Files{"a/a.yaml": configMap("a", "2")}, NoWebhook: true})
	e.rest(dev, "GET "+appsPath+"/web?refresh=normal", "", 200, commit, "Resource has not been created", "!"+application.RefreshAnnotation)
	e.rest(dev, "GET "+appsPath+"/web/revisions/"+commit+"/metadata", "", 200, `"author"`)
	e.rest(dev, "GET "+appsPath+"/web/revisions/"+commit+"/metadata?sourceIndex=-1", "", 400, "out of range")
	e.rest(dev, "GET "+appsPath+"/web/events", "", 200, "dev created application")

	e.sync("web", "{}")
	e.rest(dev, "DELETE "+appsPath+"/web?cascade=false&propagationPolicy=background", "", 400)
	e.rest(dev, "DELETE "+appsPath+"/web", "", 200)
	until(e, events, saw("DELETED"))
	e.Expect(absent("configmap", "a"))
	e.rest(dev, "POST "+appsPath, childApp("kept", "b", automatic, cascading), 200)
	e.is("kept", "Synced/Healthy")
	e.rest(dev, "DELETE "+appsPath+"/kept?cascade=false", "", 200)
	e.Expect(`{apps: {kept: absent}, ` + present("configmap", "b") + `}`)
}

// API-17, API-29, API-30, SYNC-08
func TestOperationsAreStartedThroughTheAPI(t *testing.T) {
	e := own(t, Options{Settings: map[string]string{"application.sync.requireOverridePrivilegeForRevisionSync": "true"}})
	repo := e.Repo("r", Files{"a/a.yaml": configMap("a", "1"), "slow/a.yaml": documents(deployment("slow", heldBy("never")), configMap("later", "1", wave(1)))})
	e.CreateApp("web", repo, "a", options("PruneLast=true"))
	e.CreateApp("slow", repo, "slow")
	admin := e.API().Admin(t)
	dev := e.API().User(t, "dev", "p, dev, applications, get, */*, allow", "p, dev, applications, sync, */*, allow")
	apps := applicationpb.NewApplicationServiceClient(dev)
	e.is("web", "OutOfSync/Missing")

	synced := e.apiSync(apps, &applicationpb.ApplicationSyncRequest{Name: new("web")}).GetStatus()
	op, first := synced.GetOperationState().GetOperation(), synced.GetSync().GetRevision()
	if op.GetInitiatedBy().GetUsername() != "dev" || op.GetSync().GetRevision() != first || !slices.Equal(op.GetSync().GetSyncOptions(), []string{"PruneLast=true"}) {
		t.Errorf("the operation was %v", op)
	}
	// A sync that changes no verdict, in a later second than the last that did.
	e.Eventually("a later second", func() bool { return time.Now().Unix() > synced.GetReconciledAt().GetSeconds() })
	again := e.apiSync(apps, &applicationpb.ApplicationSyncRequest{Name: new("web"), SyncOptions: &applicationpb.SyncOptions{}})
	if got := again.GetStatus().GetOperationState().GetOperation().GetSync().GetSyncOptions(); got != nil {
		t.Errorf("the request's options did not replace the spec's: %v", got)
	}

	local := fmt.Sprintf(`{manifests: [%q]}`, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}`)
	e.rest(dev, "POST "+appsPath+"/web/sync", local, 403)
	e.rest(dev, "POST "+appsPath+"/web/sync", `{revision: "`+first+`"}`, 403)
	e.rest(admin, "POST "+appsPath+"/web/sync", `{revision: nowhere}`, 400, "nowhere")
	e.rest(dev, "POST "+appsPath+"/web/rollback", `{id: 99}`, 400, "99")
	e.rest(dev, "DELETE "+appsPath+"/web/operation", "", 400, "No operation")

	e.PatchApp("web", automatic)
	e.Commit(repo, Files{"a/a.yaml": configMap("a", "2")})
	e.WaitApp("web", "its third sync", func(a *v1alpha1.Application) bool { return len(a.Status.History) == 3 && a.Operation == nil })
	e.rest(admin, "POST "+appsPath+"/web/sync", `{revision: "`+first+`"}`, 400, "auto-sync")
	e.rest(admin, "POST "+appsPath+"/web/sync", local, 400, "local sync")
	e.rest(dev, "GET /api/kedge/v1/applications/web/compare?from=0&to=2", "", 200, `"name":"a"`, `"kept":["/ConfigMap/`, `:\"1\"`, `:\"2\"`)
	e.rest(dev, "GET /api/kedge/v1/applications/web/compare?from=0&to=99", "", 400, "99")
	e.rest(dev, "POST /api/kedge/v1/applications/web/release", "{}", 400, "no rollback")
	e.rest(dev, "POST "+appsPath+"/web/rollback", `{id: 0}`, 200)
	e.hasCondition("web", application.ConditionRollbackHold, true)
	e.Expect(value("a", "1"))
	e.rest(dev, "POST /api/kedge/v1/applications/web/release", "{}", 200)
	e.Expect(value("a", "2"))

	e.rest(dev, "POST "+appsPath+"/slow/sync", "{}", 200)
	e.says("slow", "waiting for healthy state")
	_, err := apps.Sync(e.context(), &applicationpb.ApplicationSyncRequest{Name: new("slow")})
	e.refused(err, codes.FailedPrecondition, "another operation")
	e.rest(dev, "DELETE "+appsPath+"/slow/operation", "", 200)
	e.ended("slow", v1alpha1.OperationFailed)

	e.Kubectl("-n", e.Control, "patch", "appproject", "default", "--type=merge", "-p",
		`{"spec": {"syncWindows": [{"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": ["slow"]}]}}`)
	e.Eventually("the window", func() bool {
		windows, _ := apps.GetApplicationSyncWindows(e.context(), &applicationpb.ApplicationSyncWindowsQuery{Name: new("slow")})
		return len(windows.GetActiveWindows()) == 1 && !windows.GetCanSync()
	})
	e.rest(dev, "POST "+appsPath+"/slow/sync", "{}", 403, "blocked by sync window")
}

// API-28
func TestDiffsAndManifestsHideSecrets(t *testing.T) {
	e := own(t, Options{})
	secret := func(value string) string {
		return object("v1", "Secret", "s", `stringData: {same: MARKER-same, key: MARKER-`+value+`}`, nil)
	}
	repo := e.Repo("r", Files{"a/a.yaml": documents(configMap("same", "1"), configMap("changed", "old"), configMap("gone", "1"), secret("old"))})
	e.CreateApp("web", repo, "a")
	first := e.sync("web", "{}").SyncResult.Revision
	e.Apply(configMap("foreign", "FOREIGN"))
	e.Commit(repo, Files{"a/a.yaml": documents(configMap("same", "1"), configMap("changed", "new"), configMap("added", "1"), secret("new"))})
	e.is("web", "OutOfSync")
	admin := e.API().Admin(t)
	apps := applicationpb.NewApplicationServiceClient(admin)
	// The second is the start of the marker's base64.
	hidden := []string{"!MARKER", "!TUFSS0VS", "++++++++"}

	var managed struct {
		Items []struct {
			Name, TargetState, LiveState, NormalizedLiveState, PredictedLiveState string
			Modified                                                              bool
		}
	}
	e.Must(json.Unmarshal([]byte(e.rest(admin, "GET "+appsPath+"/web/managed-resources", "", 200, hidden...)), &managed))
	var got []string
	for _, item := range managed.Items {
		got = append(got, fmt.Sprint(item.Name, " ", item.Modified, item.LiveState != "null", item.TargetState != "null", item.NormalizedLiveState != item.PredictedLiveState))
		if item.Name == "changed" && !strings.Contains(item.PredictedLiveState, `"value":"new"`) {
			t.Errorf("the prediction is %s", item.PredictedLiveState)
		}
	}
	if want := []string{"added true false true true", "changed true true true true", "gone true true false true", "same false true true false", "s true true true true"}; !slices.Equal(got, want) {
		t.Errorf("the diffs are %q, want %q", got, want)
	}
	e.rest(admin, "GET "+appsPath+"/web/managed-resources?kind=Secret", "", 200, "!ConfigMap")
	e.rest(admin, "GET "+appsPath+"/web/manifests", "", 200, append(hidden, "web:/ConfigMap:@NS@/added")...)
	e.rest(admin, "GET "+appsPath+"/web/manifests?revision="+first, "", 200, append(hidden, "@NS@/gone", "!added")...)
	const s = "/web/resource?version=v1&kind=Secret&namespace=@NS@&resourceName=s"
	e.rest(admin, "GET "+appsPath+s, "", 200, hidden...)
	e.rest(admin, "POST "+appsPath+s+"&patchType=application/merge-patch%2Bjson", `'{"data": {"key": 1}}'`, 400, hidden[:2]...)
	e.rest(admin, "POST "+appsPath+s+"&patchType=application/json-patch%2Bjson", `'[{"op": "copy", "from": "/data/key", "path": "/metadata/annotations/x"}]'`, 400, "add, remove")

	try := func(manifest string) *v1alpha1pb.ResourceDiff {
		data, err := yaml.YAMLToJSON([]byte(manifest))
		e.Must(err)
		response, err := apps.ServerSideDiff(e.context(), &applicationpb.ApplicationServerSideDiffQuery{AppName: new("web"), TargetManifests: []string{string(data)}})
		e.Must(err)
		return response.GetItems()[0]
	}
	if d := try(configMap("same", "1")); d.GetModified() {
		t.Errorf("an equal manifest gave %v", d)
	}
	if d := try(configMap("same", "2")); !d.GetModified() || !strings.Contains(d.GetTargetState(), `"uid"`) {
		t.Errorf("another value gave %v", d)
	}
	if d := try(object("v1", "ConfigMap", "foreign", "{}", nil)); d.GetLiveState() != "null" || strings.Contains(d.String(), "FOREIGN") {
		t.Errorf("another's object gave %v", d)
	}
	if right, wrong := try(secret("old")), try(secret("guess")); right.String() != wrong.String() {
		t.Errorf("a guess at a Secret's value can be told from a wrong one: %v, %v", right, wrong)
	}
	e.Expect(value("same", "1"))
	named := &v1alpha1pb.ResourceDiff{Kind: new("ConfigMap"), Namespace: &e.Namespace, Name: new("same")}
	_, twice := apps.ServerSideDiff(e.context(), &applicationpb.ApplicationServerSideDiffQuery{AppName: new("web"), LiveResources: []*v1alpha1pb.ResourceDiff{named, named}})
	e.refused(twice, codes.InvalidArgument, "twice")
	deep := strings.Repeat(`{"a":`, 101) + "1" + strings.Repeat("}", 101)
	_, nested := apps.ServerSideDiff(e.context(), &applicationpb.ApplicationServerSideDiffQuery{AppName: new("web"), TargetManifests: []string{deep}})
	e.refused(nested, codes.InvalidArgument, "depth")
	e.rest(admin, "PATCH "+appsPath+"/web", fmt.Sprintf(`{name: web, patchType: merge, patch: %q}`, deep), 400, "depth")
	e.PatchApp("web", `spec: {ignoreDifferences: [{kind: Secret, jsonPointers: [/kind]}]}`)
	e.rest(admin, "GET "+appsPath+"/web/managed-resources", "", 200, hidden...)

	archive := archivetest.Gzip(archivetest.Tar(archivetest.File("a/a.yaml", documents(configMap("local", "1"), secret("local")))))
	sum := sha256.Sum256(archive)
	upload := func(checksum string) (string, error) {
		type part = applicationpb.ApplicationManifestQueryWithFilesWrapper
		stream, err := apps.GetManifestsWithFiles(e.context())
		e.Must(err)
		e.Must(stream.Send(&part{Part: &applicationpb.ApplicationManifestQueryWithFilesWrapper_Query{Query: &applicationpb.ApplicationManifestQueryWithFiles{Name: new("web"), Checksum: &checksum}}}))
		for chunk := range slices.Chunk(archive, 100) {
			e.Must(stream.Send(&part{Part: &applicationpb.ApplicationManifestQueryWithFilesWrapper_Chunk{Chunk: &applicationpb.FileChunk{Chunk: chunk}}}))
		}
		response, err := stream.CloseAndRecv()
		return strings.Join(response.GetManifests(), ""), err
	}
	if text, err := upload(hex.EncodeToString(sum[:])); err != nil || !strings.Contains(text, "/local") || strings.Contains(text, "MARKER") || strings.Contains(text, "TUFSS0VS") {
		t.Errorf("uploaded files gave %s, %v", text, err)
	}
	_, err := upload("other")
	e.refused(err, codes.InvalidArgument, "checksum")

	e.Commit(repo, Files{"a/a.yaml": configMap("a", "1") + "broken: {"})
	e.hasCondition("web", v1alpha1.ConditionComparisonError, true)
	e.rest(admin, "GET "+appsPath+"/web/managed-resources", "", 400, "a.yaml")
	e.rest(admin, "GET "+appsPath+"/web/resource-tree", "", 200, `"changed"`)
}

func TestKedgesAdditionsShowOnlyWhatTheCallerMaySee(t *testing.T) {
	e := own(t, Options{Settings: map[string]string{"kedge.prune.guard.minimum": "2"}})
	e.Apply(object("argoproj.io/v1alpha1", "AppProject", "data", `{metadata: {namespace: @CONTROL@},
		spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}]}}`, nil))
	repo := e.Repo("r", Files{
		"root/a.yaml": documents(childApp("data", "data", automatic, wave(-2)), childApp("shop", "shop", automatic)),
		"data/a.yaml": childApp("orders-db", "db", automatic, `spec: {project: data}`),
		"db/a.yaml":   strings.Replace(deployment("orders-db", heldBy("db")), "kind: Deployment", "kind: StatefulSet", 1),
		"shop/a.yaml": documents(configMap("a", "1"), configMap("b", "1"), configMap("c", "1")),
	})
	e.CreateApp("root", repo, "root", automatic)
	admin, dev := e.API().Admin(t), e.API().User(t, "dev", "p, dev, applications, get, default/*, allow")
	explains := func(c *api.Client, want, cause string) {
		t.Helper()
		e.Eventually("the chain "+want, func() bool {
			response, err := kedgepb.NewApplicationServiceClient(c.REST()).Explain(e.context(), &kedgepb.ExplainRequest{Name: "root"})
			var chain []string
			for _, step := range response.GetSteps() {
				chain = append(chain, step.GetKind()+"/"+step.GetName())
			}
			return err == nil && strings.Join(chain, " ") == want &&
				(want == "" || strings.Contains(response.GetSteps()[0].GetMessage(), "wave -2") && strings.Contains(response.GetSteps()[len(chain)-1].GetMessage(), cause))
		})
	}
	explains(admin, "Application/root Application/data Application/orders-db StatefulSet/orders-db Pod/orders-db-0", "it is unschedulable: 0/1 nodes")
	explains(dev, "Application/root Application/data Application/orders-db", "may not see")

	const base = "/api/kedge/v1"
	e.rest(admin, "GET "+base+"/graph", "", 200, `"Application/@CONTROL@/orders-db"`, `"wave":-2`, `"deploys"`)
	e.rest(admin, "GET "+base+"/versions", "", 200, "registry.example.test/app")
	e.rest(admin, "GET "+base+"/summaries?filter.projects=data&pageSize=1", "", 200, `"orders-db"`, `!"root"`)
	for _, path := range []string{"/graph", "/graph?name=root", "/versions", "/summaries"} {
		e.rest(dev, "GET "+base+path, "", 200, "!orders-db", "!registry.example.test")
	}
	e.rest(dev, "GET "+base+"/applications/orders-db/explain", "", 403)
	const decide = "GET " + base + "/policy/decision?resource=applications&action=get&object="
	e.rest(dev, decide+"default/root", "", 200, `"allowed":true`, "p, dev, applications, get, default/*, allow", "policy.dev.csv")
	e.rest(dev, decide+"data/orders-db", "", 200, `!"allowed":true`, `!"line"`)
	e.rest(dev, decide+"default/root&subject=admin", "", 403)
	e.rest(admin, decide+"default/root&subject=dev", "", 200, `"allowed":true`, "policy.dev.csv")

	pages, err := kedgepb.NewApplicationServiceClient(dev).WatchSummaries(e.context(), &kedgepb.WatchSummariesRequest{})
	e.Must(err)
	until(e, pages, func(page *kedgepb.WatchSummariesResponse) bool { return page.GetCounts().GetTotal() == 2 })
	e.release("db")
	e.Expect(`apps: {root: Synced/Healthy, shop: Synced/Healthy}`)
	explains(admin, "", "")

	e.rest(admin, "POST "+base+"/applications/shop/approve", "{}", 400, "no deletion")
	e.Commit(repo, Files{"shop/a.yaml": configMap("a", "1")})
	until(e, pages, func(page *kedgepb.WatchSummariesResponse) bool {
		return slices.ContainsFunc(page.GetChanged(), (*kedgepb.Summary).GetNeedsApproval)
	})
	e.rest(dev, "POST "+base+"/applications/shop/approve", "{}", 403)
	e.rest(admin, "POST "+base+"/applications/shop/approve", "{list: another}", 400, "has changed")
	e.Expect(present("configmap", "b"))
	e.rest(admin, "POST "+base+"/applications/shop/approve", "{}", 200)
	e.Expect(absent("configmap", "b"))

	e.API().User(t, "dev", "p, dev, applications, get, data/*, allow")
	until(e, pages, func(page *kedgepb.WatchSummariesResponse) bool {
		return slices.Equal(page.GetOrder(), []string{e.Control + "/orders-db"})
	})

	// API-41
	nobody := e.API().Client(t, "")
	e.rest(nobody, "GET /api/badge?name=root", "", 200, "Unknown", "!Healthy")
	e.Set("statusbadge.enabled", "true")
	e.Eventually("the badge", func() bool {
		_, svg := nobody.HTTP("GET", "/api/badge?name=root", "")
		return strings.Contains(svg, ">Synced<")
	})
	e.rest(nobody, "GET /api/badge?project=data", "", 200, ">Healthy<")
	e.rest(nobody, "GET /api/badge?name=none", "", 200, "Not Found")
}
