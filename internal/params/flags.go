// Package params knows the keys of argocd-cmd-params-cm: which stand for a flag, which the services follow as they
// run, and why the others have no effect.
package params

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// ConfigMap is where Argo CD keeps its services' flags.
const ConfigMap = "argocd-cmd-params-cm"

// prefixes start the keys of each program.
var prefixes = map[string]string{
	"kedge-application-controller": "controller.",
	"kedge-api-server":             "server.",
	"kedge-repo-server":            "reposerver.",
	"kedge-appset-controller":      "applicationsetcontroller.",
	"kedge-notifications":          "notificationscontroller.",
	"kedge-api-server dex":         "dexserver.",
}

// binding makes a key the default of a flag.
type binding struct {
	key, flag string
	// unset is what Argo CD takes for a key that is not set, where the flag's own default differs.
	unset string
	// convert, if set, turns the key's value into the flag's. An empty result leaves the flag alone.
	convert func(string) (string, error)
	// host fills in the host of an address that has none, even where the flag was given.
	host bool
}

// bindings lists those of the program with this prefix. Of two for one flag, the first wins.
func bindings(prefix string) []binding {
	var own []binding
	switch prefix {
	case "applicationsetcontroller.":
		own = []binding{{key: prefix + "debug", flag: "log-level", convert: debugLevel}}
	case "reposerver.":
		own = []binding{
			{key: prefix + "parallelism.limit", flag: "render-workers", convert: positive},
			{key: prefix + "max.combined.directory.manifests.size", flag: "max-combined-directory-manifests-size"},
			{key: prefix + "enable.git.submodule", flag: "no-submodules", convert: negated},
			{key: prefix + "plugin.tar.exclusions", flag: "plugin-exclude", convert: semicolons},
		}
		fallthrough
	case "server.":
		own = append(own,
			binding{key: prefix + "listen.address", flag: "listen", host: true},
			binding{key: prefix + "metrics.listen.address", flag: "metrics-listen", host: true})
	}
	return append(own,
		binding{key: prefix + "log.level", flag: "log-level", convert: level},
		binding{key: prefix + "log.format", flag: "log-format", convert: format, unset: "json"},
		binding{key: "otlp.address", flag: "otlp-address"},
		binding{key: "otlp.insecure", flag: "otlp-insecure"},
		binding{key: "otlp.headers", flag: "otlp-headers"},
		binding{key: "otlp.attrs", flag: "otlp-attrs"},
	)
}

// Fill sets each flag that was not given from the ConfigMap, which is mounted at dir. The flag set is named after
// its program. A key that cannot be used leaves its flag as it was, and gives an error.
func Fill(flags *pflag.FlagSet, dir string) (problems []error) {
	prefix, known := prefixes[flags.Name()]
	if !known || dir == "" {
		return nil
	}
	for _, b := range bindings(prefix) {
		text, err := os.ReadFile(filepath.Join(dir, b.key))
		if value := cmp.Or(strings.TrimSpace(string(text)), b.unset); value != "" {
			err = b.set(flags, value)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, fmt.Errorf("%s of %s: %w", b.key, ConfigMap, err))
		}
	}
	return problems
}

func (b binding) set(flags *pflag.FlagSet, value string) (err error) {
	flag := flags.Lookup(b.flag)
	if flag == nil {
		return fmt.Errorf("%s has no --%s", flags.Name(), b.flag)
	}
	before := flag.Value.String()
	switch {
	case b.host:
		port, open := strings.CutPrefix(before, ":")
		if !open {
			return nil
		}
		value = net.JoinHostPort(strings.Trim(value, "[]"), port)
	case flag.Changed:
		return nil
	case b.convert != nil:
		if value, err = b.convert(value); err != nil || value == "" {
			return err
		}
	}
	if err = flag.Value.Set(value); err == nil {
		flag.Changed = true
	} else if flag.Value.String() != before {
		// A switch or a number is zeroed by a value that it refuses.
		err = errors.Join(err, flag.Value.Set(before))
	}
	return err
}

// level also takes the other names of Argo CD's logger.
func level(value string) (string, error) {
	switch value = strings.ToLower(value); value {
	case "debug", "info", "warn", "error":
		return value, nil
	case "trace":
		return "debug", nil
	case "warning":
		return "warn", nil
	case "fatal", "panic":
		return "error", nil
	}
	return "", fmt.Errorf("%q is not debug, info, warn or error", value)
}

func format(value string) (string, error) {
	if value = strings.ToLower(value); value != "json" && value != "text" {
		return "", fmt.Errorf("%q is not json or text", value)
	}
	return value, nil
}

func debugLevel(value string) (string, error) {
	if on, err := strconv.ParseBool(value); !on {
		return "", err
	}
	return "debug", nil
}

// positive keeps Kedge's default where Argo CD would have no limit.
func positive(value string) (string, error) {
	if n, err := strconv.Atoi(value); n < 1 {
		return "", err
	}
	return value, nil
}

func negated(value string) (string, error) {
	on, err := strconv.ParseBool(value)
	return strconv.FormatBool(!on), err
}

// semicolons writes a list as the line of CSV that a flag takes, since a glob may hold a comma.
func semicolons(value string) (string, error) {
	var fields []string
	for item := range strings.SplitSeq(value, ";") {
		if item = strings.TrimSpace(item); item != "" {
			fields = append(fields, `"`+strings.ReplaceAll(item, `"`, `""`)+`"`)
		}
	}
	return strings.Join(fields, ","), nil
}
