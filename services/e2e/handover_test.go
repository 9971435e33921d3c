package e2e

import (
	"testing"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

func (e *Env) handedOver(name, heir string) {
	e.t.Helper()
	e.ownerIs("pvc", name, heir)
	if e.count("delete persistentvolumeclaims/"+name) > 0 || e.count("create persistentvolumeclaims/"+name) != 1 {
		e.t.Fatalf("the claim was not handed over: Kedge did %q", e.written())
	}
}

func TestAnObjectMovesToAnApplicationThatItsSetHasYetToMake(t *testing.T) {
	e := own(t, Options{Args: map[string][]string{sandbox.AppSetController: {endless}}})
	repo := e.Repo("r", Files{"apps/a/own.yaml": configMap("a", "1"), "apps/a/claim.yaml": claim("data")})
	e.Apply(appSet("set", `{git: {repoURL: @GIT@/r.git, revision: main, directories: [{path: "apps/*"}]}}`,
		templated(`metadata: {name: "{{path.basename}}"}`), templated(`spec: {source: {path: "{{path}}"}}`), templated(automatic)))
	e.ownerIs("pvc", "data", "a")

	// Only the application controller hears of this commit.
	e.Push(repo, githost.Change{Delete: []string{"apps/a/claim.yaml"}, Write: Files{"apps/b/claim.yaml": claim("data")}, NoWebhook: true})
	e.PatchApp("a", annotated(application.RefreshAnnotation, "normal"))
	e.handedOver("data", "b")

	// And only the set of this one.
	e.Push(repo, githost.Change{Delete: []string{"apps/b"}, Write: Files{"apps/a/claim.yaml": claim("data")}, NoWebhook: true})
	e.Kubectl("annotate", "applicationset", "set", "--namespace=@CONTROL@", "--overwrite", application.SetRefreshAnnotation+"=true")
	e.is("b", "absent")
	e.handedOver("data", "a")
}

func TestAnObjectWaitsForAnHeirThatAnOutageKeepsFromRendering(t *testing.T) {
	e := own(t, Options{})
	elsewhere, err := githost.Start(t.TempDir())
	e.Must(err)
	t.Cleanup(elsewhere.Close)
	extras, err := elsewhere.Create("extras")
	e.Must(err)
	e.Push(extras, githost.Change{Write: Files{"a.yaml": configMap("extra", "1")}})
	repo := e.Repo("r", Files{"a/own.yaml": configMap("a", "1"), "a/claim.yaml": claim("data"), "b/own.yaml": configMap("b", "1")})
	e.CreateApp("a", repo, "a", automatic)
	e.ownerIs("pvc", "data", "a")

	elsewhere.Stop()
	e.CreateApp("b", repo, "b", automatic, `spec: {source: null, sources: [
		{repoURL: "@GIT@/r.git", targetRevision: main, path: b}, {repoURL: "`+extras.URL()+`", targetRevision: main, path: .}]}`)
	e.is("b", "Unknown")
	e.Push(repo, githost.Change{Delete: []string{"a/claim.yaml"}, Write: Files{"b/claim.yaml": claim("data")}})
	e.says("a", "/b is behind its latest commit")
	e.Must(elsewhere.Resume())
	e.handedOver("data", "b")
}

func TestAnHeirOwnsWhatItInheritsBeforeItSyncs(t *testing.T) {
	e := shared(t)
	repo := e.Repo("r", Files{"a/both.yaml": configMap("both", "1"), "b/both.yaml": configMap("both", "1"), "b/own.yaml": configMap("b", "1")})
	e.CreateApp("@NS@-a", repo, "a", automatic, cascading)
	e.is("@NS@-a", "Synced")
	e.CreateApp("@NS@-b", repo, "b")
	e.is("@NS@-b", "OutOfSync")
	e.DeleteApp("@NS@-a")
	e.is("@NS@-a", "absent")
	e.ownerIs("configmap", "both", "@NS@-b")

	e.Push(repo, githost.Change{Delete: []string{"b/both.yaml"}})
	e.sync("@NS@-b", `{prune: true}`)
	e.Expect(absent("configmap", "both"))
}
