package plugin

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/rpc/pluginv1"
)

// DefaultTimeout is how long each command may run (SRC-45).
const DefaultTimeout = 90 * time.Second

// SidecarConfig sets up a sidecar.
type SidecarConfig struct {
	// ConfigDir holds plugin.yaml.
	ConfigDir string
	SocketDir string
	// WorkDir is where copies of repositories are made. Empty means the system's temporary folder.
	WorkDir string
	// Timeout bounds each command. Zero means DefaultTimeout.
	Timeout time.Duration
	// Jobs is how many jobs run at once. Zero means two for each processor, and at least four.
	Jobs int
}

type sidecar struct {
	pluginv1.UnimplementedPluginServiceServer
	definition *definition
	workDir    string
	timeout    time.Duration
	slots      chan struct{}
}

// Serve runs a plugin's sidecar until ctx ends.
func Serve(ctx context.Context, config SidecarConfig) error {
	if config.Timeout < 0 || config.Jobs < 0 {
		return errors.New("the timeout and the number of jobs cannot be negative")
	}
	d, err := readDefinition(filepath.Join(config.ConfigDir, "plugin.yaml"))
	if err != nil {
		return err
	}
	s := &sidecar{
		definition: d,
		timeout:    cmp.Or(config.Timeout, DefaultTimeout),
		slots:      make(chan struct{}, cmp.Or(config.Jobs, max(4, 2*runtime.GOMAXPROCS(0)))),
	}
	// The name is fixed, so that a restart clears what a killed sidecar left.
	if s.workDir, err = filepath.Abs(filepath.Join(cmp.Or(config.WorkDir, os.TempDir()), "kedge-plugin-"+d.name())); err != nil {
		return err
	}
	if err := errors.Join(removeAll(s.workDir), os.MkdirAll(s.workDir, 0o700)); err != nil {
		return fmt.Errorf("prepare the folder for copies of repositories: %w", err)
	}
	socket := filepath.Join(config.SocketDir, d.name()+socketSuffix)
	listener, err := listen(ctx, socket)
	if err != nil {
		return fmt.Errorf("listen on %s: %w", socket, err)
	}
	slog.Info("listening", "for", "plugin", "address", socket)
	// Stopping waits for the handlers, so that their commands are killed before this program exits.
	server := grpc.NewServer(grpc.WaitForHandlers(true))
	defer server.Stop()
	pluginv1.RegisterPluginServiceServer(server, s)
	return process.ServeGRPC(ctx, listener, server)
}

// listen replaces the socket in one step, and it stays when the sidecar stops. A plugin that is restarting must not
// look absent: its sources would be rendered as something else.
func listen(ctx context.Context, socket string) (net.Listener, error) {
	if longest := 103; len(socket) > longest {
		return nil, fmt.Errorf("a socket's path may have %d bytes at most", longest)
	}
	fresh := filepath.Join(filepath.Dir(socket), "."+rand.Text()[:5])
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", fresh)
	if err != nil {
		return nil, err
	}
	if err := os.Rename(fresh, socket); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func (s *sidecar) Describe(context.Context, *pluginv1.DescribeRequest) (*pluginv1.DescribeResponse, error) {
	spec := s.definition.Spec
	return &pluginv1.DescribeResponse{
		Digest:              s.definition.digest,
		FileName:            spec.Discover.FileName,
		Glob:                spec.Discover.Find.Glob,
		FindCommand:         len(spec.Discover.Find.Command) > 0,
		ProvideGitCreds:     spec.ProvideGitCreds,
		TimeoutMilliseconds: s.timeout.Milliseconds(),
	}, nil
}

func (s *sidecar) Run(stream pluginv1.PluginService_RunServer) error {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-stream.Context().Done():
		return stream.Context().Err()
	}
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(s.workDir, "")
	if err != nil {
		return fmt.Errorf("make a folder in %s: %w", s.workDir, errors.Unwrap(err))
	}
	defer func() {
		if err := removeAll(dir); err != nil {
			slog.Warn("a copy of a repository was left behind", "error", err)
		}
	}()

	job, started := first.GetJob(), time.Now()
	output, err := s.run(stream, job, dir)
	if err == nil {
		slog.Debug("ran", "dir", job.GetDir(), "find", job.GetFind(), "took", time.Since(started))
		return stream.SendAndClose(&pluginv1.RunResponse{Output: output})
	}
	// A message must stay the same while its fault lasts, and the folder's name does not.
	message := strings.NewReplacer(filepath.Join(dir, "repo")+"/", "", filepath.Join(dir, "repo"), ".", dir, "").Replace(err.Error())
	message = strings.ToValidUTF8(redact.Text(message, secretsOf(job.GetGit())...), "?")
	if _, exited := errors.AsType[*exitError](err); exited {
		return stream.SendAndClose(&pluginv1.RunResponse{Failure: message})
	}
	slog.Warn("a job failed", "dir", job.GetDir(), "error", message)
	return status.Error(codes.Aborted, message)
}

func (s *sidecar) run(stream pluginv1.PluginService_RunServer, job *pluginv1.Job, dir string) ([]byte, error) {
	repo := filepath.Join(dir, "repo")
	if err := s.receive(stream, repo); err != nil {
		return nil, fmt.Errorf("copy the repository: %w", err)
	}
	if !filepath.IsLocal(job.GetDir()) {
		return nil, fmt.Errorf("the path %q is outside the repository", job.GetDir())
	}
	access, err := gitEnv(job.GetGit(), dir)
	if err != nil {
		return nil, fmt.Errorf("provide Git credentials: %w", err)
	}
	r := &runner{dir: filepath.Join(repo, job.GetDir()), timeout: s.timeout, maxOutput: maxOutputBytes}
	defer r.close()
	if _, err := os.Stat(r.dir); err != nil {
		return nil, fmt.Errorf("the source's folder is not in the copy; see --plugin-exclude: %w", err)
	}
	r.env = slices.Concat(os.Environ(), job.GetEnv(), access, []string{"PWD=" + r.dir})

	ctx, spec := stream.Context(), s.definition.Spec
	if find := s.definition.find().words(); job.GetFind() {
		if find == nil {
			return nil, errors.New("the plugin has no discover.find.command")
		}
		return r.run(ctx, "discover.find", find)
	}
	if job.GetAnnounce() {
		return spec.Parameters.announce(ctx, r)
	}
	if init := spec.Init.words(); init != nil {
		if _, err := r.run(ctx, "init", init); err != nil {
			return nil, err
		}
	}
	return r.run(ctx, "generate", spec.Generate.words())
}

// receive succeeds only if the client has said that the copy is complete.
func (s *sidecar) receive(stream pluginv1.PluginService_RunServer, dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for {
		req, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, entry := range req.GetEntries() {
			if err := store(root, entry, s.definition.Spec.PreserveFileMode); err != nil {
				return err
			}
		}
	}
}
