package oci

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"google.golang.org/protobuf/proto"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source/archive"
	"github.com/kedge-cd/kedge/internal/source/archive/archivetest"
	"github.com/kedge-cd/kedge/internal/source/memo"
	"github.com/kedge-cd/kedge/internal/source/oci/ocitest"
)

const plainConfig = "application/vnd.example.config+json"

func newClient(t *testing.T, env map[string]string) *Client {
	return New(t.TempDir(), memo.New[*archive.Tree](1<<30, 100), func(name string) string { return env[name] }, nil)
}

func files(mediaType, marker string) ocitest.Layer {
	data := archivetest.Tar(archivetest.File("marker", marker))
	if strings.HasSuffix(mediaType, "gzip") {
		data = archivetest.Gzip(data)
	}
	return ocitest.Layer{Type: mediaType, Data: data}
}

func chart(marker string) ocitest.Layer {
	return ocitest.Layer{Type: ocitest.ChartLayer, Data: archivetest.Chart("web", "1.0.0", marker)}
}

func at(repo *repov1.Repository, url string) *repov1.Repository {
	repo = proto.CloneOf(repo)
	repo.Url = strings.Replace(url, "HOST", repo.GetUrl(), 1)
	return repo
}

// fetch resolves and reads. It gives "revision marker", or the error.
func fetch(t *testing.T, c *Client, repo *repov1.Repository, chart, wanted string) string {
	resolutions, err := c.Resolve(t.Context(), repo, []*repov1.Target{{Chart: chart, Revision: wanted}})
	if err != nil {
		return err.Error()
	}
	if resolutions[0].GetError() != "" {
		return resolutions[0].GetError()
	}
	tree, err := c.Tree(t.Context(), repo, chart, resolutions[0].GetRevision())
	if err != nil {
		return err.Error()
	}
	data, _ := tree.Read(t.Context(), "marker")
	return resolutions[0].GetRevision() + " " + string(data)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
		t.Errorf("got %q; want %q in it, and no secret", got, want)
	}
}

func TestSRC40Artifact(t *testing.T) {
	registry, c := ocitest.New(t), newClient(t, nil)
	repo := at(registry.ServeTLS(registry.Handler), "oci://HOST/org/app/")
	pushed := map[string]string{}
	push := func(tag, marker string) {
		pushed[tag] = registry.Push("org/app:"+tag, plainConfig, files(ocispec.MediaTypeImageLayerGzip, marker)) + " " + marker
	}
	for _, tag := range []string{"latest", "1.2", "1.2.5", "1.10.0_build", "2.0.0-rc.1"} {
		push(tag, tag)
	}
	digest, _, _ := strings.Cut(pushed["1.2.5"], " ")
	for wanted, want := range map[string]string{
		"": pushed["latest"], "1.2": pushed["1.2"], "1.2.x": pushed["1.2.5"], "*": pushed["1.10.0_build"], digest: pushed["1.2.5"],
		"absent": `no tag or digest "absent"`, "not a tag": "no tag", ">3": "no version matches", "sha256:" + strings.Repeat("0", 64): "no tag or digest",
	} {
		expect(t, fetch(t, c, repo, "", wanted), want)
	}
	push("latest", "moved")
	expect(t, fetch(t, c, repo, "a chart is ignored", "latest"), pushed["latest"])
	expect(t, fetch(t, c, at(repo, "oci://me:hunter2@127.0.0.1:1/app:v1"), "", "v1"), "belongs in targetRevision")
}

func TestSRC41LayerTypes(t *testing.T) {
	registry := ocitest.New(t)
	repo := at(registry.ServeTLS(registry.Handler), "oci://HOST/app")
	const custom = "application/vnd.example.content.tar+gzip"
	note := ocitest.Layer{Type: "text/plain", Data: []byte("note")}
	for _, tc := range []struct {
		config, allowed, want string
		layers                []ocitest.Layer
	}{
		{plainConfig, "", " plain", []ocitest.Layer{note, files(ocispec.MediaTypeImageLayer, "plain")}},
		{ocitest.ChartConfig, "", " chart", []ocitest.Layer{chart("chart"), files(custom, "")}},
		{plainConfig, "", layerTypesVariable, []ocitest.Layer{files(custom, "")}},
		{plainConfig, "a/b, " + custom, " custom", []ocitest.Layer{files(custom, "custom")}},
		{plainConfig, custom, "not allowed", []ocitest.Layer{files(ocispec.MediaTypeImageLayer, "")}},
		{plainConfig, "", "has 0 layers", []ocitest.Layer{note}},
		{plainConfig, "", "has 2 layers", []ocitest.Layer{files(ocispec.MediaTypeImageLayer, "a"), files(ocispec.MediaTypeImageLayer, "b")}},
	} {
		registry.Push("app:v", tc.config, tc.layers...)
		expect(t, fetch(t, newClient(t, map[string]string{layerTypesVariable: tc.allowed}), repo, "", "v"), tc.want)
	}
}

func TestSRC42Chart(t *testing.T) {
	registry, c := ocitest.New(t), newClient(t, nil)
	digest := registry.Push("charts/web:1.0.0", ocitest.ChartConfig, chart("one"))
	registry.Push("charts/web:1.1.0_up2", ocitest.ChartConfig, chart("two"))
	registry.Push("charts/files:1.0.0", plainConfig, files(ocispec.MediaTypeImageLayer, ""))
	repo := &repov1.Repository{Url: registry.Host + "/charts"}
	expect(t, fetch(t, c, repo, "web", "1.0.0"), "insecureOCIForceHttp")
	repo.InsecureOciForceHttp = true
	for wanted, want := range map[string]string{"1.0.0": "1.0.0 one", "^1": "1.1.0+up2 two", "1.1.0@" + digest: " one", "3.0.0": "no tag"} {
		expect(t, fetch(t, c, repo, "web", wanted), want)
	}
	expect(t, fetch(t, c, repo, "files", "1.0.0"), "it is no chart")

	got, err := c.Resolve(t.Context(), repo, []*repov1.Target{{Chart: "absent", Revision: "*"}, {Chart: "web", Revision: "1.0.x"}})
	if err != nil || !strings.Contains(got[0].GetError(), "not found") || got[1].GetRevision() != "1.0.0" {
		t.Errorf("beside an absent chart, got %v, %v", got, err)
	}
}

func TestAPasswordStaysWithItsRegistry(t *testing.T) {
	registry, c := ocitest.New(t), newClient(t, nil)
	registry.Push("web:1.0.0", ocitest.ChartConfig, chart("private"))
	var downloads atomic.Int32
	storage := registry.ServeTLS(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if downloads.Add(1); r.Header.Get("Authorization") != "" {
			t.Error("the storage host was sent credentials")
		}
		registry.Handler.ServeHTTP(w, r)
	}))
	repo := registry.ServeTLS(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != "hunter2":
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			http.Error(w, `{"errors":[{"code":"DENIED","message":"`+password+`"}]}`, http.StatusUnauthorized)
		case strings.Contains(r.URL.Path, "/blobs/"):
			http.Redirect(w, r, "https://"+storage.GetUrl()+r.URL.Path, http.StatusTemporaryRedirect)
		default:
			registry.Handler.ServeHTTP(w, r)
		}
	}))
	repo.Username = "me"
	// In this order, the cache holds the chart when the wrong password comes.
	for _, tc := range [][2]string{{"hunter2", "private"}, {"hunter2", "private"}, {"hunter22", "authentication failed"}, {"", "authentication required"}} {
		repo.Password = tc[0]
		expect(t, fetch(t, c, repo, "web", "1.0.0"), tc[1])
	}
	if downloads.Load() != 1 {
		t.Errorf("the layer was downloaded %d times", downloads.Load())
	}
}

func TestALayerMustMatchItsDigest(t *testing.T) {
	registry := ocitest.New(t)
	registry.Push("app:v", plainConfig, files(ocispec.MediaTypeImageLayer, "real"))
	repo := registry.ServeTLS(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/blobs/") {
			_, _ = w.Write(files(ocispec.MediaTypeImageLayer, "fake").Data)
			return
		}
		registry.Handler.ServeHTTP(w, r)
	}))
	expect(t, fetch(t, newClient(t, nil), at(repo, "oci://HOST/app"), "", "v"), "mismatched digest")
}

func TestAPI50RequestsAreCounted(t *testing.T) {
	registry, metrics := ocitest.New(t), prometheus.NewRegistry()
	c := New(t.TempDir(), memo.New[*archive.Tree](1<<30, 100), func(string) string { return "" }, metrics)
	repo := at(registry.ServeTLS(registry.Handler), "oci://HOST/org/app")
	registry.Push("org/app:latest", plainConfig, files(ocispec.MediaTypeImageLayerGzip, "one"))
	for range 2 {
		expect(t, fetch(t, c, repo, "", "latest"), " one")
	}
	want := fmt.Sprintf(`# HELP argocd_oci_request_total Requests to repositories.
# TYPE argocd_oci_request_total counter
argocd_oci_request_total{repo=%q,request_type="extract"} 1
argocd_oci_request_total{repo=%[1]q,request_type="resolve-revision"} 2
`, repo.GetUrl())
	if err := testutil.GatherAndCompare(metrics, strings.NewReader(want), "argocd_oci_request_total"); err != nil {
		t.Error(err)
	}
	if series, err := testutil.GatherAndCount(metrics, "argocd_oci_request_duration_seconds"); series != 2 {
		t.Errorf("%d histograms, %v", series, err)
	}
}
