package e2e

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/creack/pty"

	"github.com/kedge-cd/kedge/internal/sandbox"
)

// TestCLI runs kedge as a process. Its parts share one installation, and each has a user and a project or names of its own.
func TestCLI(t *testing.T) {
	e := own(t, Options{Settings: map[string]string{
		"accounts.robot": "login, apiKey", "accounts.ci": "apiKey", "exec.enabled": "true", "kedge.prune.guard.minimum": "2",
		"application.links": `[{title: Runbook, url: "https://wiki.example.test/{{.app.metadata.name}}"}]`,
	}})
	bin, err := sandbox.Build(t.Context(), "kedge")
	e.Must(err)
	token := e.API().Admin(t).Token
	for name, part := range map[string]func(*cli){
		"sign-in": testSignIn, "connections": testConnections, "sso": testSSO, "accounts": testAccounts,
		"projects": testProjects, "repositories": testRepositories, "clusters": testClusters, "sets": testSets,
		"sync": testSyncCommands, "spec": testSpecCommands, "terminal": testOnTerminal, "automation": testAutomationCommands, "pods": testPodCommands,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newUser(t, e.In(t), filepath.Join(bin, "kedge"), 2)
			c.env = []string{"KEDGE_SERVER=" + e.URL(), "KEDGE_AUTH_TOKEN=" + token}
			part(c)
		})
	}
}

// stranger is another user, with no context and only these variables.
func (c *cli) stranger(env ...string) *cli {
	other := newUser(c.t, c.Env, c.program, c.failure)
	other.env = env
	return other
}

// with is the same user, with more variables.
func (c *cli) with(env ...string) *cli {
	other := *c
	other.env = slices.Concat(c.env, env)
	return &other
}

// editing is the same user, whose editor runs a sed script.
func (c *cli) editing(script string) *cli { return c.with("EDITOR=sed -i '" + script + "'") }

func (c *cli) configPath() string { return filepath.Join(c.home, ".config", "kedge", "config") }

func (c *cli) config() string {
	data, err := os.ReadFile(c.configPath())
	c.Must(err)
	return string(data)
}

// running is a command that has been started.
type running struct {
	*cli
	process *exec.Cmd
	input   io.Writer
	mu      sync.Mutex
	output  bytes.Buffer
	// drained is closed when all output has been read.
	drained chan struct{}
}

func (r *running) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.Write(data)
}

func (r *running) text() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.String()
}

func (c *cli) prepare(line string) *running {
	ctx, cancel := context.WithTimeout(c.t.Context(), 2*DefaultWithin)
	r := &running{cli: c, process: c.command(ctx, line), drained: make(chan struct{})}
	c.t.Cleanup(func() {
		cancel()
		if _ = r.process.Wait(); c.t.Failed() {
			c.t.Logf("%s printed:\n%q", line, r.text())
		}
	})
	return r
}

// start runs a command with pipes.
func (c *cli) start(line string) *running {
	r := c.prepare(line)
	r.process.Stdout, r.process.Stderr = r, r
	close(r.drained)
	c.Must(r.process.Start())
	return r
}

// onTerminal runs a command on a pseudo-terminal.
func (c *cli) onTerminal(line string) *running {
	r := c.with("TERM=xterm").prepare(line)
	tty, err := pty.StartWithSize(r.process, &pty.Winsize{Rows: 30, Cols: 160})
	c.Must(err)
	c.t.Cleanup(func() { _ = tty.Close() })
	r.input = tty
	go func() {
		defer close(r.drained)
		// The read fails once the command has ended.
		_, _ = io.Copy(r, tty)
	}()
	return r
}

// shows waits for output, and returns the pattern's last group.
func (r *running) shows(pattern string) string {
	r.t.Helper()
	var match []string
	r.Eventually("the command shows "+pattern, func() bool {
		match = regexp.MustCompile(r.Expand(pattern)).FindStringSubmatch(r.text())
		return match != nil
	})
	return match[len(match)-1]
}

func (r *running) answer(prompt, keys string) *running {
	r.t.Helper()
	r.shows(prompt)
	_, err := io.WriteString(r.input, keys)
	r.Must(err)
	return r
}

func (r *running) ends(code int, patterns ...string) {
	r.t.Helper()
	_ = r.process.Wait()
	<-r.drained
	r.check(r.process.String(), r.process.ProcessState.ExitCode(), code, r.text(), patterns)
}
