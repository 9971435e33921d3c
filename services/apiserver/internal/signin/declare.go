package signin

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/session"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
)

const declaredIn = "argocd-cm"

// Declarations is kedge.v1's LocalAccountService.
type Declarations struct {
	kedgepb.UnimplementedLocalAccountServiceServer
	Auth   *session.Authenticator
	Editor *settings.Editor
}

// mayDeclare keeps one who looks after some accounts from making one that the policy takes for a group.
func mayDeclare(ctx context.Context, name string, locksOut bool) error {
	for _, object := range []string{"*", name} {
		if err := access.Check(ctx, object); err != nil {
			return err
		}
	}
	if locksOut && access.CallerOf(ctx).IsAccount(name) {
		return status.Error(codes.FailedPrecondition, "you are signed in as this account: sign in as another to disable or delete it")
	}
	return nil
}

func (d *Declarations) CreateAccount(ctx context.Context, request *kedgepb.CreateAccountRequest) (*kedgepb.CreateAccountResponse, error) {
	account := session.Declaration{Name: request.GetName(), Capabilities: request.GetCapabilities(), Disabled: request.GetDisabled()}
	if err := mayDeclare(ctx, account.Name, false); err != nil {
		return nil, err
	}
	if err := account.Validate(true); err != nil {
		return nil, err
	}
	return &kedgepb.CreateAccountResponse{}, d.Editor.EditConfigMap(ctx, declaredIn, func(cm map[string]string) error {
		if session.FindDeclared(cm, account.Name) == nil {
			return status.Errorf(codes.AlreadyExists, "the account %s exists already", account.Name)
		}
		account.Write(cm)
		// One that was deleted by editing argocd-cm has left its password behind.
		return d.Auth.Forget(ctx, account.Name)
	})
}

func (d *Declarations) UpdateAccount(ctx context.Context, request *kedgepb.UpdateAccountRequest) (*kedgepb.UpdateAccountResponse, error) {
	account := session.Declaration{Name: request.GetName(), Capabilities: request.GetCapabilities(), Disabled: request.GetDisabled()}
	if err := mayDeclare(ctx, account.Name, account.Disabled); err != nil {
		return nil, err
	}
	if err := account.Validate(false); err != nil {
		return nil, err
	}
	return &kedgepb.UpdateAccountResponse{}, d.Editor.EditConfigMap(ctx, declaredIn, func(cm map[string]string) error {
		err := session.FindDeclared(cm, account.Name)
		account.Write(cm)
		return err
	})
}

func (d *Declarations) DeleteAccount(ctx context.Context, request *kedgepb.DeleteAccountRequest) (*kedgepb.DeleteAccountResponse, error) {
	name := request.GetName()
	if err := mayDeclare(ctx, name, true); err != nil {
		return nil, err
	}
	if name == session.Admin {
		return nil, status.Errorf(codes.InvalidArgument, "%s always exists: disable it instead", name)
	}
	err := d.Editor.EditConfigMap(ctx, declaredIn, func(cm map[string]string) error {
		err := session.FindDeclared(cm, name)
		session.Undeclare(cm, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &kedgepb.DeleteAccountResponse{}, d.Auth.Forget(ctx, name)
}
