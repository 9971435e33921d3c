package apps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/api/applicationsetpb"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type set = v1alpha1.ApplicationSet

func newSets() *cobra.Command {
	return command.Group("appset appsets applicationset", "Manage ApplicationSets",
		newListSets(), newGetSet(), newCreateSet(), newGenerate(), newDeleteSet(), newApproveSet(), newSetApps(), newSetEvents())
}

func setService(c *command.Call) applicationsetpb.ApplicationSetServiceClient {
	return applicationsetpb.NewApplicationSetServiceClient(c)
}

func newSetCommand(use, summary string, examples ...string) (*cobra.Command, *string) {
	cmd := command.New(use, summary, examples...)
	return cmd, cmd.Flags().StringP("appset-namespace", "N", "", "the `NAMESPACE` of sets that do not name their own")
}

func setName(s *set) string { return ref{namespace: s.Namespace, name: s.Name}.String() }

func decodedSet(message *v1alpha1pb.ApplicationSet, err error) (*set, error) {
	if err != nil {
		return nil, err
	}
	s, err := convert.Object[set](message)
	if err == nil {
		s.APIVersion, s.Kind = v1alpha1.GroupVersion.String(), v1alpha1.ApplicationSetKind
	}
	return s, err
}

func setQuery(text, namespace string) *applicationsetpb.ApplicationSetGetQuery {
	namespace, name := command.Qualified(text, namespace)
	return &applicationsetpb.ApplicationSetGetQuery{Name: name, AppsetNamespace: namespace}
}

func getSet(c *command.Call, text, namespace string) (*set, error) {
	s, err := decodedSet(setService(c).Get(c, setQuery(text, namespace)))
	if err != nil {
		return nil, fmt.Errorf("applicationset %s: %w", text, err)
	}
	return s, nil
}

func templatePolicy(s *set, automatic, pruning string) string {
	return policyOf(&v1alpha1.Application{Spec: s.Spec.Template.Spec}, automatic, pruning)
}

var setListing = command.Listing[*set]{
	Header: command.Header("NAME PROJECT SYNCPOLICY HEALTH CONDITIONS REPO PATH TARGET"),
	Name:   setName,
	Row: func(s *set) []any {
		var holding []string
		for _, condition := range s.Status.Conditions {
			if condition.Status == "True" {
				holding = append(holding, condition.Type)
			}
		}
		source := firstSource(&s.Spec.Template.Spec)
		return []any{
			setName(s), cmp.Or(s.Spec.Template.Spec.Project, application.DefaultProject), templatePolicy(s, "Auto", "-Prune"), terminal.Status(s.Status.Health.Status),
			cmp.Or(strings.Join(holding, ","), "<none>"), source.RepoURL, source.Path, source.TargetRevision,
		}
	},
}

func newListSets() *cobra.Command {
	cmd, namespace := newSetCommand("list", "List ApplicationSets", "kedge appset list --project shop")
	output := command.Output(cmd, "wide", "name")
	projects := cmd.Flags().StringArrayP("project", "p", nil, "only those of this project; may be repeated")
	selector := cmd.Flags().StringP("selector", "l", "", "only those whose labels match this")
	return command.Run(cmd, func(c *command.Call) error {
		found, err := setService(c).List(c, &applicationsetpb.ApplicationSetListQuery{Projects: *projects, Selector: *selector, AppsetNamespace: *namespace})
		sets := make([]*set, len(found.GetItems()))
		for i := 0; i < len(sets) && err == nil; i++ {
			sets[i], err = decodedSet(found.GetItems()[i], nil)
		}
		if err != nil {
			return err
		}
		return setListing.Print(c, output, sets)
	})
}

func newGetSet() *cobra.Command {
	cmd, namespace := newSetCommand("get APPSET", "Show an ApplicationSet", "kedge appset get clients -o yaml")
	output := command.Output(cmd, "wide", "name")
	params := cmd.Flags().Bool("show-params", false, "show the template's Helm parameters too")
	return command.Run(cmd, func(c *command.Call) error {
		s, err := getSet(c, c.Args[0], *namespace)
		if err != nil {
			return err
		}
		if output.Value != "wide" {
			return setListing.PrintOne(c, output, s)
		}
		if printSet(c.Out, s); *params {
			return printParameters(c, &s.Spec.Template.Spec)
		}
		return nil
	})
}

func printSet(out *terminal.Printer, s *set) {
	template := &s.Spec.Template.Spec
	out.Field(labelWidth, "Name:", setName(s))
	out.Field(labelWidth, "Project:", cmp.Or(template.Project, application.DefaultProject))
	out.Field(labelWidth, "Server:", clusterOf(template))
	out.Field(labelWidth, "Namespace:", template.Destination.Namespace)
	out.Field(labelWidth, "Health Status:", terminal.Status(s.Status.Health.Status))
	printSources(out, template)
	out.Field(labelWidth, "SyncPolicy:", templatePolicy(s, "Automated", " (Prune)"))
	if len(s.Status.Conditions) > 0 {
		table := terminal.NewTable("CONDITION", "STATUS", "MESSAGE", "LAST TRANSITION")
		for _, condition := range s.Status.Conditions {
			table.Row(condition.Type, condition.Status, condition.Message, moment(condition.LastTransitionTime))
		}
		out.Line()
		out.Table(table)
	}
}

func readSets(c *command.Call, namespace string) (sets []*set, _ error) {
	for _, file := range c.Args {
		read, err := command.ReadObjects[set](c, file, v1alpha1.ApplicationSetKind)
		if err != nil {
			return nil, err
		}
		sets = append(sets, read...)
	}
	for _, s := range sets {
		s.Namespace = cmp.Or(s.Namespace, namespace)
	}
	return sets, nil
}

func newGenerate() *cobra.Command {
	cmd, namespace := newSetCommand("generate FILE...", "Print the Applications that the sets of a file would generate", "kedge appset generate clients.yaml -o yaml")
	output := command.Output(cmd, "wide", "name")
	return command.Run(cmd, func(c *command.Call) error {
		sets, err := readSets(c, *namespace)
		if err != nil {
			return err
		}
		var apps []*v1alpha1.Application
		for _, s := range sets {
			generated, err := setService(c).Generate(c, &applicationsetpb.ApplicationSetGenerateRequest{ApplicationSet: convert.Message[*v1alpha1pb.ApplicationSet](s)})
			if err != nil {
				return fmt.Errorf("applicationset %s: %w", s.Name, err)
			}
			for _, message := range generated.GetApplications() {
				app, err := decoded(message, nil)
				if err != nil {
					return err
				}
				apps = append(apps, app)
			}
		}
		return listing.Print(c, output, apps)
	})
}

type createSetCommand struct {
	output               *command.Choice
	upsert, dryRun, wait bool
}

func newCreateSet() *cobra.Command {
	cmd, namespace := newSetCommand("create FILE...", "Create the ApplicationSets of a file, a URL, or - for standard input",
		"kedge appset create clients.yaml --upsert", "kedge appset create clients.yaml --dry-run -o yaml")
	s := &createSetCommand{output: command.Output(cmd, "wide", "name")}
	cmd.Flags().BoolVar(&s.upsert, "upsert", false, "replace one that exists and differs")
	cmd.Flags().BoolVar(&s.dryRun, "dry-run", false, "store nothing; the status lists the Applications that it would have")
	cmd.Flags().BoolVar(&s.wait, "wait", false, "wait until its Applications are up to date")
	command.Timeout(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		sets, err := readSets(c, *namespace)
		for i := 0; i < len(sets) && err == nil; i++ {
			err = s.create(c, sets[i])
		}
		return err
	})
}

func (s *createSetCommand) create(c *command.Call, given *set) error {
	// This only decides a word. Create reports any fault that matters.
	before, _ := getSet(c, given.Name, given.Namespace)
	after, err := decodedSet(setService(c).Create(c, &applicationsetpb.ApplicationSetCreateRequest{
		Applicationset: convert.Message[*v1alpha1pb.ApplicationSet](given), Upsert: s.upsert, DryRun: s.dryRun,
	}))
	if err != nil {
		return fmt.Errorf("create applicationset %s: %w", given.Name, err)
	}
	outcome := "updated"
	if before == nil {
		outcome = "created"
	} else if equality.Semantic.DeepEqual([]any{before.Spec, before.Labels, before.Annotations}, []any{after.Spec, after.Labels, after.Annotations}) {
		outcome = "unchanged"
	}
	if s.dryRun {
		outcome += " (dry run)"
	} else if s.wait {
		if after, err = awaitSet(c, after, outcome == "updated"); err != nil {
			return err
		}
	}
	if s.output.Value != "wide" {
		return setListing.PrintOne(c, s.output, after)
	}
	c.Out.Line("ApplicationSet '", after.Name, "' ", outcome)
	return nil
}

// awaitSet waits for the condition ResourcesUpToDate. After an update that still speaks of the spec before, so the
// wait is also for the Applications that the new spec generates.
func awaitSet(c *command.Call, s *set, updated bool) (*set, error) {
	var wanted []*v1alpha1pb.Application
	if updated {
		generated, err := setService(c).Generate(c, &applicationsetpb.ApplicationSetGenerateRequest{ApplicationSet: convert.Message[*v1alpha1pb.ApplicationSet](s)})
		if err != nil {
			return nil, err
		}
		wanted = generated.GetApplications()
	}
	said := ""
	err := poll(c, "applicationset "+setName(s), func(c *command.Call) (bool, error) {
		now, err := getSet(c, s.Name, s.Namespace)
		if err != nil {
			return false, err
		}
		s = now
		i := slices.IndexFunc(s.Status.Conditions, func(c v1alpha1.ApplicationSetCondition) bool { return c.Type == "ResourcesUpToDate" })
		if i < 0 {
			return false, nil
		}
		if condition := s.Status.Conditions[i]; condition.Status != "True" {
			if condition.Message != said {
				said = condition.Message
				c.Notes.Line(said)
			}
			return false, nil
		}
		listed := map[string]bool{}
		for _, r := range s.Status.Resources {
			listed[r.Name] = true
		}
		// The status of a large set lists only some.
		abridged := s.Status.ResourcesCount > int64(len(s.Status.Resources))
		return abridged || !slices.ContainsFunc(wanted, func(app *v1alpha1pb.Application) bool { return !listed[app.GetMetadata().GetName()] }), nil
	})
	return s, err
}

func newDeleteSet() *cobra.Command {
	cmd, namespace := newSetCommand("delete APPSET...", "Delete ApplicationSets, with their Applications", "kedge appset delete clients")
	waits := cmd.Flags().Bool("wait", false, "wait until they are gone")
	command.Timeout(cmd)
	return command.Run(command.Asks(cmd), func(c *command.Call) (err error) {
		sets, apps := make([]*set, len(c.Args)), int64(0)
		for i, name := range c.Args {
			if sets[i], err = getSet(c, name, *namespace); err != nil {
				return err
			}
			apps += max(sets[i].Status.ResourcesCount, int64(len(sets[i].Status.Resources)))
		}
		if err := c.Confirm("delete applicationset %s, with %d Applications", strings.Join(c.Args, ", "), apps); err != nil {
			return err
		}
		for _, s := range sets {
			if _, err := setService(c).Delete(c, &applicationsetpb.ApplicationSetDeleteRequest{Name: s.Name, AppsetNamespace: s.Namespace}); err != nil {
				return fmt.Errorf("delete applicationset %s: %w", setName(s), err)
			}
			if *waits {
				err := poll(c, "the deletion of applicationset "+setName(s), func(c *command.Call) (bool, error) {
					left, err := setService(c).List(c, &applicationsetpb.ApplicationSetListQuery{AppsetNamespace: s.Namespace})
					return !slices.ContainsFunc(left.GetItems(), func(other *v1alpha1pb.ApplicationSet) bool { return other.GetMetadata().GetUid() == string(s.UID) }), err
				})
				if err != nil {
					return err
				}
			}
			c.Out.Line("applicationset '", s.Name, "' deleted")
		}
		return nil
	})
}

func newSetApps() *cobra.Command {
	cmd, namespace := newSetCommand("resources APPSET", "List the Applications that a set has generated", "kedge appset resources clients")
	output := command.Output(cmd, "wide", "name")
	return command.Run(cmd, func(c *command.Call) error {
		query := setQuery(c.Args[0], *namespace)
		tree, err := setService(c).ResourceTree(c, &applicationsetpb.ApplicationSetTreeQuery{Name: query.GetName(), AppsetNamespace: query.GetAppsetNamespace()})
		if err != nil {
			return err
		}
		name := func(n *node) string { return n.GetResourceRef().GetNamespace() + "/" + n.GetResourceRef().GetName() }
		return command.Listing[*node]{
			Header: command.Header("NAME HEALTH"), Name: name, Row: func(n *node) []any { return []any{name(n), terminal.Status(n.GetHealth().GetStatus())} },
		}.Print(c, output, tree.GetNodes())
	})
}

func newSetEvents() *cobra.Command {
	cmd, namespace := newSetCommand("events APPSET", "List an ApplicationSet's Events", "kedge appset events clients")
	output := command.Output(cmd, "wide")
	return command.Run(cmd, func(c *command.Call) error {
		events, err := setService(c).ListResourceEvents(c, setQuery(c.Args[0], *namespace))
		if err != nil {
			return err
		}
		return c.PrintEvents(output, events)
	})
}
