package apps

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/clusterpb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	labelWidth   = 20
	treeFormat   = "tree"
	detailedTree = "tree=detailed"
)

// view says what to show of an Application.
type view struct {
	format            *command.Choice
	operation, params bool
}

func bindView(cmd *cobra.Command) *view {
	return &view{format: command.Output(cmd, "wide", "name", treeFormat, detailedTree)}
}

func newGet() *cobra.Command {
	cmd := newCommand("get APP", "Show an Application and its objects", "kedge app get web --refresh", "kedge app get web -o tree", "kedge app get web -o json")
	v, refresh := bindView(cmd), bindRefresh(cmd)
	cmd.Flags().BoolVar(&v.operation, "show-operation", false, "show the last sync too")
	cmd.Flags().BoolVar(&v.params, "show-params", false, "show the Helm parameters too")
	bindSourceChoice(cmd)
	command.Timeout(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		return c.Limited("application "+c.Args[0], func(c *command.Call) error {
			app, err := get(c, named(c), refresh())
			if err != nil {
				return err
			}
			return v.print(c, app)
		})
	})
}

func (v *view) print(c *command.Call, app *v1alpha1.Application) error {
	if v.format.IsData() || v.format.Value == "name" {
		return listing.PrintOne(c, v.format, app)
	}
	printSummary(c, app)
	if len(app.Status.Conditions) > 0 {
		table := terminal.NewTable("CONDITION", "MESSAGE", "LAST TRANSITION")
		for _, condition := range app.Status.Conditions {
			table.Row(condition.Type, condition.Message, moment(condition.LastTransitionTime))
		}
		c.Out.Line()
		c.Out.Table(table)
	}
	if state := app.Status.OperationState; v.operation && state != nil {
		c.Out.Line()
		printOperation(c.Out, state)
	}
	if v.params {
		if err := printParameters(c, &app.Spec); err != nil {
			return err
		}
	}
	if len(app.Status.Resources) == 0 {
		return nil
	}
	c.Out.Line()
	if v.format.Value != "wide" {
		return printObjectTree(c, app, v.format.Value == detailedTree)
	}
	table := terminal.NewTable(command.Header(objectColumns)...)
	for _, object := range objectsOf(app) {
		table.Row(object.cells()...)
	}
	c.Out.Table(table)
	return nil
}

func moment(t *metav1.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.String()
}

func printSummary(c *command.Call, app *v1alpha1.Application) {
	out := c.Out
	out.Field(labelWidth, "Name:", refOf(app))
	out.Field(labelWidth, "Project:", application.Project(app))
	out.Field(labelWidth, "Server:", clusterOf(&app.Spec))
	out.Field(labelWidth, "Namespace:", app.Spec.Destination.Namespace)
	out.Field(labelWidth, "URL:", siteOf(c), "/applications/", refOf(app))
	printSources(out, &app.Spec)
	printWindows(c, app)
	out.Field(labelWidth, "Sync Policy:", policyOf(app, "Automated", " (Prune)"))
	target := ""
	if word := map[v1alpha1.SyncStatusCode]string{v1alpha1.SyncStatusSynced: " to ", v1alpha1.SyncStatusOutOfSync: " from "}[app.Status.Sync.Status]; word != "" {
		resolved := append(application.Revisions(app.Status.Sync.Revision, app.Status.Sync.Revisions), "")[0]
		target = word + withCommit(firstSource(&app.Spec).TargetRevision, resolved)
	}
	out.Field(labelWidth, "Sync Status:", terminal.Status(app.Status.Sync.Status), target)
	out.Field(labelWidth, "Health Status:", terminal.Status(app.Status.Health.Status))
}

// withCommit shows a target with what it resolved to: "main (5f0c1d2)".
func withCommit(target, resolved string) string {
	if target = cmp.Or(target, "HEAD"); resolved == "" || len(target) >= 7 && strings.HasPrefix(resolved, target) || resolved == target {
		return target
	}
	if len(resolved) >= 40 && !strings.ContainsAny(resolved, ":.") {
		resolved = resolved[:7]
	}
	return target + " (" + resolved + ")"
}

func siteOf(c *command.Call) string {
	if settings, err := clusterpb.NewSettingsServiceClient(c).Get(c, &clusterpb.SettingsQuery{}); err == nil && settings.GetUrl() != "" {
		return strings.TrimSuffix(settings.GetUrl(), "/")
	}
	return strings.TrimSuffix(c.Base().String(), "/")
}

func printSources(out *terminal.Printer, spec *v1alpha1.ApplicationSpec) {
	if len(spec.Sources) > 0 {
		out.Line("Sources:")
	} else {
		out.Line("Source:")
	}
	optional := func(label, value string) {
		if value != "" {
			out.Field(labelWidth, "  "+label, value)
		}
	}
	for _, source := range sourcesOf(spec) {
		out.Field(labelWidth, "- Repo:", source.RepoURL)
		out.Field(labelWidth, "  Target:", source.TargetRevision)
		optional("Path:", source.Path)
		optional("Chart:", source.Chart)
		optional("Ref:", source.Ref)
		if source.Helm != nil {
			optional("Helm Values:", strings.Join(source.Helm.ValueFiles, ","))
		}
		if source.Kustomize != nil {
			optional("Name Prefix:", source.Kustomize.NamePrefix)
		}
	}
}

func printWindows(c *command.Call, app *v1alpha1.Application) {
	windows, err := service(c).GetApplicationSyncWindows(c, &applicationpb.ApplicationSyncWindowsQuery{Name: &app.Name, AppNamespace: &app.Namespace})
	has := func(list []*applicationpb.ApplicationSyncWindow, kind string) bool {
		return slices.ContainsFunc(list, func(w *applicationpb.ApplicationSyncWindow) bool { return w.GetKind() == kind })
	}
	state, active := "Sync Allowed", windows.GetActiveWindows()
	switch {
	case err != nil:
		// An Application whose project is missing is still worth showing. Its conditions say what is wrong.
		state = "Unknown"
	case !windows.GetCanSync():
		state = "Sync Denied"
	case has(active, "deny"), has(windows.GetAssignedWindows(), "allow") && !has(active, "allow"):
		state = "Manual Allowed"
	}
	c.Out.Field(labelWidth, "SyncWindow:", state)
	if assigned := windows.GetAssignedWindows(); len(assigned) > 0 {
		c.Out.Field(labelWidth, "Assigned Windows:", strings.Join(command.Map(assigned, func(w *applicationpb.ApplicationSyncWindow) string {
			return w.GetKind() + ":" + w.GetSchedule() + ":" + w.GetDuration()
		}), ","))
	}
}

func printOperation(out *terminal.Printer, state *v1alpha1.OperationState) {
	if result := state.SyncResult; result != nil {
		out.Field(labelWidth, "Operation:", "Sync")
		out.Field(labelWidth, "Sync Revision:", strings.Join(application.Revisions(result.Revision, result.Revisions), ", "))
	}
	end := time.Now()
	if state.FinishedAt != nil {
		end = state.FinishedAt.Time
	}
	out.Field(labelWidth, "Phase:", terminal.Status(state.Phase))
	out.Field(labelWidth, "Start:", moment(&state.StartedAt))
	out.Field(labelWidth, "Finished:", moment(state.FinishedAt))
	out.Field(labelWidth, "Duration:", end.Sub(state.StartedAt.Time).Truncate(time.Second))
	if state.Message != "" {
		out.Field(labelWidth, "Message:", state.Message)
	}
}

func printParameters(c *command.Call, spec *v1alpha1.ApplicationSpec) error {
	sources := sourcesOf(spec)
	if c.Changed("source-position", "source-name") {
		i, err := chosenSource(c, spec)
		if err != nil {
			return err
		}
		sources = sources[i : i+1]
	}
	table := terminal.NewTable("NAME", "VALUE")
	for _, source := range sources {
		if source.Helm != nil {
			for _, parameter := range source.Helm.Parameters {
				table.Row(parameter.Name, parameter.Value)
			}
		}
	}
	c.Out.Line()
	c.Out.Table(table)
	return nil
}
