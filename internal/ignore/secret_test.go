package ignore

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestAnApplicationsExpressionsCannotTellSecretValuesApart(t *testing.T) {
	cm := map[string]string{"resource.sensitive.mask.annotations": "token"}
	compared := func(cm map[string]string, rule, value string) string {
		secret := object(t, `apiVersion: v1, kind: Secret, data: {a: `+value+`, empty: "", tls.crt: eA==}, metadata: {name: web, annotations: {token: `+value+
			`, kubectl.kubernetes.io/last-applied-configuration: '{"data": {"a": "`+value+`"}}'}}`)
		live, _, _, err := rulesFor(t, cm, rule).Strip(secret, secret, nil)
		if err != nil {
			return err.Error()
		}
		data, _ := live["data"].(map[string]any)
		return strings.Join(slices.Sorted(maps.Keys(data)), " ")
	}
	const all, refused = "a empty tls.crt", "depends on a Secret's values"
	for expression, want := range map[string]string{
		`.data["tls.crt"]`:                          "a empty",
		`select(.metadata.name == "web") | .data.a`: "empty tls.crt",
		`.data[] | select(. == "")`:                 "a tls.crt",
		`.data.a | select(. != null)`:               "empty tls.crt",

		`.data.a | select(. == "c2VjcmV0")`:                 refused,
		`.data.a | select(@base64d | startswith("sec"))`:    refused,
		`select(.data.a | explode[0] == 99) | .data.a`:      all,
		`select(.data.a | length == 4) | .data.a`:           all,
		`select(.data.a == .data[.data | keys[2]]) | .data`: "",

		`select(.metadata.annotations.token | explode[0] == 99) | .data.a`:    all,
		`select([.metadata.annotations[] | explode[]] | index(86)) | .data.a`: all,
	} {
		for _, value := range []string{"c2VjcmV0", "eA=="} {
			got := compared(cm, "jqPathExpressions: ["+strconv.Quote(expression)+"]", value)
			if got != want && (want != refused || !strings.Contains(got, want)) {
				t.Errorf("%s on %s leaves %q; want %q", expression, value, got, want)
			}
		}
	}
	trusted := map[string]string{"resource.customizations.ignoreDifferences.Secret": `jqPathExpressions: ['.data[] | select(. == "c2VjcmV0")']`}
	if got := compared(trusted, "", "c2VjcmV0"); got != "empty tls.crt" {
		t.Errorf("a rule of argocd-cm leaves %q", got)
	}
}
