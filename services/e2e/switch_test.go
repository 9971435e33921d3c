package e2e

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/notifications-engine/pkg/triggers"
	"golang.org/x/crypto/bcrypt"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/deploy/crds"
	"github.com/kedge-cd/kedge/internal/migrate"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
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

// notifiedByArgoCD is the record of a message about a sync, with the condition's name as Argo CD's library spells it.
func (e *Env) notifiedByArgoCD(revision string) string {
	service := need(triggers.NewService(map[string][]triggers.Condition{"on-synced": {{When: whenSynced}}}))(e)
	results := need(service.Run("on-synced", map[string]any{"app": map[string]any{"status": map[string]any{}}}))(e)
	return annotated("notified.notifications.argoproj.io", asJSON(map[string]int{revision + ":on-synced:" + results[0].Key + ":receiver:": 1577836800}))
}

// No Argo CD runs here: TestStockSwitch plays the same steps with one.
func TestTheSwitchFromAnArgoCDThatManagesItself(t *testing.T) {
	e := own(t, Options{OwnCluster: true, Stopped: true})
	h := newHandover(e)
	password := need(bcrypt.GenerateFromPassword([]byte("password"), bcrypt.MinCost))(e)
	const home, here = `metadata: {namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}`, `metadata: {namespace: default}`
	self := childApp("argocd", "argocd", healing, `spec: {destination: {namespace: argocd}}`)
	argo := []string{
		deployment("argocd-application-controller", home, `{kind: StatefulSet, spec: {serviceName: argocd, replicas: 2}}`),
		deployment("argocd-applicationset-controller", home, `spec: {replicas: null}`),
		deployment("argocd-notifications-controller", home, `spec: {replicas: null}`),
		deployment("argocd-server", home, `spec: {template: {spec: {serviceAccountName: argocd-server}}}`),
		object("v1", "ServiceAccount", "argocd-server", home, []string{annotated("azure.workload.identity/client-id", "abc")}),
		object("v1", "Service", "argocd-server", home, []string{`spec: {type: LoadBalancer, loadBalancerSourceRanges: [192.0.2.0/24],
			selector: {app.kubernetes.io/name: argocd-server, app: argocd}, ports: [{name: https, port: 443, targetPort: 8080}]}`}),
		object("v1", "Service", "argocd-applicationset-controller", home, []string{`spec: {ports: [{name: webhook, port: 7000}, {name: metrics, port: 8080}]}`}),
		object("v1", "ConfigMap", "argocd-cm", argoSettings, []string{home}),
		object("v1", "ConfigMap", "argocd-rbac-cm", argoPolicy, []string{home}),
		object("v1", "ConfigMap", "argocd-notifications-cm", h.notifications(), []string{home}),
		object("v1", "Secret", "argocd-secret", `stringData: {server.secretkey: signing-key, admin.password: "`+string(password)+`", admin.passwordMtime: "2020-01-01T00:00:00Z",
			webhook.github.secret: `+webhookSecret+`, accounts.robot.tokens: '[{"id": "key", "iat": 1}]'}`, []string{home}),
		manifest(anyProject("default"), `{spec: {clusterResourceWhitelist: [{group: "*", kind: "*"}],
			roles: [{name: ci, policies: ["p, proj:default:ci, applications, get, default/*, allow"], jwtTokens: [{id: role, iat: 1}]}]}}`),
		manifest(string(need(fs.ReadFile(crds.Files, "argoproj.io_applications.yaml"))(e))),
	}
	h.keepManifests(documents(argo...))
	web := func(value string) []string {
		return []string{deployment("web", here), configMap("settings", value, here), object("v1", "Secret", "login", `stringData: {password: from-git}`, []string{here})}
	}
	revision := e.Push(h.repo, githost.Change{NoWebhook: true, Write: Files{
		"argocd/argocd.yaml": documents(argo...), "argocd/app.yaml": self, "web/a.yaml": documents(web("git")...), "clients/alder/README": "",
	}})
	e.syncedByArgoCD("argocd", h.repo, revision, append(argo, self)...)
	e.Kubectl("patch", "appproject/default", "--namespace=argocd", "--type=merge", `--patch={"status": {"jwtTokensByRole": {"ci": {"items": [{"id": "role", "iat": 1}]}}}}`)
	// No cloud gives the Service an address, without which it is not healthy.
	e.Kubectl("patch", "service/argocd-server", "--namespace=argocd", "--subresource=status", `--patch={"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}}`)
	e.CreateApp("web", h.repo, "web", healing, subscriber, e.notifiedByArgoCD(revision))
	e.syncedByArgoCD("web", h.repo, revision, web("git")...)
	for kind, claim := range map[string][2]string{"session": {"admin:login", "session"}, "API key": {"robot:apiKey", "key"}, "project token": {"proj:default:ci", "role"}} {
		claims := api.Session("")
		claims.Subject, claims.ID = claim[0], claim[1]
		h.tokens[kind] = e.API().Sign(t, claims)
	}

	// The check finds what would sync, and writes nothing.
	e.drift("settings", "by hand")
	e.Kubectl("patch", "secret", "login", `--patch={"stringData": {"password": "by-hand"}}`)
	e.Apply(appSet("clients", `{git: {repoURL: "@GIT@/r.git", revision: main, directories: [{path: "clients/*"}]}}`, `spec: {template: {metadata: {name: "{{path.basename}}"}}}`))
	versions := func() string {
		return e.Kubectl("get", "configmaps,secrets,applications,applicationsets,appprojects", "--all-namespaces", "--output=custom-columns=NAME:.metadata.name,VERSION:.metadata.resourceVersion",
			"--field-selector=metadata.namespace!=kube-system,metadata.name!=kube-root-ca.crt")
	}
	before, report := versions(), h.check(1)
	syncs := slices.DeleteFunc(report.Findings, func(f migrate.Finding) bool { return f.Level == migrate.Differs })
	if text := fmt.Sprint(syncs); len(syncs) != 2 || strings.Contains(text, "from-git") || strings.Contains(text, base64.RawStdEncoding.EncodeToString([]byte("from-git"))) {
		t.Errorf("it found %+v", syncs)
	}
	if after := versions(); after != before {
		t.Errorf("it wrote something. Before:\n%s\nafter:\n%s", before, after)
	}
	e.mentions(fmt.Sprint(syncs, report.SelfManaging), "syncs Application web", "2 to apply", "-  value: by hand", "+  value: git", "password: ++++",
		"syncs ApplicationSet clients", "alder would be created", "[argocd]")
	e.Kubectl("delete", "applicationset/clients", "--namespace=argocd")
	e.syncedByArgoCD("web", h.repo, revision, web("git")...)
	report = h.check(0)

	replicas := func(want string) {
		t.Helper()
		if got := e.Kubectl("get", "statefulset/argocd-application-controller", "deployment/argocd-applicationset-controller", "deployment/argocd-notifications-controller",
			"deployment/argocd-server", "--namespace=argocd", "--output=jsonpath={.items[*].spec.replicas}"); got != want {
			t.Errorf("Argo CD's workloads have the replicas %s, want %s", got, want)
		}
	}
	uid := e.Get("customresourcedefinition", "applications.argoproj.io").GetUID()
	h.perform("The switch", report.Steps, map[string]func(migrate.Step){
		"after install": func(migrate.Step) {
			// No container runs here, so these stand in for the chart's Pods.
			e.Start()
			e.Start(e.Notifications)
			e.refresh("web")
			e.Stays(moment, `{apps: {web: Synced/Healthy}, `+routedTo("argocd-server")+`}`)
			replicas("0 0 0 1")
		},
		"before replace": func(step migrate.Step) {
			// As careless as can be: the settings, the project and the CRD go from Git too.
			e.Push(h.repo, githost.Change{From: h.clone, Delete: []string{"argocd/argocd.yaml"}, Write: Files{"argocd/app.yaml": changed(self, step)}})
		},
	})
	const kept = `{kind: configmap, namespace: argocd, name: argocd-cm, has: {data: {url: "https://kedge.invalid"}}},
  {kind: secret, namespace: argocd, name: argocd-secret, has: {data: {server.secretkey: c2lnbmluZy1rZXk=}}},
  {kind: serviceaccount, namespace: argocd, name: argocd-server, has: {metadata: {annotations: {azure.workload.identity/client-id: abc}}}},
  {kind: service, namespace: argocd, name: argocd-server, has: {spec: {loadBalancerSourceRanges: [192.0.2.0/24]}}}`
	e.Expect(`{apps: {argocd: Synced/Healthy, web: Synced/Healthy}, objects: [` + kept + `],
absent: [{kind: statefulset, namespace: argocd, name: argocd-application-controller}, {kind: deployment, namespace: argocd, name: argocd-server}]}`)
	e.Expect(routedTo("kedge-api-server"))
	if written := e.written(); len(written) > 0 || e.Get("customresourcedefinition", "applications.argoproj.io").GetUID() != uid {
		t.Errorf("the CRD is another, or Kedge did %q", written)
	}
	e.mentions(e.Kubectl("get", "application/argocd", "--namespace=argocd", "--output=jsonpath={.status.resources[*].name}"), "applicationsets.argoproj.io", "argocd-gpg-keys-cm")

	// Tokens, the webhook's secret and what has been notified all still count.
	h.signedIn(e.API())
	h.probe("first")
	next := e.Commit(h.repo, Files{"web/a.yaml": documents(web("next")...)})
	e.Expect(value("settings", "next"))
	if told := h.told(next); !slices.Equal(told, []string{"first", next}) {
		t.Errorf("the receiver got %q", told)
	}

	h.perform("The way back", report.WayBack, map[string]func(migrate.Step){
		"after stop": func(migrate.Step) {
			e.Stop(e.Controller)
			e.Stop(e.AppSetController)
			e.Stop(e.Notifications)
		},
	})
	replicas("2 1 1 1")
	e.Expect(routedTo("argocd-server"))
	e.Expect(`{absent: [{kind: deployment, namespace: argocd, name: kedge-application-controller}], objects: [` + kept + `,
  {kind: application, name: argocd, has: {metadata: {annotations: {argocd.argoproj.io/skip-reconcile: null}}, spec: {source: {path: argocd}, sources: null}}}]}`)
}
