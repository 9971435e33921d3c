package git

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/kedge-cd/kedge/internal/metrics"
	"github.com/kedge-cd/kedge/internal/source/git/store"
)

// The kinds of request to a host.
const (
	kindLookup = "ls-remote"
	kindFetch  = "fetch"
	kindLFS    = "lfs"
)

type meter struct {
	*metrics.Requests
	failedLookups, failedFetches *metrics.Recent[prometheus.Counter]
}

func newMeter(registry prometheus.Registerer, cache *store.Cache) *meter {
	promauto.With(registry).NewGaugeFunc(prometheus.GaugeOpts{Name: "kedge_git_cache_bytes", Help: "Size of the Git objects on disk."},
		func() float64 { return float64(cache.Size()) })
	failures := func(name, help string) *metrics.Recent[prometheus.Counter] {
		return metrics.NewRecent(registry, prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"repo", "revision"}))
	}
	return &meter{
		Requests:      metrics.NewRequests(registry, "git"),
		failedLookups: failures("argocd_git_lsremote_fail_total", "Revisions that could not be resolved."),
		failedFetches: failures("argocd_git_fetch_fail_total", "Fetches that failed."),
	}
}
