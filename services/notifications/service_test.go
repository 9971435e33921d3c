package notifications

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/deploy/crds"
	"github.com/kedge-cd/kedge/internal/sandbox"
)

func TestService(t *testing.T) {
	cluster := sandbox.TestCluster(t, crds.Files)
	for name, test := range map[string]func(*world){
		"order": everyStateIsToldOnceAndInOrder, "takeover": aTakeoverSendsNothingAgain, "replicas": oneReplicaSends,
		"retries": aFailureIsRetriedAndHoldsUpNoOther, "silence": aSlowAnswerIsNotSentAgain, "overtaken": oldNewsDoesNotFollowNew,
		"settling": aSyncIsJudgedOnTheComparisonAfterIt, "deletion": deletionsAreTold, "mending": faultsAreEventsAndAnEditMendsThem,
		"tenants": otherNamespacesAndSelfService,
	} {
		t.Run(name, func(t *testing.T) { test(newWorld(t, cluster, name)) })
	}
}

// API-45, API-46, API-51
func everyStateIsToldOnceAndInOrder(w *world) {
	w.create("appprojects", "order", `{apiVersion: argoproj.io/v1alpha1, kind: AppProject,
  metadata: {name: default, annotations: {SUBSCRIBE.on-alarm.hook: alarms}}, spec: {}}`)
	w.app("web", "1", `SUBSCRIBE.on-step.hook: steps`)
	w.start()
	w.gets("steps", "web 1")
	for _, step := range []string{"2", "1", "alarm1"} {
		w.step("web", step)
	}
	w.eventually(w.state("web"), "on-alarm")
	w.step("web", "alarm2")
	w.step("web", "3")
	w.gets("steps", "web 1", "web 2", "web alarm1", "web alarm2", "web 3")
	w.gets("alarms", "web alarm1")
	w.eventually(func() string { return fmt.Sprint(strings.Contains(w.state("web")(), "on-alarm")) }, "false")
	w.step("web", "alarm3")
	w.gets("alarms", "web alarm1", "web alarm3")
	w.eventually(w.state("web"), `"alarm3:on-step:[0].`, `"on-alarm:[0].`, `:hook:alarms":`)
	w.eventually(w.metrics, `argocd_notifications_deliveries_total{service="hook",succeeded="true",trigger="on-step"} 6`,
		`argocd_notifications_trigger_eval_total{name="on-alarm",triggered="false"}`)
}

// API-46
func aTakeoverSendsNothingAgain(w *world) {
	w.patch("configmaps", "argocd-notifications-cm", `data: {trigger.on-any: "[{when: true, oncePer: app.metadata.labels.step, send: [say]}]",
  template.app-sync-status-unknown: "webhook: {hook: {body: 'ops unknown {{.kedge.revision}}'}}"}`)
	// The first hash is that of "true". The second is of a condition that is worded otherwise than the built-in one.
	w.app("web", "1", `SUBSCRIBE.on-any.hook: ops, SUBSCRIBE.on-sync-status-unknown.hook: ops, notified.notifications.argoproj.io:
  '{"1:on-any:[0].X_5TO4MPCKAyY0ipFgr6_IraRNs:hook:ops": 1700000000, "v1:on-sync-status-unknown:[0].other:hook:ops": 1700000000}'`)
	w.patch("applications", "web", `status: {sync: {status: Unknown, revision: v1}}`)
	stop := w.start()
	w.eventually(func() string { return fmt.Sprint(strings.Count(w.state("web")(), "v1:on-sync-status-unknown")) }, "2")
	w.step("web", "2")
	w.gets("ops", "web 2")
	stop()
	w.step("web", "3")
	w.start()
	w.gets("ops", "web 2", "web 3")
}

func oneReplicaSends(w *world) {
	w.app("web", "1", `SUBSCRIBE.on-step.hook: ops`)
	stop := w.start()
	w.gets("ops", "web 1")
	w.start()
	w.step("web", "2")
	w.gets("ops", "web 1", "web 2")
	stop()
	w.step("web", "3")
	w.gets("ops", "web 1", "web 2", "web 3")
}

func aFailureIsRetriedAndHoldsUpNoOther(w *world) {
	var mended atomic.Bool
	w.answer = func(message string) int {
		if (strings.HasPrefix(message, "down") || message == "up odd 1") && !mended.Load() {
			return http.StatusForbidden
		}
		return http.StatusOK
	}
	w.app("odd", "1", `SUBSCRIBE.on-step.hook: up`)
	w.start()
	w.eventually(w.events, "odd NotificationFailed could not send on-step to hook:up")
	w.app("web", "1", `SUBSCRIBE.on-step.hook: down;up`)
	w.gets("up", "web 1")
	w.step("web", "2")
	w.gets("up", "web 1", "web 2")
	if events := w.eventually(w.events, "web NotificationFailed could not send on-step to hook:down", "403"); strings.Contains(events, "s3cret") {
		w.Errorf("a secret shows: %s", events)
	}
	if state := w.state("web")(); strings.Contains(state, "down") {
		w.Errorf("what failed counts as sent: %s", state)
	}
	mended.Store(true)
	w.eventually(w.to("down"), "web 2")
	w.gets("up", "web 1", "web 2", "odd 1")
	w.eventually(w.events, "odd NotificationSent sent on-step to hook:up at attempt")
	w.eventually(w.metrics, `argocd_notifications_deliveries_total{service="hook",succeeded="false",trigger="on-step"}`)
}

func aSlowAnswerIsNotSentAgain(w *world) {
	held := make(chan struct{})
	release := sync.OnceFunc(func() { close(held) })
	defer release()
	w.answer = func(message string) int {
		if strings.HasPrefix(message, "slow") {
			<-held
		}
		return http.StatusOK
	}
	w.config.pace.answer = 200 * time.Millisecond
	const apps = 2 * sendersPerDestination
	for i := range apps {
		w.app(fmt.Sprint("app", i), "1", `SUBSCRIBE.on-step.hook: slow`)
	}
	w.start()
	w.eventually(w.events, "could not send on-step to hook:slow, and will try again: no answer within 200ms")
	w.app("web", "1", `SUBSCRIBE.on-step.hook: quick`)
	w.gets("quick", "web 1")
	release()
	for i := range apps {
		w.eventually(w.state(fmt.Sprint("app", i)), "hook:slow")
	}
	if got := w.to("slow")(); strings.Count(got, "app") != apps {
		w.Errorf("got:\n%s", got)
	}
}

func oldNewsDoesNotFollowNew(w *world) {
	w.answer = func(message string) int {
		if message == "ops web 1" {
			return http.StatusBadRequest
		}
		return http.StatusOK
	}
	w.app("web", "1", `SUBSCRIBE.on-step.hook: ops`)
	w.start()
	w.eventually(w.events, "NotificationFailed")
	w.step("web", "2")
	w.gets("ops", "web 2")
	w.eventually(w.events, "NotificationDropped gave up on on-step to hook:ops: it no longer holds, and a later message has been sent")
}

func aSyncIsJudgedOnTheComparisonAfterIt(w *world) {
	w.patch("configmaps", "argocd-notifications-cm", `data: {
  template.app-deployed: "webhook: {hook: {body: 'ops deployed {{.kedge.revision}}'}}",
  template.app-sync-failed: "webhook: {hook: {body: 'ops failed {{.kedge.revision}}'}}"}`)
	w.app("web", "1", `SUBSCRIBE.on-deployed.hook: ops, SUBSCRIBE.on-sync-failed.hook: ops, SUBSCRIBE.on-step.hook: ops`)
	w.start()
	w.gets("ops", "web 1")
	status := func(phase, revision, health string, finished, compared int) {
		w.patch("applications", "web", fmt.Sprintf(`status: {health: {status: %s}, reconciledAt: "2020-01-01T00:00:0%dZ", operationState: {
  operation: {}, phase: %s, startedAt: "2020-01-01T00:00:00Z", finishedAt: "2020-01-01T00:00:0%dZ", syncResult: {revision: %s}}}`, health, compared, phase, finished, revision))
	}
	status("Succeeded", "a", "Healthy", 2, 1)
	status("Succeeded", "a", "Progressing", 2, 2)
	status("Failed", "b", "Progressing", 3, 2)
	status("Running", "c", "Progressing", 3, 2)
	status("Succeeded", "c", "Healthy", 4, 4)
	w.gets("ops", "web 1", "failed b", "deployed c")
}

func deletionsAreTold(w *world) {
	w.start()
	w.app("web", "1", `SUBSCRIBE.on-deleted.hook: "", SUBSCRIBE.on-created.hook: ""`)
	w.eventually(w.state("web"), "web:on-created")
	w.must(w.cluster.Dynamic.Resource(resourceOf("applications")).Namespace("deletion").Delete(w.Context(), "web", metav1.DeleteOptions{}))
	w.eventually(w.to("{"), "Application web was created", "Application web is being deleted")

	w.create("applicationsets", "deletion", `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: clients},
  spec: {generators: [], template: {metadata: {annotations: {SUBSCRIBE.hook: ""}}, spec: `+appSpec+`}}}`)
	w.patch("applicationsets", "clients", `status: {conditions: [{type: DeletionGuardWarning, status: "True", reason: r, message: deleting 5 of 6}]}`, "status")
	w.eventually(w.to("{"), `ApplicationSet clients waits for approval of a deletion.\n\ndeleting 5 of 6`)
}

func faultsAreEventsAndAnEditMendsThem(w *world) {
	w.config.pace.firstRetry, w.config.pace.lastRetry = time.Hour, time.Hour
	w.patch("configmaps", "argocd-notifications-cm", `data: {template.say: "message: '{{'"}`)
	w.app("web", "1", `SUBSCRIBE.on-step.hook: ops, SUBSCRIBE.on-typo.hook: ops, SUBSCRIBE.on-step.slakc: ops`)
	w.start()
	w.eventually(w.events, "argocd-notifications-cm NotificationMisconfigured template.say of", `web NotificationMisconfigured no trigger is named "on-typo"`,
		`no service is named "slakc"`, "web NotificationFailed could not send on-step to hook:ops, and will try again: template.say of")
	w.patch("configmaps", "argocd-notifications-cm", `data: {template.say: "message: ops mended"}`)
	w.gets("ops", "mended")
}

func otherNamespacesAndSelfService(w *world) {
	w.config.AppLabelSelector = "step!=hidden"
	for _, namespace := range []string{"team-a", "outside"} {
		w.must(w.cluster.EnsureNamespace(w.Context(), namespace))
		w.appIn(namespace, namespace, "1", `SUBSCRIBE.on-step.hook: ops, SUBSCRIBE.on-own.own: ops`)
	}
	w.create("configmaps", "team-a", `{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-notifications-cm}, data: {
  service.webhook.own: "url: @URL@", trigger.on-own: "[{when: true, send: [own]}]", template.own: "message: tenant sees {{.secrets}}"}}`)
	w.app("hidden", "hidden", `SUBSCRIBE.on-step.hook: ops`)
	w.app("web", "1", `SUBSCRIBE.on-step.hook: ops`)
	w.start()
	w.gets("ops", "web 1")
	w.create("configmaps", "tenants", `{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cmd-params-cm},
  data: {application.namespaces: "team-*", notificationscontroller.selfservice.enabled: "true"}}`)
	w.gets("tenant", "sees <no value>")
	w.gets("ops", "web 1", "team-a 1")
}
