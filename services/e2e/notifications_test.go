package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// mails waits until an address has had a number of mails, and fails if it has had more.
func (e *Env) mails(server *sandbox.Mailpit, address string, count int) (inbox []sandbox.Mail) {
	e.t.Helper()
	e.Eventually(fmt.Sprint(count, " mails to ", address), func() bool {
		var err error
		inbox, err = server.Inbox(e.t.Context(), address)
		e.Must(err)
		return len(inbox) >= count
	})
	if len(inbox) > count {
		e.t.Fatalf("%s has %d mails, want %d: %v", address, len(inbox), count, inbox)
	}
	return inbox
}

func subscribed(trigger, address string) string {
	return annotated("notifications.argoproj.io/subscribe."+trigger+"email", address)
}

// API-43, API-44, API-46
func TestNotifications(t *testing.T) {
	e := own(t, Options{Settings: map[string]string{"url": "https://kedge.invalid", "kedge.prune.guard.minimum": "2"}})
	server, err := sandbox.StartMailpit(t.Context(), t.TempDir())
	e.Must(err)
	t.Cleanup(server.Close)
	e.Notifications.Args = append(e.Notifications.Args, "--log-level=debug")
	e.Must(e.StartNotifications(t.Context(), server, map[string]string{
		"trigger.on-commit": "[{when: \"app.status.operationState.phase == 'Failed'\", oncePer: kedge.revision, send: [commit]}]",
		"template.commit": "message: '{{(call .repo.GetAppDetails).Type}}'\n" +
			"email: {subject: '{{(call .repo.GetCommitMetadata .app.status.operationState.syncResult.revision).Message}}'}",
	}))
	defer func() {
		if log := e.Notifications.Log(); t.Failed() || strings.Contains(log, server.Password) {
			t.Errorf("the log, which must not hold the password:\n%s", log)
		}
	}()

	t.Run("a mail for a failed sync, once, across a restart", func(t *testing.T) {
		e := e.In(t)
		const ops, devs = "ops@kedge.invalid", "devs@kedge.invalid"
		broken := func(name string) githost.Change {
			return githost.Change{
				Message: "Rename \"it\" " + name + "\nBcc: other@kedge.invalid\n\nMore.",
				Write:   map[string]string{"a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {"` + name + ` key": x}}`},
			}
		}
		repo := e.Repo("shop", Files{"a.yaml": configMap("a", "1")})
		first := e.Push(repo, broken("first"))
		e.CreateApp("web", repo, ".", `spec: {syncPolicy: {automated: {}, retry: {limit: 0}}}`, subscribed("on-sync-failed.", ops), subscribed("on-commit.", devs))
		mail := e.mails(server, ops, 1)[0]
		e.mentions(mail.Username+": "+mail.Subject, "kedge: Application web failed to sync")
		e.mentions(mail.Text, "first key", first, `Commit: Rename "it" first`, "https://kedge.invalid/applications/@CONTROL@/web")
		mail = e.mails(server, devs, 1)[0]
		if e.mentions(mail.Subject+mail.Text, `Rename "it" first Bcc: other@kedge.invalid More.`, "Directory"); mail.Headers["Bcc"] != nil {
			t.Errorf("the commit added a header: %v", mail.Headers)
		}

		e.Restart(e.Notifications)
		e.Restart(e.Controller)
		// Mails about one Application arrive in order, so a repeat of the first would come before the second.
		server.Kill()
		second := e.Push(repo, broken("second"))
		e.Eventually("an event of the failed delivery", func() bool {
			return strings.Contains(e.Kubectl("get", "events", "--namespace=@CONTROL@", "--field-selector=reason=NotificationFailed"), "on-sync-failed to email:"+ops)
		})
		e.Start(server)
		e.mentions(e.mails(server, ops, 2)[1].Text, "second key", second)
		e.mails(server, "other@kedge.invalid", 0)
	})

	t.Run("deployed waits for health, and a guarded prune is told", func(t *testing.T) {
		e := e.In(t)
		const ops = "shop@kedge.invalid"
		repo := e.Repo("slow", Files{"a.yaml": deployment("slow", heldBy("mail")), "b.yaml": documents(configMap("b", "1"), configMap("c", "1"))})
		e.CreateApp("slow", repo, ".", `spec: {syncPolicy: {automated: {prune: true}}}`,
			subscribed("on-deployed.", ops), subscribed("on-sync-succeeded.", ops), subscribed("", "guard@kedge.invalid"))
		e.WaitApp("slow", "a recorded mail", func(app *v1alpha1.Application) bool {
			return app.Annotations["notified.notifications.argoproj.io"] != ""
		})
		e.mentions(e.mails(server, ops, 1)[0].Subject, "has synced")
		e.release("mail")
		e.mentions(e.mails(server, ops, 2)[1].Subject, "is deployed and healthy")
		e.Push(repo, githost.Change{Delete: []string{"b.yaml"}})
		e.mentions(e.mails(server, "guard@kedge.invalid", 1)[0].Text, "waits for approval of a deletion", "pruning 2 of 3 objects")
	})

	t.Run("a degraded Application names the object", func(t *testing.T) {
		e := e.In(t)
		e.CreateApp("job", e.Repo("job", Files{"a.yaml": job("import", failing)}), ".", `spec: {syncPolicy: {automated: {}}}`, subscribed("", "jobs@kedge.invalid"))
		e.mentions(e.mails(server, "jobs@kedge.invalid", 1)[0].Text, "job is degraded", "Job", "import: ")
	})

	t.Run("the CLI previews and sends", func(t *testing.T) {
		e := e.In(t)
		e.CreateApp("quiet", e.Repo("quiet", Files{"a.yaml": configMap("q", "1")}), ".", subscribed("on-deleted.", "cli@kedge.invalid"))
		out, _ := e.kubeCLI(nil, "notifications", "test", "quiet", "-n", e.Control)
		e.mentions(out, "on-deleted to email:cli@kedge.invalid: does not hold")
		command := []string{"notifications", "test", "quiet", "-n", e.Control, "--trigger=on-deleted", "--to=email:cli@kedge.invalid", "--send"}
		out, code := e.kubeCLI(nil, command...)
		e.mentions(fmt.Sprint(out, "exit ", code), "unknown authority", "exit 1")
		out, code = e.kubeCLI([]string{"SSL_CERT_DIR=" + server.TrustDir}, command...)
		e.mentions(fmt.Sprint(out, "exit ", code), "email.subject: Application quiet is being deleted", "Sent to", "exit 0")
		e.mails(server, "cli@kedge.invalid", 1)
	})
}
