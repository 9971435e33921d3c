package apiserver

import (
	"context"
	"net/http"

	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/versionpb"
	appservice "github.com/kedge-cd/kedge/services/apiserver/internal/applications"
	"github.com/kedge-cd/kedge/services/apiserver/internal/dashboard"
	"github.com/kedge-cd/kedge/services/apiserver/internal/decisions"
	"github.com/kedge-cd/kedge/services/apiserver/internal/version"
)

// register adds every service and route to the port. What it starts ends with ctx.
func (s *server) register(ctx context.Context) (err error) {
	versionpb.RegisterVersionServiceServer(s.port, version.Service{})

	if err := s.registerSignIn(ctx); err != nil {
		return err
	}

	// Applications.
	apps := appservice.New(ctx, s.backend)
	applicationpb.RegisterApplicationServiceServer(s.port, apps)
	kedgepb.RegisterApplicationServiceServer(s.port, apps.Extensions())
	kedgepb.RegisterPolicyServiceServer(s.port, decisions.Service{Policy: s.guard.Policy, Backend: s.backend, Inherits: apps.Inherits})
	s.port.Handle("GET /terminal", apps.Terminal(s.guard, s.port))
	s.port.Handle("GET /api/badge", http.HandlerFunc(apps.ServeBadge))

	s.port.Handle("/", dashboard.Handler(s.site))

	return s.registerConfiguration()
}

func (s *server) site() dashboard.Site {
	site := dashboard.Site{Path: s.port.CookiePath()}
	if s.guard.Sessions.AllowsAnonymous() {
		site.AnonymousNamespace = s.config.Namespace
	}
	return site
}

func postOnly(handler http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /", handler)
	return mux
}
