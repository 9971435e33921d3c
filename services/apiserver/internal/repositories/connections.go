package repositories

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	corev1 "k8s.io/api/core/v1"

	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
)

// Connections is kedge.v1's ConnectionService.
type Connections struct {
	kedgepb.UnimplementedConnectionServiceServer
	service *Service
}

// Connections returns the calls that edit a part of a repository or a template.
func (s *Service) Connections() *Connections { return &Connections{service: s} }

// kindOf reads a template as a Repository, without the fields that only a repository has.
func kindOf(template bool) kind {
	if !template {
		return repositoryKind
	}
	k := templateKind
	k.keys = maps.Clone(k.keys)
	shared := (&v1alpha1pb.RepoCreds{}).ProtoReflect().Descriptor().Fields()
	for _, field := range templateKind.fields(&v1alpha1pb.Repository{}) {
		if shared.ByName(field.Name()) == nil {
			k.keys[field.Name()] = ""
		}
	}
	k.keys["repo"] = "url"
	return k
}

// editable finds the Secret of an address, for someone who may update it.
func (k kind) editable(ctx context.Context, secrets []*corev1.Secret, url, project string) (*corev1.Secret, error) {
	if err := access.Require(ctx, rbac.Repositories, rbac.Update, rbac.ScopedObject(project, url)); err != nil {
		return nil, err
	}
	secret := exactly(secrets, url, project)
	if secret == nil {
		return nil, status.Errorf(codes.NotFound, "%s '%s' not found", k.noun, shown(url))
	}
	return secret, access.Require(ctx, rbac.Repositories, rbac.Update, objectOf(secret))
}

// patched gives a copy of a stored Secret, with the named fields of given.
func (s *Service) patched(ctx context.Context, k kind, secrets []*corev1.Secret, given *v1alpha1pb.Repository, names []string) (*corev1.Secret, error) {
	stored, err := k.editable(ctx, secrets, given.GetRepo(), given.GetProject())
	if err != nil {
		return nil, err
	}
	keys := map[string]string{}
	for key, field := range k.fields(given) {
		keys[string(field.Name())] = key
	}
	secret, wanted := stored.DeepCopy(), k.write(given, &corev1.Secret{})
	for _, name := range names {
		key := keys[name]
		if key == "" || key == "url" || key == "project" {
			return nil, invalidf("%.64q is no field of the %s that can be changed", name, k.noun)
		}
		// Either spelling works in either kind of Secret, so the other must not outlive a change.
		delete(secret.Data, name)
		delete(secret.Data, templateKind.keys[protoreflect.Name(name)])
		if value, set := wanted.Data[key]; set {
			secret.Data[key] = value
		}
	}
	keepsCredential := word(stored, "url") != shown(word(stored, "url"))
	for name, key := range keys {
		keepsCredential = keepsCredential || withheld(key) && word(stored, key) != "" && !slices.Contains(names, name)
	}
	if keepsCredential && rerouted(noSettings.Try(secret), noSettings.Try(stored)) {
		if err := mayReroute(ctx, word(stored, "url"), "stored credentials"); err != nil {
			return nil, err
		}
	}
	return secret, k.check(ctx, s.Settings(), secret)
}

// withheld covers the user name too, which some hosts take a token as.
func withheld(key string) bool { return redact.IsCredential(key) || key == "username" }

func (c *Connections) GetConnection(ctx context.Context, req *kedgepb.GetConnectionRequest) (*kedgepb.GetConnectionResponse, error) {
	k := kindOf(req.GetTemplate())
	secret, err := k.editable(ctx, c.service.Settings().Secrets(k.secretType), req.GetRepo(), req.GetProject())
	if err != nil {
		return nil, err
	}
	repo, reply := &v1alpha1pb.Repository{}, &kedgepb.GetConnectionResponse{}
	k.read(secret, repo)
	for key, field := range k.fields(repo) {
		// The list of templates shows their user names.
		if withheld(key) && repo.ProtoReflect().Has(field) && (key != "username" || !req.GetTemplate()) {
			repo.ProtoReflect().Clear(field)
			reply.Hidden = append(reply.Hidden, string(field.Name()))
		}
	}
	repo.Repo, repo.Proxy = new(shown(word(secret, "url"))), new(shown(word(secret, "proxy")))
	repo.Type = new(cmp.Or(noSettings.Try(secret).GetType(), "git"))
	reply.Repository = repo
	return reply, nil
}

func (c *Connections) UpdateConnection(ctx context.Context, req *kedgepb.UpdateConnectionRequest) (*kedgepb.UpdateConnectionResponse, error) {
	k := kindOf(req.GetTemplate())
	return &kedgepb.UpdateConnectionResponse{}, c.service.Editor().SaveSecret(ctx, k.secretType, func(secrets []*corev1.Secret) (*corev1.Secret, error) {
		return c.service.patched(ctx, k, secrets, req.GetRepository(), req.GetUpdatedFields())
	})
}

func (c *Connections) TestConnection(ctx context.Context, req *kedgepb.TestConnectionRequest) (_ *kedgepb.TestConnectionResponse, err error) {
	var secret *corev1.Secret
	if current := c.service.Settings(); req.GetStored() {
		secret, err = c.service.patched(ctx, repositoryKind, registered(current), req.GetRepository(), req.GetUpdatedFields())
	} else {
		secret, err = repositoryKind.admit(ctx, current, req.GetRepository())
	}
	if err == nil {
		err = c.service.try(ctx, secret)
	}
	return &kedgepb.TestConnectionResponse{}, err
}
