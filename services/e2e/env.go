package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

// InCluster names the cluster that Kedge runs in.
const InCluster = "in-cluster"

// Options shape a test's installation.
type Options struct {
	// OwnCluster starts a cluster for this test alone, which takes seconds. The control namespace is then "argocd",
	// and @NS@ is "default". It is for tests that change the node, Kedge's CRDs or the API server.
	OwnCluster bool
	// Settings are keys of argocd-cm. On the shared cluster, installationID is set too.
	Settings map[string]string
	// Args are more flags, by binary: sandbox.Controller and so on.
	Args map[string][]string
	// NoRedis runs the services with --redis="".
	NoRedis bool
	// Stopped leaves starting the services to the test.
	Stopped bool
}

// Env is what one test sees. Its methods fail the test instead of returning errors.
//
// It also has the installation's fields: Control, Redis, and the services RepoServer, Controller, AppSetController,
// APIServer and Notifications.
type Env struct {
	*installation
	// Namespace is @NS@: the default for destinations, kubectl and expected objects.
	Namespace string
	// Cluster has the typed clients. See On for the other clusters.
	Cluster *sandbox.Cluster
	// Git is the test's own Git host, which sends its pushes to the API server.
	Git *githost.Host

	t        testing.TB
	clusters map[string]*sandbox.Cluster
	// kubeconfigs have Namespace as their default, by cluster name.
	kubeconfigs map[string]string
	cluster     string
}

var lastID atomic.Int64

// New gives a test its own control namespace, services, Redis and Git host, on the shared cluster.
func New(t testing.TB, opts Options) *Env {
	t.Helper()
	namespace, get := uniqueNamespace(), sharedCluster
	control := namespace + "-control"
	if opts.OwnCluster {
		namespace, control = metav1.NamespaceDefault, "argocd"
		get = func() (*sandbox.Cluster, error) { return startCluster(t.Context(), t) }
	}
	cluster, err := get()
	if err != nil {
		t.Fatal(err)
	}
	in, err := install(t.Context(), t, cluster, control, opts)
	if err != nil {
		t.Fatal(err)
	}
	return newEnv(t, cluster, in, namespace)
}

// Shared gives a test its own namespace and Git host, and services that other tests use too. It must leave those and
// their settings alone, and name its Applications after @NS@.
func Shared(t testing.TB) *Env {
	t.Helper()
	in, err := sharedInstallation()
	if err != nil {
		t.Fatal(err)
	}
	cluster, _ := sharedCluster()
	var e *Env
	t.Cleanup(func() { e.dropApps() })
	e = newEnv(t, cluster, in, uniqueNamespace())
	return e
}

// dropApps removes the Applications named after @NS@, which would go on asking a Git host that has gone.
func (e *Env) dropApps() {
	ctx, cancel := context.WithTimeout(context.Background(), DefaultWithin)
	defer cancel()
	list, err := e.apps().List(ctx, metav1.ListOptions{})
	e.Must(err)
	for _, app := range list.Items {
		if name := app.GetName(); strings.HasPrefix(name+"-", e.Namespace+"-") {
			// Whatever survives this costs only time.
			_ = e.apps().Delete(ctx, name, metav1.DeleteOptions{})
			_, _ = e.apps().Patch(ctx, name, types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{})
		}
	}
}

func uniqueNamespace() string { return fmt.Sprintf("test-%d", lastID.Add(1)) }

func newEnv(t testing.TB, cluster *sandbox.Cluster, in *installation, namespace string) *Env {
	t.Helper()
	e := &Env{
		installation: in, Namespace: namespace, Cluster: cluster,
		t: t, cluster: InCluster, clusters: map[string]*sandbox.Cluster{}, kubeconfigs: map[string]string{},
	}
	e.join(InCluster, cluster)
	dir, err := tempDir(t)
	e.Must(err)
	e.Git, err = githost.Start(dir)
	e.Must(err)
	t.Cleanup(e.Git.Close)
	e.Git.AddWebhook(githost.Webhook{URL: in.WebhookURL(), Failed: func(err error) { t.Log(err) }})
	t.Cleanup(func() {
		if err := e.crashed(); err != nil && !t.Failed() {
			t.Error(err)
		}
		if t.Failed() {
			t.Log(e.report())
		}
	})
	return e
}

func (e *Env) join(name string, cluster *sandbox.Cluster) {
	e.t.Helper()
	e.Must(cluster.EnsureNamespace(e.t.Context(), e.Namespace))
	kubeconfig, err := cluster.AdminKubeconfig(e.Namespace)
	e.Must(err)
	e.clusters[name], e.kubeconfigs[name] = cluster, kubeconfig
}

// AddCluster starts one more cluster, and registers it with a cluster Secret named "cluster-NAME".
func (e *Env) AddCluster(name string, labels map[string]string) *sandbox.Cluster {
	e.t.Helper()
	cluster, err := startCluster(e.t.Context(), e.t)
	e.Must(err)
	e.join(name, cluster)
	e.Must(e.Register(e.t.Context(), name, cluster, labels))
	return cluster
}

// On returns a view in which Cluster, Apply, Kubectl and Writes mean the named cluster.
func (e *Env) On(cluster string) *Env {
	e.t.Helper()
	view := *e
	if view.cluster, view.Cluster = cluster, e.clusters[cluster]; view.Cluster == nil {
		e.t.Fatalf("there is no cluster named %q", cluster)
	}
	return &view
}

// In returns a view for a subtest.
func (e *Env) In(t testing.TB) *Env {
	view := *e
	view.t = t
	return &view
}

// Must fails the test if err is not nil.
func (e *Env) Must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *Env) placeholders() map[string]string {
	return map[string]string{githost.Placeholder: e.Git.URL(), "@CONTROL@": e.Control, "@NS@": e.Namespace}
}

// Expand replaces the placeholders.
func (e *Env) Expand(text string) string {
	for placeholder, value := range e.placeholders() {
		text = strings.ReplaceAll(text, placeholder, value)
	}
	return text
}

func (e *Env) crashed() error {
	errs := []error{e.Crashed()}
	for _, cluster := range e.clusters {
		errs = append(errs, cluster.Crashed())
	}
	return errors.Join(errs...)
}
