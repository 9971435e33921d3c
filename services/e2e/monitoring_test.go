package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	dto "github.com/prometheus/client_model/go"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
	"github.com/kedge-cd/kedge/pkg/api/sessionpb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func TestAPI47MetricsPorts(t *testing.T) {
	t.Parallel()
	bin, err := binaries()
	if err != nil {
		t.Fatal(err)
	}
	for binary, want := range map[string]int{
		sandbox.Controller: 8082, sandbox.APIServer: 8083, sandbox.RepoServer: 8084, sandbox.AppSetController: 8087, sandbox.Notifications: 9001,
	} {
		help, err := exec.CommandContext(t.Context(), filepath.Join(bin, binary), "--help").CombinedOutput()
		if err != nil || !regexp.MustCompile(fmt.Sprintf(`--metrics-listen .*\(default ":%d"\)`, want)).Match(help) {
			t.Errorf("%s does not default to port %d: %v\n%s", binary, want, err, help)
		}
	}
}

const (
	watchedPassword = "sesame-4711"
	// For wantSeries: any value above 0, and any at all.
	some, anything = math.MaxFloat64, -math.MaxFloat64
)

// watchedFleet has something of everything that is measured: Applications that work, fail, and cannot reach their
// cluster or their repository, and a set.
func watchedFleet(e *Env) (lostCluster string) {
	closed, err := port.Reserve()
	e.Must(err)
	e.t.Cleanup(closed.Release)
	repo := e.Repo("watched", Files{
		"web/a.yaml":     `{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}`,
		"refused/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_A_Name}}`,
	})
	e.Apply(`
apiVersion: v1
kind: Secret
metadata: {name: lost, namespace: "@CONTROL@", labels: {argocd.argoproj.io/secret-type: cluster, env: prod}}
stringData: {name: lost, server: "https://kedge:` + watchedPassword + `@` + closed.Address() + `", config: "{}"}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: tidy, namespace: "@CONTROL@"}
spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}], orphanedResources: {warn: true}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: stray}}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: pair, namespace: "@CONTROL@", labels: {team: shop}}
spec:
  generators: [{list: {elements: [{id: one}, {id: two}]}}]
  template:
    metadata: {name: "{{id}}"}
    spec:
      project: default
      source: {repoURL: "` + repo.URL() + `", path: refused}
      destination: {name: in-cluster, namespace: "@NS@"}`)
	e.CreateApp("web", repo, "web", `{metadata: {labels: {example.com/team: shop}}, spec: {project: tidy, syncPolicy: {automated: {}}}}`)
	e.CreateApp("refused", repo, "refused", `operation: {sync: {}}`)
	e.CreateApp("lost", repo, "web", `spec: {destination: {server: null, name: lost}}`)
	e.CreateApp("secretive", repo, "web", `spec: {source: {repoURL: "http://me:`+watchedPassword+`@`+closed.Address()+`/Org/Shop.git"}}`)
	e.CreateApp("unfetched", repo, "web", `spec: {source: {targetRevision: "`+strings.Repeat("1a", 20)+`"}}`)
	e.Expect(`apps: {web: Synced/Healthy, lost: Unknown, secretive: Unknown, unfetched: Unknown, one: OutOfSync, two: OutOfSync}`)
	e.WaitApp("refused", "its sync has failed", func(app *v1alpha1.Application) bool {
		return app.Status.OperationState != nil && app.Status.OperationState.Phase == v1alpha1.OperationFailed
	})
	e.Commit(repo, Files{"web/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {version: "2"}}`})
	e.Expect(`objects: [{kind: configmap, name: web, has: {data: {version: "2"}}}]`)
	if _, err := sessionpb.NewSessionServiceClient(e.API().Client(e.t, "")).Create(e.t.Context(), &sessionpb.SessionCreateRequest{}); err == nil {
		e.t.Fatal("signed in with no password")
	}
	return "https://***@" + closed.Address()
}

// wantSeries waits for a series with that value, and with the given labels and no others. Each is a name, or
// name=value. A histogram's value is its count.
func (e *Env) wantSeries(service *sandbox.Service, name string, value float64, labels ...string) {
	e.t.Helper()
	e.Eventually(fmt.Sprintf("%s%v is %v", name, labels, value), func() bool {
		return slices.ContainsFunc(e.series(service, name), func(series *dto.Metric) bool {
			got := valueOf(series)
			return (got == value || value == anything || (value == some && got > 0)) && len(series.GetLabel()) == len(labels) &&
				!slices.ContainsFunc(labels, func(label string) bool { return !e.hasLabel(series, label) })
		})
	})
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	const local = "https://kubernetes.default.svc"
	e := New(t, Options{Args: map[string][]string{
		sandbox.Controller: {
			"--metrics-application-labels=example.com/team", "--metrics-application-conditions=ComparisonError", "--metrics-cluster-labels=env",
		},
		sandbox.AppSetController: {"--metrics-applicationset-labels=team"},
	}})
	rules, err := filepath.Abs("../../deploy/monitoring/alerts.yaml")
	e.Must(err)
	prometheus, err := sandbox.StartPrometheus(t.Context(), t.TempDir(), rules, e.Services()...)
	e.Must(err)
	t.Cleanup(prometheus.Close)
	lost := watchedFleet(e)

	t.Run("API-48 Applications", func(t *testing.T) {
		e := e.In(t)
		want := func(metric, app string, value float64, labels ...string) {
			t.Helper()
			e.wantSeries(e.Controller, "argocd_app_"+metric, value, append(labels, "namespace=@CONTROL@", "name="+app, "project")...)
		}
		want("info", "web", 1, "autosync_enabled=true", "repo=@GIT@/watched", "dest_server="+local, "dest_namespace=@NS@",
			"sync_status=Synced", "health_status=Healthy", "operation=")
		want("info", "one", 1, "autosync_enabled=false", "repo", "dest_server="+local, "dest_namespace", "sync_status=OutOfSync", "health_status=Missing", "operation")
		want("sync_total", "web", 2, "dest_server="+local, "phase=Succeeded", "dry_run=false")
		want("sync_total", "refused", 1, "dest_server", "phase=Failed", "dry_run=false")
		want("k8s_request_total", "web", 1, "server="+local, "response_code=201", "verb=Create", "resource_kind=configmaps", "resource_namespace=@NS@", "dry_run=false")
		want("orphaned_resources_count", "web", 1)
		want("labels", "web", 1, "label_example_com_team=shop")
		want("condition", "secretive", 1, "condition=ComparisonError")
		want("sync_duration_seconds_total", "web", anything, "dest_server="+local)
		e.wantSeries(e.Controller, "argocd_app_reconcile", some, "namespace=@CONTROL@", "dest_server="+local)
		// The first sync followed no commit.
		e.wantSeries(e.Controller, "kedge_commit_to_deployed_seconds", 1)
		e.wantSeries(e.Controller, "kedge_queue_wait_seconds", some, "name=app_reconciliation_queue", "priority=change")
	})

	t.Run("API-49 clusters", func(t *testing.T) {
		e := e.In(t)
		e.wantSeries(e.Controller, "argocd_cluster_info", 1, "server="+local, "k8s_version", "name=in-cluster")
		e.wantSeries(e.Controller, "argocd_cluster_labels", 1, "server="+lost, "name=lost", "label_env=prod")
		e.wantSeries(e.Controller, "argocd_cluster_connection_status", 1, "server="+local, "k8s_version")
		e.wantSeries(e.Controller, "argocd_cluster_connection_status", 0, "server="+lost, "k8s_version")
		e.wantSeries(e.Controller, "argocd_cluster_api_resources", some, "server="+local)
		e.wantSeries(e.Controller, "argocd_cluster_api_resource_objects", some, "server="+local)
		e.wantSeries(e.Controller, "argocd_cluster_cache_age_seconds", -1, "server="+lost)
		e.wantSeries(e.Controller, "argocd_cluster_events_total", some, "server="+local, "group=", "kind=ConfigMap")
		e.wantSeries(e.Controller, "argocd_kubectl_exec_total", some, "hostname", "command=apply")
		e.wantSeries(e.Controller, "argocd_kubectl_exec_pending", 0, "hostname", "command=apply")
	})

	t.Run("API-50 repositories", func(t *testing.T) {
		e := e.In(t)
		for _, kind := range []string{"ls-remote", "fetch"} {
			e.wantSeries(e.RepoServer, "argocd_git_request_total", some, "repo=@GIT@/watched.git", "request_type="+kind)
			e.wantSeries(e.RepoServer, "argocd_git_request_duration_seconds", some, "repo=@GIT@/watched.git", "request_type="+kind)
		}
		e.wantSeries(e.RepoServer, "argocd_git_lsremote_fail_total", some, "repo", "revision=main")
		e.wantSeries(e.RepoServer, "argocd_git_fetch_fail_total", some, "repo=@GIT@/watched.git", "revision="+strings.Repeat("1a", 20))
		e.wantSeries(e.RepoServer, "argocd_repo_pending_request_total", 0, "repo=@GIT@/watched.git")
	})

	t.Run("API-51 the API and sets", func(t *testing.T) {
		e := e.In(t)
		e.wantSeries(e.APIServer, "argocd_info", 1, "version=v3.5.1+kedge")
		e.wantSeries(e.APIServer, "argocd_login_request_total", some, "status=failure")
		e.wantSeries(e.APIServer, "grpc_server_handled_total", some, "grpc_type=unary", "grpc_service=session.SessionService", "grpc_method=Create", "grpc_code=Unauthenticated")
		e.wantSeries(e.AppSetController, "argocd_appset_info", 1, "namespace=@CONTROL@", "name=pair", "resource_update_status=ApplicationSetUpToDate")
		e.wantSeries(e.AppSetController, "argocd_appset_owned_applications", 2, "namespace", "name=pair")
		e.wantSeries(e.AppSetController, "argocd_appset_reconcile", some, "namespace", "name=pair")
		e.wantSeries(e.AppSetController, "argocd_appset_labels", 1, "namespace", "name=pair", "label_team=shop")
	})

	t.Run("no label holds a credential", func(t *testing.T) {
		for _, service := range e.Services() {
			if page := e.In(t).Metrics(service); strings.Contains(page, watchedPassword) {
				t.Errorf("%s shows the password:\n%s", service.Name, page)
			}
		}
	})

	t.Run("every panel of the dashboard has data", func(t *testing.T) {
		for _, query := range dashboardQueries(e.In(t)) {
			e.In(t).Eventually("a result of "+query.expr, func() bool { return len(evaluate(e.In(t), prometheus, query.expr)) > 0 })
			checkNames(e.In(t), prometheus, query)
		}
	})

	t.Run("the alerts are those of what is wrong", func(t *testing.T) {
		e := e.In(t)
		alerts := alertQueries(e, rules)
		want := []string{"KedgeApplicationUnknown", "KedgeClusterUnreachable", "KedgeRepositoryFailing", "KedgeSyncFailed"}
		e.Eventually(fmt.Sprint("only these conditions hold: ", want), func() bool {
			return slices.Equal(want, slices.DeleteFunc(slices.Sorted(maps.Keys(alerts)), func(name string) bool {
				return len(evaluate(e, prometheus, alerts[name].expr)) == 0
			}))
		})
		for _, query := range alerts {
			checkNames(e, prometheus, query)
		}
	})

	t.Run("series go with what they describe", func(t *testing.T) {
		e := e.In(t)
		e.DeleteApp("web")
		e.DeleteApp("lost")
		e.Kubectl("delete", "applicationset", "pair", "--namespace=@CONTROL@")
		e.Eventually("their series have gone", func() bool {
			page := e.Metrics(e.Controller) + e.Metrics(e.AppSetController)
			return !strings.Contains(page, `name="web"`) && !strings.Contains(page, `name="pair"`) && !strings.Contains(page, lost)
		})
		e.wantSeries(e.Controller, "argocd_app_sync_total", 1, "namespace", "name=refused", "project", "dest_server", "phase", "dry_run")
	})
}

// promQuery is PromQL, with the text that shows labels of its result.
type promQuery struct{ expr, shown string }

func evaluate(e *Env, prometheus *sandbox.Prometheus, expr string) []map[string]string {
	e.t.Helper()
	series, err := prometheus.Query(e.t.Context(), expr)
	e.Must(err)
	return series
}

func dashboardQueries(e *Env) (queries []promQuery) {
	text, err := os.ReadFile("../../deploy/monitoring/dashboard.json")
	e.Must(err)
	var dashboard struct {
		Templating struct {
			List []struct{ Type, Query string }
		}
		Panels []struct {
			Type, Title string
			Targets     []struct{ Expr, LegendFormat string }
		}
	}
	e.Must(json.Unmarshal(text, &dashboard))
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			queries = append(queries, promQuery{expr: regexp.MustCompile(`^label_values\((\w+), (\w+)\)$`).ReplaceAllString(variable.Query, "max by ($2) ($1)")})
		}
	}
	variables := strings.NewReplacer("$cluster", ".*", "$project", ".*", "$__rate_interval", "5m")
	for _, panel := range dashboard.Panels {
		if panel.Type != "row" && len(panel.Targets) == 0 {
			e.t.Errorf("the panel %q has no query", panel.Title)
		}
		for _, target := range panel.Targets {
			queries = append(queries, promQuery{variables.Replace(target.Expr), target.LegendFormat})
		}
	}
	return queries
}

func alertQueries(e *Env, path string) map[string]promQuery {
	text, err := os.ReadFile(path)
	e.Must(err)
	var file struct {
		Groups []struct {
			Rules []struct {
				Alert, Expr string
				Annotations struct{ Summary string }
			}
		}
	}
	e.Must(yaml.Unmarshal(text, &file))
	queries := map[string]promQuery{}
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			queries[rule.Alert] = promQuery{rule.Expr, rule.Annotations.Summary}
		}
	}
	return queries
}

var (
	// A word with an underscore is a metric, unless it is a function, a keyword or in a list of labels.
	promSelector = regexp.MustCompile(`\b([a-z0-9]+(?:_[a-z0-9]+)+)(\(|\{[^}]*\})?`)
	promGrouping = regexp.MustCompile(`\b(?:by|on|group_left) \(([^)]*)\)`)
	promMatcher  = regexp.MustCompile(`(\w+)(?:=~|!=|!~|=)"`)
	shownLabel   = regexp.MustCompile(`\{\{ ?(?:\$labels\.)?(\w+)`)
)

// checkNames fails for a metric or a label that no running service reports. PromQL takes either for an empty one.
func checkNames(e *Env, prometheus *sandbox.Prometheus, query promQuery) {
	e.t.Helper()
	known := map[string]bool{}
	for _, selector := range promSelector.FindAllStringSubmatch(promGrouping.ReplaceAllString(query.expr, ""), -1) {
		if selector[2] == "(" {
			continue
		}
		// Prometheus drops a label that is empty, but a service that reports one has it.
		own := map[string]bool{"job": true, "instance": true}
		found := false
		for _, service := range e.Services() {
			for _, line := range regexp.MustCompile(`(?m)^`+selector[1]+`[{ ].*`).FindAllString(e.Metrics(service), 1) {
				found = true
				for _, label := range promMatcher.FindAllStringSubmatch(line, -1) {
					own[label[1]] = true
				}
			}
		}
		if !found {
			e.t.Errorf("no service reports %s, which is in %s", selector[1], query.expr)
			continue
		}
		// One slow scrape makes a service's series stale until the next.
		e.Eventually("Prometheus has "+selector[1], func() bool { return len(evaluate(e, prometheus, selector[1])) > 0 })
		for _, matcher := range promMatcher.FindAllStringSubmatch(selector[2], -1) {
			if !own[matcher[1]] {
				e.t.Errorf("%s has no label %s, which is in %s", selector[1], matcher[1], query.expr)
			}
		}
		maps.Copy(known, own)
	}
	if len(known) == 0 {
		e.t.Errorf("found no metric in %s", query.expr)
	}
	used := slices.Concat(promGrouping.FindAllStringSubmatch(query.expr, -1), shownLabel.FindAllStringSubmatch(query.shown, -1))
	for _, list := range used {
		for label := range strings.SplitSeq(list[1], ", ") {
			if !known[label] {
				e.t.Errorf("no metric of %s has the label %s", query.expr, label)
			}
		}
	}
}
