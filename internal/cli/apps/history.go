package apps

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func newHistory() *cobra.Command {
	cmd := newCommand("history APP", "List an Application's deployments", "kedge app history web")
	output := command.Output(cmd, "wide", "id")
	return command.Run(cmd, func(c *command.Call) error {
		app, err := get(c, named(c), "")
		if err != nil {
			return err
		}
		if output.Value != "wide" {
			return command.Listing[v1alpha1.RevisionHistory]{Name: func(h v1alpha1.RevisionHistory) string { return strconv.FormatInt(h.ID, 10) }}.Print(c, output, app.Status.History)
		}
		var repos []string
		tables := map[string]*terminal.Table{}
		for _, entry := range app.Status.History {
			resolved := application.Revisions(entry.Revision, entry.Revisions)
			for i, source := range application.SourcesOf(entry.Source, entry.Sources).List {
				if tables[source.RepoURL] == nil {
					repos, tables[source.RepoURL] = append(repos, source.RepoURL), terminal.NewTable("SOURCE", source.RepoURL)
					tables[source.RepoURL].Row("ID", "DATE", "REVISION")
				}
				tables[source.RepoURL].Row(entry.ID, moment(&entry.DeployedAt), withCommit(source.TargetRevision, at(resolved, i)))
			}
		}
		for i, repo := range repos {
			if i > 0 {
				c.Out.Line()
			}
			c.Out.Table(tables[repo])
		}
		return nil
	})
}

// at is "" past a list's end.
func at(list []string, i int) string {
	if i < len(list) {
		return list[i]
	}
	return ""
}

func newRevision() *cobra.Command {
	cmd := newCommand("revision APP [REVISION]", "Describe a commit, a chart or an OCI artifact, by default the one last compared",
		"kedge app revision web", "kedge app revision web 5f0c1d2")
	output := command.Output(cmd, "yaml")
	bindSourceChoice(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		app, err := get(c, named(c), "")
		if err != nil {
			return err
		}
		i, err := chosenSource(c, &app.Spec)
		if err != nil {
			return err
		}
		source, compared := sourcesOf(&app.Spec)[i], application.Revisions(app.Status.Sync.Revision, app.Status.Sync.Revisions)
		query := &applicationpb.RevisionMetadataQuery{
			Name: &app.Name, AppNamespace: &app.Namespace, SourceIndex: new(int32(i)), Revision: new(cmp.Or(c.Arg(1), at(compared, i), source.TargetRevision, "HEAD")),
		}
		var details proto.Message
		switch {
		case strings.HasPrefix(source.RepoURL, "oci://"):
			details, err = service(c).GetOCIMetadata(c, query)
		case source.Chart != "":
			details, err = service(c).RevisionChartDetails(c, query)
		default:
			details, err = service(c).RevisionMetadata(c, query)
		}
		if err != nil {
			return err
		}
		return c.Out.Data(output.Value, details)
	})
}
