// Package tools gets the programs that the sandbox runs, and keeps them in a cache outside the repository.
package tools

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

const (
	// CacheVariable overrides where programs are kept.
	CacheVariable = "KEDGE_TOOL_CACHE"

	// pins is the module that pins the programs built from source.
	pins = "deploy/sandbox"
	// dexPins pins Dex, which is built with its own dependencies' versions.
	dexPins = pins + "/dex"
	// mailpitPins pins Mailpit likewise.
	mailpitPins = pins + "/mailpit"

	condaKubernetes = "1.34.3"
)

// ErrNoRedis means that Redis is not installed, and that there is no way to install it without root.
var ErrNoRedis = errors.New("redis-server is not on PATH: install it (dnf install redis, brew install redis), " +
	"or put micromamba on PATH")

// Cache installs programs on first use. Any number of processes may share its folder.
type Cache struct {
	// Progress is told of each installation; nil means standard error.
	Progress io.Writer
}

// Root returns the root of Kedge's repository, which must hold the working directory.
func Root() (string, error) {
	start, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, pins, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", fmt.Errorf("the sandbox runs from Kedge's repository, and %s is not in it", start)
}

// Redis returns the path of redis-server: the system's own, or conda-forge's, or Debian's.
func (c Cache) Redis(ctx context.Context) (string, error) {
	if path, err := exec.LookPath("redis-server"); err == nil {
		return path, nil
	}
	bin, err := c.conda(ctx, "redis", "Redis", "redis-server>=7")
	if errors.Is(err, exec.ErrNotFound) {
		return c.debianRedis(ctx)
	}
	return filepath.Join(bin, "redis-server"), err
}

// Scanners returns the folder that holds Trivy and Kyverno's CLI, from conda-forge. Without micromamba, the error is
// exec.ErrNotFound: to build them takes longer than all the tests.
func (c Cache) Scanners(ctx context.Context) (string, error) {
	return c.conda(ctx, "scanners", "Trivy and Kyverno", "trivy=0.70.0", "kyverno-cli=1.17.1")
}

// Prometheus returns the path of its server: the system's own, or conda-forge's, or Debian's.
func (c Cache) Prometheus(ctx context.Context) (string, error) {
	if path, err := exec.LookPath("prometheus"); err == nil {
		return path, nil
	}
	bin, err := c.conda(ctx, "prometheus", "Prometheus", "prometheus>=2.34")
	if errors.Is(err, exec.ErrNotFound) {
		bin, _, err = c.debian(ctx, "prometheus", errors.New("prometheus is not on PATH: install it, or put micromamba on PATH"))
		bin = filepath.Join(bin, "usr/bin")
	}
	return filepath.Join(bin, "prometheus"), err
}

// Cluster installs every program of a cluster.
func (c Cache) Cluster(ctx context.Context) error {
	for _, program := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"} {
		if _, err := c.Kubernetes(ctx, program); err != nil {
			return err
		}
	}
	if _, err := c.Etcd(ctx); err != nil {
		return err
	}
	_, err := c.Kwok(ctx)
	return err
}

// Etcd returns the path of etcd. conda-forge's is too old for watch lists.
func (c Cache) Etcd(ctx context.Context) (string, error) {
	return c.build(ctx, pins, "etcd", "go.etcd.io/etcd/server/v3", "about a minute")
}

// Kwok returns the path of kwok.
func (c Cache) Kwok(ctx context.Context) (string, error) {
	return c.build(ctx, pins, "kwok", "sigs.k8s.io/kwok/cmd/kwok", "1 to 3 minutes")
}

// Dex returns the path of dex.
func (c Cache) Dex(ctx context.Context) (string, error) {
	return c.build(ctx, dexPins, "dex", "github.com/dexidp/dex/cmd/dex", "about 2 minutes")
}

// Mailpit returns the path of mailpit. Only conda-forge's has the web interface, whose scripts the Go module lacks.
func (c Cache) Mailpit(ctx context.Context) (string, error) {
	bin, err := c.conda(ctx, "mailpit", "Mailpit", "mailpit=1.30.1")
	if errors.Is(err, exec.ErrNotFound) {
		return c.build(ctx, mailpitPins, "mailpit", "github.com/axllent/mailpit", "about a minute")
	}
	return filepath.Join(bin, "mailpit"), err
}

// Kubernetes returns the path of kube-apiserver, kube-controller-manager, kube-scheduler or kubectl.
func (c Cache) Kubernetes(ctx context.Context, program string) (string, error) {
	version, err := pinnedKubernetes()
	if err != nil {
		return "", err
	}
	// Once the slow way has been taken, do not try the quick one again at every start.
	if built, err := builtDir(pins, "kube-apiserver"); err != nil || !complete(built) {
		bin, err := c.conda(ctx, "kubernetes-"+condaKubernetes, "Kubernetes "+condaKubernetes,
			"kubernetes-server="+condaKubernetes, "kubernetes-client="+condaKubernetes)
		if err == nil || ctx.Err() != nil {
			return filepath.Join(bin, program), err
		}
		if !errors.Is(err, exec.ErrNotFound) {
			c.say("%v\nBuilding Kubernetes from source instead.", err)
		}
	}
	// Unstamped programs report v0.0.0, which charts refuse. Linker flags leave the build cache shared.
	const stamp = " -X k8s.io/component-base/version."
	flags := "-ldflags=" + stamp + "gitVersion=" + version[0] + stamp + "gitMajor=" + version[1] + stamp + "gitMinor=" + version[2]
	return c.build(ctx, pins, program, "k8s.io/kubernetes/cmd/"+program,
		"Kubernetes takes 6 to 12 minutes in all on 2 cores; with micromamba on PATH it is downloaded", flags)
}

var kubernetesPin = regexp.MustCompile(`k8s\.io/kubernetes (v(\d+)\.(\d+)\.\d+)`)

// pinnedKubernetes returns the whole version, the major and the minor.
func pinnedKubernetes() ([]string, error) {
	_, goMod, err := readPins(pins)
	if err != nil {
		return nil, err
	}
	match := kubernetesPin.FindStringSubmatch(string(goMod))
	if match == nil {
		return nil, fmt.Errorf("%s/go.mod pins no release of k8s.io/kubernetes", pins)
	}
	return match[1:], nil
}

func readPins(module string) (dir string, goMod []byte, err error) {
	root, err := Root()
	if err != nil {
		return "", nil, err
	}
	dir = filepath.Join(root, module)
	goMod, err = os.ReadFile(filepath.Join(dir, "go.mod"))
	return dir, goMod, err
}

func cacheDir(entry string) (string, error) {
	if dir := os.Getenv(CacheVariable); dir != "" {
		return filepath.Abs(filepath.Join(dir, entry))
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a folder for the sandbox's programs (or set %s): %w", CacheVariable, err)
	}
	return filepath.Join(dir, "kedge", "tools", entry), nil
}

// builtDir is named for the pins, so that changing them builds anew.
func builtDir(module, program string) (string, error) {
	_, goMod, err := readPins(module)
	if err != nil {
		return "", err
	}
	return cacheDir(fmt.Sprintf("%s-%.6x", program, sha256.Sum256(goMod)))
}

func (c Cache) build(ctx context.Context, module, program, pkg, takes string, flags ...string) (string, error) {
	source, _, err := readPins(module)
	if err != nil {
		return "", err
	}
	dir, err := builtDir(module, program)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, program)
	return path, c.install(ctx, dir, func() error {
		c.say("Building %s from its pinned Go module, once (%s).", program, takes)
		args := append([]string{"build", "-C", source, "-buildvcs=false", "-o", path}, flags...)
		return Run(ctx, "go", append(args, pkg)...)
	})
}

// conda returns the bin folder of an environment with the packages, or exec.ErrNotFound without micromamba.
func (c Cache) conda(ctx context.Context, entry, title string, packages ...string) (string, error) {
	dir, err := cacheDir("conda-" + entry)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "bin"), c.install(ctx, dir, func() error {
		if _, err := exec.LookPath("micromamba"); err != nil {
			return err
		}
		c.say("Installing %s from conda-forge into %s, once.", title, dir)
		args := []string{"create", "--quiet", "--yes", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
		return Run(ctx, "micromamba", append(args, packages...)...)
	})
}

const marker = ".complete"

func complete(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, marker))
	return err == nil
}

// install fills dir once. What an interrupted installation left has no marker, and is replaced.
func (c Cache) install(ctx context.Context, dir string, fill func() error) error {
	if complete(dir) {
		return nil
	}
	unlock, err := Lock(ctx, dir+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if complete(dir) {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, marker), nil, 0o600)
}

// Lock waits until no other process holds the lock file. The kernel releases it if its holder dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = file.Close() }
	// A blocking flock could not be cancelled.
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return unlock, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			select {
			case <-time.After(100 * time.Millisecond):
				continue
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		unlock()
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
}

// Run runs a program to its end. An error holds the end of its output.
func Run(ctx context.Context, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		out = bytes.TrimSpace(out[max(0, len(out)-4096):])
		return fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, out)
	}
	return nil
}

func (c Cache) say(format string, args ...any) {
	out := c.Progress
	if out == nil {
		out = os.Stderr
	}
	_, _ = fmt.Fprintf(out, format+"\n", args...)
}
