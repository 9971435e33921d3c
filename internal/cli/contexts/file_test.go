package contexts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// versionOne must stay readable in every later version.
const versionOne = `contexts:
- {name: prod, server: cd.example.test, user: prod}
current-context: prod
servers:
- {server: cd.example.test, grpc-web: true, grpc-web-root-path: cd, certificate-authority-data: UEVN}
users:
- {name: prod, auth-token: one, refresh-token: two}
version: 1
`

func saved(t *testing.T, text string) File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return File(path)
}

func add(t *testing.T, f File, name string) error {
	return f.Update(t.Context(), func(c *Config) error {
		c.Put(Context{Name: name, Server: Server{Address: name}, User: User{Name: name}})
		return nil
	})
}

func TestAnUpdateKeepsWhatWasThere(t *testing.T) {
	want := Context{
		Name: "prod", User: User{Name: "prod", Token: "one", RefreshToken: "two"},
		Server: Server{Address: "cd.example.test", Web: true, RootPath: "cd", Authority: []byte("PEM")},
	}
	for name, text := range map[string]string{
		"version 1": versionOne,
		"argocd's":  strings.Replace(versionOne, "version: 1", "prompts-enabled: false", 1),
		"Windows":   "\ufeff---\r\n" + strings.ReplaceAll(versionOne, "\n", "\r\n") + "---\r\n",
	} {
		f := saved(t, text)
		if err := add(t, f, "other"); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		config, err := f.Load()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got, err := config.Resolve("")
		if diff := cmp.Diff(want, got); err != nil || diff != "" || config.Version != 1 {
			t.Errorf("%s: version %d, %v\n%s", name, config.Version, err, diff)
		}
		if info, err := os.Stat(string(f)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: the file is %v, %v", name, info, err)
		}
	}
}

func TestWhatIsNotUnderstoodIsNotOverwritten(t *testing.T) {
	for text, want := range map[string]string{
		versionOne[:40]: "line",
		strings.Replace(versionOne, "version: 1", "version: 2\nnew: true", 1): "it has version 2",
		"apiVersion: v1\nkind: Config\ncontexts: []":                          `unknown field "apiVersion"`,
		versionOne + "users: []\n":                                            `"users" already set`,
		versionOne + "---\n" + versionOne:                                     "a second document begins at line 10",
		"\x00\x00\x00\x00":                                                    "control characters",
		"just some notes":                                                     "cannot unmarshal",
		strings.Repeat("#", maxBytes+1):                                       "limit of 8 MiB",
	} {
		f := saved(t, text)
		err := add(t, f, "other")
		if after, _ := os.ReadFile(string(f)); err == nil || !strings.Contains(err.Error(), want) || string(after) != text {
			t.Errorf("%.60q gave %v, want %q, and became %.60q", text, err, want, after)
		}
	}
}

func TestUpdatesAtOnceThroughALinkLoseNothing(t *testing.T) {
	target := saved(t, "")
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(string(target), link); err != nil {
		t.Fatal(err)
	}
	var all sync.WaitGroup
	for i := range 10 {
		all.Go(func() {
			if err := add(t, []File{target, File(link)}[i%2], fmt.Sprint(i)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if config, err := target.Load(); err != nil || len(config.Contexts) != 10 {
		t.Errorf("the file has %+v, %v", config, err)
	}
}

func TestRemoveKeepsAServerThatIsShared(t *testing.T) {
	config := &Config{CurrentContext: "a"}
	for _, name := range []string{"a", "b"} {
		config.Put(Context{Name: name, Server: Server{Address: "one"}, User: User{Name: name, Token: name}})
	}
	if err := config.Remove("a"); err != nil {
		t.Fatal(err)
	}
	if _, err := config.Resolve("b"); err != nil || config.User("a") != nil || config.CurrentContext != "" {
		t.Errorf("what is left is %+v, %v", config, err)
	}
}
