// Package repos has the commands for repositories, and for the credentials, certificates and keys that go with them.
package repos

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/repositorypb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

// Commands returns the package's top-level commands.
func Commands() []*cobra.Command {
	repo := command.Group("repo repos", "Manage repositories", newAdd(), newSet(), newList(), newGet(), newRemove(), newRefs(), newCharts(), newApps(), newDescribe())
	return []*cobra.Command{repo, newTemplates(), newCertificates(), newKeys()}
}

func service(c *command.Call) repositorypb.RepositoryServiceClient {
	return repositorypb.NewRepositoryServiceClient(c)
}

// hidden names the credentials that an entry has, whose values no reply holds. It reports false if that is not known.
func hidden(c *command.Call, request *kedgepb.GetConnectionRequest) ([]string, bool) {
	connection, err := kedgepb.NewConnectionServiceClient(c).GetConnection(c, request)
	return connection.GetHidden(), err == nil
}

func listing(c *command.Call) command.Listing[*v1alpha1pb.Repository] {
	return command.Listing[*v1alpha1pb.Repository]{
		Header: command.Header("TYPE NAME REPO INSECURE OCI LFS CREDS STATUS MESSAGE PROJECT"),
		Name:   (*v1alpha1pb.Repository).GetRepo,
		Row: func(r *v1alpha1pb.Repository) []any {
			var credentials any = "inherited"
			if !r.GetInheritedCreds() {
				secrets, _ := hidden(c, &kedgepb.GetConnectionRequest{Repo: r.GetRepo(), Project: r.GetProject()})
				credentials = len(secrets) > 0 || r.GetUseAzureWorkloadIdentity()
			}
			return []any{
				cmp.Or(r.GetType(), "git"), r.GetName(), r.GetRepo(), r.GetInsecure() || r.GetInsecureIgnoreHostKey(), r.GetEnableOCI(), r.GetEnableLfs(), credentials,
				terminal.Status(r.GetConnectionState().GetStatus()), r.GetConnectionState().GetMessage(), r.GetProject(),
			}
		},
	}
}

func bindRepository(cmd *cobra.Command) *connection {
	given := bindCredentials(cmd)
	given.field("name", "name", "its name, which a Helm repository needs")
	given.field("project", "project", "the only project that may use it")
	given.field("insecure-skip-server-verification", "insecure", "accept any certificate or host key")
	given.field("insecure-ignore-host-key", "insecureIgnoreHostKey", "accept any host key")
	given.field("enable-lfs", "enableLfs", "fetch the files of Git LFS")
	given.field("depth", "depth", "how many commits to fetch; 0 is all")
	given.field("webhook-manifest-cache-warm-disabled", "webhookManifestCacheWarmDisabled", "stored for Argo CD; Kedge does not use it")
	return given
}

func newAdd() *cobra.Command {
	cmd := command.New("add URL", "Add a repository, if the server can reach it",
		"kedge repo add https://git.example.com/shop.git --username kedge",
		"kedge repo add git@git.example.com:shop.git --ssh-private-key-path id_ed25519",
		"kedge repo add https://charts.example.com --type helm --name example")
	given := bindRepository(cmd)
	upsert := cmd.Flags().Bool("upsert", false, "replace one that exists and differs")
	dryRun := cmd.Flags().Bool("dry-run", false, "only try the connection")
	return command.Run(cmd, func(c *command.Call) error {
		repo, err := given.whole(c)
		switch {
		case err != nil:
			return err
		case repo.GetType() == "helm" && repo.GetName() == "":
			return errors.New("a Helm repository needs --name")
		case *dryRun:
			_, err = kedgepb.NewConnectionServiceClient(c).TestConnection(c, &kedgepb.TestConnectionRequest{Repository: repo})
			return report(c, "Repository", "can be reached", err)
		}
		_, err = service(c).CreateRepository(c, &repositorypb.RepoCreateRequest{Repo: repo, Upsert: *upsert})
		return report(c, "Repository", "added", err)
	})
}

func report(c *command.Call, what, outcome string, err error) error {
	if err == nil {
		c.Out.Line(what, " '", source.RedactURL(c.Args[0]), "' ", outcome)
	}
	return err
}

func newSet() *cobra.Command {
	cmd := command.New("set REPO", "Change some of a repository's settings or credentials, and keep the others", "kedge repo set https://git.example.com/shop.git --password-stdin")
	given := bindRepository(cmd)
	cmd.Flags().Lookup("project").Usage = "the project that the repository is scoped to"
	return command.Run(cmd, func(c *command.Call) error { return report(c, "Repository", "updated", given.update(c, false)) })
}

func bindRefresh(cmd *cobra.Command) *command.Choice {
	return command.Choose(cmd, "refresh", "", "try the connection now", "", "hard")
}

func bindProject(cmd *cobra.Command) *string {
	return cmd.Flags().String("project", "", "the project that the repository is scoped to")
}

func newList() *cobra.Command {
	cmd := command.New("list", "List repositories, with the state of each connection", "kedge repo list --refresh hard")
	output, refresh := command.Output(cmd, "wide", "url", "name"), bindRefresh(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		list, err := service(c).ListRepositories(c, &repositorypb.RepoQuery{ForceRefresh: refresh.Value != ""})
		if err != nil {
			return err
		}
		return listing(c).Print(c, output, list.GetItems())
	})
}

func newGet() *cobra.Command {
	cmd := command.New("get REPO", "Show a repository", "kedge repo get https://git.example.com/shop.git")
	output, refresh, project := command.Output(cmd, "wide", "url", "name"), bindRefresh(cmd), bindProject(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		repo, err := service(c).Get(c, &repositorypb.RepoQuery{Repo: c.Args[0], AppProject: *project, ForceRefresh: refresh.Value != ""})
		if err != nil {
			return err
		}
		return listing(c).PrintOne(c, output, repo)
	})
}

// removeEach asks once, and stops at the first failure.
func removeEach(c *command.Call, what string, remove func(url string) error) error {
	shown := command.Map(c.Args, source.RedactURL)
	if err := c.Confirm("remove the %s %s", strings.ToLower(what), strings.Join(shown, ", ")); err != nil {
		return err
	}
	for i, url := range c.Args {
		if err := remove(url); err != nil {
			return fmt.Errorf("remove %s: %w", shown[i], err)
		}
		c.Out.Line(what, " '", shown[i], "' removed")
	}
	return nil
}

func newRemove() *cobra.Command {
	cmd := command.New("rm REPO...", "Remove repositories, with their credentials", "kedge repo rm https://git.example.com/shop.git")
	project := bindProject(cmd)
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		return removeEach(c, "Repository", func(url string) error {
			_, err := service(c).DeleteRepository(c, &repositorypb.RepoQuery{Repo: url, AppProject: *project})
			return err
		})
	})
}
