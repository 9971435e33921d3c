package main

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

// shared has the chart and the base.
//
//go:embed shared
var shared embed.FS

const (
	controlNamespace = "argocd"
	namespaces       = 10
	// chartValues is the file of the shared chart that a rollout changes.
	chartValues = "shared/chart/values.yaml"
)

type tool int

const (
	helm tool = iota
	kustomize
	plain
)

// app is one Application, and what Git has for it now.
type app struct {
	name, namespace string
	tool            tool
	// value is in its ConfigMap, and replicas in its Deployment.
	value    string
	replicas int
}

// workload is a repository and its Applications.
type workload struct {
	repo *githost.Repo
	apps []*app
}

func newApps(prefix string, count int) []*app {
	apps := make([]*app, count)
	for i := range apps {
		apps[i] = &app{name: fmt.Sprintf("%s-%05d", prefix, i), namespace: namespaceOf(i), tool: tool(i % 3), value: "first", replicas: 2}
	}
	return apps
}

func namespaceOf(i int) string { return fmt.Sprint("team-", i%namespaces) }

// commitWorkload adds Applications' files to a repository.
func commitWorkload(repo *githost.Repo, apps []*app) (*workload, error) {
	files := map[string]string{}
	err := fs.WalkDir(shared, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := shared.ReadFile(path)
		files[path] = string(content)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, a := range apps {
		path, content := a.file()
		files[path] = content
	}
	_, err = repo.Commit(githost.Change{Write: files, NoWebhook: true})
	return &workload{repo: repo, apps: apps}, err
}

func (a *app) dir() string { return "apps/" + a.name }

func (a *app) objectName() string { return a.name + "-web" }

// file is the one that is the Application's own.
func (a *app) file() (path, content string) {
	switch a.tool {
	case helm:
		return a.dir() + "/values.yaml", fmt.Sprintf("tag: %s\nvalue: %s\n", a.name, a.value)
	case kustomize:
		return a.dir() + "/kustomization.yaml", fmt.Sprintf(`resources: [../../shared/base]
namePrefix: %[1]s-
labels:
- {pairs: {app: %[1]s}, includeSelectors: true}
images:
- {name: example.test/web, newTag: %[1]s}
patches:
- patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {value: %[2]s}}'
`, a.name, a.value)
	}
	return a.dir() + "/objects.yaml", documents(a.objects()...)
}

func documents(objects ...object) string {
	texts := make([]string, len(objects))
	for i, o := range objects {
		// Maps of strings and numbers always encode.
		text, _ := yaml.Marshal(o)
		texts[i] = string(text)
	}
	return strings.Join(texts, "---\n")
}

// application is the Application itself. Only Argo CD needs to be told which paths it reads.
func (a *app) application(repoURL string, namePaths bool) object {
	source, paths := object{"repoURL": repoURL, "targetRevision": githost.DefaultBranch, "path": a.dir()}, "/"+a.dir()
	switch a.tool {
	case helm:
		source["path"], source["helm"] = "shared/chart", object{"valueFiles": list{"../../" + a.dir() + "/values.yaml"}}
		paths += ";/shared/chart"
	case kustomize:
		paths += ";/shared/base"
	}
	metadata := object{"name": a.name}
	if namePaths {
		metadata["annotations"] = object{"argocd.argoproj.io/manifest-generate-paths": paths}
	}
	return object{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": object{
		"project": "default", "source": source,
		"destination": object{"server": "https://kubernetes.default.svc", "namespace": a.namespace},
		"syncPolicy":  object{"automated": object{"prune": true, "selfHeal": true}},
	}}
}
