// Package accounts has the commands about who the user is: signing in, contexts, accounts and permissions.
package accounts

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/client"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/contexts"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/api/sessionpb"
)

// Commands returns the package's top-level commands.
func Commands() []*cobra.Command {
	return []*cobra.Command{newLogin(), newRelogin(), newLogout(), newContext(), newAccount(), newRBAC()}
}

// credentials are the flags that login and relogin share.
type credentials struct {
	browser       client.Browser
	launch, stdin bool
}

func bindCredentials(cmd *cobra.Command) *credentials {
	f, flags := &credentials{}, cmd.Flags()
	flags.String("password", "", "the account's password; by default it is asked for")
	flags.BoolVar(&f.stdin, "password-stdin", false, "read the password from standard input")
	flags.IntVar(&f.browser.Port, "sso-port", 8085, "the `PORT` on localhost that the browser comes back to")
	flags.StringVar(&f.browser.Callback, "callback", "", "the `URL`, without a path, under which the browser reaches that port")
	flags.BoolVar(&f.launch, "sso-launch-browser", true, "open the browser, besides printing the address")
	cmd.MarkFlagsMutuallyExclusive("password", "password-stdin")
	return f
}

func (f *credentials) byPassword(c *command.Call, server *client.Client, username string) (user contexts.User, err error) {
	if username == "" {
		username, err = c.Notes.Ask(c, c.Command.InOrStdin(), "Username: ")
		if errors.Is(err, terminal.ErrNobody) {
			err = fmt.Errorf("%w: give --username, --sso or --auth-token", err)
		}
		if err != nil {
			return user, err
		}
	}
	var password string
	if f.stdin {
		var text []byte
		text, err = c.ReadText("-")
		password = strings.TrimSuffix(string(text), "\n")
	} else {
		password, err = c.Secret("password", "Password: ")
	}
	if err != nil {
		return user, err
	}
	session, err := sessionpb.NewSessionServiceClient(server).Create(c, &sessionpb.SessionCreateRequest{Username: username, Password: password})
	return contexts.User{Token: session.GetToken()}, err
}

func (f *credentials) bySSO(c *command.Call, server *client.Client) (contexts.User, error) {
	f.browser.Visit = func(address string) {
		c.Out.Line("Sign in at this address: ", address)
		if !f.launch {
			return
		}
		opener := map[string][]string{"darwin": {"open"}, "windows": {"rundll32", "url.dll,FileProtocolHandler"}}[runtime.GOOS]
		if opener == nil {
			opener = []string{"xdg-open"}
		}
		if err := exec.Command(opener[0], append(opener[1:], address)...).Start(); err != nil { //nolint:noctx // The browser outlives the command.
			c.Warn(fmt.Errorf("no browser was opened: %w", err))
		}
	}
	return server.SignInByBrowser(c, f.browser)
}

// signIn stores a context with the user that a method gives, once the server has accepted that user's token.
func signIn(c *command.Call, target contexts.Context, current bool, method func(*client.Client) (contexts.User, error)) error {
	// A damaged file should stop the user before they type a password.
	if _, err := c.Options.File().Load(); err != nil {
		return err
	}
	anonymous, err := c.For(contexts.Context{Server: target.Server})
	if err != nil {
		return err
	}
	defer anonymous.Close()
	if err := anonymous.Connect(c); err != nil {
		return err
	}
	user, err := method(anonymous)
	if err != nil {
		return err
	}
	reached, _ := anonymous.Chosen()
	signedIn, err := c.For(contexts.Context{Server: reached.Server, User: contexts.User{Token: user.Token}})
	if err != nil {
		return err
	}
	defer signedIn.Close()
	info, err := sessionpb.NewSessionServiceClient(signedIn).GetUserInfo(c, &sessionpb.GetUserInfoRequest{})
	if err == nil && !info.GetLoggedIn() {
		err = errors.New("the server does not accept the token")
	}
	if err != nil {
		return err
	}
	user.Name = cmp.Or(target.User.Name, target.Name)
	err = c.Options.File().Update(c, func(config *contexts.Config) error {
		if config.Put(contexts.Context{Name: target.Name, Server: reached.Server, User: user}); current {
			config.CurrentContext = target.Name
		}
		return nil
	})
	if err == nil {
		c.Out.Line("'", info.GetUsername(), "' logged in successfully")
		c.Out.Line("Context '", target.Name, "' updated")
	}
	return err
}

func newLogin() *cobra.Command {
	cmd := command.New("login SERVER", "Sign in to a server, and make it the current context",
		"kedge login cd.example.com --username admin",
		"kedge login cd.example.com --sso",
		`kedge login cd.example.com --auth-token "$TOKEN" --name ci`)
	given, flags := bindCredentials(cmd), cmd.Flags()
	name := flags.String("name", "", "the context's name; by default the server's address")
	username := flags.String("username", "", "a local account; by default it is asked for")
	sso := flags.Bool("sso", false, "sign in with a browser, through the identity provider")
	flags.Bool("skip-test-tls", false, "")
	flags.Lookup("skip-test-tls").Hidden = true
	cmd.MarkFlagsMutuallyExclusive("sso", "username")
	return command.Run(cmd, func(c *command.Call) error {
		server, err := client.ParseAddress(c.Args[0])
		if err != nil {
			return err
		}
		target := contexts.Context{Name: cmp.Or(*name, strings.TrimSuffix(server.Address+"/"+server.RootPath, "/")), Server: server}
		return signIn(c, target, true, func(server *client.Client) (contexts.User, error) {
			switch {
			case *sso:
				return given.bySSO(c, server)
			case c.Options.Token() != "" && !c.Changed("username", "password", "password-stdin"):
				return contexts.User{Token: c.Options.Token()}, nil
			}
			return given.byPassword(c, server, *username)
		})
	})
}

func stored(c *command.Call, name string) (contexts.Context, error) {
	config, err := c.Options.File().Load()
	if err != nil {
		return contexts.Context{}, err
	}
	return config.Resolve(cmp.Or(name, c.Options.Context()))
}

func newRelogin() *cobra.Command {
	cmd := command.New("relogin", "Sign in again, as the same user and in the same way", "kedge relogin", "kedge relogin --context staging")
	given := bindCredentials(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		target, err := stored(c, "")
		if err != nil {
			return err
		}
		claims := client.ClaimsOf(target.User.Token)
		if claims.Issuer == "" || claims.Local() && strings.Contains(strings.TrimSuffix(claims.Subject, ":login"), ":") {
			return fmt.Errorf("the context %q is signed out, or has an API key: run kedge login %s", target.Name, target.Server.Address)
		}
		return signIn(c, target, false, func(server *client.Client) (contexts.User, error) {
			if claims.Local() {
				return given.byPassword(c, server, claims.User())
			}
			return given.bySSO(c, server)
		})
	})
}

func newLogout() *cobra.Command {
	cmd := command.New("logout [CONTEXT]", "End a context's session, and forget its tokens", "kedge logout", "kedge logout cd.example.com")
	return command.Run(cmd, func(c *command.Call) error {
		target, err := stored(c, c.Arg(0))
		if err != nil {
			return err
		}
		// An API key may be in use elsewhere, so it is only forgotten.
		claims := client.ClaimsOf(target.User.Token)
		if target.User.Token != "" && !claims.Expired() && (!claims.Local() || strings.HasSuffix(claims.Subject, ":login")) {
			server, err := c.For(target)
			if err == nil {
				defer server.Close()
				err = server.Revoke(c)
			}
			if err != nil {
				c.Warn(fmt.Errorf("the server did not end the session, so a copy of the token works until it expires: %w", err))
			}
		}
		err = c.Options.File().Update(c, func(config *contexts.Config) error {
			if user := config.User(target.User.Name); user != nil {
				*user = contexts.User{Name: user.Name}
			}
			return nil
		})
		if err == nil {
			c.Out.Line("Logged out from '", target.Name, "'")
		}
		return err
	})
}
