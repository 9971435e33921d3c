package plan

import (
	"fmt"
	"strings"

	"github.com/kedge-cd/kedge/internal/wording"
)

// MaxComment is the size of a comment that GitHub takes, less some room for a script's own words.
const MaxComment = 65_000

// MinComment has room for the summary and the headings.
const MinComment = 2000

const (
	// reserve is for the headings and for the lines that say what was left out.
	reserve     = 1000
	maxSpanSize = 1000
)

type comment struct {
	strings.Builder
	limit int
}

// Markdown is the plan in at most limit bytes. What does not fit is counted: diffs go first, and deletions last.
func (p *Plan) Markdown(limit int) string {
	c := &comment{limit: limit - reserve}
	fmt.Fprintf(c, "## Kedge plan\n\n%s\n", p.headline())
	for _, outcome := range []Outcome{Deleted, Pending, Left} {
		var rows []string
		for _, d := range p.Deletions {
			if d.Outcome == outcome {
				rows = append(rows, row(d.String(), d.Cluster, d.Application, d.Reason))
			}
		}
		c.section(headings[outcome], "| Object | Cluster | Application | Why |\n|-|-|-|-|\n", rows)
	}
	c.section("Errors", "", each(p.Errors, func(problem Problem) string { return "- " + span(problem.String()) + "\n" }))
	c.section("Not evaluated", "", each(p.NotEvaluated, func(problem Problem) string { return "- " + span(problem.String()) + "\n" }))
	c.section("Notes", "", each(p.Notes, func(note string) string { return "- " + span(note) + "\n" }))
	c.section("Versions", "| Cluster | Application | What | From | To |\n|-|-|-|-|-|\n", each(p.Versions, func(v Version) string {
		return row(v.Cluster, v.Application, v.Type+" "+v.Name, v.From, v.To)
	}))
	c.section("Applications", "| Cluster | Application | Action | Objects |\n|-|-|-|-|\n", each(p.Applications, func(app *Application) string {
		var counts Counts
		for _, object := range app.Objects {
			counts.count(object.Action)
		}
		return row(app.Cluster, app.Name, string(app.Action), strings.Join(append([]string{counts.String()}, app.Warnings...), "; "))
	}))
	c.diffs(p.Applications)
	return c.String()
}

func each[T any](items []T, format func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return texts
}

// section takes at most half of what is left, so that a long list leaves room for the next.
func (c *comment) section(heading, header string, rows []string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(c, "\n### %s\n\n%s", heading, header)
	end := (c.Len() + c.limit) / 2
	for i, row := range rows {
		if c.Len()+len(row) > end {
			fmt.Fprintf(c, "\nAnd %d more.\n", len(rows)-i)
			return
		}
		c.WriteString(row)
	}
}

// diffs gives each Application an equal share of the room that those before it have left.
func (c *comment) diffs(apps []*Application) {
	cut := 0
	for i, app := range apps {
		body := app.Diff
		var objects strings.Builder
		for _, object := range app.Objects {
			fmt.Fprintf(&objects, "# %s %s\n%s", object.Action, wording.OneLine(object.title()), object.Diff)
		}
		if body += objects.String(); body == "" {
			continue
		}
		fence := strings.Repeat("`", max(3, longestRun(body)+1))
		opening := fmt.Sprintf("\n<details><summary>\n\n%s on %s\n\n</summary>\n\n%sdiff\n", span(app.Name), span(app.Cluster), fence)
		closing := fence + "\n\n</details>\n"
		const more = "# ...\n"
		left := c.limit - c.Len()
		room := min(left, max(left/(len(apps)-i), MinComment)) - len(opening) - len(closing) - len(more)
		if len(body) > room {
			cut++
			if body = body[:strings.LastIndex(body[:max(room, 0)], "\n")+1]; body == "" {
				continue
			}
			body += more
		}
		c.WriteString(opening + body + closing)
	}
	if cut > 0 {
		fmt.Fprintf(c, "\nDiffs cut short or left out: %d. Run `kedge plan` to see all.\n", cut)
	}
}

func row(cells ...string) string {
	return "| " + strings.Join(each(cells, func(cell string) string { return strings.ReplaceAll(span(cell), "|", `\|`) }), " | ") + " |\n"
}

// span makes code of a text, in which no link, mention or markup works.
func span(text string) string {
	if len(text) > maxSpanSize {
		text = strings.ToValidUTF8(text[:maxSpanSize], "") + "…"
	}
	if run := longestRun(text); run > 0 || text == "" {
		ticks := strings.Repeat("`", run+1)
		return ticks + " " + wording.OneLine(text) + " " + ticks
	}
	return "`" + wording.OneLine(text) + "`"
}

func longestRun(text string) (longest int) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}
