package port

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	webContentType = "application/grpc-web+proto"
	frameHeader    = 5
	trailerFrame   = 0x80
)

// webStream is a call in grpc-web (API-22).
type webStream struct{ exchange }

func (p *Port) serveWeb(w http.ResponseWriter, r *http.Request, path string) {
	if kind := r.Header.Get("Content-Type"); kind != webContentType && kind != "application/grpc-web" {
		http.Error(w, "grpc-web is served as "+webContentType, http.StatusUnsupportedMediaType)
		return
	}
	s, m := &webStream{exchange{w: w}}, p.methods[path]
	if m == nil || r.Method != http.MethodPost {
		s.finish(status.Errorf(codes.Unimplemented, "unknown method %s %.200q", r.Method, path))
		return
	}
	s.init(w, r, m, messageLimit+frameHeader)
	err := p.CheckOrigin(r)
	if err == nil {
		err = p.call(m, s)
	} else {
		p.refuse(r, err)
	}
	s.finish(err)
}

func (s *webStream) RecvMsg(message any) error {
	return s.reading(func(body io.Reader) error {
		var header [frameHeader]byte
		if _, err := io.ReadFull(body, header[:]); errors.Is(err, io.EOF) && s.method.IsStreamingClient() {
			return io.EOF
		} else if err != nil {
			return bodyError(err)
		}
		length := int64(binary.BigEndian.Uint32(header[1:]))
		if header[0] != 0 {
			return status.Error(codes.Unimplemented, "compressed messages are not served")
		}
		if length > s.limit {
			return tooLarge(s.limit)
		}
		// Memory follows what has come, not what the header promises.
		data, err := io.ReadAll(io.LimitReader(body, length))
		if err == nil && int64(len(data)) < length {
			err = io.ErrUnexpectedEOF
		}
		if err == nil && !s.method.IsStreamingClient() {
			// The server notices a client that leaves only once the body is read to its end.
			_, err = io.Copy(io.Discard, body)
		}
		if err != nil {
			return bodyError(err)
		}
		return decode(data, message.(proto.Message))
	})
}

// SendHeader sends nothing yet: the CLI sees an error only in the headers, so they wait for the first message.
func (s *webStream) SendHeader(header metadata.MD) error { return s.SetHeader(header) }

func (s *webStream) start() {
	if s.started {
		return
	}
	s.started = true
	s.w.Header().Set("Content-Type", webContentType)
	for name, values := range s.header {
		s.w.Header()[http.CanonicalHeaderKey(name)] = values
	}
}

func (s *webStream) SendMsg(message any) error {
	data, err := proto.Marshal(message.(proto.Message))
	if err != nil {
		return status.Errorf(codes.Internal, "encode the reply: %v", err)
	}
	s.start()
	return s.flush(frame(0, len(data)), data)
}

func frame(flags byte, length int) []byte {
	return binary.BigEndian.AppendUint32([]byte{flags}, uint32(length))
}

func (s *webStream) finish(err error) {
	code, text := strconv.Itoa(int(status.Code(err))), percentEncode(status.Convert(err).Message())
	if err != nil && !s.started {
		s.start()
		s.w.Header().Set("Grpc-Status", code)
		s.w.Header().Set("Grpc-Message", text)
		return
	}
	s.start()
	trailer := "grpc-status: " + code + "\r\n"
	if err != nil {
		trailer += "grpc-message: " + text + "\r\n"
	}
	_ = s.flush(frame(trailerFrame, len(trailer)), []byte(trailer))
}

// percentEncode is gRPC's encoding of a message in a header.
func percentEncode(text string) string {
	var encoded strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '%' {
			fmt.Fprintf(&encoded, "%%%02X", c)
		} else {
			encoded.WriteByte(c)
		}
	}
	return encoded.String()
}
