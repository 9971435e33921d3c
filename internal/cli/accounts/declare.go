package accounts

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/pkg/api/accountpb"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
)

func bindDeclaration(cmd *cobra.Command) (capabilities *[]string, enabled *bool) {
	return cmd.Flags().StringSlice("capabilities", []string{"login"}, "login, apiKey or both"), cmd.Flags().Bool("enabled", true, "whether it may be used")
}

func report(c *command.Call, outcome string, err error) error {
	if err == nil {
		c.Out.Line("account '", c.Args[0], "' ", outcome)
	}
	return err
}

func newCreate() *cobra.Command {
	cmd := command.New("create NAME", "Add a local account, with no password and no token", "kedge account create ci --capabilities apiKey")
	capabilities, enabled := bindDeclaration(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		_, err := kedgepb.NewLocalAccountServiceClient(c).CreateAccount(c, &kedgepb.CreateAccountRequest{Name: c.Args[0], Capabilities: *capabilities, Disabled: !*enabled})
		return report(c, "created", err)
	})
}

func newSet() *cobra.Command {
	cmd := command.New("set NAME", "Change a local account's capabilities, or turn it on or off", "kedge account set ci --enabled=false")
	capabilities, enabled := bindDeclaration(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		if !c.Changed("capabilities", "enabled") {
			return errors.New("no flag says what to set")
		}
		account, err := service(c).GetAccount(c, &accountpb.GetAccountRequest{Name: c.Args[0]})
		if err != nil {
			return err
		}
		request := &kedgepb.UpdateAccountRequest{Name: account.GetName(), Capabilities: account.GetCapabilities(), Disabled: !account.GetEnabled()}
		if c.Changed("capabilities") {
			request.Capabilities = *capabilities
		}
		if c.Changed("enabled") {
			request.Disabled = !*enabled
		}
		_, err = kedgepb.NewLocalAccountServiceClient(c).UpdateAccount(c, request)
		return report(c, "updated", err)
	})
}

func newDelete() *cobra.Command {
	cmd := command.New("delete NAME", "Delete a local account, with its password and its tokens", "kedge account delete ci")
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		if err := c.Confirm("delete account %s, with its password and its tokens", c.Args[0]); err != nil {
			return err
		}
		_, err := kedgepb.NewLocalAccountServiceClient(c).DeleteAccount(c, &kedgepb.DeleteAccountRequest{Name: c.Args[0]})
		return report(c, "deleted", err)
	})
}
