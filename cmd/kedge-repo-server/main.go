// Command kedge-repo-server resolves revisions and renders manifests. As `kedge-repo-server plugin`, it is the
// sidecar of a config management plugin.
package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/render"
	"github.com/kedge-cd/kedge/internal/source/git"
	"github.com/kedge-cd/kedge/services/reposerver"
)

func main() {
	render.ServeIfWorker()
	if len(os.Args) > 1 && os.Args[1] == "copy" {
		copyMain(os.Args[2:])
		return
	}
	if takeSidecarMode() {
		sidecarMain()
		return
	}

	var config reposerver.Config
	flags := pflag.NewFlagSet("kedge-repo-server", pflag.ContinueOnError)
	config.Bind(flags, ":8084")
	sizeVar := func(target *int64, name string, value int64, usage string) {
		*target = value
		flags.Var((*size)(target), name, usage)
	}
	flags.StringVar(&config.Listen, "listen", ":8081", "address of the gRPC service; port 0 picks a free one")
	flags.StringVar(&config.CacheDir, "cache-dir", "", "folder of the disk cache; by default kedge/repo-server in the user's cache directory")
	sizeVar(&config.CacheSize, "cache-size", git.DefaultCacheSize, "limit on the Git objects kept on disk")
	sizeVar(&config.MaxFileSize, "max-file-size", git.DefaultMaxFileSize, "limit on one file of a Git repository")
	sizeVar(&config.MaxFetchSize, "max-fetch-size", git.DefaultMaxFetchSize, "limit on one download from a Git host")
	flags.BoolVar(&config.NoSubmodules, "no-submodules", turnedOff("ARGOCD_GIT_MODULES_ENABLED"), "show Git submodules as empty folders")
	flags.BoolVar(&config.NoGPG, "no-gpg", turnedOff("ARGOCD_GPG_ENABLED"), "ignore the projects' signature policies")
	flags.IntVar(&config.Workers, "render-workers", 0, "renders at once; by default one for each processor, from 2 to 4")
	flags.DurationVar(&config.RenderTimeout, "render-timeout", render.DefaultTimeout, "limit on the processor time of one render")
	flags.DurationVar(&config.HelmTimeout, "helm-timeout", render.DefaultHelmTimeout, "limit on the processor time of one Helm render")
	sizeVar(&config.RenderMemory, "render-memory", render.DefaultMaxMemory, "limit on the memory of one render")
	sizeVar(&config.MaxDirectoryBytes, "max-combined-directory-manifests-size", render.DefaultMaxDirectoryBytes, "limit on the plain files of one source together")
	bindPluginDir(flags, &config.PluginDir)
	flags.StringSliceVar(&config.PluginRequire, "plugin-require", nil, "plugins that must be running before the type of any source is detected")
	excluded := strings.FieldsFunc(os.Getenv("ARGOCD_REPO_SERVER_PLUGIN_TAR_EXCLUSIONS"), func(r rune) bool { return r == ';' })
	flags.StringSliceVar(&config.PluginExclude, "plugin-exclude", excluded, "globs, from a repository's root, of what plugins do not get")
	process.Main(flags, &config.Options, func(ctx context.Context) error { return reposerver.Run(ctx, config) })
}

// turnedOff reads one of Argo CD's switches.
func turnedOff(variable string) bool {
	value := strings.ToLower(os.Getenv(variable))
	return value == "false" || value == "no"
}

// size is a flag for a number of bytes, written as Kubernetes does.
type size int64

func (s *size) Set(text string) error {
	quantity, err := resource.ParseQuantity(text)
	bytes := quantity.Value()
	if err != nil || bytes <= 0 {
		return errors.New("write a positive number of bytes, such as 500Mi or 10G")
	}
	*s = size(bytes)
	return nil
}

func (s *size) String() string {
	if *s%1024 != 0 {
		return resource.NewQuantity(int64(*s), resource.DecimalSI).String()
	}
	return resource.NewQuantity(int64(*s), resource.BinarySI).String()
}

func (*size) Type() string { return "size" }
