package apiserver

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/deploy/crds"
	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/redisconn"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/internal/trust"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const pushBody = `{"repository":{"html_url":"https://git.example/org/r"}}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	if wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return holds(), nil }) != nil {
		t.Fatalf("never happened: %s", what)
	}
}

// call sends a push event, and returns the status, or 0 if there was no answer.
func call(client *http.Client, method, url string) int {
	req := must(http.NewRequestWithContext(context.Background(), method, url, strings.NewReader(pushBody)))
	req.Header.Set("X-GitHub-Event", "push")
	resp, err := client.Do(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

func start(t *testing.T, cluster *sandbox.Cluster, namespace, redis string, plaintext bool) (address string) {
	reserved, nowhere := must(port.Reserve()), must(port.Reserve())
	t.Cleanup(reserved.Release)
	t.Cleanup(nowhere.Release)
	config := Config{Listen: reserved.Address()}
	config.Kubeconfig, config.Namespace, config.RepoServer = cluster.Kubeconfig, namespace, nowhere.Address()
	config.Redis, config.Plaintext, config.MetricsListen = redis, plaintext, "127.0.0.1:0"
	done := make(chan error, 1)
	go func() { done <- Run(t.Context(), config) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Errorf("the server ended with %v", err)
		}
	})
	eventually(t, "the server answers", func() bool { return call(http.DefaultClient, http.MethodGet, "http://"+config.Listen+"/healthz") != 0 })
	return config.Listen
}

func TestServer(t *testing.T) {
	cluster := sandbox.TestCluster(t, crds.Files)
	for name, test := range map[string]func(*testing.T, *sandbox.Cluster, string){
		"redis": testPushThroughRedis, "src-66-no-redis": testPushWithoutRedis, "tls": testTLS, "src-65-secret": testSecret,
		"set-47-no-redis": testSetsWithoutRedis,
	} {
		must(0, cluster.EnsureNamespace(t.Context(), name))
		t.Run(name, func(t *testing.T) { test(t, cluster, name) })
	}
}

func createApplication(t *testing.T, cluster *sandbox.Cluster, namespace, name, annotations, spec string) {
	app := &unstructured.Unstructured{}
	must(0, yaml.Unmarshal(fmt.Appendf(nil, `{apiVersion: argoproj.io/v1alpha1, kind: Application,
 metadata: {name: %s, annotations: {%s}}, spec: {destination: {}, %s}}`, name, annotations, spec), app))
	must(cluster.Dynamic.Resource(v1alpha1.ApplicationResource).Namespace(namespace).Create(t.Context(), app, metav1.CreateOptions{}))
}

func refreshes(t *testing.T, cluster *sandbox.Cluster, namespace string) string {
	var asked []string
	for _, app := range must(cluster.Dynamic.Resource(v1alpha1.ApplicationResource).Namespace(namespace).List(t.Context(), metav1.ListOptions{})).Items {
		if value, ok := app.GetAnnotations()[refreshAnnotation]; ok {
			asked = append(asked, app.GetName()+"="+value)
		}
	}
	return strings.Join(asked, " ")
}

const pushedSource = `source: {repoURL: "https://git.example/org/r.git"}`

func testPushThroughRedis(t *testing.T, cluster *sandbox.Cluster, namespace string) {
	redis := sandbox.TestRedis(t)
	createApplication(t, cluster, namespace, "a", "", "project: p, "+pushedSource)
	url := "http://" + start(t, cluster, namespace, redis.Address, true)
	events := make(chan push.Event, 1)
	go push.Subscribe(t.Context(), redisconn.Server{Address: redis.Address}, func(e push.Event) { events <- e }, func() {})
	client := redisconn.New(redisconn.Server{Address: redis.Address})
	defer client.Close()
	eventually(t, "the subscription starts", func() bool { return len(client.PubSubChannels(t.Context(), "*").Val()) > 0 })

	for request, want := range map[string]int{"POST /api/webhook": 200, "GET /healthz": 200, "GET /api/webhook": 405, "GET /api/v1/applications": 401} {
		method, path, _ := strings.Cut(request, " ")
		if got := call(http.DefaultClient, method, url+path); got != want {
			t.Errorf("%s gave %d; want %d", request, got, want)
		}
	}
	eventually(t, "the event arrives", func() bool { return len(events) > 0 })
	if event, asked := <-events, refreshes(t, cluster, namespace); !slices.Equal(event.Keys, []string{"git.example/org/r"}) || asked != "" {
		t.Errorf("got %v, and the refreshes %q", event, asked)
	}

	redis.Kill()
	call(http.DefaultClient, http.MethodPost, url+"/api/webhook")
	eventually(t, "the annotation stands in for Redis", func() bool { return refreshes(t, cluster, namespace) == "a=normal" })
}

func testPushWithoutRedis(t *testing.T, cluster *sandbox.Cluster, namespace string) {
	for _, app := range [][3]string{
		{"a-paused", skipAnnotation + `: "true"`, "project: p, " + pushedSource},
		{"b-busy", refreshAnnotation + ": hard", "project: q, " + pushedSource},
		{"c-first", "", "project: p, " + pushedSource},
		{"d-second", "", "project: p, " + pushedSource},
		{"e-elsewhere", "", `project: p, source: {repoURL: "https://git.example/org/r2"}`},
		{"f-ssh", "", `project: p, sources: [{repoURL: other}, {repoURL: "git@git.example:org/r"}]`},
	} {
		createApplication(t, cluster, namespace, app[0], app[1], app[2])
	}
	call(http.DefaultClient, http.MethodPost, "http://"+start(t, cluster, namespace, "", true)+"/api/webhook")
	eventually(t, "one user of each lookup is asked", func() bool {
		return refreshes(t, cluster, namespace) == "b-busy=hard c-first=normal f-ssh=normal"
	})

	// The pending refresh may have looked before the push, so its Application is asked again once it is done.
	must(cluster.Dynamic.Resource(v1alpha1.ApplicationResource).Namespace(namespace).
		Patch(t.Context(), "b-busy", types.MergePatchType, []byte(`{"metadata":{"annotations":null}}`), metav1.PatchOptions{}))
	eventually(t, "the busy Application is asked, and no other", func() bool {
		return refreshes(t, cluster, namespace) == "b-busy=normal c-first=normal f-ssh=normal"
	})
}

func testTLS(t *testing.T, cluster *sandbox.Cluster, namespace string) {
	secrets := cluster.Client.CoreV1().Secrets(namespace)
	create := func(name string, data map[string][]byte) {
		must(secrets.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: data}, metav1.CreateOptions{}))
	}
	serves := func(address string, certificate []byte) bool {
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(certificate)
		transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "localhost"}, ForceAttemptHTTP2: true}
		defer transport.CloseIdleConnections()
		return call(&http.Client{Transport: transport}, http.MethodGet, "https://"+address+"/healthz") == http.StatusOK
	}
	create(settings.MainSecret, map[string][]byte{"kept": []byte("yes")})
	first, second := start(t, cluster, namespace, "", false), start(t, cluster, namespace, "", false)
	data := must(secrets.Get(t.Context(), settings.MainSecret, metav1.GetOptions{})).Data
	if !serves(first, data["tls.crt"]) || !serves(second, data["tls.crt"]) || string(data["kept"]) != "yes" {
		t.Errorf("the replicas do not both serve the certificate that was added to %q", data)
	}

	certificate, key, err := trust.SelfSigned([]string{"localhost"})
	must(0, err)
	create(settings.ServerTLSSecret, map[string][]byte{"tls.crt": certificate, "tls.key": key})
	eventually(t, "the user's certificate takes over", func() bool { return serves(first, certificate) })
}

func testSecret(t *testing.T, cluster *sandbox.Cluster, namespace string) {
	url := "http://" + start(t, cluster, namespace, "", true) + "/api/webhook"
	if got := call(http.DefaultClient, http.MethodPost, url); got != http.StatusOK {
		t.Errorf("with no secret, got %d", got)
	}
	// The server has made the Secret, for its signing key.
	must(cluster.Client.CoreV1().Secrets(namespace).Patch(t.Context(), settings.MainSecret, types.MergePatchType,
		[]byte(`{"stringData": {"webhook.github.secret": "s"}}`), metav1.PatchOptions{}))
	eventually(t, "an unsigned event is refused", func() bool { return call(http.DefaultClient, http.MethodPost, url) == http.StatusBadRequest })
}

func TestSRC64Limits(t *testing.T) {
	snapshot := settings.NewSnapshot([]*corev1.ConfigMap{{
		ObjectMeta: metav1.ObjectMeta{Name: "argocd-cm", Labels: map[string]string{"app.kubernetes.io/part-of": "argocd"}},
		Data:       map[string]string{payloadLimitKey: "2"},
	}}, nil)
	handler := newWebhookHandler(func() *settings.Snapshot { return snapshot }, make(chan push.Event, 2), prometheus.NewRegistry())
	padded := func(size int) io.Reader { return strings.NewReader(pushBody + strings.Repeat(" ", size-len(pushBody))) }
	expect := func(event string, body io.Reader, code int, text string) {
		t.Helper()
		req, answer := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/api/webhook", body), httptest.NewRecorder()
		req.Header.Set("X-GitHub-Event", event)
		handler.ServeHTTP(answer, req)
		if answer.Code != code || !strings.Contains(answer.Body.String(), text) {
			t.Errorf("got %d %q; want %d %q", answer.Code, answer.Body, code, text)
		}
	}
	expect("", padded(100), 400, "unknown webhook event")
	expect("push", padded(2<<20+1), 400, "2 MB (webhook.maxPayloadSizeMB")
	expect("push", io.MultiReader(padded(2<<20+1)), 400, "2 MB (webhook.maxPayloadSizeMB")
	expect("push", padded(2<<20), 200, "")
	for range largeBodies {
		handler.large <- struct{}{}
	}
	expect("push", padded(2<<20), 503, "again later")
	expect("push", padded(100), 200, "")
	expect("push", padded(100), 503, "again later")
}
