//go:build stockcli

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/migrate"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

var argocdSource = flag.String("argocd-source", "", "folder of Argo CD 3.5's source. With it, the tests run in a network namespace that has only loopback")

func init() {
	beforeTests = func() {
		if flag.Parse(); *argocdSource == "" {
			return
		}
		ctx, cache := context.Background(), tools.Cache{}
		_, redisErr := cache.Redis(ctx)
		_, helmErr := cache.Release(ctx, tools.Helm)
		_, buildErr := sandbox.Build(ctx, programs...)
		err := errors.Join(redisErr, helmErr, buildErr, cache.Cluster(ctx),
			os.Setenv("PATH", os.Getenv("PATH")+":"+filepath.Join(*argocdSource, "hack")), sandbox.CheckArgoCD(*argocdPath))
		if err == nil {
			err = sandbox.Isolate(ctx)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// workloads are the Applications that deploy to @NS@.
var workloads = []string{"web", "chart", "overlay", "applied", "alder", "birch"}

// releaseOf is what they deploy. Each of them changes with the version.
func releaseOf(version string) Files {
	image := fmt.Sprintf(`spec: {template: {spec: {containers: [{name: main, image: "registry.example.test/app:%s", resources: {limits: {cpu: 0.5}}}]}}}`, version)
	secret := func(name string) string {
		return object("v1", "Secret", name, `stringData: {password: "<a&b>`+version+`"}`, nil)
	}
	return Files{
		"web/a.yaml": documents(deployment("web", image), configMap("settings", version), secret("login"),
			object("v1", "Service", "web", `spec: {selector: {app: web}, ports: [{port: 80}]}`, nil)),
		"chart/Chart.yaml":  `{apiVersion: v2, name: shop, version: 1.0.0}`,
		"chart/values.yaml": `{version: "` + version + `"}`,
		"chart/templates/a.yaml": documents(deployment("shop", image), job("migrate", annotated("helm.sh/hook", "pre-install,pre-upgrade")),
			configMap("shop", "{{ .Release.Name }} {{ .Release.Service }} {{ .Values.version }} {{ .Capabilities.KubeVersion.Version }}")),
		"overlay/kustomization.yaml": `{namePrefix: blue-, resources: [a.yaml], configMapGenerator: [{name: generated, literals: [version=` + version + `]}]}`,
		"overlay/a.yaml":             deployment("worker", image),
		"applied/a.yaml":             documents(deployment("api", image), secret("token")),
		"clients/alder/a.yaml":       configMap("alder", version),
		"clients/birch/a.yaml":       configMap("birch", version),
	}
}

// stockSwitch is a handover with Argo CD's own programs. They are started and stopped as the steps scale their workloads.
type stockSwitch struct {
	*handover
	argo     *sandbox.ArgoCD
	notifier *sandbox.Service
	cache    *sandbox.Redis
	// self is the Application that deploys Argo CD, and own its folder.
	self string
	own  Files
}

// TestStockSwitch plays the switch and the way back with an Argo CD that deploys its own install.yaml.
func TestStockSwitch(t *testing.T) {
	if *argocdSource == "" {
		t.Fatal("give Argo CD's paths: make test-switch ARGOCD=PATH ARGOCD_SOURCE=FOLDER")
	}
	s := startArgoCD(t)
	e := s.Env
	s.probe("on Argo CD")
	s.issueTokens(s.argoAPI(), "Argo CD")
	s.signedIn(s.argoAPI())
	export := filepath.Join(t.ArtifactDir(), "argocd-export.yaml")
	e.shell(s.clone, fmt.Sprintf("%q admin export --namespace argocd --out %q", *argocdPath, export))

	report := s.check(0)
	t.Log(report.Text())
	argoWrote := s.writtenBy(s.argo.User)
	if len(argoWrote) == 0 {
		t.Fatal("Argo CD's writes are not recorded")
	}
	var commit string
	s.perform("The switch", report.Steps, map[string]func(migrate.Step){
		"after stop": func(migrate.Step) { s.kill(s.argo.Controller, s.argo.AppSetController, s.notifier) },
		"after install": func(migrate.Step) {
			e.Start()
			e.Start(e.Notifications)
			// Its child that deploys Argo CD is paused.
			s.settled("Suspended")
			s.signedIn(s.argoAPI())
		},
		"before replace": func(step migrate.Step) {
			commit = e.Push(s.repo, githost.Change{From: s.clone, Delete: []string{"argocd/install.yaml"}, Write: Files{
				"argocd/kustomization.yaml": `resources: [ours.yaml]`, "root/argocd.yaml": changed(s.self, step),
			}})
			s.synced("root", commit)
		},
		"before resume": func(migrate.Step) {
			e.mentions(fmt.Sprint(s.check(1).Findings), "StatefulSet argocd/argocd-application-controller is not in Git")
		},
	})
	s.synced("argocd", commit)
	e.Expect(`{apps: {argocd: Synced/Healthy}, absent: [{kind: statefulset, namespace: argocd, name: argocd-application-controller},
		{kind: deployment, namespace: argocd, name: argocd-server}, {kind: deployment, namespace: argocd, name: argocd-redis}], ` + routedTo("kedge-api-server") + `}`)
	s.kill(s.argo.APIServer, s.argo.RepoServer)
	s.settled("Healthy")
	s.probe("on Kedge")
	if wrote := s.writtenBy(e.User); len(wrote) > 0 {
		t.Errorf("on takeover, Kedge did %q", wrote)
	}
	s.signedIn(e.API())
	s.issueTokens(e.API(), "Kedge")
	s.deploy("2")

	s.perform("The way back", report.WayBack, map[string]func(migrate.Step){
		"after stop":   func(migrate.Step) { s.kill(e.Controller, e.AppSetController, e.Notifications) },
		"after forget": func(migrate.Step) { e.Restart(s.cache) },
		"before revert": func(migrate.Step) {
			e.Push(s.repo, githost.Change{Delete: []string{"kedge"}, Write: s.own})
		},
		"after install": func(migrate.Step) {
			s.kill(e.APIServer, e.RepoServer)
			e.Must(s.argo.Start(t.Context()))
			e.Start(s.notifier)
		},
	})
	s.settled("Healthy")
	e.Expect(`{apps: {argocd: Synced/Healthy}, absent: [{kind: networkpolicy, namespace: argocd, name: kedge-api-server},
		{kind: clusterrolebinding, name: kedge-application-controller-argocd}], ` + routedTo("argocd-server") + `}`)
	s.probe("back on Argo CD")
	if wrote := s.writtenBy(s.argo.User)[len(argoWrote):]; len(wrote) > 0 {
		t.Errorf("on the way back, Argo CD did %q", wrote)
	}
	s.signedIn(s.argoAPI())
	s.deploy("3")
	if history := e.App("web").Status.History; len(history) != 3 {
		t.Errorf("web has the history %+v", history)
	}
	e.Must(s.argo.Crashed())
	s.kill(append(s.argo.Services(), s.notifier)...)

	// Argo CD's own export gives a Kedge in a new cluster all but Argo CD itself.
	fresh := New(t, Options{OwnCluster: true})
	out := fresh.shell(s.clone, fmt.Sprintf("kedge admin import %q", export))
	fresh.mentions(out, "Application argocd/web created", "ApplicationSet argocd/clients created", "Application argocd/argocd deploys Argo CD")
	for _, app := range workloads {
		fresh.is(app, "Synced/Healthy")
	}
	fresh.Stays(moment, `{absent: [{kind: statefulset, namespace: argocd, name: argocd-application-controller}], `+value("settings", "3")+`}`)
	maps.DeleteFunc(s.tokens, func(kind, _ string) bool { return strings.HasSuffix(kind, "Kedge") })
	s.signedIn(fresh.API())
}

func startArgoCD(t *testing.T) *stockSwitch {
	dir := must[string](t)(tempDir(t))
	cluster := must[*sandbox.Cluster](t)(sandbox.StartCluster(t.Context(), dir, sandbox.ClusterOptions{}))
	t.Cleanup(cluster.Close)
	e := newEnv(t, cluster, must[*installation](t)(install(t.Context(), t, cluster, "argocd", Options{OwnCluster: true, Stopped: true})), metav1.NamespaceDefault)
	s := &stockSwitch{handover: newHandover(e), self: childApp("argocd", "argocd", healing, options("ServerSideApply=true"), `spec: {destination: {namespace: argocd}}`)}

	var patches []map[string]string
	for _, pair := range [][2]string{{"argocd-cm", argoSettings}, {"argocd-rbac-cm", argoPolicy}, {"argocd-notifications-cm", s.notifications()}} {
		patches = append(patches, map[string]string{"patch": object("v1", "ConfigMap", pair[0], pair[1], nil)})
	}
	s.own = Files{
		"argocd/install.yaml":       string(need(os.ReadFile(filepath.Join(*argocdSource, "manifests", "install.yaml")))(e)),
		"argocd/ours.yaml":          configMap("ours", "1"),
		"argocd/kustomization.yaml": `{namespace: argocd, resources: [install.yaml, ours.yaml], patches: ` + asJSON(patches) + `}`,
		"root/argocd.yaml":          s.self,
	}
	files := releaseOf("1")
	maps.Copy(files, s.own)
	files["root/apps.yaml"] = documents(childApp("web", "web", healing, subscriber), childApp("chart", "chart", healing), childApp("overlay", "overlay", healing),
		childApp("applied", "applied", healing, options("ServerSideApply=true")),
		appSet("clients", `{git: {repoURL: "@GIT@/r.git", revision: main, directories: [{path: "clients/*"}]}}`,
			templated(`metadata: {name: "{{path.basename}}"}, spec: {source: {path: "{{path}}"}}`), templated(healing)))
	first := e.Push(s.repo, githost.Change{Write: files, NoWebhook: true})
	manifests := s.keepManifests(e.shell(t.TempDir(), "git clone --quiet "+s.repo.URL()+" . && kubectl kustomize argocd"))
	e.Kubectl("apply", "--namespace=argocd", "--server-side", "--filename="+manifests)
	e.Kubectl("wait", "--for=condition=Established", "customresourcedefinitions", "--all")
	e.Kubectl("patch", "secret/argocd-secret", "--namespace=argocd", `--patch={"stringData": {"webhook.github.secret": "`+webhookSecret+`"}}`)

	s.cache = need(sandbox.StartRedis(t.Context(), filepath.Join(dir, "argocd-redis")))(e)
	t.Cleanup(s.cache.Close)
	s.argo = need(sandbox.NewArgoCD(t.Context(), need(tempDir(t))(e), sandbox.ArgoCDOptions{Binary: *argocdPath, Cluster: cluster, Namespace: e.Control, Redis: s.cache.Address}))(e)
	t.Cleanup(s.argo.Close)
	s.argo.Controller.Env = append(s.argo.Controller.Env, "ARGOCD_RECONCILIATION_TIMEOUT=3600s")
	s.notifier = need(s.argo.NewNotifications())(e)
	t.Cleanup(func() {
		s.notifier.Kill()
		for _, service := range append(s.argo.Services(), s.notifier) {
			if t.Failed() {
				t.Logf("--- end of the log of %s\n%s", service.Name, service.LogTail(20))
			}
		}
	})
	e.Git.AddWebhook(githost.Webhook{URL: s.argo.WebhookURL(), Secret: webhookSecret})
	e.Must(s.argo.Start(t.Context()))
	e.Start(s.notifier)
	e.Kubectl("patch", "appproject/default", "--namespace=argocd", "--type=merge",
		`--patch={"spec": {"roles": [{"name": "ci", "policies": ["p, proj:default:ci, applications, get, default/*, allow"]}]}}`)
	e.CreateApp("root", s.repo, "root", healing)
	for _, app := range append([]string{"root", "argocd"}, workloads...) {
		s.synced(app, first)
	}
	s.settled("Healthy")
	s.told(first)
	return s
}

func (s *stockSwitch) argoAPI() *api.Server {
	return &api.Server{Address: s.argo.APIServer.Address, Kube: s.Cluster.Client, Namespace: s.Control}
}

func (*stockSwitch) kill(services ...*sandbox.Service) {
	for _, service := range services {
		service.Kill()
	}
}

// issueTokens has a server issue a token of each kind.
func (s *stockSwitch) issueTokens(server *api.Server, name string) {
	s.t.Helper()
	issue := func(bearer, request, body string) string {
		var reply struct{ Token string }
		s.Must(json.Unmarshal([]byte(s.rest(server.Client(s.t, bearer), request, body, 200)), &reply))
		return reply.Token
	}
	initial := need(s.Cluster.Client.CoreV1().Secrets(s.Control).Get(s.t.Context(), "argocd-initial-admin-secret", metav1.GetOptions{}))(s.Env)
	session := issue("", "POST /api/v1/session", fmt.Sprintf(`{username: admin, password: %q}`, initial.Data["password"]))
	s.tokens["session of "+name] = session
	s.tokens["API key of "+name] = issue(session, "POST /api/v1/account/robot/token", "{}")
	s.tokens["project token of "+name] = issue(session, "POST /api/v1/projects/default/roles/ci/token", "{}")
}

// synced waits for a sync of a commit to succeed.
func (s *stockSwitch) synced(name, commit string) {
	s.t.Helper()
	s.WaitApp(name, "a sync of "+commit, func(app *v1alpha1.Application) bool {
		state := app.Status.OperationState
		return app.Operation == nil && state != nil && state.Phase == v1alpha1.OperationSucceeded && state.SyncResult != nil &&
			slices.Contains(application.Revisions(state.SyncResult.Revision, state.SyncResult.Revisions), commit)
	})
}

// settled has whichever controller runs compare every workload anew, and find nothing to do.
func (s *stockSwitch) settled(rootHealth string) {
	s.t.Helper()
	s.refresh("root")
	all := []string{"root: Synced/" + rootHealth}
	for _, app := range workloads {
		s.refresh(app)
		all = append(all, app+": Synced/Healthy")
	}
	s.Stays(moment, "apps: {"+strings.Join(all, ", ")+"}")
}

// deploy pushes a version, which only the webhook announces.
func (s *stockSwitch) deploy(version string) {
	s.t.Helper()
	commit := s.Commit(s.repo, releaseOf(version))
	for _, app := range workloads {
		s.synced(app, commit)
	}
	s.Expect(value("settings", version))
	s.told(commit)
	s.settled("Healthy")
}

// writtenBy lists a user's requests to change a deployed object, whether or not they changed it.
func (s *stockSwitch) writtenBy(user string) (requests []string) {
	s.t.Helper()
	for _, w := range need(s.Cluster.Writes())(s.Env) {
		if w.User == user && w.Namespace == s.Namespace && !w.DryRun {
			requests = append(requests, w.Verb+" "+w.Object())
		}
	}
	return requests
}
