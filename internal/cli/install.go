package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/deploy"
	"github.com/kedge-cd/kedge/internal/install"
	"github.com/kedge-cd/kedge/internal/params"
)

type installCommand struct {
	kubeFlags
	image string
	print bool
}

func newInstallCommand() *cobra.Command {
	c := &installCommand{}
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install or upgrade Kedge in the current kubeconfig's cluster",
		Long: `Apply Kedge's manifests, which this program holds, to the current kubeconfig's cluster.

Settings that the namespace already has are kept. Run it again to upgrade, or to grant the permissions
that a changed setting needs. Kedge has no public image: name your own with --image.`,
		Example: `  kedge install --image registry.example.com/kedge:0.1.0
  kedge install --namespace kedge --print > kedge.yaml`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.bindKube(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.image, "image", "", "Kedge's `IMAGE`; by default the one that is installed, else the chart's")
	flags.BoolVar(&c.print, "print", false, "only print the manifests, and contact no cluster")
	return cmd
}

func (c *installCommand) run(cmd *cobra.Command, _ []string) error {
	// This also finds a wrong flag before any cluster is asked.
	manifests, err := c.render(&install.Existing{})
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if c.print {
		text, err := manifests.YAML()
		if err == nil {
			_, err = out.Write(text)
		}
		return err
	}

	config, client, err := c.connectKube()
	if err != nil {
		return err
	}
	existing, err := install.Inspect(cmd.Context(), client, c.namespace)
	if err != nil {
		return err
	}
	if existing.Owner != "" {
		return fmt.Errorf("%s manages Kedge in the namespace %s: change it there, since this would undo its values", existing.Owner, c.namespace)
	}
	if manifests, err = c.render(existing); err != nil {
		return err
	}
	fmt.Fprintf(out, "Installing into the namespace %s of %s\n", c.namespace, config.Host)
	if err := manifests.Apply(cmd.Context(), client, func(name string) { fmt.Fprintln(out, "  applied", name) }); err != nil {
		return err
	}
	fmt.Fprint(out, strings.ReplaceAll(afterInstall, "NAMESPACE", c.namespace))
	for _, line := range params.Ignored(existing.Params) {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", line)
	}
	if c.image+existing.Image == "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning: the chart's image is not public. Unless your nodes hold it, run this again with --image.")
	}
	return nil
}

const afterInstall = `
To wait for Kedge, get the password of admin, and reach it at https://localhost:8080:

  kubectl -n NAMESPACE rollout status deployment -l app.kubernetes.io/part-of=kedge
  kubectl -n NAMESPACE get secret argocd-initial-admin-secret -o go-template='{{.data.password | base64decode}}'
  kubectl -n NAMESPACE port-forward service/kedge-api-server 8080:443
`

func (c *installCommand) render(existing *install.Existing) (install.Manifests, error) {
	values, err := existing.Values()
	if err != nil {
		return nil, err
	}
	if image := cmp.Or(c.image, existing.Image); image != "" {
		if values["image"], err = install.ImageValues(image); err != nil {
			return nil, err
		}
	}
	return install.Render(deploy.Chart(), c.namespace, values)
}
