package appcontroller

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/metrics"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func TestRequestsAreToldApartByTheirPath(t *testing.T) {
	for request, want := range map[string]string{
		"POST /api/v1/namespaces/shop/configmaps":                   "Create configmaps shop",
		"PATCH /apis/apps/v1/namespaces/api/deployments/apis":       "Patch deployments api",
		"GET /api/v1/namespaces/shop":                               "Get namespaces ",
		"POST /api/v1/namespaces":                                   "Create namespaces ",
		"GET /apis/batch/v1/namespaces/shop/jobs":                   "List jobs shop",
		"DELETE /k8s/clusters/c-1/apis/example.com/v1/widgets/some": "Delete widgets ",
		"GET /version": "Get  ",
	} {
		method, path, _ := strings.Cut(request, " ")
		if verb, resource, namespace := describeRequest(method, path); verb+" "+resource+" "+namespace != want {
			t.Errorf("%s is %q %q %q; want %q", request, verb, resource, namespace, want)
		}
	}
}

// scrapeOf returns a scrape of Applications that have each had two syncs of 3 s, with four kinds of request.
func scrapeOf(count int) func(encoding string) *httptest.ResponseRecorder {
	registry, server := prometheus.NewRegistry(), clusters.InClusterServer
	m, now := newMeter(registry, MetricsOptions{}), time.Now()
	var apps []*v1alpha1.Application
	for i := range count {
		app := &v1alpha1.Application{ObjectMeta: metav1.ObjectMeta{Namespace: "argocd", Name: fmt.Sprint("app-", i)}}
		app.Spec.Source = &v1alpha1.ApplicationSource{RepoURL: "git@Git.test:Org/Shop.git"}
		app.Status.OperationState = &v1alpha1.OperationState{
			Phase: v1alpha1.OperationSucceeded, StartedAt: metav1.NewTime(now.Add(-3 * time.Second)), FinishedAt: &metav1.Time{Time: now},
		}
		m.syncEnded(app, server)
		m.syncEnded(app, server)
		for _, resource := range []string{"configmaps", "services", "deployments", "ingresses"} {
			m.tally("argocd/"+app.Name).add(appRequests, 1, labels{"default", server, "200", "Patch", resource, app.Name, "false"})
		}
		apps = append(apps, app)
	}
	registry.MustRegister(metrics.Collector(func(s *metrics.Scrape) {
		for _, app := range apps {
			m.collectApp(s, app, server, m.tally("argocd/"+app.Name))
		}
	}))
	return func(encoding string) *httptest.ResponseRecorder {
		page := httptest.NewRecorder()
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(page, &http.Request{Header: http.Header{"Accept-Encoding": {encoding}}})
		return page
	}
}

func TestAPI48ValuesAreArgoCDs(t *testing.T) {
	page := scrapeOf(1)("identity").Body.String()
	for _, want := range []string{
		`argocd_app_sync_duration_seconds_total{dest_server="https://kubernetes.default.svc",name="app-0",namespace="argocd",project="default"} 6`,
		`health_status="Unknown",name="app-0",namespace="argocd",operation="",project="default",repo="git@git.test/org/shop",sync_status="Unknown"} 1`,
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s:\n%s", want, page)
		}
	}
}

func BenchmarkScrapeOf10000Applications(b *testing.B) {
	scrape := scrapeOf(10_000)
	b.ReportAllocs()
	for b.Loop() {
		b.ReportMetric(float64(scrape("gzip").Body.Len()), "page-bytes")
	}
}
