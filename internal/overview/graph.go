package overview

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// The types of edges.
const (
	deploys   = "deploys"
	generates = "generates"
	dependsOn = "dependsOn"
)

// Lineage is what a graph needs besides the Applications.
type Lineage struct {
	Sets             []*v1alpha1.ApplicationSet
	Tracking         resource.Tracking
	ControlNamespace string
}

func appID(key string) string { return v1alpha1.ApplicationKind + "/" + key }

// Graph joins Applications and sets. With a focus, which is an Application's key, it keeps only what concerns that one.
func (f *Fleet) Graph(lineage Lineage, focus string) *kedgepb.GetGraphResponse {
	nodes := map[string]*kedgepb.GraphNode{}
	var edges []*kedgepb.GraphEdge
	add := func(kind string, meta *metav1.ObjectMeta, project string) *kedgepb.GraphNode {
		node := &kedgepb.GraphNode{
			Id: kind + "/" + meta.Namespace + "/" + meta.Name, Kind: kind, AppNamespace: meta.Namespace, Name: meta.Name, Project: project,
			Wave: int32(resource.MarksOf(meta.Annotations).Wave()),
		}
		nodes[node.GetId()] = node
		key := resource.Key{Group: v1alpha1.Group, Kind: kind, Namespace: meta.Namespace, Name: meta.Name}
		if parent := lineage.Tracking.Owner(key, meta.Labels, meta.Annotations); parent != "" {
			edges = append(edges, &kedgepb.GraphEdge{From: appID(application.KeyOfInstance(parent, lineage.ControlNamespace)), To: node.GetId(), Type: deploys})
		}
		return node
	}
	for _, set := range lineage.Sets {
		add(v1alpha1.ApplicationSetKind, &set.ObjectMeta, set.Spec.Template.Spec.Project)
	}
	for _, app := range f.Apps {
		node := add(v1alpha1.ApplicationKind, &app.ObjectMeta, application.Project(app))
		node.Cluster, node.Sync, node.Health = f.cluster(app), syncOf(app), healthOf(app)
		found := f.diagnose(app)
		node.Message = brief(found.message)
		if found.dependency != nil {
			node.WaitsFor = appID(application.Key(found.dependency))
		} else if key := found.object; found.reason == "Wave" && key.Group == v1alpha1.Group {
			node.WaitsFor = key.Kind + "/" + key.Namespace + "/" + key.Name
		}
		for _, owner := range app.OwnerReferences {
			if owner.Kind == v1alpha1.ApplicationSetKind {
				edges = append(edges, &kedgepb.GraphEdge{From: owner.Kind + "/" + app.Namespace + "/" + owner.Name, To: node.GetId(), Type: generates})
			}
		}
		for _, key := range application.Dependencies(app) {
			edges = append(edges, &kedgepb.GraphEdge{From: node.GetId(), To: appID(key), Type: dependsOn})
		}
	}
	// An edge to what the asker may not see would name it. One that lists its own file is not its own parent.
	dangling := func(e *kedgepb.GraphEdge) bool {
		return nodes[e.GetFrom()] == nil || nodes[e.GetTo()] == nil || (e.GetFrom() == e.GetTo() && e.GetType() == deploys)
	}
	if edges = slices.DeleteFunc(edges, dangling); focus != "" {
		kept := around(appID(focus), edges)
		maps.DeleteFunc(nodes, func(id string, _ *kedgepb.GraphNode) bool { return !kept[id] })
		edges = slices.DeleteFunc(edges, dangling)
	}
	for _, node := range nodes {
		if nodes[node.GetWaitsFor()] == nil {
			node.WaitsFor = ""
		}
	}
	order := func(a, b *kedgepb.GraphEdge) int {
		return cmp.Or(cmp.Compare(a.GetFrom(), b.GetFrom()), cmp.Compare(a.GetTo(), b.GetTo()), cmp.Compare(a.GetType(), b.GetType()))
	}
	slices.SortFunc(edges, order)
	return &kedgepb.GetGraphResponse{
		Nodes: slices.SortedFunc(maps.Values(nodes), func(a, b *kedgepb.GraphNode) int { return cmp.Compare(a.GetId(), b.GetId()) }),
		Edges: slices.CompactFunc(edges, func(a, b *kedgepb.GraphEdge) bool { return order(a, b) == 0 }),
	}
}

// around is a node, all above and below it, and all that those depend on.
func around(id string, edges []*kedgepb.GraphEdge) map[string]bool {
	above, below, needs := map[string][]string{}, map[string][]string{}, map[string][]string{}
	for _, e := range edges {
		if from, to := e.GetFrom(), e.GetTo(); e.GetType() == dependsOn {
			needs[from] = append(needs[from], to)
		} else {
			below[from], above[to] = append(below[from], to), append(above[to], from)
		}
	}
	family := reach(above, id)
	maps.Copy(family, reach(below, id))
	return reach(needs, slices.Collect(maps.Keys(family))...)
}

func reach(next map[string][]string, ids ...string) map[string]bool {
	seen := map[string]bool{}
	for ; len(ids) > 0; ids = ids[1:] {
		if !seen[ids[0]] {
			seen[ids[0]], ids = true, append(ids, next[ids[0]]...)
		}
	}
	return seen
}
