package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/kedge-cd/kedge/internal/cli/contexts"
)

// localIssuer signs the tokens of local accounts and of projects.
const localIssuer = "argocd"

// Claims are read from a token without checking it. They are for showing, and for knowing when to refresh.
type Claims struct {
	jwt.RegisteredClaims
	Email string `json:"email"`
	Name  string `json:"name"`
}

// ClaimsOf gives no claims for a token that is no JWT.
func ClaimsOf(token string) Claims {
	var claims Claims
	if _, _, err := jwt.NewParser().ParseUnverified(token, &claims); err != nil {
		return Claims{}
	}
	return claims
}

// Local reports whether the API server issued the token.
func (c Claims) Local() bool { return c.Issuer == localIssuer }

// User names the token's owner.
func (c Claims) User() string {
	if c.Local() {
		return strings.TrimSuffix(strings.TrimSuffix(c.Subject, ":login"), ":apiKey")
	}
	return cmp.Or(c.Email, c.Name, c.Subject)
}

// Expired is false for a token that never expires.
func (c Claims) Expired() bool { return c.ExpiresAt != nil && !time.Now().Before(c.ExpiresAt.Time) }

// due is true in a token's last minute, or in the second half of a shorter life.
func (c Claims) due() bool {
	if c.ExpiresAt == nil {
		return false
	}
	margin := time.Minute
	if c.IssuedAt != nil {
		margin = min(margin, c.ExpiresAt.Sub(c.IssuedAt.Time)/2)
	}
	return time.Until(c.ExpiresAt.Time) <= margin
}

// Token connects, and gives the token to send, which is refreshed first if it is due.
func (c *Client) Token(ctx context.Context) (string, error) {
	if err := c.Connect(ctx); err != nil {
		return "", err
	}
	user := &c.chosen.User
	if user.RefreshToken == "" || !ClaimsOf(user.Token).due() {
		return user.Token, nil
	}
	// A provider may take a refresh token only once. So it is used under the lock, and its successor is stored even
	// if the command is interrupted meanwhile.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	err := c.Options.File().Update(ctx, func(config *contexts.Config) (err error) {
		stored := c.stored(config)
		if stored == nil || stored.RefreshToken == "" {
			return errors.New("another command has signed this context out")
		}
		if ClaimsOf(stored.Token).due() {
			if *stored, err = c.refresh(ctx, *stored); err != nil {
				return err
			}
		}
		*user = *stored
		return nil
	})
	if err != nil && ClaimsOf(user.Token).Expired() {
		return "", fmt.Errorf("the sign-in has expired, and cannot be refreshed: %w; run kedge relogin", err)
	}
	return user.Token, nil
}

// stored is this client's user in a newer reading of the file, or nil if the context has gone or names another server.
func (c *Client) stored(config *contexts.Config) *contexts.User {
	now, err := config.Resolve(c.chosen.Name)
	if err != nil || now.Server.Address != c.chosen.Server.Address || now.User.Name != c.chosen.User.Name {
		return nil
	}
	return config.User(now.User.Name)
}

// renew takes the token that the server gives near a session's end.
func (c *Client) renew(ctx context.Context, token string) {
	user := &c.chosen.User
	old := user.Token
	if user.Token = token; user.Name == "" {
		return
	}
	err := c.Options.File().Update(ctx, func(config *contexts.Config) error {
		if stored := c.stored(config); stored != nil && stored.Token == old {
			stored.Token = token
		}
		return nil
	})
	if err != nil {
		c.Warn(fmt.Errorf("the renewed session was not stored: %w", err))
	}
}
