package apps

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

var listing = command.Listing[*v1alpha1.Application]{
	Header: command.Header("NAME CLUSTER NAMESPACE PROJECT STATUS HEALTH SYNCPOLICY CONDITIONS REPO PATH TARGET"),
	Row: func(app *v1alpha1.Application) []any {
		source := firstSource(&app.Spec)
		return []any{
			refOf(app), clusterOf(&app.Spec), app.Spec.Destination.Namespace, application.Project(app),
			terminal.Status(app.Status.Sync.Status), terminal.Status(app.Status.Health.Status), policyOf(app, "Auto", "-Prune"),
			countConditions(app), source.RepoURL, source.Path, source.TargetRevision,
		}
	},
	Name: func(app *v1alpha1.Application) string { return refOf(app).String() },
}

func clusterOf(spec *v1alpha1.ApplicationSpec) string {
	return cmp.Or(spec.Destination.Server, spec.Destination.Name)
}

func policyOf(app *v1alpha1.Application, automatic, pruning string) string {
	switch automation := application.AutomationOf(app); {
	case !automation.Enabled:
		return "Manual"
	case automation.Prune:
		return automatic + pruning
	}
	return automatic
}

func countConditions(app *v1alpha1.Application) string {
	counts := map[string]int{}
	for _, condition := range app.Status.Conditions {
		counts[condition.Type]++
	}
	return cmp.Or(strings.Join(command.Map(slices.Sorted(maps.Keys(counts)), func(name string) string {
		if counts[name] > 1 {
			return fmt.Sprintf("%s(%d)", name, counts[name])
		}
		return name
	}), ","), "<none>")
}

func newList() *cobra.Command {
	cmd := newCommand("list", "List Applications", "kedge app list", "kedge app list --project shop --selector tier=web -o name")
	cmd.Aliases = []string{"ls"}
	chosen, output, flags := bindSelection(cmd), command.Output(cmd, "wide", "name"), cmd.Flags()
	flags.StringArrayVarP(&chosen.projects, "project", "p", nil, "only those of this project; may be repeated")
	repo := flags.StringP("repo", "r", "", "only those with a source in this repository")
	cluster := flags.StringP("cluster", "c", "", "only those whose destination has this name or server")
	path := flags.StringP("path", "P", "", "only those with a source at this path")
	return command.Run(cmd, func(c *command.Call) error {
		apps, err := list(c, &applicationpb.ApplicationQuery{Selector: &chosen.selector, Projects: chosen.projects, Repo: repo, AppNamespace: new(appNamespace(c))})
		if err != nil {
			return err
		}
		return listing.Print(c, output, slices.DeleteFunc(apps, func(app *v1alpha1.Application) bool {
			return *cluster != "" && app.Spec.Destination.Server != *cluster && app.Spec.Destination.Name != *cluster ||
				*path != "" && !slices.ContainsFunc(sourcesOf(&app.Spec), func(s *v1alpha1.ApplicationSource) bool { return s.Path == *path })
		}))
	})
}
