package accounts

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/bcrypt"

	"github.com/kedge-cd/kedge/internal/cli/client"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/contexts"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/api/accountpb"
	"github.com/kedge-cd/kedge/pkg/api/sessionpb"
)

func newAccount() *cobra.Command {
	return command.Group("account", "Manage local accounts and their tokens",
		newList(), newGet(), newCreate(), newSet(), newDelete(), newUserInfo(),
		newCanI(), newUpdatePassword(), newGenerateToken(), newDeleteToken(), newSessionToken(), newBcrypt())
}

func service(c *command.Call) accountpb.AccountServiceClient {
	return accountpb.NewAccountServiceClient(c)
}

var listing = command.Listing[*accountpb.Account]{
	Header: command.Header("NAME ENABLED CAPABILITIES"),
	Row: func(a *accountpb.Account) []any {
		return []any{a.GetName(), a.GetEnabled(), strings.Join(a.GetCapabilities(), ", ")}
	},
	Name: (*accountpb.Account).GetName,
}

func userInfo(c *command.Call) (*sessionpb.GetUserInfoResponse, error) {
	return sessionpb.NewSessionServiceClient(c).GetUserInfo(c, &sessionpb.GetUserInfoRequest{})
}

// bindAccount adds --account, and returns what finds the account that is meant.
func bindAccount(cmd *cobra.Command) func(*command.Call) (string, error) {
	name := cmd.Flags().StringP("account", "a", "", "the account; by default your own")
	return func(c *command.Call) (string, error) {
		if c.Changed("account") && *name == "" {
			return "", errors.New("--account is empty")
		}
		if *name != "" {
			return *name, nil
		}
		info, err := userInfo(c)
		if err == nil && !info.GetLoggedIn() {
			err = errors.New("you are not signed in: run kedge login")
		}
		return info.GetUsername(), err
	}
}

func newList() *cobra.Command {
	cmd := command.New("list", "List the local accounts", "kedge account list")
	output := command.Output(cmd, "wide", "name")
	return command.Run(cmd, func(c *command.Call) error {
		list, err := service(c).ListAccounts(c, &accountpb.ListAccountRequest{})
		if err != nil {
			return err
		}
		return listing.Print(c, output, list.GetItems())
	})
}

func newGet() *cobra.Command {
	cmd := command.New("get", "Show an account and its API keys", "kedge account get --account ci")
	meant, output := bindAccount(cmd), command.Output(cmd, "wide", "name")
	return command.Run(cmd, func(c *command.Call) error {
		name, err := meant(c)
		if err != nil {
			return err
		}
		account, err := service(c).GetAccount(c, &accountpb.GetAccountRequest{Name: name})
		if err != nil {
			return err
		}
		if output.Value != "wide" {
			return listing.PrintOne(c, output, account)
		}
		c.Out.Field(20, "Name:", account.GetName())
		c.Out.Field(20, "Enabled:", account.GetEnabled())
		c.Out.Field(20, "Capabilities:", strings.Join(account.GetCapabilities(), ", "))
		c.Out.Printf("\nTokens:\n")
		if len(account.GetTokens()) == 0 {
			c.Out.Line("NONE")
			return nil
		}
		table := terminal.NewTable("ID", "ISSUED AT", "EXPIRING AT")
		for _, token := range account.GetTokens() {
			table.Row(token.GetId(), command.Timestamp(token.GetIssuedAt()), command.Timestamp(token.GetExpiresAt()))
		}
		c.Out.Table(table)
		return nil
	})
}

func newUserInfo() *cobra.Command {
	cmd := command.New("get-user-info", "Show whom the server takes you for", "kedge account whoami")
	cmd.Aliases = []string{"whoami"}
	output := command.Output(cmd, "wide")
	return command.Run(cmd, func(c *command.Call) error {
		info, err := userInfo(c)
		if err != nil {
			return err
		}
		if output.IsData() {
			return c.Out.Data(output.Value, info)
		}
		if c.Out.Line("Logged In: ", info.GetLoggedIn()); info.GetLoggedIn() {
			c.Out.Line("Username: ", info.GetUsername())
			c.Out.Line("Issuer: ", info.GetIss())
			c.Out.Line("Groups: ", strings.Join(info.GetGroups(), ","))
		}
		return nil
	})
}

func newCanI() *cobra.Command {
	cmd := command.New("can-i ACTION RESOURCE OBJECT", "Print yes or no for a request of yours\n\nIt exits with 0 for both. kedge rbac can says why.",
		"kedge account can-i sync applications shop/web")
	return command.Run(cmd, func(c *command.Call) error {
		answer, err := service(c).CanI(c, &accountpb.CanIRequest{Action: c.Args[0], Resource: c.Args[1], Subresource: c.Args[2]})
		if err == nil {
			c.Out.Line(answer.GetValue())
		}
		return err
	})
}

func newUpdatePassword() *cobra.Command {
	cmd := command.New("update-password", "Change an account's password", "kedge account update-password", "kedge account update-password --account ci")
	meant := bindAccount(cmd)
	cmd.Flags().String("current-password", "", "your own password; by default it is asked for")
	cmd.Flags().String("new-password", "", "the new password; by default it is asked for")
	return command.Run(cmd, func(c *command.Call) error {
		name, err := meant(c)
		if err != nil {
			return err
		}
		chosen, err := c.Chosen()
		if err != nil {
			return err
		}
		claims, request := client.ClaimsOf(chosen.User.Token), &accountpb.UpdatePasswordRequest{Name: name}
		if claims.Local() {
			if request.CurrentPassword, err = c.Secret("current-password", "Password of "+claims.User()+": "); err != nil {
				return err
			}
		}
		if request.NewPassword, err = newPassword(c, name); err != nil {
			return err
		}
		if _, err := service(c).UpdatePassword(c, request); err != nil {
			return err
		}
		c.Out.Line("Password updated")
		if chosen.User.Name == "" || !claims.Local() || claims.User() != name {
			return nil
		}
		// The change has ended the user's own session.
		return signIn(c, chosen, false, func(server *client.Client) (contexts.User, error) {
			session, err := sessionpb.NewSessionServiceClient(server).Create(c, &sessionpb.SessionCreateRequest{Username: name, Password: request.GetNewPassword()})
			return contexts.User{Token: session.GetToken()}, err
		})
	})
}

func newPassword(c *command.Call, account string) (string, error) {
	password, err := c.Secret("new-password", "New password of "+account+": ")
	if err != nil {
		return "", err
	}
	again, err := c.Secret("new-password", "The same again: ")
	if err == nil && again != password {
		err = errors.New("the two passwords differ")
	}
	return password, err
}

func newGenerateToken() *cobra.Command {
	cmd := command.New("generate-token", "Make an API key, and print it", "kedge account generate-token --account ci --expires-in 90d")
	meant := bindAccount(cmd)
	expires := cmd.Flags().StringP("expires-in", "e", "0s", "its life, such as 12h or 90d; 0s is for ever")
	id := cmd.Flags().String("id", "", "its id; by default a random one")
	return command.Run(cmd, func(c *command.Call) error {
		seconds, err := command.Lifetime(*expires)
		if err != nil {
			return err
		}
		name, err := meant(c)
		if err != nil {
			return err
		}
		made, err := service(c).CreateToken(c, &accountpb.CreateTokenRequest{Name: name, ExpiresIn: seconds, Id: *id})
		if err == nil {
			c.Out.Line(made.GetToken())
		}
		return err
	})
}

func newDeleteToken() *cobra.Command {
	cmd := command.New("delete-token ID", "Delete an API key", "kedge account delete-token --account ci pipeline")
	meant := bindAccount(cmd)
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		name, err := meant(c)
		if err == nil {
			err = c.Confirm("delete the API key %s of %s", c.Args[0], name)
		}
		if err == nil {
			_, err = service(c).DeleteToken(c, &accountpb.DeleteTokenRequest{Name: name, Id: c.Args[0]})
		}
		return err
	})
}

func newSessionToken() *cobra.Command {
	cmd := command.New("session-token", "Print your token, refreshed if it is due", "kedge account session-token")
	output := command.Output(cmd, "")
	return command.Run(cmd, func(c *command.Call) error {
		token, err := c.Token(c)
		if err != nil {
			return err
		}
		claims := client.ClaimsOf(token)
		if token == "" || claims.Expired() {
			return errors.New("there is no session, or it has expired: run kedge login")
		}
		if !output.IsData() {
			c.Out.Line(token)
			return nil
		}
		chosen, _ := c.Chosen()
		info := map[string]any{
			"type": map[bool]string{true: "local", false: "sso"}[claims.Local()], "issuer": claims.Issuer, "username": claims.User(),
			"token": token, "has_refresh_token": chosen.User.RefreshToken != "",
		}
		if claims.IssuedAt != nil {
			info["issued_at"] = claims.IssuedAt.Format(time.RFC3339)
		}
		if claims.ExpiresAt != nil {
			info["expires_at"] = claims.ExpiresAt.Format(time.RFC3339)
		}
		return c.Out.Data(output.Value, info)
	})
}

func newBcrypt() *cobra.Command {
	cmd := command.New("bcrypt", "Print a password's hash, as argocd-secret holds it", "kedge account bcrypt")
	cmd.Flags().String("password", "", "the password; by default it is asked for")
	return command.Run(cmd, func(c *command.Call) error {
		password, err := c.Secret("password", "Password: ")
		if err != nil {
			return err
		}
		hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
		if err == nil {
			c.Out.Line(string(hash))
		}
		return err
	})
}
