package apiserver

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func testSetsWithoutRedis(t *testing.T, cluster *sandbox.Cluster, namespace string) {
	const (
		git   = `{git: {repoURL: "git@git.example:org/r.git", revision: HEAD}}`
		pulls = `{pullRequest: {github: {owner: org, repo: r}}}`
	)
	sets := cluster.Dynamic.Resource(v1alpha1.ApplicationSetResource).Namespace(namespace)
	for name, generator := range map[string]string{
		"a-broken":    `{matrix: {generators: [{merge: {generators: 5}}]}}`,
		"b-elsewhere": `{pullRequest: {github: {owner: org, repo: r2}}}`,
		"c-git":       git,
		"d-nested":    `{matrix: {generators: [{merge: {generators: [` + pulls + `]}}]}}`,
		"e-pulls":     pulls,
	} {
		set := &unstructured.Unstructured{}
		must(0, yaml.Unmarshal(fmt.Appendf(nil, `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: %s},
 spec: {generators: [%s], template: {metadata: {}, spec: {project: p, destination: {}}}}}`, name, generator), set))
		must(sets.Create(t.Context(), set, metav1.CreateOptions{}))
	}
	createApplication(t, cluster, namespace, "app", "", "project: p, "+pushedSource)
	asked := func() string {
		var names []string
		for _, set := range must(sets.List(t.Context(), metav1.ListOptions{})).Items {
			if set.GetAnnotations()["argocd.argoproj.io/application-set-refresh"] == "true" {
				names = append(names, set.GetName())
			}
		}
		return strings.Join(names, " ")
	}

	url := "http://" + start(t, cluster, namespace, "", true) + "/api/webhook"
	body := `{"action":"opened","repository":{"name":"r","owner":{"login":"org"},"html_url":"https://git.example/org/r"}}`
	req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body)))
	req.Header.Set("X-GitHub-Event", "pull_request")
	resp, err := http.DefaultClient.Do(req)
	must(0, err)
	resp.Body.Close()
	eventually(t, "the pull request's sets are asked", func() bool { return asked() == "d-nested e-pulls" })
	if apps := refreshes(t, cluster, namespace); apps != "" {
		t.Errorf("a pull request refreshed the Applications %q", apps)
	}
	call(http.DefaultClient, http.MethodPost, url)
	eventually(t, "the push's set is asked", func() bool { return asked() == "c-git d-nested e-pulls" })
}
