package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/deploy"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/api"
)

func try(t *testing.T, namespace, text string) (Manifests, error) {
	t.Helper()
	values := map[string]any{}
	check(t, yaml.Unmarshal([]byte(text), &values))
	return Render(deploy.Chart(), namespace, values)
}

func render(t *testing.T, values string) Manifests {
	t.Helper()
	manifests, err := try(t, "cd", values)
	check(t, err)
	return manifests
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func everything(t *testing.T) string {
	values, err := os.ReadFile("testdata/everything.yaml")
	check(t, err)
	return string(values)
}

func highlyAvailable(t *testing.T) string {
	values, err := os.ReadFile("../../deploy/values-ha.yaml")
	check(t, err)
	return string(values)
}

func ofKind[T any](t *testing.T, manifests Manifests, kind string) (objects []T) {
	for _, object := range manifests {
		if object.GetKind() == kind {
			var typed T
			check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed))
			objects = append(objects, typed)
		}
	}
	return objects
}

func TestValuesReachTheirObjects(t *testing.T) {
	// An object's JSON holds each text, or lacks one that starts with "!". With no texts, the object is absent.
	for values, objects := range map[string]map[string][]string{
		"": {
			"Secret argocd-secret": {`!"data"`}, "ConfigMap argocd-cm": {`!"data"`, `part-of":"argocd"`}, "Application root": nil,
			"Deployment kedge-application-controller": {"!kedge-internal"}, "Role kedge-repo-server": nil, "ClusterRole kedge-dex-cd": nil,
			"Deployment kedge-repo-server":    {`"automountServiceAccountToken":false`, "kedge-internal", "!ca.key"},
			"ClusterRole kedge-api-server-cd": {"!pods/exec", "!impersonate", "!argoproj.io"},
		},
		everything(t): {
			"ConfigMap argocd-cm": {
				`"url":"https://cd.example.test/cd"`, `"exec.enabled":"true"`, `"2000000"`, `"- apiGroups:\n  - cilium.io`, "!removed",
				`"\"{{ not a template }}\"\r\n---\n# é"`,
			},
			"Ingress argocd-server":              {`"path":"/cd"`, `"number":80`, "cd-tls"},
			"HTTPRoute argocd-server":            {`"value":"/cd"`, `"port":80`},
			"Service argocd-server":              {"LoadBalancer", "!metrics"},
			"Service argocd-server-metrics":      {"!LoadBalancer"},
			"ServiceAccount ours":                nil,
			"RoleBinding kedge-api-server":       {`"name":"ours"`},
			"ClusterRole kedge-api-server-cd":    {"pods/exec", "impersonate", "applications"},
			"Deployment kedge-repo-server":       {`identity/use":"true"`, `"argocd-repo-server"`, "plugin-sops", "!--plugin-require", `kedge:1.10"`, `"replicas":2`, "1Gi"},
			"Deployment kedge-api-server":        {"!identity/use", `"pool":"system"`, "HTTPS_PROXY"},
			"Application root":                   {`"automated":{"prune":false,"selfHeal":true}`, `"project":"root"`},
			"AppProject root":                    {`"sourceRepos":["https://git.example.test/ops.git"]`},
			"Secret repo-root":                   {`"useAzureWorkloadIdentity":"dHJ1ZQ=="`, `secret-type":"repository"`, `"url":`},
			"PrometheusRule kedge":               {`"groups":`},
			"ConfigMap kedge-dashboard":          {"panels", "grafana_dashboard"},
			"ServiceMonitor kedge":               {`"honorLabels":false`, `"release":"prometheus"`},
			"NetworkPolicy kedge-dex":            {"kedge-api-server"},
			"ClusterRole kedge-notifications-cd": {"applications"},
		},
		"{dex: {enabled: false}, notifications: {enabled: false}, redis: {enabled: false}, tls: false, settings: {create: false}}": {
			"Deployment kedge-dex": nil, "Role kedge-notifications": nil, "Service kedge-redis": nil, "ConfigMap argocd-cm": nil,
			"Deployment kedge-api-server":             {`"--redis="`, "--plaintext", "!dex", "!kedge-internal", "!REDIS"},
			"Deployment kedge-application-controller": {"!initContainers"},
			"NetworkPolicy kedge-repo-server":         {"!notifications"},
		},
		"redis: {enabled: false, external: {address: 'a:1,b:1', sentinelMaster: m, db: 2, existingSecret: ours, tlsSecret: pki, clientCertificate: true}}": {
			"Deployment kedge-api-server":    {"--redis=a:1,b:1", "--redis-sentinel-master=m", "--redis-db=2", "--redis-ca-file", "--redis-key-file", `"secretName":"pki"`, "sentinel_auth"},
			"Deployment kedge-notifications": {"!pki"},
		},
		highlyAvailable(t): {
			"Deployment kedge-application-controller": {
				`"replicas":3`, "!Recreate", "topology.kubernetes.io/zone", "REDIS_SENTINEL_PASSWORD", "--redis-sentinel-master=kedge",
				"--redis=kedge-redis-0.cd.svc:26379,kedge-redis-1.cd.svc:26379,kedge-redis-2.cd.svc:26379",
			},
			"StatefulSet kedge-redis":                          {`"kedge-redis-0.cd.svc:6379:26379 kedge-redis-1`, `"name":"sentinel"`, "allkeys-lru", "kubernetes.io/hostname"},
			"Service kedge-redis-2":                            {`pod-name":"kedge-redis-2"`, "26379"},
			"ConfigMap kedge-redis-node":                       {"sentinel monitor"},
			"NetworkPolicy kedge-redis":                        {"26379", `"egress"`, `"port":53`},
			"NetworkPolicy kedge-application-controller":       {`"from":[{"podSelector":{"matchLabels":{"app.kubernetes.io/name":"kedge-api-server","app.kubernetes.io/part-of":"kedge"}}},{"podSelector":{"matchLabels":{"app.kubernetes.io/name":"kedge-application-controller"`},
			"PodDisruptionBudget kedge-application-controller": {`"maxUnavailable":1`}, "PodDisruptionBudget kedge-redis": {`"maxUnavailable":1`},
			"PodDisruptionBudget kedge-dex": nil, "Deployment kedge-redis": nil, "Service kedge-redis": nil, "Deployment kedge-dex": {"!topologySpread"},
		},
		"redis: {enabled: false, external: {address: 'cache:6380', existingSecret: ours}}": {
			"Deployment kedge-repo-server": {"--redis=cache:6380", `{"key":"auth","name":"ours"}`, "REDIS_USERNAME"},
		},
	} {
		manifests := render(t, values)
		for name, texts := range objects {
			i := slices.IndexFunc(manifests, func(o *unstructured.Unstructured) bool { return o.GetKind()+" "+o.GetName() == name })
			if (i >= 0) != (texts != nil) {
				t.Errorf("with %.60q, %s exists: %t", values, name, i >= 0)
				continue
			}
			for _, text := range texts {
				got, _ := json.Marshal(manifests[i])
				if sought, banned := strings.CutPrefix(text, "!"); strings.Contains(string(got), sought) == banned {
					t.Errorf("%s is %.3000s, want %s", name, got, text)
				}
			}
		}
	}
}

func TestWrongValuesAreNamed(t *testing.T) {
	for values, want := range map[string]string{
		"apiServer: {replica: 2}": "replica",
		"ingres: {enabled: true}": "ingres",
		"image: {tag: 1.10}":      "tag",
		"redis: {replicas: 2}":    "replicas",
		"redis: {enabled: false, external: {clientCertificate: true}}": "tlsSecret",
		"redis: {maxMemory: 256Mi}":                                    "maxMemory",
		"settings: {cm: {'a b': c}}":                                   "a b",
		"repoServer: {plugins: {a: {image: b}}}":                       "spec",
		"root: {enabled: true}":                                        "root.source.repoURL",
		"ingress: {enabled: true}":                                     "ingress.host",
		"httpRoute: {enabled: true, host: a.test}":                     "httpRoute.parentRefs",
	} {
		if _, err := try(t, "cd", values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", values, err)
		}
	}
	if _, err := try(t, "My CD", ""); err == nil || !strings.Contains(err.Error(), "cannot name a namespace") {
		t.Errorf("a wrong namespace gives %v", err)
	}
}

// A random value would keep an installation that manages itself out of sync.
func TestRendersAreEqual(t *testing.T) {
	first, _ := render(t, everything(t)).YAML()
	second, _ := render(t, everything(t)).YAML()
	if len(first) == 0 || !bytes.Equal(first, second) {
		t.Error("two renders differ")
	}
}

func TestOnlyTheAPIAndMetricsAreOpen(t *testing.T) {
	manifests := render(t, "")
	policies := ofKind[networkingv1.NetworkPolicy](t, manifests, "NetworkPolicy")
	for _, deployment := range ofKind[appsv1.Deployment](t, manifests, "Deployment") {
		pod := deployment.Spec.Template
		for _, port := range pod.Spec.Containers[0].Ports {
			if open := sandbox.Admits(policies, nil, pod.Labels, port.ContainerPort); open != (port.Name == "api" || port.Name == "metrics") {
				t.Errorf("the port %s of %s is open to any Pod: %t", port.Name, deployment.Name, open)
			}
		}
	}
}

func TestKubernetesAdmitsEveryOption(t *testing.T) {
	cluster := sandbox.TestCluster(t, nil)
	// YAML would read this name as a number.
	manifests, err := try(t, "123", everything(t))
	check(t, err)
	manifests[0].SetLabels(map[string]string{"pod-security.kubernetes.io/enforce": "restricted"})
	manifests = slices.DeleteFunc(manifests, func(o *unstructured.Unstructured) bool {
		return slices.Contains([]string{"gateway.networking.k8s.io", "monitoring.coreos.com"}, o.GroupVersionKind().Group)
	})
	check(t, manifests.Apply(t.Context(), cluster.Dynamic, func(string) {}))
	replicated, err := try(t, "ha", highlyAvailable(t))
	check(t, err)
	check(t, replicated.Apply(t.Context(), cluster.Dynamic, func(string) {}))
	existing, err := Inspect(t.Context(), cluster.Dynamic, "ha")
	check(t, err)
	values, err := existing.Values()
	check(t, err)
	upgrade, err := Render(deploy.Chart(), "ha", values)
	check(t, err)
	if len(ofKind[appsv1.Deployment](t, upgrade, "StatefulSet")) != 1 || !slices.ContainsFunc(ofKind[appsv1.Deployment](t, upgrade, "Deployment"),
		func(d appsv1.Deployment) bool { return d.Name == controller && *d.Spec.Replicas == 3 }) {
		t.Error("an upgrade would undo high availability")
	}
	// The fields that this reads are a StatefulSet's too.
	for _, deployment := range slices.Concat(ofKind[appsv1.Deployment](t, manifests, "Deployment"), ofKind[appsv1.Deployment](t, replicated, "StatefulSet")) {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: deployment.Name}, Spec: deployment.Spec.Template.Spec}
		_, err := cluster.Client.CoreV1().Pods("123").Create(t.Context(), pod, metav1.CreateOptions{})
		check(t, err)
		for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			if !*c.SecurityContext.ReadOnlyRootFilesystem || c.Resources.Requests.Cpu().IsZero() || c.Resources.Limits.Memory().IsZero() {
				t.Errorf("%s of %s can write to its image, or lacks resources", c.Name, deployment.Name)
			}
		}
	}

	// This also shows that the tests of an installation would see a refusal.
	issued, err := cluster.Client.CoreV1().ServiceAccounts("123").CreateToken(t.Context(), "argocd-repo-server", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	check(t, err)
	config := rest.AnonymousClientConfig(cluster.Config)
	config.BearerToken = issued.Status.Token
	if _, err := kubernetes.NewForConfigOrDie(config).CoreV1().Secrets("123").List(t.Context(), metav1.ListOptions{}); !apierrors.IsForbidden(err) {
		t.Fatalf("the repo server lists Secrets: %v", err)
	}
	api.Eventually(t, "the refusal is recorded", func() bool {
		refused, _ := cluster.Forbidden()
		return slices.Equal(refused, []string{"system:serviceaccount:123:argocd-repo-server may not list /api/v1/namespaces/123/secrets"})
	})
}

func TestImageValues(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for reference, want := range map[string]string{
		"kedge:1":                         "map[digest: repository:kedge tag:1]",
		"localhost:5000/kedge":            "map[digest: repository:localhost:5000/kedge tag:latest]",
		"r.test/team/kedge:1.2@" + digest: "map[digest:" + digest + " repository:r.test/team/kedge tag:1.2]",
		"Not an image":                    "map[]",
	} {
		if got, err := ImageValues(reference); fmt.Sprint(got) != want || (err != nil) != (got == nil) {
			t.Errorf("%s gives %v, %v", reference, got, err)
		}
	}
}
