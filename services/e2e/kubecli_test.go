package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

var kubeCLIFolder = sync.OnceValues(func() (string, error) { return sandbox.Build(context.Background(), "kedge") })

// kubeCLI runs a command of kedge that talks to Kubernetes, and returns its output and its exit code.
func (e *Env) kubeCLI(env []string, args ...string) (string, int) {
	e.t.Helper()
	bin, err := kubeCLIFolder()
	e.Must(err)
	cmd := exec.CommandContext(e.t.Context(), filepath.Join(bin, "kedge"), args...)
	cmd.Env = append([]string{"HOME=" + e.t.TempDir(), "KUBECONFIG=" + e.kubeconfigs[e.cluster]}, env...)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

func (e *Env) mentions(text string, parts ...string) {
	e.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, e.Expand(part)) {
			e.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// shell runs a script in a folder, with kedge and kubectl on the test's cluster. It must succeed.
func (e *Env) shell(dir, script string, path ...string) string {
	e.t.Helper()
	bin, err := kubeCLIFolder()
	e.Must(err)
	kubectl, err := tools.Cache{}.Kubernetes(e.t.Context(), "kubectl")
	e.Must(err)
	cmd := exec.CommandContext(e.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, []string{
		"HOME=" + e.t.TempDir(), "KUBECONFIG=" + e.kubeconfigs[e.cluster],
		"PATH=" + strings.Join(append(path, bin, filepath.Dir(kubectl), os.Getenv("PATH")), ":"),
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		e.t.Fatalf("%s\n%v: %s", script, err, out)
	}
	return string(out)
}
