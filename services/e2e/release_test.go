package e2e

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

func TestReleaseArchive(t *testing.T) {
	t.Parallel()
	release := unpackedArchive(t)
	in := emptyCluster(t, release, filepath.Dir(must[string](t)(tools.Cache{}.Dex(t.Context()))))
	env := []string{"HOME=" + t.TempDir(), "KUBECONFIG=" + in.Cluster.Kubeconfig}
	install := func(t *testing.T, args ...string) (string, error) {
		return runIn(t, release, env, filepath.Join(release, "kedge"), append([]string{"install"}, args...)...)
	}
	const image = "registry.example.test:5000/kedge:1.2.3"

	in.step(t, "--print gives install.yaml, and changes nothing", func(t *testing.T, in *installed) {
		_, want, _ := strings.Cut(string(must[[]byte](t)(os.ReadFile(filepath.Join(release, "deploy/install.yaml")))), "\n")
		if must[string](t)(install(t, "--print")) != want {
			t.Error("the two differ")
		}
		if crds := in.Kubectl("get", "crds", "--output=name"); crds != "" {
			t.Errorf("the cluster has %s", crds)
		}
	})

	in.step(t, "kedge install keeps the settings that it finds, and grants what they need", func(t *testing.T, in *installed) {
		in.Kubectl("create", "configmap", "argocd-cmd-params-cm", "--namespace=@CONTROL@", "--from-literal=application.namespaces=team-*",
			"--from-literal=applicationsetcontroller.namespaces=team-*", "--from-literal=applicationsetcontroller.enable.scm.providers=false",
			"--from-literal=notificationscontroller.selfservice.enabled=true", "--from-literal=redis.server=argocd-redis:6379")
		if out := must[string](t)(install(t, "--image", image)); !strings.Contains(out, "warning: redis.server of argocd-cmd-params-cm has no effect") {
			t.Errorf("it printed %s", out)
		}
		in.ready(nil)
	})

	in.step(t, "the controller's own rules are enough to deploy to another cluster", func(t *testing.T, in *installed) {
		role := sandbox.Controller + "-" + in.Control
		rules := strings.Fields(in.Kubectl("get", "clusterrole", role, "--output=jsonpath={.rules[*].verbs}"))
		in.Kubectl("patch", "clusterrole", role, "--type=json", fmt.Sprintf(`--patch=[{"op": "remove", "path": "/rules/%d"}]`, slices.Index(rules, `["*"]`)))
		in.Restart(in.Controller)
		in.Must(in.Register(t.Context(), "other", in.Cluster, map[string]string{"argocd.argoproj.io/auto-label-cluster-info": "true"}))
		in.CreateApp("far", in.Repo("far", Files{"a.yaml": configMap("far", "1")}), ".", `{metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]},
  spec: {destination: {server: null, name: other}, syncPolicy: {automated: {}}}}`)
		in.is("far", "Synced/Healthy")
		in.DeleteApp("far")
		in.Expect(`{apps: {far: absent}, absent: [{kind: configmap, name: far}]}`)
	})

	in.step(t, "a second install repairs the first, and deploys app-of-apps", func(t *testing.T, in *installed) {
		must[string](t)(install(t))
		if got := in.Kubectl("get", "deployment", sandbox.APIServer, "--namespace=@CONTROL@", "--output=jsonpath={..image}"); got != image {
			t.Errorf("the image is now %s", got)
		}
		in.playAppOfApps(true)
	})

	in.step(t, "it leaves alone what Helm manages", func(t *testing.T, in *installed) {
		in.Kubectl("annotate", "deployment", sandbox.Controller, "--namespace=@CONTROL@", "meta.helm.sh/release-name=cd")
		if out, err := install(t); err == nil || !strings.Contains(out, "the Helm release cd manages Kedge") {
			t.Errorf("it printed %s", out)
		}
	})
}

// unpackedArchive runs GoReleaser for this platform alone, and without the flags that would compile every library again.
func unpackedArchive(t *testing.T) string {
	t.Helper()
	var config map[string]any
	if err := yaml.Unmarshal(must[[]byte](t)(os.ReadFile(checkoutRoot+"/.goreleaser.yaml")), &config); err != nil {
		t.Fatal(err)
	}
	for _, item := range config["builds"].([]any) {
		maps.Copy(item.(map[string]any), map[string]any{"goos": []string{runtime.GOOS}, "goarch": []string{runtime.GOARCH}, "env": nil, "flags": nil})
	}
	dist, file := filepath.Join(t.TempDir(), "dist"), filepath.Join(t.TempDir(), "goreleaser.yaml")
	config["dist"] = dist
	if err := os.WriteFile(file, must[[]byte](t)(yaml.Marshal(config)), 0o600); err != nil {
		t.Fatal(err)
	}
	// This fetches the modules, which GoReleaser could not.
	must[string](t)(sandbox.Build(t.Context(), programs...))
	goreleaser := must[string](t)(tools.Cache{}.Release(t.Context(), tools.GoReleaser))
	must[string](t)(runIn(t, checkoutRoot, os.Environ(), goreleaser, "release", "--snapshot", "--config", file))

	sum, name, _ := strings.Cut(strings.TrimSpace(string(must[[]byte](t)(os.ReadFile(filepath.Join(dist, "checksums.txt"))))), "  ")
	archive := must[[]byte](t)(os.ReadFile(filepath.Join(dist, name)))
	if got := fmt.Sprintf("%x", sha256.Sum256(archive)); got != sum {
		t.Fatalf("%s has the checksum %s, not %s", name, got, sum)
	}
	return untar(t, must[*gzip.Reader](t)(gzip.NewReader(bytes.NewReader(archive))))
}

func TestComposeFile(t *testing.T) {
	t.Parallel()
	compose := must[string](t)(tools.Cache{}.Release(t.Context(), tools.Compose))
	var project struct {
		Services map[string]struct {
			Image   string
			Command []string
			Volumes []struct{ Type, Source string }
			Ports   []struct {
				Host string `json:"host_ip"`
			}
		}
	}
	text := must[string](t)(runIn(t, checkoutRoot, []string{"HOME=" + t.TempDir(), "KEDGE_IMAGE=ours"}, compose, "config", "--format=json"))
	if err := json.Unmarshal([]byte(text), &project); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	want := slices.Sorted(slices.Values(slices.Concat(programs[1:], []string{"dex", "kubernetes", "mailpit", "redis"})))
	if got := slices.Sorted(maps.Keys(project.Services)); !slices.Equal(got, want) {
		t.Errorf("the services are %v, want %v", got, want)
	}
	bin := must[string](t)(sandbox.Build(t.Context(), programs...))
	for name, service := range project.Services {
		for _, port := range service.Ports {
			if port.Host != "127.0.0.1" {
				t.Errorf("%s publishes a port on %q", name, port.Host)
			}
		}
		for _, volume := range service.Volumes {
			if _, err := os.Stat(volume.Source); volume.Type == "bind" && err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		if service.Image == "ours" {
			// A wrong flag is refused before --help is reached.
			must[string](t)(runIn(t, bin, nil, filepath.Join(bin, service.Command[0]), append(service.Command[1:], "--help")...))
		}
	}
}
