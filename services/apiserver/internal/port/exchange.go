package port

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// bodyTimeout keeps a request that never finishes from holding its connection.
const bodyTimeout = 2 * time.Minute

// exchange is the part of a grpc.ServerStream that grpc-web and REST share.
type exchange struct {
	w      http.ResponseWriter
	r      *http.Request
	method *method
	ctx    context.Context
	limit  int64

	mu      sync.Mutex
	header  metadata.MD
	started bool
}

func (e *exchange) init(w http.ResponseWriter, r *http.Request, m *method, limit int64) {
	e.w, e.r, e.method, e.limit = w, r, m, limit
	if m.public() {
		e.limit = publicLimit
	}
	r.Body = http.MaxBytesReader(w, r.Body, e.limit)
	e.ctx = grpc.NewContextWithServerTransportStream(Incoming(r), transportStream{e})
}

func (e *exchange) Context() context.Context { return e.ctx }

func (e *exchange) SetHeader(header metadata.MD) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.header = metadata.Join(e.header, header)
	return nil
}

// SetTrailer drops it: no RPC of the API has one.
func (*exchange) SetTrailer(metadata.MD) {}

// reading runs a read of the body within the limits.
func (e *exchange) reading(read func(io.Reader) error) error {
	if e.r.ContentLength > e.limit {
		return tooLarge(e.limit)
	}
	control := http.NewResponseController(e.w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	err := read(e.r.Body)
	if err == nil {
		// A deadline that stayed would end a stream.
		_ = control.SetReadDeadline(time.Time{})
	}
	return err
}

func (e *exchange) flush(parts ...[]byte) error {
	for _, part := range parts {
		if _, err := e.w.Write(part); err != nil {
			return status.Error(codes.Canceled, "the client has gone")
		}
	}
	if e.method.IsStreamingServer() {
		// The next write finds a client that has gone.
		_ = http.NewResponseController(e.w).Flush()
	}
	return nil
}

// transportStream lets a unary handler call grpc.SetHeader.
type transportStream struct{ *exchange }

func (s transportStream) Method() string                      { return s.method.info.FullMethod }
func (s transportStream) SendHeader(header metadata.MD) error { return s.SetHeader(header) }
func (transportStream) SetTrailer(metadata.MD) error          { return nil }

var sameOrigin = http.NewCrossOriginProtection()

// CheckOrigin refuses a write that a browser sends for another site. A token in a header proves that none did.
func (p *Port) CheckOrigin(r *http.Request) error {
	if r.Header.Get("Cookie") == "" && (r.Header.Get("Authorization") != "" || r.Header.Get("Token") != "") || sameOrigin.Check(r) == nil {
		return nil
	}
	// A proxy may have changed the Host header.
	snapshot := p.options.Settings()
	for address := range strings.FieldsSeq(snapshot.Value("url") + " " + snapshot.Value("additionalUrls")) {
		own, err := url.Parse(strings.Trim(address, `"'[],`))
		if err == nil && own.Host != "" && r.Header.Get("Origin") == own.Scheme+"://"+own.Host {
			return nil
		}
	}
	return status.Error(codes.PermissionDenied, "a request from another site is refused")
}
