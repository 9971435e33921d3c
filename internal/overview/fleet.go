// Package overview answers questions about many Applications at once: summaries, their graph, what runs where, and
// why one is not well. It is given only what the asker may see.
package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Fleet is Applications at one moment. It is for one goroutine.
type Fleet struct {
	Apps     []*v1alpha1.Application
	Clusters *clusters.Registry

	clusterNames map[v1alpha1.ApplicationDestination]string
	byKey        map[string]*v1alpha1.Application
}

// cluster gives one name to a cluster, whether specs call it by that or by its address.
func (f *Fleet) cluster(app *v1alpha1.Application) string {
	destination := app.Spec.Destination
	destination.Namespace = ""
	name, known := f.clusterNames[destination]
	if !known {
		name = cmp.Or(destination.Name, destination.Server)
		if cluster, err := f.Clusters.Lookup(destination); err == nil {
			name = cmp.Or(cluster.Name, cluster.Server)
		}
		if f.clusterNames == nil {
			f.clusterNames = map[v1alpha1.ApplicationDestination]string{}
		}
		f.clusterNames[destination] = name
	}
	return name
}

// diagnose says what is the matter with an Application, as far as its own status tells.
func (f *Fleet) diagnose(app *v1alpha1.Application) finding {
	found := diagnose(f.app, app)
	if found.reason == "Health" {
		found.message = app.Status.Health.Message
	}
	return found
}

func (f *Fleet) app(key string) *v1alpha1.Application {
	if f.byKey == nil {
		f.byKey = make(map[string]*v1alpha1.Application, len(f.Apps))
		for _, app := range f.Apps {
			f.byKey[application.Key(app)] = app
		}
	}
	return f.byKey[key]
}

// brief keeps a long error from swelling every page that lists its Application.
func brief(message string) string {
	if cut := fmt.Sprintf("%.300s", message); cut != message {
		return cut + "…"
	}
	return message
}

func syncOf(app *v1alpha1.Application) string {
	return string(cmp.Or(app.Status.Sync.Status, v1alpha1.SyncStatusUnknown))
}

func healthOf(app *v1alpha1.Application) string {
	return string(cmp.Or(app.Status.Health.Status, v1alpha1.HealthUnknown))
}

// The facets are the fields that are counted.
const (
	bySync = iota
	byHealth
	byProject
	byCluster
	byNamespace
	facets
)

// row is an Application with its facets.
type row struct {
	app    *v1alpha1.Application
	values [facets]string
	// rank is the value that it is sorted by.
	rank string
}

// selectRows returns the Applications that match, in no order, and their counts.
func (f *Fleet) selectRows(filter *kedgepb.Filter) ([]row, *kedgepb.Counts, error) {
	selector, err := labels.Parse(filter.GetSelector())
	if err != nil {
		return nil, nil, fmt.Errorf("filter.selector: %w", err)
	}
	search, appNamespaces, repos := strings.ToLower(filter.GetSearch()), setOf(filter.GetAppNamespaces()), choice{}
	for _, repo := range filter.GetRepos() {
		repos[source.NormalizeURL(repo)] = true
	}
	chosen := [facets]choice{setOf(filter.GetSync()), setOf(filter.GetHealth()), setOf(filter.GetProjects()), setOf(filter.GetClusters()), setOf(filter.GetNamespaces())}
	counts := [facets]map[string]int32{{}, {}, {}, {}, {}}
	rows := make([]row, 0, len(f.Apps))
	for _, app := range f.Apps {
		if !strings.Contains(app.Name, search) || !appNamespaces.admits(app.Namespace) || !selector.Matches(labels.Set(app.Labels)) || !usesAny(app, repos) {
			continue
		}
		r := row{app: app, values: [facets]string{syncOf(app), healthOf(app), application.Project(app), f.cluster(app), app.Spec.Destination.Namespace}}
		misses, missed := 0, 0
		for facet, value := range r.values {
			if !chosen[facet].admits(value) {
				misses, missed = misses+1, facet
			}
		}
		switch misses {
		case 0:
			for facet, value := range r.values {
				counts[facet][value]++
			}
			rows = append(rows, r)
		case 1:
			counts[missed][r.values[missed]]++
		}
	}
	return rows, &kedgepb.Counts{
		Total: int32(len(rows)), Sync: counts[bySync], Health: counts[byHealth], Projects: counts[byProject], Clusters: counts[byCluster], Namespaces: counts[byNamespace],
	}, nil
}

// choice admits anything while it is empty.
type choice map[string]bool

func (c choice) admits(value string) bool { return len(c) == 0 || c[value] }

func setOf(values []string) choice {
	c := choice{}
	for _, value := range values {
		c[value] = true
	}
	return c
}

func usesAny(app *v1alpha1.Application, repos choice) bool {
	return len(repos) == 0 || slices.ContainsFunc(application.SpecSources(app).List, func(s v1alpha1.ApplicationSource) bool {
		return repos[source.NormalizeURL(s.RepoURL)]
	})
}
