package appcontroller

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"
	"unique"

	"google.golang.org/protobuf/proto"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/revision"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
)

// renderTimeout allows for a first fetch, and for the repo server's own queue.
const renderTimeout = 15 * time.Minute

// request is all that a render depends on, but for revisions and capabilities.
type request struct {
	sources application.Sources
	follow  []revision.Source
	message *repov1.RenderRequest
	// key is equal for equal messages, and followKey for equal repositories and targets.
	key, followKey string
	basis          requestBasis
}

// requestBasis is equal for as long as a request need not be built again.
type requestBasis struct {
	policy                   *policy
	project                  *projectRules
	sources, namespace, path string
}

// render is the outcome of a request.
type render struct {
	request *request
	// revisions are the latest at which it is known to hold. It has held ever since heldSince: those that it was
	// made for or, if later, last synced at.
	revisions, heldSince []string
	capabilities         unique.Handle[string]
	// sources have no manifests: those are parsed.
	sources   []*repov1.Rendered
	manifests []*resource.Manifest
	err       error

	// These say when to ask again although nothing has changed.
	polls, failures int
	failingSince    time.Time
	retryAt         time.Time

	target    *compare.Target
	placedFor placementBasis
}

// newRequest refuses sources that the project does not permit.
func (p *pass) newRequest(sources application.Sources) (*request, error) {
	message, err := application.RenderRequest(p.app, sources.List, p.config.Namespace, p.project.Rules, p.policy.settings)
	if err != nil {
		return nil, err
	}
	r, followed := &request{sources: sources, message: message}, &repov1.RenderRequest{}
	for i, s := range sources.List {
		sent, target := message.GetSources()[i], revision.Target{Revision: s.TargetRevision, TagPrefix: s.TagPrefix, Chart: s.Chart}
		r.follow = append(r.follow, revision.Source{Repository: sent.GetRepository(), Target: target})
		// Any edit of a source has it looked up anew: the commit that it needs may have had no webhook.
		followed.Sources = append(followed.Sources, &repov1.Source{Spec: sent.GetSpec(), Repository: sent.GetRepository()})
	}
	var followErr error
	r.key, err = digest(r.message)
	r.followKey, followErr = digest(followed)
	return r, cmp.Or(err, followErr)
}

func digest(message proto.Message) (string, error) {
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		return "", fmt.Errorf("a source or its Secret holds text that is not UTF-8: %w", err)
	}
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:]), nil
}

// lane keeps one repository's slow renders from holding up another's.
func (r *request) lane() string { return push.Key(r.sources.List[0].RepoURL) }

// signed requests need every commit checked, whether or not it changes what they read.
func (r *request) signed() bool {
	return slices.ContainsFunc(r.message.GetSources(), func(s *repov1.Source) bool { return s.GetSignaturePolicy() != nil })
}

// renderOptions are a render's other inputs.
type renderOptions struct {
	revisions       []string
	catalog         *live.Catalog
	urgent, noCache bool
}

// render calls the repo server. It runs outside any pass.
func (r *request) render(ctx context.Context, repo repov1.RepoServiceClient, o renderOptions) *render {
	ctx, cancel := context.WithTimeout(ctx, renderTimeout)
	defer cancel()
	message := proto.CloneOf(r.message)
	message.Capabilities = &repov1.Capabilities{KubeVersion: o.catalog.Version, ApiVersions: o.catalog.APIVersions}
	message.Urgent, message.NoCache = o.urgent, o.noCache
	for i, s := range message.GetSources() {
		s.Revision = o.revisions[i]
	}
	out := &render{request: r, revisions: o.revisions, heldSince: o.revisions, capabilities: o.catalog.Capabilities}
	response, err := repo.Render(ctx, message)
	if err != nil {
		out.err = revision.Explain(err)
		return out
	}
	// Too few would read as objects that were removed.
	if len(response.GetSources()) != len(message.GetSources()) {
		out.err = fmt.Errorf("the repo server rendered %d of %d sources", len(response.GetSources()), len(message.GetSources()))
		return out
	}
	for _, rendered := range response.GetSources() {
		if out.err = out.add(rendered.GetManifests()); out.err != nil {
			return out
		}
		rendered.Manifests = nil
	}
	out.sources = response.GetSources()
	return out
}

func (r *render) add(manifests [][]byte) error {
	for _, data := range manifests {
		manifest, err := resource.ParseManifest(data)
		if err != nil {
			return &source.InvalidError{Err: err}
		}
		r.manifests = append(r.manifests, manifest)
	}
	return nil
}

// resolve turns a revision for each source, such as a branch, into an immutable one. "" means the source's own.
func (r *request) resolve(ctx context.Context, repo repov1.RepoServiceClient, asked []string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, renderTimeout)
	defer cancel()
	revisions := make([]string, len(r.follow))
	for i, s := range r.follow {
		if i < len(asked) && asked[i] != "" {
			s.Target.Revision = asked[i]
		}
		response, err := repo.Resolve(ctx, &repov1.ResolveRequest{Repository: s.Repository, Targets: []*repov1.Target{s.Target.Message()}})
		if err != nil {
			return nil, revision.Explain(err)
		}
		for _, resolution := range response.GetResolutions() {
			if revisions[i] = resolution.GetRevision(); revisions[i] == "" {
				return nil, source.Invalidf("%s", resolution.GetError())
			}
		}
	}
	return revisions, nil
}

func (r *render) any(has func(*repov1.Rendered) bool) bool {
	return slices.ContainsFunc(r.sources, has)
}

// sameObjects compares the interned content.
func (r *render) sameObjects(other *render) bool {
	return slices.EqualFunc(r.manifests, other.manifests, func(a, b *resource.Manifest) bool { return a.Content == b.Content })
}
