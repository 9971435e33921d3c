package e2e

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/internal/sandbox/browser"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
)

func testSignIn(admin *cli) {
	c, address, password := admin.stranger(), admin.APIServer.Address, admin.firstPassword()
	c.fails("app list", "no server is chosen: run kedge login")
	c.fails("login "+address+" --username=admin --password="+password, "does not speak TLS.*--plaintext")
	c.fails("login "+address+" --plaintext", "no terminal.*--username")
	c.fails("login "+address+" --plaintext --auth-token=nonsense", "does not accept the token|Unauthenticated")
	c.onTerminal("login "+address+" --plaintext").answer("Username: ", "admin\n").answer("Password: ", password+"\n").ends(0, "'admin' logged in successfully")
	if info, err := os.Stat(c.configPath()); err != nil || info.Mode().Perm() != 0o600 || !strings.Contains(c.config(), "version: 1\n") {
		c.t.Errorf("the configuration is %v, %v:\n%s", info, err, c.config())
	}
	c.run("account whoami", "Username: admin")

	// A session near its end is renewed by the server, and the new token is stored.
	claims := api.Session("admin")
	claims.ExpiresAt = jwt.NewNumericDate(time.Now().Add(4 * time.Minute))
	ending := c.API().Sign(c.t, claims)
	c.run("login "+c.URL()+" --name=second --grpc-web --auth-token="+ending, "Context 'second' updated")
	c.run("proj list", "default")
	if renewed := c.run("account session-token"); renewed == ending || !strings.Contains(c.config(), renewed) {
		c.t.Error("the renewed token was not stored")
	}
	c.run("context", `(?m)^\*\s+second\s+`+address)
	c.run("__complete context s", `^second\n:4`)
	c.fails("context third", `no context "third"`)
	c.run("context "+address, "Switched")

	session := c.run("account session-token")
	c.run("relogin --password="+password, "logged in successfully")
	c.run("logout", "Logged out", "!warning")
	c.fails("app list", "Unauthenticated")
	c.run("--argocd-context second app list")
	c.run("app list --auth-token=" + session)
	session = c.run("account session-token --context=second")
	c.run("logout second", "!warning")
	c.fails("app list --auth-token="+session, "Unauthenticated")
	c.fails("context second --delete", "add --yes")
	c.run("context second --delete --yes", "deleted")

	const damaged = "contexts: [{name: a, server"
	c.write(".config/kedge/config", damaged)
	c.fails("login "+c.URL()+" --username=admin --password="+password, "is left as it is")
	if c.config() != damaged {
		c.t.Errorf("the damaged file became:\n%s", c.config())
	}
}

// proxy is an ingress with TLS. It wants a header, and notes the content type of the last call.
func (c *cli) proxy(http2 bool, prefix string, contentType *atomic.Value) *httptest.Server {
	target, err := url.Parse(c.URL())
	c.Must(err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.FlushInterval = -1
	transport := &http.Transport{Protocols: &http.Protocols{}}
	transport.Protocols.SetHTTP1(!http2)
	transport.Protocols.SetUnencryptedHTTP2(http2)
	forward.Transport = transport
	server := httptest.NewUnstartedServer(http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Gate") != "open" {
			http.Error(w, "who are you?", http.StatusForbidden)
			return
		}
		contentType.Store(r.Header.Get("Content-Type"))
		forward.ServeHTTP(w, r)
	})))
	server.EnableHTTP2 = http2
	server.StartTLS()
	c.t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	c.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	return server
}

func testConnections(admin *cli) {
	token := admin.API().Admin(admin.t).Token
	c := admin.stranger("ARGOCD_AUTH_TOKEN=" + token)
	var contentType atomic.Value
	used := func(want string) {
		c.t.Helper()
		if got := contentType.Load(); got != want {
			c.t.Errorf("the call had the type %v, want %s", got, want)
		}
	}
	modern := c.with("ARGOCD_SERVER=" + c.proxy(true, "", &contentType).Listener.Addr().String())
	modern.fails("proj list", "x509.*--server-crt")
	modern.fails("proj list --insecure", "HTTP 403")
	modern.run("--server-crt ca.pem -H X-Gate:open proj list", "default")
	used("application/grpc")
	modern.with(`ARGOCD_OPTS=--insecure --grpc-web --loglevel debug --header "X-Gate: open"`).run("version", `kedge-api-server: v3\.5`)
	used("application/grpc-web+proto")
	modern.with("KEDGE_SERVER="+c.URL()).run("proj list", "default")
	modern.with("KEDGE_OPTS=--bogus").fails("proj list", `\$KEDGE_OPTS: unknown flag`)
	modern.fails("proj list --core", "no --core mode")

	old := c.proxy(false, "", &contentType).Listener.Addr().String()
	c.run("login "+old+" --server-crt=ca.pem -H X-Gate:open", "logged in")
	c.with("ARGOCD_AUTH_TOKEN=").fails("app get absent -H X-Gate:open", `permission denied \(PermissionDenied\)`)
	used("application/grpc-web+proto")
	// The stored token is for the proxy's address, and goes to no other.
	c.with("ARGOCD_AUTH_TOKEN=").fails("app list --server="+c.URL(), "Unauthenticated")

	nested := c.proxy(false, "/cd", &contentType)
	c.fails("proj list --insecure -H X-Gate:open --server="+nested.URL, "--grpc-web-root-path")
	c.run("proj list --insecure -H X-Gate:open --grpc-web-root-path=/cd --server="+nested.URL, "default")

	// A wait outlasts a proxy that cuts its stream.
	c.CreateApp("cut", c.Repo("cut", Files{"a.yaml": configMap("cut", "1")}), ".")
	waiting := c.start("app wait cut --insecure -H X-Gate:open --server=" + nested.URL + "/cd")
	waiting.shows(`ConfigMap @NS@/cut  OutOfSync`)
	nested.CloseClientConnections()
	admin.run("app sync cut --async", "started")
	waiting.ends(0, `Sync Status:\s+Synced`)

	closed, err := port.Reserve()
	c.Must(err)
	defer closed.Release()
	c.fails("proj list --http-retry-max=1 --server="+closed.Address(), "cannot reach.*refused")
}

func testSSO(admin *cli) { // API-09
	c := admin.stranger()
	c.fails("login "+c.URL()+" --sso", "no single sign-on")
	c.API().Set(c.t, "argocd-rbac-cm", "policy.sso.csv", "g, "+sandbox.Operator.Group+", role:readonly")
	c.Must(c.StartDex(c.t.Context(), sandbox.DexUsers()))

	// Dex sends the browser only to port 8085, which another program may have. So the test takes that last step itself.
	const callback = "http://localhost:8085"
	signIn := func(line string) {
		reserved, err := port.Reserve()
		c.Must(err)
		defer reserved.Release()
		number := fmt.Sprint(reserved.Number)
		login := c.start(line + " --sso-launch-browser=false --callback=" + callback + " --sso-port=" + number)
		address := login.shows(`address: (\S+code_challenge_method=S256\S+)\n`)
		user := browser.New(nil)
		user.StopAt = callback
		page, err := user.SignIn(c.t.Context(), address, sandbox.Operator.Email(), sandbox.UserPassword)
		c.Must(err)
		back := strings.Replace(page.Header.Get("Location"), callback, "http://localhost:"+number, 1)
		if page, err = user.Open(c.t.Context(), strings.Replace(back, "state=", "state=other", 1)); err != nil || page.Status != http.StatusBadRequest {
			c.t.Errorf("an answer with another state gave %v, %v", page, err)
		}
		_, err = user.Open(c.t.Context(), back)
		c.Must(err)
		login.ends(0, "'"+sandbox.Operator.Email()+"' logged in successfully")
	}
	signIn("login " + c.URL() + " --sso")
	c.run("account whoami", "Groups: "+sandbox.Operator.Group)
	c.run("account session-token -o json", `"type": "sso"`, `"has_refresh_token": true`)
	c.fails("proj create denied", "PermissionDenied")

	expired := c.API().Sign(c.t, jwt.RegisteredClaims{Issuer: c.URL() + "/api/dex", ExpiresAt: jwt.NewNumericDate(time.Now())})
	replace := func(key, value string) {
		c.write(".config/kedge/config", regexp.MustCompile(key+`: \S+`).ReplaceAllString(c.config(), key+": "+value))
	}
	// Dex takes a refresh token once, so commands that run together must share one refresh.
	replace("auth-token", expired)
	for _, command := range []*running{c.start("proj list"), c.start("proj list"), c.start("proj list")} {
		command.ends(0, "default")
	}
	replace("auth-token", expired)
	c.run("proj list", "default")

	replace("auth-token", expired)
	replace("refresh-token", "spent")
	c.fails("proj list", "cannot be refreshed.*kedge relogin")
	signIn("relogin")
	token := c.run("account session-token")
	c.run("logout", "!warning")
	c.fails("proj list --auth-token="+token, "Unauthenticated")
}

func testAccounts(c *cli) {
	c.run("account list", `robot\s+true\s+.*apiKey`)
	c.run("account can-i sync applications */*", `^yes\n$`)
	c.fails("account update-password --account=robot", "no terminal.*--current-password")
	c.run("account update-password --account=robot --new-password=robot-password --current-password="+c.firstPassword(), "Password updated")
	robot := c.stranger()
	robot.fails("login "+c.URL()+" --username=robot --password=wrong", "Invalid username or password")
	robot.run("login "+c.URL()+" --username=robot --password=robot-password", "'robot' logged in")
	robot.run("account update-password --current-password=robot-password --new-password=other-password", "Context .* updated")
	robot.run("account whoami", "Username: robot")

	c.fails("account generate-token --account=ci --expires-in=soon", "such as 90m")
	token := c.run("account generate-token --account=ci --id=one --expires-in=7d")
	c.run("account get --account=ci", `one\s+\S+\s+`+fmt.Sprint(time.Now().AddDate(0, 0, 7).Year()))
	ci := c.with("KEDGE_AUTH_TOKEN=" + token)
	ci.run("account can-i sync applications */*", `^no\n$`)
	ci.exits(1, "rbac can sync applications shop/web", `^no\nNo line`)
	c.API().User(c.t, "dev", "p, dev, applications, *, shop/*, allow", "p, dev, applications, delete, shop/db, deny")
	c.run("rbac can sync applications shop/db --as=dev", `^yes\nLine:\s+p, dev, applications, \*, shop/\*, allow\nIn:\s+.*policy.dev.csv, line 1\n`)
	c.exits(1, "rbac can delete applications shop/db --as=dev -o json", `"allowed": false`, `"lineNumber": 2`)
	c.fails("rbac can applications sync", "use one of")
	c.run("account delete-token --account=ci one --yes")
	ci.fails("app list", "Unauthenticated")
	c.run("account create spare --capabilities=login,apiKey", "created")
	c.run("account set spare --enabled=false", "updated")
	c.run("account list", `spare\s+false\s+apiKey, login`)
	c.fails("account delete spare", "add --yes")
	c.run("account delete spare --yes", "deleted")
	c.run("account list", "!spare")
	c.run("account bcrypt --password=secret", `^\$2a\$`)
	c.run("settings get", "execEnabled: true")
	c.run("version -o json", `"client": \{`, `"Version": "v3\.5`)
}
