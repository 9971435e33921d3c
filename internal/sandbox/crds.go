package sandbox

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

var crdResource = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

// InstallCRDs creates the CRD in each *.yaml file, and waits until discovery lists them all.
func (c *Cluster) InstallCRDs(ctx context.Context, files fs.FS) error {
	names, err := fs.Glob(files, "*.yaml")
	if err != nil {
		return err
	}
	var created []*unstructured.Unstructured
	// Argo CD's folder of CRDs has a kustomization too.
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "kustomization.yaml" }) {
		crd := &unstructured.Unstructured{}
		text, err := fs.ReadFile(files, name)
		if err == nil {
			err = yaml.Unmarshal(text, crd)
		}
		if err == nil {
			crd, err = c.Dynamic.Resource(crdResource).Create(ctx, crd, metav1.CreateOptions{})
		}
		if err != nil {
			return fmt.Errorf("install the CRD in %s: %w", name, err)
		}
		created = append(created, crd)
	}
	return c.APIServer.await(ctx, func(context.Context) error {
		_, lists, err := c.Client.Discovery().ServerGroupsAndResources()
		if err != nil {
			return err
		}
		var served []string
		for _, list := range lists {
			group := schema.FromAPIVersionAndKind(list.GroupVersion, "").Group
			for _, resource := range list.APIResources {
				served = append(served, resource.Name+"."+group)
			}
		}
		for _, crd := range created {
			if !slices.Contains(served, crd.GetName()) {
				return fmt.Errorf("%s is not served", crd.GetName())
			}
		}
		return nil
	})
}
