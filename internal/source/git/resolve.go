package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source/git/remote"
)

const (
	head     = "HEAD"
	branches = "refs/heads/"
	tags     = "refs/tags/"
)

// namespaces are tried in order for a name. A branch comes before a tag, so that whoever may push a tag
// cannot stand in for a protected branch.
var namespaces = []string{"", branches, tags, "refs/", "refs/remotes/"}

var (
	abbreviated = regexp.MustCompile(`^[0-9a-fA-F]{7,39}$`)
	refName     = regexp.MustCompile(`^[^\x00- ]{1,1000}$`)
)

// Resolve turns targets into commit ids with at most one lookup, which begins after the call does.
func (c *Client) Resolve(ctx context.Context, spec *repov1.Repository, targets []*repov1.Target) ([]*repov1.Resolution, error) {
	r, err := c.repository(spec)
	if err != nil {
		return nil, about(spec, err)
	}
	var wanted []string
	for _, target := range targets {
		wanted = append(wanted, prefixes(target)...)
	}
	var refs remote.Refs
	if len(wanted) > 0 {
		if refs, err = r.refs(ctx, wanted); err != nil {
			for _, target := range targets {
				if len(prefixes(target)) > 0 && ctx.Err() == nil {
					c.meter.failedLookups.With(spec.GetUrl(), target.GetRevision()).Inc()
				}
			}
			return nil, about(spec, err)
		}
	}
	resolutions := make([]*repov1.Resolution, len(targets))
	for i, target := range targets {
		resolutions[i] = ResolveIn(refs, target)
		r.noteTip(target, resolutions[i].GetRevision())
		if problem := resolutions[i].GetError(); problem != "" {
			resolutions[i].Error = about(spec, errors.New(problem)).Error()
			c.meter.failedLookups.With(spec.GetUrl(), target.GetRevision()).Inc()
		}
	}
	return resolutions, nil
}

// prefixes covers every ref that find may look at. It is empty for a commit id (SRC-49).
func prefixes(target *repov1.Target) []string {
	name := exactName(target)
	if plumbing.IsHash(target.GetRevision()) {
		return nil
	}
	wanted := []string{head}
	if refName.MatchString(name) {
		for _, namespace := range namespaces {
			wanted = append(wanted, namespace+name)
		}
	}
	if family := tags + target.GetTagPrefix(); versionRange(target) != nil && refName.MatchString(family) {
		wanted = append(wanted, family)
	}
	return wanted
}

// exactName is the target read as a ref. Only a version takes the tag prefix (SRC-52).
func exactName(target *repov1.Target) string {
	if _, err := semver.NewVersion(target.GetRevision()); err == nil {
		return target.GetTagPrefix() + target.GetRevision()
	}
	return cmp.Or(target.GetRevision(), head)
}

// versionRange is the target read as a range, or nil. "1.2" is a version, and so no range (SRC-51).
func versionRange(target *repov1.Target) *semver.Constraints {
	if _, err := semver.NewVersion(target.GetRevision()); err == nil {
		return nil
	}
	constraints, _ := semver.NewConstraint(target.GetRevision())
	return constraints
}

// ResolveIn resolves a target among the refs of its repository.
func ResolveIn(refs remote.Refs, target *repov1.Target) *repov1.Resolution {
	revision, name := target.GetRevision(), exactName(target)
	if plumbing.IsHash(revision) {
		return &repov1.Resolution{Revision: revision}
	}
	ref, found := find(refs, target)
	switch {
	case found:
		return &repov1.Resolution{Revision: ref.Commit.String(), Warning: ambiguity(refs, name)}
	case abbreviated.MatchString(revision):
		return &repov1.Resolution{Revision: revision}
	case name == head:
		return &repov1.Resolution{Error: "HEAD points to no commit: the repository is empty, or its default branch does not exist"}
	case versionRange(target) != nil && target.GetTagPrefix() != "":
		return &repov1.Resolution{Error: fmt.Sprintf("no tag with the prefix %q matches the range %q", target.GetTagPrefix(), revision)}
	case versionRange(target) != nil:
		return &repov1.Resolution{Error: fmt.Sprintf("no tag matches the range %q, and no branch has that name", revision)}
	}
	return &repov1.Resolution{Error: fmt.Sprintf("revision %q not found: no branch or tag has that name", name)}
}

// find gives the ref with exactly the target's name, or else the highest tag in its range.
func find(refs remote.Refs, target *repov1.Target) (remote.Ref, bool) {
	name := exactName(target)
	for _, namespace := range namespaces {
		if ref, ok := refs[namespace+name]; ok {
			return ref, true
		}
	}
	wanted := versionRange(target)
	if wanted == nil {
		return remote.Ref{}, false
	}
	var best string
	var highest *semver.Version
	for candidate := range refs {
		text, ok := strings.CutPrefix(candidate, tags+target.GetTagPrefix())
		if !ok {
			continue
		}
		version, err := semver.NewVersion(text)
		if err != nil || !wanted.Check(version) {
			continue
		}
		// Of equal versions, such as 1.0.0 and v1.0.0, the first by name wins every time.
		if highest == nil || cmp.Or(version.Compare(highest), strings.Compare(best, candidate)) > 0 {
			best, highest = candidate, version
		}
	}
	return refs[best], highest != nil
}

func ambiguity(refs remote.Refs, name string) string {
	branch, isBranch := refs[branches+name]
	tag, isTag := refs[tags+name]
	if !isBranch || !isTag || branch.Commit == tag.Commit || name == head {
		return ""
	}
	return fmt.Sprintf("revision %q is ambiguous: a branch and a tag have that name, on different commits; the branch is used. Write %s or %s",
		name, branches+name, tags+name)
}

// IsCommitID reports whether revision has the form of a commit id, whole or abbreviated.
func IsCommitID(revision string) bool {
	return plumbing.IsHash(revision) || abbreviated.MatchString(revision)
}
