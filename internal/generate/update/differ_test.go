package update

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func parseApp(t *testing.T, metadata, spec string) *v1alpha1.Application {
	t.Helper()
	app := &v1alpha1.Application{}
	text := `{metadata: {name: a, ownerReferences: [{kind: ApplicationSet, name: s}], ` + metadata + `}, spec: {` + spec + `}}`
	if err := yaml.UnmarshalStrict([]byte(text), app); err != nil {
		t.Fatal(err)
	}
	return app
}

// SET-38
func TestAnUpdateThatCannotLastIsNotRepeated(t *testing.T) {
	d, err := Policy{}.Differ(&v1alpha1.ApplicationSet{})
	if err != nil {
		t.Fatal(err)
	}
	values := func(object string) *v1alpha1.Application {
		return parseApp(t, "", `sources: [{repoURL: r, helm: {valuesObject: `+object+`}}]`)
	}
	plain, refreshing := parseApp(t, "", ""), parseApp(t, "annotations: {argocd.argoproj.io/refresh: hard}", "")
	for name, c := range map[string]struct {
		stored, generated *v1alpha1.Application
		written           bool
	}{
		"a refresh that is done":         {plain, refreshing, false},
		"a refresh that is not yet done": {refreshing, plain, false},
		"a finalizer with no hook":       {plain, parseApp(t, "finalizers: [post-delete-finalizer.argocd.argoproj.io]", ""), false},
		"any other finalizer":            {plain, parseApp(t, "finalizers: [example.test/f]", ""), true},
		"a null that the server dropped": {values("{a: 1}"), values("{a: 1, b: null}"), false},
		"a value that becomes null":      {values("{a: 1, b: 2}"), values("{a: 1, b: null}"), true},
		"a null that goes":               {values("{a: 1, b: null}"), values("{a: 1}"), true},
	} {
		if patch, err := d.Patch(c.stored, c.generated); err != nil || (len(patch) > 0) != c.written {
			t.Errorf("%s: the patch is %v, and the fault %v", name, patch, err)
		}
	}
}
