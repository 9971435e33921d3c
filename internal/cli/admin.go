package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/backup"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/internal/inventory"
)

func newAdmin() *cobra.Command {
	return command.Group("admin", "Save and restore an installation", newExport(), newImport())
}

// scopeFlags say where an installation is.
type scopeFlags struct {
	kubeFlags
	applicationNamespaces, setNamespaces []string
}

func (f *scopeFlags) bindScope(cmd *cobra.Command) {
	f.bindKube(cmd)
	const usage = "more namespaces that hold %s, if argocd-cmd-params-cm does not list them"
	cmd.Flags().StringSliceVar(&f.applicationNamespaces, "application-namespaces", nil, fmt.Sprintf(usage, "Applications"))
	cmd.Flags().StringSliceVar(&f.setNamespaces, "applicationset-namespaces", nil, fmt.Sprintf(usage, "ApplicationSets"))
}

func (f *scopeFlags) scope() inventory.Scope {
	return inventory.Scope{Namespace: f.namespace, ApplicationNamespaces: f.applicationNamespaces, SetNamespaces: f.setNamespaces}
}

type exportCommand struct {
	scopeFlags
	out       string
	noSecrets bool
}

func newExport() *cobra.Command {
	c := &exportCommand{}
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Save everything of an installation that is not in Git",
		Long: `Write the settings, credentials, projects, Applications and ApplicationSets of the kubeconfig's cluster, with
their history. The file holds secrets, unencrypted, and only its owner can read it.`,
		Example: `  kedge admin export --out backup.yaml
  kedge admin export | age --recipient "$KEY" > backup.yaml.age`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.bindScope(cmd)
	cmd.Flags().StringVarP(&c.out, "out", "o", "-", "the `FILE` to write, or - for standard output")
	cmd.Flags().BoolVar(&c.noSecrets, "no-secrets", false, "leave out every Secret")
	return cmd
}

func (c *exportCommand) run(cmd *cobra.Command, _ []string) error {
	if c.out == "-" && !c.noSecrets && terminal.Is(cmd.OutOrStdout()) {
		return errors.New("an export holds secrets, so it is not shown on a terminal: give --out FILE, or pipe it")
	}
	_, client, err := c.connectKube()
	if err != nil {
		return err
	}
	archive, err := backup.Export(cmd.Context(), client, c.scope(), !c.noSecrets)
	if err != nil {
		return err
	}
	text, err := archive.Text()
	if err != nil {
		return err
	}
	if c.out == "-" {
		err = writePrivately(cmd.OutOrStdout(), text)
	} else {
		err = savePrivately(c.out, text)
	}
	if err != nil {
		return fmt.Errorf("write the export: %w", err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Exported %s.\n", archive)
	if archive.Secrets() > 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "The export holds secrets, unencrypted. Keep it out of Git.")
	}
	return nil
}

// writePrivately also covers the file that a shell has made for ">".
func writePrivately(out io.Writer, text []byte) error {
	if file, ok := out.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			if err := file.Chmod(0o600); err != nil {
				return err
			}
		}
	}
	_, err := out.Write(text)
	return err
}

// savePrivately replaces a file only with a whole one, so that a full disk does not cost the last export.
func savePrivately(path string, text []byte) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, text, 0o600)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".kedge-export-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(writePrivately(file, text), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

type importCommand struct {
	kubeFlags
	options backup.Options
	edited  bool
}

func newImport() *cobra.Command {
	c := &importCommand{}
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Restore an export of Kedge or of Argo CD",
		Long: `Create or update each object of an export, and delete nothing. FILE may be - for standard input.

Nothing is changed unless the file is whole, and the cluster accepts every object in a dry run.`,
		Example: `  kedge admin import backup.yaml --dry-run
  kedge admin import backup.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: c.run,
	}
	c.bindKube(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&c.options.DryRun, "dry-run", false, "only say what would change")
	flags.BoolVar(&c.options.RootsOnly, "roots-only", false, "leave Applications to the parents and sets that create them, so that waves keep their order")
	flags.BoolVar(&c.edited, "edited", false, "accept a file that was changed on purpose")
	return cmd
}

func (c *importCommand) read(cmd *cobra.Command, name string) (*backup.Archive, error) {
	in := cmd.InOrStdin()
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		if info, err := file.Stat(); err == nil && info.Size() > backup.MaxSize {
			return nil, fmt.Errorf("%s: %w", name, backup.ErrTooLarge)
		}
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(in, backup.MaxSize+1))
	if err != nil {
		return nil, err
	}
	archive, err := backup.Parse(text, c.edited)
	if errors.Is(err, backup.ErrIncomplete) {
		err = fmt.Errorf("%w. If you changed it yourself, add --edited", err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return archive, nil
}

func (c *importCommand) run(cmd *cobra.Command, args []string) error {
	archive, err := c.read(cmd, args[0])
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	_, client, err := c.connectKube()
	if err != nil {
		return err
	}
	c.options.Namespace = c.namespace
	outcomes, err := archive.Import(cmd.Context(), client, c.options)
	suffix := ""
	if c.options.DryRun {
		suffix = " (dry run)"
	}
	for _, outcome := range outcomes {
		fmt.Fprintf(cmd.OutOrStdout(), "%s %s%s\n", outcome.Object, outcome.Verb, suffix)
		if outcome.Paused {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s deploys Argo CD, beside which Kedge would not work, so it is paused by the annotation %s.\n", outcome.Object, application.SkipAnnotation)
		}
	}
	return err
}
