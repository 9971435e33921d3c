package overview

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// use is one Application's use of one version.
type use struct{ kind, name, cluster, version, app string }

// Versions says which charts and images run where. An error is the filter's fault.
func (f *Fleet) Versions(filter *kedgepb.Filter) (*kedgepb.ListVersionsResponse, error) {
	rows, _, err := f.selectRows(filter)
	if err != nil {
		return nil, err
	}
	var uses []use
	for _, r := range rows {
		add := func(kind, name, version string) {
			uses = append(uses, use{kind: kind, name: name, cluster: r.values[byCluster], version: version, app: application.Key(r.app)})
		}
		sources, revisions := deployed(r.app)
		for i, s := range sources {
			if s.Chart != "" {
				add("chart", s.Chart, cmp.Or(at(revisions, i), s.TargetRevision))
			} else if strings.HasPrefix(s.RepoURL, "oci://") && at(sourceTypes(r.app), i) == string(v1alpha1.SourceTypeHelm) {
				// Its revision is a digest, which tells people nothing.
				add("chart", path.Base(s.RepoURL), s.TargetRevision)
			}
		}
		for _, image := range r.app.Status.Summary.Images {
			name, version := resource.SplitImage(image)
			add("image", name, version)
		}
	}
	slices.SortFunc(uses, func(a, b use) int {
		return slices.Compare([]string{a.kind, a.name, a.cluster, a.version, a.app}, []string{b.kind, b.name, b.cluster, b.version, b.app})
	})
	return tabulate(slices.Compact(uses)), nil
}

func tabulate(uses []use) *kedgepb.ListVersionsResponse {
	table, clusters := &kedgepb.ListVersionsResponse{}, map[string]bool{}
	var component *kedgepb.Component
	var placement *kedgepb.Placement
	for _, u := range uses {
		if component.GetType() != u.kind || component.GetName() != u.name {
			component, placement = &kedgepb.Component{Type: u.kind, Name: u.name}, nil
			table.Components = append(table.Components, component)
		}
		if placement == nil || placement.GetCluster() != u.cluster || placement.GetVersion() != u.version {
			placement = &kedgepb.Placement{Cluster: u.cluster, Version: u.version}
			component.Placements = append(component.Placements, placement)
		}
		placement.Applications, clusters[u.cluster] = append(placement.Applications, u.app), true
	}
	table.Clusters = slices.Sorted(maps.Keys(clusters))
	return table
}

// deployed is what the cluster has, as far as status tells: what it equals, or else what was last synced.
func deployed(app *v1alpha1.Application) ([]v1alpha1.ApplicationSource, []string) {
	if sync := app.Status.Sync; sync.Status == v1alpha1.SyncStatusSynced {
		return application.SourcesOf(sync.ComparedTo.Source, sync.ComparedTo.Sources).List, application.Revisions(sync.Revision, sync.Revisions)
	}
	if history := app.Status.History; len(history) > 0 {
		last := history[len(history)-1]
		return application.SourcesOf(last.Source, last.Sources).List, application.Revisions(last.Revision, last.Revisions)
	}
	return nil, nil
}

func sourceTypes(app *v1alpha1.Application) (types []string) {
	for _, t := range app.Status.SourceTypes {
		types = append(types, string(t))
	}
	return application.Revisions(string(app.Status.SourceType), types)
}
