package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	foreignObjects = 50_000
	// settle lets a service give back the memory that only a burst of work needed.
	settle = 10 * time.Second
)

// foreignCase fills the cluster with objects that are nobody's, of a kind that Kedge watches.
func foreignCase(ctx context.Context, e *engine, _ *workload) (finding, error) {
	all := make([]creation, foreignObjects)
	for i := range all {
		name := fmt.Sprintf("foreign-%05d", i)
		all[i] = newCreation(configMaps, namespaceOf(i), object{
			"apiVersion": "v1", "kind": "ConfigMap", "data": object{"text": strings.Repeat(name, 100)},
			"metadata": object{"name": name, "labels": object{"owner": "another"}, "annotations": object{"example.test/note": name}},
		})
	}
	settled := func() (int64, error) {
		_, _, err := e.quiet(ctx)
		if err == nil {
			err = sleep(ctx, settle)
		}
		return e.usage().total().memory, err
	}
	before, err := settled()
	if err != nil {
		return finding{}, err
	}
	var after int64
	err = e.profiles.during(ctx, "foreign", func() (err error) {
		if err = e.create(ctx, all...); err == nil {
			after, err = settled()
		}
		return err
	})
	each := (after - before) / foreignObjects
	return finding{each < 1000, fmt.Sprintf("Memory went from %s to %s: %d bytes for each ConfigMap of 1.3 kB.", size(before), size(after), each)}, err
}
