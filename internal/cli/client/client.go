// Package client connects the command line to the API server, and keeps its token fresh.
package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/kedge-cd/kedge/internal/cli/contexts"
	"github.com/kedge-cd/kedge/internal/render/manifest"
	"github.com/kedge-cd/kedge/pkg/api/versionpb"
)

// probeTimeout bounds the first call on each transport.
const probeTimeout = 10 * time.Second

// Client connects when it is first used. It is for one goroutine.
type Client struct {
	Options *Options
	// Warn hears of faults that do not fail a command.
	Warn func(error)

	// chosen.User has no name if its token was given, and is not stored.
	chosen  *contexts.Context
	tls     *tls.Config
	headers http.Header
	http    *http.Client
	native  *grpc.ClientConn
	conn    grpc.ClientConnInterface
}

// For returns a client of another context, or of one that is about to be stored.
func (c *Client) For(chosen contexts.Context) (*Client, error) {
	other := &Client{Options: c.Options, Warn: c.Warn}
	return other, other.use(chosen)
}

// Chosen gives the server and the user, as they are after the flags, a refresh, and a change of transport.
func (c *Client) Chosen() (contexts.Context, error) {
	if c.chosen == nil {
		chosen, token, err := c.Options.choose()
		if token != "" {
			chosen.User = contexts.User{Token: token}
		}
		if err == nil {
			err = c.use(chosen)
		}
		if err != nil {
			return chosen, err
		}
	}
	return *c.chosen, nil
}

func (c *Client) use(chosen contexts.Context) (err error) {
	if err := c.Options.apply(&chosen.Server); err != nil {
		return err
	}
	if c.headers, err = c.Options.headers(); err != nil {
		return err
	}
	if c.tls, err = tlsConfig(chosen.Server); err != nil {
		return err
	}
	if strings.ContainsFunc(chosen.User.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("the token has a space or a character that no token has: copy it again")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = c.tls.Clone()
	// A redirect would take the token along.
	c.http = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	c.chosen = &chosen
	return nil
}

func tlsConfig(server contexts.Server) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: server.Insecure}
	if len(server.Authority) > 0 {
		var err error
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			return nil, err
		}
		if !config.RootCAs.AppendCertsFromPEM(manifest.Text(server.Authority)) {
			return nil, errors.New("--server-crt holds no PEM certificate")
		}
	}
	if len(server.Cert)+len(server.Key) > 0 {
		pair, err := tls.X509KeyPair(manifest.Text(server.Cert), manifest.Text(server.Key))
		if err != nil {
			return nil, fmt.Errorf("--client-crt and --client-crt-key are no pair: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// Base is the address that all but gRPC is served under. It needs a server to be chosen.
func (c *Client) Base() *url.URL {
	base := &url.URL{Scheme: "https", Host: c.chosen.Server.Address, Path: "/" + c.chosen.Server.RootPath}
	if c.chosen.Server.PlainText {
		base.Scheme = "http"
	}
	return base
}

// Connect finds a transport that reaches the server.
func (c *Client) Connect(ctx context.Context) error {
	if _, err := c.Chosen(); err != nil || c.conn != nil {
		return err
	}
	retries, _ := strconv.Atoi(c.Options.text("http-retry-max"))
	for {
		err := c.dial(ctx)
		if err == nil {
			return nil
		}
		if retries--; retries < 0 || !Pause(ctx, time.Second) {
			return fmt.Errorf("cannot reach %s: %s", c.chosen.Server.Address, c.advise(status.Convert(err).Message()))
		}
	}
}

// dial falls back to grpc-web, since many proxies pass no HTTP/2.
func (c *Client) dial(ctx context.Context) error {
	server := &c.chosen.Server
	if !server.Web && server.RootPath == "" {
		address, security := server.Address, credentials.NewTLS(c.tls)
		if server.PlainText {
			security = insecure.NewCredentials()
		}
		if base := c.Base(); base.Port() == "" {
			address = net.JoinHostPort(base.Hostname(), map[string]string{"http": "80", "https": "443"}[base.Scheme])
		}
		native, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(security), grpc.WithUserAgent(userAgent),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
		if err != nil {
			return err
		}
		if c.probe(ctx, native) == nil {
			c.conn, c.native = native, native
			return nil
		}
		_ = native.Close()
	}
	web := &webConn{http: c.http, base: c.Base()}
	if err := c.probe(ctx, web); err != nil {
		return err
	}
	c.conn, server.Web = web, true
	return nil
}

func (c *Client) probe(ctx context.Context, conn grpc.ClientConnInterface) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err := versionpb.NewVersionServiceClient(conn).Version(c.outgoing(ctx, ""), &emptypb.Empty{})
	return err
}

func (c *Client) advise(problem string) string {
	switch {
	case strings.Contains(problem, "x509:"):
		return problem + "; trust its certificate with --server-crt FILE, or skip the check with --insecure"
	case strings.Contains(problem, "HTTP response to HTTPS client"):
		return "it does not speak TLS; if that is meant, add --plaintext"
	case c.chosen.Server.PlainText && (strings.Contains(problem, "HTTP 30") || strings.Contains(problem, "HTTP 400")):
		return problem + "; it may want TLS: leave out --plaintext"
	case strings.Contains(problem, "HTTP 404"):
		return problem + "; if it is served under a path, give --grpc-web-root-path"
	}
	return problem
}

// Close ends the connections.
func (c *Client) Close() {
	if c.native != nil {
		_ = c.native.Close()
	}
	if c.http != nil {
		c.http.CloseIdleConnections()
	}
}

func (c *Client) outgoing(ctx context.Context, token string) context.Context {
	pairs := metadata.MD{}
	for name, values := range c.headers {
		pairs.Append(name, values...)
	}
	if token != "" {
		pairs.Set("token", token)
	}
	return metadata.NewOutgoingContext(ctx, pairs)
}

// Invoke makes a Client a connection for the generated clients.
func (c *Client) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	token, err := c.Token(ctx)
	if err != nil {
		return err
	}
	var header metadata.MD
	err = c.conn.Invoke(c.outgoing(ctx, token), method, request, reply, append(options, grpc.Header(&header))...)
	if renewed := header.Get("renew-token"); len(renewed) > 0 {
		c.renew(ctx, renewed[0])
	}
	return c.explain(err)
}

func (c *Client) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	token, err := c.Token(ctx)
	if err != nil {
		return nil, err
	}
	opened, err := c.conn.NewStream(c.outgoing(ctx, token), desc, method, options...)
	if err != nil {
		return nil, c.explain(err)
	}
	return stream{opened, c}, nil
}

type stream struct {
	grpc.ClientStream
	client *Client
}

func (s stream) RecvMsg(message any) error { return s.client.explain(s.ClientStream.RecvMsg(message)) }

// refusedError is an answer of the server, worded for a person. It keeps the code's name, which scripts look for.
type refusedError struct {
	status *status.Status
	advice string
}

func (e *refusedError) Error() string {
	return fmt.Sprintf("%s (%s)%s", e.status.Message(), e.status.Code(), e.advice)
}

func (e *refusedError) GRPCStatus() *status.Status { return e.status }

func (c *Client) explain(err error) error {
	answer, ok := status.FromError(err)
	if err == nil || !ok {
		return err
	}
	refused := &refusedError{status: answer}
	if answer.Code() == codes.Unauthenticated && c.chosen.User.Name != "" {
		refused.advice = "; sign in again with kedge relogin"
	}
	return refused
}

// Pause reports false if the context ends first.
func Pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
