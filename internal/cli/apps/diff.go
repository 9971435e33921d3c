package apps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/internal/plan"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// batchBytes keeps a request for diffs below the 1 MiB that proxies often allow.
const batchBytes = 512 << 10

// change is what a sync would do to one object.
type change struct {
	resource.Key
	// action is added, changed or removed.
	action, hunks string
}

type keyed interface {
	GetGroup() string
	GetKind() string
	GetNamespace() string
	GetName() string
}

func keyOf(k keyed) resource.Key {
	return resource.Key{Group: k.GetGroup(), Kind: k.GetKind(), Namespace: k.GetNamespace(), Name: k.GetName()}
}

func exists(state string) bool { return state != "" && state != "null" }

func newChange(key resource.Key, before, after string) (change, error) {
	made, states := change{Key: key, action: "changed"}, [2]map[string]any{}
	for i, state := range []string{before, after} {
		if !exists(state) {
			made.action = []string{"added", "removed"}[i]
			continue
		}
		var err error
		if states[i], err = resource.Decode([]byte(state)); err != nil {
			return made, fmt.Errorf("%s: %w", key, err)
		}
		unstructured.RemoveNestedField(states[i], "metadata", "managedFields")
	}
	made.hunks = plan.Diff(states[0], states[1])
	return made, nil
}

// changes are the server's verdicts, so they agree with what a sync does.
func (d *desired) changes(c *command.Call, app *v1alpha1.Application) (changes []change, err error) {
	managed, err := service(c).ManagedResources(c, refOf(app).resources())
	if err != nil {
		return nil, err
	}
	add := func(key resource.Key, before, after string) {
		made, failure := newChange(key, before, after)
		changes, err = append(changes, made), errors.Join(err, failure)
	}
	if !d.given() && d.local == "" {
		if _, err := d.positionsIn(app); err != nil {
			return nil, err
		}
		for _, item := range managed.GetItems() {
			if item.GetModified() && !item.GetHook() {
				add(keyOf(item), item.GetNormalizedLiveState(), item.GetPredictedLiveState())
			}
		}
		return changes, err
	}
	manifests, err := d.manifests(c, app)
	if err != nil {
		return nil, err
	}
	live := map[resource.Key]string{}
	for _, item := range managed.GetItems() {
		if exists(item.GetNormalizedLiveState()) && !item.GetHook() {
			live[keyOf(item)] = item.GetNormalizedLiveState()
		}
	}
	for _, batch := range batches(manifests) {
		tried, err := service(c).ServerSideDiff(c, &applicationpb.ApplicationServerSideDiffQuery{AppName: &app.Name, AppNamespace: &app.Namespace, TargetManifests: batch})
		if err != nil {
			return nil, err
		}
		for _, item := range tried.GetItems() {
			if key := keyOf(item); key.Is(resource.Secret) && live[key] != "" {
				c.Notes.Line(key, " is not compared: the server compares a Secret only with the spec's own revision")
			} else if item.GetModified() {
				add(key, item.GetLiveState(), item.GetTargetState())
			}
			delete(live, keyOf(item))
		}
	}
	for key, state := range live {
		add(key, state, "")
	}
	slices.SortFunc(changes, func(a, b change) int { return a.Compare(b.Key) })
	return changes, err
}

func batches(manifests []string) (all [][]string) {
	size := 0
	for _, manifest := range manifests {
		if size += len(manifest); len(all) == 0 || size > batchBytes {
			all, size = append(all, nil), len(manifest)
		}
		all[len(all)-1] = append(all[len(all)-1], manifest)
	}
	return all
}

func printChanges(out *terminal.Printer, changes []change) {
	for _, change := range changes {
		out.Line()
		out.Line(terminal.Span{Color: terminal.Bold, Text: fmt.Sprintf("===== %s/%s %s/%s ======", change.Group, change.Kind, change.Namespace, change.Name)})
		out.Diff(change.hunks)
	}
}

func reportChanges(c *command.Call, output *command.Choice, changes []change) error {
	switch {
	case output.IsData():
		return c.Out.Data(output.Value, command.Map(changes, func(ch change) map[string]string {
			return map[string]string{"group": ch.Group, "kind": ch.Kind, "namespace": ch.Namespace, "name": ch.Name, "action": ch.action, "diff": ch.hunks}
		}))
	case output.Value == "name":
		for _, ch := range changes {
			c.Out.Line(ch.Group, ":", ch.Kind, ":", ref{namespace: ch.Namespace, name: ch.Name})
		}
	default:
		printChanges(c.Out, changes)
	}
	return nil
}

func newCompare() *cobra.Command {
	cmd := newCommand("compare APP FROM TO", "Show what differs between two deployments of the history", "kedge app compare web 3 4")
	output := command.Output(cmd, "wide", "name")
	new(command.ColorMode).Bind(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		r := named(c)
		from, fromErr := parseID(r, c.Args[1])
		to, err := parseID(r, c.Args[2])
		if err := cmp.Or(fromErr, err); err != nil {
			return err
		}
		compared, err := kedgepb.NewApplicationServiceClient(c).CompareDeployments(c, &kedgepb.CompareDeploymentsRequest{Name: r.name, AppNamespace: r.namespace, From: from, To: to})
		changes := make([]change, len(compared.GetChanges()))
		for i := 0; i < len(changes) && err == nil; i++ {
			item := compared.GetChanges()[i]
			changes[i], err = newChange(keyOf(item), item.GetBefore(), item.GetAfter())
		}
		if err != nil {
			return err
		}
		return reportChanges(c, output, changes)
	})
}

func newDiff() *cobra.Command {
	cmd := newCommand("diff APP", `Show what a sync would change

Lines with - are in the cluster, and those with + would take their place. Secrets' values are masked.
It exits with 0 if nothing differs, and with 1 if something does.`,
		"kedge app diff web --refresh", "kedge app diff web --revision my-branch", "kedge app diff web --local apps/web")
	d, refresh, output, flags := &desired{}, bindRefresh(cmd), command.Output(cmd, "wide", "name"), cmd.Flags()
	d.bind(cmd)
	d.bindUpload(cmd)
	fails := flags.Bool("exit-code", true, "exit with --diff-exit-code if something differs")
	code := flags.Uint8("diff-exit-code", 1, "the exit `CODE` for a difference")
	flags.Bool("server-side-diff", false, "")
	flags.Lookup("server-side-diff").Hidden = true
	new(command.ColorMode).Bind(cmd)
	bindNeedless(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		app, err := get(c, named(c), refresh())
		if err != nil {
			return err
		}
		changes, err := d.changes(c, app)
		if err == nil {
			err = reportChanges(c, output, changes)
		}
		if err == nil && len(changes) > 0 && *fails && *code != 0 {
			return &command.AnswerError{Code: int(*code)}
		}
		return err
	})
}
