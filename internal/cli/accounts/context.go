package accounts

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/contexts"
)

type contextRow struct {
	Name    string `json:"name"`
	Server  string `json:"server"`
	Current bool   `json:"current"`
}

var contextListing = command.Listing[contextRow]{
	Header: command.Header("CURRENT NAME SERVER"),
	Row:    func(r contextRow) []any { return []any{map[bool]string{true: "*"}[r.Current], r.Name, r.Server} },
	Name:   func(r contextRow) string { return r.Name },
}

func newContext() *cobra.Command {
	cmd := command.New("context [CONTEXT]", "List the contexts, switch to one, or delete one",
		"kedge context", "kedge context staging", "kedge context staging --delete")
	cmd.Aliases = []string{"ctx"}
	remove := cmd.Flags().Bool("delete", false, "delete the context, with its tokens")
	output := command.Output(cmd, "wide", "name")
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		config, err := c.Options.File().Load()
		switch {
		case err != nil:
			return err
		case *remove && len(c.Args) == 0:
			return errors.New("name the context to delete")
		case *remove:
			return deleteContext(c, config, c.Args[0])
		case len(c.Args) > 0:
			return switchContext(c, c.Args[0])
		}
		return contextListing.Print(c, output, command.Map(config.Contexts, func(r contexts.Reference) contextRow {
			return contextRow{Name: r.Name, Server: r.Server, Current: r.Name == config.CurrentContext}
		}))
	})
}

func deleteContext(c *command.Call, seen *contexts.Config, name string) error {
	if err := seen.Remove(name); err != nil {
		return err
	}
	if err := c.Confirm("delete the context %s", name); err != nil {
		return err
	}
	err := c.Options.File().Update(c, func(config *contexts.Config) error { return config.Remove(name) })
	if err == nil {
		c.Out.Line("Context '", name, "' deleted")
	}
	return err
}

func switchContext(c *command.Call, name string) error {
	err := c.Options.File().Update(c, func(config *contexts.Config) error {
		config.CurrentContext = name
		_, err := config.Resolve(name)
		return err
	})
	if err == nil {
		c.Out.Line("Switched to context '", name, "'")
	}
	return err
}
