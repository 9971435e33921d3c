package settings

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/sandbox"
)

func TestSYNC46OnlyArgoCDCMNeedsItsLabel(t *testing.T) {
	main, params := configMap(mainConfigMap, map[string]string{"k": "v"}), configMap(paramsConfigMap, map[string]string{"server.rootpath": "v"})
	main.Labels, params.Labels = nil, nil
	s := NewSnapshot([]*corev1.ConfigMap{main, params}, nil)
	if s.Value("k") != "" || s.Params()["server.rootpath"] != "v" || len(s.problems) != 1 || !strings.Contains(s.problems[0], partOfLabel) {
		t.Errorf("got %v, %v, %q", s.Values(), s.Params(), s.problems)
	}
}

func TestOnlyARealChangeMakesASnapshot(t *testing.T) {
	main, repo := configMap(mainConfigMap, map[string]string{"k": "v"}), secret("r", "repository", "url", "u")
	store := &Store{}
	store.update(collect([]*corev1.ConfigMap{main}, []*corev1.Secret{repo}))
	main, repo = main.DeepCopy(), repo.DeepCopy()
	main.ResourceVersion, repo.ResourceVersion, repo.Annotations = "2", "2", map[string]string{"synced-at": "now"}
	others, release := configMap("other", map[string]string{"k": "v"}), secret("release", "", "k", "v")
	if store.update(collect([]*corev1.ConfigMap{main, others}, []*corev1.Secret{repo, release})) {
		t.Error("metadata and other programs' objects counted as a change")
	}
	if !store.update(collect([]*corev1.ConfigMap{main}, nil)) {
		t.Error("a deleted Secret did not count")
	}
}

func TestWatch(t *testing.T) {
	ctx, cluster := t.Context(), sandbox.TestCluster(t, nil)
	configMaps, secrets := cluster.Client.CoreV1().ConfigMaps("default"), cluster.Client.CoreV1().Secrets("default")
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(secrets.Create(ctx, secret(MainSecret, "", "k", "there from the start"), metav1.CreateOptions{}))
	store, err := Watch(ctx, cluster.Client, "default")
	check(nil, err)
	first := store.Current()
	if first.Secret("k") != "there from the start" || first.Value("k") != "" {
		t.Fatalf("got %q and %q", first.Secret("k"), first.Value("k"))
	}
	changed := func() *Snapshot {
		t.Helper()
		select {
		case <-store.Changes():
		case <-time.After(time.Minute):
			t.Fatal("no change was signalled")
		}
		return store.Current()
	}

	check(configMaps.Create(ctx, configMap(mainConfigMap, map[string]string{"k": "v"}), metav1.CreateOptions{}))
	if changed().Value("k") != "v" || first.Value("k") != "" {
		t.Error("the new value is not in the new snapshot alone")
	}
	check(secrets.Create(ctx, secret("edge", "cluster", "server", "s"), metav1.CreateOptions{}))
	if got := changed().ClusterSecrets(); len(got) != 1 || string(got[0].Data["server"]) != "s" {
		t.Errorf("got the clusters %v", got)
	}
	check(nil, configMaps.Delete(ctx, mainConfigMap, metav1.DeleteOptions{}))
	if got := changed().Values(); len(got) != 0 {
		t.Errorf("a deleted ConfigMap left %v", got)
	}

	nobody := rest.CopyConfig(cluster.Config)
	nobody.Impersonate.UserName = "nobody"
	if _, err := Watch(ctx, kubernetes.NewForConfigOrDie(nobody), "default"); err == nil || !strings.Contains(err.Error(), "forbidden") {
		t.Errorf("without permission, got %v", err)
	}
}
