package e2e

import (
	"os"
	"time"

	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

const here = " --dest-server=https://kubernetes.default.svc --dest-namespace=@NS@"

func testSyncCommands(c *cli) {
	repo := c.Repo("shop", Files{"web/web.yaml": deployment("web"), "web/secret.yaml": apiSecret, "web/a.yaml": configMap("a", "first", `metadata: {labels: {part: a}}`)})
	create := "app create web --repo=" + repo.URL() + " --path=web --label=team=shop --sync-option=CreateNamespace=true" + here
	c.run(create, "created")
	c.run(create, "unchanged")
	c.fails(create+" --revision=main", "upsert")
	c.run(create+" --revision=main --upsert", "updated")
	c.run("app get web --refresh", `Sync Status:\s+OutOfSync from main \(\w{7}\)`)
	c.soon("app get web --refresh", `Deployment\s+@NS@\s+web\s+OutOfSync\s+Missing`)
	c.run("app list -l team=shop", `^NAME\s+CLUSTER\s+NAMESPACE\s+PROJECT\s+STATUS\s+HEALTH\s+SYNCPOLICY\s+CONDITIONS\s+REPO\s+PATH\s+TARGET\n@CONTROL@/web .* Manual\s+<none>`)
	c.run("app list --project=none -o json", `^\[\]\n$`)
	c.run("__complete app sync other web", `^web\n:4`)
	c.exits(1, "app diff web", "===== apps/Deployment @NS@/web ======", `\+  value: first`, "!\x1b")
	c.exits(3, "app wait web --timeout=1", "timed out after 1s")
	c.run("app sync web --dry-run", `Phase:\s+Succeeded`, `Sync Status:\s+OutOfSync`)
	c.run("app sync web", `Phase:\s+Succeeded`, `Sync Status:\s+Synced`)
	c.soon("app wait web --grpc-web", `Deployment\s+@NS@\s+web\s+Synced\s+Healthy`)
	c.run("app diff web", `^$`)
	c.run("app get web -o tree", `Deployment/web.*\n└─ReplicaSet/web-.*\n  └─Pod/web-`)
	c.run("app tree web --resources", `└─Pod/web-`)
	c.run("app resources web", `Deployment\s+@NS@\s+web\s+No`, "!Pod")
	c.run("app manifests web", `password: \+{8}`, "!resourceVersion")
	c.run("app manifests web --source=live", "resourceVersion", `password: \+{8}`)
	c.run("app get-resource web --kind=Pod --filter-fields=spec.containers.image", `spec.containers\[0\].image\s+web-\S+\s+registry.example.test/app:1\n$`)
	c.run("versions app -l team=shop", `in-cluster\nimage\s+registry.example.test/app\s+1\n`)
	c.run("app links web", "https://wiki.example.test/web")
	c.run("app events web --kind=Deployment", "ScalingReplicaSet")

	second := c.Push(repo, githost.Change{Write: Files{"web/a.yaml": configMap("a", "second", `metadata: {labels: {part: a}}`)}, Delete: []string{"web/secret.yaml"}, NoWebhook: true})
	c.exits(7, "app diff web --diff-exit-code=7 --revision="+second, `-  value: first\n\+  value: second`, "-kind: Secret", "!Deployment")
	c.run("app diff web --refresh --exit-code=false -o name", `^:ConfigMap:@NS@/a\n:Secret:@NS@/login\n$`)
	c.fails("app sync web --resource=:ConfigMap:b", "no object")
	c.fails("app sync web --preview-changes", `\+  value: second`, "add --yes")
	c.run("app sync web --label=part=a --server-side -o json", `"phase": "Succeeded"`, `"CreateNamespace=true",\s+"ServerSideApply=true"`)
	c.exits(1, "app sync web", "1 resources require pruning")
	c.run("app sync -l team=shop --prune", `Secret\s+@NS@\s+login\s+Pruned`)
	c.run("app history web", `ID\s+DATE\s+REVISION\n0\s.*main \(`, second[:7])
	c.run("app compare web 0 1", `-  value: first\n\+  value: second`, "!Deployment")
	c.run("app revision web", "message: ")

	// What is rendered here has its Secret's values, where the server would give masks.
	c.write("local/web/a.yaml", configMap("a", "local"))
	c.write("local/web/web.yaml", deployment("web"))
	c.write("local/web/secret.yaml", apiSecret)
	c.exits(1, "app diff web --local=local/web", `\+  value: local`, `\+  password: \+{8}`, "!Deployment")
	c.exits(1, "app diff web --local=local --server-side-generate --grpc-web", `\+  value: local`, "!Deployment")
	c.run("app sync web --local=local/web", `Phase:\s+Succeeded`)
	if secret := c.Kubectl("get", "secret", "login", "--output=jsonpath={.data.password}"); !leaks(secret) {
		c.t.Errorf("the Secret has %q", secret)
	}

	c.run("app actions list web --kind=Deployment", `apps\s+Deployment\s+web\s+restart\s+false`)
	c.run("app actions run web restart --kind=Deployment")
	c.run("app get-resource web --kind=Deployment -o yaml", "restartedAt", "!managedFields")
	c.run(`app patch-resource web --kind=ConfigMap --patch={"data":{"value":"patched"}}`, "patched")
	c.expect(value("a", "patched"))
	c.fails("app delete-resource web --kind=ConfigMap", "add --yes to delete ConfigMap @NS@/a")
	c.run("app delete-resource web --kind=ConfigMap -y", "deleted")
	c.expect(absent("configmap", "a"))
	c.fails("app delete web wbe -y", "application wbe: permission denied")
	c.run("app delete web -y --wait", "deleted")
	c.expect(absent("deployment", "web"))
	c.run("app wait web --delete", "is gone")
}

func testSpecCommands(c *cli) {
	repo := c.Repo("charts", Files{
		"chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}", "chart/values.yaml": "{colour: red, size: small}",
		"chart/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: chart}, data: {colour: '{{ .Values.colour }}', size: '{{ .Values.size }}'}}",
		"more/a.yaml":            configMap("more", "1"),
	})
	app := `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: chart}, spec: {project: default,
  destination: {name: in-cluster, namespace: "@NS@"}, source: {repoURL: "` + repo.URL() + `", path: chart, helm: {valuesObject: {colour: green, gone: null}}}}}`
	c.write("apps.yaml", "\ufeff---\r\n"+app+"\r\n---\r\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: b}, spec: {syncPolcy: {}}}\r\n")
	c.fails("app create -f apps.yaml", `apps.yaml: Application "b": unknown field "spec.syncPolcy"`)
	c.write("apps.yaml", app)
	c.run("app create -f apps.yaml", "created")
	c.run("app manifests chart", "colour: green")
	for _, command := range []*running{c.start("app set chart -p colour=blue"), c.start("app set chart --helm-set-string size=12")} {
		command.ends(0, "updated")
	}
	c.run("app get chart --show-params", `colour\s+blue`, `size\s+12`)
	c.run("app unset chart -p colour", "updated")
	c.run("app get chart -o yaml", "kind: Application", "gone: null", "!blue")
	c.fails("app set chart", "no flag")
	c.fails("app set chart --path=absent", `path "absent" does not exist`)
	c.fails("app set chart --self-heal", "needs --sync-policy automated")
	c.editing("s/colour: green/colour: pink/").run("app edit chart", "updated")
	c.editing("s/none/other/").run("app edit chart", "unchanged")
	c.run("app manifests chart -o json", `"colour": "pink"`)
	c.run("app patch chart --type=merge --patch=spec:␣{revisionHistoryLimit:␣3}", "revisionHistoryLimit: 3")

	c.run("app add-source chart --repo=" + repo.URL() + " --path=more --source-name=more")
	c.fails("app set chart --revision=main", "from 1 to 2")
	c.run("app set chart --source-name=more --directory-recurse")
	c.fails("app sync chart --revision=main", "use --revisions")
	c.run("app sync chart --revisions=main --source-names=more", `ConfigMap\s+@NS@\s+more\s+Synced`)
	c.run("app remove-source chart --source-position=2 -y")
	c.fails("app remove-source chart --source-position=1 -y", "only source")
	c.run("app set chart --sync-policy=auto --auto-prune --sync-retry-limit=2")
	c.run("app wait chart", `Automated \(Prune\)`, `Sync Status:\s+Synced`)
	c.expect(absent("configmap", "more"))
	c.run("app delete chart -y --cascade=false --wait", "deleted")
	c.expect(present("configmap", "chart"))
}

func testOnTerminal(c *cli) {
	const steering = "\x1b]0;title\x07\u009b2J"
	repo := c.Repo("waves", Files{
		"hook.yaml": job("migrate", hook("PreSync")), "db.yaml": deployment("db", wave(-1), heldBy("db")), "front.yaml": configMap("front", "1", wave(2)),
	})
	c.CreateApp("waves", repo, ".", noRetry, cascading)
	syncing := c.onTerminal("app sync waves")
	syncing.shows(`(?s)PreSync hooks: 1 of 1 done.*Wave -1: 0 of 1 done[^\n]*\n[^\n]*Deployment @NS@/db[^\n]*\x1b\[36mProgressing.*Wave 2: 0 of 1 done`)
	waiting := c.start("app wait waves")
	waiting.shows(`(?m)^\S+  Wave -1  Deployment @NS@/db  Synced  Progressing`)
	c.run("app why waves", `^Application @CONTROL@/waves: .*wave -1.*\n└─Deployment @NS@/db: `)
	interrupted := c.onTerminal("app wait waves")
	interrupted.answer("Wave -1", "\x03").ends(130)
	c.release("db")
	syncing.ends(0, `\x1b\[\d+A\x1b\[J`, `Phase:\s+\x1b\[32mSucceeded`)
	waiting.ends(0, "!\x1b")
	c.run("app why waves", "is Synced and Healthy")

	c.Commit(repo, Files{"hook.yaml": job("migrate", hook("PreSync"), failing), "front.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: front}, data: {value: "\e]0;title\a"}}`})
	c.onTerminal("app diff waves --refresh").ends(1, `\x1b\[32m\+  value: "\\e]0;title`, "!\x1b]")
	c.with("NO_COLOR=1").onTerminal("app diff waves").ends(1, "!\x1b")
	c.exits(1, "app sync waves", "the sync ended as Failed", `migrate\s+Failed\s+PreSync`)
	c.run("app set waves --validate=false --path=" + steering)
	for _, line := range []string{"app get waves --refresh", "app list", "app get waves -o json", "app get waves -o yaml", "app why waves"} {
		c.run(line, "title", "![\x1b\x07\u009b]")
	}
	c.run("app set waves --path=.")

	c.onTerminal("app delete waves").answer(`Delete application waves, with \d+ objects in the cluster\? \[y/N\] `, "\n").ends(1, "cancelled")
	c.run("app get waves -o json", "!deletionTimestamp")
	c.onTerminal("app delete waves --wait").answer(`\[y/N\] `, "y\n").ends(0, "deleted")
}

func testAutomationCommands(c *cli) {
	repo := c.Repo("r", Files{
		"root/child.yaml": childApp("auto", "auto", automatic, wave(3)),
		"auto/keep.yaml":  configMap("keep", "first"), "auto/rest.yaml": documents(configMap("x", "1"), configMap("y", "1"), configMap("z", "1")),
	})
	c.CreateApp("root", repo, "root", automatic)
	c.run("app wait root")
	c.run("app tree auto", `@CONTROL@/root\s+0\s+Synced\s+Healthy\s+in-cluster\n└─@CONTROL@/auto\s+3\s+Synced`)
	c.fails("app rollback auto", "no earlier deployment")
	c.Commit(repo, Files{"auto/keep.yaml": configMap("keep", "second")})
	c.expect(value("keep", "second"))
	c.run("app wait auto")
	c.run("app rollback auto", `Phase:\s+Succeeded`, "kedge app release")
	c.expect(value("keep", "first"))
	c.run("app release auto", "released")
	c.expect(value("keep", "second"))
	c.fails("app release auto", "no rollback holds")

	c.fails("approve auto", "no deletion")
	c.Push(repo, githost.Change{Delete: []string{"auto/rest.yaml"}})
	c.hasCondition("auto", "PruneGuardWarning", true)
	c.fails("approve auto", "- ConfigMap @NS@/z", "add --yes")
	c.run("approve auto --yes", "approved")
	c.expect(absent("configmap", "z"))

	c.CreateApp("stuck", c.Repo("stuck", Files{"a.yaml": documents(deployment("stuck", heldBy("never")), configMap("later", "1", wave(1)))}), ".")
	syncing := c.start("app sync stuck")
	syncing.shows("waiting for")
	c.run("app terminate-op stuck", "terminating")
	syncing.ends(1, "the sync ended as Failed")
}

func testPodCommands(c *cli) {
	node := c.deployTalker()
	for _, line := range []string{"one", "\x1b[31mtwo\x1b[0m", "three\x1b]0;title\x07"} {
		node.Log("a", time.Now(), line)
	}
	c.run("app logs talker", `^one\ntwo\nthree\\x1b]0;title\\x07\n$`)
	c.run("app logs talker --kind=Pod --name=a -c main --tail=2 --filter=tw --prefix --raw", `^\[a\] \x1b\[31mtwo`)
	following := c.start("app logs talker -f --grpc-web")
	following.shows("three")
	node.Log("a", time.Now(), "four")
	following.shows("four")
	c.Must(following.process.Process.Signal(os.Interrupt))
	following.ends(130)

	c.fails("app exec talker", "needs a terminal")
	c.onTerminal("app exec talker").answer(`\$ `, "héllo\n").answer("a said héllo", "exit\n").ends(0)
	c.run("app delete talker -y --cascade=false --wait", "deleted")
}
