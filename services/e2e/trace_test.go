package e2e

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/kedge-cd/kedge/internal/sandbox"
)

// collector takes OTLP over gRPC and over HTTP.
type collector struct {
	collectorpb.UnimplementedTraceServiceServer
	address, url string

	mu    sync.Mutex
	spans []span
}

type span struct {
	*tracepb.Span
	// attributes include the resource's, and the request's header "token".
	attributes map[string]string
}

func startCollector(e *Env) *collector {
	listener, err := new(net.ListenConfig).Listen(e.t.Context(), "tcp", "127.0.0.1:0")
	e.Must(err)
	c, server := &collector{address: listener.Addr().String()}, grpc.NewServer()
	collectorpb.RegisterTraceServiceServer(server, c)
	go func() { _ = server.Serve(listener) }()
	e.t.Cleanup(server.Stop)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := &collectorpb.ExportTraceServiceRequest{}
		if body, err := io.ReadAll(r.Body); err != nil || r.URL.Path != "/v1/traces" || proto.Unmarshal(body, request) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		_, _ = c.Export(r.Context(), request)
	}))
	e.t.Cleanup(web.Close)
	c.url = web.URL
	return c
}

func (c *collector) Export(ctx context.Context, request *collectorpb.ExportTraceServiceRequest) (*collectorpb.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, origin := range request.GetResourceSpans() {
		for _, scope := range origin.GetScopeSpans() {
			for _, s := range scope.GetSpans() {
				attributes := map[string]string{"token": strings.Join(metadata.ValueFromIncomingContext(ctx, "token"), "")}
				for _, pair := range slices.Concat(origin.GetResource().GetAttributes(), s.GetAttributes()) {
					attributes[pair.GetKey()] = pair.GetValue().GetStringValue()
				}
				c.spans = append(c.spans, span{s, attributes})
			}
		}
	}
	return &collectorpb.ExportTraceServiceResponse{}, nil
}

// paths gives each span by its way down from a root. One whose ancestors have not all arrived is left out.
func (c *collector) paths() map[string]span {
	c.mu.Lock()
	defer c.mu.Unlock()
	byID, paths := map[string]span{}, map[string]span{}
	for _, s := range c.spans {
		byID[string(s.GetTraceId())+string(s.GetSpanId())] = s
	}
	for _, s := range c.spans {
		var path []string
		for at, found := s, true; found; at, found = byID[string(at.GetTraceId())+string(at.GetParentSpanId())] {
			name := at.GetName()[strings.LastIndex(at.GetName(), "/")+1:]
			if path = slices.Insert(path, 0, name); len(at.GetParentSpanId()) == 0 {
				paths[strings.Join(path, " > ")] = s
			}
		}
	}
	return paths
}

func TestACommitIsFollowedAsOneTrace(t *testing.T) {
	t.Parallel()
	e := New(t, Options{Stopped: true})
	c := startCollector(e)
	// Each way to name a collector is used by one service.
	e.Controller.Args = append(e.Controller.Args, "--otlp-address="+c.address, "--otlp-headers=token=a=b", "--otlp-attrs=site:lab")
	e.APIServer.Env = append(e.APIServer.Env, "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+c.address, "KEDGE_LOG_FORMAT=json")
	e.RepoServer.Env = append(e.RepoServer.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+c.url, "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf")
	e.AppSetController.Env = append(e.AppSetController.Env, "KEDGE_OTLP_ADDRESS="+c.address, "OTEL_SERVICE_NAME=sets")
	e.Start()
	repo := e.Repo("shop", Files{
		"web/a.yaml":   `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`,
		"web/old.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: old}}`,
		"idle/a.yaml":  `{apiVersion: v1, kind: ConfigMap, metadata: {name: idle}}`,
	})
	e.CreateApp("web", repo, "web", `spec: {syncPolicy: {automated: {prune: true}}}`)
	e.Apply(`
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: folders, namespace: "@CONTROL@"}
spec:
  generators: [{git: {repoURL: "` + repo.URL() + `", revision: main, directories: [{path: idle}]}}]
  template:
    metadata: {name: "{{path}}"}
    spec:
      project: default
      source: {repoURL: "` + repo.URL() + `", path: "{{path}}"}
      destination: {name: in-cluster, namespace: "@NS@"}
      syncPolicy: {automated: {}}`)
	e.Expect(`apps: {web: Synced/Healthy, idle: Synced/Healthy}`)

	commit := e.Commit(repo, Files{
		"web/a.yaml":   `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {version: "2"}}`,
		"web/old.yaml": "",
	})
	e.Eventually("the commit is deployed", func() bool { return e.Metric(e.Controller, "kedge_commit_to_deployed_seconds") == 1 })
	// A stop sends the spans that wait for their batch.
	for _, service := range e.Services() {
		e.Stop(service)
	}

	const lookup = "webhook > publish > look up"
	paths := c.paths()
	root := paths["webhook"].GetTraceId()
	for path, want := range map[string][]string{
		"webhook":                       {"service.name=" + sandbox.APIServer},
		"webhook > publish > generate":  {"service.name=sets", "kedge.applicationset=@CONTROL@/folders"},
		lookup:                          {"service.name=" + sandbox.Controller, "site=lab", "token=a=b"},
		lookup + " > Resolve > Resolve": {"service.name=" + sandbox.RepoServer},
		lookup + " > deploy":            {"kedge.application=@CONTROL@/web", "kedge.revision=" + commit, "kedge.outcome=deployed"},
		lookup + " > deploy > Render > Render > render": {"service.name=" + sandbox.RepoServer, "kedge.path=web"},
		lookup + " > deploy > sync > apply":             {"kedge.object=ConfigMap @NS@/a"},
		lookup + " > deploy > sync > delete":            {"kedge.object=ConfigMap @NS@/old"},
	} {
		s, found := paths[path]
		if !found || !slices.Equal(s.GetTraceId(), root) {
			t.Errorf("the webhook's trace lacks %s", path)
			continue
		}
		for _, pair := range want {
			if name, value, _ := strings.Cut(e.Expand(pair), "="); s.attributes[name] != value {
				t.Errorf("%s: %s is %q; want %q", path, name, s.attributes[name], value)
			}
		}
	}
	// The two controllers share the work of the Git host, which goes to whichever asked first.
	for _, name := range []string{"git ls-remote", "git fetch"} {
		if !slices.ContainsFunc(c.spans, func(s span) bool { return s.GetName() == name && slices.Equal(s.GetTraceId(), root) }) {
			t.Errorf("the webhook's trace lacks %s", name)
		}
	}
	if slices.ContainsFunc(c.spans, func(s span) bool {
		return slices.Equal(s.GetTraceId(), root) && strings.HasSuffix(s.attributes["kedge.application"], "/idle")
	}) {
		t.Error("the trace has an Application that the commit left alone")
	}
	if want := fmt.Sprintf(`"trace_id":%q`, hex.EncodeToString(root)); !strings.Contains(e.APIServer.Log(), want) {
		t.Errorf("the API server's log lacks %s", want)
	}
	if t.Failed() {
		t.Log("the spans are:\n" + strings.Join(slices.Sorted(maps.Keys(paths)), "\n"))
	}
}
