package oci

import (
	"context"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source/memo"
)

// visit calls do with the repository of that name, and counts a request of that kind.
func (c *Client) visit(ctx context.Context, repo *repov1.Repository, kind, name string, do func(context.Context, *remote.Repository) error) error {
	ctx, cancel := context.WithTimeout(ctx, memo.LoadTimeout)
	defer cancel()
	repository, err := c.open(repo, name)
	if err == nil {
		err = c.requests.Measure(ctx, repo.GetUrl(), kind, func() error { return do(ctx, repository) })
	}
	if err != nil {
		return describe(repo, strings.TrimSuffix(repositoryName(repo, ""), "/"), err)
	}
	return nil
}

// Check signs in to the registry. The address may be a prefix of many repositories, so none is asked for.
func (c *Client) Check(ctx context.Context, repo *repov1.Repository) error {
	host, _, _ := strings.Cut(repositoryName(repo, ""), "/")
	anonymous := repo.GetPassword() == "" && repo.GetBearerToken() == "" && !repo.GetUseAzureWorkloadIdentity()
	err := c.visit(ctx, repo, "test-repo", host+"/any", func(ctx context.Context, repository *remote.Repository) error {
		registry := remote.Registry{RepositoryOptions: remote.RepositoryOptions{
			Client: repository.Client, Reference: repository.Reference, PlainHTTP: repository.PlainHTTP,
		}}
		return registry.Ping(ctx)
	})
	// Public registries give tokens for a repository, and some refuse a stranger who names none.
	if anonymous && refused(err) {
		return nil
	}
	return err
}

// Tags lists an artifact's tags, sorted.
func (c *Client) Tags(ctx context.Context, repo *repov1.Repository) ([]string, error) {
	l := &lookup{}
	err := c.visit(ctx, repo, "get-tags", strings.TrimSuffix(repositoryName(repo, ""), "/"), func(ctx context.Context, repository *remote.Repository) error {
		l.remote = repository
		return l.list(ctx)
	})
	slices.Sort(l.tags)
	return l.tags, err
}

// Describe gives what an artifact's manifest says of it.
func (c *Client) Describe(ctx context.Context, repo *repov1.Repository, revision string) (*repov1.DescribeArtifactResponse, error) {
	var manifest *ocispec.Manifest
	err := c.visit(ctx, repo, "digest-metadata", repositoryName(repo, ""), func(ctx context.Context, repository *remote.Repository) (err error) {
		manifest, err = fetchManifest(ctx, repository, revision)
		return err
	})
	if err != nil {
		return nil, err
	}
	notes := manifest.Annotations
	return &repov1.DescribeArtifactResponse{
		CreatedAt: notes[ocispec.AnnotationCreated], Authors: notes[ocispec.AnnotationAuthors],
		DocsUrl: notes[ocispec.AnnotationDocumentation], SourceUrl: notes[ocispec.AnnotationSource],
		Version: notes[ocispec.AnnotationVersion], Description: notes[ocispec.AnnotationDescription],
	}, nil
}
