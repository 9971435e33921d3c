package session

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Declaration is what argocd-cm says of an account.
type Declaration struct {
	Name         string
	Capabilities []string
	Disabled     bool
}

// newName has no dot, which would split a key, and no colon, which a role has.
var newName = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,31}$`)

// Validate finds what cannot be written.
func (d Declaration) Validate(isNew bool) error {
	unknown := func(capability string) bool { return capability != CanLogin && capability != CanAPIKey }
	switch {
	case isNew && !newName.MatchString(d.Name):
		return status.Errorf(codes.InvalidArgument, "%.64q cannot name an account: use up to 32 letters, digits, hyphens and underscores", d.Name)
	case len(d.Capabilities) == 0 || slices.ContainsFunc(d.Capabilities, unknown):
		return status.Errorf(codes.InvalidArgument, "an account's capabilities are %s, %s or both", CanLogin, CanAPIKey)
	case d.Name == Admin && !slices.Contains(d.Capabilities, CanLogin):
		return status.Errorf(codes.InvalidArgument, "%s always has %s: disable it instead", Admin, CanLogin)
	}
	return nil
}

// Write puts it into the data of argocd-cm.
func (d Declaration) Write(cm map[string]string) {
	Undeclare(cm, d.Name)
	cm["accounts."+d.Name] = strings.Join(slices.Compact(slices.Sorted(slices.Values(d.Capabilities))), ", ")
	key := "accounts." + d.Name + ".enabled"
	if d.Name == Admin {
		key = "admin.enabled"
	}
	if delete(cm, key); d.Disabled {
		cm[key] = "false"
	}
}

// Undeclare takes an account out of the data of argocd-cm.
func Undeclare(cm map[string]string, name string) {
	delete(cm, "accounts."+name)
	delete(cm, "accounts."+name+".enabled")
}

// FindDeclared gives NotFound for a name that the data of argocd-cm lacks.
func FindDeclared(cm map[string]string, name string) error {
	_, err := readAccounts(cm, nil).find(name)
	return err
}

// Forget removes an account's password and keys. It leaves the time, so that the sessions of an earlier account of
// that name are no good for a later one.
func (a *Authenticator) Forget(ctx context.Context, name string) error {
	return a.editSecret(ctx, func(_ *accounts, data map[string][]byte) error {
		account := Account{Name: name}
		if account.readSecret(data); len(account.hash) > 0 {
			account.endTokens(data, a.now())
		}
		delete(data, secretKey(name, "password"))
		delete(data, secretKey(name, "tokens"))
		return nil
	})
}
