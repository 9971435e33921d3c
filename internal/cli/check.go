package cli

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/check"
	"github.com/kedge-cd/kedge/internal/cli/command"
)

type checkCommand struct {
	workspace    workspaceFlags
	options      check.Options
	color        command.ColorMode
	base, output string
	strict, list bool
}

func newCheck() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check [ROOT...]",
		Short: "Find what is wrong with a tree of Applications, before it is merged",
		Long: `Check renders the whole tree without a cluster. It looks for faults in builds, schemas, projects, RBAC and layout,
for leaked secrets and, where .kedge.yaml asks, for what Trivy and Kyverno find and versions that are promoted too soon.

It exits 0 if there are only warnings, 1 if there are errors, and 2 if a check could not run.`,
		Example: `  kedge check clusters/production/root.yaml
  kedge check --base origin/main -o github
  kedge check apps/ --enable chart-unpinned --skip soak -o sarif > kedge.sarif`,
		RunE: c.run,
	}
	c.workspace.bind(cmd)
	c.color.Bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.base, "base", "", "report only on what has changed since this `REVISION`, and on what the change breaks")
	flags.StringVarP(&c.output, "output", "o", "text", "the `FORMAT`: text, json, sarif or github")
	flags.StringSliceVar(&c.options.Only, "only", nil, "run only these `RULES` or checks")
	flags.StringSliceVar(&c.options.Skip, "skip", nil, "leave out these `RULES` or checks")
	flags.StringSliceVar(&c.options.Enable, "enable", nil, "also run these `RULES`, which are off by default")
	flags.BoolVar(&c.strict, "strict", false, "exit 1 for warnings too")
	flags.BoolVar(&c.list, "list-rules", false, "list the rules, and check nothing")
	var ids []string
	for _, rule := range check.Rules {
		ids = append(ids, cobra.CompletionWithDesc(rule.ID, rule.Summary))
	}
	for flag, choices := range map[string][]string{"only": ids, "skip": ids, "enable": ids, "output": {"text", "json", "sarif", "github"}} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	}
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, roots []string) error {
	out := cmd.OutOrStdout()
	if c.list {
		return listRules(out)
	}
	write := map[string]func(*check.Report, io.Writer) error{
		"text":   func(r *check.Report, w io.Writer) error { return r.WriteText(w, c.color.On(w)) },
		"json":   (*check.Report).WriteJSON,
		"sarif":  (*check.Report).WriteSARIF,
		"github": (*check.Report).WriteGitHub,
	}[c.output]
	if write == nil {
		return fmt.Errorf("--output is text, json, sarif or github, not %q", c.output)
	}
	ws, err := c.workspace.open(cmd, roots, c.base)
	if err != nil {
		return err
	}
	defer ws.Close()
	c.options.Changed, c.options.Now = c.base != "", time.Now()
	report, err := check.Run(cmd.Context(), ws, c.options)
	if err == nil {
		err = write(report, out)
	}
	switch {
	case err != nil:
		return err
	case report.Summary.Incomplete:
		return report.Failure()
	case report.Summary.Errors > 0 || c.strict && report.Summary.Warnings > 0:
		return exit(exitFound)
	}
	return nil
}

func listRules(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CHECK\tRULE\tLEVEL\tFINDS")
	for _, rule := range check.Rules {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", rule.Check, rule.ID, rule.Level, rule.Summary)
	}
	return table.Flush()
}
