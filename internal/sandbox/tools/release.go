package tools

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// The programs that install and package Kedge.
const (
	Helm       = "helm"
	GoReleaser = "goreleaser"
	Compose    = "docker-compose"
)

var releasePrograms = map[string]struct{ condaName, condaVersion, pkg, version string }{
	Helm:       {"kubernetes-helm", "4.2.0", "helm.sh/helm/v3/cmd/helm", "v3.22.1"},
	GoReleaser: {"goreleaser", "2.11.2", "github.com/goreleaser/goreleaser/v2", "v2.17.0"},
	Compose:    {"docker-compose", "5.5.1", "github.com/docker/compose/v5/cmd", "v5.6.0"},
}

// ReleasePrograms lists what Release installs.
func ReleasePrograms() []string { return slices.Sorted(maps.Keys(releasePrograms)) }

// Release returns the path of Helm, GoReleaser or Compose: conda-forge's, or else one that is built from its Go module.
func (c Cache) Release(ctx context.Context, program string) (string, error) {
	pin, known := releasePrograms[program]
	if !known {
		return "", fmt.Errorf("%q is none of %v", program, ReleasePrograms())
	}
	dir, err := cacheDir(program + "-" + pin.version)
	if err != nil {
		return "", err
	}
	if !complete(dir) {
		bin, err := c.conda(ctx, program+"-"+pin.condaVersion, program, pin.condaName+"="+pin.condaVersion)
		if err == nil || ctx.Err() != nil {
			return filepath.Join(bin, program), err
		}
		if !errors.Is(err, exec.ErrNotFound) {
			c.say("%v", err)
		}
	}
	path := filepath.Join(dir, program)
	return path, c.install(ctx, dir, func() error {
		c.say("Building %s %s from its Go module, once. That takes minutes; with micromamba on PATH it is downloaded.", program, pin.version)
		// go install refuses Compose, whose go.mod has exclude lines. A module of our own may ignore them.
		err := errors.Join(os.Mkdir(dir, 0o750), os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module pin\n"), 0o600))
		if err == nil {
			err = Run(ctx, "go", "get", "-C", dir, pin.pkg+"@"+pin.version)
		}
		if err == nil {
			err = Run(ctx, "go", "build", "-C", dir, "-buildvcs=false", "-o", path, pin.pkg)
		}
		return err
	})
}
