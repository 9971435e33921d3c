package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

// order has the arguments of any control.
type order struct {
	// Name is that of a repository, a folder, a collection, a cluster or a service.
	Name     string
	Change   githost.Change
	Args     []string
	Input    string
	Settings map[string]string
	Objects  []json.RawMessage
}

// controls are what a test does from outside the browser. Each takes an order in JSON, and answers in text.
func (s *stage) controls() http.Handler {
	mux := http.NewServeMux()
	for name, control := range map[string]func(context.Context, order) (string, error){
		"commit": s.commit,
		"seed":   func(_ context.Context, o order) (string, error) { return "", s.git.Seed(o.Name) },
		"kubectl": func(ctx context.Context, o order) (string, error) {
			return s.cluster.Kubectl(ctx, s.kubeconfig, strings.ReplaceAll(o.Input, githost.Placeholder, s.git.URL()), o.Args...)
		},
		"configure": func(ctx context.Context, o order) (string, error) { return "", s.kedge.Configure(ctx, o.Settings) },
		"create":    s.create,
		"cluster":   s.addCluster,
		"stop":      s.stop,
		"start":     func(ctx context.Context, _ order) (string, error) { return "", s.kedge.Start(ctx) },
	} {
		mux.HandleFunc("POST /"+name, func(w http.ResponseWriter, r *http.Request) {
			var o order
			var answer string
			err := json.NewDecoder(r.Body).Decode(&o)
			if err == nil {
				answer, err = control(r.Context(), o)
			}
			if err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
			_, _ = io.WriteString(w, answer)
		})
	}
	return mux
}

// commit makes the repository if it must.
func (s *stage) commit(_ context.Context, o order) (id string, err error) {
	repo := s.git.Repo(o.Name)
	if repo == nil {
		if repo, err = s.git.Create(o.Name); err != nil {
			return "", err
		}
	}
	o.Change.Replace = map[string]string{githost.Placeholder: s.git.URL()}
	return repo.Commit(o.Change)
}

func (s *stage) create(ctx context.Context, o order) (string, error) {
	var group errgroup.Group
	group.SetLimit(16)
	for _, object := range o.Objects {
		group.Go(func() error {
			return s.cluster.Client.Discovery().RESTClient().Post().AbsPath(o.Name).Throttle(nil).
				SetHeader("Content-Type", "application/json").Body([]byte(object)).Do(ctx).Error()
		})
	}
	return "", group.Wait()
}

func (s *stage) addCluster(ctx context.Context, o order) (string, error) {
	cluster, err := sandbox.StartCluster(ctx, filepath.Join(s.dir, "cluster-"+o.Name), sandbox.ClusterOptions{})
	if err != nil {
		return "", err
	}
	s.others = append(s.others, cluster)
	return cluster.Config.Host, s.kedge.Register(ctx, o.Name, cluster, nil)
}

func (s *stage) stop(_ context.Context, o order) (string, error) {
	for _, service := range s.kedge.Services() {
		if service.Name == o.Name {
			return "", service.Stop()
		}
	}
	return "", fmt.Errorf("there is no service named %q", o.Name)
}
