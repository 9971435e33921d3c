package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

const (
	largeObjects = 2000
	largeCRDs    = 10
	// crdFields make a CRD of about 500 kB, which is too large for a client-side apply.
	crdFields = 1500
	etcdLimit = 1536 << 10
)

// largeCase deploys one very large Application, and pushes to small ones while it syncs.
func largeCase(ctx context.Context, e *engine, load *workload) (finding, error) {
	large := &app{name: "large", namespace: namespaceOf(0), tool: plain}
	objects := largeApplication(large.namespace)
	files := map[string]string{}
	for k, byName := range objects {
		for _, o := range byName {
			files[large.dir()+"/"+k.Resource+".yaml"] += "---\n" + documents(o)
		}
	}
	repo, err := e.git.Create("bench/large")
	if err == nil {
		_, err = repo.Commit(githost.Change{Write: files, NoWebhook: true})
	}
	if err != nil {
		return finding{}, err
	}
	application := large.application(repo.URL(), false)
	application["spec"].(object)["syncPolicy"].(object)["syncOptions"] = list{"ServerSideApply=true"}

	var took time.Duration
	var small []time.Duration
	if err := e.profiles.during(ctx, "large", func() error {
		start := time.Now()
		if err := e.create(ctx, newCreation(appstore.Kind, controlNamespace, application)); err != nil {
			return err
		}
		for i := 0; took == 0; i++ {
			push, err := e.push(ctx, load, load.apps[i%len(load.apps)])
			if err == nil {
				err = sleep(ctx, 500*time.Millisecond)
			}
			s := e.fleet.state(large.name)
			switch small = append(small, push); {
			case err != nil:
				return err
			case s != nil && synced(s):
				took = time.Since(start)
			case time.Since(start) > patience:
				return fmt.Errorf("the large Application does not sync: %+v", s)
			}
		}
		_, _, err := e.quiet(ctx)
		return err
	}); err != nil {
		return finding{}, err
	}
	for k, byName := range objects {
		err = errors.Join(err, e.verifyKind(ctx, k, "large", byName))
	}
	stored := e.fleet.state(large.name).bytes
	return finding{stored < etcdLimit && slices.Max(small) < time.Second, fmt.Sprintf(
		"It synced in %s, and is stored in %s. Meanwhile %d pushes to small ones took %s at the median, and %s at most.",
		duration(took), size(int64(stored)), len(small), duration(median(small)), duration(slices.Max(small)))}, err
}

// largeApplication has CRDs, and as many of their objects as ConfigMaps. They are by kind, then namespace and name.
func largeApplication(namespace string) map[live.Kind]map[string]object {
	objects := map[live.Kind]map[string]object{}
	add := func(k live.Kind, namespace, name string, o object) {
		o["apiVersion"], o["kind"] = k.ToAPIVersionAndKind()
		o["metadata"] = object{"name": name, "labels": object{"large": "true"}}
		if objects[k] == nil {
			objects[k] = map[string]object{}
		}
		objects[k][path.Join(namespace, name)] = o
	}
	fields := object{}
	for i := range crdFields {
		fields[fmt.Sprint("field", i)] = object{"type": "string", "description": strings.Repeat(fmt.Sprintf("What field %d is for. ", i), 12)}
	}
	var custom []live.Kind
	for i := range largeCRDs {
		k := kind("large.example.test", fmt.Sprint("Widget", i), fmt.Sprintf("widget%ds", i))
		custom = append(custom, k)
		add(kind("apiextensions.k8s.io", "CustomResourceDefinition", "customresourcedefinitions"), "", k.Resource+"."+k.Group, object{"spec": object{
			"group": k.Group, "scope": "Namespaced", "names": object{"kind": k.Kind, "plural": k.Resource},
			"versions": list{object{"name": k.Version, "served": true, "storage": true, "schema": object{"openAPIV3Schema": object{
				"type": "object", "properties": object{"spec": object{"type": "object", "properties": fields}},
			}}}},
		}})
	}
	for i := range largeObjects - largeCRDs {
		if name := fmt.Sprintf("part-of-the-large-application-%04d", i); i%2 == 0 {
			add(configMaps, namespace, name, object{"data": object{"value": name}})
		} else {
			add(custom[i/2%largeCRDs], namespace, name, object{"spec": object{"field0": name}})
		}
	}
	return objects
}
