package preview

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
)

func TestARegistryGetsTheUsersOwnLogin(t *testing.T) {
	entry := func(host, login string) string {
		return `"` + host + `": {"auth": "` + base64.StdEncoding.EncodeToString([]byte(login)) + `"}`
	}
	helm, docker := filepath.Join(t.TempDir(), "config.json"), t.TempDir()
	t.Setenv("HELM_REGISTRY_CONFIG", helm)
	t.Setenv("DOCKER_CONFIG", docker)
	for path, entries := range map[string]string{
		helm:                                 entry("a.example.test", "helm:1"),
		filepath.Join(docker, "config.json"): entry("a.example.test", "docker:2") + "," + entry("b.example.test", "docker:3"),
	} {
		if err := os.WriteFile(path, []byte(`{"auths": {`+entries+`}}`), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct {
		asked *repov1.Repository
		want  string
	}{
		{&repov1.Repository{Url: "oci://a.example.test/charts"}, "helm:1"},
		{&repov1.Repository{Url: "b.example.test/charts"}, "docker:3"},
		{&repov1.Repository{Url: "c.example.test/charts", Username: "tree", Password: "4"}, ":"},
		{&repov1.Repository{Url: "a.example.test/plain", InsecureOciForceHttp: true}, ":"},
	} {
		repo, err := new(remotes).asUser(t.Context(), test.asked)
		if got := repo.GetUsername() + ":" + repo.GetPassword(); err != nil || got != test.want {
			t.Errorf("%s gets %q, want %q: %v", test.asked.GetUrl(), got, test.want, err)
		}
	}
}
