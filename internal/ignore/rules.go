package ignore

import (
	"encoding/base64"
	"maps"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Rules are the system's rules and one Application's. They are safe for concurrent use.
// Nil Rules have the default settings.
type Rules struct {
	system *System
	own    []*rule
}

func (r *Rules) orDefault() *Rules {
	if r == nil {
		return defaults.plain
	}
	return r
}

func (r *Rules) covering(id identity) []*rule {
	return matching(matching(nil, r.own, id), r.system.differences, id)
}

func (s *System) ignoresAggregation(gk schema.GroupKind) bool {
	return s.aggregatedRoles && gk == schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}
}

// Matches reports whether any rule but the one for status applies to an object.
func (r *Rules) Matches(gk schema.GroupKind, namespace, name string) bool {
	r = r.orDefault()
	return len(r.covering(identity{gk, namespace, name})) > 0 || r.system.knownTypes[gk] != nil || r.system.ignoresAggregation(gk)
}

// side is one version of an object, with its ignored fields.
type side struct {
	obj     map[string]any
	ignored *selection
}

// selectAll finds the ignored fields, but for status, of each of objs: live first, then desired.
func (r *Rules) selectAll(id identity, declaredOnly bool, objs ...map[string]any) ([]side, error) {
	rules, secret := r.covering(id), id.gk == schema.GroupKind{Kind: "Secret"}
	sides := make([]side, len(objs))
	for i, obj := range objs {
		if len(rules) > 0 && secret {
			obj = foldStringData(obj)
		}
		ignored, err := r.system.selectFields(rules, obj, secret)
		if err != nil {
			return nil, err
		}
		if r.system.ignoresAggregation(id.gk) && obj["aggregationRule"] != nil {
			ignored.add("rules")
		}
		sides[i] = side{obj, ignored}
	}
	if live, desired := sides[0].obj, sides[1].obj; len(rules) > 0 && desired != nil {
		o := readOwners(live, rules)
		for _, s := range sides {
			ownedWalk{s.ignored, declaredOnly}.walk(o, s.obj, live, desired, nil, nil)
		}
	}
	return sides, nil
}

// Strip removes the ignored fields from the three sides of a comparison, any of which may be nil.
// live must have its managedFields.
func (r *Rules) Strip(live, desired, lastApplied map[string]any) (l, d, a map[string]any, err error) {
	r = r.orDefault()
	id := identify(live, desired, lastApplied)
	sides, err := r.selectAll(id, false, live, desired, lastApplied)
	if err != nil {
		return live, desired, lastApplied, err
	}
	strip := func(s, other side) map[string]any {
		if r.system.ignoresStatus(id.gk) {
			s.ignored.add("status")
		}
		obj := without(s.obj, s.ignored, other.obj)
		for _, f := range r.system.knownTypes[id.gk] {
			obj, _ = canonicalAt(obj, f.path, f.as).(map[string]any)
		}
		return obj
	}
	return strip(sides[0], sides[1]), strip(sides[1], sides[0]), strip(sides[2], sides[0]), nil
}

// foldStringData writes a Secret as the API server will store it, since rules name the keys of data.
func foldStringData(secret map[string]any) map[string]any {
	plain, _ := secret["stringData"].(map[string]any)
	if len(plain) == 0 {
		return secret
	}
	data := map[string]any{}
	if encoded, ok := secret["data"].(map[string]any); ok {
		maps.Copy(data, encoded)
	}
	for key, value := range plain {
		text, isText := value.(string)
		if !isText && value != nil { // The API server will refuse it, in better words.
			return secret
		}
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	secret = maps.Clone(secret)
	secret["data"] = data
	delete(secret, "stringData")
	return secret
}
