// Package application reads an Application: what its spec asks for, and what its status says of that spec.
package application

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"

	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Annotations of an Application that users write.
const (
	RefreshAnnotation       = "argocd.argoproj.io/refresh"
	SkipAnnotation          = "argocd.argoproj.io/skip-reconcile"
	ApprovalAnnotation      = "argocd.argoproj.io/deletion-approved"
	GeneratePathsAnnotation = "argocd.argoproj.io/manifest-generate-paths"
	MigrateFromAnnotation   = "argocd.argoproj.io/client-side-apply-migration-manager"
	DependsOnAnnotation     = "kedge.dev/depends-on"
	ScheduleAnnotation      = "kedge.dev/sync-schedule"
)

// Annotations in which the controller keeps what status has no field for.
const (
	HealthySpecAnnotation  = "kedge.dev/healthy-spec"
	WaveStartedAnnotation  = "kedge.dev/wave-started"
	RollbackHoldAnnotation = "kedge.dev/rollback-hold"
	PruneGuardAnnotation   = "kedge.dev/prune-guard"
	LastScheduleAnnotation = "kedge.dev/last-schedule"
	// RetargetedAnnotation is there from a change of destination until a sync of it starts.
	RetargetedAnnotation = "kedge.dev/retargeted"
)

// StateAnnotations lists those.
var StateAnnotations = []string{HealthySpecAnnotation, WaveStartedAnnotation, RollbackHoldAnnotation, PruneGuardAnnotation, LastScheduleAnnotation, RetargetedAnnotation}

// SetApprovalAnnotation names, on an ApplicationSet, the list of deletions that someone has approved.
const SetApprovalAnnotation = "kedge.dev/approve-deletion"

// NotifiedAnnotation records which notifications have been sent (API-46).
const NotifiedAnnotation = "notified.notifications.argoproj.io"

// Conditions that Kedge adds. Argo CD's clients take the severity from a name's ending.
const (
	ConditionRepository        = "RepositoryWarning"
	ConditionRecurse           = "RecurseWarning"
	ConditionSyncOption        = "SyncOptionWarning"
	ConditionSyncWaiting       = "SyncWaitingWarning"
	ConditionDependency        = "DependencyError"
	ConditionSchedule          = "ScheduleError"
	ConditionRollbackHold      = "RollbackHoldWarning"
	ConditionPruneGuard        = "PruneGuardWarning"
	ConditionPruneHeld         = "PruneHeldWarning"
	ConditionSelfHeal          = "SelfHealWarning"
	ConditionWaveLimit         = "WaveLimitWarning"
	ConditionIgnoreDifferences = "IgnoreDifferencesWarning"
	ConditionDeletionWaiting   = "DeletionWaitingWarning"
)

// DefaultProject is the project of an Application that names none.
const DefaultProject = "default"

// Project names an Application's project.
func Project(app *v1alpha1.Application) string { return cmp.Or(app.Spec.Project, DefaultProject) }

// Instance is the name in an Application's tracking marks.
func Instance(app *v1alpha1.Application, controlNamespace string) string {
	if app.Namespace == controlNamespace {
		return app.Name
	}
	return app.Namespace + "_" + app.Name
}

// Suspended reports whether the controller must leave an Application alone.
func Suspended(app *v1alpha1.Application) bool {
	skip, _ := strconv.ParseBool(app.Annotations[SkipAnnotation])
	return skip
}

// Automation is an Application's automated policy, with its defaults filled in.
type Automation struct {
	Enabled, Prune, SelfHeal, AllowEmpty bool
}

// AutomationOf reads spec.syncPolicy.automated.
func AutomationOf(app *v1alpha1.Application) Automation {
	if app.Spec.SyncPolicy == nil || app.Spec.SyncPolicy.Automated == nil {
		return Automation{}
	}
	policy, on := app.Spec.SyncPolicy.Automated, func(flag *bool) bool { return flag != nil && *flag }
	return Automation{
		Enabled: policy.Enabled == nil || *policy.Enabled,
		Prune:   on(policy.Prune), SelfHeal: on(policy.SelfHeal), AllowEmpty: on(policy.AllowEmpty),
	}
}

// SyncOptions are those of the spec.
func SyncOptions(app *v1alpha1.Application) resource.Options {
	if app.Spec.SyncPolicy == nil {
		return nil
	}
	return app.Spec.SyncPolicy.SyncOptions
}

// NamespaceMetadata is spec.syncPolicy.managedNamespaceMetadata, or nil.
func NamespaceMetadata(app *v1alpha1.Application) *v1alpha1.ManagedNamespaceMetadata {
	if app.Spec.SyncPolicy == nil {
		return nil
	}
	return app.Spec.SyncPolicy.ManagedNamespaceMetadata
}

// Sources hides the API's two spellings: source with revision, or sources with revisions.
type Sources struct {
	List   []v1alpha1.ApplicationSource
	Plural bool
}

// SourcesOf joins the two spellings, of which the plural wins. Like Argo CD, it drops the empty helm,
// kustomize and directory blocks of a single source, which would otherwise fix its type.
func SourcesOf(one *v1alpha1.ApplicationSource, many []v1alpha1.ApplicationSource) Sources {
	if len(many) > 0 {
		return Sources{List: many, Plural: true}
	}
	if one == nil || reflect.ValueOf(*one).IsZero() {
		return Sources{}
	}
	source := *one
	source.Helm, source.Kustomize, source.Directory = unlessEmpty(source.Helm), unlessEmpty(source.Kustomize), unlessEmpty(source.Directory)
	return Sources{List: []v1alpha1.ApplicationSource{source}}
}

func unlessEmpty[T any](block *T) *T {
	if block == nil {
		return nil
	}
	// Through JSON, so that an empty list counts as unset.
	if encoded, err := json.Marshal(block); err == nil && slices.Contains([]string{"{}", `{"jsonnet":{}}`}, string(encoded)) {
		return nil
	}
	return block
}

// SpecSources are the sources of an Application's spec.
func SpecSources(app *v1alpha1.Application) Sources {
	return SourcesOf(app.Spec.Source, app.Spec.Sources)
}

// Spell returns the sources as the API holds them.
func (s Sources) Spell() (*v1alpha1.ApplicationSource, []v1alpha1.ApplicationSource) {
	if s.Plural || len(s.List) == 0 {
		return nil, s.List
	}
	return &s.List[0], nil
}

// SpellRevisions returns one revision for each source as the API holds them.
func (s Sources) SpellRevisions(revisions []string) (string, []string) {
	if s.Plural || len(revisions) == 0 {
		return "", revisions
	}
	return revisions[0], nil
}

// Digest is equal for equal sources.
func (s Sources) Digest() string { return Digest(s.List) }

// Revisions joins the two spellings of revisions.
func Revisions(one string, many []string) []string {
	if len(many) > 0 || one == "" {
		return many
	}
	return []string{one}
}

// Digest is a short name for the content of API values.
func Digest(values ...any) string {
	// API types always encode.
	encoded, _ := json.Marshal(values)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}
