package dex

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"k8s.io/client-go/kubernetes"

	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/settings"
)

const (
	// stopGrace is short because Dex waits for idle connections, and nobody can sign in meanwhile.
	stopGrace   = 2 * time.Second
	firstRetry  = time.Second
	latestRetry = time.Minute
	rereadEvery = time.Second
)

// Config is the flags of `kedge-api-server dex`.
type Config struct {
	process.Options
	process.ClusterOptions
	// Program is Dex's binary.
	Program string
	Listen  string
	// ProbeListen, if set, answers probes. MetricsListen cannot: it is Dex's own, and closed while Dex has nothing to do.
	ProbeListen string
}

// Run keeps Dex running on the present settings, until ctx ends.
func Run(ctx context.Context, config Config) error {
	program, err := exec.LookPath(config.Program)
	if err != nil {
		return fmt.Errorf("find Dex: %w", err)
	}
	restConfig, err := kube.Config(config.Kubeconfig)
	if err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(restConfig)
	if err != nil {
		return fmt.Errorf("connect to Kubernetes: %w", err)
	}
	store, err := settings.Watch(ctx, client, config.Namespace)
	if err != nil {
		return err
	}
	if config.ProbeListen != "" {
		monitor, err := process.StartMonitor(ctx, config.ProbeListen)
		if err != nil {
			return err
		}
		defer monitor.Close()
		monitor.SetReady(nil)
	}
	dir, err := os.MkdirTemp("", "kedge-dex-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	s := &supervisor{program: program, file: filepath.Join(dir, "config.json")}
	defer s.stop()
	if !config.Plaintext {
		s.certificate = filepath.Join(config.InternalDir, "tls.crt")
	}

	var problem string
	for {
		snapshot := store.Current()
		generated, err := config.generate(snapshot)
		switch {
		case err == nil:
			problem = ""
			s.want(ctx, generated)
		case err.Error() == problem:
		case errors.Is(err, errNoKey):
			problem = err.Error()
			slog.Info("Dex waits", "for", err)
		default:
			problem = err.Error()
			slog.Error("Dex stays as it is", "error", err)
		}
		if !s.await(ctx, snapshot.Replaced()) {
			return nil
		}
	}
}

// supervisor owns the Dex process.
type supervisor struct {
	program, file string
	// certificate is the path of the one that Dex serves, if it serves one.
	certificate string
	config      []byte

	cancel  context.CancelFunc
	exited  chan error
	started time.Time
	retry   <-chan time.Time
	backoff time.Duration
}

// want restarts Dex if its configuration has changed. That ends all its sessions, whose keys are in memory.
func (s *supervisor) want(ctx context.Context, config []byte) {
	if bytes.Equal(config, s.config) {
		return
	}
	s.stop()
	if s.config, s.retry, s.backoff = config, nil, 0; config == nil {
		slog.Info("Dex is stopped: dex.config has no connector")
		return
	}
	s.start(ctx)
}

func (s *supervisor) start(ctx context.Context) {
	slog.Info("starting Dex")
	ctx, s.cancel = context.WithCancel(ctx)
	exited := make(chan error, 1)
	s.exited, s.started = exited, time.Now()
	if err := os.WriteFile(s.file, s.config, 0o600); err != nil {
		exited <- err
		return
	}
	cmd := exec.CommandContext(ctx, s.program, "serve", s.file)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "DEX_EXPAND_ENV=false"), os.Stdout, os.Stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, stopGrace
	served, _ := os.ReadFile(s.certificate)
	if err := cmd.Start(); err != nil {
		exited <- err
		return
	}
	if s.certificate != "" {
		go reloadOnRenewal(ctx, cmd.Process, s.certificate, served)
	}
	go func() { exited <- cmd.Wait() }()
}

// reloadOnRenewal tells Dex of each new certificate. Its own watch misses them, since the kubelet replaces a link to
// the files' folder and not the files.
func reloadOnRenewal(ctx context.Context, dex *os.Process, path string, served []byte) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rereadEvery):
		}
		if current, err := os.ReadFile(path); err == nil && !bytes.Equal(current, served) && dex.Signal(syscall.SIGHUP) == nil {
			served = current
		}
	}
}

func (s *supervisor) stop() {
	if s.exited != nil {
		s.cancel()
		slog.Debug("Dex has stopped", "result", <-s.exited)
		s.exited = nil
	}
}

// await restarts Dex as often as it ends, until the settings change. It is false once ctx has ended.
func (s *supervisor) await(ctx context.Context, changed <-chan struct{}) bool {
	for {
		select {
		case <-ctx.Done():
			return false
		case <-changed:
			return true
		case <-s.retry:
			s.start(ctx)
		case err := <-s.exited:
			s.cancel()
			if s.exited = nil; ctx.Err() != nil {
				return false
			}
			if time.Since(s.started) > latestRetry {
				s.backoff = 0
			}
			s.backoff = min(max(firstRetry, 2*s.backoff), latestRetry)
			s.retry = time.After(s.backoff)
			slog.Error("Dex has ended, and its own log above says why", "error", err, "retryIn", s.backoff)
		}
	}
}
