// Package decisions tells which line of the policy allows or denies a request.
package decisions

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/backend"
)

// Service is kedge.v1's PolicyService.
type Service struct {
	kedgepb.UnimplementedPolicyServiceServer
	Policy  *rbac.Enforcer
	Backend *backend.Backend
	// Inherits reports whether plain update and delete cover an Application's objects.
	Inherits func() bool
}

func (s Service) Decide(ctx context.Context, request *kedgepb.DecideRequest) (*kedgepb.DecideResponse, error) {
	user, other := access.CallerOf(ctx).User, request.GetSubject() != "" || len(request.GetGroups()) > 0
	if other {
		// Asking about anybody reads the whole policy, a line at a time.
		if err := access.Check(ctx, "*"); err != nil {
			return nil, err
		}
		// Projects' roles do not apply to nobody.
		user = s.Policy.Suppose(cmp.Or(request.GetSubject(), "(a member)"), request.GetGroups())
	}
	if !slices.Contains(rbac.AllResources, request.GetResource()) {
		return nil, status.Errorf(codes.InvalidArgument, "resource is %q: use one of %s", request.GetResource(), strings.Join(rbac.AllResources, ", "))
	}
	action, _, _ := strings.Cut(request.GetAction(), "/")
	if !slices.Contains(rbac.AllActions, action) {
		return nil, status.Errorf(codes.InvalidArgument, "action is %q: use one of %s", request.GetAction(), strings.Join(rbac.AllActions, ", "))
	}
	if request.GetAnyObject() {
		if other {
			return nil, status.Error(codes.InvalidArgument, "anyObject asks about the caller: leave out subject and groups")
		}
		projects, _, err := s.Backend.Projects.List()
		return &kedgepb.DecideResponse{Allowed: s.Policy.AllowedSome(user, request.GetResource(), request.GetAction(), projects)}, err
	}
	decision := s.Policy.Decide(user, request.GetResource(), request.GetAction(), request.GetObject())
	if !decision.Allowed && request.GetResource() == rbac.Applications && (action == rbac.Update || action == rbac.Delete) && s.Inherits() {
		if plain := s.Policy.Decide(user, rbac.Applications, action, request.GetObject()); plain.Allowed {
			decision = plain
		}
	}
	response := &kedgepb.DecideResponse{Allowed: decision.Allowed}
	if line := decision.Line; line != nil {
		project, _, _ := strings.Cut(request.GetObject(), "/")
		if other && strings.HasPrefix(line.Source, "project ") {
			if err := access.Require(ctx, rbac.Projects, rbac.Get, project); err != nil {
				return nil, err
			}
		}
		response.Subject, response.Line, response.Source, response.LineNumber = decision.Subject, line.Text, line.Source, int32(line.Number)
	}
	return response, nil
}
