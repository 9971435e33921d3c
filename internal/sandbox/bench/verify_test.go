package main

import (
	"strings"
	"testing"
)

func TestAWrongClusterFailsTheRun(t *testing.T) {
	ctx, apps := t.Context(), newApps("app", 3)
	if err := inWorld(ctx, nil, func(w *world) error {
		for _, a := range apps[:2] {
			for i, o := range a.objects() {
				if err := w.create(ctx, newCreation(kinds[i], a.namespace, o)); err != nil {
					return err
				}
			}
		}
		scaled, edited := *apps[1], *apps[1]
		scaled.replicas, edited.value = 3, "second"
		for want, git := range map[string][]*app{
			"has 2 of 3 serviceaccounts":              apps,
			"team-1/app-00001-web is not in Git":      apps[:1],
			".spec.replicas is 2, and 3 in Git":       {apps[0], &scaled},
			".data.value is first, and second in Git": {apps[0], &edited},
		} {
			if err := w.verify(ctx, git); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		return w.verify(ctx, apps[:2])
	}); err != nil {
		t.Fatal(err)
	}
}
