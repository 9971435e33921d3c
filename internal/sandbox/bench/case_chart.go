package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// chartCase commits to the shared chart, and has a user ask for a sync during that rollout.
func chartCase(ctx context.Context, e *engine, load *workload) (finding, error) {
	users := slices.DeleteFunc(slices.Clone(load.apps), func(a *app) bool { return a.tool != helm })
	for _, a := range users {
		a.replicas = 3
	}
	values, err := shared.ReadFile(chartValues)
	if err != nil {
		return finding{}, err
	}
	before, _, err := e.renders(ctx)
	if err != nil {
		return finding{}, err
	}
	commit, err := load.repo.Write(map[string]string{chartValues: strings.Replace(string(values), "replicas: 2", "replicas: 3", 1)})
	if err != nil {
		return finding{}, err
	}
	// The rollout is at its busiest once the first are through.
	if err := until(ctx, "the rollout to begin", func() (bool, error) {
		return slices.ContainsFunc(users, func(a *app) bool { return syncedTo(commit)(e.fleet.state(a.name)) }), nil
	}); err != nil {
		return finding{}, err
	}
	underWay := slices.ContainsFunc(users, func(a *app) bool { return !syncedTo(commit)(e.fleet.state(a.name)) })
	other, asked := load.apps[plain], time.Now()
	if _, err := e.call(ctx, http.MethodPost, "applications/"+other.name+"/sync", []byte("{}")); err != nil {
		return finding{}, err
	}
	byUser := func(s *state) bool { return s.Status.OperationState.Operation.InitiatedBy.Username != "" }
	started, err := e.await(ctx, []*app{other}, byUser)
	if err != nil {
		return finding{}, err
	}
	ended, err := e.await(ctx, []*app{other}, func(s *state) bool { return byUser(s) && synced(s) })
	if err != nil {
		return finding{}, err
	}
	rolledOut, err := e.await(ctx, users, syncedTo(commit))
	if err == nil {
		_, _, err = e.quiet(ctx)
	}
	if err != nil {
		return finding{}, err
	}
	after, _, err := e.renders(ctx)
	if err != nil {
		return finding{}, err
	}
	if !underWay {
		return finding{false, "The rollout was over before a user could ask for a sync: give more APPS."}, nil
	}
	return finding{after-before == len(users) && started.Sub(asked) < time.Second, fmt.Sprintf(
		"%d renders for %d users, rolled out in %s. A user's sync meanwhile started after %s, and ended after %s.",
		after-before, len(users), duration(rolledOut.Sub(*e.hooked.Load())), duration(started.Sub(asked)), duration(ended.Sub(asked)),
	)}, e.verify(ctx, load.apps)
}
