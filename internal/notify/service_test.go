package notify

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"
)

func gitHubKey() (*rsa.PrivateKey, string) {
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	text := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	return key, fmt.Sprintf("appID: 12345678\ninstallationID: 42\nprivateKey: %q\n", text)
}

// API-44
func TestEveryServiceTakesEveryBuiltInTemplate(t *testing.T) {
	_, gitHub := gitHubKey()
	data := keys{}
	for kind := range strings.FieldsSeq(`slack email webhook teams teams-workflows github googlechat mattermost rocketchat telegram webex
		grafana opsgenie pagerduty pagerdutyv2 pushover alertmanager newrelic awssqs gcppubsub nats`) {
		data["service."+kind] = "token: $token"
	}
	data["service.github"] = gitHub
	c := configOf(t, data)
	for service := range c.services {
		for name := range c.templates {
			m, err := c.Compose(t.Context(), sceneOf(failedApp), []string{name}, Destination{Service: service})
			if err != nil {
				t.Fatalf("%s for %s: %v", name, service, err)
			}
			if text := string(must(json.Marshal(m.Notification))); strings.Contains(text, "no value") || strings.Contains(text, mark[1:]) {
				t.Errorf("%s for %s: %s", name, service, text)
			}
			contains(t, m.Message, "Application web ", "https://kedge.invalid/applications/argocd/web")
		}
	}
}

// Slack's chat.postMessage takes a form with a token, and answers 200 whether or not "ok" is true.
func TestSlack(t *testing.T) {
	slack := newFake(t, func(w http.ResponseWriter, r *http.Request, body string) {
		form := must(url.ParseQuery(body))
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path != "/api/chat.postMessage":
			fmt.Fprint(w, `{"ok": false, "error": "unknown_method"}`)
		case form.Get("token") != "s3cret-token" && r.Header.Get("Authorization") != "Bearer s3cret-token":
			fmt.Fprint(w, `{"ok": false, "error": "invalid_auth"}`)
		case form.Get("channel") != "ops":
			fmt.Fprint(w, `{"ok": false, "error": "channel_not_found"}`)
		default:
			fmt.Fprint(w, `{"ok": true, "channel": "C1", "ts": "1.2"}`)
		}
	})
	c := configOf(t, keys{
		"service.slack": "{token: $token, apiURL: '" + slack.URL + "/api/'}",
		"template.own":  "slack:\n  attachments: |\n    [{\"title\": \"{{" + commitText + "}}\"}]",
	})
	form := func(template string) url.Values {
		if err := send(t, c, template, "slack:ops"); err != nil {
			t.Fatal(err)
		}
		_, body := slack.last()
		return must(url.ParseQuery(body))
	}
	contains(t, form("app-sync-failed").Get("text"), "web failed to sync", `spec.ports: "" is invalid`, "&lt;b&gt;", "Ada &lt;ada@")
	var attachments []struct{ Title string }
	if err := json.Unmarshal([]byte(form("own").Get("attachments")), &attachments); err != nil || attachments[0].Title != awkward {
		t.Errorf("the attachments are %q (%v)", attachments, err)
	}
	contains(t, fmt.Sprint(send(t, c, "app-deployed", "slack:nowhere")), "channel_not_found")
}

// A connector takes a MessageCard and answers "1". A workflow takes an Adaptive Card as an attachment, and answers 202.
func TestTeams(t *testing.T) {
	teams := newFake(t, func(w http.ResponseWriter, r *http.Request, body string) {
		var card struct {
			Kind          string `json:"@type"`
			Type, Summary string
			Attachments   []struct{ ContentType string }
		}
		switch err := json.Unmarshal([]byte(body), &card); {
		case err == nil && r.URL.Path == "/webhookb2/s3cret-token" && card.Kind == "MessageCard" && card.Summary != "":
			fmt.Fprint(w, "1")
		case err == nil && card.Type == "message" && len(card.Attachments) == 1 && card.Attachments[0].ContentType == "application/vnd.microsoft.card.adaptive":
			w.WriteHeader(http.StatusAccepted)
		default:
			http.Error(w, "Bad payload received by generic incoming webhook.", http.StatusBadRequest)
		}
	})
	c := configOf(t, keys{
		"service.teams":           "recipientUrls: {ops: '" + teams.URL + "/webhookb2/$token'}",
		"service.teams-workflows": "recipientUrls: {ops: '" + teams.URL + "/powerautomate/automations/direct/workflows/1'}",
	})
	for _, to := range []string{"teams:ops", "teams-workflows:ops"} {
		if err := send(t, c, "app-sync-failed", to); err != nil {
			t.Fatal(err)
		}
		_, body := teams.last()
		contains(t, body, "web failed to sync", "is invalid", "https://kedge.invalid/applications/argocd/web")
	}
}

func TestWebhook(t *testing.T) {
	hook := newFake(t, func(w http.ResponseWriter, r *http.Request, _ string) {
		if strings.HasSuffix(r.URL.Path, "/refuse") {
			http.Error(w, "not for "+r.Header.Get("X-Key")+" or "+r.Header.Get("Authorization"), http.StatusForbidden)
		}
	})
	c := configOf(t, keys{
		"service.webhook.ci": "{url: '" + hook.URL + "/hooks/hidden-path', headers: [{name: Authorization, value: Bearer $token}, {name: X-Key, value: inline-key}]}",
		"template.own":       "webhook: {ci: {method: PUT, path: '{{.recipient}}', body: plain}, other: {body: '{{fail .recipient}}'}}",
	})
	if err := send(t, c, "app-sync-failed", "ci"); err != nil {
		t.Fatal(err)
	}
	request, body := hook.last()
	var got map[string]string
	if err := json.Unmarshal([]byte(body), &got); err != nil {
		t.Fatalf("%v: %s", err, body)
	}
	contains(t, fmt.Sprint(request.Method, request.Header, got), "POST", "Authorization:[Bearer s3cret-token]", "Content-Type:[application/json]",
		"event:sync-failed", "name:web", "revision:"+revision, "cause:one or more objects failed to apply\n\n", `Commit: Fix "C:\new\temp"`)

	refusal := c.Redact(send(t, c, "own", "ci:refuse"))
	if request, body = hook.last(); request.Method != http.MethodPut || body != "plain" || request.Header.Get("Content-Type") != "" {
		t.Errorf("got %s %v %s", request.Method, request.Header, body)
	}
	contains(t, refusal, "403", hook.URL)
	for _, secret := range []string{"s3cret-token", "inline-key", "hidden-path"} {
		if strings.Contains(refusal, secret) {
			t.Errorf("%s shows in: %s", secret, refusal)
		}
	}
}

func TestAWebhooksErrorGivesTheAnswerAndNotTheBody(t *testing.T) {
	hook := newFake(t, func(w http.ResponseWriter, _ *http.Request, _ string) {
		http.Error(w, "no such room", http.StatusNotFound)
	})
	const body = `{{.secrets.token | toString | upper}} {{repeat 200 "long "}}`
	c := configOf(t, keys{
		"service.webhook": "url: " + strings.Replace(hook.URL, "://", "://inline-user@", 1),
		"template.block":  "webhook: {webhook: {body: '" + body + "'}}", "template.bare": "message: '" + body + "'",
	})
	for _, template := range []string{"block", "bare", "app-sync-failed"} {
		refusal := c.Redact(send(t, c, template, "webhook"))
		if contains(t, refusal, "404", "no such room"); strings.Contains(refusal, "S3CRET") || strings.Contains(refusal, "inline-user") {
			t.Errorf("a secret shows in: %s", refusal)
		}
	}
}

func TestAWebhookTrustsTheCertificatesOfTheSettings(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	Trust(func() map[string]string {
		return keys{"127.0.0.1": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))}
	})
	if err := send(t, configOf(t, keys{"service.webhook": "url: " + server.URL}), "app-deployed", "webhook"); err != nil {
		t.Error(err)
	}
}

// A GitHub App trades a JWT for an installation's token. A status has one of four states and at most 140 characters.
func TestGitHub(t *testing.T) {
	key, options := gitHubKey()
	gitHub := newFake(t, func(w http.ResponseWriter, r *http.Request, body string) {
		var status struct{ State, Description string }
		_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch r.Method + " " + r.URL.Path {
		case "POST /api/v3/app/installations/42/access_tokens":
			if _, err := jwt.Parse(token, func(*jwt.Token) (any, error) { return &key.PublicKey, nil }, jwt.WithIssuer("12345678")); err != nil {
				http.Error(w, `{"message": "A JSON web token could not be decoded"}`, http.StatusUnauthorized)
				return
			}
			w.WriteHeader(http.StatusCreated)
			_, _ = io.WriteString(w, `{"token": "ghs_1", "expires_at": "2100-01-01T00:00:00Z"}`)
		case "POST /api/v3/repos/larkspur/gitops/statuses/" + revision:
			if token != "ghs_1" || json.Unmarshal([]byte(body), &status) != nil || utf8.RuneCountInString(status.Description) > 140 ||
				!slices.Contains([]string{"error", "failure", "pending", "success"}, status.State) {
				http.Error(w, `{"message": "Validation Failed"}`, http.StatusUnprocessableEntity)
				return
			}
			w.WriteHeader(http.StatusCreated)
			_, _ = io.WriteString(w, body)
		default:
			http.Error(w, `{"message": "Not Found"}`, http.StatusNotFound)
		}
	})
	c := configOf(t, keys{"service.github": options + "enterpriseBaseURL: " + gitHub.URL + "/api/v3", "template.odd": "github: {status: {state: fine}}"})
	for template, state := range (keys{"app-sync-running": "pending", "app-sync-failed": "failure", "app-deployed": "success"}) {
		if err := send(t, c, template, "github"); err != nil {
			t.Fatal(err)
		}
		_, body := gitHub.last()
		contains(t, body, `"state":"`+state, `"context":"kedge/web"`, `"target_url":"https://kedge.invalid/applications/argocd/web"`)
	}
	if err := send(t, c, "odd", "github"); !Final(err) {
		t.Errorf("a status that GitHub refuses gives %v", err)
	}
	sendOf := func(template, app string) error {
		return must(c.Compose(t.Context(), sceneOf(app), []string{template}, Destination{Service: "github"})).Send()
	}
	if err := sendOf("app-sync-status-unknown", `{spec: {source: {repoURL: "https://code.invalid/larkspur/gitops"}},
  status: {sync: {status: Unknown, revision: `+revision+`}, operationState: {syncResult: {revision: earlier}}}}`); err != nil {
		t.Errorf("the commit that cannot be compared got no status: %v", err)
	}
	if err := sendOf("app-deployed", `{spec: {source: {repoURL: "https://charts.invalid", chart: web}},
  status: {operationState: {syncResult: {revision: 1.0.0}}}}`); !Final(err) {
		t.Errorf("a chart, which has no commit, gives %v", err)
	}
}
