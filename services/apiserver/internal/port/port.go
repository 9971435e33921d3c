// Package port serves gRPC, grpc-web, REST and plain HTTP routes on one port (API-20).
//
// The three transports differ only in how they carry messages: each makes a grpc.ServerStream, and all
// run the same interceptor and handler on it.
package port

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/kedge-cd/kedge/internal/session"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/internal/tracing"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/bounds"
)

// Limits on a request, in bytes.
const (
	messageLimit = 200 << 20
	// jsonLimit is ten times what Kubernetes stores in one object.
	jsonLimit = 16 << 20
	// publicLimit is for the calls that need no token.
	publicLimit = 64 << 10
)

// Options configure a Port.
type Options struct {
	Intercept grpc.StreamServerInterceptor
	// Refused, if set, learns of a write that was refused before it reached Intercept.
	Refused  func(ctx context.Context, route string, err error)
	Settings func() *settings.Snapshot
	// RootPath, if set, wins over server.rootpath.
	RootPath string
	Metrics  prometheus.Registerer
}

// Port is an http.Handler. Register everything before it serves.
type Port struct {
	// Prepare, if set, sees each request that a browser may have sent before it is routed, and may change its headers.
	Prepare func(http.ResponseWriter, *http.Request)

	options Options
	// stopping ends streams, which would otherwise hold up a shutdown.
	stopping context.Context
	methods  map[string]*method
	routes   []*route
	// grpc-go has one limit for all of a server's methods.
	public, private *grpc.Server
	gateway         *runtime.ServeMux
	mux             *http.ServeMux
	handled         *prometheus.CounterVec
}

type method struct {
	protoreflect.MethodDescriptor
	info    grpc.StreamServerInfo
	handler grpc.StreamHandler
}

func (m *method) public() bool { return access.Table[m.info.FullMethod].Level == access.Public }

// New returns a Port with the standard health and reflection services. Its streams end with ctx.
func New(ctx context.Context, options Options) *Port {
	p := &Port{
		options: options, stopping: ctx, methods: map[string]*method{}, mux: http.NewServeMux(),
		public: grpc.NewServer(grpc.MaxRecvMsgSize(publicLimit)), private: grpc.NewServer(grpc.MaxRecvMsgSize(messageLimit)),
		gateway: runtime.NewServeMux(runtime.WithUnescapingMode(runtime.UnescapingModeAllExceptReserved),
			runtime.WithDisablePathLengthFallback(), runtime.WithErrorHandler(gatewayError), runtime.WithRoutingErrorHandler(routingError)),
		handled: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "grpc_server_handled_total", Help: "RPCs that ended, on any transport."},
			[]string{"grpc_type", "grpc_service", "grpc_method", "grpc_code"}),
	}
	options.Metrics.MustRegister(p.handled)
	grpc_health_v1.RegisterHealthServer(p.public, health.NewServer())
	reflection.Register(p.public)
	p.mux.HandleFunc("/api/", p.serveREST)
	p.mux.HandleFunc("GET /healthz", serveHealth)
	p.mux.HandleFunc("GET /swagger.json", p.serveOpenAPI)
	p.mux.HandleFunc("GET /swagger-ui", p.serveRoutesPage)
	p.mux.HandleFunc("GET /download/{file}", serveDownload)
	p.mux.HandleFunc("GET /extensions.js", serveExtensions)
	return p
}

func serveHealth(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) }

// Handle adds a route that is no RPC, with a pattern of http.ServeMux. It sees paths without the root path, and guards itself.
func (p *Port) Handle(pattern string, handler http.Handler) { p.mux.Handle(pattern, handler) }

// RegisterService serves a service on all transports, with the routes that its .proto file declares.
func (p *Port) RegisterService(service *grpc.ServiceDesc, implementation any) {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service.ServiceName))
	if err != nil {
		panic(err)
	}
	handlers := map[string]grpc.StreamHandler{}
	for _, unary := range service.Methods {
		handlers[unary.MethodName] = func(_ any, stream grpc.ServerStream) error {
			reply, err := unary.Handler(implementation, stream.Context(), stream.RecvMsg, nil)
			if err != nil {
				return err
			}
			return stream.SendMsg(reply)
		}
	}
	for _, streaming := range service.Streams {
		handlers[streaming.StreamName] = func(_ any, stream grpc.ServerStream) error { return streaming.Handler(implementation, stream) }
	}
	native := &grpc.ServiceDesc{ServiceName: service.ServiceName, Metadata: service.Metadata}
	methods := found.(protoreflect.ServiceDescriptor).Methods()
	for i := range methods.Len() {
		d := methods.Get(i)
		name := string(d.Name())
		m := &method{MethodDescriptor: d, handler: handlers[name], info: grpc.StreamServerInfo{
			FullMethod: "/" + service.ServiceName + "/" + name, IsClientStream: d.IsStreamingClient(), IsServerStream: d.IsStreamingServer(),
		}}
		p.methods[m.info.FullMethod] = m
		p.addRoutes(m)
		native.Streams = append(native.Streams, grpc.StreamDesc{
			StreamName: name, ClientStreams: d.IsStreamingClient(), ServerStreams: d.IsStreamingServer(),
			Handler: func(_ any, stream grpc.ServerStream) error { return p.call(m, nativeStream{stream}) },
		})
	}
	p.public.RegisterService(native, nil)
	p.private.RegisterService(native, nil)
}

// nativeStream is a call in gRPC.
type nativeStream struct{ grpc.ServerStream }

func (s nativeStream) RecvMsg(message any) error {
	// A message with no fields keeps the bytes as they came.
	var raw emptypb.Empty
	if err := s.ServerStream.RecvMsg(&raw); err != nil {
		return err
	}
	return decode(raw.ProtoReflect().GetUnknown(), message.(proto.Message))
}

func decode(data []byte, request proto.Message) error {
	if err := bounds.Protobuf(data, request.ProtoReflect().Descriptor()); err != nil {
		return err
	}
	if err := proto.Unmarshal(data, request); err != nil {
		return bodyError(err)
	}
	return nil
}

var oldestClient = semver.MustParse("1.4.0")

func (p *Port) call(m *method, stream grpc.ServerStream) (err error) {
	kind := "unary"
	if m.IsStreamingServer() {
		kind = "server_stream"
	} else if m.IsStreamingClient() {
		kind = "client_stream"
	}
	defer func() {
		p.handled.WithLabelValues(kind, string(m.Parent().FullName()), string(m.Name()), status.Code(err).String()).Inc()
	}()
	for agent := range strings.FieldsSeq(strings.Join(metadata.ValueFromIncomingContext(stream.Context(), "user-agent"), " ")) {
		if text, ours := strings.CutPrefix(agent, "argocd-client/"); ours {
			if version, err := semver.NewVersion(text); err == nil && version.LessThan(oldestClient) {
				return status.Errorf(codes.FailedPrecondition, "argocd %s is too old: the API needs %s or later", version, oldestClient)
			}
		}
	}
	if !m.IsStreamingServer() {
		ctx, span := tracing.Start(stream.Context(), m.info.FullMethod[1:])
		if err = p.options.Intercept(nil, withContext{stream, ctx}, &m.info, m.handler); err != nil {
			// The message is for the caller alone.
			tracing.End(span, errors.New(status.Code(err).String()))
		}
		span.End()
		return err
	}
	ctx, end := context.WithCancelCause(stream.Context())
	defer end(nil)
	defer context.AfterFunc(p.stopping, func() { end(status.Error(codes.Unavailable, "the server is stopping")) })()
	return p.options.Intercept(nil, withContext{stream, ctx}, &m.info, m.handler)
}

type withContext struct {
	grpc.ServerStream
	ctx context.Context
}

func (s withContext) Context() context.Context { return s.ctx }

// Root is the path that all but gRPC is served under: "", or one such as "/argocd".
func (p *Port) Root() string {
	root := p.options.RootPath
	if root == "" {
		root = p.options.Settings().Params()["server.rootpath"]
	}
	return strings.TrimSuffix("/"+strings.Trim(root, "/ "), "/")
}

// CookiePath is the path that browsers see the port under.
func (p *Port) CookiePath() string {
	path := strings.Trim(p.Root(), "/")
	if path == "" {
		// Behind a proxy that strips a prefix.
		path = strings.Trim(p.options.Settings().Params()["server.basehref"], "/ ")
	}
	return "/" + path
}

// Secure reports whether a browser sent the request over TLS.
func (p *Port) Secure(r *http.Request) bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
}

// SetCookie gives a browser its token, or takes it away if it is "".
func (p *Port) SetCookie(w http.ResponseWriter, r *http.Request, token string) {
	path, secure := p.CookiePath(), p.Secure(r)
	if token == "" {
		session.ClearCookies(w, r, path, secure)
	} else {
		session.WriteCookie(w, token, path, secure)
	}
}

func (p *Port) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	kind := r.Header.Get("Content-Type")
	web := strings.HasPrefix(kind, "application/grpc-web")
	if !web && strings.HasPrefix(kind, "application/grpc") && r.ProtoMajor == 2 {
		p.serveGRPC(w, r)
		return
	}
	r, linger := lingering(w, r)
	p.protect(w.Header())
	if p.Prepare != nil {
		p.Prepare(w, r)
	}
	switch root := p.Root(); {
	case web && strings.HasPrefix(r.URL.Path, root+"/"):
		p.serveWeb(w, r, r.URL.Path[len(root):])
	case web:
		p.serveWeb(w, r, r.URL.Path)
	case root == "" || r.URL.Path == "/healthz":
		p.mux.ServeHTTP(w, r)
	case r.URL.Path == root:
		http.Redirect(w, r, root+"/", http.StatusTemporaryRedirect)
	case strings.HasPrefix(r.URL.Path, root+"/"):
		http.StripPrefix(root, p.mux).ServeHTTP(w, r)
	default:
		http.NotFound(w, r)
	}
	linger()
}

func (p *Port) serveGRPC(w http.ResponseWriter, r *http.Request) {
	server, limit := p.public, int64(publicLimit)
	if m := p.methods[r.URL.Path]; m != nil && !m.public() {
		server, limit = p.private, messageLimit
	}
	// grpc-go buffers a body as fast as it comes. The slack lets its own, clearer refusal come first.
	r.Body = http.MaxBytesReader(w, r.Body, limit+1<<20)
	server.ServeHTTP(w, r)
}

// Incoming returns the request's context with its headers and address, as a gRPC call has them.
func Incoming(r *http.Request) context.Context {
	headers := metadata.MD{}
	for name, values := range r.Header {
		headers.Append(strings.TrimPrefix(name, runtime.MetadataHeaderPrefix), values...)
	}
	address, _ := netip.ParseAddrPort(r.RemoteAddr)
	return peer.NewContext(metadata.NewIncomingContext(r.Context(), headers), &peer.Peer{Addr: net.TCPAddrFromAddrPort(address)})
}

// bodyError words a failure to read a request.
func bodyError(err error) error {
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge(over.Limit)
	}
	return status.Errorf(codes.InvalidArgument, "the request is not valid: %v", err)
}

const tooLargeText = "the request is larger than the limit of "

func tooLarge(limit int64) error {
	return status.Errorf(codes.ResourceExhausted, tooLargeText+"%d bytes", limit)
}
