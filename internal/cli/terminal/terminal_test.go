package terminal

import (
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/wording"
)

func TestNothingSteersTheTerminal(t *testing.T) {
	alphabet := []string{"a", "é", "😀", " ", "\n", "\r", "\t", "\x1b", "\x07", "\x00", "\x7f", "\u0085", "\u009b", "\u202e", "\u2028", "\ufeff", `\`, `"`, "[2J", "\x9b"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var built strings.Builder
		for range random.IntN(8) {
			built.WriteString(alphabet[random.IntN(len(alphabet))])
		}
		text := built.String()

		var out strings.Builder
		p, table := NewPrinter(&out, false), NewTable("A", "B")
		table.Row(text, Status(text))
		p.Table(table)
		p.Line(text)
		if lines := strings.Count(out.String(), "\n"); lines != 3 {
			t.Fatalf("%q makes %d lines of a table and a line: %q", text, lines, out.String())
		}
		p.Printf("%s", text)
		p.Diff("+" + text)
		if shown := out.String(); strings.ContainsFunc(shown, func(r rune) bool { return wording.Steers(r) && r != '\n' && r != '\t' }) || shown != strings.ToValidUTF8(shown, "") {
			t.Fatalf("%q is shown as %q", text, shown)
		}

		text = strings.ToValidUTF8(text, "")
		for _, format := range []string{"json", "yaml"} {
			encoded, err := Encode(format, map[string]string{"text": text})
			var back map[string]string
			if err != nil || yaml.Unmarshal([]byte(encoded), &back) != nil || back["text"] != text || strings.ContainsAny(encoded, "\x1b\x07\x00\x7f\r\u009b") {
				t.Fatalf("%q in %s is %q, %v", text, format, encoded, err)
			}
		}
	}
}

func TestColoursDoNotShiftColumns(t *testing.T) {
	var out strings.Builder
	table := NewTable("HEALTH", "NAME")
	table.Row(Status("Degraded"), "é")
	table.Row("", "")
	NewPrinter(&out, true).Table(table)
	if want := "HEALTH    NAME\n\x1b[31mDegraded\x1b[0m  é\n\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestWalkEndsInACycle(t *testing.T) {
	children := map[string][]string{"a": {"b", "c"}, "b": {"a"}}
	var lines []string
	Walk([]string{"a", "b"}, func(n string) []string { return children[n] }, func(branch, n string) { lines = append(lines, branch+n) })
	if got, want := strings.Join(lines, "|"), "a|├─b|│ └─a|└─c"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
