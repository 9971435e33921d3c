package apiserver

import (
	"context"

	"github.com/kedge-cd/kedge/internal/dex"
	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/session"
	"github.com/kedge-cd/kedge/internal/sso"
	"github.com/kedge-cd/kedge/pkg/api/accountpb"
	"github.com/kedge-cd/kedge/pkg/api/clusterpb"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/sessionpb"
	"github.com/kedge-cd/kedge/services/apiserver/internal/signin"
	"github.com/kedge-cd/kedge/services/apiserver/internal/site"
)

// registerSignIn gives the guard its sessions and policy, and adds what signs users in.
func (s *server) registerSignIn(ctx context.Context) (err error) {
	b := s.backend
	if s.guard.Policy, err = rbac.Watch(ctx, b.Kube, b.Namespace, b.Project); err != nil {
		return err
	}
	toDex := dex.NewTransport(s.config.DexServer, b.Trust)
	provider := sso.Start(ctx, sso.Options{Settings: b.Settings, Secrets: b.Kube.CoreV1().Secrets(b.Namespace), Dex: toDex})
	s.guard.Sessions, err = session.Start(ctx, session.Options{Client: b.Kube, Namespace: b.Namespace, Settings: b.Settings, Projects: b.Project, Provider: provider})
	if err != nil {
		return err
	}
	sessionpb.RegisterSessionServiceServer(s.port, signin.NewSessions(s.guard, b.Metrics))
	accountpb.RegisterAccountServiceServer(s.port, &signin.Accounts{Auth: s.guard.Sessions, Namespace: b.Namespace})
	kedgepb.RegisterLocalAccountServiceServer(s.port, &signin.Declarations{Auth: s.guard.Sessions, Editor: b.Editor()})
	clusterpb.RegisterSettingsServiceServer(s.port, &site.Service{Backend: b, Auth: s.guard.Sessions, SSO: provider})
	(&signin.Browser{Guard: s.guard, SSO: provider, Port: s.port, Settings: b.Settings, Dex: toDex}).Register()
	return nil
}
