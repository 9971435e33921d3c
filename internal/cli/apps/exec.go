package apps

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"time"

	"github.com/gorilla/websocket"
	"github.com/spf13/cobra"
	"golang.org/x/term"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/internal/resource"
)

type shellMessage struct {
	Operation string `json:"operation"`
	Data      string `json:"data,omitempty"`
	Cols      int    `json:"cols,omitempty"`
	Rows      int    `json:"rows,omitempty"`
}

func newExec() *cobra.Command {
	cmd := newCommand("exec APP [POD]", `Open a shell in a Pod of an Application

It needs exec.enabled in argocd-cm. As with ssh, the shell controls your terminal until it ends.`, "kedge app exec web", "kedge app exec web web-5d8f7-x2k9p --container proxy")
	p := &picker{key: resource.Key{Kind: "Pod"}, project: bindProject(cmd)}
	cmd.Flags().StringVar(&p.key.Namespace, "namespace", "", "the Pod's namespace")
	container := cmd.Flags().StringP("container", "c", "", "the container; by default the Pod's first")
	shell := cmd.Flags().String("shell", "", "one of the shells in exec.shells")
	return command.Run(cmd, func(c *command.Call) error {
		if !terminal.Is(c.Command.InOrStdin()) {
			return errors.New("a shell needs a terminal")
		}
		p.key.Name, p.all = c.Arg(1), true
		pods, err := p.pick(c)
		if err != nil {
			return err
		}
		if len(pods) > 1 {
			return errors.New("name one of the Pods: " + names(pods))
		}
		if *container == "" {
			if *container, err = firstContainer(c, pods[0]); err != nil {
				return err
			}
		}
		socket, err := c.Socket(c, "/terminal", url.Values{
			"appName": {pods[0].GetName()}, "appNamespace": {pods[0].GetAppNamespace()}, "projectName": {*p.project},
			"namespace": {pods[0].key.Namespace}, "pod": {pods[0].key.Name}, "container": {*container}, "shell": {*shell},
		})
		if err != nil {
			return err
		}
		defer socket.Close()
		return attach(c, socket, c.Command.InOrStdin().(*os.File))
	})
}

func firstContainer(c *command.Call, o picked) (string, error) {
	answer, err := service(c).GetResource(c, o.ApplicationResourceRequest)
	if err != nil {
		return "", err
	}
	var pod corev1.Pod
	if err := yaml.Unmarshal([]byte(answer.GetManifest()), &pod); err != nil || len(pod.Spec.Containers) == 0 {
		return "", cmp.Or(err, errors.New("the Pod has no container"))
	}
	return cmp.Or(pod.Annotations["kubectl.kubernetes.io/default-container"], pod.Spec.Containers[0].Name), nil
}

func attach(c *command.Call, socket *websocket.Conn, tty *os.File) error {
	state, err := term.MakeRaw(int(tty.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(tty.Fd()), state) }()
	ctx, cancel := context.WithCancel(c)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	go sendInput(ctx, socket, tty)
	for {
		var message shellMessage
		if err := socket.ReadJSON(&message); websocket.IsCloseError(err, websocket.CloseNormalClosure) {
			return nil
		} else if err != nil {
			return err
		}
		c.Out.Raw(message.Data)
	}
}

// sendInput is the socket's only writer. If it fails, so does the reader, which reports it.
func sendInput(ctx context.Context, socket *websocket.Conn, tty *os.File) {
	typed := make(chan string)
	go func() {
		// Reading whole characters keeps one from being split between two messages.
		keys := bufio.NewReader(tty)
		for key, _, err := keys.ReadRune(); err == nil; key, _, err = keys.ReadRune() {
			typed <- string(key)
		}
	}()
	// Windows has no signal for a change of size.
	look := time.NewTicker(250 * time.Millisecond)
	defer look.Stop()
	var err error
	for size := (shellMessage{Operation: "resize"}); err == nil; {
		if cols, rows, _ := term.GetSize(int(tty.Fd())); cols > 0 && (cols != size.Cols || rows != size.Rows) {
			size.Cols, size.Rows = cols, rows
			err = socket.WriteJSON(size)
			continue
		}
		select {
		case key := <-typed:
			err = socket.WriteJSON(shellMessage{Operation: "stdin", Data: key})
		case <-look.C:
		case <-ctx.Done():
			return
		}
	}
}
