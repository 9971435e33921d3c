//go:build stockcli

package e2e

import (
	"slices"
	"strings"
	"time"
)

func (c *cli) accounts() { // API-25
	c.run("version", `argocd-server: v3\.5`, `Helm Version: v3`)
	c.run("account get-user-info", `Logged In: true`, `Username: admin`)
	c.run("account list", `robot\s+true\s+.*apiKey`)
	c.run("account can-i sync applications */*", `^yes`)
	c.run("account update-password --account=robot --new-password=robot-password --current-password="+c.firstPassword(), "Password updated")
	token := c.run("account generate-token --account=robot --id=ci --expires-in=1h")
	c.run("account get --account=robot", `ci\s`)
	c.run("account can-i sync applications */* --auth-token="+token, `^no`)
	c.fails("proj create denied --auth-token="+token, "PermissionDenied")
	c.run("account delete-token --account=robot ci")
	c.fails("app list --auth-token="+token, "Unauthenticated")

	robot := newCLI(c.t, c.Env, c.flags...)
	robot.fails("login "+c.APIServer.Address+" --username=robot --password=wrong", "Invalid username or password")
	robot.login("robot", "robot-password")
	robot.run("account get-user-info", "Username: robot")
	session := robot.run("account session-token")
	robot.run("logout "+c.APIServer.Address, "Logged out")
	c.fails("app list --auth-token="+session, "Unauthenticated")
}

func (c *cli) projects() { // API-32
	c.run("proj create team --description=Ours --src=@GIT@/* --dest=https://kubernetes.default.svc,@NS@")
	c.run("proj create team --description=Ours --src=@GIT@/* --dest=https://kubernetes.default.svc,@NS@")
	c.fails("proj create team --description=Theirs", "upsert")
	c.run("proj set team --description=Shop --orphaned-resources")
	c.run("proj add-destination team https://kubernetes.default.svc more")
	c.run("proj add-source team @GIT@/more.git")
	c.run("proj allow-cluster-resource team rbac.authorization.k8s.io ClusterRole")
	c.run("proj deny-namespace-resource team batch Job")
	c.run("proj windows add team --kind=deny --schedule=0␣0␣1␣1␣* --duration=1h --applications=none")
	c.run("proj windows list team", `deny\s+0 0 1 1 \*`)
	c.run("proj get team", `Description:\s+Shop`, `more\.git`, `ClusterRole`, `batch/Job`)
	c.run("proj list", `default`, `team\s+Shop`)
	c.run("proj role create team ci")
	c.run("proj role add-policy team ci --action=sync --object=* --permission=allow")
	c.run("proj role add-group team ci devs")
	token := c.run("proj role create-token team ci --id=one --token-only")
	c.run("proj role get team ci", `p, proj:team:ci, applications, sync, team/\*, allow`)
	c.run("account can-i sync applications team/a --auth-token="+token, "^yes")
	c.run("proj list --auth-token="+token, "team", "!default")
	issued := strings.Fields(c.run("proj role list-tokens team ci --unixtime", `one\s+\d+`))
	c.run("proj role delete-token team ci " + issued[slices.Index(issued, "one")+1])
	c.fails("proj list --auth-token="+token, "Unauthenticated")
	c.run("proj delete team")
	c.run("proj list", "!team")
}

func (c *cli) repositories() { // API-33
	url := c.Repo("listed", Files{"a.yaml": configMap("a", "1")}).URL()
	c.run("repocreds add @GIT@ --username=bot --password="+marker, "added")
	c.run("repocreds list --output=yaml", "url: @GIT@", "username: bot")
	c.run("repo add "+url+" --name=listed --username=me --password="+marker, "added")
	c.fails("repo add "+url+" --name=changed", "upsert")
	c.run("repo add "+url+" --name=changed --upsert", "added")
	c.fails("repo add @GIT@/absent.git")
	c.run("repo list --refresh=hard", `git\s+changed\s+`+url+`.*Successful`, "!absent")
	c.run("repo get "+url+" --output=json", `"name": "changed"`)
	c.run("repo rm "+url, "removed")
	c.run("repocreds rm @GIT@", "removed")
	c.run("repo list", "!listed")
	c.run("repocreds list", "!bot")
}

func (c *cli) keys() {
	id := c.writeKeys()
	c.run("cert add-tls git.test --from=git.pem", "git.test with 1 unique PEM")
	c.run("cert add-ssh --batch --from=known_hosts", "created 1 SSH")
	c.run("cert list", `git.test\s+https`, `git.test\s+ssh\s+ssh-ed25519\s+SHA256:`)
	c.run("cert rm git.test", "Removed")
	c.run("cert list", "!git.test")
	c.run("gpg add --from=key.asc", "Created 1 key")
	c.run("gpg list", id)
	c.run("gpg get "+id, "test@kedge.invalid", "BEGIN PGP PUBLIC KEY")
	c.run("gpg rm " + id)
	c.run("gpg list", "!"+id)
}

func (c *cli) clusterCommands() { // API-33
	server := c.writeKubeconfig()
	c.run("cluster add edge --label=tier=edge --yes", "added")
	c.run("cluster list", `https://kubernetes.default.svc\s+in-cluster`, server+`\s+edge`)
	c.run("cluster get edge", "tier: edge", "status: Successful", "!bearerToken")
	c.run("cluster set edge --namespace=@NS@", "updated")
	c.run("cluster rotate-auth edge", "rotated")
	c.run("cluster get "+server, "- @NS@", "status: Successful")
	c.run("cluster rm edge --yes", "removed")
	c.run("cluster list", "!edge")
}

func (c *cli) applications() { // API-26, API-27, API-28, API-29, API-30
	deployment := strings.Replace(apiDeployment, "replicas: 0", "replicas: 1", 1)
	repo := c.Repo("shop", Files{
		"web/web.yaml": deployment, "web/secret.yaml": apiSecret, "web/a.yaml": configMap("a", "first"),
		"chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}", "chart/values.yaml": "colour: red",
		"chart/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: chart}, data: {colour: '{{ .Values.colour }}'}}",
	})
	const destination = " --dest-server=https://kubernetes.default.svc --dest-namespace=@NS@"
	create := "app create web --repo=" + repo.URL() + " --path=web --label=team=shop" + destination
	c.run(create, "created")
	c.run(create, "unchanged")
	c.fails(create+" --revision=main", "upsert")
	c.run(create+" --revision=main --upsert", "updated")
	c.fails("app create broken --repo="+repo.URL()+" --path=absent"+destination, "InvalidArgument", "absent")
	c.fails("app get absent", "PermissionDenied")
	c.run("app get web --refresh", `Sync Status:\s+OutOfSync`, `Deployment\s+@NS@\s+web\s+OutOfSync\s+Missing`)
	c.run("app list --selector=team=shop", `argocd/web\s`)
	c.run("app list --project=none", "!web")
	c.exits(1, "app diff web", "apps/Deployment @NS@/web", "first")
	c.run("app sync web --dry-run", `Phase:\s+Succeeded`, "OutOfSync")
	c.run("app sync web", `Phase:\s+Succeeded`, `Sync Status:\s+Synced`)
	c.run("app wait web --health --sync --operation", `Health Status:\s+Healthy`, `Deployment\s+@NS@\s+web\s+Synced\s+Healthy`)
	c.run("app diff web", `^$`)
	c.run("app get web --output=tree", `Deployment/web`, `ReplicaSet/web-`, `Pod/web-`)
	c.run("app resources web", `Deployment\s+@NS@\s+web`)
	c.run("app manifests web", "tracking-id: web:", `password: \+{8}`)
	c.run("app manifests web --source=live", "resourceVersion", `password: \+{8}`)
	c.run("app get-resource web --kind=ConfigMap --resource-name=a --output=yaml", "first")

	second := c.push(repo, Files{"web/a.yaml": configMap("a", "second")})
	c.exits(1, "app diff web --revision="+second, "first", "second", "!Deployment", "!Secret")
	c.run("app manifests web --revision="+second, "second")
	c.exits(1, "app diff web --hard-refresh", "second", "!Deployment")
	c.exits(1, "app diff web --server-side-diff", "second", "!Deployment")
	c.run("app sync web --resource=:ConfigMap:a", `Phase:\s+Succeeded`)
	c.run("app sync --selector=team=shop --prune", `Phase:\s+Succeeded`)
	c.run("app history web", `0\s.*main \(`, `1\s.*`+second[:7])
	c.run("app rollback web 0", `Phase:\s+Succeeded`)
	c.expect(value("a", "first"))

	c.write("local/web/a.yaml", configMap("a", "local"))
	c.write("local/web/web.yaml", deployment)
	c.exits(1, "app diff web --local=local/web", "local", "!Deployment")
	// The CLI cannot stream an upload through grpc-web.
	if !slices.Contains(c.flags, "--grpc-web") {
		c.exits(1, "app diff web --local=local --server-side-generate", "local", "!Deployment")
	}
	c.run("app sync web --local=local/web --resource=:ConfigMap:a", `Phase:\s+Succeeded`)
	c.expect(value("a", "local"))

	c.run("app actions list web --kind=Deployment", `Deployment\s+web\s+restart`)
	c.run("app actions run web restart --kind=Deployment")
	c.run("app manifests web --source=live", "restartedAt")
	c.run(`app patch-resource web --kind=ConfigMap --resource-name=a --patch={"data":{"more":"patched"}}`, "patched")
	c.run("app delete-resource web --kind=ConfigMap --resource-name=a", "deleted")
	c.run("app set web --sync-policy=automated --auto-prune --self-heal")
	c.run("app get web", `Automated \(Prune\)`)
	c.run(`app patch web --type=merge --patch={"spec":{"revisionHistoryLimit":3}}`, "revisionHistoryLimit: 3")
	c.run("app delete web --yes --wait", "deleted")
	c.expect(`{apps: {web: absent}, absent: [{kind: deployment, name: web}]}`)

	c.write("app.yaml", `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: chart}, spec: {project: default,
  destination: {name: in-cluster, namespace: "@NS@"}, source: {repoURL: "`+repo.URL()+`", path: chart, helm: {valuesObject: {colour: green}}}}}`)
	c.run("app create --file=app.yaml", "created")
	c.run("app manifests chart", "colour: green")
	c.run("app set chart --parameter=colour=blue")
	c.run("app get chart --show-params", `colour\s+blue`)
	c.run("app sync chart --async")
	c.run("app wait chart --operation --sync", `Phase:\s+Succeeded`)
	c.fails("app terminate-op chart", "(?i)no operation")
	c.run("app unset chart --parameter=colour")
	c.run("app delete chart --yes --cascade=false", "deleted")
	c.expect(`{apps: {chart: absent}, objects: [{kind: configmap, name: chart, has: {data: {colour: blue}}}]}`)
}

func (c *cli) logs() { // API-31
	node := c.deployTalker()
	for _, line := range []string{"one", "two", "three"} {
		node.Log("a", time.Now(), line)
	}
	c.run("app logs talker", `^one\ntwo\nthree\n$`)
	c.run("app logs talker --kind=Pod --name=a --container=main --tail=2 --filter=tw", `^two\n$`)
	c.run("app delete talker --yes --cascade=false --wait", "deleted")
}

func (c *cli) sets() { // API-34
	set := c.writeSet()
	c.run("appset generate set.yaml", "east-gold", "west-gold")
	c.run("appset create set.yaml --dry-run --output=yaml", "name: east-gold")
	c.run("appset list", "!fleet")
	c.run("appset create set.yaml", "created")
	c.run("appset create set.yaml", "unchanged")
	c.write("set.yaml", strings.Replace(set, "gold", "silver", 1))
	c.fails("appset create set.yaml", "upsert")
	c.run("appset create set.yaml --upsert", "updated")
	c.run("appset get fleet --output=yaml", "tier: silver")
	c.run("appset list", `argocd/fleet\s+default`)
	c.run("appset delete fleet --yes --wait", "deleted")
	c.run("appset list", "!fleet")
}
