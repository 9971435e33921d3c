package push

import (
	"slices"

	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// generator has what decides whether an event concerns a generator, at any depth.
type generator struct {
	Git         *struct{ RepoURL string }
	PullRequest *v1alpha1.PullRequestGenerator
	Plugin      *struct{}
	Matrix      SetSpec
	Merge       SetSpec
}

// SetSpec is decoded from an ApplicationSet's spec.
type SetSpec struct{ Generators []generator }

// Concerned counts every plugin, as Argo CD does: nothing says what a plugin reads.
func (s SetSpec) Concerned(event Event) bool {
	return slices.ContainsFunc(s.Generators, func(g generator) bool {
		return g.Plugin != nil || g.Git != nil && slices.Contains(event.Keys, Key(g.Git.RepoURL)) ||
			event.Concerns(g.PullRequest) || g.Matrix.Concerned(event) || g.Merge.Concerned(event)
	})
}
