// Package terminal shows text to a person, and asks them questions. Whatever it prints may come from Git or from a
// cluster, so it escapes control characters, and adds its own colours afterwards.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/kedge-cd/kedge/internal/wording"
)

// Color is the parameter of a terminal's colour.
type Color string

const (
	Plain  Color = ""
	Bold   Color = "1"
	Faint  Color = "2"
	Red    Color = "31"
	Green  Color = "32"
	Yellow Color = "33"
	Cyan   Color = "36"
)

var statusColors = map[string]Color{
	"Synced": Green, "Healthy": Green, "Succeeded": Green, "Successful": Green, "Pruned": Green,
	"OutOfSync": Yellow, "Missing": Yellow, "Suspended": Yellow, "Terminating": Yellow, "PruneSkipped": Yellow,
	"Progressing": Cyan, "Running": Cyan,
	"Degraded": Red, "Failed": Red, "Error": Red, "SyncFailed": Red,
}

// Span is text in one colour.
type Span struct {
	Color Color
	Text  string
}

// Status colours a sync status, a health or a phase.
func Status[T ~string](status T) Span { return Span{statusColors[string(status)], string(status)} }

// Is reports whether a person is at the other end of a stream.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Capable reports whether a stream is a terminal that understands control sequences.
func Capable(stream any) bool { return Is(stream) && os.Getenv("TERM") != "dumb" }

// Text spells out the characters that would steer a terminal, but for line feeds and tabs.
func Text(text string) string {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case !wording.Steers(r) || r == '\n' || r == '\t':
			// A byte that is not UTF-8 arrives, and leaves, as the replacement character.
			safe.WriteRune(r)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&safe, `\x%02x`, r)
		default:
			fmt.Fprintf(&safe, `\u%04x`, r)
		}
	}
	return safe.String()
}

var flat = strings.NewReplacer("\n", " ", "\t", " ")

// oneLine keeps a value from passing for a row or a column of its own.
func oneLine(text string) string { return flat.Replace(Text(strings.TrimRight(text, "\r\n"))) }

// Printer writes to one stream, and remembers the first failure.
type Printer struct {
	out   io.Writer
	color bool
	err   error
}

// NewPrinter uses colours if it is told to.
func NewPrinter(out io.Writer, color bool) *Printer { return &Printer{out: out, color: color} }

// Err is the first write's failure: output that was lost must not pass for success.
func (p *Printer) Err() error { return p.err }

// Raw writes text as it is.
func (p *Printer) Raw(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.out, text)
	}
}

// Printf may write several lines.
func (p *Printer) Printf(format string, args ...any) { p.Raw(Text(fmt.Sprintf(format, args...))) }

// Line writes its parts, which are Spans or any values, as one line.
func (p *Printer) Line(parts ...any) { p.Raw(p.join(parts) + "\n") }

func (p *Printer) join(parts []any) string {
	var line strings.Builder
	for _, part := range parts {
		line.WriteString(p.paint(spanOf(part)))
	}
	return line.String()
}

func spanOf(value any) Span {
	span, ok := value.(Span)
	if !ok {
		span.Text = fmt.Sprint(value)
	}
	return Span{span.Color, oneLine(span.Text)}
}

func (p *Printer) paint(span Span) string {
	if !p.color || span.Color == Plain || span.Text == "" {
		return span.Text
	}
	return "\x1b[" + string(span.Color) + "m" + span.Text + "\x1b[0m"
}

// Diff writes the hunks of a unified diff.
func (p *Printer) Diff(hunks string) {
	for line := range strings.Lines(hunks) {
		p.Line(Span{map[byte]Color{'+': Green, '-': Red, '@': Cyan}[line[0]], line})
	}
}

// Field writes a label, padded to a width, and its value.
func (p *Printer) Field(width int, label string, value ...any) {
	p.Line(append([]any{fmt.Sprintf("%-*s", width, label)}, value...)...)
}
