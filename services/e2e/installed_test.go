package e2e

import (
	"archive/tar"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/internal/sandbox/browser"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

const (
	checkoutRoot = "../.."
	appOfApps    = checkoutRoot + "/deploy/examples/app-of-apps"
	// deployments is how many the chart has by default: five services, Dex and Redis.
	deployments = 7
)

// installed is an Env whose services are the Pods of the control namespace. Its APIServer has the address of a proxy
// that takes plain HTTP, as an ingress controller would.
type installed struct {
	*Env
	pods *sandbox.Pods
	// port is the API server's own.
	port string
}

// emptyCluster has no CRDs of Kedge's, and a control namespace that enforces the restricted Pod Security level. Any Pod
// that appears there is run with the programs in path. The test fails if RBAC refuses any of their requests.
func emptyCluster(t *testing.T, path ...string) *installed {
	t.Helper()
	const control = "argocd"
	dir := must[string](t)(tempDir(t))
	cluster := must[*sandbox.Cluster](t)(sandbox.StartCluster(t.Context(), dir, sandbox.ClusterOptions{}))
	t.Cleanup(cluster.Close)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: control, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}}}
	must[*corev1.Namespace](t)(cluster.Client.CoreV1().Namespaces().Create(t.Context(), namespace, metav1.CreateOptions{}))

	redis := must[string](t)(tools.Cache{}.Redis(t.Context()))
	in := &installed{pods: sandbox.RunPods(cluster, control, dir, append(path, filepath.Dir(redis))...)}
	t.Cleanup(in.pods.Close)
	kedge := must[*sandbox.Kedge](t)(in.pods.Kedge())
	in.port = kedge.APIServer.Address
	ingress := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: in.port})
		proxy.Transport = &http.Transport{TLSClientConfig: in.trust(), DisableKeepAlives: true}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(ingress.Close)
	kedge.APIServer.Address = ingress.Listener.Addr().String()

	in.Env = newEnv(t, cluster, &installation{Kedge: kedge, Control: control}, metav1.NamespaceDefault)
	in.Must(in.Git.Seed(filepath.Join(appOfApps, "repos")))
	t.Cleanup(func() {
		refused, err := cluster.Forbidden()
		if err = errors.Join(err, in.pods.Faults()); err != nil || len(refused) > 0 {
			t.Errorf("the Pods' faults: %v\nforbidden requests:\n%s", err, strings.Join(refused, "\n"))
		}
	})
	return in
}

func must[T any](t testing.TB) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// step runs a subtest, and ends the test if it fails.
func (in *installed) step(t *testing.T, name string, run func(t *testing.T, in *installed)) {
	t.Helper()
	if !t.Run(name, func(t *testing.T) { run(t, &installed{in.In(t), in.pods, in.port}) }) {
		t.FailNow()
	}
}

// trust admits the certificate that the API server has made for itself.
func (in *installed) trust() *tls.Config {
	roots := x509.NewCertPool()
	if secret, err := in.Cluster.Client.CoreV1().Secrets(in.Control).Get(in.t.Context(), "argocd-secret", metav1.GetOptions{}); err == nil {
		roots.AppendCertsFromPEM(secret.Data[corev1.TLSCertKey])
	}
	return &tls.Config{RootCAs: roots, ServerName: sandbox.APIServer + "." + in.Control + ".svc"}
}

func (in *installed) admin() *api.Client {
	server := &api.Server{Address: in.port, TLS: in.trust(), Kube: in.Cluster.Client, Namespace: in.Control}
	return server.Admin(in.t)
}

// ready waits until each Deployment has a Pod that satisfies wanted, and that passes its own probes.
func (in *installed) ready(wanted func(*corev1.Pod) bool) map[string]*corev1.Pod {
	in.t.Helper()
	var pods map[string]*corev1.Pod
	in.Eventually("every Pod passes its probes", func() bool {
		pods = in.pods.Running()
		for name, pod := range pods {
			main := pod.Spec.Containers[0]
			if wanted != nil && !wanted(pod) || slices.ContainsFunc([]*corev1.Probe{main.StartupProbe, main.LivenessProbe, main.ReadinessProbe}, func(probe *corev1.Probe) bool {
				return !in.passes(name, main, probe)
			}) {
				return false
			}
		}
		return len(pods) == deployments
	})
	return pods
}

func (in *installed) passes(name string, container corev1.Container, probe *corev1.Probe) bool {
	address := func(port string) string {
		i := slices.IndexFunc(container.Ports, func(declared corev1.ContainerPort) bool { return declared.Name == port })
		return must[string](in.t)(in.pods.Address(name, container.Ports[i].ContainerPort))
	}
	if probe.TCPSocket != nil {
		return accepts(in.t, address(probe.TCPSocket.Port.StrVal))
	}
	page, err := browser.New(nil).Open(in.t.Context(), "http://"+address(probe.HTTPGet.Port.StrVal)+probe.HTTPGet.Path)
	return err == nil && page.Status == http.StatusOK
}

// playAppOfApps plays the example from its root to a commit that adds a service. The other steps show nothing of an installation.
func (in *installed) playAppOfApps(applyRoot bool) {
	in.t.Helper()
	for _, s := range must[*scenario](in.t)(loadScenario(appOfApps, in.Git.URL())).Steps[:4] {
		if s.Stays = 0; !applyRoot {
			s.Apply = ""
		}
		in.play(appOfApps, s)
	}
}

// runIn runs a program in a folder, with no way out of this machine, and returns all that it printed.
func runIn(t testing.TB, dir string, env []string, program string, args ...string) (string, error) {
	const nowhere = "http://127.0.0.1:9"
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(env, []string{"HTTP_PROXY=" + nowhere, "HTTPS_PROXY=" + nowhere})
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, out)
	}
	return string(out), err
}

// untar writes an archive's files into a new folder.
func untar(t testing.TB, from io.Reader) string {
	t.Helper()
	dir, archive := t.TempDir(), tar.NewReader(from)
	root := must[*os.Root](t)(os.OpenRoot(dir))
	defer root.Close()
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			content := must[[]byte](t)(io.ReadAll(archive))
			err = errors.Join(root.MkdirAll(filepath.Dir(header.Name), 0o750), root.WriteFile(header.Name, content, header.FileInfo().Mode().Perm()))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func accepts(t testing.TB, address string) bool {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	return err == nil && conn.Close() == nil
}
