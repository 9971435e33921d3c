package params

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
)

// SYNC-46.
func TestKeysAreTheDefaultsOfFlags(t *testing.T) {
	for name, c := range map[string]struct {
		key, value, arg, flag, want, problem string
	}{
		"a level":                {key: "reposerver.log.level", value: "WARNING\r\n", flag: "log-level", want: "warn"},
		"another service's":      {key: "server.log.level", value: "debug", flag: "log-level", want: "info"},
		"a flag wins":            {key: "reposerver.log.level", value: "debug", arg: "--log-level=error", flag: "log-level", want: "error"},
		"an empty value":         {key: "reposerver.log.level", flag: "log-level", want: "info"},
		"no format":              {key: "reposerver.log.format", flag: "log-format", want: "json"},
		"a wrong level":          {key: "reposerver.log.level", value: "loud", flag: "log-level", want: "info", problem: `"loud" is not debug`},
		"a wrong switch":         {key: "otlp.insecure", value: "maybe", flag: "otlp-insecure", want: "true", problem: "otlp.insecure of"},
		"the opposite switch":    {key: "reposerver.enable.git.submodule", value: "false", flag: "no-submodules", want: "true"},
		"a limit":                {key: "reposerver.parallelism.limit", value: "7", flag: "render-workers", want: "7"},
		"no limit":               {key: "reposerver.parallelism.limit", value: "-1", flag: "render-workers", want: "0"},
		"globs":                  {key: "reposerver.plugin.tar.exclusions", value: "*.{a,b}; docs/*;", flag: "plugin-exclude", want: `["*.{a,b}",docs/*]`},
		"a host for a bare port": {key: "reposerver.listen.address", value: "[::1]", arg: "--listen=:9", flag: "listen", want: "[::1]:9"},
		"a host that was given":  {key: "reposerver.listen.address", value: "0.0.0.0", arg: "--listen=127.0.0.1:9", flag: "listen", want: "127.0.0.1:9"},
	} {
		t.Run(name, func(t *testing.T) {
			flags := pflag.NewFlagSet("kedge-repo-server", pflag.ContinueOnError)
			flags.String("log-level", "info", "")
			flags.String("log-format", "text", "")
			flags.String("listen", ":8081", "")
			flags.Bool("otlp-insecure", true, "")
			flags.Bool("no-submodules", false, "")
			flags.Int("render-workers", 0, "")
			flags.StringSlice("plugin-exclude", nil, "")
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, c.key), []byte(c.value), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := flags.Parse(strings.Fields(c.arg)); err != nil {
				t.Fatal(err)
			}
			problems := Fill(flags, dir)
			if got := flags.Lookup(c.flag).Value.String(); got != c.want {
				t.Errorf("--%s is %s, want %s", c.flag, got, c.want)
			}
			if (len(problems) > 0) != (c.problem != "") || !strings.Contains(fmt.Sprint(problems), c.problem) {
				t.Errorf("the problems are %v, want %q", problems, c.problem)
			}
		})
	}
}

func TestKeysWithNoEffectAreReported(t *testing.T) {
	got := Ignored(map[string]string{
		"server.insecure": "true", "controller.log.level": "debug", "otlp.address": "collector:4317", "redis.compression": "",
		"controller.diff.server.side": "true", "hydrator.enabled": "false",
		"server.disable.auth": "true", "server.insecur": "true", "controller.k8s.client.qps": "50",
	})
	want := []string{
		"controller.k8s.client.qps of argocd-cmd-params-cm has no effect: Kedge leaves rate limits to the cluster's priority and fairness",
		"server.disable.auth of argocd-cmd-params-cm has no effect: Kedge always checks permissions; users.anonymous.enabled in argocd-cm admits everyone",
		"server.insecur of argocd-cmd-params-cm has no effect: Kedge has no equivalent",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
