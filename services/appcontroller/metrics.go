package appcontroller

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/metrics"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// These have Argo CD's names and labels (API-48, API-49), which users' dashboards and alerts depend on.
var (
	appInfo = metrics.Gauge("argocd_app_info", "An Application, and its state.",
		ofApp("autosync_enabled", "repo", "dest_server", "dest_namespace", "sync_status", "health_status", "operation")...)
	appCondition = metrics.Gauge("argocd_app_condition", "An Application's conditions of the chosen types.", ofApp("condition")...)
	appOrphans   = metrics.Gauge("argocd_app_orphaned_resources_count", "Objects in an Application's namespace that nothing owns.", ofApp()...)
	appSyncs     = metrics.Counter("argocd_app_sync_total", "Syncs that ended.", ofApp("dest_server", "phase", "dry_run")...)
	appSyncTime  = metrics.Counter("argocd_app_sync_duration_seconds_total", "Time that syncs took.", ofApp("dest_server")...)
	appRequests  = metrics.Counter("argocd_app_k8s_request_total", "Requests to a destination on behalf of an Application.",
		ofApp("server", "response_code", "verb", "resource_kind", "resource_namespace", "dry_run")...)

	clusterInfo      = metrics.Gauge("argocd_cluster_info", "A cluster that Applications deploy to.", "server", "k8s_version", "name")
	clusterConnected = metrics.Gauge("argocd_cluster_connection_status", "1 while a cluster answers.", "server", "k8s_version")
	clusterKinds     = metrics.Gauge("argocd_cluster_api_resources", "Kinds that are watched.", "server")
	clusterObjects   = metrics.Gauge("argocd_cluster_api_resource_objects", "Objects in a cluster's mirror.", "server")
	clusterAge       = metrics.Gauge("argocd_cluster_cache_age_seconds", "Time since a cluster last said what it serves; -1 if it never has.", "server")
	clusterEvents    = metrics.Counter("argocd_cluster_events_total", "Events that watches delivered.", "server", "group", "kind")

	fleetConditions = metrics.Gauge("kedge_app_conditions", "Conditions of all Applications, by type.", "condition")
)

func ofApp(more ...string) []string { return append([]string{"namespace", "name", "project"}, more...) }

// collect answers a scrape from memory, with the Applications that this replica works on and their clusters.
func (c *controller) collect(s *metrics.Scrape) {
	policy, m := c.policy.Load(), c.report.meter
	if policy == nil {
		return
	}
	conditions := map[string]int{application.ConditionPruneGuard: 0, application.ConditionSelfHeal: 0}
	used := map[passLabels]bool{}
	for key, t := range m.tallies.Range {
		record := c.apps.Get(key.(string))
		if record == nil {
			continue
		}
		server := policy.serverOf(record.Application)
		used[passLabels{record.Namespace, server}] = true
		m.collectApp(s, record.Application, server, t.(*tally))
		for _, condition := range record.Status.Conditions {
			conditions[condition.Type]++
		}
	}
	for condition, count := range conditions {
		s.Add(fleetConditions, float64(count), condition)
	}
	m.keepPasses(used)
	m.passes.Collect(s.Out)
	c.collectClusters(s, policy)
}

// serverOf gives the label of an Application's destination, which is empty if that is no known cluster.
func (p *policy) serverOf(app *v1alpha1.Application) string {
	cluster, err := p.clusters.Lookup(app.Spec.Destination)
	if err != nil {
		return ""
	}
	return source.RedactURL(cluster.Server)
}

func (m *meter) collectApp(s *metrics.Scrape, app *v1alpha1.Application, server string, t *tally) {
	project := application.Project(app)
	var repo, operation string
	if sources := application.SpecSources(app).List; len(sources) > 0 {
		repo = source.NormalizeURL(source.RedactURL(sources[0].RepoURL))
	}
	if app.DeletionTimestamp != nil {
		operation = "delete"
	} else if app.Operation != nil && app.Operation.Sync != nil {
		operation = "sync"
	}
	s.Add(appInfo, 1, app.Namespace, app.Name, project, strconv.FormatBool(application.AutomationOf(app).Enabled), repo, server,
		app.Spec.Destination.Namespace, string(cmp.Or(app.Status.Sync.Status, v1alpha1.SyncStatusUnknown)),
		string(cmp.Or(app.Status.Health.Status, v1alpha1.HealthUnknown)), operation)
	m.appLabels.Add(s, app.Labels, app.Namespace, app.Name, project)
	for _, wanted := range m.conditions {
		count := 0
		for _, condition := range app.Status.Conditions {
			if condition.Type == wanted {
				count++
			}
		}
		if count > 0 {
			s.Add(appCondition, float64(count), app.Namespace, app.Name, project, wanted)
		}
	}

	t.mu.Lock()
	orphans, counts := t.orphans, slices.Clone(t.counts)
	t.mu.Unlock()
	s.Add(appOrphans, float64(orphans), app.Namespace, app.Name, project)
	for _, c := range counts {
		values := c.labels.Value()
		s.Add(c.family, c.value, append([]string{app.Namespace, app.Name}, values[:]...)...)
	}
}

func (c *controller) collectClusters(s *metrics.Scrape, policy *policy) {
	c.destinations.mu.Lock()
	open := maps.Clone(c.destinations.open)
	c.destinations.mu.Unlock()
	// Two Secrets may share a server, which can have only one series.
	seen := map[string]bool{}
	for _, cluster := range policy.clusters.All() {
		d, server := open[destinationKey{fingerprint: cluster.Fingerprint, tracking: policy.tracking}], source.RedactURL(cluster.Server)
		if d == nil || seen[server] {
			continue
		}
		seen[server] = true
		stats, age := d.Stats(), -1.0
		if !stats.Discovered.IsZero() {
			age = time.Since(stats.Discovered).Truncate(time.Second).Seconds()
		}
		s.Add(clusterInfo, 1, server, stats.Version, cluster.Name)
		s.Add(clusterConnected, metrics.Bool(stats.Connected), server, stats.Version)
		s.Add(clusterKinds, float64(stats.Kinds), server)
		s.Add(clusterObjects, float64(stats.Objects), server)
		s.Add(clusterAge, age, server)
		for kind, count := range stats.Events {
			s.Add(clusterEvents, float64(count), server, kind.Group, kind.Kind)
		}
		c.report.meter.clusterLabels.Add(s, cluster.Labels, server, cluster.Name)
	}
}
