package appcontroller

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func (p *pass) watchesOrphans() bool {
	settings := p.project.Project.Spec.OrphanedResources
	return settings != nil && settings.Warn != nil && *settings.Warn && p.app.Spec.Destination.Namespace != "" && p.app.DeletionTimestamp == nil
}

// orphanKinds are mirrored without their bodies. One that cannot be listed is no fault.
func (p *pass) orphanKinds(catalog *live.Catalog) []live.Kind {
	return slices.DeleteFunc(catalog.Preferred(), func(kind live.Kind) bool {
		return !kind.Namespaced || p.policy.filter.Excluded(kind.GroupKind(), p.cluster.Server) || p.project.CheckKind(kind.GroupKind(), "", true) != nil
	})
}

// noteOrphans warns of objects in the destination namespace that nothing owns or wants.
func (p *pass) noteOrphans(catalog *live.Catalog) {
	var orphans []resource.Key
	defer func() { p.report.meter.tally(p.key).setOrphans(len(orphans)) }()
	if !p.watchesOrphans() {
		return
	}
	for _, kind := range p.orphanKinds(catalog) {
		for _, object := range p.mem.destination.InNamespace(kind, p.app.Spec.Destination.Namespace) {
			owned := object.Dependent || (object.Owner != "" && p.apps.Get(p.keyOf(object.Owner)) != nil) || len(p.mem.destination.Wanters(object.Key)) > 0
			// Kubernetes keeps these beside each Service, with no owner reference.
			derived := object.Key.Group == "" && object.Key.Kind == "Endpoints"
			if !owned && !derived && !p.project.OrphanIgnored(kind.GroupKind(), object.Key.Name) {
				orphans = append(orphans, object.Key)
			}
		}
	}
	if len(orphans) > 0 {
		slices.SortFunc(orphans, resource.Key.Compare)
		p.note(v1alpha1.ConditionOrphanedResourceWarning, fmt.Sprintf("Application has %d orphaned resources: %s", len(orphans), listOf(orphans, 5)))
	}
}

// listOf names up to limit things, and counts the rest.
func listOf[T any](things []T, limit int) string {
	names := make([]string, 0, limit)
	for _, thing := range things[:min(len(things), limit)] {
		names = append(names, fmt.Sprint(thing))
	}
	if len(things) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(things)-limit)
	}
	return strings.Join(names, ", ")
}
