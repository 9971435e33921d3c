package ignore

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kedge-cd/kedge/internal/pattern"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// rule is one entry of ignoreDifferences, compiled.
type rule struct {
	group, kind     pattern.Glob
	namespace, name string
	pointers        [][]string
	queries         []*query
	managers        []string
	// own is true for an Application's rule, and false for one of argocd-cm.
	own bool
}

var (
	unescapeToken = strings.NewReplacer("~1", "/", "~0", "~")
	escapeToken   = strings.NewReplacer("/", "~1", "~", "~0")
)

// newRule compiles what it can, and reports the rest.
func newRule(spec v1alpha1.ResourceIgnoreDifferences) (*rule, error) {
	group, groupErr := pattern.Compile(spec.Group)
	kind, kindErr := pattern.Compile(spec.Kind)
	problems := []error{groupErr, kindErr}
	r := &rule{group: group, kind: kind, namespace: spec.Namespace, name: spec.Name, managers: spec.ManagedFieldsManagers}
	repeats := map[string]int{}
	for _, pointer := range spec.JSONPointers {
		// As in Argo CD, whatever precedes the first slash is skipped, and a pointer without one selects nothing.
		tokens := strings.Split(pointer, "/")[1:]
		if len(tokens) == 0 {
			continue
		}
		for i, token := range tokens {
			tokens[i] = unescapeToken.Replace(token)
		}
		// Argo CD removes one item after another, so /args/0 written twice means the first two.
		if index, err := strconv.Atoi(tokens[len(tokens)-1]); err == nil && repeats[pointer] > 0 && index >= 0 {
			tokens[len(tokens)-1] = strconv.Itoa(index + repeats[pointer])
		}
		repeats[pointer]++
		r.pointers = append(r.pointers, tokens)
	}
	for _, expression := range spec.JQPathExpressions {
		q, err := compileQuery(expression)
		if err != nil {
			problems = append(problems, fmt.Errorf("jqPathExpressions: %.200q: %w", expression, err))
			continue
		}
		r.queries = append(r.queries, q)
	}
	return r, errors.Join(problems...)
}

type identity struct {
	gk              schema.GroupKind
	namespace, name string
}

// identify names the first of objs that exists.
func identify(objs ...map[string]any) identity {
	for _, obj := range objs {
		if obj != nil {
			u := unstructured.Unstructured{Object: obj}
			return identity{u.GroupVersionKind().GroupKind(), u.GetNamespace(), u.GetName()}
		}
	}
	return identity{}
}

// matching appends the rules that cover an object.
func matching(found, rules []*rule, id identity) []*rule {
	for _, r := range rules {
		if (r.name == "" || r.name == id.name) && (r.namespace == "" || r.namespace == id.namespace) &&
			r.kind.Match(id.gk.Kind) && r.group.Match(id.gk.Group) {
			found = append(found, r)
		}
	}
	return found
}

// selectFields finds the fields of obj that the rules' pointers and queries name.
func (s *System) selectFields(rules []*rule, obj map[string]any, secret bool) (*selection, error) {
	selected := &selection{}
	if obj == nil {
		return selected, nil
	}
	var input any
	for _, r := range rules {
		for _, tokens := range r.pointers {
			selectPointer(selected, obj, tokens)
		}
		for _, q := range r.queries {
			if secret && r.own {
				if err := s.selectInSecret(selected, q, obj); err != nil {
					return nil, err
				}
				continue
			}
			if input == nil {
				input = forJQ(obj)
			}
			if err := q.selectIn(selected, input); err != nil {
				return nil, err
			}
		}
	}
	return selected, nil
}

func selectPointer(selected *selection, value any, tokens []string) {
	path := make([]any, len(tokens))
	for i, token := range tokens {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			path[i] = token
			value, found = parent[token]
		case []any:
			index, err := strconv.Atoi(token)
			if index < 0 {
				index += len(parent)
			}
			if found = err == nil && index >= 0 && index < len(parent); found {
				path[i], value = index, parent[index]
			}
		}
		if !found {
			return
		}
	}
	selected.add(path...)
}
