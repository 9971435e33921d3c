package main

import (
	"context"
	"fmt"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

// The cluster has no garbage collector, which a deletion in the foreground would wait for.
var inBackground = list{application.ResourcesFinalizer + "/background"}

// treeCase has a root Application deploy the workload.
func (b *bench) treeCase(ctx context.Context) (finding, error) {
	return b.parentCase(ctx, "tree", 1, func(repoURL string) creation {
		return newCreation(appstore.Kind, controlNamespace, object{
			"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": object{"name": "root"}, "spec": object{
				"project": "default", "source": object{"repoURL": repoURL, "targetRevision": githost.DefaultBranch, "path": "children"},
				"destination": object{"server": "https://kubernetes.default.svc", "namespace": controlNamespace},
				"syncPolicy":  object{"automated": object{"prune": true}, "syncOptions": list{"PrunePropagationPolicy=background"}},
			},
		})
	})
}

// setCase has an ApplicationSet generate it, from a file for each Application.
func (b *bench) setCase(ctx context.Context) (finding, error) {
	return b.parentCase(ctx, "set", 0, func(repoURL string) creation {
		sets := kind("argoproj.io", "ApplicationSet", "applicationsets")
		sets.Version = appstore.Kind.Version
		return newCreation(sets, controlNamespace, object{
			"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": object{"name": "set"}, "spec": object{
				"generators": list{object{"git": object{"repoURL": repoURL, "revision": githost.DefaultBranch, "files": list{object{"path": "children/*"}}}}},
				"template": object{
					"metadata": object{"name": "{{.metadata.name}}", "finalizers": inBackground},
					"spec":     object{"project": "default", "destination": object{}},
				},
				"goTemplate": true, "templatePatch": "spec: {{toJson .spec}}",
			},
		})
	})
}

// parentCase deploys the workload through a parent, which is so many Applications itself. One commit then removes
// all children but one.
func (b *bench) parentCase(ctx context.Context, label string, own int, parent func(repoURL string) creation) (found finding, _ error) {
	err := b.withKedge(ctx, label, func(e *engine) error {
		load, err := e.newWorkload("app", b.apps)
		if err != nil {
			return err
		}
		children, removal := map[string]string{}, githost.Change{}
		for i, a := range load.apps {
			child, path := a.application(load.repo.URL(), false), "children/"+a.name+".yaml"
			child["metadata"].(object)["finalizers"] = inBackground
			if children[path] = documents(child); i > 0 {
				removal.Delete = append(removal.Delete, path)
			}
		}
		if _, err := load.repo.Write(children); err != nil {
			return err
		}
		if err := e.kedge.Configure(ctx, map[string]string{"kedge.prune.guard.percent": "100", "kedge.deletion.guard.percent": "100"}); err != nil {
			return err
		}
		deployed, deployCPU, err := e.cost(ctx, "deploy", func() error {
			err := e.create(ctx, parent(load.repo.URL()))
			if err == nil {
				_, err = e.await(ctx, load.apps, synced)
			}
			return err
		})
		if err == nil {
			err = e.verify(ctx, load.apps)
		}
		if err != nil {
			return err
		}
		removed, removeCPU, err := e.cost(ctx, "remove", func() error {
			if _, err := load.repo.Commit(removal); err != nil {
				return err
			}
			for left := e.fleet.count(); left > own+1; left = e.fleet.count() {
				if err := until(ctx, "an Application to go", func() (bool, error) { return e.fleet.count() < left, e.crashed() }); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		found = finding{max(deployed, removed) < 2*b.kedge.bootstrap, fmt.Sprintf("It deployed in %s, with %s of CPU, and removed them in %s, with %s.",
			duration(deployed), duration(deployCPU), duration(removed), duration(removeCPU))}
		return e.verify(ctx, load.apps[:1])
	})
	return found, err
}

// cost returns how long work takes, and the engine's CPU until it is quiet.
func (e *engine) cost(ctx context.Context, phase string, work func() error) (took, cpu time.Duration, _ error) {
	before, start := e.usage(), time.Now()
	err := e.profiles.during(ctx, phase, func() error {
		defer func() { took = time.Since(start) }()
		return work()
	})
	if err != nil {
		return 0, 0, err
	}
	after, _, err := e.quiet(ctx)
	return took, after.since(before).total().cpu, err
}
