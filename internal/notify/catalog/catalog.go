// Package catalog holds the triggers and templates that need no configuration, as keys of the notifications ConfigMap.
package catalog

import (
	"encoding/json"
	"maps"
	"strings"
	"sync"
)

// The objects that configure notifications.
const (
	ConfigMap = "argocd-notifications-cm"
	Secret    = "argocd-notifications-secret"
)

// GuardTrigger is the one trigger that is also run on ApplicationSets.
const GuardTrigger = "on-deletion-guarded"

// AnyWebhook stands, in a built-in template, for the name of whichever webhook is the destination.
const AnyWebhook = "*"

// mood is how each kind of service shows good or bad news.
type mood struct {
	// status is a commit's state on GitHub; empty for news that is not about a commit.
	status                string
	severity, color, tone string
}

var (
	neutral = mood{"", "info", "#6B7280", "Default"}
	busy    = mood{"pending", "info", "#2563EB", "Accent"}
	good    = mood{"success", "info", "#15803D", "Good"}
	waiting = mood{"pending", "warning", "#B45309", "Warning"}
	bad     = mood{"failure", "error", "#B91C1C", "Attention"}
)

// entry is the trigger "on-NAME" and its template "app-NAME".
type entry struct {
	name, when, oncePer string
	// headline follows the object's name, and cause is a key of the variable kedge.
	headline, cause string
	mood            mood
}

const (
	phase      = "app.status?.operationState?.phase"
	notDryRun  = " and app.status.operationState.operation?.sync?.dryRun != true"
	byRevision = "kedge.revision"
	byName     = "app.metadata.name"
)

var entries = []entry{
	// A new subscription must not announce every old Application.
	{"created", "time.Now().Sub(time.Parse(app.metadata.creationTimestamp)).Hours() < 24", byName, "was created", "", neutral},
	{"deleted", "app.metadata.deletionTimestamp != nil", byName, "is being deleted", "", neutral},
	{"deployed", phase + " == 'Succeeded' and app.status.health?.status == 'Healthy'" + notDryRun, byRevision, "is deployed and healthy", "", good},
	{"health-degraded", "app.status?.health?.status == 'Degraded'", byRevision, "is degraded", "healthFault", bad},
	{"sync-failed", phase + " in ['Failed', 'Error']" + notDryRun, byRevision, "failed to sync", "syncFault", bad},
	{"sync-running", phase + " == 'Running'" + notDryRun, byRevision, "is syncing", "", busy},
	{"sync-status-unknown", "app.status?.sync?.status == 'Unknown'", byRevision, "cannot be compared with its source", "compareFault", bad},
	{"sync-succeeded", phase + " == 'Succeeded'" + notDryRun, byRevision, "has synced", "", good},
	{"deletion-guarded", "kedge.guard != ''", "", "waits for approval of a deletion", "guard", waiting},
	// The breaker closes for each new try, and a fight can last for weeks.
	{"circuit-breaker-open", "kedge.breaker != ''", "time.Now().UTC().Format('2006-01-02')", "has paused its self-heal", "breaker", waiting},
}

type object = map[string]any

const details = `
{{- with .kedge.revision}}

Revision: {{.}}{{end}}
{{- with call .kedge.Commit}}

Commit: {{.Message | splitList "\n" | first | abbrev 200}}

Author: {{.Author}}{{end}}

{{with .kedge.link}}{{.}}{{else}}For more, run: kedge {{if eq .app.kind "Application"}}app{{else}}appset{{end}} get {{.kedge.name}}{{end}}`

func (e entry) template() object {
	title, cause := "{{.app.kind}} {{.kedge.name}} "+e.headline, `""`
	if e.cause != "" {
		cause = ".kedge." + e.cause
	}
	message := title + ".{{with " + cause + "}}\n\n{{.}}{{end}}" + details
	github := object{"repoURLPath": "{{.kedge.repoURL}}", "revisionPath": "{{.kedge.commit}}"}
	if e.mood.status != "" {
		github["status"] = object{"state": e.mood.status, "label": "kedge/{{.kedge.name}}", "targetURL": "{{.kedge.link}}"}
	}
	return object{
		"message":         message,
		"email":           object{"subject": title},
		"teams":           object{"summary": title, "themeColor": e.mood.color},
		"teams-workflows": object{"title": title, "themeColor": e.mood.tone},
		"github":          github,
		"opsgenie":        object{"description": message},
		"pagerduty":       object{"title": title, "body": message},
		"pagerdutyv2":     object{"summary": title, "severity": e.mood.severity, "source": "{{.kedge.name}}", "url": "{{.kedge.link}}"},
		"newrelic":        object{"revision": "{{.kedge.revision}}", "description": title, "changelog": message, "user": "Kedge"},
		"alertmanager": object{
			"labels":       object{"alertname": "on-" + e.name, "application": "{{.kedge.name}}", "severity": e.mood.severity},
			"annotations":  object{"summary": title, "description": message},
			"generatorURL": "{{or .kedge.link .kedge.repoURL}}",
		},
		"webhook": object{AnyWebhook: object{"method": "POST", "body": `{"event": "` + e.name + `", "kind": "{{.app.kind}}", ` +
			`"namespace": "{{.app.metadata.namespace}}", "name": "{{.app.metadata.name}}", "revision": "{{.kedge.revision}}", ` +
			`"cause": "{{with ` + cause + `}}{{.}}{{end}}", "url": "{{.kedge.link}}", "text": "` + strings.ReplaceAll(message, "\n\n", `\n\n`) + `"}`}},
	}
}

// ofHead is for news of a commit that may never have been synced: the last one that was is not to blame.
var ofHead = strings.NewReplacer(".kedge.revision", ".kedge.head.revision", ".kedge.repoURL", ".kedge.head.repoURL",
	".kedge.commit", ".kedge.head.commit", ".kedge.Commit", ".kedge.head.Commit")

var keys = sync.OnceValue(func() map[string]string {
	all := map[string]string{
		"defaultTriggers": "[on-sync-failed, on-health-degraded, on-sync-status-unknown, " + GuardTrigger + ", on-circuit-breaker-open]",
	}
	for _, e := range entries {
		// Maps of strings always encode.
		trigger, _ := json.Marshal([]object{{"when": e.when, "oncePer": e.oncePer, "send": []string{"app-" + e.name}}})
		template, _ := json.Marshal(e.template())
		if e.name == "sync-status-unknown" || "on-"+e.name == GuardTrigger {
			template = []byte(ofHead.Replace(string(template)))
		}
		all["trigger.on-"+e.name], all["template.app-"+e.name] = string(trigger), string(template)
	}
	return all
})

// Under returns a ConfigMap's data, with the built-in keys that it lacks.
func Under(data map[string]string) map[string]string {
	all := maps.Clone(keys())
	maps.Copy(all, data)
	return all
}
