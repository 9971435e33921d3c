package appcontroller

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// noteDependencyFaults reports unknown names and a cycle, whether or not a sync is due.
func (p *pass) noteDependencyFaults() {
	for _, key := range dependencies(p.base) {
		if p.apps.Get(key) == nil {
			p.note(application.ConditionDependency, fmt.Sprintf("%s names an unknown Application: %s does not exist", application.DependsOnAnnotation, p.nameOf(key)))
		}
	}
	if cycle := p.cycle(); cycle != nil {
		p.note(application.ConditionDependency, fmt.Sprintf("%s forms a cycle: %s", application.DependsOnAnnotation, strings.Join(cycle, " -> ")))
	}
}

// cycle is the shortest path of dependencies from this Application back to itself, or nil.
func (p *pass) cycle() []string {
	via := map[string]string{}
	for next := []string{p.key}; len(next) > 0; next = next[1:] {
		for _, key := range dependencies(p.apps.Get(next[0])) {
			if _, seen := via[key]; !seen {
				via[key], next = next[0], append(next, key)
			}
		}
	}
	if via[p.key] == "" {
		return nil
	}
	path := []string{p.nameOf(p.key)}
	for key := via[p.key]; key != p.key; key = via[key] {
		path = append(path, p.nameOf(key))
	}
	path = append(path, p.nameOf(p.key))
	slices.Reverse(path)
	return path
}

// dependenciesMet notes what the sync waits for.
func (p *pass) dependenciesMet() bool {
	var waits []string
	lagging := p.laggingElsewhere()
	for _, key := range dependencies(p.base) {
		if why := p.unmet(key, slices.Contains(lagging, key)); why != "" {
			waits = append(waits, fmt.Sprintf("%s (%s)", p.nameOf(key), why))
		}
	}
	if len(waits) > 0 {
		p.note(application.ConditionSyncWaiting, fmt.Sprintf("the automatic sync waits for its dependencies to be Synced and Healthy: %s", wording.List(waits, 10)))
	}
	return len(waits) == 0 && p.cycle() == nil
}

// unmet says how a dependency falls short, or is "". It gives no message of the dependency's, since that may
// belong to another project. behind is true if another replica has yet to vouch for its status.
func (p *pass) unmet(key string, behind bool) string {
	// A pass saves before it settles, so this is asked before the status is read.
	behind = (key != p.key && p.fleet.await(p.key, key, rendering)) || behind
	dependency := p.apps.Get(key)
	if dependency == nil {
		return "it does not exist"
	}
	health := application.Health(dependency.Application).Status
	if dependency.Operation != nil && health == v1alpha1.HealthHealthy {
		health = v1alpha1.HealthProgressing
	}
	if revision := p.lagsAt(dependency); revision != "" {
		// One that the commit left alone still shows the revision of its last pass.
		p.wake(dependency.Key(), queue.Change)
		return "it has not reached " + revision
	}
	if sync := dependency.Status.Sync.Status; sync != v1alpha1.SyncStatusSynced || health != v1alpha1.HealthHealthy {
		return fmt.Sprintf("it is %s and %s", cmp.Or(sync, v1alpha1.SyncStatusUnknown), health)
	}
	// HEAD and the default branch's name are one branch, which their spelling does not show.
	if behind && sharesRepository(dependency.Application, pushKeys(p.app)) {
		return "it has yet to compare the latest commit"
	}
	return ""
}

// lagsAt returns this Application's revision of a branch that it shares with a dependency, if the dependency's
// status is about another. One that is ahead waits only until this Application has caught up.
func (p *pass) lagsAt(dependency *appstore.Record) string {
	theirs := application.Revisions(dependency.Status.Sync.Revision, dependency.Status.Sync.Revisions)
	for i, own := range p.sources.List {
		for j, other := range application.SpecSources(dependency.Application).List {
			shared := own.Chart == "" && application.Branch(own) == application.Branch(other)
			if revision := p.mem.head.revisions[i]; shared && (j >= len(theirs) || theirs[j] != revision) {
				return revision
			}
		}
	}
	return ""
}
