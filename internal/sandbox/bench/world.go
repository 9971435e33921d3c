package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

// connections is how many objects the benchmark itself creates at once.
const connections = 16

// world is a new cluster with no controllers and no node, a Git host and an empty Redis.
type world struct {
	dir     string
	cluster *sandbox.Cluster
	git     *githost.Host
	redis   *sandbox.Redis
	// clients have a connection each. The cluster audits their writes as it does an engine's, at the same cost.
	clients []*live.Client
	closers []func()
}

// inWorld calls use with a world that lasts until it returns.
func inWorld(ctx context.Context, crds fs.FS, use func(*world) error) error {
	w := &world{}
	defer func() {
		for _, end := range slices.Backward(w.closers) {
			end()
		}
	}()
	if err := w.start(ctx, crds); err != nil {
		return err
	}
	return use(w)
}

func (w *world) onClose(end func()) { w.closers = append(w.closers, end) }

func (w *world) start(ctx context.Context, crds fs.FS) error {
	dir, remove, err := sandbox.TempDir("kedge-bench-")
	if err != nil {
		return err
	}
	w.dir = dir
	w.onClose(remove)
	if w.cluster, err = sandbox.StartCluster(ctx, filepath.Join(dir, "cluster"), sandbox.ClusterOptions{Light: true, CRDs: crds, AuditReads: true}); err != nil {
		return err
	}
	w.onClose(w.cluster.Close)
	if w.git, err = githost.Start(filepath.Join(dir, "git")); err != nil {
		return err
	}
	w.onClose(w.git.Close)
	if w.redis, err = sandbox.StartRedis(ctx, dir); err != nil {
		return err
	}
	w.onClose(w.redis.Close)
	for i := range namespaces {
		if err := w.cluster.EnsureNamespace(ctx, namespaceOf(i)); err != nil {
			return err
		}
	}
	for range connections {
		config := rest.AnonymousClientConfig(w.cluster.Config)
		// A dialer of its own keeps client-go from sharing the connection.
		config.BearerToken, config.Dial = w.cluster.Token, new(net.Dialer).DialContext
		client, err := live.NewClient(config)
		if err != nil {
			return err
		}
		w.clients = append(w.clients, client)
	}
	return nil
}

// newWorkload makes a repository with Applications, none of which is in the cluster yet.
func (w *world) newWorkload(name string, count int) (*workload, error) {
	repo, err := w.git.Create("bench/" + name)
	if err != nil {
		return nil, err
	}
	return commitWorkload(repo, newApps(name, count))
}

// creation is an object to create, encoded before any clock starts.
type creation struct {
	kind      live.Kind
	namespace string
	body      []byte
}

func newCreation(k live.Kind, namespace string, o object) creation {
	// Maps of strings and numbers always encode.
	body, _ := json.Marshal(o)
	return creation{k, namespace, body}
}

func (w *world) create(ctx context.Context, all ...creation) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for _, client := range w.clients {
		group.Go(func() error {
			for i := int(taken.Add(1)); i <= len(all); i = int(taken.Add(1)) {
				c := all[i-1]
				if _, _, err := live.Do(ctx, client.Request(http.MethodPost, c.kind, c.namespace, "").Body(c.body)); err != nil {
					return fmt.Errorf("create a %s: %w", c.kind.Kind, err)
				}
			}
			return nil
		})
	}
	return group.Wait()
}
