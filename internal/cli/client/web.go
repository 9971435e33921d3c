package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	userAgent    = "kedge"
	webType      = "application/grpc-web"
	trailerFrame = 0x80
)

// webConn makes calls in grpc-web. A call's messages are all sent before its first answer is read.
type webConn struct {
	http *http.Client
	base *url.URL
}

func (w *webConn) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	return &webStream{conn: w, ctx: ctx, method: method, single: !desc.ServerStreams}, nil
}

func (w *webConn) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	s := &webStream{conn: w, ctx: ctx, method: method, single: true}
	if err := s.SendMsg(request); err != nil {
		return err
	}
	err := s.RecvMsg(reply)
	for _, option := range options {
		if wanted, ok := option.(grpc.HeaderCallOption); ok {
			*wanted.HeaderAddr = s.header
		}
	}
	return err
}

type webStream struct {
	conn   *webConn
	ctx    context.Context
	method string
	single bool

	request bytes.Buffer
	header  metadata.MD
	body    io.ReadCloser
	// ended is io.EOF after a success.
	ended error
}

func (s *webStream) Context() context.Context     { return s.ctx }
func (s *webStream) Header() (metadata.MD, error) { return s.header, nil }
func (*webStream) Trailer() metadata.MD           { return nil }
func (*webStream) CloseSend() error               { return nil }

func (s *webStream) SendMsg(message any) error {
	data, err := proto.Marshal(message.(proto.Message))
	s.request.Write(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(data))))
	s.request.Write(data)
	return err
}

func (s *webStream) RecvMsg(message any) error {
	data, err := s.next()
	if s.single && errors.Is(err, io.EOF) {
		err = status.Error(codes.Internal, "the answer has no message")
	}
	if s.single && err == nil {
		// Only the trailer says that the call succeeded.
		if _, end := s.next(); !errors.Is(end, io.EOF) {
			err = end
		}
	}
	if err != nil {
		return err
	}
	return proto.Unmarshal(data, message.(proto.Message))
}

func (s *webStream) next() (data []byte, _ error) {
	if s.ended == nil && s.body == nil {
		s.ended = s.post()
	}
	if s.ended == nil {
		data, s.ended = s.frame()
	}
	if s.ended != nil && s.body != nil {
		_ = s.body.Close()
	}
	return data, s.ended
}

func (s *webStream) post() error {
	request, err := http.NewRequestWithContext(s.ctx, http.MethodPost, s.conn.base.JoinPath(s.method).String(), &s.request)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", userAgent)
	pairs, _ := metadata.FromOutgoingContext(s.ctx)
	for name, values := range pairs {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	request.Header.Set("Content-Type", webType+"+proto")
	response, err := s.conn.http.Do(request) //nolint:bodyclose // next closes it.
	if err != nil {
		return s.broken(errors.Unwrap(err))
	}
	s.body, s.header = response.Body, metadata.MD{}
	for name, values := range response.Header {
		s.header.Set(name, values...)
	}
	if response.Header.Get("Grpc-Status") != "" {
		if err := outcome(response.Header); !errors.Is(err, io.EOF) {
			return err
		}
	}
	if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), webType) {
		code := codes.Unknown
		if response.StatusCode >= http.StatusBadGateway {
			code = codes.Unavailable
		}
		return status.Errorf(code, "the answer is HTTP %s, and not the API's", response.Status)
	}
	return nil
}

func (s *webStream) frame() ([]byte, error) {
	var (
		head [5]byte
		data bytes.Buffer
	)
	_, err := io.ReadFull(s.body, head[:])
	if err == nil {
		// Memory follows what has come, not what the head promises.
		_, err = io.CopyN(&data, s.body, int64(binary.BigEndian.Uint32(head[1:])))
	}
	if err != nil {
		return nil, s.broken(err)
	}
	if head[0]&trailerFrame == 0 {
		return data.Bytes(), nil
	}
	// A trailer has no empty line at its end, which the reader reports. One that does not parse has no status.
	trailer, _ := textproto.NewReader(bufio.NewReader(&data)).ReadMIMEHeader()
	return nil, outcome(http.Header(trailer))
}

func (s *webStream) broken(err error) error {
	if s.ctx.Err() != nil {
		return status.FromContextError(s.ctx.Err()).Err()
	}
	return status.Errorf(codes.Unavailable, "%v", err)
}

func outcome(header http.Header) error {
	code, err := strconv.ParseUint(header.Get("Grpc-Status"), 10, 32)
	if err != nil {
		return status.Error(codes.Internal, "the answer has no status")
	}
	if code == 0 {
		return io.EOF
	}
	message := header.Get("Grpc-Message")
	if decoded, err := url.PathUnescape(message); err == nil {
		message = decoded
	}
	return status.Error(codes.Code(code), message)
}
