package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/diff"
	"github.com/kedge-cd/kedge/internal/preview"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/resource"
)

// application compares two states, of which one may be nil. It gives nil if there is nothing to say.
func (c *comparison) application(ctx context.Context, before, after *preview.App) (*Application, error) {
	now := cmp.Or(after, before)
	app := &Application{Name: now.ID, Root: now.Root, Action: Unchanged, Objects: []*Object{}}
	if now.Cluster != nil {
		app.Cluster = now.Cluster.String()
	}
	oldSpec, newSpec := manifestOf(before), manifestOf(after)
	switch {
	case before == nil:
		app.Action = Added
	case after == nil:
		app.Action = Removed
	case !now.Root && !diff.Equal(oldSpec, newSpec):
		app.Action = Changed
	}
	if now.Set != nil && app.Action != Unchanged {
		c.hideInputs(placeOfApp(now), oldSpec, newSpec)
		app.Diff = Diff(oldSpec, newSpec)
	}
	var differs bool
	if after != nil && after.Err != nil {
		// Its objects are not known, which is not the same as gone.
		differs = before != nil && (!sameError(before.Err, after.Err) || !before.SameFiles(after))
	} else {
		var err error
		if app.Objects, err = c.objects(ctx, before, after); err != nil {
			return nil, fmt.Errorf("render %s again: %w", now.ID, err)
		}
		differs = slices.ContainsFunc(app.Objects, func(o *Object) bool { return o.Action != Random }) || before != nil && before.Err != nil
	}
	if app.Warnings = warnings(before, after); app.Action == Unchanged && (differs || newObjections(before, after)) {
		app.Action = Changed
	}
	if app.Action == Unchanged && len(app.Objects) == 0 {
		return nil, nil
	}
	return app, nil
}

func manifestOf(app *preview.App) map[string]any {
	if app == nil {
		return nil
	}
	// API types always encode.
	data, _ := json.Marshal(app.Application)
	fields, _ := resource.Decode(data)
	delete(fields, "status")
	return fields
}

func objections(app *preview.App) []string {
	if app == nil {
		return nil
	}
	var all []string
	for _, err := range app.Refused {
		all = append(all, "it will not be synced: "+err.Error())
	}
	for _, object := range app.Objects {
		if object.Denied != nil {
			all = append(all, "it will not be synced: "+object.Denied.Error())
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func newObjections(before, after *preview.App) bool {
	return !slices.Equal(objections(before), objections(after))
}

func warnings(before, after *preview.App) []string {
	all := objections(after)
	switch {
	case after != nil && after.Err != nil && preview.IsGap(after.Err):
		all = append(all, "its objects were not evaluated")
	case after != nil && after.Err != nil:
		all = append(all, "it does not render, so nothing will be synced")
	case before != nil && before.Err != nil:
		all = append(all, "what it has now is not known, so neither is what would be deleted. In the base: "+before.Err.Error())
	}
	if after != nil {
		all = append(all, after.Warnings...)
	}
	for i := range all {
		all[i] = redact.Text(all[i])
	}
	return all
}

// state is an object, with its fields in a second render if those differ.
type state struct {
	*preview.Object
	again map[string]any
}

// slot is what an object's two states have in common. nth tells apart hooks that share a generateName, and
// objects with random names.
type slot struct {
	place
	nth int
}

func states(app *preview.App, redrawn map[*preview.Object]map[string]any) (order []slot, bySlot map[slot]state) {
	if app == nil {
		return nil, nil
	}
	bySlot, counts := map[slot]state{}, map[place]int{}
	for _, object := range app.Objects {
		at, again := placeOf(object), redrawn[object]
		if again != nil && resource.Text(again, "metadata", "name") != at.key.Name {
			at.key.Name = ""
		}
		s := slot{at, counts[at]}
		counts[at]++
		order, bySlot[s] = append(order, s), state{object, again}
	}
	return order, bySlot
}

func (c *comparison) objects(ctx context.Context, before, after *preview.App) ([]*Object, error) {
	changes := []*Object{}
	var redrawn [2]map[*preview.Object]map[string]any
	if before != nil && after != nil {
		if slices.EqualFunc(before.Objects, after.Objects, func(a, b *preview.Object) bool { return a.Content == b.Content && placeOf(a) == placeOf(b) }) {
			return changes, nil
		}
		for i, app := range []*preview.App{before, after} {
			var err error
			if redrawn[i], err = app.Redraw(ctx); err != nil {
				return nil, err
			}
		}
	}
	oldOrder, old := states(before, redrawn[0])
	newOrder, current := states(after, redrawn[1])
	for _, s := range oldOrder {
		// One that is still wanted there is shown where it has gone.
		if gone := old[s].Object; current[s].Object == nil && (gone.Manifest.Marks.IsHook() || c.head.objects[placeOf(gone)] == nil) {
			changes = append(changes, c.object(old[s], state{}))
		}
	}
	for _, s := range newOrder {
		was, is := old[s], current[s]
		at := placeOf(is.Object)
		if owner := c.base.objects[at]; was.Object == nil && owner != nil && !is.Manifest.Marks.IsHook() && !c.head.claims[claim{owner.App.ID, at}] {
			was.Object = owner
		}
		if change := c.object(was, is); change != nil {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

func (c *comparison) object(before, after state) *Object {
	now := cmp.Or(after.Object, before.Object)
	change := &Object{Ref: refOf(now), Action: Changed, Hook: now.Manifest.Marks.IsHook()}
	var old, current map[string]any
	switch {
	case before.Object == nil:
		change.Action, current = Added, after.Fields()
	case after.Object == nil:
		change.Action, old = Removed, before.Fields()
	case before.App.ID != after.App.ID:
		change.Action, change.From, old, current = Moved, before.App.ID, before.Fields(), after.Fields()
	case before.Content == after.Content:
		return nil
	default:
		old, current = before.Fields(), after.Fields()
		if now.Key.Is(resource.Secret) {
			old, current = diff.FoldStringData(old), diff.FoldStringData(current)
			before.again, after.again = diff.FoldStringData(before.again), diff.FoldStringData(after.again)
		}
		if change.Random = markRandom(old, current, before.again, after.again); diff.Equal(old, current) {
			if change.Action = Random; len(change.Random) == 0 {
				return nil
			}
			return change
		}
	}
	c.hideInputs(placeOf(now), old, current)
	// A change that takes an annotation off the list of those to hide must not show it.
	const sensitive = "resource.sensitive.mask.annotations"
	shown := redact.Objects(map[string]string{sensitive: c.base.Settings.Value(sensitive) + "," + c.head.Settings.Value(sensitive)}, old, current)
	change.Diff = Diff(shown[0], shown[1])
	return change
}

const contextLines = 3

// Diff gives the hunks of a diff, with no header.
func Diff(before, after map[string]any) string {
	a, b := yamlLines(before), yamlLines(after)
	// The matcher can take quadratic time, and most changes to a large object are in one spot.
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	start, end = max(start-contextLines, 0), max(end-contextLines, 0)
	a, b = a[start:len(a)-end], b[start:len(b)-end]

	var out strings.Builder
	write := func(sign string, lines []string) {
		for _, line := range lines {
			out.WriteString(sign + line)
		}
	}
	for _, hunk := range difflib.NewMatcher(a, b).GetGroupedOpCodes(contextLines) {
		first, last := hunk[0], hunk[len(hunk)-1]
		if before != nil && after != nil {
			fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n", start+first.I1+1, last.I2-first.I1, start+first.J1+1, last.J2-first.J1)
		}
		for _, op := range hunk {
			if op.Tag == 'e' {
				write(" ", a[op.I1:op.I2])
				continue
			}
			write("-", a[op.I1:op.I2])
			write("+", b[op.J1:op.J2])
		}
	}
	return redact.Text(out.String())
}

func yamlLines(fields map[string]any) []string {
	if fields == nil {
		return nil
	}
	// Decoded JSON always encodes.
	text, _ := yaml.Marshal(fields)
	return slices.Collect(strings.Lines(string(text)))
}
