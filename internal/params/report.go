package params

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// followed are the keys that the services read from the cluster, by prefix.
var followed = map[string][]string{
	"application.": {"namespaces"},
	"controller.": {
		"sync.timeout.seconds", "resource.health.persist", "self.heal.timeout.seconds",
		"self.heal.backoff.timeout.seconds", "self.heal.backoff.factor", "self.heal.backoff.cap.seconds",
	},
	"server.": {
		"insecure", "rootpath", "basehref", "api.content.types", "x.frame.options", "content.security.policy",
		"sync.replace.allowed", "tls.minversion", "tls.maxversion",
	},
	"reposerver.": {"include.hidden.directories"},
	"applicationsetcontroller.": {
		"namespaces", "policy", "enable.policy.override", "dryrun", "global.preserved.annotations", "global.preserved.labels",
		"requeue.after", "enable.new.git.file.globbing", "enable.scm.providers", "allowed.scm.providers",
		"enable.tokenref.strict.mode", "scm.root.ca.path", "scm.proxy.url", "scm.no.proxy", "status.max.resources.count",
		"enable.leader.election",
	},
	"notificationscontroller.": {"selfservice.enabled"},
}

// fixed are the switches that Kedge has in one position only.
var fixed = map[string]struct {
	on  bool
	why string
}{
	"controller.diff.server.side":                       {true, "Kedge always asks the cluster about an object that seems to differ"},
	"applicationsetcontroller.enable.progressive.syncs": {true, "a set's rollout strategy always counts"},
	"server.disable.auth":                               {false, "Kedge always checks permissions; users.anonymous.enabled in argocd-cm admits everyone"},
	"server.enable.proxy.extension":                     {false, "Kedge loads no extensions"},
	"hydrator.enabled":                                  {false, "Kedge has no source hydrator"},
	"reposerver.allow.oob.symlinks":                     {false, "a link that leaves its repository is never followed"},
}

var reasons = []struct {
	keys *regexp.Regexp
	why  string
}{
	{regexp.MustCompile(`^(repo|redis|server\.dex)\.server$`), "it names Argo CD's service, and the chart gives each service the addresses of Kedge's"},
	{
		regexp.MustCompile(`\.(repo|dex)\.server\.(plaintext|strict\.tls|ca\.|client\.)|^(repo|dex)server\.(disable\.tls|tls\.|client\.ca)`),
		"the services know each other by the Secret kedge-internal, unless they run with --plaintext",
	},
	{regexp.MustCompile(`\.k8s\.client\.(qps|burst)$|\.kubectl\.parallelism\.limit$`), "Kedge leaves rate limits to the cluster's priority and fairness"},
	{regexp.MustCompile(`\.processors(\.count)?$|\.concurrent\.reconciliations\.max$`), "Kedge has no such pool of workers to size"},
	{regexp.MustCompile(`\.cache\.expiration$`), "Kedge's caches have no such setting"},
	{regexp.MustCompile(`^controller\.sync\.wave\.delay\.seconds$`), "a wave is judged only on status that follows its own write, so it needs no pause"},
}

// Ignored says of each key that has no effect why that is, in the keys' order. It shows no value, since one may be secret.
func Ignored(data map[string]string) []string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if why := whyIgnored(key, strings.TrimSpace(data[key])); why != "" {
			lines = append(lines, fmt.Sprintf("%s of %s has no effect: %s", key, ConfigMap, why))
		}
	}
	return lines
}

func whyIgnored(key, value string) string {
	if value == "" || honoured(key) {
		return ""
	}
	if position, ok := fixed[key]; ok {
		if on, err := strconv.ParseBool(value); err == nil && on == position.on {
			return ""
		}
		return position.why
	}
	for _, reason := range reasons {
		if reason.keys.MatchString(key) {
			return reason.why
		}
	}
	return "Kedge has no equivalent"
}

func honoured(key string) bool {
	first, rest, _ := strings.Cut(key, ".")
	if slices.Contains(followed[first+"."], rest) {
		return true
	}
	for _, prefix := range prefixes {
		if slices.ContainsFunc(bindings(prefix), func(b binding) bool { return b.key == key }) {
			return true
		}
	}
	return false
}
