package fetch

import (
	"context"
	"io/fs"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source/find"
	"github.com/kedge-cd/kedge/internal/source/git"
)

// Find gives the matches of a Git generator at a resolved revision. It checks no signature.
func (f *Fetcher) Find(ctx context.Context, req *repov1.FindRequest) (*repov1.FindResponse, error) {
	enter := Permit(req.GetApplication(), req.GetCredentials())
	if req.GetSyntax() == repov1.FindRequest_SYNTAX_PATHSPEC {
		// Git's pathspecs stop at a submodule.
		enter = func(string) (string, error) { return "", fs.SkipDir }
	}
	ctx = git.WithSubmodules(ctx, enter)
	tree, err := f.Tree(ctx, req.GetSource().GetRepository(), "", req.GetSource().GetRevision())
	if err != nil {
		return nil, err
	}
	return find.In(ctx, tree, req)
}
