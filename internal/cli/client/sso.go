package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/kedge-cd/kedge/internal/cli/contexts"
	"github.com/kedge-cd/kedge/pkg/api/clusterpb"
	"github.com/kedge-cd/kedge/pkg/api/convert"
)

const (
	// The client and the path that the API server gives Dex.
	dexClient = "argo-cd-cli"
	dexPath   = "/api/dex"

	callbackPath    = "/auth/callback"
	browserTimeout  = 15 * time.Minute
	providerTimeout = 20 * time.Second
)

// issuer is the identity provider of a server (API-09).
type issuer struct {
	*oidc.Provider
	address string
	http    *http.Client
	config  oauth2.Config
	options []oauth2.AuthCodeOption
}

func (c *Client) issuer(ctx context.Context) (*issuer, error) {
	settings, err := clusterpb.NewSettingsServiceClient(c.conn).Get(c.outgoing(ctx, ""), &clusterpb.SettingsQuery{})
	if err != nil {
		return nil, c.explain(err)
	}
	i := &issuer{http: &http.Client{Transport: c.http.Transport, Timeout: providerTimeout}}
	i.config.Scopes = []string{oidc.ScopeOpenID, "profile", "email", "groups"}
	switch given := settings.GetOidcConfig(); {
	case given.GetIssuer() != "":
		i.address, i.config.ClientID = given.GetIssuer(), cmp.Or(given.GetCliClientID(), given.GetClientID())
		if len(given.GetScopes()) > 0 {
			i.config.Scopes = given.GetScopes()
		}
		if err := i.askForClaims(given); err != nil {
			return nil, err
		}
	case len(settings.GetDexConfig().GetConnectors()) > 0:
		i.address, i.config.ClientID = strings.TrimSuffix(settings.GetUrl(), "/")+dexPath, dexClient
		// Dex is behind the same proxy as the API, which may want the user's headers.
		i.http.Transport = withHeaders{c.http.Transport, c.headers}
		i.http.CheckRedirect = c.http.CheckRedirect
	default:
		return nil, errors.New("the server has no single sign-on: argocd-cm needs url, and oidc.config or dex.config")
	}
	if i.Provider, err = oidc.NewProvider(oidc.ClientContext(ctx, i.http), i.address); err != nil {
		return nil, fmt.Errorf("ask the identity provider: %w", err)
	}
	i.config.Endpoint = i.Endpoint()
	// A public client has no secret. To try both styles would spend a code on the wrong one.
	i.config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	var offers struct {
		Scopes []string `json:"scopes_supported"`
	}
	if i.Claims(&offers) == nil && slices.Contains(offers.Scopes, oidc.ScopeOfflineAccess) && !slices.Contains(i.config.Scopes, oidc.ScopeOfflineAccess) {
		i.config.Scopes = append(i.config.Scopes, oidc.ScopeOfflineAccess)
	}
	return i, nil
}

func (i *issuer) askForClaims(given *clusterpb.OIDCConfig) (err error) {
	if len(given.GetIdTokenClaims()) == 0 {
		return nil
	}
	claims := map[string]json.RawMessage{}
	for name, claim := range given.GetIdTokenClaims() {
		if claims[name], err = convert.MarshalJSON(claim); err != nil {
			return err
		}
	}
	text, err := json.Marshal(map[string]any{"id_token": claims})
	i.options = append(i.options, oauth2.SetAuthURLParam("claims", string(text)))
	return err
}

type withHeaders struct {
	next    http.RoundTripper
	headers http.Header
}

func (w withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, w.headers)
	return w.next.RoundTrip(request)
}

func (i *issuer) identity(ctx context.Context, token *oauth2.Token) (string, *oidc.IDToken, error) {
	raw, _ := token.Extra("id_token").(string)
	if raw == "" {
		return "", nil, errors.New("the identity provider gave no ID token")
	}
	verified, err := i.Verifier(&oidc.Config{ClientID: i.config.ClientID}).Verify(ctx, raw)
	return raw, verified, err
}

func (c *Client) refresh(ctx context.Context, user contexts.User) (contexts.User, error) {
	i, err := c.issuer(ctx)
	if err != nil {
		return user, err
	}
	// Google's tokens name their issuer without its scheme.
	if old := ClaimsOf(user.Token).Issuer; old != i.address && "https://"+old != i.address {
		return user, errors.New("the server has another identity provider now")
	}
	ctx = oidc.ClientContext(ctx, i.http)
	token, err := i.config.TokenSource(ctx, &oauth2.Token{RefreshToken: user.RefreshToken}).Token()
	if err != nil {
		return user, err
	}
	user.RefreshToken = token.RefreshToken
	user.Token, _, err = i.identity(ctx, token)
	return user, err
}

// Browser says how a user's browser takes part in a sign-in.
type Browser struct {
	// Port is where the browser comes back to, on localhost.
	Port int
	// Callback, if set, is the scheme, host and port under which the browser reaches that.
	Callback string
	// Visit is given the address at which the user signs in.
	Visit func(address string)
}

// SignInByBrowser runs the code flow with PKCE, and returns an ID token and perhaps a refresh token.
func (c *Client) SignInByBrowser(ctx context.Context, browser Browser) (user contexts.User, err error) {
	if err := c.Connect(ctx); err != nil {
		return user, err
	}
	i, err := c.issuer(ctx)
	if err != nil {
		return user, err
	}
	if u, err := url.Parse(i.config.Endpoint.AuthURL); err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return user, errors.New("the identity provider's sign-in page is no http or https address")
	}
	local := net.JoinHostPort("localhost", strconv.Itoa(browser.Port))
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", local)
	if err != nil {
		return user, fmt.Errorf("wait for the browser: %w; free the port, or give another that the provider knows with --sso-port", err)
	}
	i.config.RedirectURL = strings.TrimSuffix(cmp.Or(browser.Callback, "http://"+local), "/") + callbackPath
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	browser.Visit(i.config.AuthCodeURL(state, append(i.options, oauth2.AccessTypeOffline, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier))...))

	code, err := awaitCode(ctx, listener, state)
	if err != nil {
		return user, err
	}
	ctx = oidc.ClientContext(ctx, i.http)
	token, err := i.config.Exchange(ctx, code, oauth2.VerifierOption(verifier))
	if err != nil {
		return user, fmt.Errorf("the identity provider refused the code: %w", err)
	}
	raw, verified, err := i.identity(ctx, token)
	if err == nil && verified.Nonce != nonce {
		err = errors.New("the ID token belongs to another sign-in")
	}
	return contexts.User{Token: raw, RefreshToken: token.RefreshToken}, err
}

// awaitCode ignores a request without the state, since any page that the user has open can send one.
func awaitCode(ctx context.Context, listener net.Listener, state string) (string, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: providerTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if r.URL.Path != callbackPath || query.Get("state") != state {
			http.Error(w, "This is not the sign-in that kedge waits for.", http.StatusBadRequest)
			return
		}
		const page = "You can close this page, and go back to kedge.\n"
		w.Header().Set("Content-Length", strconv.Itoa(len(page)))
		fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- query:
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(browserTimeout):
		return "", fmt.Errorf("the browser did not come back within %s", browserTimeout)
	case answer := <-answers:
		if answer.Get("code") == "" {
			return "", fmt.Errorf("the identity provider refused the sign-in: %s %s", answer.Get("error"), answer.Get("error_description"))
		}
		return answer.Get("code"), nil
	}
}
