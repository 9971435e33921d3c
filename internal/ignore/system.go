// Package ignore decides which fields a comparison overlooks, and which kinds Kedge leaves alone.
//
// Nothing here changes its input. A result shares with the input every part that did not change.
package ignore

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kedge-cd/kedge/internal/customization"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const compareOptionsKey = "resource.compareoptions"

// System holds the rules of argocd-cm, which apply to every Application. It is safe for concurrent use.
type System struct {
	differences     []*rule
	knownTypes      map[schema.GroupKind][]knownField
	status          string // all, crd or none
	aggregatedRoles bool
	plain           *Rules
	// values are those of argocd-cm, for what it says to hide in a Secret.
	values map[string]string
}

var defaults, _ = NewSystem(nil)

// NewSystem reads argocd-cm. It leaves out the settings that it reports, so their fields are compared.
func NewSystem(cm map[string]string) (*System, []error) {
	s := &System{values: cm}
	s.plain = &Rules{system: s}
	problems := append(customization.Check(cm), s.readOptions(cm)...)
	for _, entry := range customization.Read(cm, customization.IgnoreDifferences) {
		var spec v1alpha1.ResourceIgnoreDifferences
		usable, err := customization.Decode(entry.Value, &spec)
		if usable {
			gk := entry.GroupKind()
			spec.Group, spec.Kind, spec.Name, spec.Namespace = gk.Group, gk.Kind, "", ""
			r, invalid := newRule(spec)
			s.differences, err = append(s.differences, r), errors.Join(err, invalid)
		}
		if err != nil {
			problems = append(problems, entry.Problem(err))
		}
	}
	return s, append(problems, s.readKnownTypes(cm)...)
}

func (s *System) readOptions(cm map[string]string) (problems []error) {
	report := func(key string, err error) {
		problems = append(problems, fmt.Errorf("argocd-cm key %s: %w", key, err))
	}
	var options struct {
		Status          string `json:"ignoreResourceStatusField"`
		AggregatedRoles bool   `json:"ignoreAggregatedRoles"`
		// OnUpdates is accepted, and not needed: an update that changes no verdict costs no write.
		OnUpdates bool `json:"ignoreDifferencesOnResourceUpdates"`
	}
	if _, err := customization.Decode(cm[compareOptionsKey], &options); err != nil {
		report(compareOptionsKey, err)
	}
	s.status, s.aggregatedRoles = "all", options.AggregatedRoles
	switch options.Status {
	case "", "all":
	case "crd":
		s.status = "crd"
	case "none", "off", "false": // YAML reads a bare off as false.
		s.status = "none"
	default:
		report(compareOptionsKey, fmt.Errorf("ignoreResourceStatusField is %q: write all, crd or none", options.Status))
	}
	return problems
}

// For adds an Application's ignoreDifferences. The Rules are usable even with an error: they lack the
// parts that it names. A nil System has the default settings.
func (s *System) For(rules []v1alpha1.ResourceIgnoreDifferences) (*Rules, error) {
	if s == nil {
		s = defaults
	}
	if len(rules) == 0 {
		return s.plain, nil
	}
	r := &Rules{system: s}
	var problems []error
	for i, spec := range rules {
		compiled, err := newRule(spec)
		if err != nil {
			problems = append(problems, fmt.Errorf("ignoreDifferences[%d]: %w", i, err))
		}
		compiled.own = true
		r.own = append(r.own, compiled)
	}
	return r, errors.Join(problems...)
}

func (s *System) ignoresStatus(gk schema.GroupKind) bool {
	return s.status == "all" || s.status == "crd" && gk == schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
}

// StatusTarget names the kinds whose status is not compared, as a customization's target, or is "" for none.
func StatusTarget(cm map[string]string) string {
	var s System
	_ = s.readOptions(cm)
	return map[string]string{"all": "*/*", "crd": "apiextensions.k8s.io/CustomResourceDefinition"}[s.status]
}
