package repos

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/repocredspb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

const templateNoun = "Repository credentials for"

func newTemplates() *cobra.Command {
	return command.Group("repocreds", "Manage credentials for all repositories under a URL", newAddTemplate(), newSetTemplate(), newListTemplates(), newRemoveTemplate())
}

func templates(c *command.Call) repocredspb.RepoCredsServiceClient {
	return repocredspb.NewRepoCredsServiceClient(c)
}

func newAddTemplate() *cobra.Command {
	cmd := command.New("add URL", "Add credentials for all repositories under a URL", "kedge repocreds add https://git.example.com/shop --username kedge")
	given := bindCredentials(cmd)
	upsert := cmd.Flags().Bool("upsert", false, "replace those that exist and differ")
	return command.Run(cmd, func(c *command.Call) error {
		repo, err := given.whole(c)
		if err != nil {
			return err
		}
		// But for the URL, a template's fields have the names of a repository's.
		template := &v1alpha1pb.RepoCreds{Url: repo.Repo}
		repo.Repo = nil
		target := template.ProtoReflect()
		repo.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
			target.Set(target.Descriptor().Fields().ByName(field.Name()), value)
			return true
		})
		_, err = templates(c).CreateRepositoryCredentials(c, &repocredspb.RepoCredsCreateRequest{Creds: template, Upsert: *upsert})
		return report(c, templateNoun, "added", err)
	})
}

func newSetTemplate() *cobra.Command {
	cmd := command.New("set URL", "Change some of the credentials for a URL, and keep the others", "kedge repocreds set https://git.example.com/shop --password-stdin")
	given := bindCredentials(cmd)
	return command.Run(cmd, func(c *command.Call) error { return report(c, templateNoun, "updated", given.update(c, true)) })
}

func newListTemplates() *cobra.Command {
	cmd := command.New("list", "List the URLs that have credentials", "kedge repocreds list")
	output := command.Output(cmd, "wide", "url", "name")
	return command.Run(cmd, func(c *command.Call) error {
		list, err := templates(c).ListRepositoryCredentials(c, &repocredspb.RepoCredsQuery{})
		if err != nil {
			return err
		}
		return command.Listing[*v1alpha1pb.RepoCreds]{
			Header: []any{"URL PATTERN", "USERNAME", "SSH_CREDS", "TLS_CREDS"}, Name: (*v1alpha1pb.RepoCreds).GetUrl,
			Row: func(t *v1alpha1pb.RepoCreds) []any {
				row := []any{t.GetUrl(), cmp.Or(t.GetUsername(), "-")}
				if secrets, known := hidden(c, &kedgepb.GetConnectionRequest{Repo: t.GetUrl(), Template: true}); known {
					return append(row, slices.Contains(secrets, "sshPrivateKey"), slices.Contains(secrets, "tlsClientCertKey"))
				}
				return append(row, "-", "-")
			},
		}.Print(c, output, list.GetItems())
	})
}

func newRemoveTemplate() *cobra.Command {
	cmd := command.New("rm URL...", "Remove the credentials for a URL", "kedge repocreds rm https://git.example.com/shop")
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		return removeEach(c, templateNoun, func(url string) error {
			_, err := templates(c).DeleteRepositoryCredentials(c, &repocredspb.RepoCredsDeleteRequest{Url: url})
			return err
		})
	})
}
