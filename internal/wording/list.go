// Package wording holds the phrases that messages share.
package wording

import (
	"fmt"
	"strings"
)

// List names up to limit things, and counts the rest.
func List[T any](things []T, limit int) string { return Join(things, limit, ", ") }

// Join is List with another separator.
func Join[T any](things []T, limit int, separator string) string {
	names := make([]string, min(len(things), limit))
	for i := range names {
		names[i] = fmt.Sprint(things[i])
	}
	list := strings.Join(names, separator)
	if len(things) > limit {
		list += fmt.Sprintf(" and %d more", len(things)-limit)
	}
	return list
}
