package projects

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type (
	policy     = v1alpha1.SourceIntegrityGitPolicy
	policyRepo = v1alpha1.SourceIntegrityGitPolicyRepo
)

const policiesPath = "kedge proj source-integrity git policies "

func newIntegrity() *cobra.Command {
	const summary = "Manage which keys must sign which repositories' commits"
	return command.Group("source-integrity", summary, command.Group("git", summary, command.Group("policies", summary,
		newListPolicies(), newAddSigningPolicy(), newUpdatePolicy(), newDeletePolicies())))
}

func policiesOf(s *spec) []policy {
	if s.SourceIntegrity == nil || s.SourceIntegrity.Git == nil {
		return nil
	}
	return s.SourceIntegrity.Git.Policies
}

func setPolicies(s *spec, policies []policy) {
	if s.SourceIntegrity = nil; len(policies) > 0 {
		s.SourceIntegrity = &v1alpha1.SourceIntegrity{Git: &v1alpha1.SourceIntegrityGit{Policies: policies}}
	}
}

func gpgOf(p *policy) *v1alpha1.SourceIntegrityGitPolicyGPG {
	if p.GPG == nil {
		p.GPG = &v1alpha1.SourceIntegrityGitPolicyGPG{}
	}
	return p.GPG
}

func reposOf(urls []string) []policyRepo {
	return command.Map(urls, func(url string) policyRepo { return policyRepo{URL: url} })
}

func bindPolicyFlags(cmd *cobra.Command) *command.Edits[policy] {
	e := command.NewEdits[policy](cmd)
	mode := command.Choose(cmd, "gpg-mode", "", "which commits must be signed", "", "strict", "head", "none")
	e.On("gpg-mode", func(_ *command.Call, p *policy) error { gpgOf(p).Mode = mode.Value; return nil })
	e.Commas("gpg-key", "the id of a key that may sign", func(p *policy, ids []string) { gpgOf(p).Keys = ids })
	e.Commas("repo-url", "a pattern of the repositories that it covers", func(p *policy, urls []string) { p.Repos = reposOf(urls) })
	return e
}

func newListPolicies() *cobra.Command {
	cmd := command.New("list PROJECT", "List a project's signing policies", policiesPath+"list shop")
	output := command.Output(cmd, "wide")
	return command.Run(cmd, func(c *command.Call) error {
		p, err := get(c)
		if err != nil {
			return err
		}
		if output.IsData() {
			return command.Listing[policy]{}.Print(c, output, policiesOf(&p.Spec))
		}
		table := terminal.NewTable(command.Header("ID GPG-MODE GPG-KEYS REPO-URLS")...)
		for i, one := range policiesOf(&p.Spec) {
			urls := command.Map(one.Repos, func(r policyRepo) string { return r.URL })
			table.Row(i, gpgOf(&one).Mode, cmp.Or(strings.Join(gpgOf(&one).Keys, ", "), none), cmp.Or(strings.Join(urls, ", "), none))
		}
		c.Out.Table(table)
		return nil
	})
}

func newAddSigningPolicy() *cobra.Command {
	cmd := command.New("add PROJECT", "Add a signing policy", policiesPath+"add shop --repo-url '*' --gpg-mode head --gpg-key 4AEE18F83AFDEB23")
	edits := bindPolicyFlags(cmd)
	_ = errors.Join(cmd.MarkFlagRequired("gpg-mode"), cmd.MarkFlagRequired("repo-url"))
	return change(cmd, func(c *command.Call, s *spec) error {
		var added policy
		err := edits.Apply(c, &added)
		setPolicies(s, append(policiesOf(s), added))
		return err
	})
}

func newUpdatePolicy() *cobra.Command {
	cmd := command.New("update PROJECT ID", "Change a signing policy", policiesPath+"update shop 0 --add-gpg-key 4AEE18F83AFDEB23")
	e := bindPolicyFlags(cmd)
	e.Commas("add-gpg-key", "one more key", func(p *policy, ids []string) { gpgOf(p).Keys = command.Add(gpgOf(p).Keys, ids...) })
	e.Commas("delete-gpg-key", "a key to take away", func(p *policy, ids []string) {
		gpgOf(p).Keys = slices.DeleteFunc(gpgOf(p).Keys, func(key string) bool {
			return slices.ContainsFunc(ids, func(id string) bool { return strings.EqualFold(id, key) })
		})
	})
	e.Commas("add-repo-url", "one more pattern", func(p *policy, urls []string) { p.Repos = command.Add(p.Repos, reposOf(urls)...) })
	e.Commas("delete-repo-url", "a pattern to take away", func(p *policy, urls []string) { p.Repos = command.Remove(p.Repos, reposOf(urls)...) })
	// argocd asks before this, so scripts pass --yes.
	command.Asks(cmd).Flags().Lookup("yes").Hidden = true
	return change(cmd, positional(policiesOf, func(c *command.Call, s *spec) error {
		i, err := index(c.Args[1], len(policiesOf(s)), "signing policy")
		if err != nil {
			return err
		}
		return e.Apply(c, &policiesOf(s)[i])
	}))
}

func newDeletePolicies() *cobra.Command {
	cmd := command.New("delete PROJECT ID...", "Delete signing policies", policiesPath+"delete shop 0")
	return change(command.Asks(cmd), positional(policiesOf, func(c *command.Call, s *spec) error {
		all, gone := policiesOf(s), map[int]bool{}
		for _, id := range c.Args[1:] {
			i, err := index(id, len(all), "signing policy")
			if err != nil {
				return err
			}
			gone[i] = true
		}
		var kept []policy
		for i, one := range all {
			if !gone[i] {
				kept = append(kept, one)
			}
		}
		setPolicies(s, kept)
		return c.Confirm("delete the signing policy %s of project %s", strings.Join(c.Args[1:], ", "), c.Args[0])
	}))
}
