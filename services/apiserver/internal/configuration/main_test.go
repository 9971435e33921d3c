// Package configuration_test tests the services of projects, repositories, clusters, keys and sets, on one control plane.
package configuration_test

import (
	"context"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/deploy/crds"
	"github.com/kedge-cd/kedge/internal/render"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/services/apiserver"
	"github.com/kedge-cd/kedge/services/apiserver/internal/apitest"
	"github.com/kedge-cd/kedge/services/reposerver"
)

const typeLabel = "argocd.argoproj.io/secret-type"

type texts = map[string]string

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	m.Run()
}

// world is an API server in a namespace of its own, with a repo server and a Git host.
type world struct {
	*testing.T
	*api.Server
	ctx     context.Context
	admin   *api.Client
	cluster *sandbox.Cluster
	git     *githost.Host
}

func TestConfiguration(t *testing.T) {
	// Rotating a token needs the controller manager.
	cluster := must(sandbox.StartCluster(t.Context(), t.TempDir(), sandbox.ClusterOptions{CRDs: crds.Files}))
	t.Cleanup(cluster.Close)
	repoServer := startRepoServer(t)
	for name, test := range map[string]func(*world){
		"API-32-projects": testProjects, "API-32-edits": testProjectEdits, "API-03-tokens": testProjectTokens, "API-32-details": testProjectDetails,
		"API-33-repositories": testRepositories, "API-13-scoped": testScopedRepositories, "API-33-templates": testTemplates, "API-33-browsing": testBrowsing,
		"API-33-clusters": testClusters, "API-37-cluster-updates": testClusterUpdates, "API-13-cluster-rights": testClusterRights, "API-33-rotation": testRotation,
		"host-keys": testHostKeys, "certificates": testCertificates, "gpg-keys": testGPGKeys, "notifications": testNotifications,
		"lent-credentials": testLentCredentials, "set-hosts": testSetHosts, "connections": testConnections,
		"set-edits": testSetEdits, "API-34-sets": testSets, "API-34-watch": testSetWatch, "API-34-previews": testPreviews,
	} {
		t.Run(name, func(t *testing.T) {
			server := apitest.Start(t, cluster, strings.ToLower(name), func(config *apiserver.Config) { config.RepoServer = repoServer })
			w := &world{T: t, Server: server, ctx: t.Context(), admin: server.Admin(t), cluster: cluster, git: must(githost.Start(t.TempDir()))}
			t.Cleanup(w.git.Close)
			// A failure of must ends this test alone, and leaves the others their control plane.
			defer func() {
				if fault := recover(); fault != nil {
					t.Fatalf("%v\n%s", fault, debug.Stack())
				}
			}()
			test(w)
		})
	}
}

func startRepoServer(t *testing.T) string {
	reserved := must(port.Reserve())
	t.Cleanup(reserved.Release)
	config := reposerver.Config{Listen: reserved.Address(), CacheDir: t.TempDir(), PluginDir: t.TempDir()}
	config.Plaintext, config.MetricsListen = true, "127.0.0.1:0"
	done := make(chan error, 1)
	go func() { done <- reposerver.Run(t.Context(), config) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return config.Listen
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

// parse reads a message from YAML.
func parse[T any, M interface {
	*T
	proto.Message
}](text string) M {
	message := M(new(T))
	must(0, convert.UnmarshalJSON(must(yaml.YAMLToJSON([]byte(text))), message))
	return message
}

func (w *world) equal(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		w.Errorf("(-want +got):\n%s", diff)
	}
}

func (w *world) refused(err error, code codes.Code, text string) {
	w.Helper()
	if status.Code(err) != code || !strings.Contains(status.Convert(err).Message(), text) {
		w.Errorf("got %v; want %s with %q", err, code, text)
	}
}

func (w *world) denied(err error) {
	w.Helper()
	w.refused(err, codes.PermissionDenied, "permission denied")
}

func (w *world) user(name string, policy ...string) *api.Client {
	for i, line := range policy {
		policy[i] = "p, " + name + ", " + line + ", allow"
	}
	return w.User(w.T, name, policy...)
}

// secrets gives those of one type, by name.
func (w *world) secrets(secretType string) []corev1.Secret {
	return must(w.Kube.CoreV1().Secrets(w.Namespace).List(w.ctx, metav1.ListOptions{LabelSelector: typeLabel + "=" + secretType})).Items
}

func (w *world) onlySecret(secretType string) (corev1.Secret, texts) {
	w.Helper()
	all := w.secrets(secretType)
	if len(all) != 1 {
		w.Fatalf("there are %d Secrets of type %s", len(all), secretType)
	}
	data := texts{}
	for key, value := range all[0].Data {
		data[key] = string(value)
	}
	return all[0], data
}

// declare makes a Secret as kubectl would.
func (w *world) declare(name, secretType string, data texts) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: texts{typeLabel: secretType}}, StringData: data}
	must(w.Kube.CoreV1().Secrets(w.Namespace).Create(w.ctx, secret, metav1.CreateOptions{}))
}

func (w *world) configMap(name string) texts {
	return must(w.Kube.CoreV1().ConfigMaps(w.Namespace).Get(w.ctx, name, metav1.GetOptions{})).Data
}

func (w *world) create(resource schema.GroupVersionResource, kind, name, spec string) {
	object := &unstructured.Unstructured{}
	must(0, yaml.Unmarshal([]byte("{apiVersion: argoproj.io/v1alpha1, kind: "+kind+", metadata: {name: "+name+"}, spec: "+spec+"}"), object))
	must(w.cluster.Dynamic.Resource(resource).Namespace(w.Namespace).Create(w.ctx, object, metav1.CreateOptions{}))
}

// stored gives a field of an object as Kubernetes has it.
func (w *world) stored(resource schema.GroupVersionResource, name string, path ...string) any {
	object := must(w.cluster.Dynamic.Resource(resource).Namespace(w.Namespace).Get(w.ctx, name, metav1.GetOptions{}))
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	return value
}
