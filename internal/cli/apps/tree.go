package apps

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type node = v1alpha1pb.ResourceNode

// forest joins objects to their owners.
type forest struct {
	roots []*node
	owned map[string][]*node
}

func newForest(nodes []*node) *forest {
	f, present := &forest{owned: map[string][]*node{}}, map[string]bool{}
	for _, n := range nodes {
		present[n.GetResourceRef().GetUid()] = n.GetResourceRef().GetUid() != ""
	}
	for _, n := range slices.SortedFunc(slices.Values(nodes), func(a, b *node) int { return keyOf(a.GetResourceRef()).Compare(keyOf(b.GetResourceRef())) }) {
		owner := slices.IndexFunc(n.GetParentRefs(), func(parent *v1alpha1pb.ResourceRef) bool { return present[parent.GetUid()] })
		if owner < 0 {
			f.roots = append(f.roots, n)
			continue
		}
		uid := n.GetParentRefs()[owner].GetUid()
		f.owned[uid] = append(f.owned[uid], n)
	}
	return f
}

func (f *forest) children(n *node) []*node { return f.owned[n.GetResourceRef().GetUid()] }

func managedOf(app *v1alpha1.Application) map[resource.Key]object {
	managed := map[resource.Key]object{}
	for _, o := range objectsOf(app) {
		managed[o.Key] = o
	}
	return managed
}

func ageOf(n *node) string {
	if n.GetCreatedAt().GetSeconds() == 0 {
		return ""
	}
	return duration.HumanDuration(time.Since(time.Unix(n.GetCreatedAt().GetSeconds(), 0)))
}

func printObjectTree(c *command.Call, app *v1alpha1.Application, detailed bool) error {
	tree, err := service(c).ResourceTree(c, refOf(app).resources())
	if err != nil {
		return err
	}
	f, managed, table := newForest(tree.GetNodes()), managedOf(app), terminal.NewTable(command.Header("KIND/NAME STATUS HEALTH MESSAGE")...)
	if detailed {
		table = terminal.NewTable(command.Header("KIND/NAME STATUS HEALTH AGE MESSAGE REASON")...)
	}
	terminal.Walk(f.roots, f.children, func(branch string, n *node) {
		key := keyOf(n.GetResourceRef())
		row := []any{branch + key.Kind + "/" + key.Name, terminal.Status(managed[key].status), terminal.Status(cmp.Or(n.GetHealth().GetStatus(), string(managed[key].health)))}
		if detailed {
			table.Row(append(row, ageOf(n), managed[key].message, n.GetHealth().GetMessage())...)
		} else {
			table.Row(append(row, managed[key].message)...)
		}
	})
	c.Out.Table(table)
	return nil
}

func newResources() *cobra.Command {
	cmd := newCommand("resources APP", "List an Application's objects, and the orphans in its namespace", "kedge app resources web", "kedge app resources web -o tree=detailed")
	output := command.Output(cmd, "wide", treeFormat, detailedTree)
	orphaned := cmd.Flags().Bool("orphaned", false, "only the orphans; with =false, none of them")
	project := bindProject(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		r := named(c)
		r.project = *project
		tree, err := service(c).ResourceTree(c, r.resources())
		if err != nil {
			return fmt.Errorf("application %s: %w", r, err)
		}
		if *orphaned {
			tree.Nodes = nil
		} else if c.Changed("orphaned") {
			tree.OrphanedNodes = nil
		}
		if output.IsData() {
			return c.Out.Data(output.Value, tree)
		}
		columns := command.Header("GROUP KIND NAMESPACE NAME ORPHANED AGE HEALTH REASON")
		if output.Value != detailedTree {
			columns = columns[:5]
		}
		table := terminal.NewTable(columns...)
		for i, nodes := range [][]*node{tree.GetNodes(), tree.GetOrphanedNodes()} {
			f := newForest(nodes)
			if output.Value == "wide" {
				clear(f.owned)
			}
			terminal.Walk(f.roots, f.children, func(branch string, n *node) {
				key := keyOf(n.GetResourceRef())
				table.Row([]any{
					branch + key.Group, key.Kind, key.Namespace, key.Name, []string{"No", "Yes"}[i],
					ageOf(n), terminal.Status(n.GetHealth().GetStatus()), n.GetHealth().GetMessage(),
				}[:len(columns)]...)
			})
		}
		c.Out.Table(table)
		return nil
	})
}

func bindProject(cmd *cobra.Command) *string {
	return cmd.Flags().String("project", "", "the Application's project; with it, an absent Application is reported as such")
}
