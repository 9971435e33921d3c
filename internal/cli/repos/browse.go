package repos

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/api/repositorypb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

func newRefs() *cobra.Command {
	cmd := command.New("refs REPO", "List a repository's branches and tags", "kedge repo refs https://git.example.com/shop.git")
	output, project := command.Output(cmd, "wide"), bindProject(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		list := service(c).ListRefs
		if strings.HasPrefix(c.Args[0], "oci://") {
			list = service(c).ListOCITags
		}
		refs, err := list(c, &repositorypb.RepoQuery{Repo: c.Args[0], AppProject: *project})
		if err != nil {
			return err
		}
		if output.IsData() {
			return c.Out.Data(output.Value, refs)
		}
		table := terminal.NewTable("TYPE", "NAME")
		for _, branch := range refs.GetBranches() {
			table.Row("branch", branch)
		}
		for _, tag := range refs.GetTags() {
			table.Row("tag", tag)
		}
		c.Out.Table(table)
		return nil
	})
}

func newCharts() *cobra.Command {
	cmd := command.New("charts REPO", "List a Helm repository's charts", "kedge repo charts https://charts.example.com")
	output, project := command.Output(cmd, "wide", "name"), bindProject(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		charts, err := service(c).GetHelmCharts(c, &repositorypb.RepoQuery{Repo: c.Args[0], AppProject: *project})
		if err != nil {
			return err
		}
		return command.Listing[*repositorypb.HelmChart]{
			Header: command.Header("NAME VERSIONS"), Name: (*repositorypb.HelmChart).GetName,
			Row: func(chart *repositorypb.HelmChart) []any {
				return []any{chart.GetName(), strings.Join(chart.GetVersions(), ",")}
			},
		}.Print(c, output, charts.GetItems())
	})
}

// viewpoint is the Application for which a repository is read, since that decides the permission.
type viewpoint struct{ app, project, revision string }

func bindViewpoint(cmd *cobra.Command) *viewpoint {
	v := &viewpoint{}
	cmd.Flags().StringVar(&v.app, "app", "preview", "the name of an Application that you may create, or that has this source")
	cmd.Flags().StringVar(&v.project, "project", application.DefaultProject, "its project")
	cmd.Flags().StringVar(&v.revision, "revision", "", "the branch, tag, commit or chart version; by default HEAD")
	return v
}

func newApps() *cobra.Command {
	cmd := command.New("apps REPO", "List the folders that hold a chart or a kustomization", "kedge repo apps https://git.example.com/shop.git --project shop")
	output, v := command.Output(cmd, "wide", "name"), bindViewpoint(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		found, err := service(c).ListApps(c, &repositorypb.RepoAppsQuery{Repo: c.Args[0], Revision: v.revision, AppName: v.app, AppProject: v.project})
		if err != nil {
			return err
		}
		return command.Listing[*repositorypb.AppInfo]{
			Header: command.Header("TYPE PATH"), Name: (*repositorypb.AppInfo).GetPath, Row: func(a *repositorypb.AppInfo) []any { return []any{a.GetType(), a.GetPath()} },
		}.Print(c, output, found.GetItems())
	})
}

func newDescribe() *cobra.Command {
	cmd := command.New("describe REPO", "Show a source's values, images or plugin parameters", "kedge repo describe https://git.example.com/shop.git --path charts/web")
	output, v := command.Output(cmd, "yaml"), bindViewpoint(cmd)
	source := &v1alpha1pb.ApplicationSource{
		TargetRevision: &v.revision,
		Path:           cmd.Flags().String("path", "", "the folder in the repository"),
		Chart:          cmd.Flags().String("helm-chart", "", "the chart's name, in a Helm repository"),
	}
	cmd.MarkFlagsOneRequired("path", "helm-chart")
	return command.Run(cmd, func(c *command.Call) error {
		source.RepoURL = &c.Args[0]
		details, err := service(c).GetAppDetails(c, &repositorypb.RepoAppDetailsQuery{Source: source, AppName: v.app, AppProject: v.project})
		if err != nil {
			return err
		}
		return c.Out.Data(output.Value, details)
	})
}
