package check

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/kedge-cd/kedge/internal/preview"
	"github.com/kedge-cd/kedge/internal/wording"
)

// maxAppsShown bounds the names under a finding. JSON has them all.
const maxAppsShown = 5

// printable keeps a repository's text from steering a terminal, or beginning a line that CI takes for a command.
func printable(text string) string {
	return wording.OneLine(strings.NewReplacer("##[", "## [", "##vso[", "## vso[").Replace(text))
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func (f *Finding) shownApps() string {
	if more := len(f.Applications) - maxAppsShown; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(f.Applications[:maxAppsShown], ", "), more)
	}
	return strings.Join(f.Applications, ", ")
}

func (r *Report) summary() string {
	s := r.Summary
	text := fmt.Sprintf("%s, %s in %s and %s", counted(s.Errors, "error"), counted(s.Warnings, "warning"), counted(s.Applications, "Application"), counted(s.Objects, "object"))
	if len(r.Excepted) > 0 {
		text += fmt.Sprintf("; %d excepted", len(r.Excepted))
	}
	if s.Unchanged > 0 {
		text += fmt.Sprintf("; %d more in what has not changed", s.Unchanged)
	}
	return text + "."
}

// WriteText writes for a terminal.
func (r *Report) WriteText(w io.Writer, color bool) error {
	out := bufio.NewWriter(w)
	paint := func(code, text string) string {
		if color {
			return "\x1b[" + code + "m" + text + "\x1b[0m"
		}
		return text
	}
	for _, f := range r.Findings {
		at := strings.TrimLeft(printable(preview.Location{File: f.File, Line: f.Line}.String()), ": ")
		level := paint(map[Level]string{Error: "1;31", Warning: "1;33"}[f.Level], string(f.Level))
		fmt.Fprintf(out, "%s: %s [%s] %s\n", paint("1", at), level, printable(f.ID()), printable(f.Text()))
		if len(f.Applications) > 0 && !strings.HasPrefix(f.Object, "Application ") {
			fmt.Fprintf(out, "    in:  %s\n", printable(f.shownApps()))
		}
		fmt.Fprintf(out, "    fix: %s\n\n", printable(f.Fix))
	}
	r.writeEnd(out)
	return out.Flush()
}

func (r *Report) writeEnd(out io.Writer) {
	for _, note := range r.Notes {
		fmt.Fprintln(out, "Note:", printable(note))
	}
	fmt.Fprintln(out, r.summary())
}

// WriteJSON writes the report itself.
func (r *Report) WriteJSON(w io.Writer) error { return writeJSON(w, r) }

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// WriteGitHub writes the workflow commands by which GitHub Actions annotates a pull request.
func (r *Report) WriteGitHub(w io.Writer) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	// GitHub shows only so many of a step's annotations, so the errors go first.
	for _, level := range []Level{Error, Warning} {
		for _, f := range r.Findings {
			if f.Level != level {
				continue
			}
			fmt.Fprintf(out, "::%s file=%s", f.Level, property.Replace(f.File))
			if f.Line > 0 {
				fmt.Fprintf(out, ",line=%d", f.Line)
			}
			fmt.Fprintf(out, ",title=%s::%s\n", property.Replace(f.ID()), data.Replace(f.longText()))
		}
	}
	r.writeEnd(out)
	return out.Flush()
}

func (f *Finding) longText() string {
	return printable(f.Text()) + prefixed("\nIn: ", printable(f.shownApps())) + "\nFix: " + printable(f.Fix)
}

// Failure says which configured check could not run, or is nil. It is for a log, where the report goes to a file.
func (r *Report) Failure() error {
	for _, f := range r.Findings {
		if f.rule.incomplete() {
			return fmt.Errorf("the check is incomplete: %s", printable(f.Message))
		}
	}
	return nil
}
