package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kedge-cd/kedge/deploy"
	"github.com/kedge-cd/kedge/internal/migrate"
	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

const (
	webhookSecret = "from-the-git-host"
	// Polling is off, so only a webhook explains a deployment.
	argoSettings = `data: {url: "https://kedge.invalid", accounts.robot: apiKey, timeout.reconciliation: 3600s}`
	argoPolicy   = `data: {policy.csv: "g, robot, role:readonly"}`
	whenSynced   = "app.status.operationState != nil && app.status.operationState.phase == 'Succeeded'"
	subscriber   = `metadata: {annotations: {notifications.argoproj.io/subscribe.on-synced.receiver: "", notifications.argoproj.io/subscribe.on-probe.receiver: ""}}`
)

// handover is an installation that changes hands, with the users and machines around it. Its Application web is subscribed to.
type handover struct {
	*Env
	repo *githost.Repo
	// clone is the user's, and has Kedge's chart.
	clone, helmFolder string
	// tokens are by their kind.
	tokens map[string]string

	receiver *httptest.Server
	mu       sync.Mutex
	received []string
}

func newHandover(e *Env) *handover {
	h := &handover{Env: e, repo: e.Repo("r", Files{"README": ""}), clone: e.t.TempDir(), tokens: map[string]string{}}
	h.helmFolder = filepath.Dir(need(tools.Cache{}.Release(e.t.Context(), tools.Helm))(e))
	e.Must(os.CopyFS(filepath.Join(h.clone, "kedge"), deploy.Chart()))
	e.Git.AddWebhook(githost.Webhook{URL: e.WebhookURL(), Secret: webhookSecret})
	h.receiver = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.received = append(h.received, string(body))
	}))
	e.t.Cleanup(h.receiver.Close)
	return h
}

// notifications is the data of argocd-notifications-cm. The receiver gets each synced commit, and each probe.
func (h *handover) notifications() string {
	return "data: " + asJSON(map[string]string{
		"service.webhook.receiver": "url: " + h.receiver.URL,
		"trigger.on-synced":        `[{when: "` + whenSynced + `", oncePer: app.status.operationState.syncResult.revision, send: [synced]}]`,
		"template.synced":          `webhook: {receiver: {method: POST, body: "{{.app.status.operationState.syncResult.revision}}"}}`,
		"trigger.on-probe":         `[{when: "app.metadata.annotations.probe != nil", oncePer: app.metadata.annotations.probe, send: [probe]}]`,
		"template.probe":           `webhook: {receiver: {method: POST, body: "{{.app.metadata.annotations.probe}}"}}`,
	})
}

// told waits until a message has been sent and recorded, and fails if any has been sent twice.
func (h *handover) told(message string) (all []string) {
	h.t.Helper()
	h.Eventually("the notification "+message, func() bool {
		return strings.Contains(h.App("web").Annotations["notified.notifications.argoproj.io"], `"`+message+":")
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Contains(h.received, message) || len(slices.Compact(slices.Sorted(slices.Values(h.received)))) != len(h.received) {
		h.t.Errorf("want %s, and nothing twice, got %q", message, h.received)
	}
	return slices.Clone(h.received)
}

// probe returns once the notifications' controller has looked at web, and so has sent whatever it would send again.
func (h *handover) probe(name string) []string {
	h.t.Helper()
	h.PatchApp("web", annotated("probe", name))
	return h.told(name)
}

// signedIn checks that every token can read web, and that a forged one cannot.
func (h *handover) signedIn(server *api.Server) {
	h.t.Helper()
	for kind, token := range h.tokens {
		h.Eventually("the "+kind+" to work", func() bool {
			code, _ := server.Client(h.t, token).HTTP(http.MethodGet, appsPath+"/web", "")
			return code == http.StatusOK
		})
		h.rest(server.Client(h.t, token[:strings.LastIndex(token, ".")+1]+"AAAA"), "GET "+appsPath+"/web", "", http.StatusUnauthorized)
	}
}

func (h *handover) check(wantCode int) (report migrate.Report) {
	h.t.Helper()
	dir := h.t.TempDir()
	out := h.shell(dir, `kedge migrate check --render --output json > report.json && echo "exit 0" || echo "exit $?"`)
	text := need(os.ReadFile(filepath.Join(dir, "report.json")))(h.Env)
	if err := json.Unmarshal(text, &report); err != nil || out != fmt.Sprintln("exit", wantCode) {
		h.t.Fatalf("want exit %d and nothing more (%v), got %s%s", wantCode, err, out, text)
	}
	return report
}

// perform runs steps as they are printed, and checks that the manual lists them under a heading. hooks has, by "before
// NAME" and "after NAME", what a person or a kubelet does around a step.
func (h *handover) perform(heading string, steps []migrate.Step, hooks map[string]func(migrate.Step)) {
	h.t.Helper()
	var played []string
	for _, step := range steps {
		hook := func(when string) {
			if run := hooks[when+step.Name]; run != nil {
				run(step)
				delete(hooks, when+step.Name)
			}
		}
		hook("before ")
		h.shell(h.clone, "MANIFESTS="+filepath.Join(h.clone, "..", "manifests.yaml")+"\n"+step.Script, h.helmFolder)
		hook("after ")
		played = append(played, step.Name)
	}
	var listed []string
	for line := range strings.Lines(h.section("migration.md", heading)) {
		if row, ok := strings.CutPrefix(line, "| `"); ok {
			name, _, _ := strings.Cut(row, "`")
			listed = append(listed, name)
		}
	}
	if len(hooks) > 0 || !slices.Equal(played, listed) {
		h.t.Fatalf("the steps are %q, the manual has %q, and the test waited for %v", played, listed, hooks)
	}
}

// keepManifests saves what the way back applies, and returns the file.
func (h *handover) keepManifests(text string) string {
	file := filepath.Join(h.clone, "..", "manifests.yaml")
	h.Must(os.WriteFile(file, []byte(h.Expand(text)), 0o600))
	return file
}

// changed gives an Application's manifest with the change that a step prints.
func changed(app string, step migrate.Step) string {
	_, change, _ := strings.Cut(strings.TrimSuffix(step.Script, "CHANGE"), "<<'CHANGE'\n")
	return manifest(app, change)
}

func routedTo(name string) string {
	return `objects: [{kind: service, namespace: argocd, name: argocd-server, has: {spec: {selector: {app.kubernetes.io/name: ` + name + `}}}}]`
}
