package port

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/sessionpb"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/bounds"
)

// route is one REST form of a method. body is "", "*" or a field's name.
type route struct {
	method           *method
	verb, path, body string
}

// addRoutes binds at run time, since generated gateway code would read and write protobuf's JSON.
// Of two methods with one route, the later is served.
func (p *Port) addRoutes(m *method) {
	first := proto.GetExtension(m.Options(), annotations.E_Http).(*annotations.HttpRule)
	for _, rule := range append([]*annotations.HttpRule{first}, first.GetAdditionalBindings()...) {
		for verb, path := range map[string]string{
			http.MethodGet: rule.GetGet(), http.MethodPut: rule.GetPut(), http.MethodPost: rule.GetPost(),
			http.MethodDelete: rule.GetDelete(), http.MethodPatch: rule.GetPatch(),
		} {
			if path == "" {
				continue
			}
			to := &route{method: m, verb: verb, path: path, body: rule.GetBody()}
			p.routes = append(p.routes, to)
			if err := p.gateway.HandlePath(verb, path, func(w http.ResponseWriter, r *http.Request, parameters map[string]string) {
				s := &restStream{port: p, route: to, parameters: parameters}
				s.init(w, r, m, jsonLimit)
				s.ctx = context.WithValue(s.ctx, encodedReplyKey{}, func(data []byte) { s.encoded = data })
				s.finish(p.call(m, s))
			}); err != nil {
				panic(err)
			}
		}
	}
}

func (p *Port) serveREST(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	// No form can send this type, and no other site's script without leave (API-37).
	types, set := p.options.Settings().Params()["server.api.content.types"]
	if !set {
		types = "application/json"
	}
	if r.Method != http.MethodGet && types != "" && !slices.ContainsFunc(strings.Split(types, ";"), func(allowed string) bool {
		return strings.EqualFold(strings.TrimSpace(allowed), r.Header.Get("Content-Type"))
	}) {
		refusal := status.Newf(codes.InvalidArgument, "a %s request needs the header Content-Type: %s", r.Method, types)
		p.refuse(r, refusal.Err())
		writeError(w, http.StatusUnsupportedMediaType, refusal)
		return
	}
	if err := p.CheckOrigin(r); err != nil {
		p.refuse(r, err)
		WriteError(w, err)
		return
	}
	p.gateway.ServeHTTP(w, r)
}

func (p *Port) refuse(r *http.Request, err error) {
	if p.options.Refused != nil {
		p.options.Refused(Incoming(r), fmt.Sprintf("%.10s %.200s", r.Method, r.URL.Path), err)
	}
}

// restStream is a call in REST.
type restStream struct {
	exchange
	port       *Port
	route      *route
	parameters map[string]string
	decoder    *json.Decoder
	events     *events
	// encoded, if set, is sent in place of the reply.
	encoded []byte
}

func (s *restStream) RecvMsg(message any) error {
	request := message.(proto.Message)
	if err := s.reading(func(body io.Reader) error { return s.readBody(body, request) }); err != nil {
		return err
	}
	taken := [][]string{{s.route.body}}
	for name, value := range s.parameters {
		taken = append(taken, strings.Split(name, "."))
		if err := runtime.PopulateFieldFromPath(request, name, value); err != nil {
			return bodyError(err)
		}
	}
	if s.route.body != "*" {
		if err := runtime.PopulateQueryParameters(request, s.r.URL.Query(), utilities.NewDoubleArray(taken)); err != nil {
			return bodyError(err)
		}
	}
	if s.method.IsStreamingServer() {
		s.events = newEvents(s, request)
	}
	return nil
}

var byteOrderMark = []byte("\uFEFF")

func (s *restStream) readBody(body io.Reader, request proto.Message) (err error) {
	var data json.RawMessage
	switch {
	case s.method.IsStreamingClient():
		if s.decoder == nil {
			s.decoder = json.NewDecoder(body)
		}
		if err = s.decoder.Decode(&data); errors.Is(err, io.EOF) {
			return io.EOF
		}
	case s.route.body != "":
		data, err = io.ReadAll(body)
		data = bytes.TrimSpace(bytes.TrimPrefix(data, byteOrderMark))
	}
	if over := bounds.JSON(data); over != nil && err == nil {
		return over
	}
	switch {
	case err != nil || len(data) == 0:
	case s.route.body == "*":
		err = convert.UnmarshalJSON(data, request)
	default:
		err = convert.UnmarshalField(data, request, s.method.Input().Fields().ByName(protoreflect.Name(s.route.body)))
	}
	if err != nil {
		return bodyError(err)
	}
	return nil
}

// SendHeader opens a stream before its first message. From then on, an error cannot set the HTTP status.
func (s *restStream) SendHeader(header metadata.MD) error {
	if err := s.SetHeader(header); err != nil || s.events == nil {
		return err
	}
	return s.events.write(nil)
}

func (s *restStream) SendMsg(message any) error {
	reply := message.(proto.Message)
	if s.events != nil {
		return s.events.send(reply)
	}
	fields := parseFields(s.r.URL.Query().Get("fields"))
	if s.method.info.FullMethod == listApplications {
		fields.keep("metadata")
	}
	data, err := s.encode(reply)
	if err == nil {
		data, err = fields.apply(data)
	}
	if err != nil {
		return status.Errorf(codes.Internal, "encode the reply: %v", err)
	}
	if session, ok := reply.(*sessionpb.SessionResponse); ok {
		s.header.Delete(access.RenewHeader)
		s.port.SetCookie(s.w, s.r, session.GetToken())
	}
	s.start("application/json")
	return s.flush(data)
}

func (s *restStream) encode(reply proto.Message) ([]byte, error) {
	if s.encoded != nil {
		return s.encoded, nil
	}
	return convert.MarshalJSON(reply)
}

func (s *restStream) start(contentType string) {
	s.started = true
	s.w.Header().Set("Content-Type", contentType)
	for name, values := range s.header {
		s.w.Header()[http.CanonicalHeaderKey(runtime.MetadataHeaderPrefix+name)] = values
	}
	if renewed := s.header.Get(access.RenewHeader); len(renewed) > 0 {
		s.port.SetCookie(s.w, s.r, renewed[0])
	}
}

func (s *restStream) finish(err error) {
	if s.method.IsStreamingServer() {
		if s.events == nil {
			s.events = newEvents(s, nil)
		}
		s.events.finish(err)
	} else if err != nil && !s.started {
		WriteError(s.w, err)
	}
}

func httpStatus(fault *status.Status) int {
	if fault.Code() == codes.ResourceExhausted && strings.HasPrefix(fault.Message(), tooLargeText) {
		return http.StatusRequestEntityTooLarge
	}
	return runtime.HTTPStatusFromCode(fault.Code())
}

// WriteError answers with a gRPC status in REST's form (API-38).
func WriteError(w http.ResponseWriter, err error) {
	fault := status.Convert(err)
	writeError(w, httpStatus(fault), fault)
}

func writeError(w http.ResponseWriter, code int, fault *status.Status) {
	body, _ := json.Marshal(map[string]any{"error": fault.Message(), "code": int(fault.Code()), "message": fault.Message()})
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(code)
	_, _ = w.Write(body)
}

func gatewayError(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
	WriteError(w, bodyError(err))
}

func routingError(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, code int) {
	reason := map[int]codes.Code{http.StatusBadRequest: codes.InvalidArgument, http.StatusMethodNotAllowed: codes.Unimplemented, http.StatusNotFound: codes.NotFound}
	writeError(w, code, status.New(reason[code], http.StatusText(code)))
}
