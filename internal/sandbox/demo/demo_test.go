package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/browser"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

// start runs the demo for the length of a test. read gives the output up to the first line that matches.
func start(t *testing.T, example, root, repo, sso string) (read func(pattern string) string) {
	t.Helper()
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	out, in := io.Pipe()
	go func() { in.CloseWithError(run(ctx, example, root, repo, sso, in)) }()
	t.Cleanup(func() {
		cancel()
		_, _ = io.ReadAll(out)
	})
	lines := bufio.NewScanner(out)
	return func(pattern string) string {
		t.Helper()
		var text strings.Builder
		for wanted := regexp.MustCompile(pattern); lines.Scan(); {
			t.Log(lines.Text())
			if text.WriteString(lines.Text() + "\n"); wanted.MatchString(lines.Text()) {
				return text.String()
			}
		}
		t.Fatalf("the demo ended before it printed %q: %v", pattern, lines.Err())
		return ""
	}
}

// shell runs lines of the demo's instructions, as a user would.
func shell(t *testing.T, instructions, script string) {
	t.Helper()
	kubectl := must(tools.Cache{}.Kubernetes(t.Context(), "kubectl"))
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", regexp.MustCompile(`export KUBECONFIG=.*`).FindString(instructions)+"\n"+script)
	cmd.Env = append(githost.Env(), "HOME="+t.TempDir(), "PATH="+filepath.Dir(kubectl)+":"+os.Getenv("PATH"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func TestTheExampleAndItsTips(t *testing.T) {
	read := start(t, "", "", "", "1")
	if early := read("kubectl label node"); strings.Contains(early, "storefront") {
		t.Error("the last wave began before the database ran")
	}
	read("The whole tree is healthy")
	instructions := read("Ctrl-C")
	tips := strings.Split(instructions, "\n\n  # ")[1:]
	cd := regexp.MustCompile(`  cd .*\n`).FindString(tips[0])
	try := func(script string) { t.Helper(); shell(t, instructions, cd+"#"+script) }

	dashboard := regexp.MustCompile(`dashboard is at (\S+)\nSign in as admin, with the password (\S+)`).FindStringSubmatch(instructions)
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, dashboard[1]+"/api/v1/session",
		strings.NewReader(`{"username": "admin", "password": "`+dashboard[2]+`"}`)))
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	if err != nil || reply.Body.Close() != nil || reply.StatusCode != http.StatusOK {
		t.Errorf("the printed password does not sign in: %v, %v", reply, err)
	}
	login := dashboard[1] + "/auth/login?return_url=/api/v1/applications%3Ffields=items.metadata.name"
	for user, seesAll := range map[sandbox.User]bool{sandbox.Operator: true, sandbox.Developer: false} {
		page := must(browser.New(nil).SignIn(t.Context(), login, user.Email(), sandbox.UserPassword))
		if !strings.Contains(page.Body, `"storefront"`) || strings.Contains(page.Body, `"ingress"`) != seesAll {
			t.Errorf("%s sees %d %s", user.Name, page.Status, page.Body)
		}
	}

	try(tips[0])
	read(`› storefront +(Synced|synced again)`)
	try(tips[1])
	try("\nkubectl -n shop wait --timeout=5m --for=jsonpath={.spec.replicas}=3 deployment/storefront")
	breakIt, revert, _ := strings.Cut(tips[2], "  git revert")
	try(breakIt)
	read(`› ingress .*service\.yaml`)
	try("\ngit revert" + revert)
	read(`› ingress +Synced/Healthy`)
	remove, _, _ := strings.Cut(tips[3], "\n\n")
	try(remove)
	read(`› orders +deleted`)
}

func TestTheOtherExamplesAndTheirTips(t *testing.T) {
	t.Parallel()
	for name, outcome := range map[string]string{
		"fleet":         `worker-vnext-gateway \(set platform, wave -5\) +Synced/Healthy`,
		"tenants":       `cedar \(set clients\) +Synced`,
		"org-discovery": `gitops.status › status +Synced/Healthy`,
		"app-folders":   `wiki \(set apps\) +Synced/Healthy`,
	} {
		t.Run(name, func(t *testing.T) {
			read := start(t, name, "", "", "")
			read("The whole tree is|has stood still")
			instructions := read("Ctrl-C")
			if strings.Contains(instructions, "OutOfSync") || strings.Contains(instructions, "  ! ") {
				t.Fatal("the example did not settle")
			}
			tip, _, _ := strings.Cut(strings.Split(instructions, "\n\n  # ")[1], "\n\n")
			shell(t, instructions, "#"+tip)
			read(outcome)
		})
	}
}

func TestAUsersSetAndClone(t *testing.T) {
	clone := newClone(t)
	commit(t, clone, "apps/web/settings.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}")
	read := start(t, "", write(t, t.TempDir(), "set.yaml", `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: mine}, spec: {
  generators: [{git: {repoURL: "https://git.example.test/team/apps", revision: HEAD, directories: [{path: apps/*}]}}],
  template: {metadata: {name: "{{path.basename}}"}, spec: {project: default, source: {repoURL: "https://git.example.test/team/apps", path: "{{path}}"},
    destination: {name: in-cluster, namespace: default}, syncPolicy: {automated: {}}}}}}`), clone, "")
	read(`web \(set mine\) +Synced/Healthy`)
}

func TestAUsersRootAndClone(t *testing.T) {
	clone := newClone(t)
	must(githost.Git(clone, "remote", "add", "origin", "https://git.example.test/team/apps"))
	child := strings.NewReplacer("{name: top}", "{name: child, namespace: argocd}", "path: apps", "path: child").Replace(rootApp)
	write(t, clone, "child/settings.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: first}}")
	commit(t, clone, "apps/child.yaml", child)

	read := start(t, "", write(t, t.TempDir(), "root.yaml", rootApp), clone, "")
	read("The whole tree is healthy")
	read(`└─ child +Synced/Healthy`)
	instructions := read("Ctrl-C")
	commit(t, clone, "child/more.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: second}}")
	// The wait is shorter than a poll, so the webhook must have named the remote.
	shell(t, instructions, regexp.MustCompile(`git -C .*`).FindString(instructions)+
		"\nkubectl -n default wait --timeout=100s --for=create configmap/second")
}
