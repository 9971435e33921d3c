package notify

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const stateSize = 100

// State is when each message was sent, in seconds since 1970, by its key.
type State map[string]int64

// ReadState takes an annotation that cannot be read for an empty one.
func ReadState(annotation string) State {
	var state State
	if json.Unmarshal([]byte(annotation), &state) != nil || state == nil {
		return State{}
	}
	return state
}

// Key names the message that a verdict calls for on this route.
func (r Route) Key(v Verdict) string {
	parts := slices.DeleteFunc([]string{v.OncePer, r.Tenant}, func(part string) bool { return part == "" })
	return strings.Join(append(parts, r.Trigger, v.id, r.Service, r.Recipient), ":")
}

// ToldOtherwise reports whether a trigger of the same name but other wording has sent this news: for the same oncePer
// value, or since the last operation began. So Argo CD's catalogue can give way to ours with nothing sent again.
func (s State) ToldOtherwise(r Route, v Verdict, subject *Subject) bool {
	for key, sent := range s {
		head, ok := strings.CutSuffix(key, ":"+r.Service+":"+r.Recipient)
		oncePer, id, found := strings.Cut(":"+head, strings.TrimSuffix(":"+r.Tenant, ":")+":"+r.Trigger+":[")
		if ok && found && "["+id != v.id && (oncePer == ":"+v.OncePer || sent >= subject.Status.OperationState.StartedAt.Unix()) {
			return true
		}
	}
	return false
}

// Annotation keeps the newest keys, and all that still hold: to forget one of those would send it again.
// It is empty for an empty state.
func (s State) Annotation(holding map[string]bool) string {
	if len(s) == 0 {
		return ""
	}
	kept := maps.Clone(s)
	for _, key := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(cmp.Compare(s[a], s[b]), cmp.Compare(a, b)) }) {
		if len(kept) > stateSize && !holding[key] {
			delete(kept, key)
		}
	}
	// Numbers by name always encode.
	text, _ := json.Marshal(kept)
	return string(text)
}
