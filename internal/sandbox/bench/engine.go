package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/kedge-cd/kedge/deploy/crds"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

const noPolling = "3600s"

// engine is Kedge or Argo CD, running in a world.
type engine struct {
	*world
	name string
	// kedge is nil for Argo CD.
	kedge    *sandbox.Kedge
	services func() []*sandbox.Service
	crashed  func() error
	// user is who the cluster takes it for, and api its HOST:PORT.
	user, api string
	fleet     *fleet
	profiles  *profiles
	// token is the administrator's, once signed in.
	token string
	// hooked is when the last webhook was sent.
	hooked atomic.Pointer[time.Time]
}

// withKedge calls use with an idle Kedge that has its defaults, but for polling.
func (b *bench) withKedge(ctx context.Context, label string, use func(*engine) error) error {
	return inWorld(ctx, crds.Files, func(w *world) error {
		k, err := sandbox.NewKedge(ctx, filepath.Join(w.dir, "kedge"),
			sandbox.KedgeOptions{Bin: b.bin, Cluster: w.cluster, Namespace: controlNamespace, Redis: w.redis.Address})
		if err != nil {
			return err
		}
		w.onClose(k.Close)
		e := &engine{world: w, name: "Kedge", kedge: k, services: k.Services, crashed: k.Crashed, user: k.User, api: k.APIServer.Address}
		if b.profiles != "" {
			if e.profiles, err = newProfiles(w, filepath.Join(b.profiles, label), k.Services()); err != nil {
				return err
			}
		}
		if err := k.Configure(ctx, map[string]string{"timeout.reconciliation": noPolling}); err != nil {
			return err
		}
		return e.run(ctx, k.Start, use)
	})
}

// withArgoCD calls use with an idle Argo CD, tuned as a team that cares would run it.
func (b *bench) withArgoCD(ctx context.Context, use func(*engine) error) error {
	return inWorld(ctx, os.DirFS(b.argoCRDs), func(w *world) error {
		a, err := sandbox.NewArgoCD(ctx, filepath.Join(w.dir, "argocd"),
			sandbox.ArgoCDOptions{Binary: b.argoCD, Cluster: w.cluster, Namespace: controlNamespace, Redis: w.redis.Address})
		if err != nil {
			return err
		}
		w.onClose(a.Close)
		a.RepoServer.Args = append(a.RepoServer.Args, "--parallelismlimit=4")
		a.Controller.Args = append(a.Controller.Args, "--status-processors=50", "--operation-processors=25")
		for _, service := range a.Services() {
			service.Env = append(service.Env, "ARGOCD_RECONCILIATION_TIMEOUT="+noPolling,
				"ARGOCD_K8S_CLIENT_QPS=500", "ARGOCD_K8S_CLIENT_BURST=1000", "ARGOCD_SYNC_WAVE_DELAY=0")
		}
		e := &engine{world: w, name: "Argo CD", services: a.Services, crashed: a.Crashed, user: a.User, api: a.APIServer.Address}
		return e.run(ctx, a.Start, use)
	})
}

func (e *engine) run(ctx context.Context, start func(context.Context) error, use func(*engine) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	progress("%s: starting", e.name)
	if err := start(ctx); err != nil {
		return err
	}
	// The Git host takes a while to work out an event, so the clock starts here.
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: e.api})
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.hooked.Store(new(time.Now()))
		forward.ServeHTTP(w, r)
	}))
	defer relay.Close()
	e.git.AddWebhook(githost.Webhook{URL: relay.URL + "/api/webhook", Failed: func(err error) { progress("%s: %v", e.name, err) }})
	e.fleet = followFleet(ctx, e.clients[0])
	if _, _, err := e.quiet(ctx); err != nil {
		return err
	}
	if err := use(e); err != nil {
		for _, service := range e.services() {
			progress("The log of %s ends:\n%s", service.Name, service.LogTail(5))
		}
		return err
	}
	return e.crashed()
}
