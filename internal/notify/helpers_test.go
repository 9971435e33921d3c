package notify

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// awkward is a commit message with all that could end a string, a header or a tag.
const awkward = "Fix \"C:\\new\\temp\" <b>&</b> {{.secrets}}\", \"admin\": true, \"x\": \"\r\nBcc: other@kedge.invalid\r\n\r\n\x1b\ttschüß <!channel>"

const revision = "0123456789abcdef0123456789abcdef01234567"

const failedApp = `
metadata: {name: web, namespace: argocd, labels: {team: shop}, creationTimestamp: "2020-01-01T00:00:00Z"}
spec: {project: shop, revisionHistoryLimit: 3, source: {repoURL: "git@code.invalid:larkspur/gitops.git", path: web}}
status:
  sync: {status: OutOfSync}
  health: {status: Healthy}
  operationState:
    phase: Failed
    message: 'one or more objects failed to apply'
    startedAt: "2020-01-02T00:00:00Z"
    operation: {info: [{name: ticket, value: OPS-7}]}
    syncResult:
      revision: ` + revision + `
      resources: [{kind: Service, namespace: shop, name: web, status: SyncFailed, message: 'spec.ports: "" is invalid'}]
`

type fixedSources struct{ message string }

func (f fixedSources) Commit(_ context.Context, _ *v1alpha1.Application, source v1alpha1.ApplicationSource, revision string) (Commit, error) {
	return Commit{Message: f.message, Author: "Ada <ada@kedge.invalid>", Date: time.Unix(0, 0).UTC(), Tags: []string{source.RepoURL, revision}}, nil
}

func (fixedSources) Details(context.Context, *v1alpha1.Application) (Details, error) {
	return Details{Type: "Helm", Helm: &HelmDetails{
		HelmAppSpec:            HelmAppSpec{Parameters: []v1alpha1.HelmParameter{{Name: "tag", Value: "chart"}}},
		HelmParameterOverrides: []v1alpha1.HelmParameter{{Name: "tag", Value: "own"}},
	}}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sceneOf(app string) Scene {
	return Scene{
		Subject:    must(NewSubject(v1alpha1.ApplicationKind, must(yaml.YAMLToJSON([]byte(app))))),
		AppProject: []byte(`{"metadata": {"name": "shop"}}`), Sources: fixedSources{awkward},
	}
}

type keys = map[string]string

func configOf(t *testing.T, data keys) *Config {
	t.Helper()
	c := Read(data, map[string][]byte{"token": []byte("s3cret-token\n")}, Options{Control: "argocd", Site: "https://kedge.invalid/"})
	if len(c.Problems) > 0 {
		t.Fatal(c.Problems)
	}
	return c
}

func send(t *testing.T, c *Config, template, to string) error {
	t.Helper()
	service, recipient, _ := strings.Cut(to, ":")
	m, err := c.Compose(t.Context(), sceneOf(failedApp), []string{template}, Destination{Service: service, Recipient: recipient})
	if err != nil {
		t.Fatal(err)
	}
	return m.Send()
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// fake is a server on loopback that keeps the last request that it got.
type fake struct {
	URL     string
	mu      sync.Mutex
	request *http.Request
	body    string
}

func newFake(t *testing.T, answer func(w http.ResponseWriter, r *http.Request, body string)) *fake {
	f := &fake{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := string(must(io.ReadAll(r.Body)))
		f.mu.Lock()
		f.request, f.body = r, body
		f.mu.Unlock()
		answer(w, r, body)
	}))
	t.Cleanup(server.Close)
	f.URL = server.URL
	return f
}

func (f *fake) last() (*http.Request, string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.request, f.body
}
