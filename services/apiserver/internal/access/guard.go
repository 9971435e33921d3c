package access

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/session"
)

// idleCheck ends a stream that has lost its rights and has nothing to send.
const idleCheck = time.Second

// Guard runs calls.
type Guard struct {
	Sessions *session.Authenticator
	Policy   *rbac.Enforcer
	// Secrets lists the stored credentials, which no error or log may quote.
	Secrets func() []string
	// Frozen, if set, says why nothing may be changed now, or is nil.
	Frozen func(context.Context) error
	Log    *slog.Logger
}

// Intercept runs one call of any transport. To it, a unary call is a stream of one message each way.
// The caller is known before a request is decoded.
func (g *Guard) Intercept(_ any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	s := &guarded{ServerStream: stream, guard: g, streaming: info.IsServerStream}
	err := g.run(stream.Context(), info.FullMethod, info.IsServerStream, s, func(ctx context.Context) error {
		if s.caller != nil && s.caller.Renewed != "" {
			if err := stream.SetHeader(metadata.Pairs(RenewHeader, s.caller.Renewed)); err != nil {
				return err
			}
		}
		s.ctx = ctx
		return handler(nil, s)
	})
	if err != nil || s.streaming {
		return err
	}
	// Only now, so that the audit log has a change before its author hears of it, and even if they have gone.
	return stream.SendMsg(s.reply)
}

// Serve runs what is no RPC, such as a terminal, under its row of the table. ctx needs the request's headers as
// incoming metadata. The context that work gets ends when the caller loses a permission that it required.
func (g *Guard) Serve(ctx context.Context, row string, work func(context.Context) error) error {
	return g.run(ctx, row, true, &guarded{guard: g}, work)
}

func (g *Guard) run(ctx context.Context, method string, lasting bool, s *guarded, work func(context.Context) error) (err error) {
	rule, declared := Table[method]
	headers, _ := metadata.FromIncomingContext(ctx)
	s.call = &call{method: method, rule: rule, token: Token(headers), policy: g.Policy}
	defer func() {
		if fault := recover(); fault != nil {
			g.Log.Error("a call failed", "method", method, "panic", redact.Text(fmt.Sprint(fault), s.secrets()...), "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "internal error: the server's log has the cause")
		}
		g.audit(ctx, s, err)
		err = s.explain(err)
	}()
	if !declared {
		return status.Errorf(codes.Internal, "%s has no row in the permission table", method)
	}
	if s.caller, err = g.authenticate(ctx, s.token); err != nil && rule.Level != Public {
		return err
	}
	if rule.Level == Unbuilt {
		return status.Error(codes.Unimplemented, "Kedge has no source hydrator, and so no write repositories")
	}
	if rule.Changes && rule.Level != Public && g.Frozen != nil {
		if err := g.Frozen(ctx); err != nil {
			return status.Error(codes.FailedPrecondition, err.Error())
		}
	}
	ctx, end := context.WithCancelCause(context.WithValue(ctx, callKey{}, s.call))
	defer end(nil)
	if lasting && rule.Level != Public {
		go s.watch(ctx, end)
	}
	err = work(ctx)
	if cause := context.Cause(ctx); cause != nil && status.Code(cause) != codes.Unknown {
		return cause
	}
	return err
}

// guarded is the stream that a handler sees.
type guarded struct {
	grpc.ServerStream
	*call
	guard     *Guard
	ctx       context.Context
	streaming bool
	// request is the first message, and reply the only one of a call that is not streaming.
	request, reply proto.Message
}

func (s *guarded) Context() context.Context { return s.ctx }

func (s *guarded) RecvMsg(message any) error {
	err := s.ServerStream.RecvMsg(message)
	if err == nil && s.request == nil {
		s.request = message.(proto.Message)
	}
	return err
}

func (s *guarded) SendMsg(message any) error {
	s.mu.Lock()
	asked := s.asked
	s.mu.Unlock()
	if s.rule.Level == Permitted && !asked {
		return status.Errorf(codes.Internal, "%s checked no permission", s.method)
	}
	reply := redact.Reply(message.(proto.Message))
	if !s.streaming {
		s.reply = reply
		return nil
	}
	if s.rule.Level != Public {
		if err := s.checkAgain(); err != nil {
			return err
		}
	}
	return s.ServerStream.SendMsg(reply)
}

func (g *Guard) authenticate(ctx context.Context, token string) (*session.Caller, error) {
	caller, err := g.Sessions.Authenticate(ctx, token)
	switch {
	case err == nil:
		return caller, nil
	case status.Code(err) == codes.Unauthenticated && g.Sessions.AllowsAnonymous():
		return &session.Caller{}, nil
	}
	return nil, err
}

func (s *guarded) checkAgain() error {
	if s.caller.SignedIn() {
		if err := s.guard.Sessions.Recheck(s.caller); err != nil {
			return err
		}
	} else if !s.guard.Sessions.AllowsAnonymous() {
		return session.ErrNoSession
	}
	s.mu.Lock()
	granted := slices.Clone(s.granted)
	s.mu.Unlock()
	for _, p := range granted {
		if !s.policy.Allowed(s.caller.User, p.resource, p.action, p.object) {
			return ErrDenied
		}
	}
	return nil
}

func (s *guarded) watch(ctx context.Context, end context.CancelCauseFunc) {
	for ctx.Err() == nil {
		changed := s.policy.Changed()
		if err := s.checkAgain(); err != nil {
			end(err)
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(idleCheck):
		}
	}
}
