package migrate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/apply"
	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/codehost"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/generate/inputs"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/render"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/revision"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source/fetch"
	"github.com/kedge-cd/kedge/internal/source/git"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	parallel = 8
	// patience is for one Application, from its fetch to its last dry run.
	patience = 5 * time.Minute
)

var errSlow = fmt.Errorf("it took more than %s", patience)

// renderer is a repo server and a controller's mirrors in one process, with the installation's own credentials.
type renderer struct {
	*checker
	sources *fetch.Fetcher
	engine  *render.Engine
	inputs  *inputs.Clients
	// woken has a channel for each Application, by its key.
	woken map[string]chan struct{}

	mu      sync.Mutex
	mirrors map[string]*live.Cluster
}

func (c *checker) renderAll(ctx context.Context, config *rest.Config, client dynamic.Interface) error {
	// What the installation's credentials fetch stays on no disk.
	dir, err := os.MkdirTemp("", "kedge-migrate-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	r := &renderer{checker: c, woken: map[string]chan struct{}{}, mirrors: map[string]*live.Cluster{}}
	if r.sources, err = fetch.New(fetch.Config{Dir: dir}); err != nil {
		return err
	}
	defer func() { _ = r.sources.Close() }()
	if r.engine, err = render.New(render.Config{Sources: r.sources}); err != nil {
		return err
	}
	defer r.engine.Close()
	r.inputs = &inputs.Clients{Repo: localRepo{sources: r.sources}, Dynamic: client, Hosts: codehost.New(), Namespace: c.Namespace}
	if r.inputs.Kube, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	// This ends the mirrors.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	for _, app := range c.apps {
		r.woken[application.Key(app)] = make(chan struct{}, 1)
	}
	var group errgroup.Group
	group.SetLimit(parallel)
	for _, app := range c.apps {
		// The one that deploys Argo CD is paused only for the switch.
		if app.DeletionTimestamp != nil || (application.Suspended(app) && !slices.Contains(c.selves, app)) {
			continue
		}
		group.Go(func() error {
			found, err := r.compare(ctx, app)
			r.mu.Lock()
			defer r.mu.Unlock()
			c.judge(app, found, err)
			return ctx.Err()
		})
	}
	for _, set := range c.sets {
		if set.DeletionTimestamp != nil {
			continue
		}
		group.Go(func() error {
			result, err := r.generate(ctx, set)
			r.mu.Lock()
			defer r.mu.Unlock()
			c.judgeSet(set, result, err)
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (r *renderer) mirror(ctx context.Context, cluster *clusters.Cluster) (*live.Cluster, error) {
	if program := execProgram(cluster); program != "" {
		return nil, fmt.Errorf("its cluster signs in by running %s, which this check does not run", program)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.mirrors[cluster.Fingerprint]; known != nil {
		return known, nil
	}
	config, err := cluster.Config()
	if err != nil {
		return nil, err
	}
	r.mirrors[cluster.Fingerprint], err = live.Open(ctx, live.Options{
		Server: cluster.Server, Config: config, Namespaces: cluster.Namespaces, ClusterResources: cluster.ClusterResources, Tracking: r.tracking,
		Wake: func(app string) {
			select {
			case r.woken[app] <- struct{}{}:
			default:
			}
		},
	})
	return r.mirrors[cluster.Fingerprint], err
}

// await repeats a look at a mirror for as long as that is pending.
func (r *renderer) await(ctx context.Context, app string, look func() error) error {
	for {
		if err := look(); !errors.Is(err, live.ErrPending) {
			return err
		}
		select {
		case <-r.woken[app]:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// compare does what the controller's first pass would, up to where it would write.
func (r *renderer) compare(ctx context.Context, app *v1alpha1.Application) (*comparison, error) {
	rules, key := r.projects[application.Project(app)], application.Key(app)
	switch {
	case usesPlugin(app):
		return nil, errors.New("its plugin runs only beside the repo server")
	case rules == nil:
		return nil, fmt.Errorf("its project %s does not exist", application.Project(app))
	}
	cluster, err := r.clusters.Lookup(app.Spec.Destination)
	if err != nil {
		return nil, err
	}
	mirror, err := r.mirror(ctx, cluster)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errSlow)
	defer cancel()
	instance := application.Instance(app, r.Namespace)
	interest := live.Interest{Owner: r.tracking.OwnerName(instance)}
	mirror.Declare(key, interest)
	var catalog *live.Catalog
	if err := r.await(ctx, key, func() (err error) {
		catalog, err = mirror.Catalog()
		return err
	}); err != nil {
		return nil, err
	}
	found := &comparison{}
	manifests, err := r.render(ctx, app, rules, catalog, found)
	if err != nil {
		return nil, err
	}
	place := project.Cluster{Server: cluster.Server, Name: cluster.Name, Project: cluster.Project, Namespaces: cluster.Namespaces}
	in := compare.Input{Writer: apply.Writer{Cluster: mirror, Client: mirror.Client()}, Fleet: fleet{app}, Placement: compare.Placement{
		Owner: resource.Owner{Tracking: r.tracking, Instance: instance, DestinationNamespace: app.Spec.Destination.Namespace}, Catalog: catalog, Reaches: mirror.Reaches,
		Excluded: func(gk schema.GroupKind) bool { return r.filter.Excluded(gk, cluster.Server) },
		Permit: func(key resource.Key) error {
			if err := rules.CheckKind(key.GroupKind(), key.Name, key.Namespace != ""); err != nil || key.Namespace == "" {
				return err
			}
			return rules.CheckDestination(place, key.Namespace)
		},
	}}
	if in.Target, err = compare.Place(manifests, in.Placement); err != nil {
		return nil, err
	}
	addNeeds(&interest, app, in)
	mirror.Declare(key, interest)
	for _, kind := range interest.Kinds {
		if err := r.await(ctx, key, func() error { return mirror.Ready(kind) }); err != nil {
			return nil, err
		}
	}
	return found, r.differences(ctx, app, in, found)
}

func (r *renderer) render(ctx context.Context, app *v1alpha1.Application, rules *project.Rules, catalog *live.Catalog, found *comparison) (manifests []*resource.Manifest, err error) {
	sources := application.SpecSources(app).List
	request, err := application.RenderRequest(app, sources, r.Namespace, rules, r.settings)
	if err != nil {
		return nil, err
	}
	request.Capabilities = &repov1.Capabilities{KubeVersion: catalog.Version, ApiVersions: catalog.APIVersions}
	for i, source := range request.GetSources() {
		target := revision.Target{Revision: sources[i].TargetRevision, TagPrefix: sources[i].TagPrefix, Chart: sources[i].Chart}
		if source.Revision, err = r.sources.ResolveOne(ctx, source.GetRepository(), target.Message()); err != nil {
			return nil, err
		}
		if policy := source.GetSignaturePolicy(); policy != nil {
			if err := r.sources.Verify(ctx, source.GetRepository(), target.Message(), source.GetRevision(), policy); err != nil {
				return nil, err
			}
		}
		found.revisions = append(found.revisions, source.GetRevision())
	}
	response, err := r.engine.Render(git.WithSubmodules(ctx, fetch.Permit(request.GetApplication(), request.GetCredentials())), request)
	if err != nil {
		return nil, err
	}
	for _, source := range response.GetSources() {
		for _, data := range source.GetManifests() {
			manifest, err := resource.ParseManifest(data)
			if err != nil {
				return nil, err
			}
			manifests = append(manifests, manifest)
		}
	}
	return manifests, nil
}

// addNeeds adds the objects that Git has, and the kinds that the Application has had.
func addNeeds(interest *live.Interest, app *v1alpha1.Application, in compare.Input) {
	add := func(kind live.Kind) {
		if !slices.Contains(interest.Kinds, kind) {
			interest.Kinds = append(interest.Kinds, kind)
		}
	}
	for _, entry := range slices.Concat(in.Target.Entries, in.Target.Hooks) {
		if entry.Watched() {
			add(entry.Kind)
			interest.Read = append(interest.Read, entry.Key)
		}
	}
	for _, had := range app.Status.Resources {
		key := keyOf(had)
		if kind, err := in.Placement.Catalog.Nearest(key.GroupKind().WithVersion(had.Version)); err == nil && !in.Placement.Excluded(key.GroupKind()) && in.Placement.Permit(key) == nil {
			add(kind)
		}
	}
}

// fleet knows of no other Application's wishes, so an object that two share may be listed although it would be left alone.
type fleet struct{ app *v1alpha1.Application }

func (fleet) Holder(*live.Object) string       { return "" }
func (fleet) Heir(*live.Object) string         { return "" }
func (f fleet) Above(object *live.Object) bool { return object.UID == f.app.UID }
