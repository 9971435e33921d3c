package notify

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argoproj/notifications-engine/pkg/triggers"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func holding(t *testing.T, c *Config, app string) (names []string) {
	t.Helper()
	judge := c.Judge(t.Context(), sceneOf(app))
	for _, name := range slices.Sorted(maps.Keys(c.triggers)) {
		v := must(judge(name))[0]
		if v.Fault != nil {
			t.Errorf("%s: %v", name, v.Fault)
		}
		if v.Holds {
			names = append(names, name)
		}
	}
	return names
}

// API-42
func TestBuiltInTriggers(t *testing.T) {
	const old = "metadata: {name: web, creationTimestamp: '2020-01-01T00:00:00Z'}\n"
	for app, want := range map[string]string{
		old: "",
		fmt.Sprintf("metadata: {name: web, creationTimestamp: %q}", time.Now().Format(time.RFC3339)):                "on-created",
		"metadata: {creationTimestamp: '2020-01-01T00:00:00Z', deletionTimestamp: '2020-01-02T00:00:00Z'}":          "on-deleted",
		old + "status: {operationState: {phase: Running}}":                                                          "on-sync-running",
		old + "status: {operationState: {phase: Error}, sync: {status: Unknown}}":                                   "on-sync-failed on-sync-status-unknown",
		old + "status: {operationState: {phase: Succeeded}, health: {status: Progressing}}":                         "on-sync-succeeded",
		old + "status: {operationState: {phase: Succeeded}, health: {status: Healthy}}":                             "on-deployed on-sync-succeeded",
		old + "status: {operationState: {phase: Succeeded, operation: {sync: {dryRun: true}}}}":                     "",
		old + "status: {health: {status: Degraded}}":                                                                "on-health-degraded",
		old + "status: {conditions: [{type: PruneGuardWarning, message: waits}]}":                                   "on-deletion-guarded",
		old + "status: {conditions: [{type: DeletionWaitingWarning, message: the deletion waits for a Pod to go}]}": "",
		old + "status: {conditions: [{type: SelfHealWarning, message: paused}]}":                                    "on-circuit-breaker-open",
	} {
		if got := strings.Join(holding(t, configOf(t, nil), app), " "); got != want {
			t.Errorf("%s\ntriggers %q, want %q", app, got, want)
		}
	}
}

// API-42
func TestExpressionsHaveHelpersAndAFaultIsFalse(t *testing.T) {
	for when, want := range map[string]bool{
		`time.Now().Sub(time.Parse(app.status.operationState.startedAt)) > 2 * time.Hour`:                   true,
		`strings.ToUpper(strings.ReplaceAll(app.metadata.name, 'w', 'd')) == 'DEB'`:                         true,
		`sync.GetInfoItem(app, 'ticket') == 'OPS-7'`:                                                        true,
		`repo.FullNameByRepoURL(app.spec.source.repoURL) == 'larkspur/gitops'`:                              true,
		`repo.RepoURLToHTTPS(app.spec.source.repoURL) == 'https://code.invalid/larkspur/gitops.git'`:        true,
		`repo.GetCommitMetadata(app.status.operationState.syncResult.revision).Author startsWith 'Ada'`:     true,
		`repo.GetAppDetails().Helm.GetParameterValueByName('tag') == 'own'`:                                 true,
		`appProject.metadata.name == 'shop' && context.argocdUrl != '' && app.spec.revisionHistoryLimit==3`: true,
		`app.no.such.field == 1`:    false,
		`time.Parse('x').Day() > 0`: false,
		`'yes'`:                     false,
	} {
		c := configOf(t, keys{"trigger.t": string(must(json.Marshal([]object{{"when": when}})))})
		if v := must(c.Judge(t.Context(), sceneOf(failedApp))("t"))[0]; v.Holds != want {
			t.Errorf("%s gives %v (%v)", when, v.Holds, v.Fault)
		}
	}
}

// API-46
func TestKeysAreTheLibrarys(t *testing.T) {
	const text = "- {when: true, oncePer: app.metadata.name}\n- when: |\n    app.status.sync.status == 'OutOfSync'\n- {when: true, oncePer: app.status.nothing}"
	var conditions []triggers.Condition
	if err := yaml.Unmarshal([]byte(text), &conditions); err != nil {
		t.Fatal(err)
	}
	scene := sceneOf(failedApp)
	theirs := must(must(triggers.NewService(map[string][]triggers.Condition{"t": conditions})).Run("t", object{"app": scene.decode()}))
	route := Route{Trigger: "t", Destination: Destination{Service: "slack", Recipient: "ops"}}
	for _, saved := range []string{text, "\ufeff---\r\n" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n---\r\n"} {
		for i, v := range must(configOf(t, keys{"trigger.t": saved}).Judge(t.Context(), scene)("t")) {
			if want := strings.TrimPrefix(theirs[i].OncePer+":t:"+theirs[i].Key+":slack:ops", ":"); route.Key(v) != want {
				t.Errorf("the key is %s, want %s", route.Key(v), want)
			}
		}
	}
	route.Tenant = "shop"
	if got, want := route.Key(Verdict{id: "[0].x", OncePer: "abc"}), "abc:shop:t:[0].x:slack:ops"; got != want {
		t.Errorf("a tenant's key is %s, want %s", got, want)
	}
}

// API-46
func TestStateKeepsTheNewest100AndWhatHolds(t *testing.T) {
	state := State{}
	for i := range 150 {
		state[fmt.Sprint(i)] = int64(i)
	}
	kept := ReadState(state.Annotation(map[string]bool{"3": true}))
	if _, old := kept["50"]; len(kept) != 100 || kept["3"] != 3 || kept["51"] != 51 || old {
		t.Errorf("kept %v", kept)
	}
}

func TestNewsThatAnotherCatalogueSentCounts(t *testing.T) {
	scene := sceneOf(failedApp)
	route := Route{Trigger: "on-sync-failed", Destination: Destination{Service: "email", Recipient: "ops"}}
	v := must(configOf(t, nil).Judge(t.Context(), scene)(route.Trigger))[0]
	started := scene.Status.OperationState.StartedAt.Unix()
	for _, c := range []struct {
		key  string
		sent int64
		want bool
	}{
		{revision + ":on-sync-failed:[0].other:email:ops", 1, true},
		{"on-sync-failed:[0].other:email:ops", started + 5, true},
		{"<nil>:on-sync-failed:[0].other:email:ops", started - 5, false},
		{revision + ":on-sync-failed:[0].other:email:devs", started + 5, false},
		{revision + ":also-on-sync-failed:[0].other:email:ops", started + 5, false},
		{"earlier:on-sync-failed:" + v.id + ":email:ops", started, false},
	} {
		if got := (State{c.key: c.sent}).ToldOtherwise(route, v, scene.Subject); got != c.want {
			t.Errorf("%s: %v, want %v", c.key, got, c.want)
		}
	}
}

func routesOf(s *Subject, project keys, configs ...*Config) (all []string) {
	routes, problems := Routes(configs, s, project)
	for _, route := range routes {
		all = append(all, strings.TrimSpace(route.Tenant+" "+route.String()))
	}
	for _, problem := range problems {
		all = append(all, strings.Join(strings.Fields(problem)[:3], " "))
	}
	return all
}

// API-45
func TestEveryWayToSubscribe(t *testing.T) {
	c := configOf(t, keys{
		"defaultTriggers": "[on-a]", "defaultTriggers.teams": "[on-b]",
		"subscriptions": "- {recipients: ['slack:all', hook]}\n-\n- {recipients: ['slack:shop'], triggers: [on-c], selector: team=shop}\n" +
			"- {recipients: ['slack:bank'], selector: team=bank}",
	})
	app := sceneOf(`
metadata:
  labels: {team: shop}
  annotations:
    other: value
    notifications.argoproj.io/subscribe.on-d.email: "a@kedge.invalid; b@kedge.invalid;"
    notifications.argoproj.io/subscribe.on-d.github: ""
    notifications.argoproj.io/subscribe.slack: all
    notifications.argoproj.io/subscribe.teams: room
    notifications.argoproj.io/subscriptions: "[{trigger: [on-e, on-f], destinations: [{service: slack, recipients: [x]}]}]"
    notifications.argoproj.io/subscriptions2: "trigger: no list"`)
	want := []string{
		"on-a to hook", "on-a to slack:all", "on-b to teams:room", "on-c to slack:shop", "on-d to email:a@kedge.invalid", "on-d to email:b@kedge.invalid",
		"on-d to github", "on-e to slack:x", "on-f to slack:x", "on-g to slack:project", "the annotation notifications.argoproj.io/subscriptions2",
	}
	if diff := cmp.Diff(want, routesOf(app.Subject, keys{"notifications.argoproj.io/subscribe.on-g.slack": "project"}, c)); diff != "" {
		t.Error(diff)
	}
}

func TestASetHearsOnlyOfItsGuard(t *testing.T) {
	set := must(NewSubject("ApplicationSet", []byte(`{"spec": {"template": {"metadata": {"annotations": {
		"notifications.argoproj.io/subscribe.slack": "ops;{{.team}}"}}}}}`)))
	if diff := cmp.Diff([]string{"on-deletion-guarded to slack:ops"}, routesOf(set, nil, configOf(t, nil))); diff != "" {
		t.Error(diff)
	}
}

func TestABuiltInTriggerIsServedOnceUnderSelfService(t *testing.T) {
	home := configOf(t, keys{"service.slack": "", "service.email": "", "trigger.on-deleted": "[{when: true}]"})
	tenant := Read(keys{"service.slack": ""}, nil, Options{Tenant: "shop"})
	app := sceneOf(`metadata: {annotations: {notifications.argoproj.io/subscribe.on-deployed.slack: a,
  notifications.argoproj.io/subscribe.on-deployed.email: b, notifications.argoproj.io/subscribe.on-deleted.slack: c}}`)
	want := []string{"on-deleted to slack:c", "on-deployed to email:b", "shop on-deployed to slack:a"}
	if diff := cmp.Diff(want, routesOf(app.Subject, nil, home, tenant)); diff != "" {
		t.Error(diff)
	}
}

func TestAFaultyKeyIsNamedAndFailsOnlyItsUsers(t *testing.T) {
	for key, c := range map[string]struct{ text, want string }{
		"trigger.on-deployed": {"- when: app.status ==", "unexpected token"},
		"trigger.flat":        {"when: true", "a trigger is a list"},
		"trigger.empty":       {"\n", "to turn a trigger off"},
		"template.typo":       {"mesage: a", `the field "mesage" is unknown`},
		"template.space":      {"message:\u00a0a", "no-break space"},
		"template.open":       {"message: '{{if .app}}'", "unexpected EOF"},
		"template.words":      {"just words", "a template is a mapping"},
		"template.tab":        {"email:\n\tsubject: x", "tab"},
		"template.two":        {"message: a\n---\nmessage: b", "second YAML document"},
		"service.pigeon":      {"{}", "not supported"},
		"service.slack.a.b":   {"token: $missing", "token names a key that argocd-notifications-secret lacks"},
		"service.email.x":     {"{password: hunter22, port: [hunter22]}", "cannot unmarshal"},
		"subscriptions":       {"- selector: 'a b c'", "unable to parse"},
		"context":             {"[a]", "cannot unmarshal"},
		"triggers.on-x":       {"[]", "no such key"},
		"config.yaml":         {"triggers: []", "old form"},
	} {
		config := Read(keys{key: c.text, "service.email": "port: '587'"}, nil, Options{})
		problems := strings.Join(config.Problems, "\n")
		if contains(t, problems, key+" of argocd-notifications-cm", c.want); strings.Contains(problems, "hunter22") {
			t.Errorf("a password shows: %s", problems)
		}
		judge := config.Judge(t.Context(), sceneOf(failedApp))
		must(config.Compose(t.Context(), sceneOf(failedApp), must(judge("on-sync-failed"))[0].Templates, Destination{Service: "email"}))
		if name, ok := strings.CutPrefix(key, "trigger."); ok {
			if _, err := judge(name); err == nil {
				t.Errorf("%s runs", key)
			}
		}
	}
}

// API-46
func TestAConditionThatEndsItsKeyKeepsTheLibrarysHash(t *testing.T) {
	for _, end := range []string{"", "\n", "\n\n"} {
		for _, style := range []string{"|", ">", "|+", "|-"} {
			text := "- send: [a]\n  when: " + style + "\n    1 == 1" + end
			parsed := must(parseKey("trigger.t", []byte(text), nil))
			want := must(must(triggers.NewService(parsed.Triggers)).Run("t", nil))[0].Key
			if got := configOf(t, keys{"trigger.t": text}).triggers["t"].conditions[0].id; got != want {
				t.Errorf("%q has the key %s, want %s", text, got, want)
			}
		}
	}
}

func TestDefaultTriggersAreThoseOfTheConfigThatHasTheService(t *testing.T) {
	home := configOf(t, keys{"service.email": "", "defaultTriggers": "[on-created]"})
	tenant := Read(keys{"service.slack": "", "defaultTriggers": "[on-deployed]"}, nil, Options{Tenant: "shop"})
	app := sceneOf(`metadata: {annotations: {notifications.argoproj.io/subscribe.slack: a, notifications.argoproj.io/subscribe.email: b,
  notifications.argoproj.io/subscribe.on-deleted.typo: c}}`)
	want := []string{"on-created to email:b", "shop on-deleted to typo:c", "shop on-deployed to slack:a"}
	if diff := cmp.Diff(want, routesOf(app.Subject, nil, home, tenant)); diff != "" {
		t.Error(diff)
	}
}
