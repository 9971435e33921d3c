package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	trackingAnnotation = "argocd.argoproj.io/tracking-id"
	waveAnnotation     = "argocd.argoproj.io/sync-wave"
)

// tree holds the Applications by name.
type tree map[string]*v1alpha1.Application

// parent returns the name of the Application that made this one, or "".
func (t tree) parent(name string) string {
	owner, _, _ := strings.Cut(t[name].Annotations[trackingAnnotation], ":")
	if owner == name || t[owner] == nil {
		return ""
	}
	return owner
}

// path is "root › data › orders-db".
func (t tree) path(name string) string {
	var names []string
	for ; name != "" && !slices.Contains(names, name); name = t.parent(name) {
		names = append(names, name)
	}
	slices.Reverse(names)
	return strings.Join(names, " › ")
}

// settled tells whether every Application is Synced and, unless syncedOnly, Healthy, and no sync is running.
func (t tree) settled(syncedOnly bool) bool {
	for _, app := range t {
		if !done(app) && (!syncedOnly || app.Status.Sync.Status != v1alpha1.SyncStatusSynced || app.Operation != nil) {
			return false
		}
	}
	return len(t) > 0
}

func done(app *v1alpha1.Application) bool {
	return state(app) == "Synced/Healthy" && app.Operation == nil && application.Condition(app, application.ConditionChildProgressing) == ""
}

func state(app *v1alpha1.Application) string {
	if app.Status.Sync.Status == "" {
		return "created"
	}
	return fmt.Sprintf("%s/%s", app.Status.Sync.Status, app.Status.Health.Status)
}

func wave(app *v1alpha1.Application) int {
	n, _ := strconv.Atoi(app.Annotations[waveAnnotation])
	return n
}

// note names an Application's set and its wave, if it has them.
func note(app *v1alpha1.Application) string {
	var parts []string
	if set := application.SetOf(app); set != "" {
		parts = append(parts, "set "+set)
	}
	if _, ok := app.Annotations[waveAnnotation]; ok {
		parts = append(parts, fmt.Sprint("wave ", wave(app)))
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// problems gives the conditions.
func problems(app *v1alpha1.Application) []string {
	var lines []string
	for _, condition := range app.Status.Conditions {
		lines = append(lines, condition.Type+": "+condition.Message)
	}
	return lines
}

// reasons says why an Application is not done.
func reasons(app *v1alpha1.Application) []string {
	lines := problems(app)
	switch operation, policy := app.Status.OperationState, app.Spec.SyncPolicy; {
	case done(app):
	case operation != nil && operation.Phase != "Succeeded":
		lines = append(lines, fmt.Sprintf("sync %s: %s", operation.Phase, operation.Message))
	case app.Status.Sync.Status == "OutOfSync" && (policy == nil || policy.Automated == nil):
		lines = append(lines, "It has no automatic sync. To sync it: "+
			fmt.Sprintf(`kubectl patch application %s --type merge -p '{"operation": {"sync": {}}}'`, app.Name))
	}
	return lines
}

// String draws the tree, children in the order of their waves.
func (t tree) String() string {
	names := slices.SortedFunc(maps.Keys(t), func(a, b string) int {
		return cmp.Or(cmp.Compare(wave(t[a]), wave(t[b])), cmp.Compare(a, b))
	})
	var out strings.Builder
	drawn := map[string]bool{}
	var draw func(name, branch, indent string)
	draw = func(name, branch, indent string) {
		drawn[name] = true
		fmt.Fprintf(&out, "  %-56s %s\n", branch+name+note(t[name]), state(t[name]))
		for _, reason := range reasons(t[name]) {
			fmt.Fprintf(&out, "  %s  ! %s\n", indent, wording.OneLine(reason))
		}
		children := slices.DeleteFunc(slices.Clone(names), func(child string) bool { return t.parent(child) != name || drawn[child] })
		for i, child := range children {
			if i < len(children)-1 {
				draw(child, indent+"├─ ", indent+"│  ")
			} else {
				draw(child, indent+"└─ ", indent+"   ")
			}
		}
	}
	// The second pass is for Applications that own each other, and so have no top.
	for _, topsOnly := range []bool{true, false} {
		for _, name := range names {
			if !drawn[name] && (!topsOnly || t.parent(name) == "") {
				draw(name, "", "")
			}
		}
	}
	return out.String()
}
