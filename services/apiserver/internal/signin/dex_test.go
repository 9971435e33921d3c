package signin_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"google.golang.org/grpc/codes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/internal/sandbox/browser"
	"github.com/kedge-cd/kedge/internal/sandbox/entra"
	"github.com/kedge-cd/kedge/internal/trust"
	"github.com/kedge-cd/kedge/pkg/api/clusterpb"
	"github.com/kedge-cd/kedge/services/apiserver"
)

func (u *user) projects() (names []string) {
	var list struct {
		Items []struct{ Metadata struct{ Name string } }
	}
	if page := u.get("/api/v1/projects"); page.Status != http.StatusOK || json.Unmarshal([]byte(page.Body), &list) != nil {
		u.w.t.Fatalf("%d %s", page.Status, page.Body)
	}
	for _, item := range list.Items {
		names = append(names, item.Metadata.Name)
	}
	return names
}

// cliLogin does what Argo CD's CLI does (API-09), and stops where its own listener would take the code.
func cliLogin(t *testing.T, trust *tls.Config, issuer, clientID, login string, scopes ...string) (idToken string, refresh func() string) {
	t.Helper()
	b := browser.New(trust)
	b.StopAt = "http://localhost:8085/auth/callback"
	ctx := oidc.ClientContext(t.Context(), b.Client)
	client := oauth2.Config{ClientID: clientID, Endpoint: must(oidc.NewProvider(ctx, issuer)).Endpoint(), RedirectURL: b.StopAt, Scopes: scopes}
	verifier := oauth2.GenerateVerifier()
	page := must(b.SignIn(ctx, client.AuthCodeURL("state", oauth2.S256ChallengeOption(verifier)), login, sandbox.UserPassword))
	token := must(client.Exchange(ctx, must(url.Parse(page.Header.Get("Location"))).Query().Get("code"), oauth2.VerifierOption(verifier)))
	return token.Extra("id_token").(string), func() string {
		return must(client.TokenSource(ctx, &oauth2.Token{RefreshToken: token.RefreshToken}).Token()).Extra("id_token").(string)
	}
}

// API-07, API-08, API-09, API-18.
func TestTwoGroupsSeeDifferentProjectsThroughDex(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.project("platform", `{}`)
	w.project("shop", `{"roles": [{"name": "dev", "groups": ["shop-team"]}]}`)
	w.configure("url", w.URL(), "dex.config", sandbox.DexUsers())
	w.runDex()
	w.awaitDex("/auth/local")

	operator := w.signIn(nil, sandbox.Operator.Email(), sandbox.UserPassword)
	operator.is(sandbox.Operator.Email(), "platform-team")
	if seen := operator.projects(); len(seen) > 0 {
		t.Errorf("with no policy, a user sees %v", seen)
	}
	w.policy("g, platform-team, role:platform", "p, role:platform, projects, get, platform, allow", "p, developer, clusters, get, *, allow")
	developer := w.signIn(nil, sandbox.Developer.Email(), sandbox.UserPassword)
	if seen := operator.projects(); !slices.Equal(seen, []string{"platform"}) {
		t.Errorf("the operator sees %v", seen)
	}
	if seen := developer.projects(); !slices.Equal(seen, []string{"shop"}) {
		t.Errorf("the developer sees %v", seen)
	}
	if !developer.can("clusters/get/x") || operator.can("clusters/get/x") {
		t.Error("a line for the connector's user id does not apply to that user alone")
	}
	w.signIn(nil, sandbox.Developer.Email(), "wrong").is("")

	t.Run("a CLI", func(t *testing.T) {
		settings := must(clusterpb.NewSettingsServiceClient(w.Client(t, "")).Get(t.Context(), &clusterpb.SettingsQuery{}))
		if len(settings.GetDexConfig().GetConnectors()) != 1 || settings.GetOidcConfig() != nil {
			t.Fatalf("got %v", settings)
		}
		token, refresh := cliLogin(t, nil, settings.GetUrl()+"/api/dex", "argo-cd-cli", sandbox.Developer.Email(), "openid", "groups", "federated:id", "offline_access")
		wantToken(t, w.Server, "the first token", token, codes.OK)
		wantToken(t, w.Server, "a refreshed token", refresh(), codes.OK)
	})
	t.Run("a logout holds on another replica", func(t *testing.T) {
		token, other := developer.token(), w.replica()
		wantToken(t, other, "before", token, codes.OK)
		developer.get("/auth/logout")
		developer.is("")
		wantToken(t, w.Server, "after", token, codes.Unauthenticated)
		api.Eventually(t, "the other replica refuses the token", func() bool { return accepts(t, other, token) == codes.Unauthenticated })
		operator.is(sandbox.Operator.Email(), "platform-team")
	})
	t.Run("a large body", func(t *testing.T) {
		if code, body := w.Client(t, "").HTTP(http.MethodPost, "/api/dex/token", strings.Repeat("a", 2<<20+1)); code != http.StatusRequestEntityTooLarge {
			t.Errorf("got %d %.100s", code, body)
		}
	})
	t.Run("a change reloads Dex, with groups from LDAP", func(t *testing.T) {
		directory := must(sandbox.StartLDAP(t.Context(), t.TempDir()))
		defer directory.Close()
		w.setSecret("directory", "bindPW", sandbox.LDAPReaderPassword)
		w.configure("dex.config", directory.DexConfig("$directory:bindPW"))
		w.awaitDex("/auth/directory")
		for person, project := range map[sandbox.User]string{sandbox.Operator: "platform", sandbox.Developer: "shop"} {
			u := w.signIn(nil, person.Email(), sandbox.UserPassword)
			u.is(person.Email(), person.Group)
			if seen := u.projects(); !slices.Equal(seen, []string{project}) {
				t.Errorf("%s sees %v", person.Name, seen)
			}
		}
		w.signIn(nil, sandbox.Operator.Email(), "wrong").is("")

		w.setSecret("directory", "bindPW", "marker-wrong-bind-password")
		api.Eventually(t, "Dex has the Secret's new value, and its failure is not shown", func() bool {
			page, err := browser.New(nil).SignIn(t.Context(), w.URL()+"/auth/login", sandbox.Operator.Email(), sandbox.UserPassword)
			return err == nil && page.Status == http.StatusInternalServerError && page.Body == "the sign-in failed in Dex: see the API server's log\n"
		})
	})
}

func TestDexOverTLSAndUnderARootPath(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(c *apiserver.Config) {
		c.Plaintext, c.Insecure, c.RootPath = false, true, "/cd"
		secrets := cluster.Client.CoreV1().Secrets(c.Namespace)
		must(trust.Maintain(t.Context(), cluster.Client, c.Namespace))
		for name, data := range must(secrets.Get(t.Context(), trust.SecretName, metav1.GetOptions{})).Data {
			must(0, os.WriteFile(filepath.Join(c.InternalDir, name), data, 0o600))
		}
	})
	w.configure("url", w.site()+"/", "dex.config", sandbox.DexUsers())
	w.runDex()
	w.awaitDex("/cd/api/dex/auth/local")
	w.signIn(nil, sandbox.Operator.Email(), sandbox.UserPassword).is(sandbox.Operator.Email(), "platform-team")
	if page := must(browser.New(nil).Open(t.Context(), "http://"+w.config.DexServer+"/cd/api/dex/keys")); page.Status != http.StatusBadRequest {
		t.Errorf("Dex answers plain HTTP with %d", page.Status)
	}
}

// API-06. Here the real Dex of one installation is the oidc.config of another. It lets a refresh token be used once.
func TestRefreshAndUserInfoWithARealProvider(t *testing.T) {
	t.Parallel()
	provider, w := newWorld(t), newWorld(t)
	provider.configure("url", provider.URL(), "dex.config", sandbox.DexUsers()+fmt.Sprintf(`
expiry: {idTokens: 5s, refreshTokens: {reuseInterval: 1ns}}
staticClients: [{id: other, name: Other, secret: other-secret, redirectURIs: ['%s/auth/callback']}]`, w.URL()))
	provider.runDex()
	provider.awaitDex("/auth/local")
	w.setSecret("argocd-secret", "oidc.clientSecret", "other-secret\n")
	w.configure("url", w.URL(), "oidc.config", fmt.Sprintf(`
issuer: %s/api/dex
clientID: other
clientSecret: $oidc.clientSecret
requestedScopes: [openid, email, groups, offline_access]
enableUserInfoGroups: true
userInfoPath: /userinfo`, provider.URL()))
	other := w.replica()

	u := w.signIn(nil, sandbox.Developer.Email(), sandbox.UserPassword)
	u.is(sandbox.Developer.Email(), "shop-team")
	for range 2 {
		old := u.token()
		api.Eventually(t, "the token expires, and without its cookie is not refreshed", func() bool { return accepts(t, w.Server, old) == codes.Unauthenticated })
		var requests sync.WaitGroup
		for _, server := range []*api.Server{w.Server, other, w.Server, other} {
			requests.Go(func() {
				if page := must(u.Open(t.Context(), server.URL()+"/api/v1/session/userinfo")); !strings.Contains(page.Body, "shop-team") {
					t.Errorf("got %s", page.Body)
				}
			})
		}
		requests.Wait()
		if u.token() == old {
			t.Fatal("the browser has no new token")
		}
	}
}

// API-10, by both of Dex's connectors that reach Entra.
func TestEntraThroughDex(t *testing.T) {
	tenant, w := entra.Start(t), newWorld(t)
	many := groupIDs(250)
	tenant.Change(func(s *entra.State) { s.Users[member] = &entra.User{Groups: many, Roles: []string{"Kedge.Reader"}} })
	ca := filepath.Join(t.TempDir(), "ca.pem")
	must(0, os.WriteFile(ca, []byte(tenant.RootCA()), 0o600))
	t.Setenv("SSL_CERT_FILE", ca)
	t.Setenv("ENTRA_CLIENT_ID", entra.ClientID)
	w.setSecret("argocd-secret", "dex.entra.clientSecret", entra.ClientSecret)
	w.configure("url", w.URL(), "dex.config", fmt.Sprintf(`connectors:
- type: microsoft
  id: microsoft
  name: Entra
  config: {clientID: $ENTRA_CLIENT_ID, clientSecret: $dex.entra.clientSecret, tenant: %s, groupNameFormat: id, apiURL: '%s', graphURL: '%[2]s'}`, entra.TenantID, tenant.URL))
	w.runDex()
	await := func(scope string) {
		api.Eventually(t, "Dex asks Entra for "+scope, func() bool {
			page, err := browser.New(trusting(tenant)).Open(t.Context(), w.URL()+"/auth/login")
			return err == nil && strings.HasPrefix(page.URL.String(), tenant.URL) && strings.Contains(page.URL.Query().Get("scope"), scope) && w.dexHasKey()
		})
	}
	await("user.read")
	w.signIn(trusting(tenant), member, "").is(member, many...)

	w.configure("dex.config", fmt.Sprintf(`connectors:
- type: oidc
  id: entra
  name: Entra
  config:
    {issuer: '%s', clientID: %s, clientSecret: $dex.entra.clientSecret, insecureSkipEmailVerified: true,
     insecureEnableGroups: true, overrideClaimMapping: true, claimMapping: {groups: roles}}`, tenant.Issuer(), entra.ClientID))
	await("openid")
	before := w.signIn(trusting(tenant), member, "")
	tenant.Change(func(s *entra.State) { s.Users[member].Roles = []string{"Kedge.Reader", "Kedge.Admin"} })
	before.is(member, "Kedge.Reader")
	w.signIn(trusting(tenant), member, "").is(member, "Kedge.Reader", "Kedge.Admin")
}
