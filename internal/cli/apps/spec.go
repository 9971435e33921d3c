package apps

import (
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/render/manifest"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type (
	spec   = v1alpha1.ApplicationSpec
	source = v1alpha1.ApplicationSource
)

func ensure[T any](field **T) *T {
	if *field == nil {
		*field = new(T)
	}
	return *field
}

func beforeEquals(text string) string {
	key, _, _ := strings.Cut(text, "=")
	return key
}

// imageName is the part of a Kustomize image that says which image it replaces.
func imageName(image string) string {
	name, _, _ := strings.Cut(beforeEquals(image), "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		return name[:colon]
	}
	return name
}

func bindSourceFlags(cmd *cobra.Command) *command.Edits[source] {
	e := command.NewEdits[source](cmd)
	e.Text("repo", "the repository's URL", func(s *source) *string { return &s.RepoURL })
	e.Text("path", "the folder in the repository", func(s *source) *string { return &s.Path })
	e.Text("revision", "the branch, tag, commit or chart version to follow", func(s *source) *string { return &s.TargetRevision })
	e.Text("tag-prefix", "what tags begin with, before the version that --revision matches", func(s *source) *string { return &s.TagPrefix })
	e.Text("helm-chart", "the chart's name, in a Helm repository", func(s *source) *string { return &s.Chart })
	e.Text("ref", "the name under which other sources read this one's files", func(s *source) *string { return &s.Ref })
	e.Text("config-management-plugin", "the plugin's name", func(s *source) *string { return &ensure(&s.Plugin).Name })
	e.Pairs("plugin-env", "a variable for the plugin", func(s *source, name, value string) error {
		p := ensure(&s.Plugin)
		p.Env = command.Put(p.Env, v1alpha1.EnvEntry{Name: name, Value: value}, func(e v1alpha1.EnvEntry) string { return e.Name })
		return nil
	})
	bindHelmFlags(e)
	bindKustomizeFlags(e)
	bindDirectoryFlags(e)
	return e
}

func bindHelmFlags(e *command.Edits[source]) {
	helm := func(s *source) *v1alpha1.ApplicationSourceHelm { return ensure(&s.Helm) }
	e.Text("release-name", "Helm's release name", func(s *source) *string { return &helm(s).ReleaseName })
	e.Text("helm-version", "Helm's version", func(s *source) *string { return &helm(s).Version })
	e.Text("helm-namespace", "the namespace to render the chart for", func(s *source) *string { return &helm(s).Namespace })
	e.Text("helm-kube-version", "the Kubernetes version to render the chart for", func(s *source) *string { return &helm(s).KubeVersion })
	e.List("helm-api-versions", "an API version to render the chart for", func(s *source) *[]string { return &helm(s).APIVersions })
	e.List("values", "a values file", func(s *source) *[]string { return &helm(s).ValueFiles })
	e.Switch("ignore-missing-value-files", "skip values files that do not exist", func(s *source) *bool { return &helm(s).IgnoreMissingValueFiles })
	e.Switch("helm-pass-credentials", "send the repository's credentials to every host", func(s *source) *bool { return &helm(s).PassCredentials })
	e.Switch("helm-skip-crds", "leave out the chart's CRDs", func(s *source) *bool { return &helm(s).SkipCRDs })
	e.Switch("helm-skip-tests", "leave out the chart's tests", func(s *source) *bool { return &helm(s).SkipTests })
	e.Switch("helm-skip-schema-validation", "do not check the values against the chart's schema", func(s *source) *bool { return &helm(s).SkipSchemaValidation })
	parameter := func(forceString bool) func(*source, string, string) error {
		return func(s *source, name, value string) error {
			helm(s).Parameters = command.Put(helm(s).Parameters, v1alpha1.HelmParameter{Name: name, Value: value, ForceString: forceString},
				func(p v1alpha1.HelmParameter) string { return p.Name })
			return nil
		}
	}
	e.Pairs("parameter p", "a Helm parameter", parameter(false))
	e.Pairs("helm-set", "a Helm parameter", parameter(false))
	e.Pairs("helm-set-string", "a Helm parameter that stays text", parameter(true))
	e.Pairs("helm-set-file", "a Helm parameter from a file of the repository", func(s *source, name, path string) error {
		helm(s).FileParameters = command.Put(helm(s).FileParameters, v1alpha1.HelmFileParameter{Name: name, Path: path},
			func(p v1alpha1.HelmFileParameter) string { return p.Name })
		return nil
	})
	file := e.Flags().String("values-literal-file", "", "a `FILE` or URL whose text becomes the Helm values")
	// Standard input can be read only once, and an edit may be made again.
	var text []byte
	e.On("values-literal-file", func(c *command.Call, s *source) (err error) {
		if text == nil {
			text, err = c.ReadText(*file)
		}
		for _, fault := range manifest.Documents(text) {
			err = errors.Join(err, fault)
		}
		// An object would win over the text.
		helm(s).Values, helm(s).ValuesObject = string(text), nil
		return err
	})
}

func bindKustomizeFlags(e *command.Edits[source]) {
	k := func(s *source) *v1alpha1.ApplicationSourceKustomize { return ensure(&s.Kustomize) }
	e.Text("nameprefix", "Kustomize's name prefix", func(s *source) *string { return &k(s).NamePrefix })
	e.Text("namesuffix", "Kustomize's name suffix", func(s *source) *string { return &k(s).NameSuffix })
	e.Text("kustomize-namespace", "Kustomize's namespace", func(s *source) *string { return &k(s).Namespace })
	e.Text("kustomize-version", "Kustomize's version", func(s *source) *string { return &k(s).Version })
	e.Text("kustomize-kube-version", "the Kubernetes version for Kustomize's charts", func(s *source) *string { return &k(s).KubeVersion })
	e.List("kustomize-api-versions", "an API version for Kustomize's charts", func(s *source) *[]string { return &k(s).APIVersions })
	e.Switch("ignore-missing-components", "skip components that do not exist", func(s *source) *bool { return &k(s).IgnoreMissingComponents })
	e.Switch("kustomize-force-common-label", "let common labels replace the kustomization's", func(s *source) *bool { return &k(s).ForceCommonLabels })
	e.Switch("kustomize-force-common-annotation", "the same for annotations", func(s *source) *bool { return &k(s).ForceCommonAnnotations })
	e.Switch("kustomize-label-without-selector", "keep common labels out of selectors and templates", func(s *source) *bool { return &k(s).LabelWithoutSelector })
	e.Switch("kustomize-label-include-templates", "but put them in templates", func(s *source) *bool { return &k(s).LabelIncludeTemplates })
	e.Each("kustomize-image", "an image, as NAME:TAG or OLD=NEW:TAG", func(s *source, image string) error {
		k(s).Images = command.Put(k(s).Images, image, imageName)
		return nil
	})
	e.Pairs("kustomize-replica", "a workload's number of replicas", func(s *source, name, value string) error {
		count, err := strconv.ParseUint(value, 10, 31)
		if err != nil {
			return fmt.Errorf("%q is no number of replicas", value)
		}
		k(s).Replicas = command.Put(k(s).Replicas, v1alpha1.KustomizeReplica{Name: name, Count: intstr.FromInt32(int32(count))},
			func(r v1alpha1.KustomizeReplica) string { return r.Name })
		return nil
	})
	e.Pairs("kustomize-common-label", "a label for every object", func(s *source, key, value string) error {
		k(s).CommonLabels = with(k(s).CommonLabels, map[string]string{key: value})
		return nil
	})
	e.Pairs("kustomize-common-annotation", "an annotation for every object", func(s *source, key, value string) error {
		k(s).CommonAnnotations = with(k(s).CommonAnnotations, map[string]string{key: value})
		return nil
	})
}

func with(base, more map[string]string) map[string]string {
	if base == nil {
		return more
	}
	maps.Copy(base, more)
	return base
}

func bindDirectoryFlags(e *command.Edits[source]) {
	d := func(s *source) *v1alpha1.ApplicationSourceDirectory { return ensure(&s.Directory) }
	e.Switch("directory-recurse", "read subfolders too", func(s *source) *bool { return &d(s).Recurse })
	e.Text("directory-include", "a pattern of the files to read", func(s *source) *string { return &d(s).Include })
	e.Text("directory-exclude", "a pattern of the files to leave out", func(s *source) *string { return &d(s).Exclude })
	e.Each("jsonnet-libs", "a folder of Jsonnet libraries", func(s *source, folder string) error {
		d(s).Jsonnet.Libs = command.Add(d(s).Jsonnet.Libs, folder)
		return nil
	})
	variable := func(flag, usage string, list func(*source) *[]v1alpha1.JsonnetVar) {
		for suffix, as := range map[string]string{"-str": ", as text", "-code": ", as code"} {
			e.Pairs(flag+suffix, usage+as, func(s *source, name, value string) error {
				*list(s) = command.Put(*list(s), v1alpha1.JsonnetVar{Name: name, Value: value, Code: suffix == "-code"}, func(v v1alpha1.JsonnetVar) string { return v.Name })
				return nil
			})
		}
	}
	variable("jsonnet-ext-var", "an external variable of Jsonnet", func(s *source) *[]v1alpha1.JsonnetVar { return &d(s).Jsonnet.ExtVars })
	variable("jsonnet-tla", "a top-level argument of Jsonnet", func(s *source) *[]v1alpha1.JsonnetVar { return &d(s).Jsonnet.TLAs })
}

func bindSpecFlags(cmd *cobra.Command) *command.Edits[spec] {
	e := command.NewEdits[spec](cmd)
	e.Text("project", "the project", func(s *spec) *string { return &s.Project })
	e.Text("dest-namespace", "the namespace to deploy to", func(s *spec) *string { return &s.Destination.Namespace })
	// A destination has a server or a name, never both.
	e.Text("dest-server", "the cluster to deploy to, by its address", func(s *spec) *string { s.Destination.Name = ""; return &s.Destination.Server })
	e.Text("dest-name", "the cluster to deploy to, by its name", func(s *spec) *string { s.Destination.Server = ""; return &s.Destination.Name })
	cmd.MarkFlagsMutuallyExclusive("dest-server", "dest-name")
	limit := e.Flags().Int64("revision-history-limit", 10, "how many deployments to remember")
	e.On("revision-history-limit", func(_ *command.Call, s *spec) error { s.RevisionHistoryLimit = limit; return nil })
	e.Each("sync-option", "a sync option, such as Prune=false; a leading ! removes it", func(s *spec, option string) error {
		policy := ensure(&s.SyncPolicy)
		if unwanted, found := strings.CutPrefix(option, "!"); found {
			policy.SyncOptions = command.Remove(policy.SyncOptions, unwanted)
		} else {
			policy.SyncOptions = command.Put(policy.SyncOptions, option, beforeEquals)
		}
		return nil
	})
	bindAutomationFlags(cmd, e)
	bindRetryFlags(cmd, e)
	return e
}

func bindAutomationFlags(cmd *cobra.Command, e *command.Edits[spec]) {
	policy := command.Choose(cmd, "sync-policy", "", "whether it syncs by itself", "", "automated", "auto", "automatic", "manual", "none")
	e.On("sync-policy", func(_ *command.Call, s *spec) error {
		if strings.HasPrefix(policy.Value, "auto") {
			ensure(&ensure(&s.SyncPolicy).Automated).Enabled = nil
		} else if s.SyncPolicy != nil {
			s.SyncPolicy.Automated = nil
		}
		return nil
	})
	option := func(flag, usage string, field func(*v1alpha1.SyncPolicyAutomated) **bool) {
		on := e.Flags().Bool(flag, false, usage)
		e.On(flag, func(_ *command.Call, s *spec) error {
			if s.SyncPolicy != nil && s.SyncPolicy.Automated != nil {
				*field(s.SyncPolicy.Automated) = on
			} else if *on {
				return errors.New("it needs --sync-policy automated")
			}
			return nil
		})
	}
	option("auto-prune", "let automatic syncs delete what has left Git", func(a *v1alpha1.SyncPolicyAutomated) **bool { return &a.Prune })
	option("self-heal", "let automatic syncs undo changes in the cluster", func(a *v1alpha1.SyncPolicyAutomated) **bool { return &a.SelfHeal })
	option("allow-empty", "let automatic syncs delete every object", func(a *v1alpha1.SyncPolicyAutomated) **bool { return &a.AllowEmpty })
}

// bindRetryFlags changes only the parts of a strategy that are given.
func bindRetryFlags(cmd *cobra.Command, e *command.Edits[spec]) {
	const prefix = "sync-retry-"
	given := &retryFlags{}
	given.bind(cmd, prefix)
	e.On(prefix+"limit", func(_ *command.Call, s *spec) error {
		if policy := ensure(&s.SyncPolicy); policy.Retry == nil || given.limit == 0 {
			policy.Retry = given.strategy()
		} else {
			policy.Retry.Limit = given.limit
		}
		return nil
	})
	for flag, set := range map[string]func(*v1alpha1.RetryStrategy){
		"backoff-duration":     func(r *v1alpha1.RetryStrategy) { ensure(&r.Backoff).Duration = given.first.String() },
		"backoff-max-duration": func(r *v1alpha1.RetryStrategy) { ensure(&r.Backoff).MaxDuration = given.longest.String() },
		"backoff-factor":       func(r *v1alpha1.RetryStrategy) { ensure(&r.Backoff).Factor = &given.factor },
		"refresh":              func(r *v1alpha1.RetryStrategy) { r.Refresh = given.refresh },
	} {
		e.On(prefix+flag, func(_ *command.Call, s *spec) error {
			if s.SyncPolicy == nil || s.SyncPolicy.Retry == nil {
				return errors.New("it needs --" + prefix + "limit")
			}
			set(s.SyncPolicy.Retry)
			return nil
		})
	}
}
