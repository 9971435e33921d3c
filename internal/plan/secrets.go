package plan

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/diff"
	"github.com/kedge-cd/kedge/internal/preview"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/resource"
)

// shortestSecret keeps values such as "true" and "admin" readable.
const shortestSecret = 6

// secrets are lines of Secrets' values, plain and in base64.
type secrets map[string]bool

// secretsBelow gives, for each Application and set, the values of the Secrets that it leads to. Its own manifest
// may hold them too, as Helm values or a patch.
func secretsBelow(tree *preview.Tree) map[place]secrets {
	all := map[place]secrets{}
	for _, app := range tree.Apps {
		values := secretsOf(app)
		for ; len(values) > 0 && app.Parent != nil; app = app.Parent {
			places := []place{placeOfApp(app)}
			if app.Set != nil {
				places = append(places, placeOf(app.Set.Object))
			}
			for _, at := range places {
				if all[at] == nil {
					all[at] = secrets{}
				}
				for _, value := range values {
					all[at][value] = true
				}
			}
		}
	}
	return all
}

func placeOfApp(app *preview.App) place {
	return place{app.Parent.Cluster.Key(), resource.Key{Group: resource.Application.Group, Kind: resource.Application.Kind, Namespace: app.Namespace, Name: app.Name}}
}

func secretsOf(app *preview.App) (values []string) {
	for _, object := range app.Objects {
		if !object.Key.Is(resource.Secret) {
			continue
		}
		data := resource.Child(diff.FoldStringData(object.Fields()), "data")
		for key := range data {
			encoded := resource.Text(data, key)
			plain, _ := base64.StdEncoding.DecodeString(encoded)
			for line := range strings.Lines(string(plain)) {
				if line = strings.TrimSpace(line); len(line) >= shortestSecret {
					values = append(values, line, encoded)
				}
			}
		}
	}
	return values
}

// hideInputs masks, in place, the values that two states of an Application or a set pass on to Secrets.
// A value that is new gets a longer mask.
func (c *comparison) hideInputs(at place, old, current map[string]any) {
	before, after := c.base.secrets[at], c.head.secrets[at]
	if len(before)+len(after) == 0 {
		return
	}
	mask := func(value string) string {
		switch {
		case before[value]:
			return redact.Mask
		case after[value]:
			return redact.Mask + "++++"
		}
		return value
	}
	hide(old["spec"], false, mask)
	hide(current["spec"], false, mask)
}

// hide leaves alone what says where things are, such as a path that a Secret happens to repeat.
func hide(value any, inInputs bool, mask func(string) string) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = hide(item, inInputs || slices.Contains([]string{"helm", "kustomize", "jsonnet", "generators", "templatePatch"}, key), mask)
		}
	case []any:
		for i, item := range value {
			value[i] = hide(item, inInputs, mask)
		}
	case string:
		if inInputs {
			return hideInText(value, mask)
		}
	}
	return value
}

// hideInText takes a text for YAML: a value is a line, the rest of a line after its key, or a word.
func hideInText(text string, mask func(string) string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		_, rest, _ := strings.Cut(line, ": ")
		rest = strings.TrimSpace(rest)
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',{}[]", r) })
		for _, value := range append([]string{strings.TrimSpace(line), rest, strings.Trim(rest, `"'`)}, words...) {
			if masked := mask(value); masked != value {
				line = strings.ReplaceAll(line, value, masked)
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
