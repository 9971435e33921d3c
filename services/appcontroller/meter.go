package appcontroller

import (
	"context"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unique"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/metrics"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// MetricsOptions choose the metrics that cost a series for each Application or cluster.
type MetricsOptions struct {
	ApplicationLabels, ApplicationConditions, ClusterLabels []string
}

// meter keeps the counts that a scrape cannot read off the present state.
type meter struct {
	appLabels, clusterLabels *metrics.Labels
	conditions               []string

	// tallies holds a *tally for each Application that has a memory.
	tallies sync.Map
	// passes is collected with the Applications, so that it loses the destinations that they have left.
	passes *prometheus.HistogramVec
	passed sync.Map

	// syncs starts at 0, unlike an Application's own series, so that a rate sees every sync.
	syncs    *prometheus.CounterVec
	deployed prometheus.Histogram
	writes   *prometheus.CounterVec
	writing  *prometheus.GaugeVec
}

type passLabels struct{ namespace, server string }

func newMeter(registry prometheus.Registerer, options MetricsOptions) *meter {
	factory := promauto.With(registry)
	hostname, _ := os.Hostname()
	host := prometheus.Labels{"hostname": hostname}
	m := &meter{
		appLabels:     metrics.NewLabels("argocd_app_labels", "The chosen labels of an Application.", options.ApplicationLabels, ofApp()...),
		clusterLabels: metrics.NewLabels("argocd_cluster_labels", "The chosen labels of a cluster.", options.ClusterLabels, "server", "name"),
		conditions:    slices.Compact(slices.Sorted(slices.Values(options.ApplicationConditions))),
		passes: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "argocd_app_reconcile", Help: "Seconds that a pass over an Application took.",
			// Argo CD's begin at 0.25.
			Buckets: []float64{0.001, 0.01, 0.05, 0.25, 0.5, 1, 2, 4, 8, 16},
		}, []string{"namespace", "dest_server"}),
		syncs: factory.NewCounterVec(prometheus.CounterOpts{Name: "kedge_app_syncs_total", Help: "Syncs that ended, of all Applications."}, []string{"phase"}),
		deployed: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "kedge_commit_to_deployed_seconds", Help: "Time from hearing of a commit until an Application that it changed is Synced and Healthy.",
			Buckets: []float64{0.25, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600},
		}),
		writes: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "argocd_kubectl_exec_total", Help: "Objects that were applied, created or replaced.", ConstLabels: host,
		}, []string{"command"}),
		writing: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "argocd_kubectl_exec_pending", Help: "Objects that are being applied, created or replaced.", ConstLabels: host,
		}, []string{"command"}),
	}
	for _, phase := range []v1alpha1.OperationPhase{v1alpha1.OperationSucceeded, v1alpha1.OperationFailed, v1alpha1.OperationError} {
		m.syncs.WithLabelValues(string(phase))
	}
	return m
}

func (m *meter) tally(key string) *tally {
	t, found := m.tallies.Load(key)
	if !found {
		t, _ = m.tallies.LoadOrStore(key, &tally{})
	}
	return t.(*tally)
}

func (m *meter) passEnded(namespace, server string, began time.Time) {
	m.passes.WithLabelValues(namespace, metrics.Text(server)).Observe(time.Since(began).Seconds())
	m.passed.Store(passLabels{namespace, server}, nil)
}

func (m *meter) keepPasses(used map[passLabels]bool) {
	for key := range m.passed.Range {
		if labels := key.(passLabels); !used[labels] {
			m.passed.Delete(labels)
			m.passes.DeleteLabelValues(labels.namespace, metrics.Text(labels.server))
		}
	}
}

func (m *meter) syncEnded(app *v1alpha1.Application, server string) {
	state, t, project := app.Status.OperationState, m.tally(app.Namespace+"/"+app.Name), application.Project(app)
	m.syncs.WithLabelValues(string(state.Phase)).Inc()
	t.add(appSyncs, 1, labels{project, server, string(state.Phase), dryRun(&state.Operation)})
	if state.FinishedAt != nil {
		t.add(appSyncTime, max(state.FinishedAt.Sub(state.StartedAt.Time).Seconds(), 0), labels{project, server})
	}
}

func dryRun(op *v1alpha1.Operation) string {
	return strconv.FormatBool(op != nil && op.Sync != nil && op.Sync.DryRun)
}

func (m *meter) beginWrite(command string) (end func()) {
	m.writes.WithLabelValues(command).Inc()
	pending := m.writing.WithLabelValues(command)
	pending.Inc()
	return pending.Dec
}

// tally is one Application's counters. A series of the client library's takes a kilobyte, and these take 24 bytes.
type tally struct {
	mu      sync.Mutex
	orphans int
	counts  []count
}

// labels are the values that follow an Application's namespace and name.
type labels [7]string

type count struct {
	family *metrics.Family
	labels unique.Handle[labels]
	value  float64
}

func (t *tally) add(family *metrics.Family, value float64, values labels) {
	next := count{family, unique.Make(values), value}
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.counts, func(c count) bool { return c.family == family && c.labels == next.labels }); i >= 0 {
		t.counts[i].value += value
	} else {
		t.counts = append(t.counts, next)
	}
}

func (t *tally) setOrphans(orphans int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.orphans = orphans
}

// payer is the Application that a context's requests are counted for.
type payer struct {
	tally           *tally
	project, dryRun string
}

type payerKey struct{}

func (m *meter) charging(ctx context.Context, key string, app *v1alpha1.Application) context.Context {
	return context.WithValue(ctx, payerKey{}, payer{m.tally(key), application.Project(app), dryRun(app.Operation)})
}

// meteredTransport counts the requests to one destination that have a payer. Watches serve all, and have none.
type meteredTransport struct {
	next   http.RoundTripper
	server string
}

func metered(server string) func(http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper {
		return meteredTransport{next, source.RedactURL(server)}
	}
}

// WrappedRoundTripper lets client-go reach the connections below.
func (t meteredTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t meteredTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if p, found := request.Context().Value(payerKey{}).(payer); found {
		code := 0
		if err == nil {
			code = response.StatusCode
		}
		verb, resource, namespace := describeRequest(request.Method, request.URL.Path)
		p.tally.add(appRequests, 1, labels{p.project, t.server, strconv.Itoa(code), verb, resource, namespace, p.dryRun})
	}
	return response, err
}

var verbs = map[string]string{http.MethodGet: "Get", http.MethodPost: "Create", http.MethodPut: "Update", http.MethodPatch: "Patch", http.MethodDelete: "Delete"}

// describeRequest reads a path of the Kubernetes API, which may follow the prefix of a proxy.
func describeRequest(method, path string) (verb, resource, namespace string) {
	parts := strings.Split(path, "/")
	for i, part := range parts {
		if skip := map[string]int{"api": 2, "apis": 3}[part]; skip > 0 && i+skip < len(parts) {
			rest := parts[i+skip:]
			if len(rest) > 2 && rest[0] == "namespaces" {
				namespace, rest = rest[1], rest[2:]
			}
			if verb = verbs[method]; method == http.MethodGet && len(rest) == 1 {
				verb = "List"
			}
			return verb, rest[0], namespace
		}
	}
	return verbs[method], "", ""
}
