package ignore

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/resource"
)

// An Application's own expressions see a Secret as its diff shows it. On the real values, whoever may edit the
// Application could read one bit by bit, from which differences an expression hides.

const maxGuesses = 8

var textLiteral = regexp.MustCompile(`"([^"]+)"`)

// hidden is jq's input for a Secret, in which each value that is not empty is mask.
func (s *System) hidden(secret map[string]any, mask string) any {
	// The second state says what the first is, which a last applied configuration need not.
	shown := redact.Objects(s.values, secret, map[string]any{"apiVersion": "v1", "kind": resource.Secret.Kind})[0]
	values, _ := secret["data"].(map[string]any)
	masks, _ := shown["data"].(map[string]any)
	for key := range masks {
		if masks[key] = mask; values[key] == "" || values[key] == nil {
			masks[key] = values[key]
		}
	}
	return forJQ(shown)
}

// selectInSecret adds what an Application's expression names. It refuses one that looks for a value which its text
// spells out: that would select nothing, and a sync would then overwrite what it was meant to keep.
func (s *System) selectInSecret(selected *selection, q *query, secret map[string]any) error {
	found := &selection{}
	if err := q.selectIn(found, s.hidden(secret, redact.Mask)); err != nil {
		return err
	}
	var guesses []string
	for _, literal := range textLiteral.FindAllStringSubmatch(q.text, maxGuesses) {
		guesses = append(guesses, literal[1], base64.StdEncoding.EncodeToString([]byte(literal[1])))
	}
	if slices.ContainsFunc(guesses, func(guess string) bool {
		other := &selection{}
		return q.selectIn(other, s.hidden(secret, guess)) != nil || !reflect.DeepEqual(found, other)
	}) {
		return fmt.Errorf("jqPathExpressions: %.200q depends on a Secret's values, which an Application's rules do not see: "+
			"select by key, or move it to resource.customizations.ignoreDifferences in argocd-cm", q.text)
	}
	selected.merge(found)
	return nil
}
