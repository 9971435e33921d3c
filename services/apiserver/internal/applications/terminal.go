package applications

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/gorilla/websocket"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/port"
)

const (
	terminalsOff  = "terminals are off: set exec.enabled in argocd-cm"
	defaultShells = "bash,sh,powershell,cmd"
	// maxInput is the limit of one message, such as a paste.
	maxInput = 1 << 20
	// pingPeriod keeps proxies from closing a terminal that is idle.
	pingPeriod   = 5 * time.Second
	writeTimeout = 30 * time.Second
)

// upgrader leaves the origin to terminalPod, and the refusal to Terminal.
var upgrader = websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }, Error: func(http.ResponseWriter, *http.Request, int, error) {}}

// Terminal serves /terminal: a shell in a container of an Application, over a WebSocket (API-41).
func (s *Service) Terminal(guard *access.Guard, p *port.Port) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !terminalsOn(s.backend.Settings()) {
			http.Error(w, terminalsOff, http.StatusNotFound)
			return
		}
		var t *terminal
		err := guard.Serve(port.Incoming(r), "/terminal", func(ctx context.Context) error {
			pod, err := s.terminalPod(ctx, r, p)
			if err != nil {
				return err
			}
			socket, err := upgrader.Upgrade(w, r, nil)
			if err != nil {
				return invalid("%v", err)
			}
			// The audit log has its line only when the terminal ends.
			s.record(ctx, pod.app, "TerminalOpened", "opened a terminal in "+pod.key.String())
			t = &terminal{socket: socket, input: make(chan []byte), sizes: make(chan remotecommand.TerminalSize, 1)}
			ctx, stop := s.whileInProject(ctx, pod.app)
			defer stop()
			ctx, end := context.WithCancelCause(ctx)
			defer end(nil)
			go s.endWhenOff(ctx, end)
			return outcome(ctx, t.run(ctx, pod, r.URL.Query().Get("container"), s.shells(r.URL.Query().Get("shell"))))
		})
		if t != nil {
			t.close(err)
		} else {
			port.WriteError(w, err)
		}
	})
}

func terminalsOn(snapshot *settings.Snapshot) bool {
	return flag(snapshot.Values(), "exec.enabled", false)
}

func (s *Service) endWhenOff(ctx context.Context, end context.CancelCauseFunc) {
	for snapshot := s.backend.Settings(); terminalsOn(snapshot); snapshot = s.backend.Settings() {
		select {
		case <-ctx.Done():
			return
		case <-snapshot.Replaced():
		}
	}
	end(status.Error(codes.FailedPrecondition, terminalsOff))
}

func (s *Service) terminalPod(ctx context.Context, r *http.Request, p *port.Port) (*member, error) {
	// A browser sends the user's cookie with another site's WebSocket too, which is as good as a write.
	write := r.Clone(ctx)
	write.Method = http.MethodPost
	if err := p.CheckOrigin(write); err != nil {
		return nil, err
	}
	query := r.URL.Query()
	for _, name := range []string{"appName", "namespace", "pod", "container"} {
		if query.Get(name) == "" {
			return nil, invalid("the parameter %s is missing", name)
		}
	}
	app, err := s.find(ctx, ref{name: query.Get("appName"), namespace: query.Get("appNamespace"), project: query.Get("projectName")}, rbac.Get)
	if err == nil {
		err = access.Check(ctx, s.object(app))
	}
	if err != nil {
		return nil, err
	}
	pod, err := s.member(ctx, app, resource.Key{Kind: podKind.Kind, Namespace: query.Get("namespace"), Name: query.Get("pod")}, "")
	if err != nil {
		return nil, err
	}
	if pod.orphan {
		return nil, invalid("%s is an orphan, and no part of application %s", pod.key, app.Name)
	}
	return pod, nil
}

// shells are tried in turn. The caller may choose only among those of the settings.
func (s *Service) shells(chosen string) []string {
	shells := resource.SplitList(cmp.Or(strings.TrimSpace(s.backend.Settings().Value("exec.shells")), defaultShells))
	if slices.Contains(shells, chosen) {
		return []string{chosen}
	}
	return shells
}

// terminalMessage goes both ways. Its operation is stdin, resize or stdout.
type terminalMessage struct {
	Operation string `json:"operation"`
	Data      string `json:"data"`
	Rows      uint16 `json:"rows"`
	Cols      uint16 `json:"cols"`
}

type terminal struct {
	socket *websocket.Conn
	input  chan []byte
	// sizes holds the newest, and size is that for a shell that starts later.
	sizes chan remotecommand.TerminalSize
	size  atomic.Pointer[remotecommand.TerminalSize]

	writing sync.Mutex
	// partial is the start of a character whose rest is to come.
	partial []byte
}

// errHungUp is the user's way to end a terminal.
var errHungUp = errors.New("the client has closed the terminal")

func (t *terminal) run(ctx context.Context, pod *member, container string, shells []string) (err error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	go func() { t.listen(ctx); end(errHungUp) }()
	go t.ping(ctx)
	for _, shell := range shells {
		attempt := &shellAttempt{terminal: t}
		err = attempt.run(ctx, pod, &corev1.PodExecOptions{Container: container, Command: []string{shell}, Stdin: true, Stdout: true, TTY: true})
		var exit interface{ ExitStatus() int }
		switch used := attempt.used.Load(); {
		case errors.Is(context.Cause(ctx), errHungUp), used && errors.As(err, &exit):
			return nil
		// A shell that was typed into did exist.
		case err == nil, used, ctx.Err() != nil:
			return err
		}
	}
	return err
}

func (t *terminal) listen(ctx context.Context) {
	t.socket.SetReadLimit(maxInput)
	for {
		var message terminalMessage
		if t.socket.ReadJSON(&message) != nil {
			return
		}
		switch message.Operation {
		case "stdin":
			select {
			case t.input <- []byte(message.Data):
			case <-ctx.Done():
				return
			}
		case "resize":
			size := remotecommand.TerminalSize{Width: message.Cols, Height: message.Rows}
			t.size.Store(&size)
			select {
			case <-t.sizes:
			default:
			}
			t.sizes <- size
		}
	}
}

func (t *terminal) ping(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingPeriod):
			// A dead connection ends listen too.
			_ = t.socket.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout))
		}
	}
}

// Write sends whole characters only, since JSON cannot carry part of one.
func (t *terminal) Write(p []byte) (int, error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	data := slices.Concat(t.partial, p)
	whole := len(data)
	for i := whole - 1; i >= max(whole-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(data[i]) {
			if !utf8.FullRune(data[i:]) {
				whole = i
			}
			break
		}
	}
	t.partial = data[whole:]
	return len(p), errors.Join(t.socket.SetWriteDeadline(time.Now().Add(writeTimeout)), t.socket.WriteJSON(terminalMessage{Operation: "stdout", Data: string(data[:whole])}))
}

// close tells the user why, as far as the connection allows.
func (t *terminal) close(cause error) {
	if cause != nil {
		_, _ = io.WriteString(t, "\r\n"+status.Convert(cause).Message()+"\r\n")
	}
	_ = t.socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""), time.Now().Add(time.Second))
	_ = t.socket.Close()
}

// shellAttempt is one shell's side of a terminal. Once it has ended, it takes no more input from the next.
type shellAttempt struct {
	*terminal
	ended  <-chan struct{}
	unread []byte
	sized  bool
	used   atomic.Bool
}

func (a *shellAttempt) run(ctx context.Context, pod *member, options *corev1.PodExecOptions) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a.ended = ctx.Done()
	address := pod.connection.kube.CoreV1().RESTClient().Post().Namespace(pod.key.Namespace).Resource("pods").Name(pod.key.Name).
		SubResource("exec").VersionedParams(options, scheme.ParameterCodec).URL()
	// Clusters before 1.30 speak only SPDY, and some proxies only WebSocket.
	modern, err := remotecommand.NewWebSocketExecutor(pod.connection.config, http.MethodGet, address.String())
	if err != nil {
		return err
	}
	old, err := remotecommand.NewSPDYExecutor(pod.connection.config, http.MethodPost, address)
	if err != nil {
		return err
	}
	executor, err := remotecommand.NewFallbackExecutor(modern, old, httpstream.IsUpgradeFailure)
	if err != nil {
		return err
	}
	return executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: a, Stdout: a.terminal, Tty: true, TerminalSizeQueue: a})
}

func (a *shellAttempt) Read(p []byte) (int, error) {
	for len(a.unread) == 0 {
		select {
		case a.unread = <-a.input:
			a.used.Store(true)
		case <-a.ended:
			return 0, io.EOF
		}
	}
	n := copy(p, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

// Next implements remotecommand.TerminalSizeQueue.
func (a *shellAttempt) Next() *remotecommand.TerminalSize {
	if size := a.size.Load(); size != nil && !a.sized {
		a.sized = true
		return size
	}
	select {
	case size := <-a.sizes:
		a.sized = true
		return &size
	case <-a.ended:
		return nil
	}
}
