package projects

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/projectpb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type window = v1alpha1.SyncWindow

func newWindows() *cobra.Command {
	toggle := func(name, summary string, set func(*window)) *cobra.Command {
		return changeWindow(command.New(name+" PROJECT ID", summary, "kedge proj windows "+name+" shop 0"), func(_ *command.Call, w *window) error { set(w); return nil })
	}
	return command.Group("windows", "Manage a project's sync windows", newListWindows(), newAddWindow(), newUpdateWindow(), newDeleteWindow(),
		toggle("enable-manual-sync", "Let manual syncs pass a window", func(w *window) { w.ManualSync = true }),
		toggle("disable-manual-sync", "Make a window hold manual syncs too", func(w *window) { w.ManualSync = false }),
		toggle("enable-sync-overrun", "Let a sync that has begun go on past a window's edge", func(w *window) { w.SyncOverrun = true }),
		toggle("disable-sync-overrun", "Hold a sync at a window's edge", func(w *window) { w.SyncOverrun = false }))
}

// index reads an ID, which is a position in a list.
func index(id string, length int, what string) (int, error) {
	i, err := strconv.Atoi(id)
	if err != nil || i < 0 || i >= length {
		return 0, fmt.Errorf("the project has no %s with the ID %q", what, id)
	}
	return i, nil
}

// positional makes an edit fail if its list has changed since the first try, when an ID may mean another element.
func positional[T any](list func(*spec) []T, edit func(*command.Call, *spec) error) func(*command.Call, *spec) error {
	var first *spec
	return func(c *command.Call, s *spec) error {
		if first == nil {
			first = s.DeepCopy()
		} else if !equality.Semantic.DeepEqual(list(first), list(s)) {
			return errors.New("somebody else has changed the list meanwhile: look at its IDs again")
		}
		return edit(c, s)
	}
}

func windowsOf(s *spec) []window { return s.SyncWindows }

func changeWindow(cmd *cobra.Command, edit func(*command.Call, *window) error) *cobra.Command {
	return change(cmd, positional(windowsOf, func(c *command.Call, s *spec) error {
		i, err := index(c.Args[1], len(s.SyncWindows), "window")
		if err != nil {
			return err
		}
		return edit(c, &s.SyncWindows[i])
	}))
}

func bindWindowFlags(cmd *cobra.Command) *command.Edits[window] {
	e := command.NewEdits[window](cmd)
	e.Text("kind k", "allow or deny", func(w *window) *string { return &w.Kind })
	e.Text("schedule", "when it begins, as cron writes it", func(w *window) *string { return &w.Schedule })
	e.Text("duration", "how long it lasts, such as 8h", func(w *window) *string { return &w.Duration })
	e.Text("time-zone", "the schedule's time zone; at first UTC", func(w *window) *string { return &w.TimeZone })
	e.Text("description", "what it is for", func(w *window) *string { return &w.Description })
	e.Commas("applications", "a pattern of the Applications that it covers", func(w *window, list []string) { w.Applications = list })
	e.Commas("namespaces", "a pattern of the namespaces that it covers", func(w *window, list []string) { w.Namespaces = list })
	e.Commas("clusters", "a pattern of the clusters that it covers", func(w *window, list []string) { w.Clusters = list })
	e.Switch("use-and-operator", "cover only what matches all of those, not any", func(w *window) *bool { return &w.UseAndOperator })
	e.Switch("manual-sync", "let manual syncs pass", func(w *window) *bool { return &w.ManualSync })
	e.Switch("sync-overrun", "let a sync that has begun go on past its edge", func(w *window) *bool { return &w.SyncOverrun })
	return e
}

func newAddWindow() *cobra.Command {
	cmd := command.New("add PROJECT", "Add a sync window", "kedge proj windows add shop --kind deny --schedule '0 22 * * *' --duration 8h --applications '*'")
	edits := bindWindowFlags(cmd)
	_ = errors.Join(cmd.MarkFlagRequired("kind"), cmd.MarkFlagRequired("schedule"), cmd.MarkFlagRequired("duration"))
	return change(cmd, func(c *command.Call, s *spec) error {
		s.SyncWindows = append(s.SyncWindows, window{TimeZone: "UTC"})
		return edits.Apply(c, &s.SyncWindows[len(s.SyncWindows)-1])
	})
}

func newUpdateWindow() *cobra.Command {
	cmd := command.New("update PROJECT ID", "Change parts of a sync window", "kedge proj windows update shop 0 --duration 10h")
	edits := bindWindowFlags(cmd)
	return changeWindow(cmd, func(c *command.Call, w *window) error {
		if !edits.Given() {
			return errors.New("no flag says what to change")
		}
		return edits.Apply(c, w)
	})
}

func newDeleteWindow() *cobra.Command {
	cmd := command.New("delete PROJECT ID", "Delete a sync window", "kedge proj windows delete shop 0")
	return change(command.Asks(cmd), positional(windowsOf, func(c *command.Call, s *spec) error {
		i, err := index(c.Args[1], len(s.SyncWindows), "window")
		if err != nil {
			return err
		}
		gone := s.SyncWindows[i]
		s.SyncWindows = slices.Delete(s.SyncWindows, i, i+1)
		return c.Confirm("delete the window %s %q of project %s", gone.Kind, gone.Schedule, c.Args[0])
	}))
}

func newListWindows() *cobra.Command {
	cmd := command.New("list PROJECT", "List a project's sync windows", "kedge proj windows list shop")
	output := command.Output(cmd, "wide")
	return command.Run(cmd, func(c *command.Call) error {
		p, err := get(c)
		if err != nil {
			return err
		}
		if output.IsData() {
			return command.Listing[window]{}.Print(c, output, p.Spec.SyncWindows)
		}
		state, err := service(c).GetSyncWindowsState(c, &projectpb.SyncWindowsQuery{Name: p.Name})
		if err != nil {
			return err
		}
		open, err := convert.Objects[window](state.GetWindows())
		if err != nil {
			return err
		}
		enabled := map[bool]string{true: "Enabled", false: "Disabled"}
		joined := func(list []string) string { return cmp.Or(strings.Join(list, ","), "-") }
		table := terminal.NewTable(command.Header("ID STATUS KIND SCHEDULE DURATION APPLICATIONS NAMESPACES CLUSTERS MANUALSYNC SYNCOVERRUN TIMEZONE USEANDOPERATOR")...)
		for i, w := range p.Spec.SyncWindows {
			active := slices.ContainsFunc(open, func(other window) bool { return equality.Semantic.DeepEqual(other, w) })
			table.Row(i, map[bool]string{true: "Active", false: "Inactive"}[active], w.Kind, w.Schedule, w.Duration, joined(w.Applications), joined(w.Namespaces),
				joined(w.Clusters), enabled[w.ManualSync], enabled[w.SyncOverrun], w.TimeZone, enabled[w.UseAndOperator])
		}
		c.Out.Table(table)
		return nil
	})
}
