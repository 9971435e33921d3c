package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func TestTwoInstallationsEachDeployTheirOwnStage(t *testing.T) {
	const fleet = "../../deploy/examples/fleet"
	opts := Options{OwnCluster: true, Settings: map[string]string{"kustomize.buildOptions": "--enable-helm"}}
	nonprod := own(t, opts)
	prod := New(t, opts)
	prod.Git = nonprod.Git
	prod.Git.AddWebhook(githost.Webhook{URL: prod.WebhookURL(), Failed: func(err error) { t.Log(err) }})
	nonprod.Must(nonprod.Git.Seed(filepath.Join(fleet, "repos")))
	repo := nonprod.Git.Repo("millbrook/platform")
	read := func(path string) string {
		text, err := os.ReadFile(filepath.Join(fleet, path))
		nonprod.Must(err)
		return string(text)
	}
	forProd := func(path string) string { return strings.ReplaceAll(read(path), "nonprod", "prod") }
	prod.Commit(repo, Files{"bootstrap/prod/kustomization.yaml": forProd("repos/millbrook/platform/bootstrap/nonprod/kustomization.yaml")})
	nonprod.Apply(read("root.yaml"))
	prod.Apply(forProd("root.yaml"))

	domain := func(name string) string {
		return `objects: [{kind: configmap, name: settings, namespace: certs, has: {data: {DOMAIN: ` + name + `.example.test}}}]`
	}
	nonprod.Expect(`{apps: {root: Synced, infra-nonprod-certs: Synced/Healthy, infra-prod-certs: absent}, ` + domain("infra-nonprod") + `}`)
	prod.Expect(`{apps: {root: Synced, infra-prod-certs: Synced/Healthy}, ` + domain("infra-prod") + `}`)
	if apps := strings.Fields(prod.Kubectl("-n", "argocd", "get", "applications", "-o", "jsonpath={.items[*].metadata.name}")); strings.Join(apps, " ") != "infra-prod-certs root" {
		t.Errorf("production has the Applications %v", apps)
	}

	// Both hear of each commit, and only the one whose stage it changes deploys it.
	for _, stage := range []struct {
		name, otherApp string
		own, other     *Env
	}{{"nonprod", "infra-prod-certs", nonprod, prod}, {"prod", "infra-nonprod-certs", prod, nonprod}} {
		path := "applications/infrastructure/certs/infra-" + stage.name + "/settings.yaml"
		synced := len(stage.other.App(stage.otherApp).Status.History)
		commit := stage.own.Commit(repo, Files{path: strings.Replace(read("repos/millbrook/platform/"+path), "infra-", "new-", 1)})
		stage.own.Expect(domain("new-" + stage.name))
		stage.own.WaitApp("infra-"+stage.name+"-certs", "the end of its sync", func(app *v1alpha1.Application) bool {
			history := app.Status.History
			return app.Operation == nil && len(history) > 0 && history[len(history)-1].Revision == commit
		})
		if app := stage.other.refresh(stage.otherApp); app.Status.Sync.Revision != commit || app.Operation != nil || len(app.Status.History) != synced {
			t.Errorf("a commit to %s left %s at %s, with %d syncs after %d", stage.name, app.Name, app.Status.Sync.Revision, len(app.Status.History), synced)
		}
	}
}

func TestKedgeWritesNothingWhileArgoCDRuns(t *testing.T) {
	e := own(t, Options{Stopped: true})
	// As Argo CD leaves it: the project exists, and so does what signs users in.
	e.Apply(anyProject("default"))
	e.Start(e.APIServer)
	admin := e.API().Admin(t)
	e.Apply(object("apps/v1", "StatefulSet", "gitops-controller", `{metadata: {namespace: @CONTROL@}, spec: {replicas: 1, selector: {matchLabels: {app: gitops}},
		template: {metadata: {labels: {app: gitops}}, spec: {containers: [{name: main, image: "registry.example.test/argocd:3", args: [/usr/local/bin/argocd-application-controller]}]}}}}`, nil))
	scale := func(replicas string) {
		e.Kubectl("-n", "@CONTROL@", "scale", "statefulset", "gitops-controller", "--replicas="+replicas)
	}
	const says = "as the StatefulSet gitops-controller, so Kedge writes nothing"
	e.WaitLog(e.APIServer, says)
	repo := e.Repo("r", Files{"app/a.yaml": configMap("a", "1"), "made/a.yaml": configMap("made", "1"), "later/a.yaml": configMap("later", "1")})
	e.CreateApp("app", repo, "app", healing)
	e.Apply(appSet("s", listed("made")))
	all := func() int {
		writes, err := e.Cluster.Writes()
		e.Must(err)
		return len(slices.DeleteFunc(writes, func(w sandbox.Write) bool { return w.User != e.User }))
	}
	before := all()
	e.Start()
	controllers := []*sandbox.Service{e.Controller, e.AppSetController}
	for _, service := range controllers {
		e.WaitLog(service, says)
	}
	e.Commit(repo, Files{"app/a.yaml": configMap("a", "2")})
	e.rest(admin, "POST "+appsPath+"/app/sync", "{}", 400, says)
	e.rest(admin, "GET "+appsPath+"/app", "", 200)
	e.Stays(moment, `{apps: {made: absent}, `+absent("configmap", "a")+`}`)
	if wrote := all() - before; wrote > 0 {
		t.Fatalf("Kedge made %d writes, of which these are to no Lease: %v", wrote, e.Writes())
	}

	scale("0")
	e.Expect(`{apps: {app: Synced, made: OutOfSync}, ` + value("a", "2") + `}`)

	// The way back, and the switch again.
	scale("1")
	e.Eventually("the controllers to let go of their Leases", func() bool {
		return strings.TrimSpace(e.Kubectl("-n", "@CONTROL@", "get", "leases", "-o", "jsonpath={..holderIdentity}")) == ""
	})
	e.drift("a", "drifted")
	e.Apply(appSet("s", listed("made", "later")))
	e.Stays(moment, `{apps: {later: absent}, `+value("a", "drifted")+`}`)
	scale("0")
	e.Expect(`{apps: {later: OutOfSync}, ` + value("a", "2") + `}`)
}
