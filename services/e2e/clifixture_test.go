package e2e

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/sandbox/kubelet"
	"github.com/kedge-cd/kedge/internal/trust"
)

// cli is one user's kedge or argocd, with a home of its own.
type cli struct {
	*Env
	program, home string
	flags, env    []string
	// failure is the program's exit code for an error.
	failure int
}

func newUser(t testing.TB, e *Env, program string, failure int, flags ...string) *cli {
	home, err := tempDir(t)
	e.Must(err)
	return &cli{Env: e, program: program, home: home, flags: flags, failure: failure}
}

func (c *cli) firstPassword() string {
	secret, err := c.Cluster.Client.CoreV1().Secrets(c.Control).Get(c.t.Context(), "argocd-initial-admin-secret", metav1.GetOptions{})
	c.Must(err)
	return string(secret.Data["password"])
}

func (c *cli) login(name, password string) {
	c.t.Helper()
	c.run("login "+c.APIServer.Address+" --username="+name+" --password="+password, "logged in successfully")
}

// command splits a line at spaces, and reads "␣" as a space within a word. The CLI sees none of the
// user's own settings, kubeconfig or proxies.
func (c *cli) command(ctx context.Context, line string) *exec.Cmd {
	args := strings.Fields(c.Expand(line))
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "␣", " ")
	}
	command := exec.CommandContext(ctx, c.program, slices.Concat(args, c.flags)...)
	command.Dir = c.home
	command.Env = []string{"HOME=" + c.home, "TMPDIR=" + c.home, "PATH=" + os.Getenv("PATH"), "KUBECONFIG=" + filepath.Join(c.home, "kubeconfig")}
	command.Env = append(command.Env, c.env...)
	return command
}

// exits checks a command's exit code, and that its output has each pattern, or with a leading "!" lacks it.
func (c *cli) exits(code int, line string, patterns ...string) string {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), DefaultWithin)
	defer cancel()
	command := c.command(ctx, line)
	out, err := command.CombinedOutput()
	if command.ProcessState == nil {
		c.t.Fatal(err)
	}
	c.check(line, command.ProcessState.ExitCode(), code, string(out), patterns)
	return strings.TrimSpace(string(out))
}

func (c *cli) check(line string, got, code int, out string, patterns []string) {
	c.t.Helper()
	if got != code {
		c.t.Errorf("%s: exit code %d, want %d:\n%s", line, got, code, out)
		return
	}
	// argocd falls back to grpc-web with only this warning.
	for _, pattern := range append(patterns, "!Failed to invoke grpc call", "!"+marker) {
		pattern, absent := strings.CutPrefix(c.Expand(pattern), "!")
		if regexp.MustCompile(pattern).MatchString(out) == absent {
			c.t.Errorf("%s: want %q to match: %t\n%s", line, pattern, !absent, out)
		}
	}
}

func (c *cli) run(line string, patterns ...string) string {
	c.t.Helper()
	return c.exits(0, line, patterns...)
}

// soon repeats a command until it prints the pattern. A reply leaves out each object's health if the controller is slow.
func (c *cli) soon(line, pattern string) {
	c.t.Helper()
	want := regexp.MustCompile(c.Expand(pattern))
	c.Eventually(line+" prints "+pattern, func() bool { return want.MatchString(c.run(line)) || c.t.Failed() })
}

func (c *cli) fails(line string, patterns ...string) {
	c.t.Helper()
	c.exits(c.failure, line, patterns...)
}

// expect does not wait for the effect of a command that has failed.
func (c *cli) expect(expectation string) {
	c.t.Helper()
	if !c.t.Failed() {
		c.Expect(expectation)
	}
}

func (c *cli) write(name, text string) {
	path := filepath.Join(c.home, name)
	c.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	c.Must(os.WriteFile(path, []byte(c.Expand(text)), 0o600))
}

// push sends no webhook, since the Git host does not trust the server's certificate.
func (c *cli) push(repo *githost.Repo, files Files) string {
	return c.Push(repo, githost.Change{Write: files, NoWebhook: true})
}

// writeKeys saves git.pem, known_hosts and key.asc, and returns the GPG key's id.
func (c *cli) writeKeys() string {
	certificate, _, err := trust.SelfSigned([]string{"git.test"})
	c.Must(err)
	hostKey, _, err := ed25519.GenerateKey(nil)
	c.Must(err)
	sshKey, err := ssh.NewPublicKey(hostKey)
	c.Must(err)
	key, id := publicKey(c.Env)
	c.write("git.pem", string(certificate))
	c.write("known_hosts", "git.test "+string(ssh.MarshalAuthorizedKey(sshKey)))
	c.write("key.asc", key)
	return id
}

// writeKubeconfig gives the user the context "edge", and returns its server.
func (c *cli) writeKubeconfig() string {
	server := c.Cluster.Config.Host
	// Given a client certificate, argocd would register that instead of a token that can be rotated.
	c.Must(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:  map[string]*clientcmdapi.Cluster{"edge": {Server: server, CertificateAuthorityData: c.Cluster.Config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"edge": {Token: c.Cluster.Token}},
		Contexts:  map[string]*clientcmdapi.Context{"edge": {Cluster: "edge", AuthInfo: "edge"}},
	}, filepath.Join(c.home, "kubeconfig")))
	return server
}

// deployTalker makes the Application "talker", with the Pod "a". It is in a second cluster, whose only node is a
// stand-in: a simulated node has no logs.
func (c *cli) deployTalker() *kubelet.Kubelet {
	cluster := sandbox.TestCluster(c.t, nil)
	node := kubelet.Start(c.t, cluster.Client)
	config, err := json.Marshal(map[string]any{"bearerToken": cluster.Token, "tlsClientConfig": map[string]any{"caData": cluster.Config.CAData}})
	c.Must(err)
	c.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: far, namespace: "@CONTROL@", labels: {argocd.argoproj.io/secret-type: cluster}},
  stringData: {name: far, server: %q, config: %q}}`, cluster.Config.Host, config))
	repo := c.Repo("talker", Files{"a.yaml": `{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {nodeName: ` + kubelet.NodeName + `, containers: [{name: main, image: "a:1"}]}}`})
	c.CreateApp("talker", repo, ".", automatic, `spec: {destination: {server: null, name: far, namespace: default}}`)
	c.expect(`apps: {talker: Synced}`)
	return node
}

// writeSet saves set.yaml, which generates east-gold and west-gold, and returns its text.
func (c *cli) writeSet() string {
	repo := c.Repo("fleet", Files{"east/a.yaml": configMap("east", "1"), "west/a.yaml": configMap("west", "1")})
	set := `
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: fleet}
spec:
  goTemplate: true
  generators:
  - matrix:
      generators:
      - git: {repoURL: "` + repo.URL() + `", revision: main, directories: [{path: "*"}]}
      - list: {elements: [{tier: gold}]}
  template:
    metadata: {name: "{{.path.basename}}-{{.tier}}"}
    spec:
      project: default
      source: {repoURL: "` + repo.URL() + `", path: "{{.path.path}}"}
      destination: {name: in-cluster, namespace: "@NS@"}
`
	c.write("set.yaml", set)
	return set
}
