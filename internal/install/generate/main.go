// Command generate copies into the chart what it ships from other folders, and writes deploy/install.yaml and
// install-ha.yaml from it. It runs in the repository's root.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/kedge-cd/kedge/internal/install"
)

const chart = "deploy/chart"

func main() {
	err := errors.Join(mirror("crds", "deploy/crds/*.yaml"), mirror("files", "deploy/monitoring/alerts.yaml", "deploy/monitoring/dashboard.json"))
	if err == nil {
		err = write("deploy/install.yaml", nil)
	}
	if err == nil {
		err = writeFrom("deploy/install-ha.yaml", "deploy/values-ha.yaml")
	}
	if err != nil {
		log.Fatal(err)
	}
}

// mirror makes copies and not links, which go:embed and module archives drop.
func mirror(folder string, patterns ...string) error {
	dir := filepath.Join(chart, folder)
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o755)); err != nil {
		return err
	}
	for _, pattern := range patterns {
		files, _ := filepath.Glob(pattern) // The patterns are well formed.
		for _, file := range files {
			data, err := os.ReadFile(file)
			if err == nil {
				err = os.WriteFile(filepath.Join(dir, filepath.Base(file)), data, 0o644)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func writeFrom(file, valuesFile string) error {
	values, err := chartutil.ReadValuesFile(valuesFile)
	if err != nil {
		return err
	}
	return write(file, values)
}

func write(file string, values map[string]any) error {
	manifests, err := install.Render(os.DirFS(chart), "argocd", values)
	if err != nil {
		return err
	}
	text, err := manifests.YAML()
	if err != nil {
		return err
	}
	return os.WriteFile(file, append([]byte("# Generated from "+chart+" by `make generate`. Do not edit.\n"), text...), 0o644)
}
