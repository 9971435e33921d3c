package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/deploy"
	"github.com/kedge-cd/kedge/deploy/crds"
	"github.com/kedge-cd/kedge/internal/migrate"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
)

// syncedByArgoCD leaves an Application and its objects as Argo CD would after a sync. Each manifest names its namespace.
func (e *Env) syncedByArgoCD(app string, repo *githost.Repo, revision string, manifests ...string) {
	e.t.Helper()
	var resources []string
	for _, text := range manifests {
		var fields map[string]any
		e.Must(yaml.Unmarshal([]byte(e.Expand(text)), &fields))
		kind, namespace, name := fields["kind"], resource.Text(fields, "metadata", "namespace"), resource.Text(fields, "metadata", "name")
		group, version, grouped := strings.Cut(resource.Text(fields, "apiVersion"), "/")
		if !grouped {
			group, version = "", group
		}
		resources = append(resources, fmt.Sprintf("{group: %q, version: %s, kind: %s, namespace: %q, name: %s, status: Synced}", group, version, kind, namespace, name))
		if kind != "CustomResourceDefinition" {
			marked := manifest(text, annotated("argocd.argoproj.io/tracking-id", fmt.Sprintf("%s:%s/%s:%s/%s", app, group, kind, namespace, name)))
			_, err := e.kubectl(marked, "apply", "--filename=-", "--field-manager=argocd-controller")
			e.Must(err)
		}
	}
	e.PatchApp(app, fmt.Sprintf(`status: {sync: {status: Synced}, resources: [%s], operationState: {phase: Succeeded, startedAt: "2020-01-01T00:00:00Z",
		operation: {sync: {}}, syncResult: {revision: %q, source: {repoURL: %q, targetRevision: main, path: %s}}}}`, strings.Join(resources, ", "), revision, repo.URL(), app))
}

func (e *Env) migrateCheck(wantCode int) (report migrate.Report) {
	e.t.Helper()
	dir := e.t.TempDir()
	out := e.shell(dir, `kedge migrate check --render --output json > report.json && echo "exit 0" || echo "exit $?"`)
	text, err := os.ReadFile(filepath.Join(dir, "report.json"))
	e.Must(err)
	if err := json.Unmarshal(text, &report); err != nil || out != fmt.Sprintln("exit", wantCode) {
		e.t.Errorf("want exit %d and nothing more (%v), got %s%s", wantCode, err, out, text)
	}
	return report
}

func TestTheSwitchFromAnArgoCDThatManagesItself(t *testing.T) {
	e := own(t, Options{OwnCluster: true, Stopped: true})
	helm, err := tools.Cache{}.Release(t.Context(), tools.Helm)
	e.Must(err)
	password, err := bcrypt.GenerateFromPassword([]byte("password"), bcrypt.MinCost)
	e.Must(err)
	const (
		home, here = `metadata: {namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}`, `metadata: {namespace: default}`
		policy     = `spec: {syncPolicy: {automated: {prune: true, selfHeal: true}}}`
	)
	self := childApp("argocd", "argocd", policy, `spec: {destination: {namespace: argocd}}`)
	argo := []string{
		deployment("argocd-application-controller", home, `{kind: StatefulSet, spec: {serviceName: argocd}}`),
		deployment("argocd-applicationset-controller", home),
		deployment("argocd-server", home, `spec: {template: {spec: {serviceAccountName: argocd-server}}}`),
		object("v1", "ServiceAccount", "argocd-server", home, []string{annotated("azure.workload.identity/client-id", "abc")}),
		object("v1", "Service", "argocd-server", `spec: {selector: {app: argocd-server}, ports: [{name: https, port: 443, targetPort: 8080}]}`, []string{home}),
		object("v1", "ConfigMap", "argocd-cm", `data: {url: "https://kedge.invalid"}`, []string{home}),
		object("v1", "Secret", "argocd-secret", `stringData: {server.secretkey: signing-key, admin.password: "`+string(password)+`", admin.passwordMtime: "2020-01-01T00:00:00Z"}`, []string{home}),
		object("argoproj.io/v1alpha1", "AppProject", "default", `spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}], clusterResourceWhitelist: [{group: "*", kind: "*"}]}`, []string{home}),
	}
	definition, err := fs.ReadFile(crds.Files, "argoproj.io_applications.yaml")
	e.Must(err)
	argo = append(argo, manifest(string(definition)))
	web := []string{deployment("web", here), configMap("settings", "git", here), object("v1", "Secret", "login", `stringData: {password: from-git}`, []string{here})}
	repo := e.Repo("r", Files{"README": ""})
	revision := e.Push(repo, githost.Change{NoWebhook: true, Write: Files{"argocd/argocd.yaml": documents(argo...), "argocd/app.yaml": self, "web/a.yaml": documents(web...)}})
	e.syncedByArgoCD("argocd", repo, revision, append(argo, self)...)
	e.CreateApp("web", repo, "web", policy)
	e.syncedByArgoCD("web", repo, revision, web...)
	token := e.API().Admin(t).Token

	// The check finds what would sync, and writes nothing.
	e.drift("settings", "by hand")
	e.Kubectl("patch", "secret", "login", `--patch={"stringData": {"password": "by-hand"}}`)
	versions := func() string {
		return e.Kubectl("get", "configmaps,secrets,applications,appprojects", "--all-namespaces", "--output=custom-columns=NAME:.metadata.name,VERSION:.metadata.resourceVersion",
			"--field-selector=metadata.namespace!=kube-system,metadata.name!=kube-root-ca.crt")
	}
	before, report := versions(), e.migrateCheck(1)
	syncs := slices.DeleteFunc(report.Findings, func(f migrate.Finding) bool { return f.Level == migrate.Differs })
	if len(syncs) != 1 || strings.Contains(syncs[0].Diff, "from-git") || strings.Contains(syncs[0].Diff, "ZnJvbS1naXQ") {
		t.Errorf("it found %+v", syncs)
	}
	if after := versions(); after != before {
		t.Errorf("it wrote something. Before:\n%s\nafter:\n%s", before, after)
	}
	e.mentions(fmt.Sprint(syncs, report.SelfManaging), "syncs Application web", "2 to apply", "-  value: by hand", "+  value: git", "password: ++++", "[argocd]")
	e.syncedByArgoCD("web", repo, revision, web...)
	report = e.migrateCheck(0)

	clone := t.TempDir()
	e.Must(os.CopyFS(filepath.Join(clone, "kedge"), deploy.Chart()))
	uid := e.Get("customresourcedefinition", "applications.argoproj.io").GetUID()
	var played []string
	for _, step := range report.Steps {
		e.shell(clone, step.Script, filepath.Dir(helm))
		switch played = append(played, "`"+step.Name+"`"); step.Name {
		case "install":
			// No container runs here, so these stand in for the chart's Pods.
			e.Start()
			e.Stays(moment, `apps: {web: Synced/Healthy}`)
			e.mentions(e.Kubectl("get", "statefulsets", "--namespace=argocd"), "0/0")
		case "replace":
			spec, err := json.Marshal(e.App("argocd").Spec)
			e.Must(err)
			changed := object("argoproj.io/v1alpha1", "Application", "argocd", `{metadata: {namespace: argocd}, spec: `+string(spec)+`}`, nil)
			// As careless as can be: the settings, the project and the CRD go from Git too.
			e.Push(repo, githost.Change{From: clone, Delete: []string{"argocd/argocd.yaml"}, Write: Files{"argocd/app.yaml": changed}})
		}
	}
	root, err := tools.Root()
	e.Must(err)
	page, err := os.ReadFile(filepath.Join(root, "docs", "migration.md"))
	e.Must(err)
	if e.mentions(string(page), played...); len(played) != 7 {
		t.Errorf("the steps are %s", played)
	}

	e.Expect(`{apps: {argocd: Synced/Healthy, web: Synced/Healthy},
absent: [{kind: statefulset, namespace: argocd, name: argocd-application-controller}, {kind: deployment, namespace: argocd, name: argocd-server}],
objects: [{kind: configmap, namespace: argocd, name: argocd-cm, has: {data: {url: "https://kedge.invalid"}}},
  {kind: secret, namespace: argocd, name: argocd-secret, has: {data: {server.secretkey: c2lnbmluZy1rZXk=}}},
  {kind: serviceaccount, namespace: argocd, name: argocd-server, has: {metadata: {annotations: {azure.workload.identity/client-id: abc}}}},
  {kind: service, namespace: argocd, name: argocd-server, has: {spec: {selector: {app: null, app.kubernetes.io/name: kedge-api-server}}}}]}`)
	if written := e.written(); len(written) > 0 || e.Get("customresourcedefinition", "applications.argoproj.io").GetUID() != uid {
		t.Errorf("the CRD is another, or Kedge did %q", written)
	}
	e.mentions(e.Kubectl("get", "application/argocd", "--namespace=argocd", "--output=jsonpath={.status.resources[*].name}"), "applicationsets.argoproj.io", "argocd-rbac-cm")
	if _, err := applicationpb.NewApplicationServiceClient(e.API().Client(t, token)).List(t.Context(), &applicationpb.ApplicationQuery{}); err != nil {
		t.Errorf("a token from before the switch: %v", err)
	}
}
