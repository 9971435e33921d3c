package projects

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type (
	destination    = v1alpha1.ApplicationDestination
	serviceAccount = v1alpha1.ApplicationDestinationServiceAccount
	clusterKind    = v1alpha1.ClusterResourceRestrictionItem
)

// replaceList adds a flag whose values, once parsed, replace a list.
func replaceList[T any](e *command.Edits[spec], name, usage, form string, field func(*spec) *[]T, parse func(string) (T, bool)) {
	e.Replace(name, usage+", as `"+form+"`", func(s *spec, values []string) error {
		*field(s) = nil
		for _, value := range values {
			element, ok := parse(value)
			if !ok {
				return fmt.Errorf("write %s, not %q", form, value)
			}
			*field(s) = append(*field(s), element)
		}
		return nil
	})
}

func parseClusterKind(text string) (clusterKind, bool) {
	parts := strings.Split(text, "/")
	if len(parts) == 1 {
		parts = []string{"", text}
	}
	parts = append(parts, "")
	return clusterKind{Group: parts[0], Kind: parts[1], Name: parts[2]}, len(parts) <= 4 && parts[1] != ""
}

func parseKind(text string) (metav1.GroupKind, bool) {
	kind, ok := parseClusterKind(text)
	return metav1.GroupKind{Group: kind.Group, Kind: kind.Kind}, ok && kind.Name == ""
}

func bindSpecFlags(cmd *cobra.Command) *command.Edits[spec] {
	e := command.NewEdits[spec](cmd)
	e.Text("description", "what the project is for", func(s *spec) *string { return &s.Description })
	e.List("src s", "a permitted repository, or a pattern", func(s *spec) *[]string { return &s.SourceRepos })
	e.Commas("source-namespaces", "a namespace that may hold its Applications", func(s *spec, values []string) { s.SourceNamespaces = values })
	e.Commas("signature-keys", "the id of a GPG key, one of which must sign each commit", func(s *spec, ids []string) {
		s.SignatureKeys = command.Map(ids, func(id string) v1alpha1.SignatureKey { return v1alpha1.SignatureKey{KeyID: id} })
	})
	replaceList(e, "dest d", "a permitted destination", "SERVER,NAMESPACE", func(s *spec) *[]destination { return &s.Destinations }, func(text string) (destination, bool) {
		server, namespace, _ := strings.Cut(text, ",")
		return destination{Server: server, Namespace: namespace}, strings.Count(text, ",") == 1
	})
	replaceList(e, "dest-service-accounts", "whom to sync as", "SERVER,NAMESPACE,ACCOUNT", func(s *spec) *[]serviceAccount { return &s.DestinationServiceAccounts },
		func(text string) (serviceAccount, bool) {
			parts := append(strings.Split(text, ","), "", "")
			return serviceAccount{Server: parts[0], Namespace: parts[1], DefaultServiceAccount: parts[2]}, len(parts) == 5
		})
	const cluster, namespaced = "[GROUP/]KIND[/NAME]", "[GROUP/]KIND"
	replaceList(e, "allow-cluster-resource", "a permitted cluster-wide kind", cluster, func(s *spec) *[]clusterKind { return &s.ClusterResourceWhitelist }, parseClusterKind)
	replaceList(e, "deny-cluster-resource", "a forbidden cluster-wide kind", cluster, func(s *spec) *[]clusterKind { return &s.ClusterResourceBlacklist }, parseClusterKind)
	replaceList(e, "allow-namespaced-resource", "a permitted kind", namespaced, func(s *spec) *[]metav1.GroupKind { return &s.NamespaceResourceWhitelist }, parseKind)
	replaceList(e, "deny-namespaced-resource", "a forbidden kind", namespaced, func(s *spec) *[]metav1.GroupKind { return &s.NamespaceResourceBlacklist }, parseKind)

	warn := e.Flags().Bool("orphaned-resources-warn", false, "give Applications a warning for them")
	e.On("orphaned-resources-warn", func(_ *command.Call, s *spec) error { orphansOf(s).Warn = warn; return nil })
	watch := e.Flags().Bool("orphaned-resources", false, "look for objects in its namespaces that no Application manages")
	e.On("orphaned-resources", func(_ *command.Call, s *spec) error {
		if orphansOf(s); !*watch {
			s.OrphanedResources = nil
		}
		return nil
	})
	return e
}

func orphansOf(s *spec) *v1alpha1.OrphanedResourcesMonitorSettings {
	if s.OrphanedResources == nil {
		s.OrphanedResources = &v1alpha1.OrphanedResourcesMonitorSettings{}
	}
	return s.OrphanedResources
}

// without fails if nothing matches, since a mistyped removal would leave a permission in place.
func without[T any](list *[]T, what string, matches func(T) bool) error {
	if !slices.ContainsFunc(*list, matches) {
		return fmt.Errorf("the project has no such %s", what)
	}
	*list = slices.DeleteFunc(*list, matches)
	return nil
}

func is[T comparable](wanted T) func(T) bool { return func(other T) bool { return other == wanted } }

func sameRepo(url string) func(string) bool {
	return func(other string) bool { return other == url || source.NormalizeURL(other) == source.NormalizeURL(url) }
}

// listCommands add to a project's lists, and take from them.
func listCommands() []*cobra.Command {
	addDestination := command.New("add-destination PROJECT SERVER NAMESPACE", "Permit a destination", "kedge proj add-destination shop https://kubernetes.default.svc shop")
	byName := addDestination.Flags().Bool("name", false, "SERVER is a cluster's name")
	addAccount := command.New("add-destination-service-account PROJECT SERVER NAMESPACE ACCOUNT", "Say whom syncs to a destination run as",
		"kedge proj add-destination-service-account shop https://kubernetes.default.svc shop deployer")
	accountNamespace := addAccount.Flags().String("service-account-namespace", "", "the account's namespace, if it is another")
	addIgnore := command.New("add-orphaned-ignore PROJECT GROUP KIND", "Stop counting some objects as orphans", "kedge proj add-orphaned-ignore shop '' Secret --name 'tls-*'")
	removeIgnore := command.New("remove-orphaned-ignore PROJECT GROUP KIND", "Count them again", "kedge proj remove-orphaned-ignore shop '' Secret --name 'tls-*'")
	var ignoredName string
	for _, cmd := range []*cobra.Command{addIgnore, removeIgnore} {
		cmd.Flags().StringVar(&ignoredName, "name", "", "a pattern of their names")
	}
	ignored := func(c *command.Call) v1alpha1.OrphanedResourceKey {
		return v1alpha1.OrphanedResourceKey{Group: c.Args[1], Kind: c.Args[2], Name: ignoredName}
	}
	return []*cobra.Command{
		change(command.New("add-source PROJECT URL", "Permit a repository, or a pattern of them", "kedge proj add-source shop 'https://git.example.com/shop/*'"),
			func(c *command.Call, s *spec) error {
				if !slices.ContainsFunc(s.SourceRepos, sameRepo(c.Args[1])) {
					s.SourceRepos = append(s.SourceRepos, c.Args[1])
				}
				return nil
			}),
		change(command.New("remove-source PROJECT URL", "Stop permitting a repository", "kedge proj remove-source shop https://git.example.com/old.git"),
			func(c *command.Call, s *spec) error { return without(&s.SourceRepos, "source", sameRepo(c.Args[1])) }),
		change(command.New("add-source-namespace PROJECT NAME", "Let a namespace hold the project's Applications", "kedge proj add-source-namespace shop team-shop"),
			func(c *command.Call, s *spec) error {
				s.SourceNamespaces = command.Add(s.SourceNamespaces, c.Args[1])
				return nil
			}),
		change(command.New("remove-source-namespace PROJECT NAME", "Stop a namespace from holding them", "kedge proj remove-source-namespace shop team-shop"),
			func(c *command.Call, s *spec) error {
				return without(&s.SourceNamespaces, "source namespace", is(c.Args[1]))
			}),
		change(addDestination, func(c *command.Call, s *spec) error {
			added := destination{Server: c.Args[1], Namespace: c.Args[2]}
			if *byName {
				added.Server, added.Name = "", c.Args[1]
			}
			s.Destinations = command.Add(s.Destinations, added)
			return nil
		}),
		change(command.New("remove-destination PROJECT SERVER NAMESPACE", "Stop permitting a destination, given by its server or its name", "kedge proj remove-destination shop edge shop"),
			func(c *command.Call, s *spec) error {
				return without(&s.Destinations, "destination", func(d destination) bool {
					return (d.Server == c.Args[1] || d.Name == c.Args[1]) && d.Namespace == c.Args[2]
				})
			}),
		change(addAccount, func(c *command.Call, s *spec) error {
			added := serviceAccount{Server: c.Args[1], Namespace: c.Args[2], DefaultServiceAccount: strings.TrimPrefix(*accountNamespace+":"+c.Args[3], ":")}
			s.DestinationServiceAccounts = command.Add(s.DestinationServiceAccounts, added)
			return nil
		}),
		change(command.New("remove-destination-service-account PROJECT SERVER NAMESPACE ACCOUNT", "Take a destination's service account away",
			"kedge proj remove-destination-service-account shop https://kubernetes.default.svc shop deployer"), func(c *command.Call, s *spec) error {
			return without(&s.DestinationServiceAccounts, "service account", is(serviceAccount{Server: c.Args[1], Namespace: c.Args[2], DefaultServiceAccount: c.Args[3]}))
		}),
		change(addIgnore, func(c *command.Call, s *spec) error {
			orphansOf(s).Ignore = command.Add(orphansOf(s).Ignore, ignored(c))
			return nil
		}),
		change(removeIgnore, func(c *command.Call, s *spec) error { return without(&orphansOf(s).Ignore, "entry", is(ignored(c))) }),
	}
}

// kindCommands each work on one list. To allow adds to the allow list or takes from the deny list, and to deny does the reverse.
func kindCommands() (commands []*cobra.Command) {
	for _, verb := range []string{"allow", "deny"} {
		summary := map[string]string{
			"allow": "Put a %s kind on the allow list, or take it off the deny list", "deny": "Put a %s kind on the deny list, or take it off the allow list",
		}[verb]
		cluster := command.New(verb+"-cluster-resource PROJECT GROUP KIND [NAME]", fmt.Sprintf(summary, "cluster-wide"), "kedge proj "+verb+"-cluster-resource shop '' Namespace")
		clusterList := command.Choose(cluster, "list", "l", "the list to change", "allow", "deny", "white", "black")
		namespaced := command.New(verb+"-namespace-resource PROJECT GROUP KIND", fmt.Sprintf(summary, "namespaced"), "kedge proj "+verb+"-namespace-resource shop batch CronJob")
		namespacedList := command.Choose(namespaced, "list", "l", "the list to change", "deny", "allow", "white", "black")
		commands = append(commands,
			change(cluster, func(c *command.Call, s *spec) error {
				return move(verb, clusterList.Value, false, &s.ClusterResourceWhitelist, &s.ClusterResourceBlacklist, clusterKind{Group: c.Args[1], Kind: c.Args[2], Name: c.Arg(3)})
			}),
			change(namespaced, func(c *command.Call, s *spec) error {
				return move(verb, namespacedList.Value, s.NamespaceResourceWhitelist == nil, &s.NamespaceResourceWhitelist, &s.NamespaceResourceBlacklist, metav1.GroupKind{Group: c.Args[1], Kind: c.Args[2]})
			}))
	}
	return commands
}

// move is told whether the project permits all kinds by having no allow list.
func move[T comparable](verb, chosen string, open bool, allowed, denied *[]T, kind T) error {
	onAllowList := chosen == "allow" || chosen == "white"
	switch {
	case verb == "allow" && onAllowList:
		*allowed = command.Add(*allowed, kind)
	case verb == "allow":
		*denied = command.Remove(*denied, kind)
	case !onAllowList:
		*denied = command.Add(*denied, kind)
	case (open || len(*allowed) > 0) && !slices.Contains(*allowed, kind) && !slices.Contains(*denied, kind):
		// A pattern on the allow list may still permit it.
		return errors.New("the allow list has no such entry: to forbid the kind whatever that list says, add --list deny")
	default:
		*allowed = command.Remove(*allowed, kind)
	}
	return nil
}
