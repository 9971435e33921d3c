package appsetcontroller

import (
	"cmp"

	"github.com/kedge-cd/kedge/internal/metrics"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// These have Argo CD's names and labels (API-51).
var (
	setInfo  = metrics.Gauge("argocd_appset_info", "An ApplicationSet, and the reason of its condition ResourcesUpToDate.", "namespace", "name", "resource_update_status")
	setOwned = metrics.Gauge("argocd_appset_owned_applications", "Applications that an ApplicationSet owns.", "namespace", "name")
)

func (c *controller) collector() metrics.Collector {
	labels := metrics.NewLabels("argocd_appset_labels", "The chosen labels of an ApplicationSet.", c.config.MetricsLabels, "namespace", "name")
	return func(scrape *metrics.Scrape) {
		c.mu.Lock()
		sets := make([]*v1alpha1.ApplicationSet, 0, len(c.sets))
		for _, s := range c.sets {
			sets = append(sets, s.set)
		}
		c.mu.Unlock()
		for _, set := range sets {
			scrape.Add(setInfo, 1, set.Namespace, set.Name, cmp.Or(conditionOf(set, conditionUpToDate).Reason, "Unknown"))
			scrape.Add(setOwned, float64(max(int(set.Status.ResourcesCount), len(set.Status.Resources))), set.Namespace, set.Name)
			labels.Add(scrape, set.Labels, set.Namespace, set.Name)
		}
	}
}
