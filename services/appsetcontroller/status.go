package appsetcontroller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/generate"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// The conditions of SET-48, and those that Kedge adds beside generate's warnings.
const (
	conditionError     = "ErrorOccurred"
	conditionGenerated = "ParametersGenerated"
	conditionUpToDate  = "ResourcesUpToDate"
	conditionRollout   = "RolloutProgressing"
	conditionGuard     = application.ConditionDeletionGuard
	conditionStrays    = "RolloutStepWarning"
	conditionSettings  = "SettingsWarning"
)

// Reasons for ErrorOccurred, as Argo CD names them.
const (
	reasonGenerate   = "ApplicationGenerationFromParamsError"
	reasonTemplate   = "RenderTemplateParamsError"
	reasonValidation = "ApplicationValidationError"
	reasonCreate     = "CreateApplicationError"
	reasonUpdate     = "UpdateApplicationError"
	reasonDelete     = "DeleteApplicationError"
)

const (
	maxMessageBytes = 2048
	faultsListed    = 5
	// maxListBytes keeps the status well within the 1.5 MiB that Kubernetes stores, at about entryBytes an entry.
	maxListBytes = 1100 << 10
	entryBytes   = 160
)

type condition = v1alpha1.ApplicationSetCondition

// verdict is what a pass has found.
type verdict struct {
	// reason is that of the first fault.
	reason   string
	faults   []string
	warnings []generate.Warning
	// writeFailed calls for another try later, and raced for one at once.
	writeFailed, raced bool
	dryRun             string

	// These last until a pass gets far enough to decide them anew.
	guard, rolling string
	rollout        []v1alpha1.ApplicationSetApplicationStatus
}

func lastVerdict(set *v1alpha1.ApplicationSet) verdict {
	v := verdict{guard: conditionOf(set, conditionGuard).Message, rollout: set.Status.ApplicationStatus}
	if rollout := conditionOf(set, conditionRollout); rollout.Status == "True" {
		v.rolling = rollout.Message
	}
	return v
}

func (v *verdict) fail(reason string, err error) {
	v.reason, v.faults = cmp.Or(v.reason, reason), append(v.faults, clip(err.Error()))
}

func (v *verdict) warn(conditionType, message string) {
	v.warnings = append(v.warnings, generate.Warning{Type: conditionType, Message: message})
}

func clip(message string) string {
	if len(message) > maxMessageBytes {
		message = message[:maxMessageBytes] + "…"
	}
	return strings.ToValidUTF8(message, "?")
}

func listOf(names []string, limit int, separator string) string {
	list := strings.Join(names[:min(len(names), limit)], separator)
	if len(names) > limit {
		list += fmt.Sprintf(" (and %d more)", len(names)-limit)
	}
	return list
}

// conditionOf is empty if the set has none of that type.
func conditionOf(set *v1alpha1.ApplicationSet, conditionType string) condition {
	for _, c := range set.Status.Conditions {
		if c.Type == conditionType {
			return c
		}
	}
	return condition{}
}

// since keeps a time for as long as what it dates stays the same.
func since(last *metav1.Time, same bool) *metav1.Time {
	if same && last != nil {
		return last
	}
	return new(metav1.NewTime(time.Now().Truncate(time.Second)))
}

// conditions are sorted by type, as Argo CD's are.
func (p *pass) conditions() []condition {
	v := p.verdict
	generated := condition{Type: conditionGenerated, Status: "True", Reason: conditionGenerated, Message: "Successfully generated parameters for all Applications"}
	if fault := p.mem.fault; fault != nil {
		reason := reasonGenerate
		if _, inTemplate := errors.AsType[generate.TemplateError](fault); inTemplate {
			reason = reasonTemplate
		}
		v.fail(reason, fault)
		generated.Status, generated.Reason, generated.Message = "False", conditionError, clip(fault.Error())
	}
	upToDate := condition{Type: conditionUpToDate, Status: "True", Reason: "ApplicationSetUpToDate", Message: "All applications have been generated successfully"}
	failed := condition{Type: conditionError, Status: "False", Reason: upToDate.Reason, Message: upToDate.Message}
	switch {
	case len(v.faults) > 0:
		failed.Status, failed.Reason, failed.Message = "True", v.reason, listOf(v.faults, faultsListed, "; ")
		upToDate.Status, upToDate.Reason, upToDate.Message = "False", conditionError, failed.Message
	case v.guard != "":
		upToDate.Status, upToDate.Reason, upToDate.Message = "False", conditionGuard, "a deletion waits for approval: see the condition "+conditionGuard
	case v.dryRun != "":
		upToDate.Status, upToDate.Reason, upToDate.Message = "False", "DryRun", "the controller runs with --dry-run: "+v.dryRun
	}
	all := append([]condition{failed, generated, upToDate}, p.warningConditions()...)
	if v.rolling != "" {
		all = append(all, condition{Type: conditionRollout, Status: "True", Reason: "ApplicationSetModified", Message: v.rolling})
	} else if len(stepsOf(p.set)) > 0 {
		all = append(all, condition{Type: conditionRollout, Status: "False", Reason: "ApplicationSetRolloutComplete", Message: "ApplicationSet Rollout has completed"})
	}
	for i, c := range all {
		old := conditionOf(p.set, c.Type)
		all[i].LastTransitionTime = since(old.LastTransitionTime, old.Status == c.Status && old.Message == c.Message)
	}
	slices.SortFunc(all, func(a, b condition) int { return strings.Compare(a.Type, b.Type) })
	return all
}

// warningConditions has one condition for each type of warning.
func (p *pass) warningConditions() []condition {
	warnings, messages := p.verdict.warnings, map[string][]string{}
	if p.mem.result != nil {
		warnings = slices.Concat(p.mem.result.Warnings, warnings)
	}
	for _, w := range warnings {
		messages[w.Type] = append(messages[w.Type], clip(w.Message))
	}
	if p.verdict.guard != "" {
		messages[conditionGuard] = []string{p.verdict.guard}
	}
	var all []condition
	for conditionType, list := range messages {
		all = append(all, condition{Type: conditionType, Status: "True", Reason: conditionType, Message: strings.Join(list, "; ")})
	}
	return all
}

// healthOf agrees with the check that a parent applies to the conditions.
func healthOf(set *v1alpha1.ApplicationSet) v1alpha1.HealthStatus {
	failed, rollout, upToDate := conditionOf(set, conditionError), conditionOf(set, conditionRollout), conditionOf(set, conditionUpToDate)
	switch {
	case failed.Status == "True":
		return v1alpha1.HealthStatus{Status: v1alpha1.HealthDegraded, Message: failed.Message}
	case rollout.Status == "True":
		return v1alpha1.HealthStatus{Status: v1alpha1.HealthProgressing, Message: rollout.Message}
	case upToDate.Status == "True":
		return v1alpha1.HealthStatus{Status: v1alpha1.HealthHealthy, Message: upToDate.Message}
	}
	return v1alpha1.HealthStatus{Status: v1alpha1.HealthProgressing, Message: upToDate.Message}
}

func (p *pass) resources() ([]v1alpha1.ResourceStatus, int64) {
	apps, room := p.owned(), maxListBytes-len(p.verdict.guard)
	for _, status := range p.verdict.rollout {
		room -= entryBytes + len(status.Application) + len(status.Message)
	}
	var resources []v1alpha1.ResourceStatus
	for _, app := range apps {
		if room -= entryBytes + len(app.Name) + len(app.Namespace); room < 0 || (len(resources) == p.policy.maxResources && p.policy.maxResources > 0) {
			break
		}
		resources = append(resources, v1alpha1.ResourceStatus{
			Group: v1alpha1.Group, Version: v1alpha1.GroupVersion.Version, Kind: v1alpha1.ApplicationKind, Namespace: app.Namespace, Name: app.Name,
			Status: app.Status.Sync.Status, Health: &v1alpha1.HealthStatus{Status: app.Status.Health.Status},
		})
	}
	return resources, int64(len(apps))
}

// saveStatus is the one place where the status is written.
func (p *pass) saveStatus(ctx context.Context) error {
	next := *p.set
	next.Status = v1alpha1.ApplicationSetStatus{Conditions: p.conditions(), ApplicationStatus: p.verdict.rollout}
	next.Status.Resources, next.Status.ResourcesCount = p.resources()
	next.Status.Health = healthOf(&next)
	status := next.Status
	if reflect.DeepEqual(status, p.set.Status) {
		return nil
	}
	err := p.patchSet(ctx, "status", fields{"status": fields{
		"conditions": status.Conditions, "applicationStatus": status.ApplicationStatus,
		"resources": status.Resources, "resourcesCount": status.ResourcesCount,
		"health": fields{"status": status.Health.Status, "message": status.Health.Message, "lastTransitionTime": nil},
	}})
	if err == nil {
		p.report.changed(p.set, &next)
		p.set = &next
	}
	return err
}
