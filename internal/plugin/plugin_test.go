package plugin

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

const (
	untyped = `{}`
	named   = `plugin: {name: tool}`
)

var oneFile = githost.Change{Write: files{"app/tool.conf": "one"}}

func TestDefinition(t *testing.T) {
	const head, spec = "kind: ConfigManagementPlugin\nmetadata: {name: tool}\n", "spec:\n  generate: {command: [cat]}\n"
	for name, c := range map[string]struct{ text, want string }{
		"SRC-43 version":           {head + spec + "  version: v1.2\n", "tool-v1.2"},
		"SRC-43 CRLF and a BOM":    {"\ufeff" + strings.ReplaceAll("---\n"+head+spec, "\n", "\r\n"), "tool"},
		"SRC-43 unknown keys":      {head + spec + "  allowConcurrency: true\n  parameters: {static: [{name: a}]}\n", "tool"},
		"SRC-43 another kind":      {"kind: ConfigMap", `plugin.yaml: kind is "ConfigMap", and must be ConfigManagementPlugin`},
		"SRC-43 no name":           {"kind: ConfigManagementPlugin", "plugin.yaml: metadata.name is missing"},
		"SRC-43 no command":        {head + "spec: {generate: {args: [a]}}", "plugin.yaml: spec.generate.command is missing"},
		"SRC-43 a broken fileName": {head + spec + "  discover: {fileName: '[a'}", `plugin.yaml: spec.discover: "[a": syntax error in pattern`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "plugin.yaml"), []byte(c.text), 0o600); err != nil {
				t.Fatal(err)
			}
			d, err := readDefinition(filepath.Join(dir, "plugin.yaml"))
			got := strings.TrimPrefix(fmt.Sprint(err), dir+"/")
			if err == nil {
				got = d.name()
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestDiscovery(t *testing.T) {
	w := newWorld(t, ClientConfig{}, githost.Change{
		Write: files{"app/tool.conf": "", "app/a/b/deep.cue": "", "app/kustomization.yaml": "resources: []", "top.txt": "", "lib/x.lib": ""},
		Links: files{"app/lib": "../lib", "app/a/loop": "..", "app/out": "../../elsewhere"},
	})
	for discover, takes := range map[string]bool{
		`fileName: ./tool.conf`:                               true,
		`fileName: "*.conf"`:                                  true,
		`fileName: "./*/b"`:                                   true,
		`fileName: ../top.txt`:                                true,
		`fileName: "lib/*.lib"`:                               true,
		`fileName: "**/deep.cue"`:                             false,
		`fileName: "../../*"`:                                 false,
		`fileName: "out/*"`:                                   false,
		`fileName: none, find: {glob: "*"}`:                   false,
		`find: {glob: "**/deep.{cue,ytt}"}`:                   true,
		`find: {glob: "**/tool.conf"}`:                        true,
		`find: {glob: "**/none"}`:                             false,
		`find: {command: [find], args: [., -name, "*.cue"]}`:  true,
		`find: {command: [find], args: [., -name, "*.none"]}`: false,
		`find: {command: [sh, -c, "echo"]}`:                   false,
		`find: {command: [sh, -c, "echo yes; exit 1"]}`:       false,
	} {
		t.Run("SRC-44 "+discover, func(t *testing.T) {
			w := *w
			w.t = t
			w.install("tool", "discover: {"+discover+"}", "echo taken")
			if takes {
				// The plugin goes before Kustomize (SRC-03), but not before a type that the source sets.
				w.want(untyped, "taken")
				w.want(named, "taken")
				w.want(`{path: lib, directory: {recurse: true}}`, "Directory")
			} else {
				w.want(untyped, "Kustomize")
				w.wantError(named, "tool")
			}
		})
	}
}

func TestSRC44SelectionByName(t *testing.T) {
	w := newWorld(t, ClientConfig{}, oneFile)
	w.install("tool", "version: v2", "echo v2")
	w.want(untyped, "Directory")
	w.wantError(`plugin: {}`, "no config management plugin takes app")
	w.want(`plugin: {name: tool-v2}`, "v2")
	w.wantError(named, `no sidecar serves the config management plugin "tool"; those that run are ["tool-v2"]`)
	w.wantError(`plugin: {name: ./tool-v2}`, "no sidecar serves")
}

func TestSRC44APluginThatIsDownIsNotAbsent(t *testing.T) {
	w := newWorld(t, ClientConfig{Required: []string{"tool"}}, githost.Change{Write: files{"app/tool.conf": "", "plain/notes.txt": ""}})
	w.wantError(untyped, "no sidecar serves")
	stop := w.install("tool", "discover: {fileName: tool.conf}", "echo old")
	w.want(untyped, "old")

	stop()
	w.commit(oneFile)
	w.wantError(untyped, "plugin tool: its sidecar is not running")
	w.want(`path: plain`, "Directory")

	stop = w.install("tool", "discover: {fileName: tool.conf}", "echo new")
	w.want(untyped, "new")
	stop()
	w.install("tool", "discover: {fileName: tool.conf}", "echo newer")
	w.want(untyped, "newer")
}

func TestSRC45RunsInACopy(t *testing.T) {
	large := strings.Repeat("0123456789abcdef", 400_000)
	w := newWorld(t, ClientConfig{Exclude: []string{"docs/*"}}, githost.Change{
		Write:       files{"shared/value": "shared", "app/large": large, "app/empty": "", "docs/manual": ""},
		Executables: files{"app/run.sh": "#!/bin/sh\necho ran"},
		Links:       files{"app/linked": "../shared/value", "app/later": "made"},
	})
	w.install("tool", `init: {command: [sh, -c], args: ["echo ignored; echo -made >> made"]}`,
		`cat linked later empty; wc -c < large | tr -d ' '; ls ../docs; test -x run.sh || echo plain`)
	want := fmt.Sprintf("shared-made\n%d\nplain", len(large))
	w.want(named, want)
	// What init wrote is not there for the next render.
	w.commit(oneFile)
	w.want(named, want)

	w.install("modes", `preserveFileMode: true`, "./run.sh")
	w.want(`plugin: {name: modes}`, "ran")
}

func TestSRC45OutputIsYAMLOrJSON(t *testing.T) {
	const object = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}`
	w := newWorld(t, ClientConfig{}, githost.Change{Write: files{
		"yaml/out": "---\n" + object + "\n---\n# nothing\n---\n" + object, "json/out": object + "\n" + object, "bad/out": "a: [",
	}})
	w.install("tool", `generate: {command: [cat, out]}`, "")
	for _, path := range []string{"yaml", "json"} {
		if rendered, err := w.render(`{plugin: {name: tool}, path: ` + path + `}`); len(rendered.GetManifests()) != 2 {
			t.Errorf("%s gave %d objects, want 2: %v", path, len(rendered.GetManifests()), err)
		}
	}
	w.wantError(`{plugin: {name: tool}, path: bad}`, "the plugin's output")
}

func TestSRC45AFailureIsNamedAndStable(t *testing.T) {
	w := newWorld(t, ClientConfig{}, oneFile)
	w.install("tool", `init: {command: [sh, -c, 'echo "cannot read $PWD/key" >&2; exit 3']}`, "")
	const want = "plugin tool: init: exit status 3: cannot read app/key"
	if got := w.wantError(named, want); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	w.install("missing", `generate: {command: [no-such-program]}`, "")
	w.wantError(`plugin: {name: missing}`, `"no-such-program": executable file not found`)
}

func TestSRC45LinksCannotLeaveTheCopy(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	if err := os.WriteFile(outside, []byte("outside"), 0o600); err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, ClientConfig{}, githost.Change{Write: oneFile.Write, Links: files{
		"app/absolute": outside, "app/relative": strings.Repeat("../", 20) + outside[1:], "app/top": "..", "app/chained": "top/../repo/app/tool.conf",
	}})
	w.install("tool", "", `for f in absolute relative chained top/app/tool.conf; do cat $f 2>/dev/null || printf 'refused '; done`)
	w.want(named, "refused refused refused one")
}

func TestSRC45LimitsEndTheWholeGroup(t *testing.T) {
	w := newWorld(t, ClientConfig{}, oneFile)
	// The reader of a named pipe sees its end when the last process that holds it has died.
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ends := func(render func()) {
		t.Helper()
		ended := make(chan struct{})
		go func() { _, _ = os.ReadFile(pipe); close(ended) }()
		render()
		select {
		case <-ended:
		case <-time.After(time.Minute):
			t.Fatal("a process of the plugin is still running")
		}
	}
	stray := fmt.Sprintf(`exec 3>%s; (trap '' TERM; exec sleep 300) >/dev/null 2>&1 & `, pipe)
	w.install("slow", "", stray+"sleep 300", 2*time.Second)
	ends(func() { w.wantError(`plugin: {name: slow}`, "generate: it ran longer than the limit of 2s") })
	w.install("tool", "", stray+"echo done")
	ends(func() { w.want(named, "done") })
	w.install("loud", `generate: {command: ["yes"]}`, "")
	w.wantError(`plugin: {name: loud}`, "generate: it printed more than the limit of 100 MiB")
}

func TestSRC46AndSRC47Variables(t *testing.T) {
	w := newWorld(t, ClientConfig{}, oneFile)
	w.install("tool", "", `env | grep -E '^(ARGOCD_(APP|ENV)_|KUBE_(API_)?VERSION|PARAM_)' | LC_ALL=C sort`)
	got := w.out(`
plugin:
  name: tool
  env: [{name: TAG, value: "${ARGOCD_APP_NAME}-$KUBE_VERSION-$$HOME-$PATH; $(id)"}]
  parameters:
  - {name: image.tag, string: "$ARGOCD_APP_NAME"}
  - {name: files, array: [a, b]}
  - {name: set-to, map: {app.kubernetes.io/name: web}}
  - {name: none, array: []}`)
	want := []string{
		"ARGOCD_APP_NAME=team_shop",
		"ARGOCD_APP_NAMESPACE=store",
		`ARGOCD_APP_PARAMETERS=[{"name":"image.tag","string":"$ARGOCD_APP_NAME"},{"array":["a","b"],"name":"files"},` +
			`{"map":{"app.kubernetes.io/name":"web"},"name":"set-to"},{"array":[],"name":"none"}]`,
		"ARGOCD_APP_PROJECT_NAME=retail",
		"ARGOCD_APP_REVISION=" + w.revision,
		"ARGOCD_APP_REVISION_SHORT=" + w.revision[:7],
		"ARGOCD_APP_REVISION_SHORT_8=" + w.revision[:8],
		"ARGOCD_APP_SOURCE_PATH=app",
		"ARGOCD_APP_SOURCE_REPO_URL=" + w.repo.URL(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION=main",
		"ARGOCD_ENV_TAG=team_shop-1.34.3-$HOME-; $(id)",
		"KUBE_API_VERSIONS=apps/v1,v1",
		"KUBE_VERSION=1.34.3",
		"PARAM_FILES_0=a",
		"PARAM_FILES_1=b",
		"PARAM_IMAGE_TAG=$ARGOCD_APP_NAME",
		"PARAM_SET_TO_APP_KUBERNETES_IO_NAME=web",
	}
	if diff := cmp.Diff(want, strings.Split(got, "\n")); diff != "" {
		t.Error(diff)
	}
}

func TestSRC43ProvideGitCreds(t *testing.T) {
	w := newWorld(t, ClientConfig{}, oneFile)
	const password = `pa$$ 'word"`
	private := httptest.NewTLSServer(http.HandlerFunc(func(rw http.ResponseWriter, req *http.Request) {
		if user, given, _ := req.BasicAuth(); user != "robot" || given != password {
			rw.Header().Set("WWW-Authenticate", "Basic")
			rw.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.host.ServeHTTP(rw, req)
	}))
	defer private.Close()
	other := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") != "" {
			t.Error("another host was sent the credentials")
		}
		rw.Header().Set("WWW-Authenticate", "Basic")
		rw.WriteHeader(http.StatusUnauthorized)
	}))
	defer other.Close()
	w.repository = &repov1.Repository{Url: private.URL + "/org/repo.git", Username: "robot", Password: password, Insecure: true}

	list := `export GIT_CONFIG_GLOBAL=/dev/null GIT_TERMINAL_PROMPT=0; git ls-remote ` + other.URL + `/a 2>/dev/null || true; ` +
		`git -c http.sslVerify=false ls-remote "$ARGOCD_APP_SOURCE_REPO_URL" main | cut -f1`
	w.install("tool", "provideGitCreds: true", list)
	w.want(named, w.revision)
	w.install("without", "", list)
	w.want(`plugin: {name: without}`, "")
	w.install("leaky", "provideGitCreds: true", `echo "sent $KEDGE_GIT_PASSWORD" >&2; exit 1`)
	w.wantError(`plugin: {name: leaky}`, "sent ++++++++")
}

func TestSRC67ManifestGeneratePaths(t *testing.T) {
	w := newWorld(t, ClientConfig{}, githost.Change{Write: files{"app/value": "a", "shared/x.conf": "x", "other/value": "o"}})
	runs := filepath.Join(t.TempDir(), "runs")
	w.install("tool", "", fmt.Sprintf(`printf . >> %s; cat value ../shared/x.conf %[1]s`, runs))

	w.want(named, "ax.")
	w.want(named, "ax.")
	w.commit(githost.Change{Write: files{"other/value": "p"}})
	w.want(named, "ax..")

	w.app.ManifestGeneratePaths = ".;/shared/*.conf"
	w.want(named, "ax...")
	w.commit(githost.Change{Write: files{"other/value": "q"}})
	w.want(named, "ax...")
	if rendered := must(w.render(named)); rendered.GetUsesRevision() {
		t.Error("a bounded render still depends on the revision")
	}
	w.commit(githost.Change{Write: files{"shared/x.conf": "y"}})
	w.want(named, "ay....")
	w.commit(githost.Change{Write: files{"app/value": "b"}})
	w.want(named, "by.....")
}

func TestTailKeepsWholeWords(t *testing.T) {
	var end tail
	text := "secret-" + strings.Repeat("x", stderrBytes) + " the reason"
	if _, err := io.CopyBuffer(&end, struct{ io.Reader }{strings.NewReader(text)}, make([]byte, 7)); err != nil {
		t.Fatal(err)
	}
	if got := string(end.data); got != " the reason" {
		t.Errorf("kept %q", got)
	}
}
