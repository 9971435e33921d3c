package appcontroller

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"

	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/live"
)

const (
	autoLabel    = "argocd.argoproj.io/auto-label-cluster-info"
	versionLabel = "argocd.argoproj.io/kubernetes-version"
	relabelEvery = time.Minute
)

var secretKind = live.Kind{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Secret"), Resource: "secrets", Namespaced: true}

// labelClusters keeps a version label on the cluster Secrets that ask for one, for cluster generators (SET-16).
// It sees to those that lack the label whenever the returned function is called, and one replica to all of them now and then.
func (c *controller) labelClusters(ctx context.Context) (settingsChanged func()) {
	changed := make(chan struct{}, 1)
	go func() {
		for tick := time.Tick(relabelEvery); ; {
			all := false
			select {
			case <-ctx.Done():
				return
			case <-changed:
			case <-tick:
				all = true
			}
			if p := c.policy.Load(); p != nil && (!all || c.replica.View().First) {
				c.relabel(ctx, p.clusters.All(), all)
			}
		}
	}()
	return func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}

func (c *controller) relabel(ctx context.Context, known []*clusters.Cluster, all bool) {
	var group errgroup.Group
	group.SetLimit(laneWidth)
	for _, cluster := range known {
		if cluster.Labels[autoLabel] == "true" && (all || cluster.Labels[versionLabel] == "") {
			group.Go(func() error {
				if err := c.label(ctx, cluster); err != nil {
					return fmt.Errorf("the Secret %s: %w", cluster.Secret, err)
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil && ctx.Err() == nil {
		slog.Warn("cannot label a cluster with its version", "error", err)
	}
}

func (c *controller) label(ctx context.Context, cluster *clusters.Cluster) error {
	config, err := cluster.Config()
	if err != nil {
		return err
	}
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	info, err := client.ServerVersionWithContext(ctx)
	if err != nil {
		return err
	}
	release, err := version.ParseGeneric(info.GitVersion)
	if err != nil || cluster.Labels[versionLabel] == "v"+release.String() {
		return err
	}
	_, _, err = live.Do(ctx, c.home.Request(http.MethodPatch, secretKind, c.config.Namespace, cluster.Secret).SetHeader("Content-Type", string(types.MergePatchType)).
		Body(fmt.Appendf(nil, `{"metadata":{"labels":{%q:"v%s"}}}`, versionLabel, release)))
	return err
}
