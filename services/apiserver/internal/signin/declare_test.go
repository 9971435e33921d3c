package signin_test

import (
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/kedge-cd/kedge/pkg/api/accountpb"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
)

func TestAccountsAreDeclaredThroughTheAPI(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	admin := must(login(t, w.Server, "admin", w.firstPassword()))
	client := kedgepb.NewLocalAccountServiceClient(w.Client(t, admin))
	create := func(as kedgepb.LocalAccountServiceClient, name string, capabilities ...string) error {
		_, err := as.CreateAccount(ctx, &kedgepb.CreateAccountRequest{Name: name, Capabilities: capabilities})
		return err
	}
	update := func(name string, disabled bool) error {
		_, err := client.UpdateAccount(ctx, &kedgepb.UpdateAccountRequest{Name: name, Capabilities: []string{"login", "apiKey"}, Disabled: disabled})
		return err
	}
	remove := func(name string) error {
		_, err := client.DeleteAccount(ctx, &kedgepb.DeleteAccountRequest{Name: name})
		return err
	}
	use := func(token string) error {
		_, err := w.accounts(token).GetAccount(ctx, &accountpb.GetAccountRequest{Name: "dev"})
		return err
	}

	must(0, create(client, "dev", "login"))
	wantCode(t, "a name that is taken", create(client, "dev", "login"), codes.AlreadyExists)
	wantCode(t, "a role's name", create(client, "role:admin", "login"), codes.InvalidArgument)
	wantCode(t, "an unknown capability", create(client, "other", "root"), codes.InvalidArgument)
	wantCode(t, "an edit of no account", update("nobody", false), codes.NotFound)
	wantCode(t, "disabling oneself", update("admin", true), codes.FailedPrecondition)

	must(w.accounts(admin).UpdatePassword(ctx, &accountpb.UpdatePasswordRequest{Name: "dev", CurrentPassword: w.firstPassword(), NewPassword: "first-password"}))
	must(0, update("dev", false))
	tokens := []string{must(login(t, w.Server, "dev", "first-password")), must(w.accounts(admin).CreateToken(ctx, &accountpb.CreateTokenRequest{Name: "dev"})).GetToken()}
	expect := func(when string, want codes.Code) {
		for _, token := range tokens {
			wantCode(t, when, use(token), want)
		}
	}
	must(0, update("dev", true))
	expect("disabled", codes.Unauthenticated)
	must(0, update("dev", false))
	expect("enabled again", codes.OK)
	must(0, remove("dev"))
	wantCode(t, "deleting twice", remove("dev"), codes.NotFound)
	must(0, create(client, "dev", "login", "apiKey"))
	expect("a later account of that name", codes.Unauthenticated)
	_, err := login(t, w.Server, "dev", "first-password")
	wantCode(t, "the earlier password", err, codes.Unauthenticated)

	keeper := kedgepb.NewLocalAccountServiceClient(w.User(t, "keeper", "p, keeper, accounts, update, team-*, allow"))
	wantCode(t, "rights to some names", create(keeper, "team-admins", "login"), codes.PermissionDenied)
}
