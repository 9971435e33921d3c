package wording

import (
	"strings"
	"unicode"
)

// Steers reports whether a character moves a terminal's cursor, or turns the text around.
func Steers(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// OneLine puts a space for each character that steers.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if Steers(r) {
			return ' '
		}
		return r
	}, text)
}
