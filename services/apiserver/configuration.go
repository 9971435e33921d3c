package apiserver

import (
	"github.com/kedge-cd/kedge/pkg/api/applicationsetpb"
	"github.com/kedge-cd/kedge/pkg/api/certificatepb"
	"github.com/kedge-cd/kedge/pkg/api/clusterpb"
	"github.com/kedge-cd/kedge/pkg/api/gpgkeypb"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/notificationpb"
	"github.com/kedge-cd/kedge/pkg/api/projectpb"
	"github.com/kedge-cd/kedge/pkg/api/repocredspb"
	"github.com/kedge-cd/kedge/pkg/api/repositorypb"
	"github.com/kedge-cd/kedge/services/apiserver/internal/appsets"
	"github.com/kedge-cd/kedge/services/apiserver/internal/certificates"
	"github.com/kedge-cd/kedge/services/apiserver/internal/destinations"
	"github.com/kedge-cd/kedge/services/apiserver/internal/gpgkeys"
	"github.com/kedge-cd/kedge/services/apiserver/internal/notifications"
	"github.com/kedge-cd/kedge/services/apiserver/internal/projects"
	"github.com/kedge-cd/kedge/services/apiserver/internal/repositories"
)

// registerConfiguration adds the services of projects, repositories, clusters, keys and sets. It must follow registerSignIn.
func (s *server) registerConfiguration() error {
	b := s.backend
	sets, err := appsets.New(b)
	if err != nil {
		return err
	}
	applicationsetpb.RegisterApplicationSetServiceServer(s.port, sets)
	kedgepb.RegisterApplicationSetServiceServer(s.port, sets.Extensions())
	projectpb.RegisterProjectServiceServer(s.port, &projects.Service{Backend: b, Sessions: s.guard.Sessions, Policy: s.guard.Policy})
	repos := repositories.New(b)
	repositorypb.RegisterRepositoryServiceServer(s.port, repos)
	kedgepb.RegisterConnectionServiceServer(s.port, repos.Connections())
	repocredspb.RegisterRepoCredsServiceServer(s.port, &repositories.Templates{Backend: b})
	clusterpb.RegisterClusterServiceServer(s.port, destinations.New(b))
	certificatepb.RegisterCertificateServiceServer(s.port, &certificates.Service{Backend: b})
	gpgkeypb.RegisterGPGKeyServiceServer(s.port, &gpgkeys.Service{Backend: b})
	notificationpb.RegisterNotificationServiceServer(s.port, &notifications.Service{Backend: b})
	return nil
}
