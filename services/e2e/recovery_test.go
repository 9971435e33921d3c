package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kedge-cd/kedge/internal/sandbox/tools"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// documented gives the first shell block under a heading of a page.
func (e *Env) documented(page, heading string) string {
	e.t.Helper()
	root, err := tools.Root()
	e.Must(err)
	text, err := os.ReadFile(filepath.Join(root, "docs", page))
	e.Must(err)
	block := regexp.MustCompile("(?s)\n## " + heading + "\n.*?```sh\n(.*?)```").FindSubmatch(text)
	if block == nil {
		e.t.Fatalf("%s has no commands under %q", page, heading)
	}
	return string(block[1])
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

	e := New(t, Options{OwnCluster: true})
	e.API().Admin(t)
	file, err := os.ReadFile(filepath.Join(dir, "backup.yaml"))
	e.Must(err)
	for _, damage := range []struct{ text, flag, want string }{
		{string(file[:strings.LastIndex(string(file), "\napiVersion:")]), "--edited=false", "damaged"},
		{strings.Replace(string(file), "\n  name: web\n", "\n  name: No Name\n", 1), "--edited", "No Name"},
	} {
		e.Must(os.WriteFile(filepath.Join(dir, "damaged.yaml"), []byte(damage.text), 0o600))
		out, code := e.kubeCLI(nil, "admin", "import", filepath.Join(dir, "damaged.yaml"), damage.flag)
		e.mentions(fmt.Sprint(out, "exit ", code), "nothing was changed", damage.want, "exit 2")
	}
	e.mentions(e.shell(dir, "kedge admin import --dry-run - < backup.yaml"), "Secret argocd/plugin-key created (dry run)", "Application argocd/root created (dry run)")

	e.shell(dir, "IMAGE=registry.invalid/kedge:1\n"+e.documented("recovery.md", "Restore into a new cluster"))
	e.Expect(settled)
	e.Expect(value("web", "2"))
	e.WaitApp("web", "its history, and one more sync", func(app *v1alpha1.Application) bool { return len(app.Status.History) == 3 })
	if owners := e.App("alder").OwnerReferences; len(owners) != 1 || e.Kubectl("get", "applicationset/clients", "--namespace=argocd", "--output=jsonpath={.metadata.uid}") != string(owners[0].UID) {
		t.Errorf("alder is owned by %v", owners)
	}
	e.Eventually("the old token to work", func() bool {
		_, err := applicationpb.NewApplicationServiceClient(e.API().Client(t, token)).List(t.Context(), &applicationpb.ApplicationQuery{})
		return err == nil
	})
	e.mentions(e.shell(dir, "kedge admin import backup.yaml"), "Secret argocd/plugin-key unchanged", "Application argocd/web unchanged")

	e.shell(dir, "NEW_IMAGE=registry.invalid/kedge:2\n"+e.documented("recovery.md", "Upgrade"))
	e.mentions(e.Kubectl("get", "deployment/kedge-repo-server", "configmap/argocd-cm", "--namespace=argocd", "--output=yaml"), "registry.invalid/kedge:2", "https://kedge.invalid")
	e.Expect(settled)
}
