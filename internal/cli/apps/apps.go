// Package apps has the commands for Applications and ApplicationSets.
package apps

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Commands returns the package's top-level commands.
func Commands() []*cobra.Command {
	app := command.Group("app apps application", "Manage Applications",
		newList(), newGet(), newCreate(), newSet(), newUnset(), newEdit(), newPatch(), newDelete(), newAddSource(), newRemoveSource(),
		newSync(), newWait(), newRollback(), newRelease(), newTerminate(), newApprove(), newConfirmDeletion(),
		newDiff(), newManifests(), newHistory(), newCompare(), newRevision(), newWhy(), newTree(), newEvents(), newLinks(),
		newResources(), newGetResource(), newPatchResource(), newDeleteResource(), newActions(), newLogs(), newExec())
	return []*cobra.Command{app, newSets(), newVersions(), newApprove()}
}

func service(c *command.Call) applicationpb.ApplicationServiceClient {
	return applicationpb.NewApplicationServiceClient(c)
}

// newCommand is command.New with --app-namespace.
func newCommand(use, summary string, examples ...string) *cobra.Command {
	cmd := command.New(use, summary, examples...)
	cmd.Flags().StringP("app-namespace", "N", "", "the `NAMESPACE` of Applications that are not written as NAMESPACE/NAME")
	return cmd
}

// ref names an Application. With a project, the server tells an absent one from a forbidden one.
type ref struct{ namespace, name, project string }

func (r ref) String() string {
	if r.namespace == "" {
		return r.name
	}
	return r.namespace + "/" + r.name
}

func appNamespace(c *command.Call) string {
	namespace, _ := c.Command.Flags().GetString("app-namespace")
	return namespace
}

func parseRef(c *command.Call, text string) (r ref) {
	r.namespace, r.name = command.Qualified(text, appNamespace(c))
	return r
}

// named is the Application of the first argument.
func named(c *command.Call) ref { return parseRef(c, c.Args[0]) }

func refOf(app *v1alpha1.Application) ref { return ref{namespace: app.Namespace, name: app.Name} }

func (r ref) query() *applicationpb.ApplicationQuery {
	query := &applicationpb.ApplicationQuery{Name: &r.name, AppNamespace: &r.namespace}
	if r.project != "" {
		query.Projects = []string{r.project}
	}
	return query
}

func (r ref) resources() *applicationpb.ResourcesQuery {
	return &applicationpb.ResourcesQuery{ApplicationName: &r.name, AppNamespace: &r.namespace, Project: &r.project}
}

// decoded gives an Application its type, which the API leaves out, so that what is printed can be applied.
func decoded(message *v1alpha1pb.Application, err error) (*v1alpha1.Application, error) {
	if err != nil {
		return nil, err
	}
	app, err := convert.Object[v1alpha1.Application](message)
	if err == nil {
		app.APIVersion, app.Kind = v1alpha1.GroupVersion.String(), v1alpha1.ApplicationKind
	}
	return app, err
}

// get takes "normal" or "hard" to have the Application compared anew first.
func get(c *command.Call, r ref, refresh string) (*v1alpha1.Application, error) {
	query := r.query()
	if refresh != "" {
		query.Refresh = &refresh
	}
	app, err := decoded(service(c).Get(c, query))
	if err != nil {
		return nil, fmt.Errorf("application %s: %w", r, err)
	}
	return app, nil
}

func list(c *command.Call, query *applicationpb.ApplicationQuery) ([]*v1alpha1.Application, error) {
	found, err := service(c).List(c, query)
	if err != nil {
		return nil, err
	}
	apps := make([]*v1alpha1.Application, len(found.GetItems()))
	for i, message := range found.GetItems() {
		if apps[i], err = decoded(message, nil); err != nil {
			return nil, err
		}
	}
	return apps, nil
}

// bindRefresh returns what gives the last argument of get.
func bindRefresh(cmd *cobra.Command) func() string {
	normal := cmd.Flags().Bool("refresh", false, "compare with Git anew first")
	hard := cmd.Flags().Bool("hard-refresh", false, "the same, and render anew too")
	return func() string {
		switch {
		case *hard:
			return "hard"
		case *normal:
			return "normal"
		}
		return ""
	}
}

// selection is the Applications of a command that takes several.
type selection struct {
	selector string
	projects []string
}

func bindSelection(cmd *cobra.Command) *selection {
	s := &selection{}
	cmd.Flags().StringVarP(&s.selector, "selector", "l", "", "take the Applications whose labels match this")
	return s
}

func (s *selection) refs(c *command.Call) ([]ref, error) {
	filtered := s.selector != "" || len(s.projects) > 0
	switch {
	case !filtered && len(c.Args) == 0:
		return nil, errors.New("name an Application, or choose some with --selector")
	case !filtered:
		return command.Map(c.Args, func(arg string) ref { return parseRef(c, arg) }), nil
	case len(c.Args) > 0:
		return nil, errors.New("give names or a filter, not both")
	case slices.Contains(s.projects, ""):
		return nil, errors.New("--project is empty")
	}
	apps, err := list(c, &applicationpb.ApplicationQuery{Selector: &s.selector, Projects: s.projects, AppNamespace: new(appNamespace(c))})
	if err == nil && len(apps) == 0 {
		err = errors.New("no Application matches the filter")
	}
	return command.Map(apps, refOf), err
}

// sourcesOf returns the spec's own sources, so that a change to one changes the spec.
func sourcesOf(spec *v1alpha1.ApplicationSpec) (sources []*v1alpha1.ApplicationSource) {
	for i := range spec.Sources {
		sources = append(sources, &spec.Sources[i])
	}
	if len(sources) == 0 && spec.Source != nil {
		sources = append(sources, spec.Source)
	}
	return sources
}

func firstSource(spec *v1alpha1.ApplicationSpec) (first v1alpha1.ApplicationSource) {
	if sources := sourcesOf(spec); len(sources) > 0 {
		first = *sources[0]
	}
	return first
}

func positionOf(spec *v1alpha1.ApplicationSpec, name string) (int, error) {
	i := slices.IndexFunc(sourcesOf(spec), func(s *v1alpha1.ApplicationSource) bool { return s.Name == name })
	if i < 0 {
		return 0, fmt.Errorf("the Application has no source named %q", name)
	}
	return i + 1, nil
}

func bindSourceChoice(cmd *cobra.Command) {
	cmd.Flags().Int("source-position", -1, "which of several sources, counting from 1")
	if cmd.Flags().Lookup("source-name") == nil {
		cmd.Flags().String("source-name", "", "which of several sources, by its name")
	}
}

// chosenSource gives the index that --source-position or --source-name means. One source needs neither.
func chosenSource(c *command.Call, spec *v1alpha1.ApplicationSpec) (index int, err error) {
	position, _ := c.Command.Flags().GetInt("source-position")
	name, _ := c.Command.Flags().GetString("source-name")
	count := len(sourcesOf(spec))
	switch {
	case name != "" && position != -1:
		return 0, errors.New("give --source-name or --source-position, not both")
	case name != "":
		position, err = positionOf(spec, name)
	case count == 0:
		err = errors.New("the Application has no source")
	case position == -1 && count == 1:
		position = 1
	case position < 1 || position > count:
		err = fmt.Errorf("choose a source with --source-name, or with --source-position from 1 to %d", count)
	}
	return position - 1, err
}

// revisions are the flags that ask for other revisions than the spec's.
type revisions struct {
	one       string
	many      []string
	positions []int64
	names     []string
}

func (r *revisions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&r.one, "revision", "", "a branch, tag, commit or chart version, in place of the spec's")
	flags.StringArrayVar(&r.many, "revisions", nil, "the same for several sources; one for each of --source-positions or --source-names")
	flags.Int64SliceVar(&r.positions, "source-positions", nil, "the sources that --revisions are for, counting from 1")
	flags.StringArrayVar(&r.names, "source-names", nil, "the same, by their names")
	cmd.MarkFlagsMutuallyExclusive("source-positions", "source-names")
	cmd.MarkFlagsMutuallyExclusive("revision", "revisions")
}

func (r *revisions) given() bool { return r.one != "" || len(r.many) > 0 }

func (r *revisions) positionsIn(app *v1alpha1.Application) ([]int64, error) {
	positions := slices.Clone(r.positions)
	for _, name := range r.names {
		position, err := positionOf(&app.Spec, name)
		if err != nil {
			return nil, err
		}
		positions = append(positions, int64(position))
	}
	if len(positions) != len(r.many) {
		return nil, errors.New("give one of --revisions for each of --source-positions or --source-names")
	}
	if r.one != "" && application.SpecSources(app).Plural {
		return nil, fmt.Errorf("application %s has a list of sources: use --revisions with --source-positions", app.Name)
	}
	return positions, nil
}
