// Package install turns Kedge's own chart into manifests, and applies them.
package install

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"
)

// Manifests are the objects of an installation, in an order in which they can be applied.
type Manifests []*unstructured.Unstructured

// Render returns the namespace, the CRDs, and what helm template makes of the chart.
func Render(chartFiles fs.FS, namespace string, values map[string]any) (Manifests, error) {
	if problems := validation.IsDNS1123Label(namespace); len(problems) > 0 {
		return nil, fmt.Errorf("%q cannot name a namespace: %s", namespace, problems[0])
	}
	var files []*loader.BufferedFile
	err := fs.WalkDir(chartFiles, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(chartFiles, file)
		files = append(files, &loader.BufferedFile{Name: file, Data: data})
		return err
	})
	if err != nil {
		return nil, err
	}
	chart, err := loader.LoadFiles(files)
	if err != nil {
		return nil, err
	}
	all, err := chartutil.ToRenderValues(chart, values, chartutil.ReleaseOptions{Name: chart.Name(), Namespace: namespace, IsInstall: true}, nil)
	if err != nil {
		return nil, err
	}
	rendered, err := engine.Render(chart, all)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(rendered, func(file, _ string) bool { return path.Ext(file) != ".yaml" })
	_, sorted, err := releaseutil.SortManifests(rendered, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, err
	}

	documents := []string{fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %q}}", namespace)}
	for _, crd := range chart.CRDObjects() {
		documents = append(documents, string(crd.File.Data))
	}
	for _, manifest := range sorted {
		documents = append(documents, manifest.Content)
	}
	var manifests Manifests
	for _, document := range documents {
		object := &unstructured.Unstructured{}
		if err := yaml.UnmarshalStrict([]byte(document), object); err != nil {
			return nil, fmt.Errorf("read the chart's output: %w", err)
		}
		manifests = append(manifests, object)
	}
	return manifests, nil
}

// YAML returns a document for each object.
func (m Manifests) YAML() ([]byte, error) {
	var out bytes.Buffer
	for _, object := range m {
		document, err := yaml.Marshal(object)
		if err != nil {
			return nil, err
		}
		out.WriteString("---\n")
		out.Write(document)
	}
	return out.Bytes(), nil
}

// ImageValues splits a reference into the chart's values under image.
func ImageValues(reference string) (map[string]any, error) {
	if _, err := name.ParseReference(reference); err != nil {
		return nil, fmt.Errorf("%q is no image: write REGISTRY/NAME:TAG, in lower case", reference)
	}
	repository, digest, _ := strings.Cut(reference, "@")
	tag := name.DefaultTag
	if i := strings.LastIndex(repository, ":"); i > strings.LastIndex(repository, "/") {
		repository, tag = repository[:i], repository[i+1:]
	}
	return map[string]any{"repository": repository, "tag": tag, "digest": digest}, nil
}
