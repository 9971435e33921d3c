// Command kedge-appset-controller turns ApplicationSets into Applications.
package main

import (
	"context"
	"log/slog"

	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/services/appsetcontroller"
)

func main() {
	config := appsetcontroller.Config{Params: map[string]string{}}
	flags := pflag.NewFlagSet("kedge-appset-controller", pflag.ContinueOnError)
	config.Options.Bind(flags, ":8087")
	config.ClusterOptions.Bind(flags)
	param := func(declare func(name, usage string, set func(string) error), name, key, usage string) {
		key = "applicationsetcontroller." + key
		declare(name, usage+"; wins over the key "+key+" of argocd-cmd-params-cm", func(value string) error {
			config.Params[key] = value
			return nil
		})
	}
	param(flags.Func, "applicationset-namespaces", "namespaces", "more namespaces that may hold sets, as globs or /regular expressions/")
	param(flags.Func, "policy", "policy", "what every set may do: sync, create-only, create-update or create-delete")
	param(flags.BoolFunc, "enable-policy-override", "enable.policy.override", "let a set's own policy win over --policy")
	param(flags.BoolFunc, "dry-run", "dryrun", "write no Application, and say what would be written")
	param(flags.Func, "preserved-annotations", "global.preserved.annotations", "annotations that no set overwrites")
	param(flags.Func, "preserved-labels", "global.preserved.labels", "labels that no set overwrites")
	param(flags.Func, "requeue-after", "requeue.after", "how often Git and cluster decision generators run (default 3m)")
	param(flags.BoolFunc, "enable-new-git-file-globbing", "enable.new.git.file.globbing", "have only ** cross folders in a Git generator's files")
	param(flags.BoolFunc, "enable-scm-providers", "enable.scm.providers", "allow the SCM provider and pull request generators (default true)")
	param(flags.Func, "allowed-scm-providers", "allowed.scm.providers", "the only API URLs that those generators may name")
	param(flags.BoolFunc, "token-ref-strict-mode", "enable.tokenref.strict.mode", "take tokens only from Secrets labelled as scm-creds")
	param(flags.Func, "scm-root-ca-path", "scm.root.ca.path", "a file of certificates to trust for code hosts")
	param(flags.Func, "scm-proxy-url", "scm.proxy.url", "a proxy for code hosts")
	param(flags.Func, "scm-no-proxy", "scm.no.proxy", "hosts to reach without that proxy")
	param(flags.Func, "max-resources-status-count", "status.max.resources.count", "how many Applications a set's status lists (default 5000)")
	param(flags.BoolFunc, "enable-leader-election", "enable.leader.election", "work only while holding a Lease, so that several replicas can run")
	flags.StringSliceVar(&config.MetricsLabels, "metrics-applicationset-labels", nil, "labels of sets to show in argocd_appset_labels")
	process.Main(flags, &config.Options, func(ctx context.Context) error {
		klog.SetSlogLogger(slog.Default())
		return appsetcontroller.Run(ctx, config)
	})
}
