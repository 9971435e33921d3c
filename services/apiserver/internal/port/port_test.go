package port

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/internal/trust"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/clusterpb"
	"github.com/kedge-cd/kedge/pkg/api/k8spb"
	"github.com/kedge-cd/kedge/pkg/api/repositorypb"
	"github.com/kedge-cd/kedge/pkg/api/sessionpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var errTest = status.Error(codes.NotFound, "no 100% \"é\"\nsuch")

// applications answers with what it was asked, so that tests see what a transport carried.
type applications struct {
	applicationpb.UnimplementedApplicationServiceServer
}

func app(name, version string) *v1alpha1pb.Application {
	return &v1alpha1pb.Application{Metadata: &k8spb.ObjectMeta{Name: &name, ResourceVersion: &version}, Spec: &v1alpha1pb.ApplicationSpec{Project: new("p")}}
}

func (applications) Get(_ context.Context, q *applicationpb.ApplicationQuery) (*v1alpha1pb.Application, error) {
	if q.Refresh != nil {
		return nil, errTest
	}
	return app(q.GetName(), strings.Join(q.GetProjects(), "+")), nil
}

func (applications) List(context.Context, *applicationpb.ApplicationQuery) (*v1alpha1pb.ApplicationList, error) {
	return &v1alpha1pb.ApplicationList{Metadata: &k8spb.ListMeta{ResourceVersion: new("7")}, Items: []*v1alpha1pb.Application{app("a", "1")}}, nil
}

func (applications) Update(_ context.Context, r *applicationpb.ApplicationUpdateRequest) (*v1alpha1pb.Application, error) {
	return r.GetApplication(), nil
}

func (applications) Watch(q *applicationpb.ApplicationQuery, stream grpc.ServerStreamingServer[v1alpha1pb.ApplicationWatchEvent]) error {
	if q.GetName() == "refused" {
		return errTest
	}
	for _, version := range []string{"1", "2"} {
		if err := stream.Send(&v1alpha1pb.ApplicationWatchEvent{Type: new("MODIFIED"), Application: app("a", version)}); err != nil {
			return err
		}
	}
	switch q.GetName() {
	case "fails":
		return errTest
	case "stays":
		<-stream.Context().Done()
		return context.Cause(stream.Context())
	}
	return nil
}

func (applications) PodLogs(_ *applicationpb.ApplicationPodLogsQuery, stream grpc.ServerStreamingServer[applicationpb.LogEntry]) error {
	return errors.Join(stream.Send(&applicationpb.LogEntry{Content: new("<b>")}), stream.Send(&applicationpb.LogEntry{Last: new(true)}))
}

func (applications) GetManifestsWithFiles(stream grpc.ClientStreamingServer[applicationpb.ApplicationManifestQueryWithFilesWrapper, repositorypb.ManifestResponse]) error {
	reply := &repositorypb.ManifestResponse{}
	for {
		part, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return stream.SendAndClose(reply)
		} else if err != nil {
			return err
		}
		reply.Manifests = append(reply.Manifests, string(part.GetChunk().GetChunk()))
	}
}

type clusters struct {
	clusterpb.UnimplementedClusterServiceServer
}

func (clusters) Get(_ context.Context, q *clusterpb.ClusterQuery) (*v1alpha1pb.Cluster, error) {
	return &v1alpha1pb.Cluster{Server: new(q.GetId().GetValue()), Name: new(q.GetId().GetType())}, nil
}

type sessions struct {
	sessionpb.UnimplementedSessionServiceServer
}

func (sessions) Create(_ context.Context, r *sessionpb.SessionCreateRequest) (*sessionpb.SessionResponse, error) {
	return &sessionpb.SessionResponse{Token: r.GetUsername()}, nil
}

func newPort(ctx context.Context, root string) *Port {
	snapshot := settings.NewSnapshot([]*corev1.ConfigMap{{
		ObjectMeta: metav1.ObjectMeta{Name: "argocd-cm", Labels: map[string]string{"app.kubernetes.io/part-of": "argocd"}},
		Data:       map[string]string{"url": "https://cd.test/x", "additionalUrls": "- \"https://other.test\"\n"},
	}}, nil)
	p := New(ctx, Options{
		Settings: func() *settings.Snapshot { return snapshot }, RootPath: root, Metrics: prometheus.NewRegistry(),
		Intercept: func(_ any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
			return handler(nil, stream)
		},
	})
	applicationpb.RegisterApplicationServiceServer(p, applications{})
	clusterpb.RegisterClusterServiceServer(p, clusters{})
	sessionpb.RegisterSessionServiceServer(p, sessions{})
	return p
}

func serve(t *testing.T, p *Port, secure bool) *api.Server {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	server := &api.Server{Address: listener.Addr().String()}
	var config *tls.Config
	if secure {
		certificate, key, err := trust.SelfSigned([]string{"localhost"})
		config = &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(certificate, must(key, err)))}, NextProtos: []string{"h2", "http/1.1"}}
		server.TLS = &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "localhost"}
		server.TLS.RootCAs.AppendCertsFromPEM(certificate)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	done := make(chan error)
	go func() { done <- p.Serve(ctx, listener, config) }()
	t.Cleanup(func() {
		stop()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return server
}

func start(t *testing.T) *api.Client { return serve(t, newPort(t.Context(), ""), false).Client(t, "") }

func sameStatus(a, b error) bool {
	return proto.Equal(status.Convert(a).Proto(), status.Convert(b).Proto())
}

func TestTransportsAgree(t *testing.T) { // API-20, API-22
	for _, secure := range []bool{false, true} {
		for name, conn := range serve(t, newPort(t.Context(), ""), secure).Client(t, "").Transports() {
			t.Run(name, func(t *testing.T) { testTransport(t, conn) })
		}
	}
}

func testTransport(t *testing.T, conn grpc.ClientConnInterface) {
	client := applicationpb.NewApplicationServiceClient(conn)
	got := must(client.Get(t.Context(), &applicationpb.ApplicationQuery{Name: new("a b"), Projects: []string{"x", "y"}})).GetMetadata()
	if got.GetName() != "a b" || got.GetResourceVersion() != "x+y" {
		t.Errorf("got %v", got)
	}
	// API-23: an empty value is still a value.
	if _, err := client.Get(t.Context(), &applicationpb.ApplicationQuery{Name: new("a"), Refresh: new("")}); !sameStatus(err, errTest) {
		t.Errorf("got %v", err)
	}
	for name, want := range map[string]struct {
		events int
		end    error
	}{"ends": {2, io.EOF}, "fails": {2, errTest}, "refused": {0, errTest}} {
		stream, events := must(client.Watch(t.Context(), &applicationpb.ApplicationQuery{Name: &name})), 0
		_, err := stream.Recv()
		for ; err == nil; _, err = stream.Recv() {
			events++
		}
		if events != want.events || !sameStatus(err, want.end) {
			t.Errorf("%s: %d events, then %v", name, events, err)
		}
	}
	upload := must(client.GetManifestsWithFiles(t.Context()))
	for _, chunk := range []string{"one", "two"} {
		must(0, upload.Send(&applicationpb.ApplicationManifestQueryWithFilesWrapper{
			Part: &applicationpb.ApplicationManifestQueryWithFilesWrapper_Chunk{Chunk: &applicationpb.FileChunk{Chunk: []byte(chunk)}},
		}))
	}
	if got := must(upload.CloseAndRecv()).GetManifests(); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("uploaded %q", got)
	}
	_, err := sessionpb.NewSessionServiceClient(conn).Create(t.Context(), &sessionpb.SessionCreateRequest{Password: strings.Repeat("x", 2*publicLimit)})
	if status.Code(err) != codes.ResourceExhausted || !strings.Contains(err.Error(), "65536") {
		t.Errorf("a large login gave %v", err)
	}
	large := app("a", strings.Repeat("x", 5<<20))
	if got := must(client.Update(t.Context(), &applicationpb.ApplicationUpdateRequest{Application: large})); got.GetMetadata().GetResourceVersion() != large.GetMetadata().GetResourceVersion() {
		t.Error("a large message changed")
	}
}

func TestREST(t *testing.T) {
	const (
		failure = `{"error":{"grpc_code":5,"http_code":404,"http_status":"Not Found","message":"no 100% \"é\"\nsuch"}}`
		names   = "&fields=result.type,result.application.metadata.name"
		event   = `{"result":{"application":{"metadata":{"name":"a"}},"type":"MODIFIED"}}`
		update  = "PUT /api/v1/applications/a"
	)
	client := start(t)
	for name, c := range map[string]struct {
		request, body string
		headers       []string
		status        int
		want          string
	}{
		"API-35 the path wins":     {request: update, body: "\ufeff" + `{"metadata":{"name":"b","generation":5}}`, status: 200, want: `"name":"a","generation":5`},
		"API-35 wrong type":        {request: update, body: `{"spec":{"project":1}}`, status: 400, want: "spec.project: expected a string"},
		"API-35 deep nesting":      {request: update, body: strings.Repeat("[", 1<<20), status: 400, want: "depth"},
		"API-35 wrong parameter":   {request: "DELETE /api/v1/applications/a?cascade=maybe", status: 400, want: "cascade"},
		"API-37 encoded URL":       {request: "GET /api/v1/clusters/https%3A%2F%2Fk.test%3A6443%2Fa%2520b", status: 200, want: `"server":"https://k.test:6443/a%20b"`},
		"API-37 by name":           {request: "GET /api/v1/clusters/a:b?id.type=name&unknown=1", status: 200, want: `"name":"name","server":"a:b"`},
		"API-37 no content type":   {request: "DELETE /api/v1/applications/a", headers: []string{"Content-Type:"}, status: 415, want: "application/json"},
		"API-37 form":              {request: "POST /api/v1/session", headers: []string{"Content-Type: text/plain"}, status: 415},
		"API-38 error":             {request: "GET /api/v1/applications/a?refresh=hard", status: 404, want: `{"code":5,"error":"no 100% \"é\"\nsuch","message":"no 100% \"é\"\nsuch"}`},
		"API-38 no route":          {request: "GET /api/v1/nothing", status: 404, want: `"code":5`},
		"API-38 wrong verb":        {request: "PUT /api/v1/session", status: 405, want: `"code":12`},
		"API-39 refused":           {request: "GET /api/v1/stream/applications?name=refused", status: 404, want: failure + "\n"},
		"API-39 API-40 lines":      {request: "GET /api/v1/stream/applications?name=fails" + names, status: 200, want: "=" + event + "\n" + failure + "\n"},
		"API-39 API-40 events":     {request: "GET /api/v1/stream/applications?name=a" + names, headers: []string{"Accept: text/event-stream"}, status: 200, want: "=data: " + event + "\n\n"},
		"API-39 download":          {request: "GET /api/v1/applications/a/logs?download=true", status: 200, want: "=<b>\n"},
		"API-40 only":              {request: "GET /api/v1/applications?fields=items.metadata.name", status: 200, want: `={"items":[{"metadata":{"name":"a"}}],"metadata":{"resourceVersion":"7"}}`},
		"API-40 all but":           {request: "GET /api/v1/applications?fields=-items.spec,metadata,items.metadata.name", status: 200, want: `={"items":[{"metadata":{"resourceVersion":"1"}}]}`},
		"API-41 health":            {request: "GET /healthz?full=true", status: 200, want: "=ok\n"},
		"API-41 routes":            {request: "GET /swagger-ui", status: 200, want: "ApplicationService_Sync"},
		"API-41 extensions":        {request: "GET /extensions.js", status: 200},
		"API-41 no other download": {request: "GET /download/port.test-linux-amd64", status: 404},
		"too large":                {request: update, body: strings.Repeat(" ", jsonLimit+1), status: 413, want: "16777216"},
		"cross-site cookie":        {request: update, headers: []string{"Cookie: argocd.token=t", "Sec-Fetch-Site: cross-site"}, status: 403},
		"cross-site origin":        {request: update, headers: []string{"Cookie: argocd.token=t", "Authorization: Basic eA==", "Origin: https://cd.test.evil.test"}, status: 403},
		"cross-site login":         {request: "POST /api/v1/session", headers: []string{"Origin: null"}, status: 403},
		"own origin":               {request: update, headers: []string{"Cookie: argocd.token=t", "Origin: https://cd.test"}, status: 200},
		"other own origin":         {request: update, headers: []string{"Cookie: argocd.token=t", "Origin: https://other.test"}, status: 200},
		"portal with a token":      {request: update, headers: []string{"Authorization: Bearer a.b.c", "Origin: https://portal.test"}, status: 200},
	} {
		verb, path, _ := strings.Cut(c.request, " ")
		code, got := client.HTTP(verb, path, c.body, c.headers...)
		if exact, whole := strings.CutPrefix(c.want, "="); code != c.status || whole && got != exact || !strings.Contains(got, exact) {
			t.Errorf("%s: %d %.300s", name, code, got)
		}
	}
}

// Many clients read nothing until they have sent all.
func TestEveryRefusalReachesAClientThatIsStillSending(t *testing.T) {
	const size = 2 * jsonLimit
	address := start(t).Target()
	for request, want := range map[string]int{
		"PUT /api/v1/applications/a": http.StatusRequestEntityTooLarge,
		"POST /api/v1/nothing":       http.StatusNotFound,
		"POST /nothing":              http.StatusNotFound,
	} {
		conn := must(new(net.Dialer).DialContext(t.Context(), "tcp", address))
		defer conn.Close()
		if _, err := fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: cd.test\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", request, size, make([]byte, size)); err != nil {
			t.Fatalf("%s: %v", request, err)
		}
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatalf("%s: %v", request, err)
		}
		if _ = response.Body.Close(); response.StatusCode != want {
			t.Errorf("%s: %s", request, response.Status)
		}
	}
}

func TestMalformedGRPCWeb(t *testing.T) { // API-22, API-23
	const sync = "/application.ApplicationService/Sync"
	client := start(t)
	for name, c := range map[string]struct{ path, body, code, origin string }{
		"no frame":       {path: sync, code: "3"},
		"short frame":    {path: sync, body: "\x00\x00\x00\x00\x09a", code: "3"},
		"no protobuf":    {path: sync, body: "\x00\x00\x00\x00\x01\xff", code: "3"},
		"required field": {path: sync, body: "\x00\x00\x00\x00\x00", code: "3"},
		"huge promise":   {path: sync, body: "\x00\xff\xff\xff\xff", code: "8"},
		"compressed":     {path: sync, body: "\x01\x00\x00\x00\x00", code: "12"},
		"unknown method": {path: "/a.B/C", code: "12"},
		"another site":   {path: sync, code: "7", origin: "https://evil.test"},
	} {
		got := client.Open(http.MethodPost, c.path, c.body, "Content-Type: "+webContentType, "Origin: "+c.origin)
		if got.StatusCode != http.StatusOK || got.Header.Get("Grpc-Status") != c.code || got.Header.Get("Grpc-Message") == "" {
			t.Errorf("%s: %d %v", name, got.StatusCode, got.Header)
		}
	}
}

func TestRefusalsAtThePortAreReported(t *testing.T) {
	p, refused := newPort(t.Context(), ""), make(chan string, 3)
	p.options.Refused = func(_ context.Context, route string, err error) { refused <- route + " " + status.Code(err).String() }
	client := serve(t, p, false).Client(t, "")
	const sync = "/application.ApplicationService/Sync"
	for want, c := range map[string]struct{ path, header, kind string }{
		"POST /api/v1/session PermissionDenied": {"/api/v1/session", "Origin: null", "application/json"},
		"POST /api/v1/session InvalidArgument":  {"/api/v1/session", "Origin: https://cd.test", "text/plain"},
		"POST " + sync + " PermissionDenied":    {sync, "Origin: null", webContentType},
	} {
		client.HTTP(http.MethodPost, c.path, "{}", c.header, "Content-Type: "+c.kind)
		select {
		case got := <-refused:
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		default:
			t.Errorf("%q was not reported", want)
		}
	}
}

func TestASmallRequestCannotDecodeToAHugeOne(t *testing.T) {
	const count = 1_000_000
	client, crowded := start(t), app("a", "1")
	crowded.Spec.Sources = slices.Repeat([]*v1alpha1pb.ApplicationSource{{}}, count)
	for _, conn := range []grpc.ClientConnInterface{client, client.Web()} {
		_, err := applicationpb.NewApplicationServiceClient(conn).Update(t.Context(), &applicationpb.ApplicationUpdateRequest{Application: crowded})
		if status.Code(err) != codes.ResourceExhausted || !strings.Contains(err.Error(), "1000000 values") {
			t.Errorf("%T: %v", conn, err)
		}
	}
	if _, got := client.HTTP(http.MethodPut, "/api/v1/applications/a", `{"spec":{"sources":[`+strings.Repeat("{},", count)+`{}]}}`); !strings.Contains(got, "1000000 values") {
		t.Errorf("REST: %.200s", got)
	}
}

func TestTLSPortRedirectsPlainHTTP(t *testing.T) { // API-20
	server := serve(t, newPort(t.Context(), ""), true)
	// One that says nothing holds up no other.
	silent := must(new(net.Dialer).DialContext(t.Context(), "tcp", server.Address))
	defer silent.Close()
	plain := (&api.Server{Address: server.Address}).Client(t, "")
	if got := plain.Open(http.MethodGet, "//evil.test/a?b", ""); got.StatusCode != http.StatusTemporaryRedirect || got.Header.Get("Location") != server.URL()+"//evil.test/a?b" {
		t.Errorf("got %d to %s", got.StatusCode, got.Header.Get("Location"))
	}
	if code, _ := plain.HTTP(http.MethodGet, "/healthz", ""); code != http.StatusOK {
		t.Errorf("a probe got %d", code)
	}
	cookies := server.Client(t, "").Open(http.MethodPost, "/api/v1/session", `{"username":"token"}`).Cookies()
	if len(cookies) != 1 || cookies[0].Value != "token" || !cookies[0].Secure || !cookies[0].HttpOnly {
		t.Errorf("got %v", cookies)
	}
}

func TestHealthReflectionAndOldClients(t *testing.T) { // API-20
	client := start(t)
	if got := must(grpc_health_v1.NewHealthClient(client).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})); got.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		t.Errorf("health is %v", got)
	}
	stream := must(grpc_reflection_v1.NewServerReflectionClient(client).ServerReflectionInfo(t.Context()))
	must(0, stream.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}}))
	if got := must(stream.Recv()).String(); !strings.Contains(got, "application.ApplicationService") {
		t.Errorf("reflection lists %s", got)
	}
	must(0, stream.CloseSend())
	for version, want := range map[string]codes.Code{"v1.3.9": codes.FailedPrecondition, "v1.4.0": codes.OK, "v3.5.1+abc": codes.OK, "dev": codes.OK} {
		conn := must(grpc.NewClient(client.Target(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithUserAgent("argocd-client/"+version)))
		if _, err := applicationpb.NewApplicationServiceClient(conn).List(t.Context(), nil); status.Code(err) != want {
			t.Errorf("%s: %v", version, err)
		}
		_ = conn.Close()
	}
}

func TestRootPath(t *testing.T) { // API-22
	client := serve(t, newPort(t.Context(), "cd/"), false).Client(t, "")
	for path, want := range map[string]int{"/cd/api/v1/clusters/a%2Fb": 200, "/api/v1/applications": 404, "/cdx/healthz": 404, "/healthz": 200, "/cd/healthz": 200, "/cd": 307} {
		if got, _ := client.HTTP(http.MethodGet, path, ""); got != want {
			t.Errorf("%s: %d", path, got)
		}
	}
	if _, got := client.HTTP(http.MethodPost, "/cd"+listApplications, "\x00\x00\x00\x00\x00", "Content-Type: "+webContentType); !strings.HasSuffix(got, "grpc-status: 0\r\n") {
		t.Errorf("grpc-web gave %q", got)
	}
	must(applicationpb.NewApplicationServiceClient(client).List(t.Context(), nil))
	if cookies := client.Open(http.MethodPost, "/cd/api/v1/session", `{"username":"token"}`).Cookies(); cookies[0].Path != "/cd" {
		t.Errorf("got %v", cookies)
	}
}

func TestQuietStreamIsKeptAliveAndEndsWithTheServer(t *testing.T) { // API-39
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithTimeout(t.Context(), 2*keepAlive+time.Second)
		defer stop()
		request, recorder := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/api/v1/stream/applications?name=stays", nil), httptest.NewRecorder()
		request.Header.Set("Accept", eventStream)
		newPort(ctx, "").ServeHTTP(recorder, request)
		if got := recorder.Body.String(); strings.Count(got, "\n:") != 2 || !strings.Contains(got, `"grpc_code":14`) {
			t.Errorf("got %s", got)
		}
	})
}

func TestEventsArriveWhileTheStreamRuns(t *testing.T) { // API-39
	response := start(t).Open(http.MethodGet, "/api/v1/stream/applications?name=stays", "")
	if line := must(bufio.NewReader(response.Body).ReadString('\n')); !strings.HasPrefix(line, `{"result":`) {
		t.Errorf("got %s", line)
	}
}

func TestOpenAPI(t *testing.T) {
	_, text := start(t).HTTP(http.MethodGet, "/swagger.json", "")
	var document struct {
		Paths       map[string]map[string]operation
		Definitions map[string]struct{ Properties map[string]object }
	}
	must(0, json.Unmarshal([]byte(text), &document))
	for _, reference := range regexp.MustCompile(`#/definitions/([^"]*)`).FindAllStringSubmatch(text, -1) {
		if _, ok := document.Definitions[reference[1]]; !ok {
			t.Fatalf("%s is not defined", reference[1])
		}
	}
	var parameters []string
	for _, parameter := range document.Paths["/api/v1/clusters/{id.value}"]["put"].Parameters {
		parameters = append(parameters, parameter["in"].(string)+" "+parameter["name"].(string))
	}
	if want := []string{"path id.value", "body body", "query updatedFields", "query id.type"}; !slices.Equal(parameters, want) {
		t.Errorf("got %q", parameters)
	}
	if node := document.Definitions["v1alpha1ResourceNode"].Properties; node["uid"] == nil || node["createdAt"]["format"] != "date-time" {
		t.Errorf("a node has %v", node)
	}
}
