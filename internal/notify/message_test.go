package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const commitText = `(call .repo.GetCommitMetadata .app.status.operationState.syncResult.revision).Message`

// compose fills in one template, in which COMMIT stands for the commit's message.
func compose(t *testing.T, service, options string, template object, commit string) *Message {
	t.Helper()
	c := configOf(t, keys{"service." + service: options, "template.t": strings.ReplaceAll(string(must(json.Marshal(template))), "COMMIT", commitText)})
	scene := sceneOf(failedApp)
	scene.Sources = fixedSources{commit}
	return must(c.Compose(t.Context(), scene, []string{"t"}, Destination{Service: service, Recipient: "ops"}))
}

func webhookBody(t *testing.T, body, commit string) string {
	t.Helper()
	return compose(t, "webhook", "", object{"webhook": object{"webhook": object{"body": body}}}, commit).Webhook["webhook"].Body
}

// API-43
func TestTemplatesSeeTheirVariablesAndSprig(t *testing.T) {
	c := configOf(t, keys{
		"service.slack.chat": "", "context": "{region: east, replicas: 3}",
		"template.a": `{message: first, slack: {username: "{{.app.metadata.name | upper}}"}, email: {subject: "{{.app.no.such.field | fail}}"}}`,
		"template.b": `message: '{{.appProject.metadata.name}} {{.context.region}} {{.context.replicas}} {{.secrets.token | toString | trim}} {{.serviceType}}
  {{.recipient}} {{.context.notificationType}} {{if eq .app.spec.revisionHistoryLimit 3}}three{{end}} {{.app.nothing}} {{call .sync.GetInfoItem .app "ticket"}}'`,
	})
	m := must(c.Compose(t.Context(), sceneOf(failedApp), []string{"a", "b"}, Destination{Service: "chat", Recipient: "ops"}))
	if diff := cmp.Diff([]string{"shop east 3 s3cret-token chat ops chat three <no value> OPS-7", "WEB"}, []string{m.Message, m.Slack.Username}); diff != "" {
		t.Error(diff)
	}
}

func TestATemplateHasLimits(t *testing.T) {
	c := configOf(t, keys{"service.email": "", "template.t": `message: '{{range until 2000}}{{range until 2000}}{{end}}{{end}}'`})
	if _, err := c.Compose(t.Context(), sceneOf(failedApp), []string{"t"}, Destination{Service: "email"}); err == nil {
		t.Error("it ran to its end")
	} else {
		contains(t, err.Error(), "template t: message:", "limit")
	}
}

func TestCommitTextStaysOneStringOfAJSONBody(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := strings.Split(`" \ \n \u00 n { } {{ , : %s ' < ü `+"\n \r \t \x00 \x07", " ")
	commits := []string{awkward, "", `ends in \`}
	for range 20 {
		commit := `"`
		for range random.IntN(12) {
			commit = alphabet[random.IntN(len(alphabet))] + commit
		}
		commits = append(commits, commit)
	}
	for _, body := range []string{
		`{"text": "{{COMMIT}}"}`,
		`{ {{- if true -}} "te\u0078t": "{{with COMMIT}}{{.}}{{end}}"{{end}}}`,
		`{"text": {{COMMIT | toJson}}}`,
		`{"text": {{COMMIT | quote}}}`,
		`{"text": {{printf "%q" COMMIT}}}`,
		`{"text": "{{COMMIT | toJson | trimPrefix "\"" | trimSuffix "\""}}"}`,
		`{{$text := COMMIT}}{"text": "{{$text | trunc 500}}"}`,
		`{{printf "{\"text\": \"%s\"}" COMMIT}}`,
		`{{define "value"}}"{{.}}"{{end}}{"text": {{template "value" COMMIT}}}`,
		`{{dict "text" COMMIT | toJson}}`,
		`{{print "{\"text\": \"" COMMIT "\"}"}}`,
	} {
		for _, commit := range commits {
			var got map[string]any
			text := webhookBody(t, body, commit)
			if err := json.Unmarshal([]byte(text), &got); err != nil || len(got) != 1 || got["text"] != commit {
				t.Errorf("%s\nwith %q gives %s (%v)", body, commit, text, err)
			}
		}
	}
}

func TestOtherBodiesAreLeftAsWritten(t *testing.T) {
	const commit = "say \"hi\"\nnow"
	for body, want := range map[string]string{
		`[prod] "{{COMMIT}}"`:                                    `[prod] "` + commit + `"`,
		`text={{COMMIT | urlquery}}`:                             `text=say+%22hi%22%0Anow`,
		`{"n": {{.app.spec.revisionHistoryLimit}}{{", "}}"b":1}`: `{"n": 3, "b":1}`,
		`{"a": "{{COMMIT | replace "\"" "" | replace "\n" "\\n"}} {{printf "100%% %03d" 7}}"}`: `{"a": "say hi\nnow 100% 007"}`,
	} {
		if got := webhookBody(t, body, commit); got != want {
			t.Errorf("%s gives %s, want %s", body, got, want)
		}
	}
}

func TestCommitTextStaysTextInMailAndCards(t *testing.T) {
	mail := compose(t, "email", "html: true", object{"message": "<p>{{COMMIT}}</p>", "email": object{"subject": "{{COMMIT}}"}}, awkward)
	if strings.ContainsAny(mail.Email.Subject, "\r\n") || strings.Count(mail.Message, "<") != 2 {
		t.Errorf("subject %q, body %q", mail.Email.Subject, mail.Message)
	}
	chat := compose(t, "googlechat", "", object{"googlechat": object{"cardsV2": "- header:\n    title: By {{COMMIT}}\n    size: {{len .app.metadata.name}}"}}, awkward)
	var cards []object
	if err := yaml.Unmarshal([]byte(chat.GoogleChat.CardsV2), &cards); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]object{{"header": object{"title": "By " + awkward, "size": 3.0}}}, cards); diff != "" {
		t.Error(diff)
	}
}

func TestOneApplicationsLabelsDoNotReachTheNext(t *testing.T) {
	c := configOf(t, keys{"service.alertmanager": ""})
	for _, name := range []string{"web", "shop"} {
		m := must(c.Compose(t.Context(), sceneOf("metadata: {namespace: argocd, name: "+name+"}"), []string{"app-created"}, Destination{Service: "alertmanager"}))
		if got := m.Alertmanager.Labels["application"]; got != name {
			t.Errorf("%s has the label %s", name, got)
		}
	}
}

func TestTheCommitOfSeveralSourcesIsThatOfGit(t *testing.T) {
	c := configOf(t, keys{"service.email": "", "template.t": `message: '{{.kedge.revision}} {{(call .kedge.Commit).Tags}} {{(call .repo.GetCommitMetadata "c").Tags}}'`})
	scene := sceneOf(`{spec: {sources: [{repoURL: charts, chart: web}, {repoURL: values}, {repoURL: more}]},
  status: {operationState: {syncResult: {revisions: [1.0.0, b, c]}}}}`)
	if got, want := must(c.Compose(t.Context(), scene, []string{"t"}, Destination{Service: "email"})).Message, "1.0.0,b,c [values b] [more c]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestConstantsAreTheTemplatesOwnText(t *testing.T) {
	const commit, lines = "<\"a\">\nC:\\new", `COMMIT | splitList "\n"`
	for body, want := range map[string]string{
		`{"a": "{{` + lines + ` | join "\\n"}}"}`:                 `{"a": "<\"a\">\nC:\\new"}`,
		`["{{` + lines + ` | join "\",\""}}"]`:                    `["<\"a\">","C:\\new"]`,
		`{"a": "{{list 1 2 | join "\\n" | trim}}"}`:               `{"a": "1\n2"}`,
		`{"a": "{{.app.none | default "\\u2014"}}{{or "" "!"}}"}`: `{"a": "\u2014!"}`,
		`{"a": "{{printf "%s" (` + lines + ` | last)}}"}`:         `{"a": "C:\\new"}`,
	} {
		if got := webhookBody(t, body, commit); got != want {
			t.Errorf("%s gives %s, want %s", body, got, want)
		}
	}
	for message, want := range map[string]string{
		`{{` + lines + ` | join "<br>"}}`:          `&lt;&#34;a&#34;&gt;<br>C:\new`,
		`{{ternary "<b>yes</b>" "no" true}}`:       `<b>yes</b>`,
		`{{printf "<b>%.1s</b>" COMMIT}}`:          `<b>&lt;</b>`,
		`{{printf "<b>%.4s</b>" (COMMIT | html)}}`: `<b>&lt;</b>`,
	} {
		if got := compose(t, "email", "html: true", object{"message": message}, commit).Message; got != want {
			t.Errorf("%s gives %s, want %s", message, got, want)
		}
	}
}

// API-43
func TestANumberWhereTextBelongsIsText(t *testing.T) {
	card := compose(t, "teams", "", object{"teams": object{"themeColor": 336699, "title": true}}, "").Teams
	alert := compose(t, "alertmanager", "", object{"alertmanager": object{"labels": object{"priority": 1}}}, "").Alertmanager
	if diff := cmp.Diff([]string{"336699", "true", "1"}, []string{card.ThemeColor, card.Title, alert.Labels["priority"]}); diff != "" {
		t.Error(diff)
	}
	chat := compose(t, "slack", "", object{"slack": object{"groupingKey": 7, "deliveryPolicy": "Update", "notifyBroadcast": true}}, "").Slack
	if got := fmt.Sprintf("%s %s %t", chat.GroupingKey, chat.DeliveryPolicy, chat.NotifyBroadcast); got != "7 Update true" {
		t.Errorf("got %s", got)
	}
}

func TestNewsOfAnUnsyncedCommitDoesNotBlameTheSyncedOne(t *testing.T) {
	c := configOf(t, keys{"service.email": ""})
	for _, row := range []struct{ template, sync, phase, want string }{
		{"app-sync-status-unknown", "Unknown", "Succeeded", "pushed"},
		{"app-sync-status-unknown", "Unknown", "Running", "pushed"},
		{"app-deletion-guarded", "OutOfSync", "Succeeded", "pushed"},
		{"app-deletion-guarded", "OutOfSync", "Running", "synced"},
		{"app-health-degraded", "OutOfSync", "Succeeded", "synced"},
	} {
		scene := sceneOf(fmt.Sprintf(`{spec: {source: {repoURL: r}},
  status: {sync: {status: %s, revision: pushed}, operationState: {phase: %s, syncResult: {revision: synced}}}}`, row.sync, row.phase))
		scene.Sources = namedCommits{}
		m := must(c.Compose(t.Context(), scene, []string{row.template}, Destination{Service: "email"}))
		contains(t, m.Message, "Revision: "+row.want, "Commit: about "+row.want)
	}
}

type namedCommits struct{ fixedSources }

func (namedCommits) Commit(_ context.Context, _ *v1alpha1.Application, _ v1alpha1.ApplicationSource, revision string) (Commit, error) {
	return Commit{Message: "about " + revision}, nil
}
