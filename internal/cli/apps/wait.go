package apps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/client"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// reconnectLimit is how long a watch outlasts a server that is away, as during its own upgrade.
const reconnectLimit = 2 * time.Minute

// follow offers an Application, and each later state of it, until one is taken. It returns the last that it saw.
func follow(c *command.Call, app *v1alpha1.Application, takes func(*v1alpha1.Application) bool) (*v1alpha1.Application, error) {
	if takes(app) {
		return app, nil
	}
	for failingSince := (time.Time{}); ; {
		heard := false
		err := watchOnce(c, app, func(next *v1alpha1.Application) bool {
			app, heard = next, true
			return takes(next)
		})
		if heard || failingSince.IsZero() {
			failingSince = time.Now()
		}
		switch code := status.Code(err); {
		case err == nil:
			return app, nil
		case errors.Is(err, io.EOF), code == codes.Unavailable, code == codes.Internal:
			// Proxies cut streams that are quiet.
		case code == codes.Unauthenticated && heard:
			// A stream ends with its token, and the next one is opened with a refreshed token.
		default:
			return app, err
		}
		if time.Since(failingSince) > reconnectLimit || !client.Pause(c, time.Second) {
			return app, fmt.Errorf("watch application %s: %w", refOf(app), err)
		}
		// A new watch says nothing of an Application that went in between.
		if exists, err := stillThere(c, app); err == nil && exists == nil {
			return app, errDeleted(app)
		}
	}
}

func errDeleted(app *v1alpha1.Application) error {
	return command.No("application %s was deleted meanwhile", refOf(app))
}

func watchOnce(c *command.Call, app *v1alpha1.Application, takes func(*v1alpha1.Application) bool) error {
	ctx, cancel := context.WithCancel(c)
	defer cancel()
	query := refOf(app).query()
	query.ResourceVersion = &app.ResourceVersion
	events, err := service(c).Watch(ctx, query)
	if err != nil {
		return err
	}
	for {
		event, err := events.Recv()
		next, err := decoded(event.GetApplication(), err)
		switch {
		case err != nil:
			return err
		case event.GetType() == string(watch.Deleted), next.UID != app.UID:
			return errDeleted(app)
		case takes(next):
			return nil
		}
	}
}

// stillThere lists, since Get does not tell an absent Application from a forbidden one. It gives nil for none.
func stillThere(c *command.Call, app *v1alpha1.Application) (*v1alpha1.Application, error) {
	apps, err := list(c, refOf(app).query())
	if i := slices.IndexFunc(apps, func(other *v1alpha1.Application) bool { return other.UID == app.UID }); i >= 0 {
		return apps[i], nil
	}
	return nil, err
}

// goal is what a wait is for.
type goal struct {
	sync, operation bool
	// healths are those of which any will do.
	healths []v1alpha1.HealthStatusCode
	filter  objectFilter
}

func busy(app *v1alpha1.Application) bool {
	state := app.Status.OperationState
	return app.Operation != nil || state != nil && state.FinishedAt == nil
}

// unseenSinceSync is true while the status may be from before the last sync's end (API-30).
func unseenSinceSync(app *v1alpha1.Application) bool {
	state := app.Status.OperationState
	return state != nil && app.Status.ReconciledAt.Before(state.FinishedAt) && !application.Suspended(app)
}

func (g *goal) reached(app *v1alpha1.Application) bool {
	is := func(sync v1alpha1.SyncStatusCode, health v1alpha1.HealthStatusCode) bool {
		return (!g.sync || sync == v1alpha1.SyncStatusSynced) && (len(g.healths) == 0 || slices.Contains(g.healths, health))
	}
	// Just after a change to the spec, the status is still about the one before.
	if g.operation && (busy(app) || unseenSinceSync(app)) || (g.sync || len(g.healths) > 0) && !application.Reconciled(app) {
		return false
	}
	if g.filter.empty() {
		return is(app.Status.Sync.Status, app.Status.Health.Status)
	}
	found := false
	for _, o := range objectsOf(app) {
		if o.hook != "" || o.status == string(v1alpha1.ResultPruned) || !g.filter.selects(o.Key) {
			continue
		}
		if o.health == "" {
			// Nothing judges its kind, so it is as healthy as it can be.
			o.health = v1alpha1.HealthHealthy
		}
		if found = true; !is(v1alpha1.SyncStatusCode(o.status), o.health) {
			return false
		}
	}
	return found
}

// degradation notices an object that turns Degraded during a wait for health. One that was so before may yet recover.
type degradation map[resource.Key]v1alpha1.HealthStatusCode

func (d degradation) check(app *v1alpha1.Application, g *goal) error {
	if !slices.Contains(g.healths, v1alpha1.HealthHealthy) || slices.Contains(g.healths, v1alpha1.HealthDegraded) {
		return nil
	}
	for _, o := range objectsOf(app) {
		before := d[o.Key]
		if o.health == "" || !g.filter.selects(o.Key) {
			continue
		}
		if d[o.Key] = o.health; o.health == v1alpha1.HealthDegraded && before != "" && before != o.health && before != v1alpha1.HealthUnknown {
			return command.No("application %s: %s went from %s to Degraded: %s", refOf(app), o.Key, before, o.message)
		}
	}
	return nil
}

func progressPrinter(c *command.Call, v *view) *terminal.Printer {
	if v.format.IsData() || v.format.Value == "name" {
		return c.Notes
	}
	return c.Out
}

// await shows progress until a state is taken, and then, whatever the outcome, the last state.
func (v *view) await(c *command.Call, app *v1alpha1.Application, filter objectFilter, takes func(*v1alpha1.Application) bool) (*v1alpha1.Application, error) {
	shown := newProgress(progressPrinter(c, v), filter)
	err := c.Limited("application "+refOf(app).String(), func(c *command.Call) (err error) {
		app, err = follow(c, app, func(app *v1alpha1.Application) bool {
			if takes(app) {
				return true
			}
			shown.show(app)
			return false
		})
		return err
	})
	if shown.end(); errors.Is(err, command.ErrTimeout) {
		err = fmt.Errorf("%w; kedge app why %s says what holds it", err, refOf(app))
		return app, errors.Join(err, v.print(c, app))
	}
	return app, err
}

func newWait() *cobra.Command {
	cmd := newCommand("wait [APP...]", `Wait until Applications are Synced and Healthy, with no sync under way

With any of its flags, it waits for only that. It exits with 1 if an object turns Degraded during a wait for health,
and with 3 at --timeout, which is for each Application.`,
		"kedge app wait web --timeout 600", "kedge app wait --selector team=shop --health", "kedge app wait web --resource apps:Deployment:web")
	chosen, v, flags, g := bindSelection(cmd), bindView(cmd), cmd.Flags(), &goal{}
	flags.BoolVar(&g.sync, "sync", false, "wait until it is Synced")
	flags.BoolVar(&g.operation, "operation", false, "wait until no sync is under way")
	healths := map[v1alpha1.HealthStatusCode]*bool{
		v1alpha1.HealthHealthy:   flags.Bool("health", false, "wait until it is Healthy"),
		v1alpha1.HealthSuspended: flags.Bool("suspended", false, "wait until it is Suspended, or has another health that is asked for"),
		v1alpha1.HealthDegraded:  flags.Bool("degraded", false, "wait until it is Degraded, or has another health that is asked for"),
	}
	deleted := flags.Bool("delete", false, "wait until it is gone")
	objects := flags.StringArray("resource", nil, resourceUsage)
	command.Timeout(cmd)
	return command.Run(cmd, func(c *command.Call) (err error) {
		for health, asked := range healths {
			if *asked {
				g.healths = append(g.healths, health)
			}
		}
		if !g.sync && !g.operation && len(g.healths) == 0 {
			g.sync, g.operation, g.healths = true, true, []v1alpha1.HealthStatusCode{v1alpha1.HealthHealthy}
		}
		if g.filter, err = parseObjectFilter(*objects); err != nil {
			return err
		}
		v.operation = g.operation
		refs, err := chosen.refs(c)
		for i := 0; i < len(refs) && err == nil; i++ {
			if *deleted {
				err = waitUntilGone(c, refs[i])
			} else {
				err = waitFor(c, refs[i], g, v)
			}
		}
		return err
	})
}

func waitFor(c *command.Call, r ref, g *goal, v *view) error {
	app, err := get(c, r, "")
	if err != nil {
		return err
	}
	var failure error
	healths := degradation{}
	app, err = v.await(c, app, g.filter, func(app *v1alpha1.Application) bool {
		failure = healths.check(app, g)
		return failure != nil || g.reached(app)
	})
	if err != nil {
		return err
	}
	return errors.Join(failure, v.print(c, app))
}
