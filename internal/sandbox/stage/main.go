// Command stage runs the sandbox that the dashboard's browser tests share: a cluster, Kedge, Dex and a Git host.
//
// It prints one line of JSON that says where they are, and runs until its input ends.
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/kedge-cd/kedge/deploy/crds"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

const namespace = "argocd"

var policy = fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-rbac-cm}, data: {policy.csv: %q}}`,
	"g, viewer, role:readonly\ng, "+sandbox.Operator.Group+", role:admin\ng, "+sandbox.Developer.Group+", role:readonly\n")

type stage struct {
	dir        string
	kubeconfig string
	cluster    *sandbox.Cluster
	kedge      *sandbox.Kedge
	git        *githost.Host
	others     []*sandbox.Cluster
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	if err := run(ctx); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	chromium, err := tools.Cache{}.Chromium(ctx)
	if err != nil {
		return err
	}
	dir, remove, err := sandbox.TempDir("kedge-stage-")
	if err != nil {
		return err
	}
	defer remove()
	s := &stage{dir: dir}
	defer s.close()
	if s.git, err = githost.Start(filepath.Join(dir, "git")); err != nil {
		return err
	}
	redis, err := sandbox.StartRedis(ctx, s.logs())
	if err != nil {
		return err
	}
	defer redis.Close()
	if err := s.start(ctx, redis.Address); err != nil {
		return err
	}

	// The secret keeps the machine's other users out.
	secret := "/" + rand.Text()
	control := httptest.NewServer(http.StripPrefix(secret, s.controls()))
	defer control.Close()
	if err := json.NewEncoder(os.Stdout).Encode(map[string]string{
		"url": s.kedge.URL(), "git": s.git.URL(), "control": control.URL + secret, "chromium": chromium, "logs": s.logs(),
	}); err != nil {
		return err
	}
	<-ctx.Done()
	return s.kedge.Crashed()
}

func (s *stage) logs() string { return filepath.Join(s.dir, "kedge") }

func (s *stage) start(ctx context.Context, redis string) (err error) {
	opts := sandbox.KedgeOptions{Namespace: namespace, Redis: redis}
	var group errgroup.Group
	group.Go(func() (err error) {
		opts.Bin, err = sandbox.BuildServices(ctx)
		return err
	})
	group.Go(func() (err error) {
		s.cluster, err = sandbox.StartCluster(ctx, filepath.Join(s.dir, "cluster"), sandbox.ClusterOptions{CRDs: crds.Files})
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	opts.Cluster = s.cluster
	if s.kubeconfig, err = s.cluster.AdminKubeconfig(namespace); err != nil {
		return err
	}
	if s.kedge, err = sandbox.NewKedge(ctx, s.logs(), opts); err != nil {
		return err
	}
	settings := map[string]string{"kustomize.buildOptions": "--enable-helm", "exec.enabled": "true", "accounts.viewer": "login"}
	if err := s.kedge.Configure(ctx, settings); err != nil {
		return err
	}
	if _, err := s.cluster.Kubectl(ctx, s.kubeconfig, policy, "apply", "--filename=-"); err != nil {
		return err
	}
	s.git.AddWebhook(githost.Webhook{URL: s.kedge.WebhookURL(), Failed: func(err error) { log.Print(err) }})
	if err := s.kedge.Start(ctx); err != nil {
		return err
	}
	return s.kedge.StartDex(ctx, sandbox.DexUsers())
}

func (s *stage) close() {
	if s.kedge != nil {
		s.kedge.Close()
	}
	for _, cluster := range append(s.others, s.cluster) {
		if cluster != nil {
			cluster.Close()
		}
	}
	if s.git != nil {
		s.git.Close()
	}
}
