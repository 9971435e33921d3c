package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"google.golang.org/grpc/codes"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/kubelet"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

func nodesOf(tree *v1alpha1pb.ApplicationTree, kind, health string) (names []string) {
	for _, node := range tree.GetNodes() {
		if node.GetResourceRef().GetKind() == kind && node.GetHealth().GetStatus() == health {
			names = append(names, node.GetResourceRef().GetName())
		}
	}
	return names
}

// API-14, API-26
func TestResourceCallsReachOnlyTheTree(t *testing.T) {
	e := own(t, Options{Settings: map[string]string{
		"resource.links":    `[{title: logs, url: "https://logs.example.test/{{.resource.metadata.name}}", if: resource.kind == "Pod"}]`,
		"application.links": `[{title: home, url: "https://example.test/{{.cluster.name}}/{{.app.metadata.name}}"}]`,
	}})
	e.CreateApp("web", e.Repo("r", Files{"a/a.yaml": documents(
		deployment("web", heldBy("web")), deployment("stuck", heldBy("never")), crd(), widget("w"),
		object("batch/v1", "CronJob", "nightly", `spec: {schedule: "0 0 1 1 *", jobTemplate: {spec: {template: {spec: {restartPolicy: Never,
			containers: [{name: main, image: "registry.example.test/task:1"}]}}}}}`, nil),
	)}), "a", automatic)
	e.is("web", "Synced/Progressing")
	e.Apply(documents(configMap("foreign", "1"), configMap("made", "1",
		fmt.Sprintf(`metadata: {ownerReferences: [{apiVersion: @NS@.example.test/v1, kind: Widget, name: w, uid: %s}]}`, e.Get("widgets."+e.Namespace+".example.test", "w").GetUID()))))
	admin := e.API().Admin(t)
	dev := e.API().User(t, "dev", "p, dev, applications, get, */*, allow", "p, dev, applications, update, */*, allow",
		"p, dev, applications, delete/*/Pod/*/*, */*, allow", "p, dev, applications, action/apps/Deployment/restart, */*, allow")
	apps, query := applicationpb.NewApplicationServiceClient(dev), &applicationpb.ResourcesQuery{ApplicationName: new("web")}

	trees, err := apps.WatchResourceTree(e.context(), query)
	e.Must(err)
	until(e, trees, func(tree *v1alpha1pb.ApplicationTree) bool {
		return len(nodesOf(tree, "Pod", "Progressing")) == 2 && slices.Equal(nodesOf(tree, "ConfigMap", ""), []string{"made"})
	})
	// One object's health changes, and the Application stays as it is.
	events, err := apps.Watch(e.context(), &applicationpb.ApplicationQuery{Name: new("web")})
	e.Must(err)
	webIs := func(health string) func(*v1alpha1pb.ApplicationWatchEvent) bool {
		return func(event *v1alpha1pb.ApplicationWatchEvent) bool {
			return slices.ContainsFunc(event.GetApplication().GetStatus().GetResources(), func(r *v1alpha1pb.ResourceStatus) bool {
				return r.GetName() == "web" && r.GetHealth().GetStatus() == health
			})
		}
	}
	until(e, events, webIs("Progressing"))
	e.release("web")
	until(e, events, webIs("Healthy"))
	tree := until(e, trees, func(tree *v1alpha1pb.ApplicationTree) bool { return len(nodesOf(tree, "Pod", "Healthy")) == 1 })
	if hosts := tree.GetHosts(); len(hosts) != 1 || hosts[0].GetName() != sandbox.NodeName || hosts[0].GetResourcesInfo()[0].GetCapacity() == 0 {
		t.Errorf("the hosts are %v", hosts)
	}
	pod := nodesOf(tree, "Pod", "Healthy")[0]

	at := func(route, group, kind, name string) string {
		return fmt.Sprintf(" %s/web/%s?version=v1&namespace=@NS@&group=%s&kind=%s&resourceName=%s", appsPath, route, group, kind, name)
	}
	const merge, label = "&patchType=application/merge-patch%2Bjson", `'{"metadata": {"labels": {"patched": "yes"}}}'`
	e.rest(dev, "GET"+at("resource", "", "Pod", pod), "", 200, "nodeName")
	e.rest(dev, "GET"+at("resource/links", "", "Pod", pod), "", 200, "https://logs.example.test/"+pod)
	e.rest(dev, "GET "+appsPath+"/web/links", "", 200, "https://example.test/in-cluster/web")
	e.rest(dev, fmt.Sprintf("GET %s/web/events?resourceNamespace=@NS@&resourceName=web&resourceUID=%s", appsPath, e.Get("deployment", "web").GetUID()), "", 200, "ScalingReplicaSet")
	const outside = "not found as part of application"
	e.rest(admin, "GET"+at("resource", "", "ConfigMap", "foreign"), "", 400, outside)
	e.rest(admin, "POST"+at("resource", "", "ConfigMap", "foreign")+merge, label, 400, outside)
	e.rest(admin, "DELETE"+at("resource", "", "ConfigMap", "foreign"), "", 400, outside)
	e.rest(admin, "GET"+at("resource/actions", "", "ConfigMap", "foreign"), "", 400, outside)
	e.rest(admin, fmt.Sprintf("GET %s/web/events?resourceNamespace=@NS@&resourceName=foreign&resourceUID=%s", appsPath, e.Get("configmap", "foreign").GetUID()), "", 400, outside)

	e.rest(dev, "POST"+at("resource", "", "ConfigMap", "made")+merge, label, 403)
	e.rest(dev, "DELETE"+at("resource", "apps", "Deployment", "web"), "", 403)
	e.rest(dev, "DELETE"+at("resource", "", "Pod", pod)+"&force=true", "", 200)
	e.Expect(absent("pod", pod))
	e.Set("server.rbac.disableApplicationFineGrainedRBACInheritance", "false")
	e.Eventually("update to imply its sub-resources", func() bool {
		code, _ := dev.HTTP("POST", e.Expand(at("resource", "", "ConfigMap", "made"))[1:]+merge, `"{\"data\": {\"value\": \"2\"}}"`)
		return code == http.StatusOK
	})
	e.Expect(value("made", "2"))
	e.rest(dev, "GET /api/kedge/v1/policy/decision?resource=applications&action=update//ConfigMap/@NS@/made&object=default/web", "", 200, `"allowed":true`)

	e.rest(dev, "GET"+at("resource/actions", "apps", "Deployment", "web"), "", 200, `"restart"`)
	e.rest(dev, "POST"+at("resource/actions", "apps", "Deployment", "web"), "pause", 403)
	e.rest(admin, "POST"+at("resource/actions", "apps", "Deployment", "web"), "none", 400, "no such action")
	e.rest(dev, "POST"+at("resource/actions", "apps", "Deployment", "web"), "restart", 200)
	e.rest(dev, "GET"+at("resource", "apps", "Deployment", "web"), "", 200, "restartedAt")
	createJob := func(want int) {
		t.Helper()
		e.rest(admin, "POST "+appsPath+"/web/resource/actions/v2", `{version: v1, group: batch, kind: CronJob, namespace: "@NS@", resourceName: nightly, action: create-job}`, want)
	}
	createJob(200)
	until(e, trees, func(tree *v1alpha1pb.ApplicationTree) bool { return len(nodesOf(tree, "Job", "Healthy")) == 1 })

	// What the project forbids is in no tree, and orphans are in it once the project looks for them.
	e.Kubectl("-n", e.Control, "patch", "appproject", "default", "--type=merge", "-p",
		`{"spec": {"orphanedResources": {}, "namespaceResourceBlacklist": [{"group": "batch", "kind": "Job"}]}}`)
	until(e, trees, func(tree *v1alpha1pb.ApplicationTree) bool {
		orphans := tree.GetOrphanedNodes()
		return nodesOf(tree, "Job", "Healthy") == nil && len(orphans) == 1 && orphans[0].GetResourceRef().GetName() == "foreign"
	})
	createJob(403)

	// All but live state is served with no controller.
	e.Stop(e.Controller)
	_, err = apps.ResourceTree(e.context(), query)
	e.refused(err, codes.Unavailable, "application controller")
	e.rest(dev, "GET "+appsPath+"/web", "", 200, `"Synced"`)
	e.rest(dev, "GET "+appsPath+"/web/manifests", "", 200, "nightly")
	e.Start(e.Controller)
	e.rest(dev, "GET "+appsPath+"/web/resource-tree", "", 200, "ReplicaSet")

	trees, err = apps.WatchResourceTree(e.context(), query)
	e.Must(err)
	until(e, trees, func(*v1alpha1pb.ApplicationTree) bool { return true })
	e.PatchApp("web", `spec: {project: another}`)
	for err == nil {
		_, err = trees.Recv()
	}
	e.refused(err, codes.PermissionDenied, "")
}

// API-13, API-31, API-41
func TestLogsAndTerminals(t *testing.T) {
	e := own(t, Options{Settings: map[string]string{"server.maxPodLogsToRender": "2", "exec.enabled": "true"}})
	cluster := sandbox.TestCluster(t, nil)
	node := kubelet.Start(t, cluster.Client)
	config, err := json.Marshal(map[string]any{"bearerToken": cluster.Token, "tlsClientConfig": map[string]any{"caData": cluster.Config.CAData}})
	e.Must(err)
	e.Apply(object("v1", "Secret", "far", fmt.Sprintf(`{metadata: {namespace: @CONTROL@, labels: {argocd.argoproj.io/secret-type: cluster}},
		stringData: {name: far, server: %q, config: %q}}`, cluster.Config.Host, config), nil))
	pod := func(name string) string {
		return object("v1", "Pod", name, `spec: {nodeName: `+kubelet.NodeName+`, containers: [{name: main, image: "registry.example.test/app:1"}]}`, nil)
	}
	repo := e.Repo("r", Files{"two/a.yaml": documents(pod("a"), pod("b")), "three/a.yaml": documents(pod("c"), pod("d"), pod("e"))})
	for _, name := range []string{"two", "three"} {
		e.CreateApp(name, repo, name, automatic, `spec: {destination: {server: null, name: far, namespace: default}}`)
	}
	e.Expect(`apps: {two: Synced, three: Synced}`)
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i, text := range []string{"one", "Two", "three", "four"} {
		node.Log([]string{"a", "b"}[i%2], start.Add(time.Duration(i)*time.Second), text)
	}
	const get = "p, dev, applications, get, */*, allow"
	dev := e.API().User(t, "dev", get)
	apps := applicationpb.NewApplicationServiceClient(dev)
	logs := func(query *applicationpb.ApplicationPodLogsQuery) (string, error) {
		stream, err := apps.PodLogs(e.context(), query)
		e.Must(err)
		var lines []string
		for {
			entry, err := stream.Recv()
			if err != nil || entry.GetLast() {
				return strings.Join(lines, " "), err
			}
			lines = append(lines, entry.GetPodName()+":"+entry.GetContent())
		}
	}
	dial := func(app, pod string, headers ...string) (*websocket.Conn, int) {
		header := http.Header{"Cookie": {"argocd.token=" + dev.Token}, "Origin": append(headers, e.API().URL())[:1]}
		socket, response, _ := websocket.DefaultDialer.DialContext(e.context(),
			"ws://"+e.APIServer.Address+"/terminal?projectName=default&namespace=default&container=main&appName="+app+"&pod="+pod, header)
		defer response.Body.Close()
		return socket, response.StatusCode
	}
	two := new("two")
	_, err = logs(&applicationpb.ApplicationPodLogsQuery{Name: two})
	e.refused(err, codes.PermissionDenied, "")
	if _, code := dial("two", "a"); code != http.StatusForbidden {
		t.Errorf("a terminal without the permission gave %d", code)
	}

	e.API().User(t, "dev", get, "p, dev, logs, get, default/*, allow", "p, dev, exec, create, default/two, allow")
	for want, query := range map[string]*applicationpb.ApplicationPodLogsQuery{
		"a:one b:Two a:three b:four": {Name: two},
		"b:four":                     {Name: two, PodName: new("b"), TailLines: new(int64(1))},
		"b:Two a:three":              {Name: two, Filter: new("t")},
		"a:one b:Two b:four":         {Name: two, Filter: new("!t"), MatchCase: new(true)},
		"a:one b:Two":                {Name: two, UntilTime: new("2026-01-01T00:00:01Z")},
		"":                           {Name: two, PodName: new("c")},
	} {
		if got, err := logs(query); got != want || err != nil {
			t.Errorf("%v gave %q, %v; want %q", query, got, err, want)
		}
	}
	_, err = logs(&applicationpb.ApplicationPodLogsQuery{Name: new("three")})
	e.refused(err, codes.InvalidArgument, "maxPodLogsToRender")
	followed, err := apps.PodLogs(e.context(), &applicationpb.ApplicationPodLogsQuery{Name: two, Follow: new(true)})
	e.Must(err)
	until(e, followed, func(entry *applicationpb.LogEntry) bool { return entry.GetContent() == "four" })
	node.Log("a", time.Now(), "five")
	until(e, followed, func(entry *applicationpb.LogEntry) bool { return entry.GetContent() == "five" })

	if _, code := dial("two", "a", "https://other.example.test"); code != http.StatusForbidden {
		t.Errorf("a terminal from another site gave %d", code)
	}
	if _, code := dial("two", "c"); code != http.StatusBadRequest {
		t.Errorf("a terminal in another Application's Pod gave %d", code)
	}
	socket, code := dial("two", "a")
	if socket == nil {
		t.Fatalf("the terminal gave %d", code)
	}
	defer socket.Close()
	e.Must(socket.SetReadDeadline(time.Now().Add(DefaultWithin)))
	shows := func(want string) {
		t.Helper()
		for screen := ""; !strings.Contains(screen, want); {
			var message struct{ Data string }
			if err := socket.ReadJSON(&message); err != nil {
				t.Fatalf("the terminal shows %q, want %q: %v", screen, want, err)
			}
			screen += message.Data
		}
	}
	// The container has no bash, which is tried first.
	shows("$ ")
	e.Must(socket.WriteJSON(map[string]any{"operation": "resize", "cols": 80, "rows": 24}))
	e.Must(socket.WriteJSON(map[string]any{"operation": "stdin", "data": "grüß\n"}))
	shows("a said grüß")

	e.Set("exec.enabled", "false")
	shows("terminals are off")
	if _, _, err := socket.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseNormalClosure) {
		t.Errorf("the terminal outlived exec.enabled: %v", err)
	}
	e.Set("exec.enabled", "true")
	e.Eventually("terminals are on again", func() bool { socket, _ = dial("two", "a"); return socket != nil })
	defer socket.Close()
	e.Must(socket.SetReadDeadline(time.Now().Add(DefaultWithin)))
	shows("$ ")

	e.API().User(t, "dev", get)
	shows("permission denied")
	if _, err := followed.Recv(); !errors.Is(err, io.EOF) {
		e.refused(err, codes.PermissionDenied, "")
	} else {
		t.Error("the log ended as if it were complete")
	}
}
