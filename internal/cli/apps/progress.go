package apps

import (
	"fmt"
	"slices"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// progress shows an Application as it changes: in place on a terminal, and elsewhere as a line for each change.
type progress struct {
	out    *terminal.Printer
	live   *terminal.Live
	filter objectFilter

	// shown and note are what the lines have said last.
	shown map[object]bool
	note  string
}

func newProgress(out *terminal.Printer, filter objectFilter) *progress {
	return &progress{out: out, live: out.Live(), filter: filter}
}

func (p *progress) show(app *v1alpha1.Application) {
	objects := slices.DeleteFunc(objectsOf(app), func(o object) bool { return !p.filter.selects(o.Key) })
	if p.live != nil {
		p.live.Draw(frame(app, objects, p.live.Height()))
		return
	}
	now, shown := time.Now().Format(time.RFC3339), map[object]bool{}
	for _, o := range objects {
		if shown[o] = true; !p.shown[o] {
			parts := []any{now, "  ", o.stage(), "  ", o.Key, "  ", o.status}
			for _, more := range []string{string(o.health), o.message} {
				if more != "" {
					parts = append(parts, "  ", more)
				}
			}
			p.out.Line(parts...)
		}
	}
	p.shown = shown
	if note := noteOf(app); note != p.note && note != "" {
		p.note = note
		p.out.Line(now, "  ", note)
	}
}

// end makes room for what follows.
func (p *progress) end() {
	if p.live != nil {
		p.live.Draw(terminal.NewTable())
	} else if p.shown != nil {
		p.out.Line()
	}
}

// noteOf says what the Application waits for.
func noteOf(app *v1alpha1.Application) string {
	if state := app.Status.OperationState; state != nil && state.FinishedAt == nil {
		return state.Message
	}
	return application.Condition(app, v1alpha1.ConditionInvalidSpecError, v1alpha1.ConditionComparisonError, v1alpha1.ConditionSyncError,
		application.ConditionSyncWaiting, application.ConditionDependency, application.ConditionPruneGuard, application.ConditionRollbackHold)
}

// frame leaves out the objects that are done, if not all would fit.
func frame(app *v1alpha1.Application, objects []object, height int) *terminal.Table {
	var stages [][]object
	for i, o := range objects {
		if i == 0 || objects[i-1].stage() != o.stage() {
			stages = append(stages, nil)
		}
		stages[len(stages)-1] = append(stages[len(stages)-1], o)
	}
	table, note := terminal.NewTable(), noteOf(app)
	table.Row(terminal.Span{Color: terminal.Bold, Text: fmt.Sprintf("%s: %s, %s", refOf(app), app.Status.Sync.Status, app.Status.Health.Status)})
	table.Row(note)
	crowded := 2+len(stages)+len(objects) > height
	for _, stage := range stages {
		open := slices.DeleteFunc(slices.Clone(stage), object.done)
		heading := terminal.Span{Color: terminal.Bold, Text: fmt.Sprintf("%s: %d of %d done", stage[0].stage(), len(stage)-len(open), len(stage))}
		if len(open) == 0 {
			heading.Color = terminal.Green
		}
		if table.Row(heading); crowded {
			stage = open
		}
		for _, o := range stage {
			table.Row("  "+o.String(), terminal.Status(o.status), terminal.Status(o.health), o.message)
		}
	}
	return table
}
