package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// App reads an Application.
func (e *Env) App(name string) *v1alpha1.Application {
	e.t.Helper()
	object, err := e.apps().Get(e.t.Context(), e.Expand(name), metav1.GetOptions{})
	e.Must(err)
	return e.typed(object)
}

func (e *Env) typed(object *unstructured.Unstructured) *v1alpha1.Application {
	e.t.Helper()
	app := &v1alpha1.Application{}
	e.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, app))
	return app
}

// Get reads an object of @NS@, or one outside namespaces. The kind is spelled as for kubectl.
func (e *Env) Get(kind, name string) *unstructured.Unstructured {
	e.t.Helper()
	client, err := e.client(e.scopeOf(Object{Kind: kind, Cluster: e.cluster}))
	e.Must(err)
	object, err := client.Get(e.t.Context(), e.Expand(name), metav1.GetOptions{})
	e.Must(err)
	return object
}

// Writes are write requests, oldest first.
type Writes []sandbox.Write

// Writes returns the installation's write requests to the cluster so far, but for those to its own Leases. Those since
// an earlier call are e.Writes()[len(earlier):].
// The newest can lag a moment behind what a watch has shown: see Eventually.
func (e *Env) Writes() Writes {
	e.t.Helper()
	writes, err := e.Cluster.Writes()
	e.Must(err)
	return slices.DeleteFunc(writes, func(w sandbox.Write) bool {
		// Other tests use the token of a cluster that they share.
		byToken := w.User == sandbox.TokenUser && (e.cluster != InCluster || w.Namespace == e.Namespace)
		return (w.User != e.User && !byToken) || (w.Resource == "leases" && strings.HasPrefix(w.Name, "kedge-"))
	})
}

// PerObject counts requests by "resource/namespace/name", without dry runs and the given resources, such as "events".
func (ws Writes) PerObject(except ...string) map[string]int {
	counts := map[string]int{}
	for _, w := range ws {
		if !w.DryRun && !slices.Contains(except, w.Resource) {
			counts[w.Object()]++
		}
	}
	return counts
}

// Metrics returns a service's /metrics page.
func (e *Env) Metrics(service *sandbox.Service) string {
	e.t.Helper()
	req, err := http.NewRequestWithContext(e.t.Context(), http.MethodGet, "http://"+service.MetricsAddress+"/metrics", nil)
	e.Must(err)
	resp, err := http.DefaultClient.Do(req)
	e.Must(err)
	defer resp.Body.Close()
	page, err := io.ReadAll(resp.Body)
	e.Must(err)
	return string(page)
}

// Metric adds up the series of a metric that have all the labels, each given as "name=value". A histogram counts its
// samples. A metric that the service does not report at all fails the test.
func (e *Env) Metric(service *sandbox.Service, name string, labels ...string) float64 {
	e.t.Helper()
	all := e.series(service, name)
	if len(all) == 0 {
		e.t.Fatalf("%s reports no metric named %s", service.Name, name)
	}
	var sum float64
	for _, series := range all {
		if !slices.ContainsFunc(labels, func(label string) bool { return !e.hasLabel(series, label) }) {
			sum += valueOf(series)
		}
	}
	return sum
}

func (e *Env) series(service *sandbox.Service, name string) []*dto.Metric {
	e.t.Helper()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(e.Metrics(service)))
	e.Must(err)
	return families[name].GetMetric()
}

// hasLabel takes "name=value", or a name alone.
func (e *Env) hasLabel(series *dto.Metric, label string) bool {
	return slices.ContainsFunc(series.GetLabel(), func(pair *dto.LabelPair) bool {
		return pair.GetName() == label || pair.GetName()+"="+pair.GetValue() == e.Expand(label)
	})
}

func valueOf(series *dto.Metric) float64 {
	return series.GetCounter().GetValue() + series.GetGauge().GetValue() + float64(series.GetHistogram().GetSampleCount())
}

// report describes the installation, for a test that has failed.
func (e *Env) report() string {
	const detailed, logLines = 8, 40
	// The test's own context has ended by now.
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()

	var out, details strings.Builder
	out.WriteString("--- Applications\n")
	list, err := e.apps().List(ctx, metav1.ListOptions{})
	if err != nil {
		fmt.Fprintln(&out, err)
		list = &unstructured.UnstructuredList{}
	}
	shown := 0
	for _, app := range list.Items {
		fmt.Fprintf(&out, "%s: %s %s\n", app.GetName(), appState(&app), appSays(&app))
		if shown < detailed && (appState(&app) != "Synced/Healthy" || len(list.Items) <= 2) {
			unstructured.RemoveNestedField(app.Object, "status", "sync", "comparedTo")
			status, _ := yaml.Marshal(app.Object["status"])
			fmt.Fprintf(&details, "--- status of %s\n%s", app.GetName(), status)
			shown++
		}
	}
	out.WriteString(details.String())
	if sets, err := e.clusters[InCluster].Dynamic.Resource(v1alpha1.ApplicationSetResource).Namespace(e.Control).List(ctx, metav1.ListOptions{}); err == nil {
		for _, set := range sets.Items[:min(len(sets.Items), detailed)] {
			status, _ := yaml.Marshal(set.Object["status"])
			fmt.Fprintf(&out, "--- status of the ApplicationSet %s\n%.4000s", set.GetName(), status)
		}
	}
	for _, service := range e.Services() {
		fmt.Fprintf(&out, "--- end of the log of %s\n%s\n", service.Name, service.LogTail(logLines))
	}
	return out.String()
}
