package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// section gives the text under a heading of a page of the manual.
func (e *Env) section(page, heading string) string {
	e.t.Helper()
	_, text, found := strings.Cut(string(need(os.ReadFile(filepath.Join(checkoutRoot, "docs", page)))(e)), "\n## "+heading+"\n")
	if !found {
		e.t.Fatalf("%s has no heading %q", page, heading)
	}
	text, _, _ = strings.Cut(text, "\n## ")
	return text
}

// documented gives the first shell block of a section.
func (e *Env) documented(page, heading string) string {
	e.t.Helper()
	block := regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(e.section(page, heading))
	if block == nil {
		e.t.Fatalf("%s has no commands under %q", page, heading)
	}
	return block[1]
}

func TestAnExportIsRestoredIntoAnEmptyCluster(t *testing.T) {
	old := own(t, Options{OwnCluster: true, Settings: map[string]string{"url": "https://kedge.invalid"}})
	repo := old.Repo("r", Files{
		"web/a.yaml":   configMap("web", "1"),
		"alder/a.yaml": configMap("alder", "1"),
		"root/a.yaml": documents(childApp("web", "web", automatic), `
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: clients, namespace: argocd}
spec:
  generators: [{list: {elements: [{name: alder}]}}]
  template:
    metadata: {name: "{{name}}"}
    spec: {project: default, source: {repoURL: "@GIT@/r.git", targetRevision: main, path: "{{name}}"},
      destination: {name: in-cluster, namespace: default}, syncPolicy: {automated: {}}}`),
	})
	old.CreateApp("root", repo, "root", automatic)
	const settled = `{apps: {root: Synced/Healthy, web: Synced/Healthy, alder: Synced/Healthy}, objects: [{kind: configmap, name: alder}, {kind: configmap, name: web}]}`
	old.Expect(settled)
	old.Commit(repo, Files{"web/a.yaml": configMap("web", "2")})
	old.WaitApp("web", "a second sync", func(app *v1alpha1.Application) bool { return len(app.Status.History) == 2 })
	old.Kubectl("create", "secret", "generic", "plugin-key", "--namespace=argocd", "--from-literal=key=s3cret")
	token := old.API().Admin(t).Token

	dir := t.TempDir()
	old.mentions(old.shell(dir, old.documented("recovery.md", "Back up")), "3 Applications, 1 ApplicationSet", "holds secrets")
	old.shell(dir, "umask 022; kedge admin export > piped.yaml")
	for _, name := range []string{"backup.yaml", "piped.yaml"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info.Mode(), err)
		}
	}
	for _, service := range old.Services() {
		old.Stop(service)
	}

	// The new cluster has nothing, and runs Kedge's Pods as processes, under their own permissions. Only Git is left.
	e := emptyCluster(t, need(sandbox.Build(t.Context(), programs...))(old), filepath.Dir(need(tools.Cache{}.Dex(t.Context()))(old)))
	e.Git = old.Git
	e.Git.AddWebhook(githost.Webhook{URL: e.WebhookURL()})
	refuses := func(text, flag, want string) {
		t.Helper()
		e.Must(os.WriteFile(filepath.Join(dir, "damaged.yaml"), []byte(text), 0o600))
		out, code := e.kubeCLI(nil, "admin", "import", filepath.Join(dir, "damaged.yaml"), flag)
		e.mentions(fmt.Sprint(out, "exit ", code), "nothing was changed", want, "exit 2")
	}
	file := string(need(os.ReadFile(filepath.Join(dir, "backup.yaml")))(old))
	refuses(file, "--edited=false", "install Kedge first")
	e.shell(dir, "IMAGE=registry.invalid/kedge:1\n"+e.documented("recovery.md", "Install in a new cluster"))
	e.ready(nil)
	refuses(file[:strings.LastIndex(file, "\napiVersion:")], "--edited=false", "damaged")
	refuses(strings.Replace(file, "\n  name: root\n", "\n  name: No Name\n", 1), "--edited", "No Name")
	refuses(strings.Replace(file, "\n  generators:\n", "\n  misspelt: true\n  generators:\n", 1), "--edited", "spec.misspelt")
	e.mentions(e.shell(dir, "kedge admin import --dry-run - < backup.yaml"), "Secret argocd/plugin-key created (dry run)", "Application argocd/root created (dry run)")

	e.mentions(e.shell(dir, e.documented("recovery.md", "Restore")), "Secret argocd/plugin-key created\n", "Application argocd/web created\n")
	e.Expect(settled)
	e.Expect(value("web", "2"))
	e.WaitApp("web", "its history, and one more sync", func(app *v1alpha1.Application) bool { return len(app.Status.History) == 3 })
	if owners := e.App("alder").OwnerReferences; len(owners) != 1 || e.Kubectl("get", "applicationset/clients", "--namespace=argocd", "--output=jsonpath={.metadata.uid}") != string(owners[0].UID) {
		t.Errorf("alder is owned by %v", owners)
	}
	signedIn := func() {
		t.Helper()
		e.Eventually("the old token to work", func() bool {
			code, _ := e.API().Client(t, token).HTTP(http.MethodGet, appsPath+"/web", "")
			return code == http.StatusOK
		})
	}
	signedIn()
	e.mentions(e.shell(dir, "kedge admin import backup.yaml"), "Secret argocd/plugin-key unchanged", "Application argocd/web unchanged")

	// An upgrade replaces every service, and deploys nothing by itself.
	deployed := e.Get("configmap", "web").GetResourceVersion()
	e.shell(dir, "NEW_IMAGE=registry.invalid/kedge:2\n"+e.documented("recovery.md", "Upgrade"))
	e.ready(func(pod *corev1.Pod) bool { return pod.Spec.Containers[0].Image != "registry.invalid/kedge:1" })
	signedIn()
	if app := e.refresh("web"); len(app.Status.History) != 3 || e.Get("configmap", "web").GetResourceVersion() != deployed {
		t.Errorf("the upgrade synced web: %+v", app.Status.History)
	}
	e.mentions(e.Kubectl("get", "configmap/argocd-cm", "--namespace=argocd", "--output=yaml"), "https://kedge.invalid")
	e.Commit(repo, Files{"web/a.yaml": configMap("web", "3")})
	e.Expect(value("web", "3"))
}
