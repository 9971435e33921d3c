package apps

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

// picker are the flags that choose objects of an Application.
type picker struct {
	key     resource.Key
	project *string
	// all lets several match.
	all bool
}

func bindPicker(cmd *cobra.Command) *picker {
	p, flags := &picker{project: bindProject(cmd)}, cmd.Flags()
	flags.StringVar(&p.key.Group, "group", "", "the object's API group")
	flags.StringVar(&p.key.Kind, "kind", "", "the object's kind")
	flags.StringVar(&p.key.Namespace, "namespace", "", "the object's namespace")
	flags.StringVar(&p.key.Name, "resource-name", "", "the object's name")
	return p
}

// bindWriter is for a command that changes objects, and so needs a kind, and --all for several.
func bindWriter(cmd *cobra.Command) *picker {
	p := bindPicker(cmd)
	cmd.Flags().BoolVar(&p.all, "all", false, "take every object that matches, if there are several")
	_ = cmd.MarkFlagRequired("kind")
	return p
}

// picked is one live object, as requests name it.
type picked struct {
	*applicationpb.ApplicationResourceRequest
	key resource.Key
	uid string
}

// pick looks among the Application's own objects and, only if none matches, among those that they own.
func (p *picker) pick(c *command.Call) ([]picked, error) {
	if c.Changed("kind") && p.key.Kind == "" || c.Changed("resource-name") && p.key.Name == "" {
		return nil, errors.New("--kind or --resource-name is empty")
	}
	r := named(c)
	r.project = *p.project
	tree, err := service(c).ResourceTree(c, r.resources())
	if err != nil {
		return nil, fmt.Errorf("application %s: %w", r, err)
	}
	matching := func(nodes []*node) (found []picked) {
		for _, n := range nodes {
			if ref := n.GetResourceRef(); ref.GetUid() != "" && p.selects(c, ref) {
				found = append(found, picked{key: keyOf(ref), uid: ref.GetUid(), ApplicationResourceRequest: &applicationpb.ApplicationResourceRequest{
					Name: &r.name, AppNamespace: &r.namespace, Project: &r.project, Group: new(ref.GetGroup()), Version: new(ref.GetVersion()),
					Kind: new(ref.GetKind()), Namespace: new(ref.GetNamespace()), ResourceName: new(ref.GetName()),
				}})
			}
		}
		return found
	}
	found := matching(newForest(tree.GetNodes()).roots)
	if len(found) == 0 {
		found = matching(tree.GetNodes())
	}
	switch {
	case len(found) == 0:
		return nil, fmt.Errorf("no live object of application %s matches: kedge app resources %[1]s -o tree lists them", r)
	case len(found) > 1 && !p.all:
		return nil, fmt.Errorf("%d objects match: %s; choose one with --resource-name or --namespace%s", len(found), names(found),
			map[bool]string{true: ", or add --all"}[c.Command.Flags().Lookup("all") != nil])
	}
	return found, nil
}

// selects takes an empty --group for the core group.
func (p *picker) selects(c *command.Call, ref *v1alpha1pb.ResourceRef) bool {
	key := keyOf(ref)
	if strings.EqualFold(key.Kind, p.key.Kind) {
		key.Kind = p.key.Kind
	}
	return p.key.Selects(key) && (!c.Changed("group") || key.Group == p.key.Group)
}

func names(objects []picked) string {
	return strings.Join(command.Map(objects, func(o picked) string { return o.key.String() }), ", ")
}

// each stops at the first failure.
func each(objects []picked, do func(picked) error) error {
	for _, o := range objects {
		if err := do(o); err != nil {
			return fmt.Errorf("%s: %w", o.key, err)
		}
	}
	return nil
}

func newGetResource() *cobra.Command {
	cmd := newCommand("get-resource APP", "Print live objects of an Application",
		"kedge app get-resource web --kind Deployment --resource-name web -o yaml", "kedge app get-resource web --kind Pod --filter-fields status.podIP,spec.containers.image")
	p, output := bindPicker(cmd), command.Output(cmd, "wide")
	p.all = true
	fields := cmd.Flags().StringSlice("filter-fields", nil, "only these dotted paths")
	managers := cmd.Flags().Bool("show-managed-fields", false, "keep metadata.managedFields")
	_ = cmd.MarkFlagRequired("kind")
	return command.Run(cmd, func(c *command.Call) error {
		found, err := p.pick(c)
		if err != nil {
			return err
		}
		var objects []map[string]any
		table := terminal.NewTable("FIELD", "RESOURCE NAME", "VALUE")
		err = each(found, func(o picked) error {
			answer, err := service(c).GetResource(c, o.ApplicationResourceRequest)
			if err != nil {
				return err
			}
			object, err := resource.Decode([]byte(answer.GetManifest()))
			if !*managers {
				unstructured.RemoveNestedField(object, "metadata", "managedFields")
			}
			if len(*fields) > 0 {
				object, _ = keep(object, command.Map(*fields, func(field string) []string { return strings.Split(field, ".") })).(map[string]any)
			}
			objects = append(objects, object)
			flatten("", object, func(path string, value any) { table.Row(path, o.key.Name, value) })
			return err
		})
		if err != nil {
			return err
		}
		if output.IsData() {
			return printDocuments(c, output.Value, objects)
		}
		c.Out.Table(table)
		return nil
	})
}

// keep gives what lies on some paths. A path goes through a list into each of its elements.
func keep(value any, paths [][]string) any {
	if slices.ContainsFunc(paths, func(path []string) bool { return len(path) == 0 }) {
		return value
	}
	switch value := value.(type) {
	case []any:
		return command.Map(value, func(element any) any { return keep(element, paths) })
	case map[string]any:
		kept := map[string]any{}
		for key, child := range value {
			var below [][]string
			for _, path := range paths {
				if path[0] == key {
					below = append(below, path[1:])
				}
			}
			if len(below) > 0 {
				kept[key] = keep(child, below)
			}
		}
		return kept
	}
	return nil
}

func flatten(path string, value any, leaf func(string, any)) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			flatten(strings.TrimPrefix(path+"."+key, "."), value[key], leaf)
		}
	case []any:
		for i, element := range value {
			flatten(path+"["+strconv.Itoa(i)+"]", element, leaf)
		}
	case nil:
	default:
		leaf(path, value)
	}
}

func newPatchResource() *cobra.Command {
	cmd := newCommand("patch-resource APP", "Patch a live object of an Application", `kedge app patch-resource web --kind Deployment --patch '{"spec": {"replicas": 3}}'`)
	p := bindWriter(cmd)
	text := cmd.Flags().String("patch", "", "the patch, as JSON or YAML")
	kind := command.Choose(cmd, "patch-type", "", "its kind", string(types.MergePatchType), string(types.JSONPatchType), string(types.StrategicMergePatchType))
	_ = cmd.MarkFlagRequired("patch")
	return command.Run(cmd, func(c *command.Call) error {
		patch, err := patchJSON(*text)
		if err != nil {
			return err
		}
		found, err := p.pick(c)
		if err != nil {
			return err
		}
		return each(found, func(o picked) error {
			_, err := service(c).PatchResource(c, &applicationpb.ApplicationResourcePatchRequest{
				Name: o.Name, AppNamespace: o.AppNamespace, Project: o.Project, Group: o.Group, Version: o.Version, Kind: o.Kind,
				Namespace: o.Namespace, ResourceName: o.ResourceName, Patch: patch, PatchType: &kind.Value,
			})
			if err == nil {
				c.Out.Line(o.key, " patched")
			}
			return err
		})
	})
}

func newDeleteResource() *cobra.Command {
	cmd := newCommand("delete-resource APP", "Delete a live object of an Application", "kedge app delete-resource web --kind Pod --all")
	p := bindWriter(cmd)
	force := cmd.Flags().Bool("force", false, "give it no grace period")
	orphan := cmd.Flags().Bool("orphan", false, "leave what it owns")
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		found, err := p.pick(c)
		if err == nil {
			err = c.Confirm("delete %s", names(found))
		}
		if err != nil {
			return err
		}
		return each(found, func(o picked) error {
			_, err := service(c).DeleteResource(c, &applicationpb.ApplicationResourceDeleteRequest{
				Name: o.Name, AppNamespace: o.AppNamespace, Project: o.Project, Group: o.Group, Version: o.Version, Kind: o.Kind,
				Namespace: o.Namespace, ResourceName: o.ResourceName, Force: force, Orphan: orphan,
			})
			if err == nil {
				c.Out.Line(o.key, " deleted")
			}
			return err
		})
	})
}

// action has the JSON keys that argocd prints.
type action struct {
	Group, Kind, Name, Action string
	Disabled                  bool
}

func newActions() *cobra.Command {
	return command.Group("actions", "List and run actions on objects", newListActions(), newRunAction())
}

func newListActions() *cobra.Command {
	cmd := newCommand("list APP", "List the actions that an Application's objects offer", "kedge app actions list web --kind Deployment")
	p, output := bindPicker(cmd), command.Output(cmd, "wide")
	p.all = true
	cmd.Flags().Var(output, "out", "the same as --output")
	return command.Run(cmd, func(c *command.Call) error {
		found, err := p.pick(c)
		if err != nil {
			return err
		}
		var actions []action
		err = each(found, func(o picked) error {
			offered, err := service(c).ListResourceActions(c, o.ApplicationResourceRequest)
			for _, a := range offered.GetActions() {
				actions = append(actions, action{Group: o.key.Group, Kind: o.key.Kind, Name: o.key.Name, Action: a.GetName(), Disabled: a.GetDisabled()})
			}
			return err
		})
		if err != nil {
			return err
		}
		return command.Listing[action]{
			Header: command.Header("GROUP KIND NAME ACTION DISABLED"), Row: func(a action) []any { return []any{a.Group, a.Kind, a.Name, a.Action, a.Disabled} },
		}.Print(c, output, actions)
	})
}

func newRunAction() *cobra.Command {
	cmd := newCommand("run APP ACTION", "Run an action on an object",
		"kedge app actions run web restart --kind Deployment", "kedge app actions run web scale --kind Deployment --param replicas=3")
	p := bindWriter(cmd)
	given := cmd.Flags().StringArray("param", nil, "a parameter of the action, as `NAME=VALUE`; may be repeated")
	return command.Run(cmd, func(c *command.Call) error {
		pairs, err := command.Pairs("param", *given)
		if err != nil {
			return err
		}
		var params []*applicationpb.ResourceActionParameters
		for name, value := range pairs {
			params = append(params, &applicationpb.ResourceActionParameters{Name: &name, Value: &value})
		}
		found, err := p.pick(c)
		if err != nil {
			return err
		}
		return each(found, func(o picked) error {
			_, err := service(c).RunResourceActionV2(c, &applicationpb.ResourceActionRunRequestV2{
				Name: o.Name, AppNamespace: o.AppNamespace, Project: o.Project, Group: o.Group, Version: o.Version, Kind: o.Kind,
				Namespace: o.Namespace, ResourceName: o.ResourceName, Action: &c.Args[1], ResourceActionParameters: params,
			})
			if err == nil {
				c.Out.Line(o.key, ": ", c.Args[1], " done")
			}
			return err
		})
	})
}

func newEvents() *cobra.Command {
	cmd := newCommand("events APP", "List the Events of an Application, or of one of its objects", "kedge app events web", "kedge app events web --kind Deployment")
	p, output := bindPicker(cmd), command.Output(cmd, "wide")
	return command.Run(cmd, func(c *command.Call) error {
		r := named(c)
		query := &applicationpb.ApplicationResourceEventsQuery{Name: &r.name, AppNamespace: &r.namespace, Project: p.project}
		if p.key != (resource.Key{}) {
			found, err := p.pick(c)
			if err != nil {
				return err
			}
			query.ResourceNamespace, query.ResourceName, query.ResourceUID = found[0].Namespace, found[0].ResourceName, &found[0].uid
		}
		events, err := service(c).ListResourceEvents(c, query)
		if err != nil {
			return err
		}
		return c.PrintEvents(output, events)
	})
}

func newLinks() *cobra.Command {
	cmd := newCommand("links APP", "List the links that the settings give an Application, or one of its objects", "kedge app links web")
	p, output := bindPicker(cmd), command.Output(cmd, "wide")
	return command.Run(cmd, func(c *command.Call) (err error) {
		var (
			links *applicationpb.LinksResponse
			found []picked
		)
		if r := named(c); p.key == (resource.Key{}) {
			links, err = service(c).ListLinks(c, &applicationpb.ListAppLinksRequest{Name: &r.name, Namespace: &r.namespace, Project: p.project})
		} else if found, err = p.pick(c); err == nil {
			links, err = service(c).ListResourceLinks(c, found[0].ApplicationResourceRequest)
		}
		if err != nil {
			return err
		}
		return command.Links.Print(c, output, links.GetItems())
	})
}
