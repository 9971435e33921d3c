package e2e

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/redis/go-redis/v9"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/image"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/browser"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
	"github.com/kedge-cd/kedge/internal/source/oci/ocitest"
	"github.com/kedge-cd/kedge/internal/trust"
)

const chartDir = checkoutRoot + "/deploy/chart"

var programs = []string{"kedge", sandbox.RepoServer, sandbox.Controller, sandbox.AppSetController, sandbox.APIServer, sandbox.Notifications}

// The services run from the image, as their Pods say.
func TestHelmInstall(t *testing.T) {
	t.Parallel()
	in := emptyCluster(t, unpackedImage(t))
	var notified atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { notified.Store(true) }))
	defer receiver.Close()
	values := fmt.Sprintf(`
argocdNames: true
settings:
  cm: {url: "https://%s", dex.config: %q}
  notifications:
    service.webhook.receiver: {url: %q}
    template.seen: {webhook: {receiver: {method: POST, body: "{{.app.metadata.name}}"}}}
    trigger.on-seen: [{when: "app.metadata.name == 'orders'", send: [seen]}]
    subscriptions: [{recipients: [receiver], triggers: [on-seen]}]
`, in.port, sandbox.DexUsers(), receiver.URL)
	var first map[string]*corev1.Pod

	in.step(t, "one install deploys app-of-apps", func(t *testing.T, in *installed) {
		file := filepath.Join(t.TempDir(), "values.yaml")
		in.Must(os.WriteFile(file, []byte(in.Expand(values+`
root:
  enabled: true
  credential: {username: reader, password: "not-asked-for"}
  source:
    repoURL: "@GIT@/larkspur/gitops.git"
    targetRevision: main
    path: clusters/production
    directory: {recurse: true, include: "{root.yaml,*/app.yaml}"}
`)), 0o600))
		helm := must[string](t)(tools.Cache{}.Release(t.Context(), tools.Helm))
		env := []string{"HOME=" + t.TempDir(), "KUBECONFIG=" + in.Cluster.Kubeconfig}
		if out := must[string](t)(runIn(t, chartDir, env, helm, "install", "kedge", ".", "--namespace", in.Control, "--values", file)); !strings.Contains(out, "service/argocd-server 8080:443") {
			t.Errorf("the notes do not say how to reach the API:\n%s", out)
		}
		first = in.ready(nil)
		in.playAppOfApps(false)
		in.Eventually("a notification arrives", notified.Load)
	})

	in.step(t, "Redis has a password, a limit and the renders", checkRedis)

	in.step(t, "the API shows and changes live objects", func(_ *testing.T, in *installed) {
		admin, deployment := in.admin(), "?namespace=shop&resourceName=orders&group=apps&version=v1&kind=Deployment"
		in.rest(admin, "GET "+appsPath+"/orders/resource-tree", "", 200, "ReplicaSet")
		in.rest(admin, "GET "+appsPath+"/orders/manifests", "", 200, "Deployment")
		in.rest(admin, "GET "+appsPath+"/orders/events", "", 200)
		in.rest(admin, "GET "+appsPath+"/orders/resource"+deployment, "", 200, "readyReplicas")
		in.rest(admin, "POST "+appsPath+"/orders/resource/actions"+deployment, `"restart"`, 200)
		in.rest(admin, "DELETE "+appsPath+"/orders/resource?namespace=shop&resourceName=orders&version=v1&kind=Service", "", 200)
	})

	in.step(t, "renewed certificates are served with no restart", checkRenewal)

	chart := must[*githost.Repo](t)(in.Git.Create("ops/kedge"))
	in.step(t, "Kedge takes over its own chart, and no Pod is replaced", func(t *testing.T, in *installed) {
		in.Push(chart, githost.Change{From: chartDir, Write: Files{"ours.yaml": values}, NoWebhook: true})
		in.CreateApp("kedge", chart, ".", `spec: {source: {helm: {valueFiles: [ours.yaml]}}, destination: {namespace: @CONTROL@},
  syncPolicy: {automated: {prune: true, selfHeal: true}}}`)
		in.is("kedge", "Synced/Healthy")
		in.Expect(`objects: [{kind: deployment, name: kedge-application-controller, namespace: @CONTROL@,
  has: {metadata: {annotations: {argocd.argoproj.io/tracking-id: "kedge:apps/Deployment:argocd/kedge-application-controller"}}}}]`)
		if !maps.EqualFunc(first, in.ready(nil), func(a, b *corev1.Pod) bool { return a.UID == b.UID }) {
			t.Error("a Pod was replaced")
		}
	})

	in.step(t, "a commit to the chart replaces every service", func(t *testing.T, in *installed) {
		commit := in.Commit(chart, Files{
			"templates/more.yaml": configMap("more", "1"),
			"ours.yaml": values + `
  params: {controller.log.format: text, controller.status.processors: 50, server.tls.minversion: "1.3"}
apiServer: {clusterRules: []}
repoServer:
  plugins:
    stamp:
      image: registry.example.test/stamp:1
      spec:
        version: v1
        discover: {fileName: "*.stamp"}
        generate: {command: [/bin/sh, -c, 'echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: stamped}, data: {value: $ARGOCD_APP_NAME}}"']}
`})
		in.ready(func(pod *corev1.Pod) bool {
			name := pod.Labels["app.kubernetes.io/name"]
			return (pod.UID == first[name].UID) == (name == "kedge-redis")
		})
		in.Expect(fmt.Sprintf(`{apps: {kedge: Synced/Healthy, root: Synced/Healthy}, objects: [{kind: configmap, name: more, namespace: @CONTROL@},
  {kind: application, name: kedge, has: {status: {operationState: {phase: Succeeded, syncResult: {revision: %q}}}}}]}`, commit))

		in.WaitLog(in.Controller, `msg="controller.status.processors of argocd-cmd-params-cm has no effect`)
		old := in.trust()
		old.MaxVersion = tls.VersionTLS12
		if _, err := browser.New(old).Open(t.Context(), "https://"+in.port+"/healthz"); err == nil || !strings.Contains(err.Error(), "protocol version") {
			t.Errorf("TLS 1.2 gives %v", err)
		}
		in.CreateApp("stamp", in.Repo("ops/stamp", Files{"a.stamp": "-"}), ".", `spec: {syncPolicy: {automated: {}}}`)
		in.Expect(value("stamped", "stamp"))
	})

	in.step(t, "the API's Role is enough for all but live objects", checkAPIRole)
}

// unpackedImage pushes the image to a registry, pulls it, and returns the folder of its programs.
func unpackedImage(t *testing.T) string {
	t.Helper()
	bin := must[string](t)(sandbox.Build(t.Context(), programs...))
	goRoot := must[string](t)(runIn(t, ".", os.Environ(), "go", "env", "GOROOT"))
	contents := image.Contents{
		Arch: runtime.GOARCH, GoRoot: strings.TrimSpace(goRoot), Compression: gzip.NoCompression,
		Programs: []string{must[string](t)(tools.Cache{}.Dex(t.Context()))},
	}
	for _, program := range programs {
		contents.Programs = append(contents.Programs, filepath.Join(bin, program))
	}
	tag := must[name.Tag](t)(name.NewTag(ocitest.New(t).Host + "/kedge:test"))
	must[v1.Hash](t)(image.Push(t.Context(), tag, must[v1.Image](t)(image.Assemble(contents, t.TempDir()))))

	pulled := must[v1.Image](t)(remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH})))
	files := mutate.Extract(pulled)
	defer files.Close()
	root, config := untar(t, files), must[*v1.ConfigFile](t)(pulled.ConfigFile()).Config
	variables := map[string]string{}
	for _, variable := range config.Env {
		key, value, _ := strings.Cut(variable, "=")
		variables[key] = filepath.Join(root, value)
	}
	roots := must[[]byte](t)(os.ReadFile(filepath.Join(root, "etc/ssl/certs/ca-certificates.crt")))
	if !x509.NewCertPool().AppendCertsFromPEM(roots) || bytes.Count(roots, []byte("BEGIN")) < 100 {
		t.Error("the image lacks the public CAs")
	}
	if zones := must[[]byte](t)(os.ReadFile(variables["ZONEINFO"])); !bytes.Contains(zones, []byte("Europe/Oslo")) {
		t.Error("the image lacks the time zones")
	}
	if out := must[string](t)(runIn(t, root, nil, filepath.Join(variables["PATH"], config.Cmd[0]), "--help")); !strings.Contains(out, "install") {
		t.Errorf("the image's command prints %s", out)
	}
	return variables["PATH"]
}

func (in *installed) secret(name string) *corev1.Secret {
	in.t.Helper()
	return must[*corev1.Secret](in.t)(in.Cluster.Client.CoreV1().Secrets(in.Control).Get(in.t.Context(), name, metav1.GetOptions{}))
}

func checkRedis(t *testing.T, in *installed) {
	address := must[string](t)(in.pods.Address("kedge-redis", 6379))
	stranger := redis.NewClient(&redis.Options{Addr: address})
	defer stranger.Close()
	if err := stranger.Ping(t.Context()).Err(); err == nil || !strings.Contains(err.Error(), "NOAUTH") {
		t.Errorf("with no password, Redis says %v", err)
	}
	client := redis.NewClient(&redis.Options{Addr: address, Password: string(in.secret("kedge-redis").Data["auth"])})
	defer client.Close()
	config := must[map[string]string](t)(client.ConfigGet(t.Context(), "maxmemory*").Result())
	if config["maxmemory"] != "268435456" || config["maxmemory-policy"] != "allkeys-lru" {
		t.Errorf("Redis has %v", config)
	}
	if client.DBSize(t.Context()).Val() == 0 {
		t.Error("the repo server has stored nothing")
	}
}

func checkRenewal(t *testing.T, in *installed) {
	// The controller's own code issues the next certificate, in another namespace, so that nobody waits two months for it.
	internal, secrets := in.secret(trust.SecretName), in.Cluster.Client.CoreV1().Secrets(in.Namespace)
	delete(internal.Data, corev1.TLSCertKey)
	must[*corev1.Secret](t)(secrets.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: internal.Name}, Data: internal.Data}, metav1.CreateOptions{}))
	material := must[*trust.Material](t)(trust.Maintain(t.Context(), in.Cluster.Client, in.Namespace))
	internal.Data = must[*corev1.Secret](t)(secrets.Get(t.Context(), internal.Name, metav1.GetOptions{})).Data

	signIn := func() {
		user := browser.New(in.trust())
		must[*browser.Page](t)(user.SignIn(t.Context(), "https://"+in.port+"/auth/login", sandbox.Operator.Email(), sandbox.UserPassword))
		if page := must[*browser.Page](t)(user.Open(t.Context(), "https://"+in.port+"/api/v1/session/userinfo")); !strings.Contains(page.Body, sandbox.Operator.Group) {
			t.Fatalf("after signing in by Dex, the user is %s", page.Body)
		}
	}
	signIn()
	must[*corev1.Secret](t)(in.Cluster.Client.CoreV1().Secrets(in.Control).Update(t.Context(), internal, metav1.UpdateOptions{}))
	renewed, _ := pem.Decode(internal.Data[corev1.TLSCertKey])
	for _, service := range []*sandbox.Service{in.RepoServer, in.Dex} {
		in.Eventually(service.Name+" serves the new certificate", func() bool {
			conn, err := material.DialTLS(t.Context(), "tcp", service.Address)
			if err != nil {
				return false
			}
			defer conn.Close()
			return bytes.Equal(conn.(*tls.Conn).ConnectionState().PeerCertificates[0].Raw, renewed.Bytes)
		})
	}
	signIn()
	if starts := strings.Count(in.Dex.Log(), "starting Dex"); starts != 1 {
		t.Errorf("Dex has started %d times", starts)
	}
}

func checkAPIRole(_ *testing.T, in *installed) {
	admin := in.admin()
	password := string(in.secret("argocd-initial-admin-secret").Data["password"])
	in.rest(admin, "POST /api/v1/session", `{username: admin, password: wrong}`, 401)
	in.rest(admin, "POST /api/v1/session", fmt.Sprintf(`{username: admin, password: %q}`, password), 200, "token")

	const template = "/api/v1/repocreds/https%3A%2F%2Fgit.example.test"
	in.rest(admin, "POST /api/v1/repocreds", `{url: "https://git.example.test", username: a, password: b}`, 200)
	in.rest(admin, "PUT "+template, `{url: "https://git.example.test", username: a, password: c}`, 200)
	in.rest(admin, "DELETE "+template, "", 200)
	in.rest(admin, "POST /api/v1/certificates", fmt.Sprintf(`{items: [{serverName: git.example.test, certType: https, certData: %s}]}`, asJSON(in.Cluster.Config.CAData)), 200)

	in.rest(admin, "POST /api/v1/projects", `{project: {metadata: {name: team}, spec: {roles: [{name: ci}]}}}`, 200)
	in.rest(admin, "POST /api/v1/projects/team/roles/ci/token", "{}", 200, "token")
	in.rest(admin, "DELETE /api/v1/projects/team", "", 200)

	in.rest(admin, "POST /api/v1/applicationsets", `{metadata: {name: copies}, spec: {generators: [{list: {elements: [{name: copy}]}}], template: {
  metadata: {name: "{{name}}"}, spec: {project: default, source: {repoURL: "@GIT@/ops/stamp.git", path: "."}, destination: {name: in-cluster, namespace: argocd}}}}}`, 200)
	in.is("copy", "OutOfSync")
	in.rest(admin, "POST "+appsPath+"/copy/sync", "{}", 200)
	in.is("copy", "Synced/Healthy")
	in.rest(admin, "DELETE /api/v1/applicationsets/copies", "", 200)
	in.rest(admin, "DELETE "+appsPath+"/stamp", "", 200)
	in.Expect(`apps: {stamp: absent, copy: absent}`)
}
