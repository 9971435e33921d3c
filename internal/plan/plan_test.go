package plan_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kedge-cd/kedge/internal/plan"
	"github.com/kedge-cd/kedge/internal/preview"
	"github.com/kedge-cd/kedge/internal/preview/previewtest"
	"github.com/kedge-cd/kedge/internal/render"
)

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	m.Run()
}

type files = previewtest.Files

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB, repo *previewtest.Repo) *preview.Workspace {
	t.Helper()
	return must(preview.Open(t.Context(), preview.Options{Roots: []string{repo.Path("root.yaml")}, Base: "main", Offline: true}))
}

func makePlan(t testing.TB, repo *previewtest.Repo) *plan.Plan {
	t.Helper()
	w := open(t, repo)
	defer w.Close()
	base, head, err := w.Compare(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return must(plan.Make(t.Context(), base, head))
}

// outline has a line for each fact of a plan but its diffs.
func outline(p *plan.Plan) []string {
	var lines []string
	for _, d := range p.Deletions {
		lines = append(lines, fmt.Sprintf("%s %s", d.Outcome, d.Ref))
	}
	for _, v := range p.Versions {
		lines = append(lines, fmt.Sprintf("%s %s %s>%s", v.Type, v.Name, v.From, v.To))
	}
	for _, app := range p.Applications {
		line := fmt.Sprintf("%s@%s %s:", app.Name, app.Cluster, app.Action)
		for _, o := range app.Objects {
			line += fmt.Sprintf(" %s %s;", o.Action, o.Ref)
		}
		lines = append(lines, line)
	}
	for _, problem := range p.NotEvaluated {
		lines = append(lines, "not evaluated "+problem.Name)
	}
	for _, problem := range p.Errors {
		lines = append(lines, "error "+problem.Name)
	}
	return lines
}

const (
	pruning   = ", syncPolicy: {automated: {prune: true}}"
	finalizer = ", finalizers: [resources-finalizer.argocd.argoproj.io]"
)

func app(name, source, metadata, spec string) string {
	return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: argocd%s},
  spec: {project: default, source: {repoURL: "@URL@", %s}, destination: {name: in-cluster, namespace: shop}%s}}`, name, metadata, source, spec)
}

func configMap(name, metadata string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s%s}}", name, metadata)
}

func set(generator string) string {
	return `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: teams, namespace: argocd}, spec: {generators: [` + generator + `],
  template: {metadata: {name: "team-{{path.basename}}"}, spec: {source: {repoURL: "@URL@", path: "{{path}}"}, destination: {name: edge, namespace: team}}}}}`
}

const (
	teamFolders = `{git: {repoURL: "@URL@", revision: HEAD, directories: [{path: "teams/*"}]}}`
	chart       = "{apiVersion: v2, name: db, version: 1.0.0}"
	secret      = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: {{ randAlphaNum 20 | quote }}, user: {{ .Values.user }}}\n"
	pod         = "apiVersion: v1\nkind: Pod\nmetadata: {name: db}\nspec: {containers: [{name: db, image: 'example.test:5000/db:{{ .Values.tag }}'}]}\n"
	crd         = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gauges.example.test},
  spec: {group: example.test, scope: Cluster, names: {kind: Gauge, plural: gauges}, versions: [{name: v1, served: true}]}}`
	gauge = "{{ if .Capabilities.APIVersions.Has \"example.test/v1/Gauge\" }}\napiVersion: example.test/v1\nkind: Gauge\nmetadata: {name: db}\n{{ end }}\n"
)

func shop() files {
	return files{
		"root.yaml":                app("root", "path: apps", "", pruning),
		"apps/web.yaml":            app("web", "path: web", finalizer, pruning),
		"apps/db.yaml":             app("db", "path: db", "", ""),
		"apps/teams.yaml":          set(teamFolders),
		"web/a.yaml":               configMap("a", ""),
		"web/b.yaml":               configMap("b", ", annotations: {argocd.argoproj.io/sync-options: Prune=false}"),
		"db/Chart.yaml":            chart,
		"db/values.yaml":           "{user: first-user, tag: '1'}",
		"db/templates/secret.yaml": secret,
		"db/templates/pod.yaml":    pod,
		"teams/red/a.yaml":         configMap("red", ""),
	}
}

func TestPlans(t *testing.T) {
	t.Parallel()
	const random = " random Secret shop/db;"
	for name, test := range map[string]struct {
		base, change files
		want         []string
		says, hides  []string
	}{
		"no change, and none from a comment or a line ending": {change: files{"web/a.yaml": "\ufeff# A comment\r\n" + configMap("a", "") + "\r\n"}},
		"an ignored file is not in Git":                       {change: files{".gitignore": "local.yaml", "web/local.yaml": configMap("local", "")}},
		"a pruned object": {
			change: files{"web/a.yaml": ""},
			want:   []string{"deleted ConfigMap shop/a", "web@in-cluster changed: removed ConfigMap shop/a;"},
		},
		"a Secret's value in an Application's Helm values": {
			base:   files{"apps/db.yaml": app("db", `path: db, helm: {values: "user: an old name\ntag: visible"}`, "", "")},
			change: files{"apps/db.yaml": app("db", `path: db, helm: {values: "tag: visible", parameters: [{name: user, value: second-user}]}`, "", "")},
			want:   []string{"db@in-cluster changed: changed Secret shop/db;", "root@in-cluster changed: changed Application argocd/db;"},
			says:   []string{"user: ++++++++\n", "value: ++++++++++++\n", "tag: visible"},
			hides:  []string{"old name", "second-user"},
		},
		"a Secret's value in a set's template": {
			change: files{"apps/dbs.yaml": strings.NewReplacer("teams", "dbs", `path: "{{path}}"`, "path: db, helm: {valuesObject: {user: third-user}}").Replace(
				set("{list: {elements: [{path.basename: db}]}}"))},
			want:  []string{"team-db@edge added: added Pod team/db; added Secret team/db;", "root@in-cluster changed: added ApplicationSet argocd/dbs;"},
			hides: []string{"third-user"},
		},
		"Prune=false": {
			change: files{"web/b.yaml": ""},
			want:   []string{"left ConfigMap shop/b", "web@in-cluster changed: removed ConfigMap shop/b;"},
		},
		"an Application with a finalizer takes its objects along": {
			change: files{"apps/web.yaml": ""},
			want: []string{
				"deleted Application argocd/web", "deleted ConfigMap shop/a", "deleted ConfigMap shop/b",
				"root@in-cluster changed: removed Application argocd/web;", "web@in-cluster removed: removed ConfigMap shop/a; removed ConfigMap shop/b;",
			},
		},
		"one without leaves them": {
			change: files{"apps/db.yaml": ""},
			want: []string{
				"deleted Application argocd/db", "left Pod shop/db", "left Secret shop/db",
				"db@in-cluster removed: removed Pod shop/db; removed Secret shop/db;", "root@in-cluster changed: removed Application argocd/db;",
			},
			hides: []string{"first-user", "Zmlyc3QtdXNlcg"},
		},
		"a folder that a set generates from": {
			change: files{"teams/red": "", "teams/blue/a.yaml": configMap("blue", "")},
			want: []string{
				"deleted ConfigMap team/red", "deleted Application argocd/team-red",
				"team-blue@edge added: added ConfigMap team/blue;", "team-red@edge removed: removed ConfigMap team/red;",
			},
		},
		"an object that changes hands is not deleted": {
			change: files{"web/a.yaml": "", "apps/a.yaml": configMap("a", "")},
			want:   []string{"root@in-cluster changed: moved ConfigMap shop/a;"},
		},
		"nor is one that an untouched Application wants too": {
			base:   files{"apps/twin.yaml": app("twin", "path: twin", "", ""), "twin/a.yaml": configMap("a", "")},
			change: files{"web/a.yaml": ""},
		},
		"a pattern that stops matching is pointed out": {
			change: files{"teams": ""},
			want:   []string{"deleted ConfigMap team/red", "deleted Application argocd/team-red", "team-red@edge removed: removed ConfigMap team/red;"},
			says:   []string{"matches nothing with teams/*"},
		},
		"a second claim is no move": {
			change: files{"apps/a.yaml": configMap("a", "")},
			want:   []string{"root@in-cluster changed: added ConfigMap shop/a;"},
		},
		"a version beside a random value": {
			change: files{"db/values.yaml": "{user: first-user, tag: '2'}"},
			want:   []string{"image example.test:5000/db 1>2", "db@in-cluster changed: changed Pod shop/db;" + random},
			says:   []string{"-  - image: example.test:5000/db:1\n      +  - image: example.test:5000/db:2", "random at each render: data.password"},
		},
		"random values and names alone are no change": {
			base:   files{"db/templates/job.yaml": "apiVersion: batch/v1\nkind: Job\nmetadata: {name: job-{{ randAlpha 12 | lower }}}\n"},
			change: files{"db/values.yaml": "{user: first-user, tag: '1', unused: true}"},
			says:   []string{"No changes.", "random at each render: metadata.name"},
		},
		"a real change in a file with a random line": {
			base:   files{"db/templates/secret.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: db}\ndata:\n  file: |\n    id={{ uuidv4 }}\n    user={{ .Values.user }}\n"},
			change: files{"db/values.yaml": "{user: second, tag: '1'}"},
			want:   []string{"db@in-cluster changed: changed ConfigMap shop/db;"},
			says:   []string{"     (random)\n", "+    user=second"},
		},
		"a Secret's values are masked": {
			change: files{"db/values.yaml": "{user: second-user, tag: '1'}"},
			want:   []string{"db@in-cluster changed: changed Secret shop/db;"},
			says:   []string{"+  user: ++++"},
			hides:  []string{"first-user", "Zmlyc3QtdXNlcg", "second-user", "c2Vjb25kLXVzZX"},
		},
		"a new CRD changes what an untouched chart renders": {
			base:   files{"db/templates/secret.yaml": gauge},
			change: files{"web/crd.yaml": crd},
			want:   []string{"db@in-cluster changed: added Gauge db;", "web@in-cluster changed: added CustomResourceDefinition gauges.example.test;"},
		},
		"a changed chart sees the CRD of an untouched Application": {
			base:   files{"web/crd.yaml": crd},
			change: files{"db/templates/gauge.yaml": gauge},
			want:   []string{"db@in-cluster changed:" + random + " added Gauge db;"},
		},
		"a parent that fails deletes nothing": {
			change: files{"apps/web.yaml": "apiVersion: v1\nkind: [\nmetadata:"},
			want:   []string{"root@in-cluster changed:", "error root"},
			says:   []string{"apps/web.yaml"},
		},
		"nor does a generator that cannot be evaluated": {
			change: files{"apps/teams.yaml": set("{plugin: {configMapRef: {name: teams}}}")},
			want:   []string{"root@in-cluster changed: changed ApplicationSet argocd/teams;", "not evaluated teams"},
		},
		"a chart that needs the network is never unchanged": {
			base:   files{"db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0, dependencies: [{name: sql, version: 1.0.0, repository: 'https://charts.example.test'}]}"},
			change: files{"db/values.yaml": "{tag: '2'}"},
			want:   []string{"db@in-cluster changed:", "not evaluated db"},
			says:   []string{"--offline", "apps/db.yaml:1"},
		},
		"nor is a plugin's source": {
			base: files{"apps/web.yaml": app("web", "path: web, plugin: {name: sops}", "", "")},
			want: []string{"not evaluated web"},
			says: []string{"No changes in what was evaluated."},
		},
		"a fault that the base has too": {
			base: files{"apps/web.yaml": app("web", "path: nowhere", "", "")},
			want: []string{"not evaluated web"},
		},
		"a project that starts to refuse": {
			change: files{"apps/project.yaml": `{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default, namespace: argocd},
  spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}], namespaceResourceBlacklist: [{group: '', kind: Pod}]}}`},
			want: []string{"db@in-cluster changed:", "root@in-cluster changed: added AppProject argocd/default;"},
			says: []string{"it will not be synced"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base := shop()
			maps.Copy(base, test.base)
			repo := previewtest.NewRepo(t, base)
			repo.Write(test.change)
			p := makePlan(t, repo)
			got := slices.DeleteFunc(outline(p), func(line string) bool { return strings.Contains(line, " unchanged:") })
			text := p.Text(false)
			if diff := cmp.Diff(strings.Join(test.want, "\n"), strings.Join(got, "\n")); diff != "" {
				t.Errorf("(-want +got)\n%s\n%s", diff, text)
			}
			for _, want := range test.says {
				if !strings.Contains(text, want) {
					t.Errorf("no %q in\n%s", want, text)
				}
			}
			for _, secret := range test.hides {
				if all := text + p.Markdown(plan.MaxComment) + string(must(json.Marshal(p))); strings.Contains(all, secret) {
					t.Errorf("%q shows in\n%s", secret, all)
				}
			}
			if status := repo.Git("diff", "--cached", "--name-only"); status != "" {
				t.Errorf("the index has changed: %s", status)
			}
		})
	}
}

// Each file below is reached in its own way from outside its Application's folder.
func TestSkippingHidesNoChange(t *testing.T) {
	t.Parallel()
	template := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Chart.Name }}-{{ .Release.Name }}}\ndata: {v: '{{ .Values.v }}'}\n"
	annotated := func(name string) string { return configMap(name, ", annotations: {v: 'N'}") }
	inputs := files{
		"base/a.yaml":               annotated("base"),
		"linked/a.yaml":             annotated("linked"),
		"patches/a.yaml":            annotated("own"),
		"env/my settings.env":       "V=N",
		"values/relative.yaml":      "v: N",
		"values/absolute.yaml":      "v: N",
		"values/lent.yaml":          "v: N",
		"library/values.yaml":       "v: N",
		"vendor/c-1/c/values.yaml":  "v: N",
		"component/a.yaml":          annotated("component"),
		"jsonnet-lib/lib.libsonnet": "'N'",
	}
	all := files{
		"root.yaml":                       app("root", "path: apps", "", ""),
		"apps/settings.yaml":              "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd}, data: {kustomize.buildOptions: --enable-helm --load-restrictor LoadRestrictionsNone}}",
		"base/kustomization.yaml":         "resources: [a.yaml]",
		"component/kustomization.yaml":    "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [a.yaml]}",
		"overlay/kustomization.yaml":      "resources: [../base]",
		"patched/kustomization.yaml":      "{resources: [own.yaml], patches: [{path: ../patches/a.yaml}]}",
		"patched/own.yaml":                configMap("own", ""),
		"generated/kustomization.yaml":    "configMapGenerator: [{name: env, files: ['key=../env/my settings.env']}]",
		"inflated/kustomization.yaml":     "{helmGlobals: {chartHome: ../vendor}, helmCharts: [{name: c, version: '1', repo: 'https://charts.example.test'}]}",
		"composed/kustomization.yaml":     "resources: []",
		"vendor/c-1/c/Chart.yaml":         "{apiVersion: v2, name: c, version: 1.0.0}",
		"vendor/c-1/c/templates/a.yaml":   template,
		"chart/Chart.yaml":                chart,
		"chart/templates/a.yaml":          template,
		"library/Chart.yaml":              "{apiVersion: v2, name: library, version: 1.0.0}",
		"library/templates/a.yaml":        template,
		"wrapper/Chart.yaml":              "{apiVersion: v2, name: wrapper, version: 1.0.0, dependencies: [{name: library, version: 1.0.0, repository: 'file://../library'}]}",
		"jsonnet/a.jsonnet":               "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'j'}, data: {v: import '../jsonnet-lib/lib.libsonnet'}}",
		"link/own.yaml":                   configMap("link", ""),
		"apps/lent.yaml":                  app("lent", "path: unused", "", `, sources: [{repoURL: "@URL@", path: chart, helm: {valueFiles: [$v/values/lent.yaml]}}, {repoURL: "@URL@", ref: v}]`),
		"apps/relative.yaml":              app("relative", "path: chart, helm: {valueFiles: [../values/relative.yaml]}", "", ""),
		"apps/absolute.yaml":              app("absolute", "path: chart, helm: {valueFiles: [/values/absolute.yaml]}", "", ""),
		"apps/composed.yaml":              app("composed", "path: composed, kustomize: {components: [../component]}", "", ""),
		"apps/unrelated-application.yaml": strings.Replace(app("unrelated", "path: chart", "", ""), "shop", "other", 1),
	}
	for _, name := range []string{"overlay", "patched", "generated", "inflated", "wrapper", "jsonnet", "link"} {
		all["apps/"+name+".yaml"] = app(name, "path: "+name, "", "")
	}
	version := func(names []string, n string) files {
		out := files{}
		for _, name := range names {
			out[name] = strings.ReplaceAll(inputs[name], "N", n)
		}
		return out
	}
	names := slices.Sorted(maps.Keys(inputs))
	maps.Copy(all, version(names, "one"))
	repo := previewtest.NewRepo(t, all)
	if err := os.Symlink("../linked/a.yaml", repo.Path("link/a.yaml")); err != nil {
		t.Fatal(err)
	}
	repo.Commit(nil)

	rand.New(rand.NewPCG(1, 2)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for changed := range slices.Chunk(names, 4) {
		repo.Write(version(names, "one"))
		repo.Write(version(changed, "two"))
		w := open(t, repo)
		base, head, err := w.Compare(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		quick := must(plan.Make(t.Context(), base, head))
		whole := must(plan.Make(t.Context(), must(w.ExpandBase(t.Context())), must(w.Expand(t.Context()))))
		w.Close()
		if quick.Text(false) != whole.Text(false) || whole.Summary.Applications.Changed != len(changed) || len(whole.NotEvaluated) > 0 {
			t.Errorf("with %q changed, the plan is\n%s\nand that of all renders\n%s", changed, quick.Text(false), whole.Text(false))
		}
		if !head.App("unrelated").Skipped {
			t.Error("an Application that the change cannot reach was rendered")
		}
	}
}

func TestMarkdownFitsAndKeepsTextAsText(t *testing.T) {
	t.Parallel()
	p := &plan.Plan{Errors: []plan.Problem{{Kind: "Application", Name: "a", Message: "`@team` <img src=x>\n# Heading"}}}
	for i := range 2000 {
		ref := plan.Ref{Cluster: "edge", Kind: "ConfigMap", Name: fmt.Sprint("a|", i)}
		deletion := plan.Deletion{Ref: ref}
		deletion.Outcome = plan.Deleted
		p.Deletions = append(p.Deletions, deletion)
		p.Applications = append(p.Applications, &plan.Application{Name: "a", Objects: []*plan.Object{{Ref: ref, Diff: strings.Repeat(" ```\n", 500)}}})
	}
	for _, limit := range []int{plan.MinComment, plan.MaxComment} {
		if text := p.Markdown(limit); len(text) > limit || strings.Count(text, "<details>") != strings.Count(text, "</details>") {
			t.Errorf("%d bytes for a limit of %d, or an open block", len(text), limit)
		}
	}
	text := p.Markdown(plan.MaxComment)
	for _, want := range []string{"### Will be deleted", "`ConfigMap a\\|0`", " more.", "- `` Application a: `@team` <img src=x> # Heading ``\n", "````diff\n", "Diffs cut short or left out: 2000."} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q", want)
		}
	}
}

func TestWriteFolder(t *testing.T) {
	t.Parallel()
	repo := previewtest.NewRepo(t, shop())
	repo.Write(files{"web/b.yaml": configMap("'../../b'", "")})
	w := open(t, repo)
	defer w.Close()
	tree, dir := must(w.Expand(t.Context())), t.TempDir()
	must(plan.WriteFolder(tree, dir, false))
	stale := filepath.Join(dir, "edge", "team-red", "stale.yaml")
	if err := os.WriteFile(stale, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	must(plan.WriteFolder(tree, dir, true))
	got := strings.ReplaceAll(strings.Join(must(filepath.Glob(dir+"/*/*/*")), " "), dir+"/", "")
	want := "edge/team-red/team_configmap_red.yaml in-cluster/_root/argocd_application_root.yaml in-cluster/db/shop_pod_db.yaml in-cluster/db/shop_secret_db.yaml " +
		"in-cluster/root/argocd_application_db.yaml in-cluster/root/argocd_application_team-red.yaml in-cluster/root/argocd_application_web.yaml " +
		"in-cluster/root/argocd_applicationset_teams.yaml in-cluster/web/shop_configmap_.._.._b.yaml in-cluster/web/shop_configmap_a.yaml"
	if got != want {
		t.Errorf("the files are\n%s", got)
	}
	if text := string(must(os.ReadFile(dir + "/in-cluster/db/shop_secret_db.yaml"))); !strings.Contains(text, "user: ++++") {
		t.Errorf("the Secret is\n%s", text)
	}
	if _, err := plan.WriteFolder(tree, repo.Path("web"), false); err == nil || len(must(os.ReadDir(repo.Path("web")))) != 2 {
		t.Errorf("a folder of the user's gave %v", err)
	}
}
