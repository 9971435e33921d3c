package plan

import (
	"fmt"
	"strings"

	"github.com/kedge-cd/kedge/internal/preview"
	"github.com/kedge-cd/kedge/internal/wording"
)

// The parameters of terminal colours.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

var (
	signs    = map[Action]string{Added: "+", Changed: "~", Removed: "-", Moved: ">", Random: "?", Unchanged: "="}
	colors   = map[Action]string{Added: green, Changed: yellow, Removed: red, Moved: yellow, Random: faint, Unchanged: faint}
	headings = map[Outcome]string{Deleted: "Will be deleted", Pending: "Will be deleted once someone prunes or approves", Left: "Leaves Git, and stays in its cluster"}
)

type terminal struct {
	strings.Builder
	color bool
}

// line keeps a manifest's text from steering the terminal, or from passing for a line of its own.
func (t *terminal) line(color, format string, args ...any) {
	text := wording.OneLine(fmt.Sprintf(format, args...))
	if t.color && color != "" {
		text = "\x1b[" + color + "m" + text + "\x1b[0m"
	}
	t.WriteString(text + "\n")
}

func (t *terminal) heading(color, text string) {
	if t.Len() > 0 {
		t.WriteString("\n")
	}
	t.line(strings.TrimSuffix(bold+";"+color, ";"), "%s", text)
}

func (t *terminal) diff(indent, text string) {
	for line := range strings.Lines(text) {
		t.line(map[byte]string{'+': green, '-': red, '@': cyan}[line[0]], "%s%s", indent, strings.TrimSuffix(line, "\n"))
	}
}

// Text is the plan for a terminal.
func (p *Plan) Text(color bool) string {
	t := &terminal{color: color}
	for i, d := range p.Deletions {
		if i == 0 || p.Deletions[i-1].Outcome != d.Outcome {
			t.heading(red, headings[d.Outcome])
		}
		t.line("", "  - %s on %s, of %s: %s", d.Ref, d.Cluster, d.Application, d.Reason)
	}
	for i, v := range p.Versions {
		if i == 0 {
			t.heading("", "Versions")
		}
		t.line("", "  %s on %s: %s %s %s -> %s", v.Application, v.Cluster, v.Type, v.Name, v.From, v.To)
	}
	for i, app := range p.Applications {
		if i == 0 || p.Applications[i-1].Cluster != app.Cluster {
			t.heading("", "Cluster "+app.Cluster)
		}
		t.line(colors[app.Action], "  %s %s %s (%s)", signs[app.Action], app.kind(), app.Name, app.Action)
		for _, warning := range app.Warnings {
			t.line(yellow, "    ! %s", warning)
		}
		t.diff("      ", app.Diff)
		for _, object := range app.Objects {
			t.line(colors[object.Action], "    %s %s", signs[object.Action], object.title())
			t.diff("      ", object.Diff)
		}
	}
	t.problems(yellow, "Not evaluated", p.NotEvaluated)
	t.problems(red, "Errors", p.Errors)
	for i, note := range p.Notes {
		if i == 0 {
			t.heading(yellow, "Notes")
		}
		t.line("", "  %s", note)
	}
	t.heading("", p.headline())
	return t.String()
}

func (t *terminal) problems(color, heading string, all []Problem) {
	for i, problem := range all {
		if i == 0 {
			t.heading(color, heading)
		}
		t.line("", "  %s", problem)
	}
}

func (p Problem) String() string {
	if p.File == "" {
		return fmt.Sprintf("%s %s: %s", p.Kind, p.Name, p.Message)
	}
	return fmt.Sprintf("%s %s (%s): %s", p.Kind, p.Name, preview.Location{File: p.File, Line: p.Line}, p.Message)
}

func (a *Application) kind() string {
	if a.Root {
		return "Root"
	}
	return "Application"
}

func (o *Object) title() string {
	title := o.String()
	if o.Hook {
		title += ", a hook"
	}
	if o.From != "" {
		title += ", taken over from " + o.From
	}
	if len(o.Random) > 0 {
		title += ", random at each render: " + strings.Join(o.Random, ", ")
	}
	return title
}

func (c Counts) String() string {
	return fmt.Sprintf("%d added, %d changed, %d removed", c.Added, c.Changed, c.Removed)
}

func (p *Plan) headline() string {
	text := "No changes."
	if p.Summary.Changes {
		text = fmt.Sprintf("Applications: %s. Objects: %s.", p.Summary.Applications, p.Summary.Objects)
	} else if len(p.NotEvaluated)+len(p.Errors) > 0 {
		text = "No changes in what was evaluated."
	}
	if len(p.NotEvaluated) > 0 {
		text += fmt.Sprintf(" Not evaluated: %d.", len(p.NotEvaluated))
	}
	if len(p.Errors) > 0 {
		text += fmt.Sprintf(" Errors: %d.", len(p.Errors))
	}
	return text
}
