package e2e

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kedge-cd/kedge/internal/rpc/repoconn"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// waitUnready waits until /readyz gives the reason, and checks that /healthz passes all the same.
func (e *Env) waitUnready(service *sandbox.Service, reason string) {
	e.t.Helper()
	e.Eventually(service.Name+" is not ready, for "+reason, func() bool {
		err := service.Ready(e.t.Context())
		return err != nil && strings.Contains(err.Error(), "is not ready") && strings.Contains(err.Error(), reason)
	})
	request, err := http.NewRequestWithContext(e.t.Context(), http.MethodGet, "http://"+service.MetricsAddress+"/healthz", nil)
	e.Must(err)
	response, err := http.DefaultClient.Do(request)
	e.Must(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || e.Metric(service, "kedge_ready") != 0 {
		e.t.Errorf("%s: /healthz gives %s, and kedge_ready is %v", service.Name, response.Status, e.Metric(service, "kedge_ready"))
	}
}

// stopWhile sends SIGTERM, and calls finish once the service says that it is stopping.
func (e *Env) stopWhile(service *sandbox.Service, finish func()) {
	e.t.Helper()
	stopped := make(chan error, 1)
	go func() { stopped <- service.Stop() }()
	e.waitUnready(service, "stopping")
	finish()
	e.Must(<-stopped)
	e.Start(service)
}

func TestProbesAndStops(t *testing.T) {
	t.Parallel()
	e := New(t, Options{OwnCluster: true, Settings: map[string]string{"timeout.reconciliation": "0s"}})
	version := func(n int) Files {
		return Files{"web/a.yaml": fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {version: "%d"}}`, n)}
	}
	repo := e.Repo("shop", version(1))
	e.CreateApp("web", repo, "web", `spec: {syncPolicy: {automated: {}}}`)
	e.Expect(`apps: {web: Synced/Healthy}`)

	t.Run("the API server passes on a webhook that was arriving", func(t *testing.T) {
		e := e.In(t)
		e.Push(repo, githost.Change{Write: version(2), NoWebhook: true})
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", e.APIServer.Address)
		e.Must(err)
		defer conn.Close()
		body, answers := fmt.Sprintf(`{"ref": "refs/heads/main", "repository": {"html_url": %q}}`, repo.URL()), bufio.NewReader(conn)
		want := func(code int) {
			response, err := http.ReadResponse(answers, nil)
			e.Must(err)
			defer response.Body.Close()
			if response.StatusCode != code {
				t.Fatalf("the webhook got %s; want %d", response.Status, code)
			}
		}
		_, err = fmt.Fprintf(conn, "POST /api/webhook HTTP/1.1\r\nHost: kedge\r\nX-GitHub-Event: push\r\nContent-Type: application/json\r\n"+
			"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(body))
		e.Must(err)
		want(http.StatusContinue)
		e.stopWhile(e.APIServer, func() {
			_, err = conn.Write([]byte(body))
			e.Must(err)
			want(http.StatusOK)
		})
		e.Expect(`objects: [{kind: configmap, name: a, has: {data: {version: "2"}}}]`)
	})

	t.Run("the repo server answers a call that was running", func(t *testing.T) {
		e := e.In(t)
		host, err := url.Parse(e.Git.URL())
		e.Must(err)
		asked, open := make(chan struct{}), make(chan struct{})
		arrive := sync.OnceFunc(func() { close(asked) })
		slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			arrive()
			select {
			case <-open:
				httputil.NewSingleHostReverseProxy(host).ServeHTTP(w, r)
			case <-t.Context().Done():
			}
		}))
		t.Cleanup(slow.Close)
		conn, err := repoconn.Dial(e.RepoServer.Address, nil)
		e.Must(err)
		defer conn.Close()
		answered := make(chan error, 1)
		go func() {
			_, err := repov1.NewRepoServiceClient(conn).Resolve(t.Context(), &repov1.ResolveRequest{
				Repository: &repov1.Repository{Url: slow.URL + "/shop.git"}, Targets: []*repov1.Target{{Revision: "main"}},
			})
			answered <- err
		}()
		<-asked
		e.wantSeries(e.RepoServer, "argocd_repo_pending_request_total", 1, "repo="+slow.URL+"/shop.git")
		e.stopWhile(e.RepoServer, func() {
			close(open)
			e.Must(<-answered)
		})
	})

	t.Run("a sync goes on after every service has stopped", func(t *testing.T) {
		e := e.In(t)
		e.Commit(repo, Files{
			"web/held.yaml": `{apiVersion: v1, kind: Pod, metadata: {name: held}, spec: {nodeSelector: {open: "yes"}, containers: [{name: c, image: c}]}}`,
			"web/last.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: last, annotations: {argocd.argoproj.io/sync-wave: "1"}}}`,
		})
		e.Expect(`objects: [{kind: pod, name: held}]`)
		e.Eventually("the metric shows the sync", func() bool { return e.Metric(e.Controller, "argocd_app_info", "operation=sync") == 1 })
		started := e.App("web").Status.OperationState.StartedAt
		e.Start(e.Notifications)
		for _, service := range append(e.Services(), e.Notifications) {
			e.Stop(service)
		}
		e.Kubectl("label", "node", "node", "open=yes")
		e.Start()
		e.Expect(`{apps: {web: Synced/Healthy}, objects: [{kind: configmap, name: last}]}`)
		e.WaitApp("web", "the same sync has succeeded", func(app *v1alpha1.Application) bool {
			return app.Status.OperationState.Phase == v1alpha1.OperationSucceeded && app.Status.OperationState.StartedAt.Equal(&started)
		})
	})

	t.Run("a service that waits for its certificates is alive, and not ready", func(t *testing.T) {
		e := e.In(t)
		e.Stop(e.RepoServer)
		args := e.RepoServer.Args
		e.RepoServer.Args = slices.Concat(args, []string{"--plaintext=false", "--internal-dir=" + t.TempDir()})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		waiting := make(chan error, 1)
		go func() { waiting <- e.RepoServer.Start(ctx) }()
		e.waitUnready(e.RepoServer, "starting")
		e.Stop(e.RepoServer)
		cancel()
		if err := <-waiting; err == nil {
			t.Error("it became ready with no certificates")
		}
		e.RepoServer.Args = args
		e.Start(e.RepoServer)
	})

	t.Run("all are ready without Redis, and with a destination that is down", func(t *testing.T) {
		e := e.In(t)
		remote := e.AddCluster("remote", nil)
		e.CreateApp("far", repo, "web", `spec: {destination: {server: null, name: remote}}`)
		e.Expect(`apps: {far: OutOfSync}`)
		e.wantSeries(e.Controller, "argocd_cluster_connection_status", 1, "server="+remote.Config.Host, "k8s_version")
		remote.APIServer.Kill()
		e.Redis.Kill()
		e.wantSeries(e.Controller, "argocd_cluster_connection_status", 0, "server="+remote.Config.Host, "k8s_version")
		e.Commit(repo, version(3))
		e.Expect(`objects: [{kind: configmap, name: a, has: {data: {version: "3"}}}]`)
		e.wantSeries(e.APIServer, "argocd_redis_request_total", some, "initiator="+sandbox.APIServer, "command=publish", "failed=true")
		for _, service := range e.Services() {
			e.Must(service.Ready(t.Context()))
		}
		e.Restart(e.Controller)
	})

	t.Run("the controllers are not ready while their own cluster is down", func(t *testing.T) {
		e := e.In(t)
		e.Cluster.APIServer.Kill()
		e.waitUnready(e.Controller, "connection refused")
		e.waitUnready(e.AppSetController, "connection refused")
		e.Must(e.APIServer.Ready(t.Context()))
		e.Start(e.Cluster.APIServer)
		e.Eventually("they are ready again", func() bool {
			return e.Controller.Ready(t.Context()) == nil && e.AppSetController.Ready(t.Context()) == nil
		})
	})
}
