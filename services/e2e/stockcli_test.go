//go:build stockcli

package e2e

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/sandbox"
)

var argocdPath = flag.String("argocd", "", "path of the stock argocd CLI, 3.5")

// TestStockCLI runs the commands that pipelines use, against services with their default TLS.
func TestStockCLI(t *testing.T) {
	if *argocdPath == "" {
		t.Fatal("give the CLI's path: make test-cli ARGOCD=PATH")
	}
	for name, flags := range map[string][]string{"gRPC": {"--insecure"}, "grpc-web": {"--insecure", "--grpc-web"}} {
		t.Run(name, func(t *testing.T) {
			c := newCLI(t, secureInstallation(t), flags...)
			c.login("admin", c.firstPassword())
			for _, part := range []struct {
				name string
				run  func(*cli)
			}{
				{"account", (*cli).accounts}, {"proj", (*cli).projects}, {"repo", (*cli).repositories}, {"cert and gpg", (*cli).keys},
				{"cluster", (*cli).clusterCommands}, {"app", (*cli).applications}, {"logs", (*cli).logs}, {"appset", (*cli).sets},
			} {
				t.Run(part.name, func(t *testing.T) {
					view := *c
					view.Env = c.In(t)
					part.run(&view)
				})
			}
		})
	}
	t.Run("sso", func(t *testing.T) {
		e := New(t, Options{})
		e.API().Set(t, "argocd-rbac-cm", "policy.csv", "g, "+sandbox.Operator.Group+", role:readonly")
		e.Must(e.StartDex(t.Context(), sandbox.DexUsers()))
		e.Eventually("Dex answers through the API server", func() bool {
			code, _ := e.API().Client(t, "").HTTP(http.MethodGet, "/api/dex/.well-known/openid-configuration", "")
			return code == http.StatusOK
		})
		for _, flags := range [][]string{{"--plaintext"}, {"--plaintext", "--grpc-web"}} {
			c := newCLI(t, e, flags...)
			c.loginBySSO(sandbox.Operator)
			c.run("proj list", "default")
			c.fails("proj create denied", "PermissionDenied")
		}
	})
	t.Run("plaintext under a root path", func(t *testing.T) {
		e := New(t, Options{Args: map[string][]string{sandbox.APIServer: {"--rootpath=/cd"}}})
		for _, flags := range [][]string{{"--plaintext"}, {"--plaintext", "--grpc-web-root-path=/cd"}} {
			c := newCLI(t, e, flags...)
			c.login("admin", c.firstPassword())
			c.run("version", `argocd-server: v3\.5`)
			c.run("proj list", `NAME`)
		}
	})
}

func secureInstallation(t *testing.T) *Env {
	mount := t.TempDir()
	secure := []string{"--plaintext=false", "--internal-dir=" + mount}
	e := New(t, Options{
		OwnCluster: true, Stopped: true, Settings: map[string]string{"accounts.robot": "login, apiKey"},
		Args: map[string][]string{sandbox.Controller: secure, sandbox.RepoServer: secure, sandbox.APIServer: secure},
	})
	e.Start(e.Controller)
	e.Expect(`objects: [{kind: secret, name: kedge-internal, namespace: "@CONTROL@"}]`)
	secret, err := e.Cluster.Client.CoreV1().Secrets(e.Control).Get(t.Context(), "kedge-internal", metav1.GetOptions{})
	e.Must(err)
	for name, data := range secret.Data {
		e.Must(os.WriteFile(filepath.Join(mount, name), data, 0o600))
	}
	e.Start()
	return e
}

func newCLI(t testing.TB, e *Env, flags ...string) *cli {
	// That is the code with which it reports an error of the server.
	return newUser(t, e, *argocdPath, 20, flags...)
}
