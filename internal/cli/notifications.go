package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/notify/trial"
	"github.com/kedge-cd/kedge/internal/render/manifest"
)

type notificationsTest struct {
	kubeFlags
	trial.Request
	files []string
}

func newNotifications() *cobra.Command {
	c := &notificationsTest{}
	test := &cobra.Command{
		Use:   "test [[NAMESPACE/]APP]",
		Short: "Preview an Application's notifications, or send one",
		Long: `Show, for each subscription of an Application, whether its trigger holds and what its message says.
With --to, show one message whether or not anybody subscribes, and with --send, send it from this machine.

The Application and the settings come from the kubeconfig's cluster. Objects in -f files take the place of
the cluster's, and if they include the Application, no cluster is asked. Nothing is recorded as sent.

It exits with 1 if the settings or a message have a fault, or if sending fails.`,
		Example: `  kedge notifications test web
  kedge notifications test web --trigger on-sync-failed --to email:ops@example.com --send
  kedge notifications test -f web.yaml -f argocd-notifications-cm.yaml --template app-deployed`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.bindKube(test)
	flags := test.Flags()
	flags.StringArrayVarP(&c.files, "file", "f", nil, "a `FILE` with the Application, its project, the ConfigMap or the Secret; may be repeated")
	flags.StringVar(&c.Trigger, "trigger", "", "only this trigger")
	flags.StringVar(&c.Template, "template", "", "this template, with no trigger")
	flags.StringVar(&c.To, "to", "", "the destination, as `SERVICE[:RECIPIENT]`")
	flags.BoolVar(&c.Send, "send", false, "send the message to the destination of --to")
	test.MarkFlagsMutuallyExclusive("trigger", "template")
	return command.Group("notifications", "Try out notifications", test)
}

func (c *notificationsTest) run(cmd *cobra.Command, args []string) error {
	switch {
	case c.Send && c.To == "":
		return errors.New("--send needs --to SERVICE:RECIPIENT")
	case c.To != "" && c.Trigger == "" && c.Template == "":
		return errors.New("--to needs --trigger or --template, such as --trigger on-deployed")
	}
	world := &trial.World{Control: c.namespace}
	for _, file := range c.files {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		objects, err := manifest.Parse(file, manifest.Text(text))
		if err == nil {
			err = world.Add(objects...)
		}
		if err != nil {
			return err
		}
	}
	if err := c.complete(cmd.Context(), world, strings.Join(args, "")); err != nil {
		return err
	}
	sound, err := world.Try(cmd.Context(), c.Request, cmd.OutOrStdout())
	if err == nil && !sound {
		return exit(exitFound)
	}
	return err
}

func (c *notificationsTest) complete(ctx context.Context, world *trial.World, app string) error {
	if found, err := world.Choose(app); found || err != nil {
		return err
	}
	_, client, err := c.connectKube()
	if err != nil {
		return fmt.Errorf("look for the Application %s: %w", app, err)
	}
	return world.Fetch(ctx, client, app)
}
