package appcontroller

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// placementBasis is equal for as long as a render need not be placed again.
type placementBasis struct {
	catalog  *live.Catalog
	rulebook *rulebook
	project  *projectRules
	owner    resource.Owner
}

// comparerBasis is equal for as long as remembered verdicts hold.
type comparerBasis struct {
	rulebook    *rulebook
	destination *destination
	spec        string
}

func (p *pass) placement(catalog *live.Catalog) compare.Placement {
	return compare.Placement{
		Owner:    resource.Owner{Tracking: p.policy.tracking, Instance: p.instance, DestinationNamespace: p.app.Spec.Destination.Namespace},
		Catalog:  catalog,
		Excluded: func(gk schema.GroupKind) bool { return p.policy.filter.Excluded(gk, p.cluster.Server) },
		Permit:   p.permit,
		Reaches:  p.mem.destination.Reaches,
	}
}

func (p *pass) projectCluster() project.Cluster {
	return project.Cluster{Server: p.cluster.Server, Name: p.cluster.Name, Project: p.cluster.Project, Namespaces: p.cluster.Namespaces}
}

func (p *pass) permit(key resource.Key) error {
	if err := p.project.CheckKind(key.GroupKind(), key.Name, key.Namespace != ""); err != nil || key.Namespace == "" {
		return err
	}
	return p.project.CheckDestination(p.projectCluster(), key.Namespace)
}

// compare sets a render beside the cluster. It returns live.ErrPending while a kind is being listed.
func (p *pass) compare(ctx context.Context, r *render) (*compare.Result, error) {
	m := p.mem
	catalog, err := m.destination.Catalog()
	if err != nil {
		return nil, err
	}
	placement := p.placement(catalog)
	basis := placementBasis{catalog: catalog, rulebook: p.policy.rulebook, project: p.project, owner: placement.Owner}
	if r.target == nil || r.placedFor != basis {
		target, err := compare.Place(r.manifests, placement)
		if err != nil {
			return nil, err
		}
		r.target, r.placedFor = target, basis
	}
	kinds, err := p.declare(catalog)
	if err == nil {
		err = p.ready(addKinds(kinds, r.target))
	}
	if err == nil {
		err = p.prepareComparer()
	}
	if err != nil {
		return nil, err
	}
	writer, err := p.writer()
	if err != nil {
		// Only a sync needs the account. A dry run may as well use the cluster's own.
		if writer, err = m.destination.writer(""); err != nil {
			return nil, err
		}
	}
	return m.comparer.Compare(ctx, compare.Input{Target: r.target, Placement: placement, Writer: writer, Fleet: p})
}

// ready prefers a fault to a wait.
func (p *pass) ready(kinds []live.Kind) error {
	var pending error
	for _, kind := range kinds {
		if err := p.mem.destination.Ready(kind); errors.Is(err, live.ErrPending) {
			pending = err
		} else if err != nil {
			return err
		}
	}
	return pending
}

func (p *pass) prepareComparer() error {
	m, options := p.mem, application.SyncOptions(p.app)
	compareOptions := resource.Options(resource.SplitList(p.app.Annotations[resource.CompareOptionsAnnotation]))
	basis := comparerBasis{rulebook: p.policy.rulebook, destination: m.destination, spec: application.Digest(options, compareOptions, p.app.Spec.IgnoreDifferences)}
	if m.comparer != nil && m.comparerBasis == basis {
		return nil
	}
	rules, err := p.policy.ignore.For(p.app.Spec.IgnoreDifferences)
	if err != nil {
		return err
	}
	m.comparerBasis, m.comparer = basis, compare.New(compare.Rules{
		Options: options, Ignore: rules, Health: p.policy.health, AlwaysAsk: compareOptions.On("IncludeMutationWebhook"),
	})
	return nil
}

// declare tells the mirror all that the Application needs of it, and returns the kinds that it has had.
// With no catalog it can only say which objects it wants.
func (p *pass) declare(catalog *live.Catalog) (had []live.Kind, err error) {
	m := p.mem
	interest := live.Interest{Owner: p.policy.tracking.OwnerName(p.instance)}
	if catalog != nil && p.project != nil {
		had, err = p.hadKinds(catalog)
		interest.Kinds = slices.Clone(had)
		if p.watchesOrphans() {
			interest.Namespace = p.app.Spec.Destination.Namespace
			interest.Kinds = append(interest.Kinds, p.orphanKinds(catalog)...)
		}
	}
	var running *render
	if m.attempt != nil {
		running = m.attempt.render
	}
	for i, r := range []*render{m.wanted, running, m.synced} {
		if r == nil || r.target == nil || (i > 0 && r == m.wanted) {
			continue
		}
		interest.Kinds = addKinds(interest.Kinds, r.target)
		for _, entry := range slices.Concat(r.target.Entries, r.target.Hooks) {
			// What was synced before claims nothing, unless a rollback holds it in place.
			claims := (i < 2 || p.held()) && entry.Denied == nil && !entry.Manifest.Marks.IsHook() && p.app.DeletionTimestamp == nil
			if claims {
				interest.Wanted = append(interest.Wanted, entry.Key)
			} else {
				interest.Read = append(interest.Read, entry.Key)
			}
		}
	}
	if (m.wanted == nil || m.wanted.target == nil) && p.app.DeletionTimestamp == nil {
		interest.Wanted = append(interest.Wanted, claimsOf(p.base)...)
	}
	m.destination.Declare(p.key, interest)
	return had, err
}

func addKinds(kinds []live.Kind, target *compare.Target) []live.Kind {
	for _, entries := range [][]*compare.Entry{target.Entries, target.Hooks} {
		for _, entry := range entries {
			if entry.Watched() && !slices.Contains(kinds, entry.Kind) {
				kinds = append(kinds, entry.Kind)
			}
		}
	}
	return kinds
}

// hadKinds are those in which the Application may own objects that Git no longer has.
func (p *pass) hadKinds(catalog *live.Catalog) (kinds []live.Kind, fault error) {
	seen := map[schema.GroupVersionKind]bool{}
	add := func(key resource.Key, version string) {
		gvk := key.GroupKind().WithVersion(version)
		if seen[gvk] || p.policy.filter.Excluded(key.GroupKind(), p.cluster.Server) || p.permit(key) != nil {
			return
		}
		seen[gvk] = true
		if kind, err := catalog.Nearest(gvk); err == nil {
			kinds = append(kinds, kind)
		} else if !errors.Is(err, live.ErrNotServed) && fault == nil {
			fault = err
		}
	}
	for _, r := range p.base.Status.Resources {
		add(resource.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}, r.Version)
	}
	if state := p.app.Status.OperationState; state != nil && state.SyncResult != nil {
		for _, r := range state.SyncResult.Resources {
			// A namespace that CreateNamespace made is nobody's.
			if key := operation.KeyOf(r); r.Status == v1alpha1.ResultSynced && (r.SyncPhase != v1alpha1.PhasePreSync || !key.Is(resource.Namespace)) {
				add(key, r.Version)
			}
		}
	}
	return kinds, fault
}
