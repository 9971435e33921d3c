// Package home connects a controller to the cluster that holds its objects and settings.
package home

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/settings"
)

// Cluster is that cluster's clients, and the control namespace's settings.
type Cluster struct {
	Namespace string
	Settings  *settings.Store
	Config    *rest.Config
	Typed     kubernetes.Interface
	Dynamic   dynamic.Interface
	Live      *live.Client
}

// Connect returns once the settings are read, and follows them until ctx ends.
func Connect(ctx context.Context, options process.ClusterOptions) (*Cluster, error) {
	config, err := kube.Config(options.Kubeconfig)
	if err != nil {
		return nil, err
	}
	c, err := Cluster{Namespace: options.Namespace}.with(config)
	if err == nil {
		c.Settings, err = settings.Watch(ctx, c.Typed, c.Namespace)
	}
	return c, err
}

// Fenced returns the same cluster, with clients that pass each write through a fence.
func (c *Cluster) Fenced(fence kube.Fence) (*Cluster, error) {
	return c.with(kube.Fenced(c.Config, fence))
}

func (c Cluster) with(config *rest.Config) (*Cluster, error) {
	var errs [3]error
	c.Config = config
	c.Typed, errs[0] = kubernetes.NewForConfig(config)
	c.Dynamic, errs[1] = dynamic.NewForConfig(config)
	c.Live, errs[2] = live.NewClient(config)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, fmt.Errorf("connect to Kubernetes: %w", err)
	}
	return &c, nil
}
