package render

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/kedge-cd/kedge/internal/cache"
	"github.com/kedge-cd/kedge/internal/redisconn"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/source/fetch"
	"github.com/kedge-cd/kedge/internal/source/oci/ocitest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func private(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hush" {
			rw.Header().Set("WWW-Authenticate", `Basic realm="private"`)
			rw.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(rw, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestWithRealServers(t *testing.T) {
	host := must(githost.Start(t.TempDir()))
	defer host.Close()
	fetcher := must(fetch.New(fetch.Config{Dir: t.TempDir()}))
	defer fetcher.Close()
	redis := sandbox.TestRedis(t)
	replica := func(t *testing.T) *world {
		shared := cache.New(redisconn.Server{Address: redis.Address}, []byte("key"))
		t.Cleanup(shared.Close)
		return newWorld(t, Config{Sources: fetcher, Cache: shared})
	}

	t.Run("SRC-20 SRC-26 dependencies from a repository and a registry", func(t *testing.T) {
		charts := private(t, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/index.yaml" {
				_, _ = rw.Write([]byte("apiVersion: v1\nentries:\n  db:\n  - {name: db, version: 2.0.0, urls: [db-2.0.0.tgz]}\n  - {name: db, version: 1.2.0, urls: [db-1.2.0.tgz]}\n"))
				return
			}
			_, _ = rw.Write([]byte(archive(subchart("db", strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/db-"), ".tgz")))))
		}))
		registry := ocitest.New(t)
		registry.Push("charts/cache:3.1.0", ocitest.ChartConfig, ocitest.Layer{Type: ocitest.ChartLayer, Data: []byte(archive(subchart("cache", "3.1.0")))})
		repo := must(host.Create("team/wrapper"))
		revision := must(repo.Write(wrapper("[{name: db, version: '1', repository: '"+charts+"/'}, {name: cache, version: ^3.0.0, repository: 'oci://"+registry.Host+"/charts'}]", "db: {who: parent}")))

		w := replica(t)
		req := ask(w.sourceAt("{path: app, repoURL: '"+repo.URL()+"'}", revision))
		req.Credentials = &repov1.Credentials{Repositories: []*repov1.Repository{
			{Url: charts, Username: "kedge", Password: "hush"}, {Url: registry.Host, EnableOci: true, InsecureOciForceHttp: true},
		}}
		equal(t, "objects", pick(w.render(req), "metadata name"), list("cache 3.1.0 default", "db 1.2.0 parent"))
		replica(t).reuses(req, true, "another replica")

		req.Application.SourceRepos = list(repo.URL())
		w.fails(req, false, charts, "not permitted in project 'retail'")
	})

	t.Run("SRC-26 a version that is no strict semver", func(t *testing.T) {
		const version = "2026.03-LTS-RC4"
		charts := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/index.yaml" {
				_, _ = rw.Write([]byte("apiVersion: v1\nentries:\n  db:\n  - {version: 2026.03-LTS-RC40, urls: [2026.03-LTS-RC40]}\n  - {version: " + version + ", urls: [" + version + "]}\n"))
				return
			}
			_, _ = rw.Write([]byte(archive(subchart("db", r.URL.Path[1:]))))
		}))
		defer charts.Close()
		w := replica(t)
		direct := w.sourceAt("{chart: db, repoURL: '"+charts.URL+"'}", version)
		equal(t, "the chart", pick(w.render(ask(direct)), "metadata name"), list("db "+version+" default"))

		repo := must(host.Create("team/lts"))
		revision := must(repo.Write(wrapper("[{name: db, alias: a, version: "+version+", repository: '"+charts.URL+"'}]", "a: {who: parent}")))
		equal(t, "a dependency", pick(w.render(ask(w.sourceAt("{path: app, repoURL: '"+repo.URL()+"'}", revision))), "metadata name"), list("a "+version+" parent"))
	})

	t.Run("SRC-33 a private base stays out of another's reach", func(t *testing.T) {
		guarded := private(t, host)
		pinned := must(must(host.Create("team/base")).Write(overlay("")))
		repo := must(host.Create("team/user"))
		revision := must(repo.Write(files{"app/kustomization.yaml": "resources: ['" + guarded + "/team/base.git/app?ref=" + pinned + "']"}))

		w := replica(t)
		owner := w.sourceAt("{path: app, repoURL: '"+guarded+"/team/user.git'}", revision)
		owner.Repository.Username, owner.Repository.Password = "kedge", "hush"
		equal(t, "objects", pick(w.render(ask(owner)), "metadata name"), list("db"))

		// The base is on disk and its commit is known, but this source has no credential for that host.
		w.fails(ask(w.sourceAt("{path: app, repoURL: '"+repo.URL()+"'}", revision)), false, "remote base", guarded+"/team/base.git")
	})
}
