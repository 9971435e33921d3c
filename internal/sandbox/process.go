// Package sandbox runs a throwaway world on loopback, without Docker or root: Kubernetes clusters, Redis and
// Kedge's own services. The tests and the demo use it. Nothing that it starts outlives the program that started it.
package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// startTimeout is generous, because tests share a loaded machine.
	startTimeout = 3 * time.Minute
	stopTimeout  = 30 * time.Second
	probeEvery   = 20 * time.Millisecond
)

// Process is a program that can be stopped and started again. Its output goes to one log file across restarts.
type Process struct {
	// Name names the process in errors, and its log.
	Name string
	// Args and Env take effect at the next Start.
	Args, Env []string

	path string
	dir  string
	// ready, if set, fails until the process is of use.
	ready func(context.Context) error
	// clients run only while this one does: Kill ends them first, and Start starts them last.
	clients []*Process

	mu      sync.Mutex
	current *run
}

// run is one life of a Process.
type run struct {
	cmd   *exec.Cmd
	guard *guard
	done  chan struct{}
	// err and ended say how it exited, and whether that was asked for.
	err   error
	ended bool
}

// guard is a shell that runs a command when its input closes, which the kernel sees to however this program ends.
type guard struct {
	cmd   *exec.Cmd
	input io.Closer
	once  sync.Once
}

func startGuard(command string, args ...string) (*guard, error) {
	script := "trap '' HUP INT TERM; read -r _; " + command
	cmd := exec.CommandContext(context.Background(), "/bin/sh", append([]string{"-c", script, "kedge-sandbox-guard"}, args...)...)
	// A group of its own also keeps Ctrl-C from reaching it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &guard{cmd: cmd, input: input}, cmd.Start()
}

func (g *guard) fire() {
	g.once.Do(func() {
		_ = g.input.Close()
		_ = g.cmd.Wait()
	})
}

// TempDir makes a folder that is removed by remove, or else when this program ends.
func TempDir(prefix string) (dir string, remove func(), err error) {
	if dir, err = os.MkdirTemp("", prefix); err != nil {
		return "", nil, err
	}
	// The second try is for files that dying processes still wrote.
	g, err := startGuard(`rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`, dir)
	if err != nil {
		return "", nil, err
	}
	return dir, g.fire, nil
}

// Start runs the process, unless it is running, and waits until it is ready.
func (p *Process) Start(ctx context.Context) error {
	if err := p.launch(); err != nil {
		return fmt.Errorf("start %s: %w", p.Name, err)
	}
	if p.ready != nil {
		if err := p.await(ctx, p.ready); err != nil {
			p.Kill()
			return err
		}
	}
	for _, client := range p.clients {
		if err := client.Start(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *Process) launch() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current != nil && !p.current.exited() {
		return nil
	}
	if err := os.MkdirAll(p.dir, 0o750); err != nil {
		return err
	}
	log, err := os.OpenFile(p.LogPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	// The guard leads the process's group, so it can end the whole group without naming an id that may be reused.
	g, err := startGuard("kill -KILL 0")
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(context.Background(), p.path, p.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, log, log
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.dir, "TMPDIR=" + p.dir}, p.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.cmd.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.fire()
		return err
	}
	r := &run{cmd: cmd, guard: g, done: make(chan struct{})}
	go func() {
		r.err = cmd.Wait()
		g.fire()
		close(r.done)
	}()
	p.current = r
	return nil
}

func (r *run) exited() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// await polls until check passes, and gives up at once if the process dies.
func (p *Process) await(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		if crash := p.Crashed(); crash != nil {
			return crash
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w; last seen: %w\n%s", p.Name, ctx.Err(), err, p.LogTail(20))
		case <-time.After(probeEvery):
		}
	}
}

// end marks the present run's exit as wanted, and returns that run if it is alive.
func (p *Process) end() *run {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil || p.current.exited() {
		return nil
	}
	p.current.ended = true
	return p.current
}

// Kill ends the process and its children with SIGKILL.
func (p *Process) Kill() {
	for _, client := range p.clients {
		client.Kill()
	}
	if r := p.end(); r != nil {
		r.guard.fire()
		<-r.done
	}
}

// Stop sends SIGTERM, and fails unless the process then exits cleanly. It has ended either way.
func (p *Process) Stop() error {
	r := p.end()
	if r == nil {
		return nil
	}
	_ = r.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-r.done:
		if r.err != nil {
			return fmt.Errorf("stop %s: %w\n%s", p.Name, r.err, p.LogTail(20))
		}
		return nil
	case <-time.After(stopTimeout):
		p.Kill()
		return fmt.Errorf("%s still ran %s after SIGTERM", p.Name, stopTimeout)
	}
}

// Signal sends a signal, such as SIGSTOP to make the process hang.
func (p *Process) Signal(signal os.Signal) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		return fmt.Errorf("%s was never started", p.Name)
	}
	return p.current.cmd.Process.Signal(signal)
}

// PID is the process's id, or 0 unless it is running.
func (p *Process) PID() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil || p.current.exited() {
		return 0
	}
	return p.current.cmd.Process.Pid
}

// Crashed returns an error, with the end of the log, if the process has exited without being told to.
func (p *Process) Crashed() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r := p.current; r != nil && r.exited() && !r.ended {
		return fmt.Errorf("%s stopped by itself (%s). Its log ends:\n%s", p.Name, r.cmd.ProcessState, p.LogTail(40))
	}
	return nil
}

// LogPath is the file that holds the process's output.
func (p *Process) LogPath() string { return filepath.Join(p.dir, p.Name+".log") }

// Log returns all output so far.
func (p *Process) Log() string {
	log, err := os.ReadFile(p.LogPath())
	if err != nil {
		return err.Error()
	}
	return string(log)
}

// LogTail returns the last lines of the output.
func (p *Process) LogTail(lines int) string {
	all := strings.Split(strings.TrimSpace(p.Log()), "\n")
	return strings.Join(all[max(0, len(all)-lines):], "\n")
}

// accepting is ready when every address takes connections.
func accepting(addresses ...string) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, address := range addresses {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if err != nil {
				return err
			}
			_ = conn.Close()
		}
		return nil
	}
}
