package backup

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kedge-cd/kedge/internal/inventory"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// argoExport has the form that argocd admin export writes.
const argoExport = `apiVersion: v1
data: {url: "https://kedge.invalid"}
kind: ConfigMap
metadata: {name: argocd-cm}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: clients}
status: {resources: [{kind: Application, name: alder}]}
---
apiVersion: v1
data: {server.secretkey: c2lnbmluZw==}
kind: Secret
metadata: {name: argocd-secret}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: root, annotations: {kedge.dev/healthy-once: "true"}}
operation: {sync: {}}
spec: {destination: {name: in-cluster}}
status:
  history: [{id: 9007199254740993}]
  sync: {status: Synced}
  operationState: {phase: Succeeded}
  resources: [{kind: Application, namespace: gitops, name: root}, {kind: ApplicationSet, namespace: gitops, name: clients}]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: alder}
spec: {destination: {name: east}}
status: {operationState: {phase: Succeeded}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: busy, namespace: team}
spec: {destination: {name: east}}
status: {operationState: {phase: Running}}
---
`

func parsed(t *testing.T, text string) *Archive {
	t.Helper()
	a, err := Parse([]byte(text), false)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func written(t *testing.T, a *Archive) string {
	t.Helper()
	text, err := a.Text()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAnyTextComesBackAsItWas(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	parts := []string{"\n", "\r\n", " ", "\t", "---", "...", "#", closing, "# Kedge export, format 2", ": ", "- ", "<<", "0123", "no", "~", "1e3", "é", "\u0085", "\u2028", "\ufeff", "\x7f", "\x00", `"`, "'", "\\", "*a", "&a", "2020-01-01", "="}
	for range 300 {
		text := ""
		for range random.IntN(5) {
			text += parts[random.IntN(len(parts))]
		}
		a := parsed(t, argoExport)
		a.objects[0].Object["data"] = map[string]any{"key": text, text: []any{nil, 1.5, 1e21, int64(1) << 62, map[string]any{}}}
		file, err := a.Text()
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if diff := cmp.Diff(a.objects, parsed(t, "\ufeff"+strings.ReplaceAll(string(file), "\n", "\r\n")).objects); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestNoCutOfAnExportPassesForWhole(t *testing.T) {
	whole := parsed(t, argoExport)
	file := written(t, whole)
	if !strings.HasPrefix(file, "# Kedge export, format 1: 6 objects") || !strings.Contains(file, "HOLDS SECRETS") {
		t.Errorf("it begins otherwise:\n%s", file)
	}
	for i := 1; i < len(file); i += 3 {
		for _, part := range []string{file[:i], file[i:], file[:i-1] + file[i:]} {
			if a, err := Parse([]byte(part), false); err == nil && !cmp.Equal(a.objects, whole.objects) {
				t.Fatalf("this passes:\n%s", part)
			}
		}
	}
}

func TestAFaultIsNamed(t *testing.T) {
	file := written(t, parsed(t, argoExport))
	_, afterSettings, _ := strings.Cut(argoExport, "apiVersion: argoproj.io")
	for text, want := range map[string]string{
		strings.Replace(file, "format 1", "format 2", 1):                                   "use a newer one",
		strings.Replace(file, "kedge.invalid", "other.invalid", 1):                         "checksum",
		strings.TrimSuffix(argoExport, "---\n"):                                            "does not end with ---",
		argoExport + "{apiVersion: v1, kind: Pod, metadata: {name: a}}":                    "holds no Pod",
		argoExport + "{apiVersion: v1, data: {password: aHVudGVyMg==}}":                    "no object with a kind and a name",
		argoExport + "{apiVersion: v1, kind: Secret, metadata: {name: a, labels: {b: 1}}}": "in Secret a, metadata.labels",
		argoExport + argoExport:                                                            "ConfigMap argocd-cm appears a second time",
		"":                                                                                 "no object",
		"apiVersion: argoproj.io" + afterSettings:                                          "argocd-cm",
	} {
		_, err := Parse([]byte(text), false)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "aHVudGVy") {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, again := Parse([]byte(text), true); (again == nil) != errors.Is(err, ErrIncomplete) {
			t.Errorf("as an edited file, %q gives %v", want, again)
		}
	}
}

func TestWhatIsRestored(t *testing.T) {
	names := func(objects []*object) (all []string) {
		for _, o := range objects {
			all = append(all, describe(o))
		}
		return all
	}
	objects := slices.Concat(parsed(t, argoExport).restored(Options{Namespace: "gitops"}).stages...)
	want := []string{
		"ConfigMap gitops/argocd-cm", "Secret gitops/argocd-secret", "Application gitops/alder", "ApplicationSet gitops/clients", "Application gitops/root", "Application team/busy",
	}
	if diff := cmp.Diff(want, names(objects)); diff != "" {
		t.Fatal(diff)
	}
	apps := inventory.All[v1alpha1.Application]([]*object{objects[4], objects[2], objects[5]})
	if root := apps[0]; root.Operation != nil || root.Status.OperationState != nil || root.Status.Sync.Status != "" || len(root.Annotations) > 0 || root.Status.History[0].ID != 9007199254740993 {
		t.Errorf("on the new cluster, an Application must keep its history alone: %v", objects[4])
	}
	if apps[1].Status.OperationState == nil || apps[2].Status.OperationState != nil {
		t.Errorf("on another cluster, only a sync that has ended must be kept: %v", apps[1:])
	}
	roots := slices.Concat(parsed(t, argoExport).restored(Options{Namespace: "gitops", RootsOnly: true}).stages...)
	if diff := cmp.Diff(slices.Concat(want[:2], want[4:]), names(roots)); diff != "" {
		t.Error(diff)
	}
}

func TestWhatDeploysArgoCDIsNotLeftToItsParent(t *testing.T) {
	file := strings.Replace(argoExport, "resources: [{kind: Application, namespace: gitops, name: root}", "resources: [{kind: Application, namespace: gitops, name: cd}", 1) + `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: cd}
spec: {destination: {name: in-cluster}}
status: {resources: [{kind: StatefulSet, namespace: gitops, name: cd-argocd-application-controller}]}
---
`
	for namespace, want := range map[string]bool{"gitops": true, "elsewhere": false} {
		r := parsed(t, file).restored(Options{Namespace: namespace, RootsOnly: true})
		if got := slices.ContainsFunc(slices.Concat(r.stages...), func(o *object) bool { return r.rivals[o] }); got != want {
			t.Errorf("in %s, an Application is paused: %v", namespace, got)
		}
	}
}
