package apps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func newWhy() *cobra.Command {
	cmd := newCommand("why APP", "Say why an Application is not Synced and Healthy, down to the cause", "kedge app why root")
	output := command.Output(cmd, "wide")
	return command.Run(cmd, func(c *command.Call) error {
		r := named(c)
		answer, err := kedgepb.NewApplicationServiceClient(c).Explain(c, &kedgepb.ExplainRequest{Name: r.name, AppNamespace: r.namespace})
		switch {
		case err != nil:
			return fmt.Errorf("application %s: %w", r, err)
		case output.IsData():
			return command.Listing[*kedgepb.Step]{}.Print(c, output, answer.GetSteps())
		case len(answer.GetSteps()) == 0:
			c.Out.Line("Application ", r, " is ", terminal.Status("Synced"), " and ", terminal.Status("Healthy"), ", with no sync under way.")
		}
		for i, step := range answer.GetSteps() {
			branch := ""
			if i > 0 {
				branch = strings.Repeat("  ", i-1) + "└─"
			}
			c.Out.Line(branch, terminal.Span{Color: terminal.Bold, Text: keyOf(step).String()}, ": ", step.GetMessage())
		}
		return nil
	})
}

func newTree() *cobra.Command {
	cmd := newCommand("tree [APP]", `Show the hierarchy of Applications and ApplicationSets

With a name, it has only what is above and below that Application, and what those depend on.`,
		"kedge app tree", "kedge app tree web --resources")
	output := command.Output(cmd, "wide")
	objects := cmd.Flags().Bool("resources", false, "show each Application's objects too, down to the Pods")
	return command.Run(cmd, func(c *command.Call) error {
		r := parseRef(c, c.Arg(0))
		graph, err := kedgepb.NewApplicationServiceClient(c).GetGraph(c, &kedgepb.GetGraphRequest{Name: r.name, AppNamespace: r.namespace})
		if err != nil {
			return err
		}
		if output.IsData() {
			return c.Out.Data(output.Value, graph)
		}
		h := newHierarchy(graph)
		for _, node := range graph.GetNodes() {
			if *objects && node.GetKind() == v1alpha1.ApplicationKind {
				if err := h.addObjects(c, node); err != nil {
					return err
				}
			}
		}
		table := terminal.NewTable(command.Header("NAME WAVE STATUS HEALTH CLUSTER DEPENDS-ON")...)
		terminal.Walk(h.roots, func(m *member) []*member { return m.children }, func(branch string, m *member) {
			table.Row(branch+m.title, m.wave, terminal.Status(m.sync), terminal.Status(m.health), m.cluster, strings.Join(m.needs, ","))
		})
		c.Out.Table(table)
		return nil
	})
}

// member is an Application, a set or an object.
type member struct {
	title, wave, sync, health, cluster string
	needs                              []string
	children                           []*member
	hasParent                          bool
}

type hierarchy struct {
	// roots has every member, those without a parent first, so that the members of a cycle are shown too.
	roots []*member
	byID  map[string]*member
}

func newHierarchy(graph *kedgepb.GetGraphResponse) *hierarchy {
	h, nodes := &hierarchy{byID: map[string]*member{}}, slices.Clone(graph.GetNodes())
	slices.SortFunc(nodes, func(a, b *kedgepb.GraphNode) int {
		return cmp.Or(cmp.Compare(a.GetWave(), b.GetWave()), cmp.Compare(a.GetId(), b.GetId()))
	})
	rank, names := map[string]int{}, map[string]string{}
	for i, node := range nodes {
		m := &member{title: node.GetAppNamespace() + "/" + node.GetName(), wave: fmt.Sprint(node.GetWave()), sync: node.GetSync(), health: node.GetHealth(), cluster: node.GetCluster()}
		if node.GetKind() != v1alpha1.ApplicationKind {
			m.title += " (" + node.GetKind() + ")"
		}
		h.byID[node.GetId()], h.roots, rank[node.GetId()], names[node.GetId()] = m, append(h.roots, m), i, node.GetName()
	}
	edges := slices.Clone(graph.GetEdges())
	slices.SortStableFunc(edges, func(a, b *kedgepb.GraphEdge) int { return rank[a.GetTo()] - rank[b.GetTo()] })
	for _, edge := range edges {
		switch from, to := h.byID[edge.GetFrom()], h.byID[edge.GetTo()]; {
		case from == nil || to == nil || from == to:
		case edge.GetType() == "dependsOn":
			from.needs = append(from.needs, names[edge.GetTo()])
		default:
			from.children, to.hasParent = append(from.children, to), true
		}
	}
	h.roots = append(slices.DeleteFunc(slices.Clone(h.roots), func(m *member) bool { return m.hasParent }), h.roots...)
	return h
}

func (h *hierarchy) addObjects(c *command.Call, node *kedgepb.GraphNode) error {
	app, err := get(c, ref{namespace: node.GetAppNamespace(), name: node.GetName()}, "")
	if err != nil {
		return err
	}
	tree, err := service(c).ResourceTree(c, refOf(app).resources())
	if err != nil {
		return err
	}
	// Child Applications and sets are members already.
	nodes := slices.DeleteFunc(tree.GetNodes(), func(n *v1alpha1pb.ResourceNode) bool {
		key := keyOf(n.GetResourceRef())
		return key.Group == v1alpha1.Group && h.byID[key.Kind+"/"+key.Namespace+"/"+key.Name] != nil
	})
	f, managed, members := newForest(nodes), managedOf(app), map[*v1alpha1pb.ResourceNode]*member{}
	for _, n := range nodes {
		key := keyOf(n.GetResourceRef())
		members[n] = &member{title: key.Kind + "/" + key.Name, sync: managed[key].status, health: n.GetHealth().GetStatus()}
		if o, ok := managed[key]; ok {
			members[n].wave = fmt.Sprint(o.wave)
		}
	}
	memberOf := func(n *v1alpha1pb.ResourceNode) *member { return members[n] }
	for _, n := range nodes {
		members[n].children = command.Map(f.children(n), memberOf)
	}
	owner := h.byID[node.GetId()]
	owner.children = append(command.Map(f.roots, memberOf), owner.children...)
	return nil
}

func newVersions() *cobra.Command {
	cmd := command.New("versions [COMPONENT]", `Show which version of each chart and image runs on which cluster

COMPONENT keeps those whose name has that text.`, "kedge versions", "kedge versions nginx --project shop", "kedge versions --differing")
	filter, flags, output := &kedgepb.Filter{}, cmd.Flags(), command.Output(cmd, "wide", "name")
	flags.StringVarP(&filter.Selector, "selector", "l", "", "only the Applications whose labels match this")
	flags.StringArrayVarP(&filter.Projects, "project", "p", nil, "only this project; may be repeated")
	flags.StringArrayVarP(&filter.Clusters, "cluster", "c", nil, "only the cluster of this name; may be repeated")
	differing := flags.Bool("differing", false, "only the components that run in more than one version")
	return command.Run(cmd, func(c *command.Call) error {
		versions, err := kedgepb.NewApplicationServiceClient(c).ListVersions(c, &kedgepb.ListVersionsRequest{Filter: filter})
		if err != nil {
			return err
		}
		differs := func(component *kedgepb.Component) bool {
			return len(slices.Compact(command.Map(component.GetPlacements(), (*kedgepb.Placement).GetVersion))) > 1
		}
		components := slices.DeleteFunc(versions.GetComponents(), func(component *kedgepb.Component) bool {
			return !strings.Contains(component.GetName(), c.Arg(0)) || *differing && !differs(component)
		})
		return command.Listing[*kedgepb.Component]{
			Header: append(command.Header("TYPE COMPONENT"), command.Map(versions.GetClusters(), func(name string) any { return name })...),
			Name:   (*kedgepb.Component).GetName,
			Row: func(component *kedgepb.Component) []any {
				byCluster, color := map[string][]string{}, terminal.Plain
				for _, placement := range component.GetPlacements() {
					byCluster[placement.GetCluster()] = append(byCluster[placement.GetCluster()], placement.GetVersion())
				}
				if differs(component) {
					color = terminal.Yellow
				}
				return append([]any{component.GetType(), component.GetName()}, command.Map(versions.GetClusters(), func(cluster string) any {
					return terminal.Span{Color: color, Text: cmp.Or(strings.Join(byCluster[cluster], ","), "-")}
				})...)
			},
		}.Print(c, output, components)
	})
}
