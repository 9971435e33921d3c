package apps

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// retryFlags are a retry strategy.
type retryFlags struct {
	limit, factor  int64
	first, longest time.Duration
	refresh        bool
}

func (r *retryFlags) bind(cmd *cobra.Command, prefix string) {
	flags := cmd.Flags()
	flags.Int64Var(&r.limit, prefix+"limit", 0, "how often to retry a sync that fails; a negative number is without end")
	flags.DurationVar(&r.first, prefix+"backoff-duration", 5*time.Second, "the wait before the first retry")
	flags.Int64Var(&r.factor, prefix+"backoff-factor", 2, "what each further wait is multiplied by")
	flags.DurationVar(&r.longest, prefix+"backoff-max-duration", 3*time.Minute, "the longest wait")
	flags.BoolVar(&r.refresh, prefix+"refresh", false, "retry with the newest revision")
}

func (r *retryFlags) strategy() *v1alpha1.RetryStrategy {
	if r.limit == 0 {
		return nil
	}
	return &v1alpha1.RetryStrategy{
		Limit: r.limit, Refresh: r.refresh, Backoff: &v1alpha1.Backoff{Duration: r.first.String(), Factor: &r.factor, MaxDuration: r.longest.String()},
	}
}

type syncCommand struct {
	desired
	view                                 *view
	retry                                retryFlags
	strategy                             *command.Choice
	objects, labels, infos               []string
	prune, dryRun, force, async, preview bool
}

func newSync() *cobra.Command {
	cmd := newCommand("sync [APP...]", `Apply what Git says, and follow the waves and hooks

It exits with 1 if the sync fails or leaves objects that need --prune, and with 3 at --timeout, which is for each
Application. A timeout or Ctrl-C ends the command and not the sync: kedge app terminate-op does that.`,
		"kedge app sync web --prune", "kedge app sync --selector team=shop", "kedge app sync web --resource apps:Deployment:web", "kedge app sync web --preview-changes")
	s, chosen, flags := &syncCommand{view: bindView(cmd)}, bindSelection(cmd), cmd.Flags()
	s.bind(cmd)
	s.retry.bind(cmd, "retry-")
	s.strategy = command.Choose(cmd, "strategy", "", "apply runs no hooks", "hook", "apply")
	flags.Bool("replace", false, "replace objects instead of applying them")
	flags.Bool("server-side", false, "use server-side apply")
	flags.Bool("apply-out-of-sync-only", false, "apply only the objects that differ")
	flags.StringArrayVar(&chosen.projects, "project", nil, "sync the Applications of this project; may be repeated")
	flags.StringArrayVar(&s.objects, "resource", nil, resourceUsage)
	flags.StringArrayVar(&s.labels, "label", nil, "only the objects with this label, as `KEY=VALUE`; may be repeated, for any of them")
	flags.StringArrayVar(&s.infos, "info", nil, "a note to keep with the sync, as `NAME=VALUE`; may be repeated")
	flags.BoolVar(&s.prune, "prune", false, "delete the objects that have left Git")
	flags.BoolVar(&s.dryRun, "dry-run", false, "change nothing")
	flags.BoolVar(&s.force, "force", false, "delete and create an object that cannot be changed")
	flags.BoolVar(&s.async, "async", false, "start the sync, and do not wait")
	flags.BoolVar(&s.preview, "preview-changes", false, "show the diff, and ask before syncing")
	yes := flags.Bool("assumeYes", false, "the same as --yes")
	new(command.ColorMode).Bind(cmd)
	bindNeedless(cmd)
	command.Timeout(cmd)
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		if *yes {
			_ = flags.Set("yes", "true")
		}
		refs, err := chosen.refs(c)
		if len(refs) > 1 && (s.local != "" || len(s.many) > 0) {
			return errors.New("--local and --revisions are for one Application")
		}
		for i := 0; i < len(refs) && err == nil; i++ {
			err = s.sync(c, refs[i])
		}
		return err
	})
}

func (s *syncCommand) sync(c *command.Call, r ref) error {
	filter, err := parseObjectFilter(s.objects)
	if err != nil {
		return err
	}
	// A choice of objects, or a preview, should not rest on an older commit than the sync does.
	refresh := ""
	if s.preview || !filter.empty() || len(s.labels) > 0 {
		refresh = "normal"
	}
	app, err := get(c, r, refresh)
	if err != nil {
		return err
	}
	request, err := s.request(c, app, filter)
	if err != nil {
		return err
	}
	if s.preview {
		if err := s.confirmChanges(c, app, request); err != nil {
			return err
		}
	}
	if app, err = decoded(service(c).Sync(c, request)); err != nil {
		return fmt.Errorf("sync application %s: %w", r, err)
	}
	if s.async {
		return s.view.started(c, app)
	}
	if app, err = s.view.finish(c, app, filter); err != nil || s.dryRun || s.prune || len(request.GetResources()) > 0 {
		return err
	}
	left := slices.DeleteFunc(slices.Clone(resultsOf(app)), func(r v1alpha1.ResourceResult) bool { return r.Status != v1alpha1.ResultPruneSkipped })
	if len(left) > 0 && app.Status.Sync.Status != v1alpha1.SyncStatusSynced {
		return command.No("application %s: %d resources require pruning: sync with --prune to delete them", r, len(left))
	}
	return nil
}

func (s *syncCommand) request(c *command.Call, app *v1alpha1.Application, filter objectFilter) (*applicationpb.ApplicationSyncRequest, error) {
	request := &applicationpb.ApplicationSyncRequest{
		Name: &app.Name, AppNamespace: &app.Namespace, Revision: &s.one, Revisions: s.many, Prune: &s.prune, DryRun: &s.dryRun,
		Strategy:      &v1alpha1pb.SyncStrategy{Hook: &v1alpha1pb.SyncStrategyHook{SyncStrategyApply: &v1alpha1pb.SyncStrategyApply{Force: &s.force}}},
		RetryStrategy: convert.Message[*v1alpha1pb.RetryStrategy](s.retry.strategy()),
	}
	if s.strategy.Value == "apply" {
		request.Strategy = &v1alpha1pb.SyncStrategy{Apply: &v1alpha1pb.SyncStrategyApply{Force: &s.force}}
	}
	if c.Changed("replace", "server-side", "apply-out-of-sync-only") {
		// A request's options replace the spec's, so those that no flag speaks of are sent along.
		options := slices.Clone([]string(application.SyncOptions(app)))
		for flag, name := range map[string]string{"replace": "Replace", "server-side": "ServerSideApply", "apply-out-of-sync-only": "ApplyOutOfSyncOnly"} {
			if c.Changed(flag) {
				options = command.Put(options, name+"="+c.Command.Flag(flag).Value.String(), beforeEquals)
			}
		}
		request.SyncOptions = &applicationpb.SyncOptions{Items: slices.Sorted(slices.Values(options))}
	}
	infos, err := command.Pairs("info", s.infos)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(infos)) {
		request.Infos = append(request.Infos, &v1alpha1pb.Info{Name: &name, Value: new(infos[name])})
	}
	if request.SourcePositions, err = s.positionsIn(app); err != nil {
		return nil, err
	}
	if s.local != "" {
		if request.Manifests, err = s.manifests(c, app); err != nil {
			return nil, err
		}
		// To the server, no manifests would mean those of Git.
		if len(request.GetManifests()) == 0 {
			return nil, fmt.Errorf("%s renders no object", s.local)
		}
	}
	request.Resources, err = s.chosenObjects(c, app, filter)
	return request, err
}

// chosenObjects is empty only for a whole sync.
func (s *syncCommand) chosenObjects(c *command.Call, app *v1alpha1.Application, filter objectFilter) (chosen []*v1alpha1pb.SyncOperationResource, _ error) {
	if filter.empty() && len(s.labels) == 0 {
		return nil, nil
	}
	if len(s.labels) > 0 {
		labelled, err := s.labelled(c, app)
		if err != nil {
			return nil, err
		}
		if filter.include = append(filter.include, labelled...); len(filter.include) == 0 {
			return nil, fmt.Errorf("no object of application %s has such a label", refOf(app))
		}
	}
	for _, r := range app.Status.Resources {
		if r.Name != "" && filter.selects(statusKey(r)) {
			chosen = append(chosen, &v1alpha1pb.SyncOperationResource{Group: &r.Group, Kind: &r.Kind, Namespace: &r.Namespace, Name: &r.Name})
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no object of application %s matches --resource: kedge app resources lists them", refOf(app))
	}
	return chosen, nil
}

func (s *syncCommand) labelled(c *command.Call, app *v1alpha1.Application) (keys []resource.Key, _ error) {
	var wanted []labels.Selector
	for _, label := range s.labels {
		pair, err := command.Pairs("label", []string{label})
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, labels.SelectorFromSet(pair))
	}
	manifests, err := s.manifests(c, app)
	if err != nil {
		return nil, err
	}
	for _, manifest := range manifests {
		var object unstructured.Unstructured
		if err := object.UnmarshalJSON([]byte(manifest)); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(wanted, func(s labels.Selector) bool { return s.Matches(labels.Set(object.GetLabels())) }) {
			keys = append(keys, resource.Key{Group: object.GroupVersionKind().Group, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()})
		}
	}
	return keys, nil
}

// confirmChanges fails if a push, or an edit of the spec, has come during the question.
func (s *syncCommand) confirmChanges(c *command.Call, app *v1alpha1.Application, request *applicationpb.ApplicationSyncRequest) error {
	changes, err := s.changes(c, app)
	if err != nil {
		return err
	}
	if chosen := request.GetResources(); len(chosen) > 0 {
		changes = slices.DeleteFunc(changes, func(change change) bool {
			return !slices.ContainsFunc(chosen, func(r *v1alpha1pb.SyncOperationResource) bool { return keyOf(r) == change.Key })
		})
	}
	out := progressPrinter(c, s.view)
	if printChanges(out, changes); len(changes) == 0 {
		out.Line("No object differs.")
	}
	if err := c.Confirm("sync application %s", refOf(app)); err != nil || s.given() || s.local != "" {
		return err
	}
	now, err := get(c, refOf(app), "normal")
	if err != nil {
		return err
	}
	if before, after := app.Status.Sync, now.Status.Sync; before.Revision != after.Revision || !slices.Equal(before.Revisions, after.Revisions) ||
		application.SpecDigest(app) != application.SpecDigest(now) {
		return fmt.Errorf("application %s, or its revision, has changed since the preview: run the command again", refOf(app))
	}
	return nil
}

func (v *view) started(c *command.Call, app *v1alpha1.Application) error {
	if progressPrinter(c, v) != c.Out {
		return v.print(c, app)
	}
	c.Out.Line("application '", app.Name, "' sync started")
	return nil
}

// finish follows the operation that has just been started. The server has cleared the state of the one before.
func (v *view) finish(c *command.Call, app *v1alpha1.Application, filter objectFilter) (*v1alpha1.Application, error) {
	v.operation = true
	app, err := v.await(c, app, filter, func(app *v1alpha1.Application) bool {
		state := app.Status.OperationState
		return state != nil && state.FinishedAt != nil || !busy(app)
	})
	if err != nil {
		return nil, err
	}
	state := app.Status.OperationState
	if state == nil {
		return nil, command.No("application %s: the sync was withdrawn before it began", refOf(app))
	}
	// The status may be from before the last write, and an automatic sync may follow at once.
	if app, err = get(c, refOf(app), "normal"); err != nil {
		return nil, err
	}
	app.Status.OperationState = state
	if err = v.print(c, app); err == nil && state.Phase != v1alpha1.OperationSucceeded {
		err = command.No("application %s: the sync ended as %s: %s", refOf(app), state.Phase, state.Message)
	}
	return app, err
}

func newRollback() *cobra.Command {
	cmd := newCommand("rollback APP [ID]", `Go back to an earlier deployment, by default the one before the last

It works under auto-sync too. It then holds until the Application's own sources change, or until kedge app release.`,
		"kedge app history web", "kedge app rollback web 4")
	v := bindView(cmd)
	prune := cmd.Flags().Bool("prune", false, "delete the objects that the deployment did not have")
	dryRun := cmd.Flags().Bool("dry-run", false, "change nothing")
	command.Timeout(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		app, err := get(c, named(c), "")
		if err != nil {
			return err
		}
		id, err := deploymentID(app, c.Arg(1))
		if err != nil {
			return err
		}
		app, err = decoded(service(c).Rollback(c, &applicationpb.ApplicationRollbackRequest{Name: &app.Name, AppNamespace: &app.Namespace, Id: &id, Prune: prune, DryRun: dryRun}))
		if err == nil {
			app, err = v.finish(c, app, objectFilter{})
		}
		if err == nil && app.Annotations[application.RollbackHoldAnnotation] != "" {
			c.Notes.Line("Automatic syncs are held. To let them go on: kedge app release ", refOf(app))
		}
		return err
	})
}

func parseID(r ref, text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is no ID: kedge app history %s lists them", text, r)
	}
	return id, nil
}

func deploymentID(app *v1alpha1.Application, given string) (int64, error) {
	if given != "" {
		return parseID(refOf(app), given)
	}
	history := app.Status.History
	if len(history) < 2 {
		return 0, fmt.Errorf("application %s has no earlier deployment", refOf(app))
	}
	return history[len(history)-2].ID, nil
}

func newRelease() *cobra.Command {
	cmd := newCommand("release APP", "End a rollback's hold, so that automatic syncs go on", "kedge app release web")
	return command.Run(cmd, func(c *command.Call) error {
		r := named(c)
		_, err := kedgepb.NewApplicationServiceClient(c).Release(c, &kedgepb.ReleaseRequest{Name: r.name, AppNamespace: r.namespace})
		if err == nil {
			c.Out.Line("application '", r, "' released")
		}
		return err
	})
}

func newTerminate() *cobra.Command {
	cmd := newCommand("terminate-op APP", "Stop the sync that is under way", "kedge app terminate-op web")
	return command.Run(cmd, func(c *command.Call) error {
		r := named(c)
		_, err := service(c).TerminateOperation(c, &applicationpb.OperationTerminateRequest{Name: &r.name, AppNamespace: &r.namespace})
		if err == nil {
			c.Out.Line("Application '", r, "' operation terminating")
		}
		return err
	})
}
