// Package backend holds what the API's handlers share: connections, settings, and mirrors of the stored objects.
package backend

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/internal/trust"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Where projects and sets are served.
var (
	ProjectKind = live.Kind{GroupVersionKind: v1alpha1.GroupVersion.WithKind(v1alpha1.AppProjectKind), Resource: v1alpha1.AppProjectResource.Resource, Namespaced: true}
	SetKind     = live.Kind{GroupVersionKind: v1alpha1.GroupVersion.WithKind(v1alpha1.ApplicationSetKind), Resource: v1alpha1.ApplicationSetResource.Resource, Namespaced: true}
)

// Options are what a Backend is given.
type Options struct {
	// Namespace is the control namespace.
	Namespace string
	// ApplicationNamespaces, if set, win over argocd-cmd-params-cm.
	ApplicationNamespaces []string
	Config                *rest.Config
	RepoServer            grpc.ClientConnInterface
	// Redis is nil if it is off, and Trust in plaintext.
	Redis   *redis.Client
	Trust   *trust.Material
	Metrics prometheus.Registerer
}

// Backend is safe for concurrent use.
type Backend struct {
	Options
	Kube kubernetes.Interface
	// Live speaks raw JSON to the control cluster. Pass the reply to a write to the cache's Stored.
	Live *live.Client

	Apps     *Cache[v1alpha1.Application]
	Sets     *Cache[v1alpha1.ApplicationSet]
	Projects *Cache[v1alpha1.AppProject]

	// Store is for a settings.Editor. Its Changes are taken: wait on a Snapshot's Replaced.
	Store *settings.Store

	mu      sync.Mutex
	derived *derived
}

// derived is what follows from one Snapshot.
type derived struct {
	from       *settings.Snapshot
	patterns   []string
	namespaces project.Namespaces
	clusters   *clusters.Registry
	secrets    []string
}

// Start returns once the settings are read, and each cache is filled or knows why not. It follows them until ctx ends.
func Start(ctx context.Context, options Options) (b *Backend, err error) {
	b = &Backend{
		Options: options, Apps: newCache[v1alpha1.Application](appstore.Kind),
		Sets: newCache[v1alpha1.ApplicationSet](SetKind), Projects: newCache[v1alpha1.AppProject](ProjectKind),
	}
	if b.Kube, err = kubernetes.NewForConfig(options.Config); err != nil {
		return nil, fmt.Errorf("connect to Kubernetes: %w", err)
	}
	if b.Live, err = live.NewClient(options.Config); err != nil {
		return nil, err
	}
	if b.Store, err = settings.Watch(ctx, b.Kube, b.Namespace); err != nil {
		return nil, err
	}
	go b.Live.Follow(ctx, live.Stream{Kind: ProjectKind, Namespace: b.Namespace}, sink[v1alpha1.AppProject]{b.Projects, b.Admits})
	go b.follow(ctx)
	for _, answered := range []chan struct{}{b.Apps.answered, b.Sets.answered, b.Projects.answered} {
		select {
		case <-answered:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return b, nil
}

// follow lists again when other namespaces are admitted.
func (b *Backend) follow(ctx context.Context) {
	for ctx.Err() == nil {
		patterns, namespace := b.current().patterns, b.Namespace
		if len(patterns) > 0 {
			namespace = ""
		}
		scope, stop := context.WithCancel(ctx)
		var watches sync.WaitGroup
		watches.Go(func() {
			b.Live.Follow(scope, live.Stream{Kind: b.Apps.Kind, Namespace: namespace}, sink[v1alpha1.Application]{b.Apps, b.Admits})
		})
		watches.Go(func() {
			b.Live.Follow(scope, live.Stream{Kind: SetKind, Namespace: namespace}, sink[v1alpha1.ApplicationSet]{b.Sets, b.Admits})
		})
		for ctx.Err() == nil && slices.Equal(patterns, b.current().patterns) {
			select {
			case <-ctx.Done():
			case <-b.Store.Changes():
			}
		}
		stop()
		watches.Wait()
	}
}

func (b *Backend) current() *derived {
	b.mu.Lock()
	defer b.mu.Unlock()
	snapshot := b.Store.Current()
	if b.derived != nil && b.derived.from == snapshot {
		return b.derived
	}
	d := &derived{from: snapshot, patterns: b.ApplicationNamespaces, secrets: snapshot.SecretValues()}
	if len(d.patterns) == 0 {
		d.patterns = resource.SplitList(snapshot.Params()["application.namespaces"])
	}
	var problems []error
	if d.namespaces, problems = project.CompileNamespaces(d.patterns); len(problems) > 0 {
		slog.Warn("some application namespaces are ignored", "errors", problems)
	}
	// The controller reports the clusters that cannot be read.
	d.clusters, _ = clusters.NewRegistry(snapshot.ClusterSecrets(), snapshot.Values(), b.Config)
	b.derived = d
	return d
}

// Listed is nil once Applications and projects have been listed. It stays so while Kubernetes is down: the mirrors
// still answer, and every replica would leave the Service at once.
func (b *Backend) Listed() error {
	_, _, appsErr := b.Apps.List()
	_, _, projectsErr := b.Projects.List()
	return errors.Join(appsErr, projectsErr)
}

// Settings returns the newest.
func (b *Backend) Settings() *settings.Snapshot { return b.Store.Current() }

// Clusters returns those of the newest settings.
func (b *Backend) Clusters() *clusters.Registry { return b.current().clusters }

// Secrets lists the stored credentials, for the redactor.
func (b *Backend) Secrets() []string { return b.current().secrets }

// AnyNamespace reports whether Applications may live outside of the control namespace.
func (b *Backend) AnyNamespace() bool { return len(b.current().patterns) > 0 }

// Admits reports whether a namespace may hold Applications and sets.
func (b *Backend) Admits(namespace string) bool {
	return namespace == b.Namespace || b.current().namespaces.Has(namespace)
}

// Project returns nil for one that is not known.
func (b *Backend) Project(name string) *v1alpha1.AppProject {
	found, _ := b.Projects.Get(b.Namespace, name)
	return found
}

// Rules compiles a project with its global projects and its own repositories. One that is absent gives Kubernetes' NotFound.
func (b *Backend) Rules(name string) (*project.Rules, error) {
	found, err := b.Projects.Get(b.Namespace, name)
	if err != nil {
		return nil, err
	}
	return b.RulesOf(found)
}

// RulesOf is Rules for a project that need not be stored.
func (b *Backend) RulesOf(p *v1alpha1.AppProject) (*project.Rules, error) {
	all, _, err := b.Projects.List()
	if err != nil {
		return nil, err
	}
	current, scoped := b.Settings(), *p
	scoped.Spec.SourceRepos = slices.Concat(p.Spec.SourceRepos, current.ProjectRepositories(p.Name))
	return project.Resolve(&scoped, all, current.Values())
}

// Editor writes the settings.
func (b *Backend) Editor() *settings.Editor {
	return &settings.Editor{Client: b.Kube, Namespace: b.Namespace, Store: b.Store}
}
