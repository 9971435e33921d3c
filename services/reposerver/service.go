package reposerver

import (
	"context"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/kedge-cd/kedge/internal/render"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/source/fetch"
	"github.com/kedge-cd/kedge/internal/source/git"
	"github.com/kedge-cd/kedge/internal/source/memo"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type service struct {
	repov1.UnimplementedRepoServiceServer
	sources *fetch.Fetcher
	engine  *render.Engine
	noGPG   bool
}

func (s *service) Resolve(ctx context.Context, req *repov1.ResolveRequest) (*repov1.ResolveResponse, error) {
	resolutions, err := s.sources.Resolve(ctx, req.GetRepository(), req.GetTargets())
	if err != nil {
		return nil, err
	}
	return &repov1.ResolveResponse{Resolutions: resolutions}, nil
}

func (s *service) ListChanges(ctx context.Context, req *repov1.ListChangesRequest) (*repov1.ListChangesResponse, error) {
	keys, all, err := s.sources.Changes(ctx, req.GetRepository(), req.GetFromRevision(), req.GetToRevision())
	if err != nil {
		return nil, err
	}
	// Git's paths are any bytes, and Protobuf's strings are not.
	if all || slices.ContainsFunc(keys, func(key string) bool { return !utf8.ValidString(key) }) {
		return &repov1.ListChangesResponse{All: true}, nil
	}
	return &repov1.ListChangesResponse{Keys: keys}, nil
}

// Render checks signatures before it asks the engine, so a reused render is checked like a fresh one.
func (s *service) Render(ctx context.Context, req *repov1.RenderRequest) (*repov1.RenderResponse, error) {
	var signed []int
	for i, src := range req.GetSources() {
		if src.GetSignaturePolicy() != nil && !s.noGPG {
			if err := s.verify(ctx, src); err != nil {
				return nil, err
			}
			signed = append(signed, i)
		}
	}
	if req.GetNoCache() {
		ctx = memo.WithRefresh(ctx)
	}
	resp, err := s.engine.Render(git.WithSubmodules(ctx, fetch.Permit(req.GetApplication(), req.GetCredentials())), req)
	if err != nil || len(signed) == 0 {
		return resp, err
	}
	// A commit that changes nothing that was read must still come here to have its signature checked.
	resp = proto.CloneOf(resp)
	for _, i := range signed {
		resp.Sources[i].UsesRevision = true
	}
	return resp, nil
}

func (s *service) Find(ctx context.Context, req *repov1.FindRequest) (*repov1.FindResponse, error) {
	src := req.GetSource()
	if src.GetSignaturePolicy() != nil && !s.noGPG {
		if err := s.verify(ctx, src); err != nil {
			return nil, err
		}
	}
	return s.sources.Find(ctx, req)
}

func (s *service) verify(ctx context.Context, src *repov1.Source) error {
	var spec v1alpha1.ApplicationSource
	if err := json.Unmarshal(src.GetSpec(), &spec); err != nil {
		return source.Invalidf("read the source: %w", err)
	}
	target := &repov1.Target{Revision: spec.TargetRevision, TagPrefix: spec.TagPrefix, Chart: spec.Chart}
	return s.sources.Verify(ctx, src.GetRepository(), target, src.GetRevision(), src.GetSignaturePolicy())
}
