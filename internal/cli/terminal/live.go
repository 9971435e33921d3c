package terminal

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// Live is the last lines of a terminal, which are drawn again and again.
type Live struct {
	printer *Printer
	drawn   int
}

// Live returns nil unless the stream is a terminal that can be drawn on.
func (p *Printer) Live() *Live {
	if !Capable(p.out) {
		return nil
	}
	return &Live{printer: p}
}

// Height is how many lines fit. The cursor cannot go back to those that have scrolled away.
func (l *Live) Height() int {
	_, height, err := term.GetSize(int(l.printer.out.(*os.File).Fd()))
	if err != nil || height < 3 {
		height = 24
	}
	return height - 1
}

// Draw replaces what was drawn last. An empty table clears it.
func (l *Live) Draw(t *Table) {
	lines := l.printer.layOut(t)
	if height := l.Height(); len(lines) > height {
		lines = append(lines[:height-1], fmt.Sprintf("… and %d more", len(lines)-height+1))
	}
	var frame strings.Builder
	if l.drawn > 0 {
		fmt.Fprintf(&frame, "\r\x1b[%dA\x1b[J", l.drawn)
	}
	for _, line := range lines {
		// With wrapping off, a line takes one row whatever the widths of its characters.
		frame.WriteString("\x1b[?7l" + line + "\x1b[?7h\n")
	}
	l.drawn = len(lines)
	l.printer.Raw(frame.String())
}
