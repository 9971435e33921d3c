package command

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/contexts"
	"github.com/kedge-cd/kedge/pkg/api/applicationsetpb"
	"github.com/kedge-cd/kedge/pkg/api/clusterpb"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/projectpb"
	"github.com/kedge-cd/kedge/pkg/api/repositorypb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

// completionTimeout keeps a server that is away from freezing the shell.
const completionTimeout = 5 * time.Second

// names lists what an argument of a use line can be.
var names = map[string]func(c *Call, typed string) ([]string, error){
	"APP": func(c *Call, typed string) ([]string, error) {
		namespace, name := Qualified(typed, "")
		page, err := kedgepb.NewApplicationServiceClient(c).ListSummaries(c, &kedgepb.ListSummariesRequest{Filter: &kedgepb.Filter{Search: name}, PageSize: 1000})
		return Map(page.GetItems(), func(s *kedgepb.Summary) string {
			if namespace != "" {
				return s.GetAppNamespace() + "/" + s.GetName()
			}
			return s.GetName()
		}), err
	},
	"APPSET": func(c *Call, _ string) ([]string, error) {
		list, err := applicationsetpb.NewApplicationSetServiceClient(c).List(c, &applicationsetpb.ApplicationSetListQuery{})
		return Map(list.GetItems(), func(s *v1alpha1pb.ApplicationSet) string { return s.GetMetadata().GetName() }), err
	},
	"PROJECT": func(c *Call, _ string) ([]string, error) {
		list, err := projectpb.NewProjectServiceClient(c).List(c, &projectpb.ProjectQuery{})
		return Map(list.GetItems(), func(p *v1alpha1pb.AppProject) string { return p.GetMetadata().GetName() }), err
	},
	"CLUSTER": func(c *Call, _ string) ([]string, error) {
		list, err := clusterpb.NewClusterServiceClient(c).List(c, &clusterpb.ClusterQuery{})
		return Map(list.GetItems(), (*v1alpha1pb.Cluster).GetName), err
	},
	"REPO": func(c *Call, _ string) ([]string, error) {
		list, err := repositorypb.NewRepositoryServiceClient(c).ListRepositories(c, &repositorypb.RepoQuery{})
		return Map(list.GetItems(), (*v1alpha1pb.Repository).GetRepo), err
	},
	"CONTEXT": func(c *Call, _ string) ([]string, error) {
		config, err := c.Options.File().Load()
		if err != nil {
			return nil, err
		}
		return Map(config.Contexts, func(r contexts.Reference) string { return r.Name }), nil
	},
}

// inert names mean nothing to a shell, some of which expand what they are offered.
var inert = regexp.MustCompile(`^[\w.:/@+-]+$`)

func completer(params []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		param := ""
		if last := len(params) - 1; len(args) <= last || last >= 0 && strings.Contains(params[last], "...") {
			param = strings.Trim(params[min(len(args), last)], "[].")
		}
		if param == "FILE" {
			return nil, cobra.ShellCompDirectiveDefault
		}
		c, err := newCall(cmd, args)
		if err != nil || names[param] == nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		defer c.Close()
		ctx, cancel := context.WithTimeout(c.Context, completionTimeout)
		defer cancel()
		// The command itself will report a fault.
		found, _ := names[param](c.With(ctx), typed)
		slices.Sort(found)
		return slices.DeleteFunc(slices.Compact(found), func(name string) bool {
			return !strings.HasPrefix(name, typed) || slices.Contains(args, name) || !inert.MatchString(name)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}
