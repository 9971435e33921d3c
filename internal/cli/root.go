// Package cli is the kedge command line.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
)

// The exit codes that all commands share.
const (
	exitOK = 0
	// exitFound is an answer, not a fault: there are changes, differences or findings, or a sync has failed.
	exitFound       = 1
	exitFailed      = 2
	exitTimedOut    = 3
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
		Use:   "kedge",
		Short: "Kedge keeps Kubernetes clusters equal to what Git says",
		Long: `Kedge keeps Kubernetes clusters equal to what Git says.

The flags below may also be put in $KEDGE_OPTS or $ARGOCD_OPTS. Exit codes: 0 for success; 1 if the answer is no, as
for a difference or a failed sync; 2 for an error; 3 at --timeout; 130 if interrupted.`,
		Example: `  kedge login cd.example.com --sso
  kedge app sync web
  kedge app why web`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	addServerCommands(root)
	root.AddGroup(&cobra.Group{ID: groupOffline, Title: "Without a server:"})
	root.AddCommand(newPlanCommand(), newRenderCommand(), newHealth())
	root.AddCommand(newCheck())
	root.AddCommand(newNotifications(), newAdmin(), newMigrate())
	root.AddCommand(newInstallCommand())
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
	} else if answer, ok := errors.AsType[*command.AnswerError](err); ok {
		code = cmp.Or(answer.Code, exitFound)
	} else if errors.Is(err, command.ErrTimeout) {
		code = exitTimedOut
	}
	if err != nil && err.Error() != "" {
		fmt.Fprintln(stderr, "kedge:", terminal.Text(err.Error()))
	}
	return code
}
