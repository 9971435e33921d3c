// Package fetch is the one front for every kind of source: Git, Helm repositories and OCI artifacts.
package fetch

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/source/archive"
	"github.com/kedge-cd/kedge/internal/source/git"
	"github.com/kedge-cd/kedge/internal/source/helmrepo"
	"github.com/kedge-cd/kedge/internal/source/memo"
	"github.com/kedge-cd/kedge/internal/source/oci"
)

// Unpacked charts and artifacts share one cache. Each holds a file open.
const (
	archiveCacheBytes = 2 << 30
	archiveCacheCount = 512
)

// Config sets up a Fetcher.
type Config = git.Config

// Fetcher is safe for concurrent use.
type Fetcher struct {
	git  *git.Client
	helm *helmrepo.Client
	oci  *oci.Client
}

// New opens the disk cache.
func New(config Config) (*Fetcher, error) {
	client, err := git.New(config)
	if err != nil {
		return nil, err
	}
	trees := memo.New[*archive.Tree](archiveCacheBytes, archiveCacheCount)
	registries := oci.New(config.Dir, trees, os.Getenv, config.Metrics)
	return &Fetcher{git: client, helm: helmrepo.New(config.Dir, trees, registries), oci: registries}, nil
}

// Close ends all downloads.
func (f *Fetcher) Close() error { return f.git.Close() }

// IsGit tells the transport from the address and the chart (SRC-01).
func IsGit(repo *repov1.Repository, chart string) bool { return !isArtifact(repo) && chart == "" }

func isArtifact(repo *repov1.Repository) bool { return oci.IsArtifact(repo.GetUrl()) }

// archives reads sources that come as an archive.
type archives interface {
	Resolve(ctx context.Context, repo *repov1.Repository, targets []*repov1.Target) ([]*repov1.Resolution, error)
	Tree(ctx context.Context, repo *repov1.Repository, chart, revision string) (source.Tree, error)
}

func (f *Fetcher) archives(repo *repov1.Repository) (archives, error) {
	switch {
	case repo.GetError() != "":
		return nil, source.Invalidf("repository %s: %s", source.RedactURL(repo.GetUrl()), repo.GetError())
	// SRC-42: a chart's repository with no scheme is a registry.
	case isArtifact(repo) || repo.GetEnableOci() || !strings.Contains(repo.GetUrl(), "://"):
		return f.oci, nil
	}
	return f.helm, nil
}

// Resolve turns targets into immutable revisions, one for each, in order.
func (f *Fetcher) Resolve(ctx context.Context, repo *repov1.Repository, targets []*repov1.Target) ([]*repov1.Resolution, error) {
	inGit := func(target *repov1.Target) bool { return IsGit(repo, target.GetChart()) }
	charts := slices.DeleteFunc(slices.Clone(targets), inGit)
	switch len(charts) {
	case 0:
		return f.git.Resolve(ctx, repo, targets)
	case len(targets):
		client, err := f.archives(repo)
		if err != nil {
			return nil, err
		}
		return client.Resolve(ctx, repo, targets)
	}

	// One address is read both ways, most likely by mistake. That must not fail the targets that are right.
	answers := map[bool][]*repov1.Resolution{
		false: f.resolveApart(ctx, repo, charts),
		true:  f.resolveApart(ctx, repo, slices.DeleteFunc(slices.Clone(targets), func(target *repov1.Target) bool { return !inGit(target) })),
	}
	resolutions := make([]*repov1.Resolution, len(targets))
	for i, target := range targets {
		kind := inGit(target)
		resolutions[i], answers[kind] = answers[kind][0], answers[kind][1:]
	}
	return resolutions, ctx.Err()
}

// resolveApart gives a failure to each of the targets, not to the caller.
func (f *Fetcher) resolveApart(ctx context.Context, repo *repov1.Repository, targets []*repov1.Target) []*repov1.Resolution {
	resolutions, err := f.Resolve(ctx, repo, targets)
	if err != nil {
		return slices.Repeat([]*repov1.Resolution{{Error: err.Error()}}, len(targets))
	}
	return resolutions
}

// Tree returns the files of a revision that Resolve gave. It enters submodules only under git.WithSubmodules.
// A chart's Chart.yaml is at the root. Under memo.WithRefresh, a chart is downloaded anew.
func (f *Fetcher) Tree(ctx context.Context, repo *repov1.Repository, chart, revision string) (source.Tree, error) {
	if IsGit(repo, chart) {
		return f.git.Tree(ctx, repo, revision)
	}
	client, err := f.archives(repo)
	if err != nil {
		return nil, err
	}
	return client.Tree(ctx, repo, chart, revision)
}

// Changes returns the read keys that differ between two revisions, or all if they are not known.
func (f *Fetcher) Changes(ctx context.Context, repo *repov1.Repository, from, to string) (keys []string, all bool, err error) {
	if isArtifact(repo) || !git.IsCommitID(to) {
		return nil, true, nil
	}
	return f.git.Changes(ctx, repo, from, to)
}

// Verify checks the signatures of a Git revision, which target resolved to. Other sources have none (SRC-63).
func (f *Fetcher) Verify(ctx context.Context, repo *repov1.Repository, target *repov1.Target, revision string, policy *repov1.SignaturePolicy) error {
	if policy == nil || !IsGit(repo, target.GetChart()) {
		return nil
	}
	return f.git.Verify(ctx, repo, target, revision, policy)
}
