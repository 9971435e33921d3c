package client

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhichServerGetsWhichToken(t *testing.T) {
	config := filepath.Join(t.TempDir(), "config")
	err := os.WriteFile(config, []byte(`{current-context: a, contexts: [{name: a, server: a.test, user: a}, {name: b, server: b.test, user: b}],
servers: [{server: a.test}, {server: b.test}], users: [{name: a, auth-token: of-a}, {name: b, auth-token: of-b}]}`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ env, flags, want string }{
		{"", "", "a.test of-a"},
		{"", "--argocd-context b", "b.test of-b"},
		{"", "--server https://b.test/", "b.test of-b"},
		{"", "--server c.test", "c.test "},
		{"", "--server c.test --context a", "c.test "},
		{"ARGOCD_AUTH_TOKEN=env", "--context b", "b.test env"},
		{"ARGOCD_SERVER=c.test ARGOCD_AUTH_TOKEN=env", "", "c.test env"},
		{"ARGOCD_SERVER=c.test ARGOCD_AUTH_TOKEN=env", "--context b", "b.test of-b"},
		{"ARGOCD_SERVER=c.test KEDGE_SERVER=d.test ARGOCD_AUTH_TOKEN=env KEDGE_AUTH_TOKEN=own", "", "d.test own"},
		{"ARGOCD_SERVER=c.test ARGOCD_OPTS=--server=d.test", "", "d.test "},
		{"KEDGE_CONTEXT=b ARGOCD_OPTS=--auth-token=opts", "--server c.test --auth-token flag", "c.test flag"},
	} {
		t.Run(test.env+" "+test.flags, func(t *testing.T) {
			for _, name := range []string{"SERVER", "AUTH_TOKEN", "OPTS", "CONTEXT"} {
				t.Setenv("ARGOCD_"+name, "")
				t.Setenv("KEDGE_"+name, "")
			}
			t.Setenv("KEDGE_CONFIG", config)
			for pair := range strings.FieldsSeq(test.env) {
				name, value, _ := strings.Cut(pair, "=")
				t.Setenv(name, value)
			}
			flags := Flags()
			if err := flags.Parse(strings.Fields(test.flags)); err != nil {
				t.Fatal(err)
			}
			options, err := ReadOptions(flags)
			if err != nil {
				t.Fatal(err)
			}
			chosen, err := (&Client{Options: options}).Chosen()
			if got := chosen.Server.Address + " " + chosen.User.Token; err != nil || got != test.want {
				t.Errorf("got %q, %v, want %q", got, err, test.want)
			}
		})
	}
}
