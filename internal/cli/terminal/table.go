package terminal

import (
	"strings"
	"unicode/utf8"
)

// Table is rows of Spans or of any values.
type Table struct{ rows [][]Span }

// NewTable has no header if it is given none.
func NewTable(header ...any) *Table {
	t := &Table{}
	if len(header) > 0 {
		t.Row(header...)
	}
	return t
}

func (t *Table) Row(cells ...any) {
	row := make([]Span, len(cells))
	for i, cell := range cells {
		row[i] = spanOf(cell)
	}
	t.rows = append(t.rows, row)
}

// Table writes columns two spaces apart.
func (p *Printer) Table(t *Table) {
	var text strings.Builder
	for _, line := range p.layOut(t) {
		text.WriteString(line + "\n")
	}
	p.Raw(text.String())
}

// maxPadding keeps one long message from widening every row.
const maxPadding = 200

func (p *Printer) layOut(t *Table) (lines []string) {
	widths := map[int]int{}
	for _, row := range t.rows {
		// A row's last cell is never padded, so a heading may be of any length.
		for i, cell := range row[:max(len(row)-1, 0)] {
			widths[i] = max(widths[i], min(utf8.RuneCountInString(cell.Text), maxPadding))
		}
	}
	for _, row := range t.rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(p.paint(cell) + strings.Repeat(" ", max(widths[i]-utf8.RuneCountInString(cell.Text), 0)+2))
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return lines
}

// Walk visits a forest depth first, with the lines that join each node to its parent. A node that has been shown
// already is visited again, but its children are not, so cycles end.
func Walk[T comparable](roots []T, children func(T) []T, visit func(branch string, node T)) {
	seen := map[T]bool{}
	var walk func(node T, branch, indent string)
	walk = func(node T, branch, indent string) {
		if visit(branch, node); seen[node] {
			return
		}
		seen[node] = true
		below := children(node)
		for i, child := range below {
			if i < len(below)-1 {
				walk(child, indent+"├─", indent+"│ ")
			} else {
				walk(child, indent+"└─", indent+"  ")
			}
		}
	}
	for _, root := range roots {
		if !seen[root] {
			walk(root, "", "")
		}
	}
}
