package cli

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/internal/migrate"
)

type migrateCheck struct {
	scopeFlags
	render bool
	output string
}

func newMigrate() *cobra.Command {
	c := &migrateCheck{}
	check := &cobra.Command{
		Use:   "check",
		Short: "List what would change if Kedge took over from Argo CD, and the steps of the switch",
		Long: `Read the Argo CD in the kubeconfig's cluster, and change nothing.

With --render, this machine also fetches and renders every Application, with the installation's own
credentials, and compares it with its cluster by dry runs. It runs the ApplicationSets' generators too.

It exits with 1 if something is unsupported, would sync on takeover, or could not be checked.`,
		Example: `  kedge migrate check --render
  kedge migrate check --output values > kedge/installation.yaml`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.bindScope(check)
	check.Flags().BoolVar(&c.render, "render", false, "also list the Applications that would sync on takeover, with their diffs")
	check.Flags().StringVarP(&c.output, "output", "o", "text", "text, json, or values for Kedge's chart")
	return command.Group("migrate", "Switch from Argo CD", check)
}

func (c *migrateCheck) run(cmd *cobra.Command, _ []string) error {
	if !slices.Contains([]string{"text", "json", "values"}, c.output) {
		return fmt.Errorf("--output is %q: use text, json or values", c.output)
	}
	config, client, err := c.connectKube()
	if err != nil {
		return err
	}
	report, err := migrate.Check(cmd.Context(), config, client, migrate.Options{Scope: c.scope(), Render: c.render})
	if err != nil {
		return err
	}
	var text []byte
	switch c.output {
	case "values":
		text, err = yaml.Marshal(report.Values)
	case "json":
		text, err = json.MarshalIndent(report, "", "  ")
		text = append(text, '\n')
	default:
		text = []byte(terminal.Text(report.Text()))
	}
	if err == nil {
		_, err = cmd.OutOrStdout().Write(text)
	}
	if err == nil && !report.Clear() && c.output != "values" {
		return exit(exitFound)
	}
	return err
}
