package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/plan"
)

type planCommand struct {
	workspaceFlags
	base, output string
	color        command.ColorMode
	maxBytes     int
	strict       bool
}

func newPlanCommand() *cobra.Command {
	c := &planCommand{}
	cmd := &cobra.Command{
		Use:   "plan [ROOT...]",
		Short: "Show what the working tree would change, without a cluster",
		Long: `Expand a tree of Applications in the base and in the working tree, and show what differs: first what
would be deleted, then versions, then each object by cluster. A root is a file or a folder of Applications,
or a Kustomize or Helm directory.

It exits with 0 for no change, 1 for changes and 2 for an error.`,
		Example: `  # What this branch would do once it is merged
  kedge plan root.yaml --base main

  # A comment for a pull request
  kedge plan root.yaml --base origin/main -o markdown > plan.md

  # With a second repository on this disk, and no network
  kedge plan apps/ --base main --repo https://example.com/team/charts.git=../charts --offline`,
		RunE: c.run,
	}
	c.bind(cmd)
	c.color.Bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.base, "base", "HEAD", "the `REVISION` to compare with, from where the current branch left it")
	flags.StringVarP(&c.output, "output", "o", "text", "text, json or markdown")
	flags.IntVar(&c.maxBytes, "max-bytes", plan.MaxComment, "the largest Markdown to write")
	flags.BoolVar(&c.strict, "strict", false, "exit with 2 if anything was not evaluated")
	return cmd
}

func (c *planCommand) run(cmd *cobra.Command, roots []string) error {
	switch {
	case !slices.Contains([]string{"text", "json", "markdown"}, c.output):
		return fmt.Errorf("--output is %q: use text, json or markdown", c.output)
	case c.maxBytes < plan.MinComment:
		return fmt.Errorf("--max-bytes must be at least %d", plan.MinComment)
	case c.base == "":
		return errors.New("--base is empty: name a branch or a commit")
	}
	workspace, err := c.open(cmd, roots, c.base)
	if err != nil {
		return err
	}
	defer workspace.Close()
	base, head, err := workspace.Compare(cmd.Context())
	if err != nil {
		return err
	}
	p, err := plan.Make(cmd.Context(), base, head)
	if err != nil {
		return err
	}
	switch err := c.print(cmd.OutOrStdout(), p); {
	case err != nil:
		return err
	case len(p.Errors) > 0, c.strict && len(p.NotEvaluated) > 0:
		return exit(exitFailed)
	case p.Summary.Changes:
		return exit(exitFound)
	}
	return nil
}

func (c *planCommand) print(out io.Writer, p *plan.Plan) (err error) {
	switch c.output {
	case "json":
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(p)
	case "markdown":
		_, err = io.WriteString(out, p.Markdown(c.maxBytes))
	default:
		_, err = io.WriteString(out, p.Text(c.color.On(out)))
	}
	return err
}
