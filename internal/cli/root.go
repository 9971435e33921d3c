// Package cli is the kedge command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// The exit codes that all commands share.
const (
	exitOK = 0
	// exitFound is an answer, not a fault: there are changes, differences or findings.
	exitFound       = 1
	exitFailed      = 2
	exitInterrupted = 130
)

// exitError ends the program with a code. Its cause, if it has one, is printed.
type exitError struct {
	code  int
	cause error
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit code %d", e.code)
	}
	return e.cause.Error()
}

func (e *exitError) Unwrap() error { return e.cause }

// exit is what a command returns when its output has said all.
func exit(code int) error {
	if code == exitOK {
		return nil
	}
	return &exitError{code: code}
}

// groupOffline heads, in --help, the commands that need no server.
const groupOffline = "offline"

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "kedge",
		Short:         "Kedge keeps Kubernetes clusters equal to what Git says",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddGroup(&cobra.Group{ID: groupOffline, Title: "Without a server:"})
	root.AddCommand(newPlanCommand(), newRenderCommand())
	root.AddCommand(newCheck())
	root.AddCommand(newNotifications())
	return root
}

// Main runs a command line, and returns its exit code. The program must have called render.ServeIfWorker.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends a command that hangs.
	context.AfterFunc(ctx, stop)
	return run(ctx, args, os.Stdin, os.Stdout, os.Stderr)
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return exitOK
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	code := exitFailed
	if chosen, ok := errors.AsType[*exitError](err); ok {
		code, err = chosen.code, chosen.cause
	}
	if err != nil {
		fmt.Fprintln(stderr, "kedge:", err)
	}
	return code
}

// isTerminal reports whether a person watches the stream.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// colorMode is the flag --color.
type colorMode string

func (c *colorMode) bind(cmd *cobra.Command) {
	*c = "auto"
	cmd.Flags().Var(c, "color", "auto, always or never; auto honours NO_COLOR")
}

func (c *colorMode) Set(text string) error {
	if text != "auto" && text != "always" && text != "never" {
		return errors.New("use auto, always or never")
	}
	*c = colorMode(text)
	return nil
}

func (c *colorMode) String() string { return string(*c) }

func (*colorMode) Type() string { return "when" }

func (c *colorMode) on(out io.Writer) bool {
	return *c == "always" || *c != "never" && isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
