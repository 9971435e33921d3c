package session

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"regexp"
	"sync"
	"time"

	"golang.org/x/crypto/bcrypt"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/kube"
)

const (
	// failuresSecret holds each account's failed logins, for all replicas.
	failuresSecret = "kedge-login-failures"

	maxFailures         = 5
	lockFor             = 300 * time.Second
	maxConcurrentLogins = 50
	maxUsernameLength   = 32
	maxPasswordLength   = 72
	// refusalTakes hides whether the account exists, is locked, or has another password.
	refusalTakes = 500 * time.Millisecond
)

// ErrInvalidLogin is the one answer to an unknown name, a wrong password and a locked account.
var ErrInvalidLogin = status.Error(codes.Unauthenticated, "Invalid username or password")

// Login returns a session token for a local account.
func (a *Authenticator) Login(ctx context.Context, name, password string) (string, error) {
	all, err := a.checkPassword(ctx, name, password)
	if err != nil {
		return "", err
	}
	return all.sign(a.newClaims(name+":"+CanLogin, "", Duration(a.options.Settings()), all.byName[name].changed))
}

// CheckPassword fails unless the account could log in with the password. A failure counts towards its lockout.
func (a *Authenticator) CheckPassword(ctx context.Context, name, password string) error {
	_, err := a.checkPassword(ctx, name, password)
	return err
}

func (a *Authenticator) checkPassword(ctx context.Context, name, password string) (*accounts, error) {
	if len(name) > maxUsernameLength {
		return nil, status.Errorf(codes.InvalidArgument, "Username is too long (%d bytes max)", maxUsernameLength)
	}
	select {
	case a.logins <- struct{}{}:
		defer func() { <-a.logins }()
	default:
		return nil, status.Errorf(codes.ResourceExhausted, "more than %d logins are in progress: try again", maxConcurrentLogins)
	}
	refuseAt := time.Now().Add(refusalTakes)
	// A caller who hangs up is still counted.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()

	all, err := a.fresh(ctx)
	if err != nil {
		return nil, err
	}
	account, matched := all.byName[name], false
	if len(account.hash) > 0 {
		if matched, err = a.attempt(ctx, account, password); err != nil {
			return nil, err
		}
	}
	if !matched {
		time.Sleep(time.Until(refuseAt))
		return nil, ErrInvalidLogin
	}
	if err := account.usable(CanLogin); err != nil {
		return nil, status.Error(codes.Unauthenticated, err.Error())
	}
	return all, nil
}

// failures is one account's run of failed logins.
type failures struct {
	Count int       `json:"count"`
	Last  time.Time `json:"last"`
	// Password is a digest of the hash that was guessed at, so that a new password starts afresh.
	Password string `json:"password"`
}

func (f failures) current(account Account, now time.Time) failures {
	if password := digest(string(account.hash)); f.Password != password || now.Sub(f.Last) > lockFor {
		return failures{Password: password}
	}
	return f
}

// gate lets one attempt at an account through at a time, so that parallel guesses cannot outrun the count.
type gate struct {
	sync.Mutex
	// unsaved stands in for the Secret while it cannot be written.
	unsaved failures
}

func (a *Authenticator) attempt(ctx context.Context, account Account, password string) (bool, error) {
	stored, _ := a.gates.LoadOrStore(account.Name, &gate{})
	g := stored.(*gate)
	g.Lock()
	defer g.Unlock()

	read := func(data map[string][]byte) failures {
		var f failures
		_ = json.Unmarshal(data[account.Name], &f)
		f = f.current(account, a.now())
		if unsaved := g.unsaved.current(account, a.now()); unsaved.Count > f.Count {
			return unsaved
		}
		return f
	}
	secret, err := a.secrets.Get(ctx, failuresSecret, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return false, unavailable("read the failed logins", err)
	}
	run := read(secret.Data)
	if run.Count >= maxFailures {
		slog.Warn("a login is refused, because the account is locked", "account", account.Name, "until", run.Last.Add(lockFor))
		return false, nil
	}
	matched := len(password) <= maxPasswordLength && bcrypt.CompareHashAndPassword(account.hash, []byte(password)) == nil
	if matched && run.Count == 0 {
		return true, nil
	}
	_, err = kube.EditSecret(ctx, a.secrets, metav1.ObjectMeta{Name: failuresSecret}, func(data map[string][]byte) (err error) {
		if matched {
			delete(data, account.Name)
			return nil
		}
		next := read(data)
		next.Count, next.Last = next.Count+1, a.now()
		data[account.Name], err = json.Marshal(next)
		return err
	})
	if g.unsaved = (failures{}); err != nil {
		slog.Error("could not record a login for the other replicas", "account", account.Name, "error", err)
		if !matched {
			g.unsaved = failures{Count: run.Count + 1, Last: a.now(), Password: run.Password}
		}
	}
	return matched, nil
}

// PasswordPattern is the regular expression that a new password must match.
func (a *Authenticator) PasswordPattern() string {
	return cmp.Or(clean(a.options.Settings().Value("passwordPattern")), `^.{8,32}$`)
}

// SetPassword gives an account a new password, which ends its sessions and API keys.
func (a *Authenticator) SetPassword(ctx context.Context, name, password string) error {
	pattern, err := regexp.Compile(a.PasswordPattern())
	switch {
	case err != nil:
		return status.Errorf(codes.FailedPrecondition, "passwordPattern in argocd-cm: %v", err)
	case password == "" || len(password) > maxPasswordLength:
		return status.Errorf(codes.InvalidArgument, "a password has 1 to %d bytes", maxPasswordLength)
	case !pattern.MatchString(password):
		return status.Errorf(codes.InvalidArgument, "new password does not match the following expression: %s", pattern)
	}
	return a.editSecret(ctx, func(all *accounts, data map[string][]byte) error {
		account, err := all.find(name)
		if err != nil {
			return err
		}
		return account.setPassword(data, password, a.now())
	})
}

func (a Account) setPassword(data map[string][]byte, password string, now time.Time) error {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	a.endTokens(data, now)
	data[secretKey(a.Name, "password")] = hash
	return err
}

func (a Account) endTokens(data map[string][]byte, now time.Time) {
	// Tokens are dated in whole seconds, so only the next second ends all that exist. New ones are dated no earlier.
	if len(a.hash) > 0 || len(a.Keys) > 0 || !a.changed.IsZero() {
		now = later(now, a.changed).Add(time.Second)
	}
	data[secretKey(a.Name, "passwordMtime")] = []byte(now.UTC().Format(time.RFC3339))
}
