package migrate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/generate"
	"github.com/kedge-cd/kedge/internal/inventory"
)

// inspected checks objects that are given as "KIND NAME FIELDS", with the fields in YAML.
func inspected(t *testing.T, lines ...string) *checker {
	t.Helper()
	in := &inventory.Inventory{Namespace: "argocd"}
	var workloads, accounts, services []*inventory.Object
	for _, line := range lines {
		parts := strings.SplitN(line, " ", 3)
		o := &inventory.Object{}
		if err := yaml.Unmarshal([]byte("{"+parts[2]+"}"), &o.Object); err != nil {
			t.Fatal(err)
		}
		o.SetKind(parts[0])
		o.SetName(parts[1])
		o.SetNamespace("argocd")
		if parts[1] == "argocd-cm" {
			o.SetLabels(map[string]string{"app.kubernetes.io/part-of": "argocd"})
		}
		list := map[string]*[]*inventory.Object{
			"ConfigMap": &in.ConfigMaps, "Secret": &in.Secrets, "AppProject": &in.Projects, "Application": &in.Applications,
			"ApplicationSet": &in.Sets, "Deployment": &workloads, "StatefulSet": &workloads, "ServiceAccount": &accounts, "Service": &services,
		}[parts[0]]
		*list = append(*list, o)
	}
	c := newChecker(in, workloads)
	c.accounts, c.services = accounts, services
	c.inspect(&rest.Config{Host: "https://127.0.0.1:1"})
	return c
}

func TestFindings(t *testing.T) {
	const (
		parent = `Application root status: {resources: [{group: argoproj.io, kind: Application, name: db}, {group: argoproj.io, kind: Application, name: web, syncWave: 1}]}`
		rolled = `ApplicationSet fleet spec: {strategy: {type: RollingSync}}`
		exotic = `Application db status: {resources: [{group: apps.3scale.net, kind: APIManager}, {group: apps, kind: Deployment}, {group: cert-manager.io, kind: Certificate}]}`
	)
	for _, c := range []struct{ objects, want []string }{
		{[]string{`Application web spec: {source: {repoURL: "git@code.invalid:a/b", path: web}}`, `ConfigMap argocd-cm data: {url: "https://kedge.invalid"}`}, nil},
		{[]string{`ConfigMap argocd-cm data: {dex.config: "connectors: []"}`}, []string{"differs ConfigMap argocd-cm: dex.config|sign in once more"}},
		{[]string{parent}, []string{"differs Application root: its waves start to count|healthy: db"}},
		{[]string{parent, `ConfigMap argocd-cm data: {resource.customizations.health.argoproj.io_Application: "return {}"}`}, nil},
		{[]string{rolled}, []string{"differs ApplicationSet fleet: its RollingSync strategy starts to count"}},
		{[]string{rolled, `ConfigMap argocd-cmd-params-cm data: {applicationsetcontroller.enable.progressive.syncs: "true"}`}, nil},
		{
			[]string{`ApplicationSet a spec: {template: {metadata: {annotations: {argocd.argoproj.io/sync-wave: "1"}}}, generators: [{matrix: {generators: [{scmProvider: {awsCodeCommit: {}}}]}}]}`},
			[]string{"differs ApplicationSet a: its Applications' sync-wave", "unsupported ApplicationSet a: it lists AWS CodeCommit"},
		},
		{[]string{exotic}, []string{"differs Kind APIManager.apps.3scale.net: Kedge has no health check|in: db"}},
		{[]string{exotic, `ConfigMap argocd-cm data: {resource.customizations.health.apps.3scale.net_APIManager: "return {}"}`}, nil},
		{
			[]string{`Application a spec: {sourceHydrator: {}, source: {helm: {valueFiles: ["secrets://v.yaml"]}}}, status: {sourceType: Plugin}`},
			[]string{"unsupported Application a: it has a sourceHydrator", "unsupported Application a: a config management plugin", "unsupported Application a: |secrets://"},
		},
		{
			[]string{`Application a spec: {syncPolicy: {automated: {}}}, status: {operationState: {phase: Failed, operation: {initiatedBy: {automated: true}}}}`},
			[]string{"differs Application a: its automatic sync has failed"},
		},
		{
			[]string{`ConfigMap argocd-cm data: {extension.config: x, resource.exclusions: "[", kustomize.buildOptions: --enable-alpha-plugins}`},
			[]string{"unsupported ConfigMap argocd-cm: extension.config", "unsupported ConfigMap argocd-cm: kustomize.buildOptions", "unsupported ConfigMap argocd-cm: |resource.exclusions"},
		},
		{[]string{`ConfigMap argocd-cmd-params-cm data: {controller.status.processors: "20", server.insecure: "true"}`}, []string{"differs ConfigMap argocd-cmd-params-cm: controller.status.processors"}},
		{[]string{`ConfigMap argocd-rbac-cm data: {policy.csv: "p, role:a, applications, get, */*, maybe"}`}, []string{"unsupported ConfigMap argocd-rbac-cm: |maybe"}},
		{
			[]string{`Application a metadata: {annotations: {notifications.argoproj.io/subscribe.on-deployed.slack: x}}`, `ConfigMap argocd-notifications-cm data: {config.yaml: x}`},
			[]string{"unsupported ConfigMap argocd-notifications-cm: config.yaml", "differs ConfigMap argocd-notifications-cm: on-deployed is not defined here"},
		},
		{
			[]string{`Deployment cd-repos spec: {template: {spec: {containers: [{args: [/usr/local/bin/argocd-repo-server, --port=8081], env: [{name: ARGOCD_EXEC_TIMEOUT, value: 5m}]},
				{name: sops, command: [/var/run/argocd/argocd-cmp-server]}]}}}`},
			[]string{"unsupported Deployment cd-repos: the plugin's sidecar sops", "differs Deployment cd-repos: |Kedge: ARGOCD_EXEC_TIMEOUT."},
		},
		{
			[]string{`StatefulSet argocd-application-controller metadata: {ownerReferences: [{kind: ArgoCD, name: main, controller: true}]}`},
			[]string{"unsupported StatefulSet argocd-application-controller: the ArgoCD main manages it"},
		},
		{[]string{`Deployment argocd-server spec: {}`, `Service argocd-server spec: {ports: [{port: 443}, {port: 8443}]}`}, []string{"unsupported Service argocd-server: it has the port 8443"}},
	} {
		findings := inspected(t, c.objects...).report.Findings
		if !slices.EqualFunc(findings, c.want, func(f Finding, want string) bool {
			start, part, _ := strings.Cut(want, "|")
			line := fmt.Sprintf("%s %s: %s", f.Level, f.Subject, f.Message)
			return strings.HasPrefix(line, start) && strings.Contains(line, part)
		}) {
			t.Errorf("%s\ngives %+v\nwant %q", c.objects, findings, c.want)
		}
	}
}

func TestTheSwitchOfAChartThatManagesItself(t *testing.T) {
	objects := []string{
		`StatefulSet cd-argocd-application-controller spec: {template: {spec: {serviceAccountName: cd, containers: [{args: [/usr/local/bin/argocd-application-controller]}]}}}`,
		`ServiceAccount cd metadata: {annotations: {azure.workload.identity/client-id: abc, meta.helm.sh/release-name: cd}}`,
		`ConfigMap argocd-tls-certs-cm data: {from-git: a, by-hand: b}, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data": {"from-git": "a"}}'}}`,
		`Application root spec: {destination: {name: in-cluster}}, status: {resources: [{group: argoproj.io, kind: Application, namespace: argocd, name: cd}]}`,
		`Application elsewhere spec: {destination: {name: east}}, status: {resources: [{kind: StatefulSet, namespace: argocd, name: cd-argocd-application-controller}]}`,
	}
	if text := inspected(t, objects...).report.Text(); strings.Contains(text, "manages itself") || !strings.Contains(text, "Never use helm uninstall") {
		t.Errorf("with no Application of its own:\n%s", text)
	}
	report := inspected(t, append(objects, `Application cd spec: {destination: {name: in-cluster}, sources: [
		{repoURL: "https://charts.invalid", chart: argo-cd}, {repoURL: "https://code.invalid/r", targetRevision: main, ref: values}]},
		status: {resources: [{kind: StatefulSet, namespace: argocd, name: cd-argocd-application-controller}, {kind: Secret, namespace: argocd, name: argocd-secret},
			{group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: applications.argoproj.io}, {kind: Service, namespace: argocd, name: cd-argocd-redis}]}`)...).report
	values, err := yaml.Marshal(report.Values)
	if err != nil {
		t.Fatal(err)
	}
	text, back, _ := strings.Cut(string(values)+report.Text(), "To go back")
	if !strings.Contains(back, "chart: argo-cd") {
		t.Errorf("the way back lacks the old source:\n%s", back)
	}
	for part, want := range map[string]bool{
		"through the Application cd.": true, "where the source of root has it": true, "scale statefulset/cd-argocd-application-controller --replicas 0": true,
		"secret/argocd-secret": true, "customresourcedefinition.apiextensions.k8s.io/applications.argoproj.io": true, "path: kedge\n    repoURL: https://code.invalid/r": true,
		"azure.workload.identity/client-id: abc": true, "from-git: a": true,
		"by-hand": false, "meta.helm.sh": false, "chart: argo-cd": false, "cd-argocd-redis": false, "elsewhere": false,
	} {
		if strings.Contains(text, part) != want {
			t.Errorf("%q should be there: %v\n%s", part, want, text)
		}
	}
}

func TestTheChartLeavesAloneWhatIsNotArgoCDs(t *testing.T) {
	report := inspected(t,
		`Deployment argocd-server spec: {}`,
		`Service argocd-server spec: {type: LoadBalancer, clusterIP: 10.0.0.1, loadBalancerSourceRanges: [192.0.2.0/24]}`,
		`Application root spec: {destination: {name: in-cluster, namespace: tools}, source: {repoURL: "https://code.invalid/r", path: all}},
			status: {resources: [{kind: Deployment, namespace: argocd, name: argocd-server}, {group: argoproj.io, kind: Application, namespace: argocd, name: base}]}`,
		`Application base spec: {destination: {name: in-cluster}}, status: {resources: [{kind: ConfigMap, namespace: argocd, name: argocd-rbac-cm},
			{group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: applications.argoproj.io}]}`).report
	values, err := yaml.Marshal(report.Values)
	if err != nil {
		t.Fatal(err)
	}
	text := report.Text() + string(values)
	for part, want := range map[string]bool{
		"create: false": true, "skipCrds: true": true, "helm:\n      namespace: argocd": true, "192.0.2.0/24": true,
		"10.0.0.1": false, "destination": false, "application.argoproj.io/base": false,
	} {
		if strings.Contains(text, part) != want {
			t.Errorf("%q should be there: %v\n%s", part, want, text)
		}
	}
}

func TestWhatASetWouldWrite(t *testing.T) {
	const spec = `project: default, destination: {name: in-cluster}, source: {path: `
	owned := func(name, path string) string {
		return `Application ` + name + ` metadata: {ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: s, controller: true, blockOwnerDeletion: true}],
			finalizers: [resources-finalizer.argocd.argoproj.io], annotations: {kedge.dev/rollout-step: "1", notified.notifications.argoproj.io: "{}"}}, spec: {` + spec + path + `}}`
	}
	for _, c := range []struct{ names, more, want string }{
		{"[{name: same}, {name: moved}, {name: gone}]", "ignoreApplicationDifferences: [{jsonPointers: [/spec/source/path]}]", ""},
		{"[{name: same}, {name: moved}, {name: new}]", "", "syncs it would create 1, update 1 and delete 1|path: moved|new would be created|gone would be deleted"},
		{"[{name: same}, {name: moved}, {name: new}]", "syncPolicy: {applicationsSync: create-only}", "syncs it would create 1, update 0 and delete 0"},
		{"[{name: same}, {name: same}, {name: No Name}]", "", "unsupported its Application same would stay"},
		{"[{name: same}]", "goTemplate: true", "unsupported Kedge cannot follow it"},
	} {
		checker := inspected(t, `AppProject default spec: {}`, owned("same", "same"), owned("moved", "old"), owned("gone", "gone"),
			`ApplicationSet s spec: {generators: [{list: {elements: `+c.names+`}}], template: {metadata: {name: "{{name}}"}, spec: {`+spec+`"{{name}}"}}}, `+c.more+`}`)
		result, err := generate.Applications(t.Context(), checker.sets[0], nil)
		checker.judgeSet(checker.sets[0], result, err)
		var got string
		for _, f := range checker.report.Findings {
			got += fmt.Sprintln(f.Level, f.Message, f.Diff)
		}
		missing := slices.ContainsFunc(strings.Split(c.want, "|"), func(part string) bool { return !strings.Contains(got, part) })
		if missing || len(checker.report.Findings) != min(len(c.want), 1) {
			t.Errorf("%s %s gives\n%swant %s", c.names, c.more, got, c.want)
		}
	}
}
