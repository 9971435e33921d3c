package preview_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/kedge-cd/kedge/internal/preview"
	"github.com/kedge-cd/kedge/internal/preview/previewtest"
	"github.com/kedge-cd/kedge/internal/source/archive/archivetest"
	"github.com/kedge-cd/kedge/internal/source/oci/ocitest"
)

func TestChartsAreDownloaded(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	chart := archivetest.Gzip(archivetest.Tar(
		archivetest.File("c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.2.0}"),
		archivetest.File("c/templates/a.yaml", configMap("{{ .Values.name }}")),
	))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/c-1.2.0.tgz" {
			_, _ = w.Write(chart)
			return
		}
		fmt.Fprint(w, "apiVersion: v1\nentries:\n  c:\n  - {apiVersion: v2, name: c, version: 1.2.0, urls: [c-1.2.0.tgz]}\n")
	}))
	defer server.Close()
	registry := ocitest.New(t)
	registry.Push("charts/c:1.2.0", ocitest.ChartConfig, ocitest.Layer{Type: ocitest.ChartLayer, Data: chart})

	const values = ", helm: {valuesObject: {name: %s}}"
	repo := previewtest.NewRepo(t, files{
		"root.yaml": strings.Join([]string{
			app("index", fmt.Sprintf("chart: c, targetRevision: 1.x, repoURL: '%s'"+values, server.URL, "indexed")),
			app("oci", fmt.Sprintf("chart: c, targetRevision: 1.2.0, repoURL: '%s/charts'"+values, registry.Host, "pulled")),
			app("wrapper", "path: wrapper"),
			`{apiVersion: v1, kind: Secret, metadata: {name: charts, labels: {argocd.argoproj.io/secret-type: repository}},` +
				` stringData: {url: '` + registry.Host + `/charts', type: helm, enableOCI: "true", insecureOCIForceHttp: "true"}}`,
		}, "---\n"),
		"wrapper/Chart.yaml":  "{apiVersion: v2, name: wrapper, version: 1.0.0, dependencies: [{name: c, version: 1.2.0, repository: '" + server.URL + "'}]}",
		"wrapper/values.yaml": "c: {name: wrapped}",
	})
	w := must(preview.Open(t.Context(), preview.Options{Roots: []string{repo.Path("root.yaml")}}))
	defer w.Close()
	tree := must(w.Expand(t.Context()))
	for id, want := range map[string]string{"index": "indexed", "oci": "pulled", "wrapper": "wrapped"} {
		if app := tree.App(id); len(app.Objects) != 1 || app.Objects[0].Key.Name != want {
			t.Errorf("%s lacks %s: %v\n%s", id, want, app.Err, describe(tree))
		}
	}
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	shared := previewtest.NewRepo(t, files{"web/a.yaml": configMap("first")})
	repo := previewtest.NewRepo(t, files{"root.yaml": app("web", "path: shared/web")})
	repo.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", shared.Dir, "shared")
	repo.Commit(nil)
	shared.Commit(files{"web/a.yaml": configMap("second")})
	repo.Git("-C", "shared", "pull", "--quiet")

	options := preview.Options{Roots: []string{repo.Path("root.yaml")}, Base: "main", Offline: true}
	const root = "./root.yaml: web<root.yaml:1\nweb:"
	expand(t, options, root+" second<shared/web/a.yaml:1")
	w := must(preview.Open(t.Context(), options))
	defer w.Close()
	if got := describe(must(w.ExpandBase(t.Context()))); got != root+" first<shared/web/a.yaml:1" {
		t.Errorf("the base is\n%s", got)
	}

	repo.Git("submodule", "--quiet", "deinit", "--force", "shared")
	expand(t, options, root+"\nweb gap=true")
}
