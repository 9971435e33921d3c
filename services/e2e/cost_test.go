package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

func TestACommitCostsOneApplication(t *testing.T) {
	e := own(t, Options{Settings: map[string]string{"timeout.reconciliation": "1h"}})
	const apps = 50
	files := Files{
		"chart/Chart.yaml":        "{apiVersion: v2, name: shared, version: 1.0.0}",
		"chart/templates/a.yaml":  "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\ndata: {value: {{ .Values.value | quote }}}\n",
		"chart/templates/b.yaml":  "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: {{ .Release.Name }}}\n",
		"base/kustomization.yaml": "resources: [objects.yaml]",
		"base/objects.yaml":       configMap("app", "0"),
	}
	var all []string
	for i := range apps {
		name := fmt.Sprint("app-", i)
		files["values/"+name+".yaml"] = `value: "0"`
		files["overlays/"+name+"/kustomization.yaml"] = fmt.Sprintf("{resources: [../../base], nameSuffix: \"-%d\"}", i)
		files["plain/"+name+"/objects.yaml"] = documents(configMap(name, "0"), configMap(name+"-other", "0"))
		all = append(all, name+": Synced/Healthy")
	}
	repo := e.Repo("r", files)
	for i := range apps {
		name := fmt.Sprint("app-", i)
		source := []string{`{path: chart, helm: {valueFiles: [../values/` + name + `.yaml]}}`, `{path: overlays/` + name + `}`, `{path: plain/` + name + `}`}[i%3]
		e.CreateApp(name, repo, "", healing, `spec: {source: `+source+`}`)
	}
	synced := "apps: {" + strings.Join(all, ", ") + "}"
	e.Stays(moment, synced)

	for app, change := range map[string]Files{
		"app-0": {"values/app-0.yaml": `value: "1"`},
		"app-1": {"overlays/app-1/kustomization.yaml": `{resources: [../../base], nameSuffix: "-1", patches: [{target: {kind: ConfigMap}, patch: '[{"op": "add", "path": "/data/value", "value": "1"}]'}]}`},
		"app-2": {"plain/app-2/objects.yaml": documents(configMap("app-2", "1"), configMap("app-2-other", "0"))},
	} {
		renders, writes, requests := e.Metric(e.RepoServer, "kedge_repo_renders_total"), e.Writes(), e.Git.Requests()
		e.Commit(repo, change)
		e.Expect(value(app, "1"))
		e.Stays(moment, synced)
		if got := e.Metric(e.RepoServer, "kedge_repo_renders_total") - renders; got != 1 {
			t.Errorf("a commit to %s led to %v requests to render, want 1", app, got)
		}
		want := map[string]int{"configmaps/" + e.Namespace + "/" + app: 1, "applications/" + e.Control + "/" + app: 2}
		if got := e.Writes()[len(writes):].PerObject("events"); !maps.Equal(got, want) {
			t.Errorf("a commit to %s wrote %v, want %v", app, got, want)
		}
		if got := e.Git.Requests().Fetches - requests.Fetches; got != 1 {
			t.Errorf("a commit to %s led to %d fetches, want 1", app, got)
		}
	}

	// Commits that left an Application alone add nothing to the cost of its heal, and do not make that a whole sync.
	writes := e.Writes()
	e.Kubectl("patch", "configmap", "app-5", "--patch", `{"data": {"value": "drift"}}`)
	e.Expect(value("app-5", "0"))
	e.Stays(moment, synced)
	want := map[string]int{"configmaps/" + e.Namespace + "/app-5": 1, "applications/" + e.Control + "/app-5": 2}
	if got := e.Writes()[len(writes):].PerObject("events"); !maps.Equal(got, want) {
		t.Errorf("a heal wrote %v, want %v", got, want)
	}
	if got := e.App("app-5").Status.OperationState.Operation.Sync.Resources; len(got) != 1 {
		t.Errorf("a heal named %v, want the one object", got)
	}

	// A restart renders nothing while Redis is warm, and writes to no deployed object.
	written := e.written()
	e.Stop(e.Controller)
	e.Restart(e.RepoServer)
	e.Start(e.Controller)
	e.Eventually("every render to be asked for", func() bool { return e.Metric(e.RepoServer, "kedge_repo_renders_total") >= apps })
	e.Stays(moment, synced)
	if got := e.Metric(e.RepoServer, "kedge_repo_renders_total", "result=rendered"); got != 0 {
		t.Errorf("a restart rendered %v Applications anew", got)
	}
	e.wrote(written...)
}

// REST's list skips the messages, and must not differ for it.
func TestAListIsTheSameByRESTAndGRPC(t *testing.T) {
	e := own(t, Options{})
	repo := e.Repo("r", Files{"a/a.yaml": configMap("a", "1"), "b/b.yaml": configMap("b", "1")})
	e.CreateApp("a", repo, "a", healing)
	e.CreateApp("b", repo, "b", `spec: {source: {directory: {}}, ignoreDifferences: [], syncPolicy: {syncOptions: []}}`)
	e.Expect(`apps: {a: Synced/Healthy, b: OutOfSync}`)
	admin := e.API().Admin(t)
	for i, name := range []string{"", "a", "none", ""} {
		// What an earlier list encoded must not outlive a change.
		e.PatchApp("a", annotated("round", fmt.Sprint(i)))
		e.Eventually("the change", func() bool {
			return strings.Contains(e.rest(admin, "GET "+appsPath, "", 200), fmt.Sprintf(`"round":"%d"`, i))
		})
		var byREST string
		var list *v1alpha1pb.ApplicationList
		e.Eventually("two lists of one version", func() bool {
			byREST = e.rest(admin, "GET "+appsPath+"?name="+name, "", 200)
			list = need(applicationpb.NewApplicationServiceClient(admin).List(e.context(), &applicationpb.ApplicationQuery{Name: &name}))(e)
			return strings.HasPrefix(byREST, fmt.Sprintf(`{"metadata":{"resourceVersion":%q}`, list.GetMetadata().GetResourceVersion())) &&
				(name != "" || len(list.GetItems()) == 2)
		})
		if want := string(need(convert.MarshalJSON(list))(e)); byREST != want {
			t.Errorf("with name=%s, REST gave\n%s\nwant\n%s", name, byREST, want)
		}
	}
}
