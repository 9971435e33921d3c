package application

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// The finalizers of an Application. Each may have a suffix that starts with "/".
const (
	ResourcesFinalizer  = "resources-finalizer.argocd.argoproj.io"
	PreDeleteFinalizer  = "pre-delete-finalizer.argocd.argoproj.io"
	PostDeleteFinalizer = "post-delete-finalizer.argocd.argoproj.io"
)

// SetRefreshAnnotation on an ApplicationSet has its generators run at once.
const SetRefreshAnnotation = "argocd.argoproj.io/application-set-refresh"

// Annotations by which the two controllers order the first syncs of generated Applications.
const (
	// AwaitsSetsAnnotation names the sets that may yet generate an Application of a lower wave.
	AwaitsSetsAnnotation = "kedge.dev/awaits-sets"
	// RolloutStepAnnotation marks an Application that its set syncs.
	RolloutStepAnnotation = "kedge.dev/rollout-step"
	// HealthyOnceAnnotation marks one that no longer holds higher waves.
	HealthyOnceAnnotation = "kedge.dev/healthy-once"
	// WaitingSinceAnnotation is when the first sync began to wait.
	WaitingSinceAnnotation = "kedge.dev/waiting-since"
)

// ConditionDeletionGuard is on an ApplicationSet whose deletions wait for approval.
const ConditionDeletionGuard = "DeletionGuardWarning"

// ConditionChildProgressing is on a generated Application whose status.health leaves out a Progressing child.
const ConditionChildProgressing = "ChildProgressingWarning"

// SetOf names the ApplicationSet that controls an Application, or is "". It is in the same namespace.
func SetOf(app *v1alpha1.Application) string {
	owner := metav1.GetControllerOfNoCopy(app)
	if owner == nil || schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() != resource.ApplicationSet {
		return ""
	}
	return owner.Name
}

// Wave is an Application's own sync wave.
func Wave(app *v1alpha1.Application) int { return resource.Marks(app.Annotations).Wave() }

// Branch is equal for two sources that follow the same revision of one Git repository. It is "" for a chart.
func Branch(source v1alpha1.ApplicationSource) string {
	if source.Chart != "" {
		return ""
	}
	return push.Key(source.RepoURL) + " " + source.TagPrefix + strings.TrimPrefix(cmp.Or(source.TargetRevision, "HEAD"), "refs/heads/")
}

// Commits gives the commit that an Application's status is about, for each Branch of its spec.
func Commits(app *v1alpha1.Application) map[string]string {
	commits, revisions := map[string]string{}, Revisions(app.Status.Sync.Revision, app.Status.Sync.Revisions)
	for i, source := range SpecSources(app).List {
		if branch := Branch(source); branch != "" && i < len(revisions) {
			commits[branch] = revisions[i]
		}
	}
	return commits
}

// InRollout reports whether an Application's set starts its syncs.
func InRollout(app *v1alpha1.Application) bool {
	return app.Annotations[RolloutStepAnnotation] != "" && SetOf(app) != ""
}

// SyncsItself reports whether an Application gets a first sync that nobody asked for.
func SyncsItself(app *v1alpha1.Application) bool { return AutomationOf(app).Enabled || InRollout(app) }
