package projects

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/pkg/api/projectpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const none = "<none>"

func destinationText(d v1alpha1.ApplicationDestination) string {
	if d.Server == "" {
		return d.Name + "," + d.Namespace
	}
	return d.Server + "," + d.Namespace
}

func accountText(a v1alpha1.ApplicationDestinationServiceAccount) string {
	return a.Server + "," + a.Namespace + "," + a.DefaultServiceAccount
}

func clusterKindText(k v1alpha1.ClusterResourceRestrictionItem) string {
	return strings.TrimSuffix(k.Group+"/"+k.Kind+"/"+k.Name, "/")
}

func kindText(k metav1.GroupKind) string { return k.Group + "/" + k.Kind }

func keyText(k v1alpha1.SignatureKey) string { return k.KeyID }

func orphansText(s *spec) string {
	o := s.OrphanedResources
	if o == nil {
		return "disabled"
	}
	ignored := ""
	if len(o.Ignore) > 0 {
		ignored = fmt.Sprint(", ignored ", len(o.Ignore))
	}
	return fmt.Sprintf("enabled (warn=%t%s)", o.Warn != nil && *o.Warn, ignored)
}

// brief is a list's only element, or its length.
func brief(list []string, plural string) string {
	switch len(list) {
	case 0:
		return none
	case 1:
		return list[0]
	}
	return fmt.Sprint(len(list), " ", plural)
}

var listing = command.Listing[*project]{
	Header: command.Header("NAME DESCRIPTION DESTINATIONS SOURCES CLUSTER-RESOURCE-WHITELIST NAMESPACE-RESOURCE-BLACKLIST SIGNATURE-KEYS ORPHANED-RESOURCES DESTINATION-SERVICE-ACCOUNTS"),
	Name:   func(p *project) string { return p.Name },
	Row: func(p *project) []any {
		s := &p.Spec
		return []any{
			p.Name, s.Description, brief(command.Map(s.Destinations, destinationText), "destinations"), brief(s.SourceRepos, "repos"),
			brief(command.Map(s.ClusterResourceWhitelist, clusterKindText), "resources"), brief(command.Map(s.NamespaceResourceBlacklist, kindText), "resources"),
			brief(command.Map(s.SignatureKeys, keyText), "key(s)"), orphansText(s), brief(command.Map(s.DestinationServiceAccounts, accountText), "destinationServiceAccounts"),
		}
	},
}

func newList() *cobra.Command {
	cmd := command.New("list", "List projects", "kedge proj list")
	output := command.Output(cmd, "wide", "name")
	return command.Run(cmd, func(c *command.Call) error {
		found, err := service(c).List(c, &projectpb.ProjectQuery{})
		all := make([]*project, len(found.GetItems()))
		for i := 0; i < len(all) && err == nil; i++ {
			all[i], err = decoded(found.GetItems()[i], nil)
		}
		if err != nil {
			return err
		}
		return listing.Print(c, output, all)
	})
}

func newGet() *cobra.Command {
	cmd := command.New("get PROJECT", "Show a project", "kedge proj get shop")
	output := command.Output(cmd, "wide", "name")
	return command.Run(cmd, func(c *command.Call) error {
		detailed, err := service(c).GetDetailedProject(c, &projectpb.ProjectQuery{Name: c.Args[0]})
		p, err := decoded(detailed.GetProject(), err)
		if err != nil {
			return fmt.Errorf("project %s: %w", c.Args[0], err)
		}
		if output.Value != "wide" {
			return listing.PrintOne(c, output, p)
		}
		field := func(label string, values ...string) {
			if len(values) == 0 {
				values = []string{none}
			}
			for _, value := range values {
				c.Out.Field(30, label, value)
				label = ""
			}
		}
		s := &p.Spec
		field("Name:", p.Name)
		field("Description:", s.Description)
		field("Destinations:", command.Map(s.Destinations, destinationText)...)
		field("Repositories:", s.SourceRepos...)
		field("Source Namespaces:", s.SourceNamespaces...)
		field("Scoped Repositories:", command.Map(detailed.GetRepositories(), (*v1alpha1pb.Repository).GetRepo)...)
		field("Allowed Cluster Resources:", command.Map(s.ClusterResourceWhitelist, clusterKindText)...)
		field("Denied Cluster Resources:", command.Map(s.ClusterResourceBlacklist, clusterKindText)...)
		field("Scoped Clusters:", command.Map(detailed.GetClusters(), (*v1alpha1pb.Cluster).GetServer)...)
		if len(s.NamespaceResourceWhitelist) > 0 {
			field("Allowed Namespaced Resources:", command.Map(s.NamespaceResourceWhitelist, kindText)...)
		}
		field("Denied Namespaced Resources:", command.Map(s.NamespaceResourceBlacklist, kindText)...)
		field("Service Accounts:", command.Map(s.DestinationServiceAccounts, accountText)...)
		field("Signature keys:", command.Map(s.SignatureKeys, keyText)...)
		field("Orphaned Resources:", orphansText(s))
		field("Global Projects:", command.Map(detailed.GetGlobalProjects(), func(p *v1alpha1pb.AppProject) string { return p.GetMetadata().GetName() })...)
		return nil
	})
}

func newEvents() *cobra.Command {
	cmd := command.New("events PROJECT", "List a project's Events", "kedge proj events shop")
	output := command.Output(cmd, "wide")
	return command.Run(cmd, func(c *command.Call) error {
		events, err := service(c).ListEvents(c, &projectpb.ProjectQuery{Name: c.Args[0]})
		if err != nil {
			return err
		}
		return c.PrintEvents(output, events)
	})
}

func newLinks() *cobra.Command {
	cmd := command.New("links PROJECT", "List the links that the settings give a project", "kedge proj links shop")
	output := command.Output(cmd, "wide")
	return command.Run(cmd, func(c *command.Call) error {
		links, err := service(c).ListLinks(c, &projectpb.ListProjectLinksRequest{Name: c.Args[0]})
		if err != nil {
			return err
		}
		return command.Links.Print(c, output, links.GetItems())
	})
}
