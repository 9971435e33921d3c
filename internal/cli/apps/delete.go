package apps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/client"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// poll is for the waits that end in an absence, which a watch that is opened too late would never report.
func poll(c *command.Call, what string, done func(*command.Call) (bool, error)) error {
	return c.Limited(what, func(c *command.Call) error {
		for {
			if is, err := done(c); is || err != nil {
				return err
			}
			if !client.Pause(c, 500*time.Millisecond) {
				return c.Err()
			}
		}
	})
}

func newDelete() *cobra.Command {
	cmd := newCommand("delete [APP...]", "Delete Applications, with their objects",
		"kedge app delete web", "kedge app delete web --cascade=false --yes", "kedge app delete --selector team=shop --wait")
	chosen := bindSelection(cmd)
	cascade := cmd.Flags().Bool("cascade", true, "delete the Application's objects too")
	policy := command.Choose(cmd, "propagation-policy", "p", "how Kubernetes deletes what those own", "", "foreground", "background")
	waits := cmd.Flags().Bool("wait", false, "wait until they are gone")
	command.Timeout(cmd)
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		refs, err := chosen.refs(c)
		if err != nil {
			return err
		}
		// A mistyped name stops the command before anything is deleted.
		apps, objects := make([]*v1alpha1.Application, len(refs)), 0
		for i, r := range refs {
			if apps[i], err = get(c, r, ""); err != nil {
				return err
			}
			objects += len(apps[i].Status.Resources)
		}
		fate := fmt.Sprintf("with %d objects in the cluster", objects)
		if !*cascade {
			fate = "and leave the objects in the cluster"
		}
		if err := c.Confirm("delete application %s, %s", strings.Join(command.Map(refs, ref.String), ", "), fate); err != nil {
			return err
		}
		for _, app := range apps {
			request := &applicationpb.ApplicationDeleteRequest{Name: &app.Name, AppNamespace: &app.Namespace, Cascade: cascade, PropagationPolicy: &policy.Value}
			// With the project, one that has gone with its parent meanwhile is NotFound.
			request.Project = new(application.Project(app))
			if _, err := service(c).Delete(c, request); err != nil && status.Code(err) != codes.NotFound {
				return fmt.Errorf("delete application %s: %w", refOf(app), err)
			}
			if !*waits {
				c.Out.Line("application '", app.Name, "' deleted")
			}
		}
		for i := 0; *waits && i < len(apps) && err == nil; i++ {
			err = awaitDeletion(c, apps[i])
		}
		return err
	})
}

func awaitDeletion(c *command.Call, app *v1alpha1.Application) error {
	said := ""
	err := poll(c, "the deletion of application "+refOf(app).String(), func(c *command.Call) (bool, error) {
		now, err := stillThere(c, app)
		if now == nil {
			return err == nil, err
		}
		if note := application.Condition(now, application.ConditionDeletionWaiting, v1alpha1.ConditionDeletionError); cmp.Or(note, said) != said {
			said = note
			c.Notes.Line(note)
		}
		return false, nil
	})
	if err == nil {
		c.Out.Line("application '", app.Name, "' deleted")
	}
	return err
}

func waitUntilGone(c *command.Call, r ref) error {
	app, err := get(c, r, "")
	if code := status.Code(err); code == codes.PermissionDenied || code == codes.NotFound {
		c.Out.Line("application '", r, "' is gone, or is not one that you may see")
		return nil
	} else if err != nil {
		return err
	}
	return awaitDeletion(c, app)
}

func newApprove() *cobra.Command {
	cmd := newCommand("approve APP", `Show the deletions that wait for approval, and let them go ahead

That is the prune guard, Prune=confirm and Delete=confirm. An approval covers only the list that is shown.`, "kedge approve web")
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		return approve(c, func(app *v1alpha1.Application) error { return c.Confirm("let application %s delete these", refOf(app)) })
	})
}

// newConfirmDeletion does not ask, since its name is the answer.
func newConfirmDeletion() *cobra.Command {
	cmd := newCommand("confirm-deletion APP", "The same as approve --yes", "kedge app confirm-deletion web")
	return command.Run(cmd, func(c *command.Call) error { return approve(c, func(*v1alpha1.Application) error { return nil }) })
}

func approve(c *command.Call, confirm func(*v1alpha1.Application) error) error {
	app, err := get(c, named(c), "")
	if err != nil {
		return err
	}
	waiting := application.AwaitedApproval(app)
	if waiting == "" {
		return fmt.Errorf("no deletion of application %s waits for approval", refOf(app))
	}
	c.Out.Line(waiting)
	for _, r := range app.Status.Resources {
		if !r.Hook && (r.RequiresPruning || r.RequiresDeletionConfirmation && app.DeletionTimestamp != nil) {
			c.Out.Line("  - ", statusKey(r))
		}
	}
	if err := confirm(app); err != nil {
		return err
	}
	var guard struct{ List string }
	// Without the annotation there is no list, as for Prune=confirm.
	_ = json.Unmarshal([]byte(app.Annotations[application.PruneGuardAnnotation]), &guard)
	if _, err := kedgepb.NewApplicationServiceClient(c).Approve(c, &kedgepb.ApproveRequest{Name: app.Name, AppNamespace: app.Namespace, List: guard.List}); err != nil {
		return err
	}
	c.Out.Line("application '", app.Name, "' approved")
	return nil
}
