package notifications

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
)

// world is one control namespace with no controller: the tests write the status. Its service "hook" is a server that
// keeps each message as "RECIPIENT TEXT".
type world struct {
	*testing.T
	cluster *sandbox.Cluster
	config  Config
	url     string

	mu       sync.Mutex
	received []string
	// answer gives the status for a message, and may block.
	answer func(message string) int
}

const configuration = `
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-notifications-cm}
data:
  service.webhook.hook: "{url: '@URL@/$path'}"
  template.say: "webhook: {hook: {method: POST, body: '{{.recipient}} {{.app.metadata.name}} {{.app.metadata.labels.step}}'}}"
  trigger.on-step: "[{when: app.metadata.labels.step != nil, oncePer: app.metadata.labels.step, send: [say]}]"
  trigger.on-alarm: "[{when: \"app.metadata.labels.step startsWith 'alarm'\", send: [say]}]"
`

func newWorld(t *testing.T, cluster *sandbox.Cluster, namespace string) *world {
	w := &world{T: t, cluster: cluster, answer: func(string) int { return http.StatusOK }}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status := w.answer(string(body))
		if out.WriteHeader(status); status == http.StatusOK {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.received = append(w.received, string(body))
		}
	}))
	t.Cleanup(server.Close)
	w.url = server.URL
	w.config.Kubeconfig, w.config.Namespace, w.config.Plaintext, w.config.RepoServer = cluster.Kubeconfig, namespace, true, "127.0.0.1:1"
	w.config.pace = usualPace
	w.config.pace.firstRetry, w.config.pace.lastRetry = 20*time.Millisecond, 200*time.Millisecond
	w.must(cluster.EnsureNamespace(t.Context(), namespace))
	w.create("configmaps", namespace, configuration)
	w.create("secrets", namespace, `{apiVersion: v1, kind: Secret, metadata: {name: argocd-notifications-secret}, stringData: {path: s3cret-path}}`)
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// start runs a replica, and returns what stops it.
func (w *world) start() (stop func()) {
	reserved, err := port.Reserve()
	w.must(err)
	w.config.MetricsListen, w.config.LeaseDuration = reserved.Address(), 20*time.Second
	ctx, cancel := context.WithCancel(context.Background())
	ended, config := make(chan error, 1), w.config
	go func() { ended <- Run(ctx, config) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			w.Error(err)
		}
		reserved.Release()
	})
	w.Cleanup(stop)
	return stop
}

func resourceOf(name string) schema.GroupVersionResource {
	if strings.HasPrefix(name, "app") {
		return schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: name}
	}
	return schema.GroupVersionResource{Version: "v1", Resource: name}
}

func (w *world) json(text string) []byte {
	w.Helper()
	data, err := yaml.YAMLToJSON([]byte(strings.NewReplacer("@URL@", w.url, "SUBSCRIBE", "notifications.argoproj.io/subscribe").Replace(text)))
	w.must(err)
	return data
}

func (w *world) create(resource, namespace, manifest string) {
	w.Helper()
	var object unstructured.Unstructured
	w.must(object.UnmarshalJSON(w.json(manifest)))
	_, err := w.cluster.Dynamic.Resource(resourceOf(resource)).Namespace(namespace).Create(w.Context(), &object, metav1.CreateOptions{})
	w.must(err)
}

func (w *world) patch(resource, name, patch string, subresource ...string) {
	w.Helper()
	_, err := w.cluster.Dynamic.Resource(resourceOf(resource)).Namespace(w.config.Namespace).
		Patch(w.Context(), name, types.MergePatchType, w.json(patch), metav1.PatchOptions{}, subresource...)
	w.must(err)
}

const appSpec = `{project: default, destination: {name: in-cluster}, source: {repoURL: "https://git.invalid/r", chart: c}}`

func (w *world) appIn(namespace, name, step, annotations string) {
	w.Helper()
	w.create("applications", namespace, fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application,
  metadata: {name: %s, labels: {step: %q}, annotations: {%s}}, spec: %s}`, name, step, annotations, appSpec))
}

func (w *world) app(name, step, annotations string) {
	w.Helper()
	w.appIn(w.config.Namespace, name, step, annotations)
}

func (w *world) step(name, step string) {
	w.Helper()
	w.patch("applications", name, fmt.Sprintf("metadata: {labels: {step: %q}}", step))
}

// eventually waits until what get returns has all the parts, and returns that.
func (w *world) eventually(get func() string, parts ...string) (last string) {
	w.Helper()
	if wait.PollUntilContextTimeout(w.Context(), 20*time.Millisecond, 90*time.Second, true, func(context.Context) (bool, error) {
		last = get()
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(last, part) }), nil
	}) != nil {
		w.Fatalf("waited for %q in:\n%s\nevents:\n%s", parts, last, w.events())
	}
	return last
}

// to gives the messages that start with a recipient, one to a line.
func (w *world) to(recipient string) func() string {
	return func() string {
		w.mu.Lock()
		defer w.mu.Unlock()
		var all []string
		for _, message := range w.received {
			if text, ok := strings.CutPrefix(message, recipient); ok {
				all = append(all, strings.TrimSpace(text))
			}
		}
		return strings.Join(all, "\n")
	}
}

// gets waits for the last of the messages, and fails unless the recipient has then had just those.
func (w *world) gets(recipient string, want ...string) {
	w.Helper()
	if diff := cmp.Diff(strings.Join(want, "\n"), w.eventually(w.to(recipient), want[len(want)-1])); diff != "" {
		w.Error(diff)
	}
}

func (w *world) state(name string) func() string {
	return func() string {
		app, err := w.cluster.Dynamic.Resource(resourceOf("applications")).Namespace(w.config.Namespace).Get(w.Context(), name, metav1.GetOptions{})
		w.must(err)
		return "state: " + app.GetAnnotations()[application.NotifiedAnnotation] + "."
	}
}

func (w *world) events() string {
	list, err := w.cluster.Client.CoreV1().Events(w.config.Namespace).List(w.Context(), metav1.ListOptions{})
	w.must(err)
	var out strings.Builder
	for _, e := range list.Items {
		fmt.Fprintln(&out, e.InvolvedObject.Name, e.Reason, e.Message)
	}
	return out.String()
}

func (w *world) metrics() string {
	request, err := http.NewRequestWithContext(w.Context(), http.MethodGet, "http://"+w.config.MetricsListen+"/metrics", nil)
	w.must(err)
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	w.must(err)
	return string(page)
}
