package git

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/source"
)

type files = map[string]string

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// world is a real Git host with one repository, and a client.
type world struct {
	t       testing.TB
	host    *githost.Host
	repo    *githost.Repo
	spec    *repov1.Repository
	client  *Client
	metrics *prometheus.Registry
}

func newWorld(t testing.TB) *world {
	t.Helper()
	w := &world{t: t, host: must(githost.Start(t.TempDir()))}
	t.Cleanup(w.host.Close)
	w.repo = must(w.host.Create("org/app"))
	w.spec = &repov1.Repository{Url: w.repo.URL()}
	w.restart(Config{})
	return w
}

// restart replaces the client; with no Dir, by one whose cache is empty.
func (w *world) restart(config Config) {
	if w.client != nil {
		check(w.client.Close())
	}
	if config.Dir == "" {
		config.Dir = w.t.TempDir()
	}
	w.metrics = prometheus.NewRegistry()
	config.Metrics = w.metrics
	client := must(New(config))
	w.t.Cleanup(func() { _ = client.Close() })
	w.client = client
}

// front puts a handler before the host, and points the spec at it.
func (w *world) front(handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	w.t.Cleanup(server.Close)
	w.spec.Url = server.URL + "/org/app.git"
	return server
}

func (w *world) write(content files) string { return must(w.repo.Write(content)) }

func (w *world) resolve(revision string) *repov1.Resolution {
	w.t.Helper()
	resolutions, err := w.client.Resolve(w.t.Context(), w.spec, []*repov1.Target{{Revision: revision}})
	if err != nil {
		w.t.Fatal(err)
	}
	return resolutions[0]
}

func (w *world) lookupError() error {
	_, err := w.client.Resolve(w.t.Context(), w.spec, []*repov1.Target{{}})
	return err
}

func (w *world) read(revision, path string) (string, error) {
	ctx := WithSubmodules(w.t.Context(), func(string) (string, error) { return "", nil })
	tree, err := w.client.Tree(ctx, w.spec, revision)
	if err != nil {
		return "", err
	}
	content, err := tree.Read(ctx, path)
	return string(content), err
}

func (w *world) wantFile(revision, path, want string) {
	w.t.Helper()
	if got, err := w.read(revision, path); err != nil || got != want {
		w.t.Fatalf("%s at %s = %.80q, %v; want %.80q", path, revision, got, err, want)
	}
}

func (w *world) wantFailure(revision, path, text string) error {
	w.t.Helper()
	_, err := w.read(revision, path)
	wantError(w.t, err, text)
	return err
}

func (w *world) count(kind string) (requests int) {
	for _, family := range must(w.metrics.Gather()) {
		for _, series := range family.GetMetric() {
			if family.GetName() == "argocd_git_request_total" && series.GetLabel()[1].GetValue() == kind {
				requests += int(series.GetCounter().GetValue())
			}
		}
	}
	return requests
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("error = %v; want one with %q", err, text)
	}
}

func wantInvalid(t testing.TB, err error, want bool) {
	t.Helper()
	if _, got := errors.AsType[*source.InvalidError](err); got != want {
		t.Fatalf("InvalidError = %t, want %t: %v", got, want, err)
	}
}

// peek returns a request's body, and leaves it to be read again.
func peek(req *http.Request) string {
	body := string(must(io.ReadAll(req.Body)))
	req.Body = io.NopCloser(strings.NewReader(body))
	return body
}

// pipe runs git in the repository with an input.
func (w *world) pipe(input string, args ...string) string {
	command := exec.CommandContext(w.t.Context(), "git", args...)
	command.Dir, command.Env, command.Stdin = w.repo.Dir(), githost.Env(), strings.NewReader(input)
	return strings.TrimSpace(string(must(command.Output())))
}
