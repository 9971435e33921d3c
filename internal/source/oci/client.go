// Package oci reads artifacts and charts from OCI registries (SRC-40 to SRC-42).
//
// An address that starts with oci:// is an artifact: its revision is a digest. Any other, with a chart's
// name, is a chart: its revision is a version.
package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/opencontainers/go-digest"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/utils/lru"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/kedge-cd/kedge/internal/metrics"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/source/archive"
	"github.com/kedge-cd/kedge/internal/source/chartversion"
	"github.com/kedge-cd/kedge/internal/source/memo"
	"github.com/kedge-cd/kedge/internal/source/token"
)

const (
	maxTags     = 200_000
	maxTagPages = 5000
	maxLogins   = 256
)

// Client is safe for concurrent use.
type Client struct {
	dir        string
	trees      *memo.Cache[*archive.Tree]
	getenv     func(string) string
	layerTypes []string
	// logins holds each repository's tokens.
	logins      *lru.Cache
	azureTokens token.Cache
	requests    *metrics.Requests
}

// New returns a client that unpacks layers in dir, and keeps them in trees. getenv gives the layer types
// and Azure's workload identity. registry may be nil.
func New(dir string, trees *memo.Cache[*archive.Tree], getenv func(string) string, registry prometheus.Registerer) *Client {
	return &Client{
		dir: dir, trees: trees, getenv: getenv, layerTypes: layerTypes(getenv), logins: lru.New(maxLogins), requests: metrics.NewRequests(registry, "oci"),
	}
}

// IsArtifact reports whether url names an artifact, whatever the source's chart says (SRC-01).
func IsArtifact(url string) bool { return strings.HasPrefix(strings.TrimSpace(url), "oci://") }

// Resolve gives each target's digest, or its chart's version. It lists a repository's tags at most once.
func (c *Client) Resolve(ctx context.Context, repo *repov1.Repository, targets []*repov1.Target) ([]*repov1.Resolution, error) {
	ctx, cancel := context.WithTimeout(ctx, memo.LoadTimeout)
	defer cancel()
	lookups := map[string]*lookup{}
	resolutions := make([]*repov1.Resolution, len(targets))
	for i, target := range targets {
		name := repositoryName(repo, target.GetChart())
		var revision string
		var err error
		if lookups[name] == nil {
			var remote *remote.Repository
			if remote, err = c.open(repo, name); err == nil {
				lookups[name] = &lookup{remote: remote}
			}
		}
		if err == nil {
			resolve := lookups[name].version
			if IsArtifact(repo.GetUrl()) {
				resolve = lookups[name].digest
			}
			err = c.requests.Measure(ctx, repo.GetUrl(), "resolve-revision", func() (err error) {
				revision, err = resolve(ctx, strings.TrimSpace(target.GetRevision()))
				return err
			})
		}
		resolutions[i] = &repov1.Resolution{Revision: revision}
		if err == nil {
			continue
		}
		// Each chart is a repository of its own, so one that is absent or forbidden does not fail the others.
		err = describe(repo, name, err)
		if !answered(err) {
			return nil, err
		}
		resolutions[i].Error = err.Error()
	}
	return resolutions, nil
}

// Tree gives the files of the content layer. A chart's Chart.yaml is at the root.
func (c *Client) Tree(ctx context.Context, repo *repov1.Repository, chart, revision string) (source.Tree, error) {
	key := memo.KeyOf(repo, "oci", repositoryName(repo, chart), revision)
	tree, err := c.trees.Get(ctx, key, memo.RefreshTime(ctx), func(ctx context.Context, _ *archive.Tree) (*archive.Tree, error) {
		return c.Unpack(ctx, repo, chart, revision)
	})
	if err != nil {
		return nil, err
	}
	return tree, nil
}

// Unpack is Tree without the cache.
func (c *Client) Unpack(ctx context.Context, repo *repov1.Repository, chart, revision string) (*archive.Tree, error) {
	name := repositoryName(repo, chart)
	remote, err := c.open(repo, name)
	if err != nil {
		return nil, describe(repo, name, err)
	}
	var tree *archive.Tree
	err = c.requests.Measure(ctx, repo.GetUrl(), "extract", func() (err error) {
		tree, err = c.unpack(ctx, remote, revision, !IsArtifact(repo.GetUrl()))
		return err
	})
	if err != nil {
		return nil, describe(repo, name, err)
	}
	return tree, nil
}

func repositoryName(repo *repov1.Repository, chart string) string {
	address := strings.TrimRight(strings.TrimSpace(repo.GetUrl()), "/")
	if name, artifact := strings.CutPrefix(address, "oci://"); artifact {
		return name
	}
	// A Secret with enableOCI may spell the registry with a scheme.
	return strings.TrimPrefix(address, "https://") + "/" + chart
}

// A tag cannot hold the "+" of a version, so Helm writes "_".
func toTag(version string) string { return strings.ReplaceAll(version, "+", "_") }

func isDigest(revision string) bool { return digest.Digest(revision).Validate() == nil }

// lookup serves one call of Resolve.
type lookup struct {
	remote *remote.Repository
	tags   []string
}

func (l *lookup) version(ctx context.Context, wanted string) (string, error) {
	if _, pinned, _ := strings.Cut(wanted, "@"); isDigest(pinned) || isDigest(wanted) || chartversion.IsExact(wanted) {
		return wanted, nil
	}
	return l.pick(ctx, wanted)
}

func (l *lookup) digest(ctx context.Context, wanted string) (string, error) {
	if isDigest(wanted) {
		return wanted, nil
	}
	wanted = cmp.Or(wanted, "latest")
	found, err := l.tagged(ctx, wanted)
	if _, absent := errors.AsType[absentError](err); absent && chartversion.IsRange(wanted) && !chartversion.IsExact(wanted) {
		if wanted, err = l.pick(ctx, wanted); err == nil {
			return l.tagged(ctx, wanted)
		}
	}
	return found, err
}

func (l *lookup) tagged(ctx context.Context, version string) (string, error) {
	if (registry.Reference{Reference: toTag(version)}).ValidateReferenceAsTag() != nil {
		return "", noTag(version)
	}
	descriptor, err := l.remote.Resolve(ctx, toTag(version))
	if errors.Is(err, errdef.ErrNotFound) {
		return "", noTag(version)
	}
	return descriptor.Digest.String(), err
}

// list fills in the tags, once.
func (l *lookup) list(ctx context.Context) error {
	if l.tags != nil {
		return nil
	}
	tags, pages := []string{}, 0
	err := l.remote.Tags(ctx, "", func(page []string) error {
		if pages++; pages > maxTagPages || len(tags)+len(page) > maxTags {
			return source.Invalidf("it has more than the limit of %d tags, or %d pages of them: use an exact version", maxTags, maxTagPages)
		}
		for _, tag := range page {
			if len(tag) <= 128 {
				tags = append(tags, strings.ReplaceAll(tag, "_", "+"))
			}
		}
		return nil
	})
	if err == nil {
		l.tags = tags
	}
	return err
}

func (l *lookup) pick(ctx context.Context, wanted string) (string, error) {
	if err := l.list(ctx); err != nil {
		return "", err
	}
	version, err := chartversion.Pick(strings.ReplaceAll(wanted, "_", "+"), l.tags)
	if err != nil {
		return "", absentError(err.Error())
	}
	return version, nil
}

func noTag(revision string) error {
	return absentError(fmt.Sprintf("there is no tag or digest %q", revision))
}
