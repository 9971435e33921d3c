// Package repositories serves repositories and credential templates, which are Secrets (API-33).
package repositories

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"

	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/internal/source/memo"
	"github.com/kedge-cd/kedge/pkg/api/repositorypb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/backend"
	"github.com/kedge-cd/kedge/services/apiserver/internal/probe"
)

// Service is the RepositoryService.
type Service struct {
	repositorypb.UnimplementedRepositoryServiceServer
	*backend.Backend
	browser repov1.BrowseServiceClient
	probes  *probe.Cache[struct{}]
}

// New returns a Service.
func New(b *backend.Backend) *Service {
	return &Service{Backend: b, browser: repov1.NewBrowseServiceClient(b.RepoServer), probes: probe.NewCache[struct{}]()}
}

func invalidf(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}

func objectOf(secret *corev1.Secret) string {
	return rbac.ScopedObject(word(secret, "project"), word(secret, "url"))
}

// exactly finds the Secret of an address in one project, or in none.
func exactly(secrets []*corev1.Secret, url, project string) *corev1.Secret {
	for _, secret := range secrets {
		if word(secret, "project") == project && registers(secret, url) {
			return secret
		}
	}
	return nil
}

// visible finds a repository among those that the caller may get. Without a project, the only one will do.
func visible(ctx context.Context, secrets []*corev1.Secret, req *repositorypb.RepoQuery) (*corev1.Secret, error) {
	mayGet := access.FilterFor(ctx, rbac.Repositories, rbac.Get)
	secrets = slices.DeleteFunc(slices.Clone(secrets), func(s *corev1.Secret) bool { return !registers(s, req.GetRepo()) || !mayGet(objectOf(s)) })
	switch found := exactly(secrets, req.GetRepo(), req.GetAppProject()); {
	case found != nil:
		return found, access.Check(ctx, objectOf(found))
	case len(secrets) == 0:
		return nil, access.ErrDenied
	case req.GetAppProject() != "":
		return nil, status.Errorf(codes.NotFound, "repository not found for url %q and project %q", shown(req.GetRepo()), req.GetAppProject())
	case len(secrets) > 1:
		return nil, invalidf("%d projects have the repository %s: name one", len(secrets), shown(req.GetRepo()))
	}
	return secrets[0], access.Check(ctx, objectOf(secrets[0]))
}

func (s *Service) attempt(repo *repov1.Repository) func(context.Context) (struct{}, error) {
	return func(ctx context.Context) (struct{}, error) {
		if _, err := s.browser.CheckAccess(ctx, &repov1.CheckAccessRequest{Repository: repo}); err != nil {
			return struct{}{}, errors.New(status.Convert(err).Message())
		}
		return struct{}{}, nil
	}
}

// try connects as if a Secret were stored.
func (s *Service) try(ctx context.Context, secret *corev1.Secret) error {
	if err := probe.Run(ctx, s.attempt(s.Settings().Try(secret))).Err; err != nil {
		return status.Errorf(codes.FailedPrecondition, "error testing repository connectivity: %v", err)
	}
	return nil
}

// describe gives repositories with the state of their connections.
func (s *Service) describe(ctx context.Context, current *settings.Snapshot, secrets []*corev1.Secret, anew bool) []*v1alpha1pb.Repository {
	probes := make([]*probe.Probe[struct{}], len(secrets))
	for i, secret := range secrets {
		repo := current.Try(secret)
		probes[i] = s.probes.Start(memo.KeyOf(repo), anew, s.attempt(repo))
	}
	ctx, cancel := context.WithTimeout(ctx, probe.Patience)
	defer cancel()
	described := make([]*v1alpha1pb.Repository, len(secrets))
	for i, secret := range secrets {
		described[i] = summary(current, secret)
		described[i].ConnectionState = probes[i].Wait(ctx).State(s.Secrets())
	}
	return described
}

// registered returns the Secrets that register a repository, by project and address.
func registered(current *settings.Snapshot) []*corev1.Secret {
	secrets := slices.DeleteFunc(current.Secrets(settings.RepositorySecret), func(s *corev1.Secret) bool { return word(s, "url") == "" })
	slices.SortStableFunc(secrets, func(a, b *corev1.Secret) int {
		return cmp.Or(strings.Compare(word(a, "project"), word(b, "project")), strings.Compare(word(a, "url"), word(b, "url")))
	})
	return secrets
}

// OfProject describes the repositories that are scoped to a project.
func OfProject(current *settings.Snapshot, project string) (found []*v1alpha1pb.Repository) {
	for _, secret := range registered(current) {
		if word(secret, "project") == project {
			found = append(found, summary(current, secret))
		}
	}
	return found
}

func (s *Service) ListRepositories(ctx context.Context, req *repositorypb.RepoQuery) (*v1alpha1pb.RepositoryList, error) {
	current, allowed := s.Settings(), access.Filter(ctx)
	secrets := slices.DeleteFunc(registered(current), func(secret *corev1.Secret) bool { return !allowed(objectOf(secret)) })
	return &v1alpha1pb.RepositoryList{Items: s.describe(ctx, current, secrets, req.GetForceRefresh())}, nil
}

func (s *Service) Get(ctx context.Context, req *repositorypb.RepoQuery) (*v1alpha1pb.Repository, error) {
	current := s.Settings()
	secret, err := visible(ctx, registered(current), req)
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, current, []*corev1.Secret{secret}, req.GetForceRefresh())[0], nil
}

// admit checks the permission for what a request would store, and that it can be stored.
func (k kind) admit(ctx context.Context, current *settings.Snapshot, message proto.Message) (*corev1.Secret, error) {
	secret := k.write(message, &corev1.Secret{})
	if err := access.Check(ctx, objectOf(secret)); err != nil {
		return nil, err
	}
	return secret, k.check(ctx, current, secret)
}

func (k kind) check(ctx context.Context, current *settings.Snapshot, secret *corev1.Secret) error {
	if word(secret, "url") == "" {
		return invalidf("the %s must have a URL", k.noun)
	}
	if fault := noSettings.Try(secret).GetError(); fault != "" {
		return invalidf("%s", strings.Replace(fault, " of the Secret "+secret.Name, "", 1))
	}
	if kind := strings.ToLower(word(secret, "type")); !slices.Contains([]string{"", "git", "helm", "oci"}, kind) {
		return invalidf("a repository's type is git, helm or oci, not %q", kind)
	}
	return checkLending(ctx, current, secret)
}

// save stores a message that admit has passed. replace decides on one that differs from what is stored.
func (k kind) save(ctx context.Context, b *backend.Backend, message proto.Message, replace func(differing []string) error) error {
	wanted := k.write(message, &corev1.Secret{})
	url, project := word(wanted, "url"), word(wanted, "project")
	err := b.Editor().SaveSecret(ctx, k.secretType, func(secrets []*corev1.Secret) (*corev1.Secret, error) {
		secret := exactly(secrets, url, project)
		if secret == nil {
			return k.write(message, k.newSecret(url, project)), nil
		}
		// Two spellings of an address are one repository, but two objects to a policy.
		if err := access.Check(ctx, objectOf(secret)); err != nil {
			return nil, err
		}
		differing := k.differences(secret, message)
		if len(differing) == 0 {
			return nil, nil
		}
		// Policies and Applications know the stored spelling, and the request's may lack its password.
		stored := secret.Data["url"]
		if own := word(secret, "url"); own != url && own != shown(own) && rerouted(noSettings.Try(wanted), noSettings.Try(secret)) {
			if err := mayReroute(ctx, url, "the password in a stored URL"); err != nil {
				return nil, err
			}
		}
		k.write(message, secret).Data["url"] = stored
		return secret, replace(differing)
	})
	if errors.Is(err, settings.ErrNameTaken) {
		return invalidf("%v", err)
	}
	return err
}

func (k kind) refuse(differing []string) error {
	return invalidf("existing %s spec is different; use upsert flag to force update; it differs in %s", k.noun, strings.Join(differing, ", "))
}

func always([]string) error { return nil }

func brief(repo *v1alpha1pb.Repository) *v1alpha1pb.Repository {
	return &v1alpha1pb.Repository{Repo: new(shown(repo.GetRepo())), Type: repo.Type, Name: repo.Name}
}

func (s *Service) CreateRepository(ctx context.Context, req *repositorypb.RepoCreateRequest) (*v1alpha1pb.Repository, error) {
	secret, err := repositoryKind.admit(ctx, s.Settings(), req.GetRepo())
	// As in Argo CD, a project's repository may be registered before it can be reached.
	if err == nil && req.GetRepo().GetProject() == "" {
		err = s.try(ctx, secret)
	}
	if err != nil {
		return nil, err
	}
	replace := repositoryKind.refuse
	if req.GetUpsert() {
		replace = always
	}
	return brief(req.GetRepo()), repositoryKind.save(ctx, s.Backend, req.GetRepo(), replace)
}

func (s *Service) UpdateRepository(ctx context.Context, req *repositorypb.RepoUpdateRequest) (*v1alpha1pb.Repository, error) {
	if _, err := repositoryKind.admit(ctx, s.Settings(), req.GetRepo()); err != nil {
		return nil, err
	}
	// A project's new Secret takes the place of the shared one.
	secrets, url := registered(s.Settings()), req.GetRepo().GetRepo()
	if used := cmp.Or(exactly(secrets, url, req.GetRepo().GetProject()), exactly(secrets, url, "")); used != nil {
		if err := access.Check(ctx, objectOf(used)); err != nil {
			return nil, err
		}
	}
	return brief(req.GetRepo()), repositoryKind.save(ctx, s.Backend, req.GetRepo(), always)
}

func (s *Service) DeleteRepository(ctx context.Context, req *repositorypb.RepoQuery) (*repositorypb.RepoResponse, error) {
	return &repositorypb.RepoResponse{}, s.Editor().RemoveSecret(ctx, settings.RepositorySecret, func(secrets []*corev1.Secret) (*corev1.Secret, error) {
		return visible(ctx, secrets, req)
	})
}

func (s *Service) ValidateAccess(ctx context.Context, req *repositorypb.RepoAccessQuery) (*repositorypb.RepoResponse, error) {
	secret, err := queryKind.admit(ctx, s.Settings(), req)
	if err == nil {
		err = s.try(ctx, secret)
	}
	return &repositorypb.RepoResponse{}, err
}

// These are the older names.

func (s *Service) List(ctx context.Context, req *repositorypb.RepoQuery) (*v1alpha1pb.RepositoryList, error) {
	return s.ListRepositories(ctx, req)
}

func (s *Service) Create(ctx context.Context, req *repositorypb.RepoCreateRequest) (*v1alpha1pb.Repository, error) {
	return s.CreateRepository(ctx, req)
}

func (s *Service) Update(ctx context.Context, req *repositorypb.RepoUpdateRequest) (*v1alpha1pb.Repository, error) {
	return s.UpdateRepository(ctx, req)
}

func (s *Service) Delete(ctx context.Context, req *repositorypb.RepoQuery) (*repositorypb.RepoResponse, error) {
	return s.DeleteRepository(ctx, req)
}
