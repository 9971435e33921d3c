// Command build compiles Kedge and Dex, and pushes their image or saves it in bin/. It runs in the repository's root.
package main

import (
	"compress/gzip"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/image"
)

// releaseFlags are also those of .goreleaser.yaml, so that the image and the archives share a build cache.
var releaseFlags = []string{"-trimpath", "-ldflags=-s -w"}

func main() {
	push := flag.String("push", "", "REGISTRY/NAME:TAG to push to; without it, each image is saved for docker load")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *push)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, push string) error {
	tag, err := tagOf(push)
	if err != nil {
		return err
	}
	goRoot, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return fmt.Errorf("go env GOROOT: %w", err)
	}
	dir, err := os.MkdirTemp("", "kedge-image-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	var images []v1.Image
	for _, arch := range []string{"amd64", "arm64"} {
		fmt.Printf("Building for linux/%s. The first time, that compiles every library, which takes many minutes.\n", arch)
		programs, err := compile(ctx, arch, filepath.Join(dir, arch))
		if err != nil {
			return err
		}
		contents := image.Contents{Arch: arch, Programs: programs, GoRoot: strings.TrimSpace(string(goRoot)), Compression: gzip.DefaultCompression}
		built, err := image.Assemble(contents, dir)
		if err == nil && push == "" {
			err = save(filepath.Join("bin", "kedge-image-"+arch+".tar"), tag, built)
		}
		if err != nil {
			return err
		}
		images = append(images, built)
	}
	if push == "" {
		return nil
	}
	digest, err := image.Push(ctx, tag, images...)
	if err == nil {
		fmt.Printf("Pushed %s@%s\n", push, digest)
	}
	return err
}

// tagOf insists on a registry, so that nothing is published by a default. With no name, it is the chart's.
func tagOf(push string) (name.Tag, error) {
	if push != "" {
		tag, err := name.NewTag(push, name.StrictValidation)
		if err != nil {
			return tag, fmt.Errorf("cannot push to %q: write REGISTRY/NAME:TAG: %w", push, err)
		}
		return tag, nil
	}
	var chart struct{ AppVersion string }
	text, err := os.ReadFile("deploy/chart/Chart.yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &chart)
	}
	if err != nil {
		return name.Tag{}, err
	}
	return name.NewTag("kedge:" + chart.AppVersion)
}

func compile(ctx context.Context, arch, dir string) (programs []string, err error) {
	for module, packages := range map[string]string{".": "./cmd/...", "deploy/sandbox/dex": "github.com/dexidp/dex/cmd/dex"} {
		cmd := exec.CommandContext(ctx, "go", slices.Concat([]string{"build", "-C", module, "-o", dir + "/"}, releaseFlags, []string{packages})...)
		cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch), os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return nil, fmt.Errorf("build %s for %s: %w", packages, arch, err)
		}
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		programs = append(programs, filepath.Join(dir, entry.Name()))
	}
	return programs, err
}

func save(file string, tag name.Tag, built v1.Image) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		return err
	}
	if err := tarball.WriteToFile(file, tag, built); err != nil {
		return err
	}
	fmt.Printf("Saved %s as %s\n", tag, file)
	return nil
}
