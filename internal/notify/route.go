package notify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/notifications-engine/pkg/services"
	"github.com/argoproj/notifications-engine/pkg/subscriptions"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/notify/catalog"
)

const listAnnotation = "notifications.argoproj.io/subscriptions"

// Destination is a service's name and a recipient.
type Destination = services.Destination

// Route is a subscription of one destination to one trigger.
type Route struct {
	// Tenant is that of the Config that serves it.
	Tenant  string
	Trigger string
	Destination
}

func (r Route) String() string {
	return r.Trigger + " to " + strings.TrimSuffix(r.Service+":"+r.Recipient, ":")
}

// BuiltIn reports whether the ConfigMap leaves a trigger to the catalogue.
func (c *Config) BuiltIn(trigger string) bool {
	return c.triggers[trigger] != nil && c.triggers[trigger].builtIn
}

// Routes lists the subscriptions that cover an object (API-45), in a fixed order, and what is wrong with them.
// configs are the installation's, and then that of the object's namespace if there is one.
func Routes(configs []*Config, s *Subject, projectAnnotations map[string]string) (routes []Route, problems []string) {
	var annotated []map[string]string
	for _, annotations := range []map[string]string{s.Metadata.Annotations, s.Spec.Template.Metadata.Annotations, projectAnnotations} {
		usable, faults := readAnnotations(annotations)
		annotated, problems = append(annotated, usable), append(problems, faults...)
	}
	wanted := map[Route][]*Config{}
	for _, c := range configs {
		all := c.subscriptions.GetGlobalDestinations(s.Metadata.Labels)
		for _, annotations := range annotated {
			for trigger, destinations := range subscriptions.NewAnnotations(annotations).GetDestinations(c.subscriptions.DefaultTriggers, c.subscriptions.ServiceDefaultTriggers) {
				// One Config's default triggers do not apply to a service that only the other has.
				all[trigger] = append(all[trigger], slices.DeleteFunc(destinations, func(to Destination) bool {
					return c.services[to.Service] == nil && slices.ContainsFunc(configs, func(other *Config) bool { return other.services[to.Service] != nil })
				})...)
			}
		}
		for trigger, destinations := range all.Dedup() {
			for _, to := range destinations {
				// A set's template may leave the recipient to its generators.
				if !s.isSet() || (trigger == catalog.GuardTrigger && !strings.Contains(to.Service+to.Recipient, "{{")) {
					route := Route{Trigger: trigger, Destination: to}
					wanted[route] = append(wanted[route], c)
				}
			}
		}
	}
	for route, candidates := range wanted {
		for _, c := range serving(route, candidates) {
			route.Tenant = c.Tenant
			routes = append(routes, route)
		}
	}
	slices.SortFunc(routes, func(a, b Route) int {
		return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.String(), b.String()))
	})
	return routes, problems
}

// serving picks each Config that has the service and its own such trigger. A built-in trigger is served once, by the
// nearest that has the service. If none has, the nearest gets to say what is missing.
func serving(route Route, candidates []*Config) []*Config {
	able := slices.DeleteFunc(slices.Clone(candidates), func(c *Config) bool {
		return c.services[route.Service] == nil || c.triggers[route.Trigger] == nil
	})
	if own := slices.DeleteFunc(slices.Clone(able), func(c *Config) bool { return c.BuiltIn(route.Trigger) }); len(own) > 0 {
		return own
	}
	if len(able) == 0 {
		able = candidates
	}
	return able[len(able)-1:]
}

// readAnnotations keeps those that subscribe. The library would take the others' recipients from whichever it saw before.
func readAnnotations(all map[string]string) (usable map[string]string, problems []string) {
	usable = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		switch {
		case strings.HasPrefix(key, "notifications.argoproj.io/subscribe."):
			usable[key] = all[key]
		case strings.HasPrefix(key, listAnnotation):
			source, err := document(all[key])
			if err == nil {
				err = yaml.Unmarshal(source, new([]subscriptions.Subscription))
			}
			if err != nil {
				problems = append(problems, fmt.Sprintf("the annotation %s is no list of {trigger, destinations}: %v", key, err))
			} else {
				usable[key] = string(source)
			}
		case strings.HasSuffix(key, "recipients.argocd-notifications.argoproj.io"):
			problems = append(problems, fmt.Sprintf("the annotation %s is not read: write notifications.argoproj.io/subscribe.TRIGGER.SERVICE", key))
		}
	}
	return usable, problems
}

// isBlank is true of a null in the list, on which the library would panic.
func isBlank(s subscriptions.DefaultSubscription) bool { return s.Selector == nil }
