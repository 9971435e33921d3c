package e2e

import (
	"strings"
)

func testProjects(c *cli) {
	c.run("proj create team --description=Ours --src=@GIT@/* --dest=https://kubernetes.default.svc,@NS@")
	c.fails("proj create team --description=Theirs", "upsert")
	c.fails("proj set team --dest=nowhere", "write SERVER,NAMESPACE")
	// Commands that run together lose nothing of each other's.
	for _, command := range []*running{
		c.start("proj set team --orphaned-resources --allow-namespaced-resource=apps/Deployment"), c.start("proj add-destination team edge more --name"),
		c.start("proj add-source team @GIT@/more.git"), c.start("proj allow-cluster-resource team rbac.authorization.k8s.io ClusterRole view-*"),
		c.start("proj deny-namespace-resource team batch Job"), c.start("proj add-destination-service-account team * * deployer"),
	} {
		command.ends(0, "updated")
	}
	c.run("proj get team", `edge,more`, `more\.git`, `ClusterRole/view-\*`, `batch/Job`, `\*,\*,deployer`, `enabled \(warn=false\)`)
	c.run("proj add-source team @GIT@/more", "unchanged")
	c.run("proj remove-source team @GIT@/more", "updated")
	c.fails("proj remove-destination team edge other", "no such destination")
	// An empty allow list permits no kind, and an absent one every kind (SYNC-51).
	permitsNoKind := func(name string) {
		if list := c.Kubectl("get", "appproject", name, "--namespace=@CONTROL@", "--output=jsonpath={.spec.namespaceResourceWhitelist}"); list != "[]" {
			c.t.Errorf("the allow list of %s is %q", name, list)
		}
	}
	c.fails("proj deny-namespace-resource team apps StatefulSet --list=allow", "add --list deny")
	c.run("proj deny-namespace-resource team apps Deployment --list=allow")
	permitsNoKind("team")
	c.editing("s/Ours/Edited/").run("proj edit team", "updated")
	c.editing("s/description/summary/").fails("proj edit team", `unknown field "summary"; your version is in`)
	c.run("proj list", `^NAME\s+DESCRIPTION\s+DESTINATIONS\s+SOURCES`, `team\s+Edited\s+2 destinations`)

	c.write("team.yaml", strings.ReplaceAll(c.run("proj get team -o yaml"), "name: team", "name: copy"))
	c.run("proj create -f team.yaml", "'copy' stored")
	permitsNoKind("copy")

	c.run("proj windows add team --kind=deny --schedule=*␣*␣*␣*␣* --duration=1h --applications=a,b")
	c.run("proj windows enable-manual-sync team 0")
	c.run("proj windows update team 0 --duration=2h")
	c.run("proj windows list team", `0\s+Active\s+deny\s+\* \* \* \* \*\s+2h\s+a,b\s+-\s+-\s+Enabled\s+Disabled\s+UTC`)
	c.fails("proj windows delete team 1 -y", "no window")
	c.run("proj windows delete team 0 -y", "updated")
	const policies = "proj source-integrity git policies "
	c.run(policies + "add team --repo-url=* --gpg-mode=head --gpg-key=4AEE18F83AFDEB23")
	c.run(policies + "update team 0 --gpg-mode=strict --add-repo-url=!@GIT@/docs")
	c.run(policies+"list team", `0\s+strict\s+4AEE18F83AFDEB23\s+\*, !`)
	c.run(policies+"delete team 0 -y", "updated")

	c.run("proj role create team ci")
	c.run("proj role add-policy team ci -a sync -o *")
	c.run("proj role add-policy team ci -a get -o *")
	c.run("proj role remove-policy team ci -a get -o *")
	c.run("proj role add-group team ci devs")
	pipeline := c.with("KEDGE_AUTH_TOKEN=" + c.run("proj role create-token team ci --id=one --token-only"))
	c.run("proj role get team ci", `p, proj:team:ci, applications, sync, team/\*, allow`, "!applications, get", "- devs", `one\s+\d+\s+never`)
	pipeline.run("rbac can sync applications team/a", "project team")
	c.fails("proj role delete-token team ci two -y", "no token")
	c.run("proj role delete-token team ci one -y")
	pipeline.fails("proj list", "Unauthenticated")
	c.run("proj events team", "created project")
	c.run("__complete proj get te", `^team\n:4`)

	c.fails("proj delete team", "there is no terminal to ask on: add --yes to delete project team")
	c.with("ARGOCD_OPTS=--prompts-enabled=false").run("proj delete team copy", "'copy' deleted")
	c.run("proj list -o name", "!team")
}

func testRepositories(c *cli) {
	url := c.Repo("listed", Files{"chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}", "chart/values.yaml": "colour: red"}).URL()
	c.write("id", "\ufeffkey\r\n"+marker+"\r\n")
	c.run("repocreds add ssh://git@127.0.0.1:9/team --ssh-private-key-path=id", "added")
	c.run("repocreds set ssh://git@127.0.0.1:9/team --username=bot", "updated")
	c.run("repocreds list", `/team\s+bot\s+true\s+false`)
	c.run("repocreds rm ssh://git@127.0.0.1:9/team -y", "removed")
	c.fails("repo add "+url+" --username=me", "no terminal.*--password")
	c.fails("repo add " + url + "x --dry-run")
	c.run("repo add "+url+" --name=listed --username=me --password="+marker, "added")
	c.fails("repo add "+url+" --name=other", "upsert")
	c.run("repo set "+url+" --name=changed --depth=5", "updated")
	c.run("repo list --refresh=hard", `git\s+changed\s+`+url+`\s+false\s+false\s+false\s+true\s+Successful`)
	c.run("repo get "+url+" -o json", `"name": "changed"`, `"depth": 5`)
	c.run("repo refs "+url, `branch\s+main`)
	c.run("repo apps "+url, `Helm\s+chart`)
	c.run("repo describe "+url+" --path=chart", "colour")
	c.run("repo rm "+url+" -y", "removed")
	c.run("repo list -o url", "!listed")

	id := c.writeKeys()
	c.fails("cert add-tls git.test --from=known_hosts", "no certificate")
	c.fails("cert add-ssh --from=git.pem", "line 1 is not")
	c.run("cert add-tls git.test --from=git.pem", "changed: 1")
	c.run("cert add-ssh --batch --from=known_hosts", "changed: 1")
	c.run("cert list", `git.test\s+https`, `git.test\s+ssh\s+ssh-ed25519\s+SHA256:`)
	c.run("cert rm git.test --cert-type=ssh -y", "Removed git.test ssh", "!https")
	c.run("gpg add --from=key.asc", "added: 1")
	c.run("gpg get "+id, "test@kedge.invalid", "BEGIN PGP PUBLIC KEY")
	c.run("gpg rm " + id + " -y")
	c.run("gpg list", "^KEYID", "!"+id)
}

func testClusters(c *cli) {
	server := c.writeKubeconfig()
	const add = "cluster add edge --system-namespace=@NS@"
	c.fails("cluster add other", "contexts: edge")
	c.with("KEDGE_AUTH_TOKEN="+c.API().User(c.t, "guest").Token).fails(add, "PermissionDenied")
	c.expect(absent("serviceaccount", "argocd-manager"))

	c.run(add+" --label=tier=edge --namespace=@NS@", "every right in the namespaces @NS@", "added")
	may := func(namespace string) bool {
		_, err := c.TryKubectl("auth", "can-i", "create", "secrets", "--as=system:serviceaccount:@NS@:argocd-manager", "--namespace="+namespace)
		return err == nil
	}
	if !may("@NS@") || may("default") {
		c.t.Error("the account's rights are not those of its namespace")
	}
	c.run("cluster list", server+` \(1 namespaces\)\s+edge\s+\S+\s+Successful`)
	c.run(add+" --upsert", "every right in the whole cluster", "added")
	c.run("cluster set edge --label=tier=far", "updated")
	c.run("cluster rotate-auth edge", "rotated")
	c.run("cluster invalidate-cache " + server)
	c.run("cluster get edge", "tier: far", "status: Successful", "!bearerToken", "!namespaces")
	c.run("cluster rm edge -y", "removed")
	c.run("cluster list -o name", "in-cluster", "!edge")
}

func testSets(c *cli) {
	set := c.writeSet()
	c.run("appset generate set.yaml -o name", "east-gold\n.*west-gold")
	c.run("appset create set.yaml --dry-run -o yaml", "name: east-gold")
	c.run("appset list", "!fleet")
	c.run("appset create set.yaml --wait", "created")
	c.run("appset create set.yaml", "unchanged")
	c.write("set.yaml", strings.Replace(set, "gold", "silver", 1))
	c.fails("appset create set.yaml", "upsert")
	c.run("appset create set.yaml --upsert --wait", "updated")
	c.run("appset resources fleet", "east-silver")
	c.run("app tree east-silver", `fleet \(ApplicationSet\).*\n└─@CONTROL@/east-silver`)
	c.run("appset get fleet", `ResourcesUpToDate\s+True`)
	c.run("appset list", `@CONTROL@/fleet\s+default\s+Manual`)
	c.fails("app create -f set.yaml", `ApplicationSet "fleet" .* is no Application`)
	c.fails("appset delete fleet", `add --yes to delete applicationset fleet, with [2-4] Applications`)
	c.run("appset delete fleet -y --wait", "deleted")
	c.expect(`apps: {east-silver: absent}`)

	guarded := strings.Replace(set, "{name: fleet}", `{name: guarded, annotations: {kedge.dev/deletion-guard-minimum: "2"}}`, 1)
	c.write("set.yaml", strings.Replace(guarded, "gold", "iron", 1))
	c.run("appset create set.yaml --wait", "created")
	c.fails("appset approve guarded", "no deletion")
	c.write("set.yaml", strings.Replace(guarded, "gold", "lead", 1))
	c.run("appset create set.yaml --upsert", "updated")
	c.setSays("guarded", "DeletionGuardWarning", "east-iron")
	c.fails("appset approve guarded", "east-iron, west-iron", "add --yes")
	c.run("appset approve guarded --yes", "approved")
	c.expect(`apps: {east-iron: absent, west-iron: absent}`)
}
