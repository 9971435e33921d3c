package e2e

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func policy(list string) string { return annotated("argocd.argoproj.io/hook-delete-policy", list) }

func (e *Env) created() []string {
	e.t.Helper()
	var names []string
	for _, request := range e.written() {
		if what, ok := strings.CutPrefix(request, "create "); ok {
			names = append(names, what[strings.Index(what, "/")+1:])
		}
	}
	return names
}

// SRC-23, SRC-24, SRC-25, SYNC-27, SYNC-28
func TestHelmAndGeneratedHooks(t *testing.T) {
	e := shared(t)
	helm := func(hooks string) string { return annotated("helm.sh/hook", hooks) }
	repo := e.Repo("r", Files{"a.yaml": documents(
		configMap("second", "1", helm("pre-install,pre-upgrade")),
		configMap("first", "1", helm("pre-upgrade"), annotated("helm.sh/hook-weight", "-1"), annotated("helm.sh/hook-delete-policy", "hook-succeeded")),
		configMap("ordinary", "1", helm("crd-install")),
		configMap("tested", "1", helm("test")),
		configMap("skipped", "1", hook("Skip")),
		configMap("overridden", "1", helm("pre-install"), hook("PostSync")),
		job("", `metadata: {name: null, generateName: smoke-}`, hook("PostSync"), wave(1), `spec: {ttlSecondsAfterFinished: 0}`),
	)})
	e.CreateApp("@NS@", repo, ".", automatic)
	state := e.ended("@NS@", v1alpha1.OperationSucceeded)
	generated := fmt.Sprintf("smoke-%s-postsync-%d", state.SyncResult.Revision[:7], state.StartedAt.Unix())
	e.Expect(`{apps: {"@NS@": Synced/Healthy}, absent: [{kind: configmap, name: first}, {kind: job, name: ` + generated + `}],
		objects: [{kind: configmap, name: second, has: {metadata: {finalizers: null}}}]}`)
	if got, want := e.created(), []string{"first", "second", "ordinary", "overridden", generated}; !slices.Equal(got, want) {
		t.Errorf("created %v, want %v", got, want)
	}
}

// SYNC-24, SYNC-28, SYNC-33
func TestAFailedHookStopsTheSync(t *testing.T) {
	e := shared(t)
	e.CreateApp("@NS@", e.Repo("r", Files{"a.yaml": documents(
		job("migrate", hook("PreSync"), failing, policy("HookFailed")), configMap("a", "1"), configMap("alert", "1", hook("SyncFail")),
	)}), ".", automatic, `spec: {syncPolicy: {retry: {limit: 1, backoff: {duration: 100ms}}}}`)
	if state := e.ended("@NS@", v1alpha1.OperationFailed); state.RetryCount != 1 || !strings.Contains(state.Message, "migrate") {
		t.Errorf("the operation ended after %d retries with %q", state.RetryCount, state.Message)
	}
	e.hasCondition("@NS@", v1alpha1.ConditionSyncError, true)
	e.Stays(2*moment, `absent: [{kind: configmap, name: a}, {kind: job, name: migrate}]`)
	if got, want := e.created(), []string{"migrate", "alert", "migrate", "alert"}; !slices.Equal(got, want) {
		t.Errorf("created %v, want %v", got, want)
	}
}

func TestNoHookRunsTwiceWhereverTheControllerIsKilled(t *testing.T) {
	e := own(t, Options{})
	var manifests, want []string
	for i := range 8 {
		name := fmt.Sprint("step-", i)
		manifests, want = append(manifests, configMap(name, "1", hook("Sync"), wave(i), policy("BeforeHookCreation,HookSucceeded"))), append(want, name)
	}
	manifests, want = append(manifests, job("smoke", hook("PostSync"), `spec: {ttlSecondsAfterFinished: 0}`)), append(want, "smoke")
	e.CreateApp("app", e.Repo("r", Files{"a.yaml": documents(manifests...)}), ".")
	e.is("app", "Synced")
	e.request("app", `{}`)

	// Each kill comes a few requests after the last, so together they fall all over the operation.
	random, kills := rand.New(rand.NewPCG(1, 2)), 0
	for done := false; !done; kills++ {
		next := len(e.Writes()) + 1 + random.IntN(3)
		e.Eventually("more writes", func() bool {
			done = e.App("app").Operation == nil
			return done || len(e.Writes()) >= next
		})
		e.kill(e.Controller)
	}
	e.ended("app", v1alpha1.OperationSucceeded)
	e.Expect(`absent: [{kind: configmap, name: step-0}, {kind: configmap, name: step-7}, {kind: job, name: smoke}]`)
	if got := e.created(); !slices.Equal(got, want) || kills < 2 {
		t.Errorf("through %d kills it created %v, want %v", kills, got, want)
	}
}

// SYNC-17, SYNC-34, SYNC-35, SRC-24
func TestDeletionOrderAndHooks(t *testing.T) {
	e := shared(t)
	repo := e.Repo("r", Files{"app/a.yaml": documents(
		configMap("low", "1", wave(-1)), configMap("high", "1", wave(1), ownOptions("Delete=confirm")),
		configMap("kept", "1", ownOptions("Delete=false")), configMap("kept-by-helm", "1", annotated("helm.sh/resource-policy", "keep")), crd(),
		job("backup", hook("PreDelete"), heldBy("backup")), job("", `metadata: {name: null, generateName: notify-}`, hook("PostDelete"), policy("HookSucceeded")),
	)})
	e.CreateApp("@NS@", repo, "app", automatic, `metadata: {finalizers: [resources-finalizer.argocd.argoproj.io/background]}`)
	e.Expect(`{apps: {"@NS@": Synced/Healthy}, objects: [{kind: application, name: "@NS@", has: {metadata: {finalizers: [
		pre-delete-finalizer.argocd.argoproj.io, pre-delete-finalizer.argocd.argoproj.io/cleanup,
		post-delete-finalizer.argocd.argoproj.io, post-delete-finalizer.argocd.argoproj.io/cleanup]}}}]}`)

	// The hooks are found although the commit that removes an Application removes its path too.
	e.Push(repo, githost.Change{Delete: []string{"app"}, Write: Files{"README": "x"}})
	e.is("@NS@", "Unknown")
	e.DeleteApp("@NS@")
	e.says("@NS@", "PreDelete hook")
	e.release("backup")
	e.says("@NS@", "waits for confirmation")
	e.Stays(moment, present("configmap", "low"))
	e.approve("@NS@")
	e.Expect(`{apps: {"@NS@": absent}, objects: [{kind: configmap, name: kept}, {kind: configmap, name: kept-by-helm}, {kind: crd, name: "widgets.@NS@.example.test"}]}`)

	want := regexp.MustCompile(`create jobs/backup delete configmaps/high delete jobs/backup delete configmaps/low create jobs/notify--postdelete-\d+ delete jobs/notify--postdelete-\d+$`)
	e.Eventually("hooks, then the highest wave first, then hooks", func() bool {
		return want.MatchString(strings.Join(slices.DeleteFunc(e.written(), func(w string) bool { return strings.HasPrefix(w, "patch") }), " "))
	})
}

func TestAFailedPreDeleteHookDeletesNothing(t *testing.T) {
	e := shared(t)
	e.CreateApp("@NS@", e.Repo("r", Files{"a.yaml": documents(configMap("a", "1"), job("backup", hook("PreDelete"), failing))}), ".", automatic, cascading)
	e.is("@NS@", "Synced")
	e.DeleteApp("@NS@")
	e.hasCondition("@NS@", v1alpha1.ConditionDeletionError, true)
	e.Stays(moment, present("configmap", "a"))
}

func TestDeletingTheCRDDeletesNothingElse(t *testing.T) {
	e := own(t, Options{OwnCluster: true})
	e.CreateApp("app", e.Repo("r", Files{"a.yaml": configMap("a", "1")}), ".", automatic, cascading)
	e.is("app", "Synced")
	e.Kubectl("delete", "crd", "applications.argoproj.io", "--wait=false")
	e.says("app", "CRD is being deleted")
	e.Stays(moment, present("configmap", "a"))
}

func TestAParentHintsAtChildrenWithoutAFinalizer(t *testing.T) {
	e := shared(t)
	repo := e.Repo("r", Files{"root/a.yaml": childApp("@NS@-child", "child", automatic), "child/a.yaml": configMap("a", "1")})
	e.CreateApp("@NS@", repo, "root", automatic, cascading)
	e.is("@NS@", "Synced/Healthy")
	e.DeleteApp("@NS@")
	e.Expect(`{apps: {"@NS@": absent, "@NS@-child": absent}, ` + present("configmap", "a") + `}`)
	e.Eventually("the hint", func() bool {
		return strings.Contains(e.Kubectl("get", "events", "-n", "@CONTROL@", "--field-selector=involvedObject.name=@NS@"), "has no finalizer")
	})
}

// SYNC-43
func TestAHookOfUnknownHealthHasNotSucceeded(t *testing.T) {
	e := own(t, Options{Settings: map[string]string{"resource.customizations.health.batch_Job": `error("no verdict")`}})
	e.CreateApp("web", e.Repo("r", Files{"a.yaml": documents(job("migrate", hook("PreSync")), configMap("a", "1"))}), ".", `operation: {sync: {}}`)
	if state := e.ended("web", v1alpha1.OperationFailed); !strings.Contains(state.Message, "no verdict") {
		t.Errorf("the operation ended with %q", state.Message)
	}
	e.Expect(`absent: [{kind: configmap, name: a}]`)
}
