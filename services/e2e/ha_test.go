package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// SYNC-56
func TestARolloutOutlivesAKilledAndAPausedController(t *testing.T) {
	c := newCrew(t, "--lease-duration=6s", Options{})
	apps, files := c.apart("a", "b", "c", "d", "e", "f"), Files{}
	for _, app := range apps {
		files[app+"/a.yaml"] = configMap(app+"-old", "1")
	}
	repo := c.Repo("r", files)
	for _, app := range apps {
		c.CreateApp(app, repo, app, healing)
	}
	c.grow(apps)
	c.grow(apps)
	for _, app := range apps {
		c.is(app, "Synced")
		files[app+"/a.yaml"] = hooked(app, "migrations")
	}
	c.Commit(repo, files)
	for _, app := range apps {
		c.says(app, "completion of hook batch/Job")
	}

	// The paused one wakes to events that call for its next steps.
	killed, paused, survivor := c.controllers[0], c.controllers[1], c.controllers[2]
	c.spread(apps, c.controllers...)
	resume := c.pause(paused)
	c.release("migrations")
	killed.Kill()
	c.spread(apps, survivor)
	for _, app := range apps {
		c.ended(app, v1alpha1.OperationSucceeded)
		c.Expect(fmt.Sprintf(`{apps: {%s: Synced/Healthy}, %s}`, app, absent("configmap", app+"-old")))
	}
	c.ranOnce(apps...)

	before := len(c.written())
	resume()
	c.WaitLog(paused, "others have its work")
	c.spread(apps, paused, survivor)
	for _, app := range apps {
		if history := c.refresh(app).Status.History; len(history) != 2 {
			t.Errorf("%s was synced %d times, want 2", app, len(history))
		}
	}
	if late := c.written()[before:]; len(late) > 0 {
		t.Errorf("after the pause it wrote %v", late)
	}
	back := c.heldBy(paused, apps)[0]
	c.drift(back, "drifted")
	c.Expect(value(back, "1"))
}

// No webhook tells the replicas of these commits, unless a step says so: they hear of them from each other.
func TestReplicasActAsOne(t *testing.T) {
	c := newCrew(t, endless, Options{NoRedis: true})
	apps := c.apart("root", "a", "b")
	root, a, b := apps[0], apps[1], apps[2]
	repo := c.Repo("r", Files{
		"root/a.yaml": childApp(a, "a", healing, cascading), "root/b.yaml": childApp(b, "b", healing, cascading),
		"a/own.yaml": configMap("a", "1"), "b/own.yaml": configMap("b", "1"), "a/claim.yaml": claim("data"), "a/extra.yaml": configMap("extra", "1"),
	})
	c.CreateApp(root, repo, "root", automatic)
	uid := c.ownerIs("pvc", "data", a).GetUID()
	c.is(b, "Synced")
	c.grow(apps)
	c.grow(apps)
	tell := func(c *crew, app string, change githost.Change) {
		change.NoWebhook = true
		c.Push(repo, change)
		c.PatchApp(app, annotated(application.RefreshAnnotation, "normal"))
	}
	movedTo := func(c *crew, app string) {
		if moved := c.ownerIs("pvc", "data", app); moved.GetUID() != uid || c.count("delete persistentvolumeclaims/data") > 0 {
			c.t.Fatal("the claim was deleted")
		}
		for _, name := range []string{app, root, a, b} {
			c.is(name, "Synced")
		}
	}

	c.run("an object moves to a neighbour", func(c *crew) {
		tell(c, a, githost.Change{Delete: []string{"a/claim.yaml"}, Write: Files{"b/claim.yaml": claim("data")}})
		movedTo(c, b)
	})
	c.run("an object moves to a child that a third replica has yet to make", func(c *crew) {
		child := nameWhere("c", func(name string) bool { return c.holder(name) == c.holder(a) })
		tell(c, b, githost.Change{Delete: []string{"b/claim.yaml"}, Write: Files{"c/claim.yaml": claim("data"), "root/c.yaml": childApp(child, "c", automatic, cascading)}})
		movedTo(c, child)

		renamed := nameWhere("d", func(name string) bool { return c.holder(name) == c.holder(b) })
		tell(c, root, githost.Change{Write: Files{"root/c.yaml": childApp(renamed, "c", automatic, cascading)}})
		c.is(child, "absent")
		movedTo(c, renamed)
	})
	c.run("two do not fight over an object", func(c *crew) {
		tell(c, b, githost.Change{Write: Files{"b/theirs.yaml": configMap("a", "mine")}})
		c.hasCondition(b, v1alpha1.ConditionSharedResourceWarning, true)
		c.Stays(moment, value("a", "1"))
		tell(c, b, githost.Change{Delete: []string{"b/theirs.yaml"}})
		c.is(b, "Synced")
	})
	c.run("nothing is pruned while a replica is silent", func(c *crew) {
		resume := c.pause(c.holder(b))
		defer resume()
		tell(c, a, githost.Change{Delete: []string{"a/extra.yaml"}})
		c.says(a, "whether another Application takes over")
		c.Stays(moment, present("configmap", "extra"))
		resume()
		c.Expect(fmt.Sprintf(`{apps: {%s: Synced}, %s}`, a, absent("configmap", "extra")))
	})
	c.run("a dependency is judged at the same commit", func(c *crew) {
		// HEAD and main are one branch, which only the dependency's replica can know.
		tell(c, root, githost.Change{Write: Files{"root/a.yaml": childApp(a, "a", healing, cascading, dependsOn(b), `spec: {source: {targetRevision: HEAD}}`)}})
		c.WaitApp(a, "its new spec", func(app *v1alpha1.Application) bool {
			return app.Status.Sync.ComparedTo.Source.TargetRevision == "HEAD"
		})
		tell(c, a, githost.Change{Write: Files{"a/own.yaml": configMap("a", "2"), "b/db.yaml": deployment("db", heldBy("db"))}})
		c.is(b, "Synced/Progressing")
		c.Stays(moment, value("a", "1"))
		c.release("db")
		c.Expect(value("a", "2"))

		tell(c, root, githost.Change{Write: Files{"root/a.yaml": childApp(a, "a", healing, cascading, dependsOn(b))}})
		c.WaitApp(a, "its old spec", func(app *v1alpha1.Application) bool {
			return app.Status.Sync.ComparedTo.Source.TargetRevision == "main"
		})
		tell(c, a, githost.Change{Write: Files{"a/own.yaml": configMap("a", "3")}})
		c.Expect(value("a", "3"))
	})
	c.run("a webhook reaches every replica without Redis", func(c *crew) {
		c.Commit(repo, Files{"root/own.yaml": configMap("root", "4"), "a/own.yaml": configMap("a", "4"), "b/own.yaml": configMap("b", "4")})
		for _, name := range []string{"root", "a", "b"} {
			c.Expect(value(name, "4"))
		}
	})
	c.run("each API server finds the holder", func(c *crew) {
		second := c.API()
		second.Address = c.replica(c.APIServer).Address
		admin := c.API().Admin(c.t)
		other := second.Admin(c.t)
		for _, app := range apps {
			c.rest(admin, "GET "+appsPath+"/"+app+"/resource-tree", "", 200, "ConfigMap")
			c.rest(other, "GET "+appsPath+"/"+app+"/managed-resources", "", 200, "ConfigMap")
		}
	})
	c.run("a stopped replica's work and streams go on at once", func(c *crew) {
		trees, err := applicationpb.NewApplicationServiceClient(c.API().Admin(c.t)).WatchResourceTree(c.context(), &applicationpb.ResourcesQuery{ApplicationName: &b})
		c.Must(err)
		until(c.Env, trees, func(*v1alpha1pb.ApplicationTree) bool { return true })
		c.Stop(c.holder(b))
		c.Commit(repo, Files{"b/new.yaml": configMap("new", "1")})
		until(c.Env, trees, func(tree *v1alpha1pb.ApplicationTree) bool {
			return slices.Contains(nodesOf(tree, "ConfigMap", ""), "new")
		})
	})
	c.run("a replica that crashed does not wait for its own Lease", func(c *crew) {
		c.kill(c.holder(b))
		c.drift("b", "drifted")
		c.Expect(value("b", "4"))
	})
}

// The test plays the kubelet: when the Deployment changes, it replaces the process as a rolling update would.
func TestAControllerIsReplacedByTheSyncThatUpgradesIt(t *testing.T) {
	c := newCrew(t, endless, Options{})
	repo := c.Repo("r", Files{"controller.yaml": deployment("controller")})
	c.CreateApp("kedge", repo, ".", healing)
	c.is("kedge", "Synced/Healthy")

	const image = "registry.example.test/app:2"
	c.Commit(repo, Files{
		"controller.yaml": deployment("controller", heldBy("rollout"), `spec: {template: {spec: {containers: [{name: main, image: "`+image+`"}]}}}`),
		"hooks.yaml":      hooked("upgrade", "checks"),
	})
	c.release("checks")
	c.says("kedge", "healthy state of apps/Deployment/controller")
	started := c.App("kedge").Status.OperationState.StartedAt
	next := c.replica(c.Controller)
	c.WaitLog(next, "sharing the work")
	c.Stop(c.Controller)
	c.release("rollout")

	if state := c.ended("kedge", v1alpha1.OperationSucceeded); !state.StartedAt.Equal(&started) || state.RetryCount > 0 {
		t.Errorf("the sync of %s ended as one of %s, after %d retries", started, state.StartedAt, state.RetryCount)
	}
	c.Expect(`{apps: {kedge: Synced/Healthy}, objects: [{kind: deployment, name: controller, has: {spec: {template: {spec: {containers: [{image: "` + image + `"}]}}}}}]}`)
	c.ranOnce("upgrade")
	if applies := c.count("patch deployments/controller"); applies != 1 {
		t.Errorf("the Deployment was applied %d times", applies)
	}
}

func TestAPausedLeaderGivesWayAndLeadsAgain(t *testing.T) {
	e := setsOnly(t, Options{Args: map[string][]string{sandbox.AppSetController: {"--lease-duration=6s"}}})
	e.Apply(appSet("s", listed("a"), noFinalizer))
	e.owns("s", "a")
	second := e.replica(e.AppSetController)
	resume := e.pause(e.AppSetController)
	e.Apply(appSet("s", listed("a", "b"), noFinalizer))
	e.owns("s", "a", "b")
	resume()
	e.WaitLog(e.AppSetController, "stands by")
	e.Stop(second)
	e.Apply(appSet("s", listed("a", "b", "c"), noFinalizer))
	e.owns("s", "a", "b", "c")
	var writes []string
	for _, w := range e.Writes() {
		if w.Resource == "applications" && w.Name == "b" && w.Verb == "create" {
			writes = append(writes, fmt.Sprint(w.Code))
		}
	}
	if got := strings.Join(writes, " "); got != "201" {
		t.Errorf("the requests to create b gave %s", got)
	}
}

func TestAnOperationOverARunningOneIsNotLost(t *testing.T) {
	e := own(t, Options{})
	repo := e.Repo("r", Files{"restarted/a.yaml": documents(deployment("one", heldBy("one")), configMap("one", "1", wave(1))),
		"superseded/a.yaml": documents(deployment("two", heldBy("never")), configMap("two", "1", wave(1)))})
	for _, app := range []string{"restarted", "superseded"} {
		e.CreateApp(app, repo, app, automatic)
		e.says(app, "healthy state of")
		e.PatchApp(app, `operation: {initiatedBy: {username: person, automated: null}, sync: {revision: null}}`)
	}
	e.Restart(e.Controller)
	e.release("one")
	e.Commit(repo, Files{"superseded/a.yaml": configMap("two", "2")})
	for _, app := range []string{"restarted", "superseded"} {
		e.WaitApp(app, "the person's sync", func(a *v1alpha1.Application) bool {
			return slices.ContainsFunc(a.Status.History, func(h v1alpha1.RevisionHistory) bool { return h.InitiatedBy.Username == "person" })
		})
	}
}
