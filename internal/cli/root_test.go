package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/spf13/cobra"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		for _, child := range cmd.Commands() {
			visit(child)
		}
		if !cmd.HasSubCommands() && cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			words, err := shlex.Split(line)
			if err != nil || len(words) == 0 || words[0] != "kedge" || strings.ContainsAny(line, "|>\\") {
				continue
			}
			found, rest, err := newRoot().Find(words[1:])
			if err == nil {
				err = found.ParseFlags(rest)
			}
			if err != nil || found.HasSubCommands() {
				t.Errorf("%s names %s: %v", strings.TrimSpace(line), found.CommandPath(), err)
				continue
			}
			for _, err := range []error{found.ValidateArgs(found.Flags().Args()), found.ValidateRequiredFlags(), found.ValidateFlagGroups()} {
				if err != nil {
					t.Errorf("%s: %v", strings.TrimSpace(line), err)
				}
			}
		}
	}
	visit(newRoot())
}

func TestWithoutAServer(t *testing.T) {
	t.Chdir(t.TempDir())
	const database = "apiVersion: example.test/v1\nkind: Database\nmetadata: {name: db}\nstatus: {phase: Down}\n"
	const script = `return {status = obj.status.phase == "Up" and "Healthy" or "Degraded", message = "it is \27" .. obj.status.phase}`
	for name, text := range map[string]string{
		"down.yaml": database, "up.yaml": "\ufeff" + strings.ReplaceAll(strings.Replace(database, "Down", "Up", 1), "\n", "\r\n"),
		"list.json":  `{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "a"}, "status": {"phase": "Lost"}}]}`,
		"check.lua":  "\ufeff" + script,
		"broken.lua": "if then", "empty.yaml": "# nothing\n---\n",
		"cm.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\ndata:\n  resource.customizations.health.example.test_Database: |\n    " + script,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct {
		line string
		code int
		want string
	}{
		{"health list.json", 1, "PersistentVolumeClaim             a     Degraded"},
		{"health up.yaml --script check.lua", 0, `Healthy  it is \x1bUp`},
		{"health up.yaml - --argocd-cm-path cm.yaml -o json", 1, `"message": "it is \u001bDown"`},
		{"health down.yaml --script broken.lua", 2, "broken.lua: "},
		{"health down.yaml --argocd-cm-path up.yaml", 2, "no ConfigMap named argocd-cm"},
		{"health empty.yaml", 2, "empty.yaml holds no object"},
		{"health check.lua", 2, "check.lua: "},
		{"health up.yaml --context prod", 2, "has no --context"},
		{"app snyc web", 2, "did you mean sync?"},
		{"app get", 2, "APP is missing"},
		{"app delete ''", 2, "APP is empty"},
		{"app list -o xml", 2, "use one of wide, name, json, yaml"},
		{"app sync --help", 0, "see kedge --help"},
		{"version --client --short", 0, "kedge: "},
	} {
		var out strings.Builder
		args, _ := shlex.Split(test.line)
		if code := run(t.Context(), args, strings.NewReader(database), &out, &out); code != test.code || !strings.Contains(out.String(), test.want) {
			t.Errorf("kedge %s exits with %d, want %d and %q:\n%s", test.line, code, test.code, test.want, out.String())
		}
	}
}
