// Package destinations has the commands for the clusters that Kedge deploys to.
package destinations

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/api/clusterpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

// Command returns kedge cluster.
func Command() *cobra.Command {
	rotate := command.New("rotate-auth CLUSTER", "Replace the token that cluster add made", "kedge cluster rotate-auth edge")
	invalidate := command.New("invalidate-cache CLUSTER", "Have the controller connect anew, and list the cluster again", "kedge cluster invalidate-cache edge")
	return command.Group("cluster clusters", "Manage the clusters to deploy to", newAdd(), newList(), newGet(), newSet(), newRemove(),
		command.Run(rotate, func(c *command.Call) error {
			_, err := service(c).RotateAuth(c, query(c.Args[0]))
			return report(c, c.Args[0], "rotated auth", err)
		}),
		command.Run(invalidate, func(c *command.Call) error {
			_, err := service(c).InvalidateCache(c, query(c.Args[0]))
			return report(c, c.Args[0], "will be listed again", err)
		}))
}

func service(c *command.Call) clusterpb.ClusterServiceClient {
	return clusterpb.NewClusterServiceClient(c)
}

func report(c *command.Call, cluster, outcome string, err error) error {
	if err != nil {
		return fmt.Errorf("cluster %s: %w", cluster, err)
	}
	c.Out.Line("Cluster '", cluster, "' ", outcome)
	return nil
}

// query takes a server's address or a name.
func query(cluster string) *clusterpb.ClusterQuery {
	if strings.Contains(cluster, "://") {
		return &clusterpb.ClusterQuery{Server: cluster}
	}
	return &clusterpb.ClusterQuery{Name: cluster}
}

func printClusters(c *command.Call, output *command.Choice, clusters []*v1alpha1pb.Cluster, one bool) error {
	listing := command.Listing[*v1alpha1pb.Cluster]{
		Header: command.Header("SERVER NAME VERSION STATUS MESSAGE PROJECT"), Name: (*v1alpha1pb.Cluster).GetServer,
		Row: func(cluster *v1alpha1pb.Cluster) []any {
			server, info := cluster.GetServer(), cluster.GetInfo()
			if count := len(cluster.GetNamespaces()); count > 0 {
				server += fmt.Sprintf(" (%d namespaces)", count)
			}
			return []any{server, cluster.GetName(), info.GetServerVersion(), terminal.Status(info.GetConnectionState().GetStatus()), info.GetConnectionState().GetMessage(), cluster.GetProject()}
		},
	}
	if output.Value == "name" {
		listing.Name = (*v1alpha1pb.Cluster).GetName
	}
	if one {
		return listing.PrintOne(c, output, clusters[0])
	}
	return listing.Print(c, output, clusters)
}

func newList() *cobra.Command {
	cmd := command.New("list", "List clusters, with the state of each connection", "kedge cluster list")
	output := command.Output(cmd, "wide", "name", "server")
	return command.Run(cmd, func(c *command.Call) error {
		list, err := service(c).List(c, &clusterpb.ClusterQuery{})
		if err != nil {
			return err
		}
		return printClusters(c, output, list.GetItems(), false)
	})
}

func getAll(c *command.Call) (clusters []*v1alpha1pb.Cluster, _ error) {
	for _, name := range c.Args {
		cluster, err := service(c).Get(c, query(name))
		if err != nil {
			return nil, fmt.Errorf("cluster %s: %w", name, err)
		}
		clusters = append(clusters, cluster)
	}
	return clusters, nil
}

func newGet() *cobra.Command {
	cmd := command.New("get CLUSTER...", "Show clusters, by name or by server", "kedge cluster get edge")
	output := command.Output(cmd, "yaml", "wide", "name", "server")
	return command.Run(cmd, func(c *command.Call) error {
		clusters, err := getAll(c)
		if err != nil {
			return err
		}
		return printClusters(c, output, clusters, len(clusters) == 1)
	})
}

// description are the flags that add and set share.
type description struct {
	name                            string
	namespaces, labels, annotations []string
}

func bindDescription(cmd *cobra.Command) *description {
	d, flags := &description{}, cmd.Flags()
	flags.StringVar(&d.name, "name", "", "the cluster's name in Kedge")
	flags.StringArrayVar(&d.namespaces, "namespace", nil, "manage only this namespace, or for * all; may be repeated")
	flags.StringArrayVar(&d.labels, "label", nil, "a label, as `KEY=VALUE`; may be repeated")
	flags.StringArrayVar(&d.annotations, "annotation", nil, "an annotation, as `KEY=VALUE`; may be repeated")
	return d
}

func (d *description) cluster() (cluster *v1alpha1pb.Cluster, err error) {
	cluster = &v1alpha1pb.Cluster{Name: &d.name}
	if slices.Contains(d.namespaces, "") {
		return nil, errors.New("--namespace is empty")
	}
	if !slices.Contains(d.namespaces, "*") {
		cluster.Namespaces = d.namespaces
	}
	if cluster.Labels, err = command.Pairs("label", d.labels); err == nil {
		cluster.Annotations, err = command.Pairs("annotation", d.annotations)
	}
	return cluster, err
}

func newSet() *cobra.Command {
	cmd := command.New("set CLUSTER", "Replace a cluster's name, namespaces, labels or annotations\n\nThe labels given replace all that it has, and so do the annotations.",
		"kedge cluster set edge --label stage=production --label region=west")
	d := bindDescription(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		cluster, err := d.cluster()
		if err != nil {
			return err
		}
		request := &clusterpb.ClusterUpdateRequest{Cluster: cluster, Id: &clusterpb.ClusterID{Type: "name", Value: c.Args[0]}}
		if query(c.Args[0]).GetServer() != "" {
			request.Id.Type = "url"
		}
		for flag, field := range map[string]string{"name": "name", "namespace": "namespaces", "label": "labels", "annotation": "annotations"} {
			if c.Changed(flag) {
				request.UpdatedFields = append(request.UpdatedFields, field)
			}
		}
		// To the server, no fields would mean all.
		if len(request.GetUpdatedFields()) == 0 {
			return errors.New("no flag says what to set")
		}
		_, err = service(c).Update(c, request)
		return report(c, c.Args[0], "updated", err)
	})
}

func newRemove() *cobra.Command {
	cmd := command.New("rm CLUSTER...", `Remove clusters from Kedge

Nothing in the cluster changes. To end the access that cluster add gave, delete its ServiceAccount there.`, "kedge cluster rm edge")
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		clusters, err := getAll(c)
		if err == nil {
			err = c.Confirm("remove the cluster %s", strings.Join(c.Args, ", "))
		}
		for i := 0; i < len(clusters) && err == nil; i++ {
			_, err = service(c).Delete(c, query(c.Args[i]))
			err = report(c, c.Args[i], "removed", err)
		}
		return err
	})
}
