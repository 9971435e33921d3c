// Package command is what the commands that call the API have in common: arguments, output, questions and files.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/client"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
)

// AnswerError is no fault: the command worked, and its answer is no. It may have no text, if the output has said all.
type AnswerError struct {
	Text string
	// Code, unless it is 0, takes the place of the usual exit code.
	Code int
}

func (e *AnswerError) Error() string { return e.Text }

// No makes an AnswerError.
func No(format string, args ...any) error { return &AnswerError{Text: fmt.Sprintf(format, args...)} }

// ErrTimeout is the cause of a context that --timeout has ended.
var ErrTimeout = errors.New("timed out")

// Call is one run of a command. It is its context, and the connection for the generated clients.
type Call struct {
	context.Context
	*client.Client
	Command *cobra.Command
	Args    []string
	// Out takes results, and Notes takes questions, warnings and progress that a script would not want in them.
	Out, Notes *terminal.Printer
}

// With returns the same call under another context.
func (c *Call) With(ctx context.Context) *Call {
	other := *c
	other.Context = ctx
	return &other
}

// Arg is "" for an argument that was left out.
func (c *Call) Arg(i int) string {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return ""
}

// Changed reports whether any of the flags was given.
func (c *Call) Changed(names ...string) bool {
	for _, name := range names {
		if c.Command.Flags().Changed(name) {
			return true
		}
	}
	return false
}

// Group makes a command that only has others. Names after the first are aliases.
func Group(names, short string, commands ...*cobra.Command) *cobra.Command {
	words := strings.Fields(names)
	cmd := &cobra.Command{
		Use: words[0], Aliases: words[1:], Short: short, SuggestionsMinimumDistance: 2,
		// Otherwise a mistyped command would print help, and succeed.
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("%s has no command %q; did you mean %s?", cmd.CommandPath(), args[0], strings.Join(near, " or "))
			}
			return fmt.Errorf("%s has no command %q; see %[1]s --help", cmd.CommandPath(), args[0])
		},
	}
	cmd.AddCommand(commands...)
	return cmd
}

// New makes a command. Its use line gives the number of arguments, with [OPTIONAL] and MANY..., and their completion.
// The summary's first line is for lists of commands.
func New(use, summary string, examples ...string) *cobra.Command {
	short, _, _ := strings.Cut(summary, "\n")
	params := strings.Fields(use)[1:]
	return &cobra.Command{
		Use: use, Short: short, Long: summary, Example: "  " + strings.Join(examples, "\n  "),
		ValidArgsFunction: completer(params),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < len(params) && !strings.HasPrefix(params[len(args)], "[") {
				return fmt.Errorf("%s is missing; usage: %s", strings.TrimSuffix(params[len(args)], "..."), cmd.UseLine())
			}
			if len(args) > len(params) && !strings.Contains(use, "...") {
				return fmt.Errorf("the argument %q is one too many; usage: %s", args[len(params)], cmd.UseLine())
			}
			for i, arg := range args {
				// A script's unset variable must not stand for "all", or for "the current one". The core API group has no name.
				if param := params[min(i, len(params)-1)]; arg == "" && param != "GROUP" && param != "OBJECT" && param != "NAMESPACE" {
					return fmt.Errorf("%s is empty", strings.Trim(param, "[]."))
				}
			}
			return nil
		},
	}
}

// Run gives a command its work.
func Run(cmd *cobra.Command, work func(*Call) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := newCall(cmd, args)
		if err != nil {
			return err
		}
		defer c.Close()
		err = work(c)
		if lost := c.Out.Err(); lost != nil {
			return fmt.Errorf("write the output: %w", lost)
		}
		return err
	}
	return cmd
}

func newCall(cmd *cobra.Command, args []string) (*Call, error) {
	options, err := client.ReadOptions(cmd.Root().PersistentFlags())
	if err != nil {
		return nil, err
	}
	var color ColorMode
	if flag := cmd.Flags().Lookup("color"); flag != nil {
		color = ColorMode(flag.Value.String())
	}
	c := &Call{
		Context: cmd.Context(), Command: cmd, Args: args,
		Out: terminal.NewPrinter(cmd.OutOrStdout(), color.On(cmd.OutOrStdout())), Notes: terminal.NewPrinter(cmd.ErrOrStderr(), color.On(cmd.ErrOrStderr())),
	}
	c.Client = &client.Client{Options: options, Warn: func(err error) { c.Notes.Line("kedge: warning: ", err) }}
	return c, nil
}

// ColorMode is the flag --color.
type ColorMode string

func (c *ColorMode) Bind(cmd *cobra.Command) {
	*c = "auto"
	cmd.Flags().Var(c, "color", "auto, always or never; auto honours NO_COLOR")
}

func (c *ColorMode) Set(text string) error {
	if text != "auto" && text != "always" && text != "never" {
		return errors.New("use auto, always or never")
	}
	*c = ColorMode(text)
	return nil
}

func (c *ColorMode) String() string { return string(*c) }

func (*ColorMode) Type() string { return "when" }

func (c *ColorMode) On(out any) bool {
	return *c == "always" || *c != "never" && terminal.Capable(out) && os.Getenv("NO_COLOR") == ""
}

// Asks adds --yes to a command that calls Confirm.
func Asks(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolP("yes", "y", false, "do not ask first")
	return cmd
}

// Confirm asks whether to do something, such as "delete project shop". Only a yes gives nil.
func (c *Call) Confirm(format string, args ...any) error {
	if yes, _ := c.Command.Flags().GetBool("yes"); yes || c.Options.Unprompted() && !c.Changed("yes") {
		return nil
	}
	act := fmt.Sprintf(format, args...)
	answer, err := c.Notes.Ask(c, c.Command.InOrStdin(), strings.ToUpper(act[:1])+act[1:]+"? [y/N] ")
	switch answer = strings.ToLower(answer); {
	case errors.Is(err, terminal.ErrNobody):
		return fmt.Errorf("%w: add --yes to %s", err, act)
	case err == nil && answer != "y" && answer != "yes":
		return No("cancelled: the answer was not yes")
	}
	return err
}

// Secret gives the value of a flag or, if that is empty, asks for it.
func (c *Call) Secret(flag, question string) (string, error) {
	if value, _ := c.Command.Flags().GetString(flag); value != "" {
		return value, nil
	}
	value, err := c.Notes.AskSecret(c, c.Command.InOrStdin(), question)
	if errors.Is(err, terminal.ErrNobody) {
		err = fmt.Errorf("%w: give --%s", err, flag)
	}
	return value, err
}
