package reposerver

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/kedge-cd/kedge/internal/plugin"
	"github.com/kedge-cd/kedge/internal/render"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/source/fetch"
	"github.com/kedge-cd/kedge/internal/source/git"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// browser answers the API server.
type browser struct {
	repov1.UnimplementedBrowseServiceServer
	repos   *service
	plugins *plugin.Client
	// dir is where uploads are unpacked.
	dir string
}

func (b *browser) CheckAccess(ctx context.Context, req *repov1.CheckAccessRequest) (*repov1.CheckAccessResponse, error) {
	return &repov1.CheckAccessResponse{}, b.repos.sources.Check(ctx, req.GetRepository())
}

func (b *browser) ListRefs(ctx context.Context, req *repov1.ListRefsRequest) (*repov1.ListRefsResponse, error) {
	return b.repos.sources.Refs(ctx, req.GetRepository())
}

func (b *browser) ListCharts(ctx context.Context, req *repov1.ListChartsRequest) (*repov1.ListChartsResponse, error) {
	charts, err := b.repos.sources.Charts(ctx, req.GetRepository())
	return &repov1.ListChartsResponse{Charts: charts}, err
}

func (b *browser) ListPlugins(context.Context, *repov1.ListPluginsRequest) (*repov1.ListPluginsResponse, error) {
	names, err := b.plugins.Names()
	return &repov1.ListPluginsResponse{Names: names}, err
}

func (b *browser) ListApps(ctx context.Context, req *repov1.ListAppsRequest) (*repov1.ListAppsResponse, error) {
	spec, err := json.Marshal(v1alpha1.ApplicationSource{RepoURL: req.GetRepository().GetUrl(), TargetRevision: req.GetRevision(), Path: "."})
	if err != nil {
		return nil, err
	}
	src := &repov1.Source{Spec: spec, Repository: req.GetRepository()}
	if err := b.resolve(ctx, src); err != nil {
		return nil, err
	}
	types, err := b.repos.engine.Discover(ctx, &repov1.RenderRequest{Sources: []*repov1.Source{src}, Settings: req.GetSettings()})
	return &repov1.ListAppsResponse{Types: types}, err
}

func (b *browser) DescribeSource(ctx context.Context, req *repov1.DescribeSourceRequest) (*repov1.DescribeSourceResponse, error) {
	request := req.GetRequest()
	for _, src := range request.GetSources() {
		if err := b.resolve(ctx, src); err != nil {
			return nil, err
		}
		// A plugin may run the source's own code, so it must be signed as for a render.
		if src.GetSignaturePolicy() != nil && !b.repos.noGPG {
			if err := b.repos.verify(ctx, src); err != nil {
				return nil, err
			}
		}
	}
	return b.repos.engine.Describe(git.WithSubmodules(ctx, fetch.Permit(request.GetApplication(), request.GetCredentials())), request, b.plugins.Announce)
}

// resolve gives a source its revision, unless it has one.
func (b *browser) resolve(ctx context.Context, src *repov1.Source) (err error) {
	if src.GetRevision() != "" {
		return nil
	}
	var spec v1alpha1.ApplicationSource
	if err := json.Unmarshal(src.GetSpec(), &spec); err != nil {
		return source.Invalidf("read the source: %w", err)
	}
	target := &repov1.Target{Revision: spec.TargetRevision, TagPrefix: spec.TagPrefix, Chart: spec.Chart}
	src.Revision, err = b.repos.sources.ResolveOne(ctx, src.GetRepository(), target)
	return err
}

func (b *browser) DescribeCommit(ctx context.Context, req *repov1.DescribeCommitRequest) (*repov1.DescribeCommitResponse, error) {
	src := req.GetSource()
	if src.GetRepository() == nil || !fetch.IsGit(src.GetRepository(), "") {
		return nil, source.Invalidf("only a Git source has commits")
	}
	var err error
	if src.Revision, err = b.repos.sources.ResolveOne(ctx, src.GetRepository(), &repov1.Target{Revision: src.GetRevision()}); err != nil {
		return nil, err
	}
	if b.repos.noGPG {
		src.SignaturePolicy = nil
	}
	described, err := b.repos.sources.DescribeCommit(ctx, src.GetRepository(), src.GetRevision(), src.GetSignaturePolicy())
	if err != nil || src.GetSignaturePolicy() == nil {
		return described, err
	}
	described.SignatureChecked = true
	if err := b.repos.verify(ctx, src); err != nil {
		described.SignatureProblem = strings.ToValidUTF8(err.Error(), "?")
	}
	return described, ctx.Err()
}

func (b *browser) DescribeChart(ctx context.Context, req *repov1.DescribeChartRequest) (*repov1.DescribeChartResponse, error) {
	if req.GetChart() == "" {
		return nil, source.Invalidf("the source is no chart of a Helm repository")
	}
	version, err := b.repos.sources.ResolveOne(ctx, req.GetRepository(), &repov1.Target{Chart: req.GetChart(), Revision: req.GetRevision()})
	if err != nil {
		return nil, err
	}
	tree, err := b.repos.sources.Tree(ctx, req.GetRepository(), req.GetChart(), version)
	if err != nil {
		return nil, err
	}
	return render.DescribeChart(ctx, tree)
}

func (b *browser) DescribeArtifact(ctx context.Context, req *repov1.DescribeArtifactRequest) (*repov1.DescribeArtifactResponse, error) {
	return b.repos.sources.DescribeArtifact(ctx, req.GetRepository(), req.GetRevision())
}
