package appcontroller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// conditionsPerType keeps the status of an Application with thousands of shared objects small.
const conditionsPerType = 20

// note adds a condition. Each look starts with none, so a condition lasts for as long as it is noted.
func (p *pass) note(conditionType, message string) {
	count := 0
	for _, c := range p.conditions {
		if c.Type == conditionType {
			if count++; c.Message == message || count == conditionsPerType {
				return
			}
		}
	}
	p.conditions = append(p.conditions, v1alpha1.ApplicationCondition{Type: conditionType, Message: message})
}

func (p *pass) commitConditions() {
	conditions := slices.Clone(p.conditions)
	for i := range conditions {
		c := &conditions[i]
		c.LastTransitionTime = new(now())
		for _, old := range p.base.Status.Conditions {
			if old.Type == c.Type && old.Message == c.Message {
				c.LastTransitionTime = old.LastTransitionTime
			}
		}
	}
	p.app.Status.Conditions = conditions
}

// reportHead puts the latest look in the status.
func (p *pass) reportHead(ctx context.Context) {
	status, spec := &p.app.Status, &p.app.Spec
	last := status.Sync
	sameSources := application.SourcesOf(last.ComparedTo.Source, last.ComparedTo.Sources).Digest() == p.sources.Digest()
	moved := last.Status != "" && last.ComparedTo.Destination != spec.Destination
	if moved {
		p.annotate(application.RetargetedAnnotation, "true")
	}

	status.ControllerNamespace = p.config.Namespace
	status.Sync = v1alpha1.SyncStatus{Status: v1alpha1.SyncStatusUnknown}
	status.Sync.ComparedTo = v1alpha1.ComparedTo{Destination: spec.Destination, IgnoreDifferences: spec.IgnoreDifferences}
	status.Sync.ComparedTo.Source, status.Sync.ComparedTo.Sources = p.sources.Spell()
	if status.Sync.Revision, status.Sync.Revisions = p.sources.SpellRevisions(p.heads.Revisions); p.heads.Revisions == nil && sameSources {
		status.Sync.Revision, status.Sync.Revisions = last.Revision, last.Revisions
	}
	for _, warning := range p.heads.Warnings {
		p.note(application.ConditionRepository, warning)
	}
	p.noteOptions(application.SyncOptions(p.app), "spec.syncPolicy.syncOptions")
	p.noteDependencyFaults()
	if p.fault != nil {
		p.reportFault(ctx)
		return
	}
	status.Sync.Status = v1alpha1.SyncStatusOutOfSync
	if p.head.InSync() && !p.namespaceMetadataChanged() {
		status.Sync.Status = v1alpha1.SyncStatusSynced
	}
	p.reportRender(p.mem.head)
	p.spare(p.head, p.mem.head, true)
	p.reportItems(p.head)
	p.reportHealth(p.head)
	p.keepDeleteHookFinalizers(p.head.Target)
}

// reportFault keeps status.resources, which is how a later pass knows what the Application has had.
func (p *pass) reportFault(ctx context.Context) {
	conditionType := v1alpha1.ConditionComparisonError
	if p.invalid != nil || errors.Is(p.fault, compare.ErrNoNamespace) {
		conditionType = v1alpha1.ConditionInvalidSpecError
	}
	p.note(conditionType, p.fault.Error())
	health := v1alpha1.HealthUnknown
	// What runs is as healthy as it was, whatever is wrong in Git.
	if p.invalid == nil && p.policy.filter.Err() == nil {
		switch owned, err := p.compare(ctx, &render{}); {
		case errors.Is(err, live.ErrPending):
			health = cmp.Or(p.app.Status.Health.Status, health)
		case err == nil && len(owned.Items) > 0:
			p.reportHealth(owned)
			return
		}
	}
	p.setHealth(health)
}

// reportHealth names the first degraded object, since status.resources has no health by default. Later ones, and
// later messages, would each cost a write.
func (p *pass) reportHealth(result *compare.Result) {
	p.setHealth(p.shownHealth(result))
	health := &p.app.Status.Health
	i := slices.IndexFunc(result.Items, func(item *compare.Item) bool { return item.Health.Status == v1alpha1.HealthDegraded && !item.Above })
	if health.Status != v1alpha1.HealthDegraded || i < 0 {
		return
	}
	if item := result.Items[i]; !strings.HasPrefix(health.Message, item.Key.String()+": ") {
		health.Message = fmt.Sprintf("%s: %.500s", item.Key, cmp.Or(item.Health.Message, "degraded"))
	}
}

func (p *pass) setHealth(health v1alpha1.HealthStatusCode) {
	if p.app.Status.Health.Status != health {
		p.app.Status.Health = v1alpha1.AppHealthStatus{Status: health, LastTransitionTime: new(now())}
	}
}

// namespaceMetadataChanged makes an Application OutOfSync although no object of its own differs.
func (p *pass) namespaceMetadataChanged() bool {
	state := p.app.Status.OperationState
	wanted := application.NamespaceMetadata(p.app)
	return wanted != nil && application.SyncOptions(p.app).On("CreateNamespace") && state != nil && state.SyncResult != nil &&
		!equality.Semantic.DeepEqual(wanted, state.SyncResult.ManagedNamespaceMetadata)
}

func (p *pass) noteOptions(options resource.Options, where string) {
	if unknown := options.Unknown(); len(unknown) > 0 {
		p.note(application.ConditionSyncOption, fmt.Sprintf("%s has sync options that do not exist, and are ignored: %s", where, wording.List(unknown, 5)))
	}
}

func (p *pass) reportRender(r *render) {
	status := &p.app.Status
	status.SourceType, status.SourceTypes = "", nil
	for _, rendered := range r.sources {
		if sourceType := v1alpha1.ApplicationSourceType(rendered.GetType()); p.sources.Plural {
			status.SourceTypes = append(status.SourceTypes, sourceType)
		} else {
			status.SourceType = sourceType
		}
		for _, warning := range rendered.GetWarnings() {
			p.note(application.ConditionRepository, warning)
		}
	}
	for _, key := range r.target.Repeated {
		p.note(v1alpha1.ConditionRepeatedResourceWarning, fmt.Sprintf("%s appears more than once among the manifests: the last is used", key))
	}
	for _, key := range r.target.Excluded {
		p.note(v1alpha1.ConditionExcludedResourceWarning, fmt.Sprintf("%s is excluded in the settings, and is not deployed", key))
	}
}

func (p *pass) reportItems(result *compare.Result) {
	status := &p.app.Status
	status.Resources, status.Summary, status.ResourceHealthSource = nil, v1alpha1.ApplicationSummary{}, "appTree"
	if p.policy.persistHealth {
		status.ResourceHealthSource = ""
	}
	for _, item := range result.Items {
		status.Resources = append(status.Resources, p.resourceStatus(item))
		status.Summary.Images = append(status.Summary.Images, item.Images...)
		status.Summary.ExternalURLs = append(status.Summary.ExternalURLs, item.URLs...)
		status.Summary.IsAppOfApps = status.Summary.IsAppOfApps || item.Key.Is(resource.Application)
		p.noteItem(item)
	}
	for _, hook := range result.Hooks {
		status.Resources = append(status.Resources, v1alpha1.ResourceStatus{
			Group: hook.Key.Group, Version: hook.Kind.Version, Kind: hook.Key.Kind, Namespace: hook.Key.Namespace, Name: hook.Key.Name,
			Hook: true, SyncWave: int64(hook.Marks.Wave()),
		})
	}
	for _, list := range []*[]string{&status.Summary.Images, &status.Summary.ExternalURLs} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	p.noteOverdue(result)
}

func (p *pass) resourceStatus(item *compare.Item) v1alpha1.ResourceStatus {
	options := item.Marks().SyncOptions().Over(application.SyncOptions(p.app))
	r := v1alpha1.ResourceStatus{
		Group: item.Key.Group, Version: item.Version(), Kind: item.Key.Kind, Namespace: item.Key.Namespace, Name: item.Key.Name,
		Status: v1alpha1.SyncStatusOutOfSync, RequiresPruning: item.Extra(), SyncWave: int64(item.Marks().Wave()),
		RequiresDeletionConfirmation: options.Value("Delete") == "confirm" || options.Value("Prune") == "confirm" || item.Spared == guardReason,
	}
	switch {
	case item.InSync:
		r.Status = v1alpha1.SyncStatusSynced
	case !item.Extra() && item.Entry.Denied != nil:
		r.Status = v1alpha1.SyncStatusUnknown
	}
	if p.policy.persistHealth && item.Live == nil {
		r.Health = &v1alpha1.HealthStatus{Status: v1alpha1.HealthMissing}
	} else if p.policy.persistHealth && item.Health.Status != "" && !item.Above {
		r.Health = &v1alpha1.HealthStatus{Status: item.Health.Status, Message: item.Health.Message}
	}
	return r
}

func (p *pass) noteItem(item *compare.Item) {
	if options := item.Marks().SyncOptions(); len(options) > 0 {
		p.noteOptions(options, item.Key.String())
	}
	if item.Holder != "" {
		p.note(v1alpha1.ConditionSharedResourceWarning, fmt.Sprintf(
			"%s is part of applications %s and %s: %s owns it, and automatic syncs leave it there", item.Key, p.nameOf(p.key), item.Holder, item.Holder))
	}
	if len(item.Overwritten) > 0 && len(p.app.Spec.IgnoreDifferences) > 0 {
		p.note(application.ConditionIgnoreDifferences, fmt.Sprintf(
			"ignoreDifferences hides %s of %s, but the next sync of that object will overwrite it: add the sync option RespectIgnoreDifferences=true, or remove the field from the manifest",
			strings.Join(item.Overwritten[:min(len(item.Overwritten), 5)], ", "), item.Key))
	}
	if item.Spared != "" && item.Spared != guardReason && item.Spared != recurseReason {
		p.note(application.ConditionPruneHeld, fmt.Sprintf("%s is not in Git, and is not pruned: %s", item.Key, item.Spared))
	}
}

// markHealthySpec records, for the parent's waves, that a child has been healthy with its present spec.
func (p *pass) markHealthySpec() {
	key := resource.Key{Group: v1alpha1.Group, Kind: v1alpha1.ApplicationKind, Namespace: p.app.Namespace, Name: p.app.Name}
	owner := p.policy.tracking.Owner(key, p.app.Labels, p.app.Annotations)
	if owner == "" || owner == p.instance || p.app.DeletionTimestamp != nil {
		return
	}
	switch digest := application.SpecDigest(p.app); {
	case p.app.Annotations[application.HealthySpecAnnotation] == digest:
	case p.head != nil && application.Health(p.app).Status == v1alpha1.HealthHealthy:
		p.annotate(application.HealthySpecAnnotation, digest)
	default:
		p.annotate(application.HealthySpecAnnotation, "")
	}
}
