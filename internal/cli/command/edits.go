package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Edits are flags that each change one part of a T. Only those that are given do, in the order in which they were added.
type Edits[T any] struct {
	cmd   *cobra.Command
	names []string
	edits []func(*Call, *T) error
}

func NewEdits[T any](cmd *cobra.Command) *Edits[T] { return &Edits[T]{cmd: cmd} }

func (e *Edits[T]) Flags() *pflag.FlagSet { return e.cmd.Flags() }

// On gives its meaning to a flag that the caller has added.
func (e *Edits[T]) On(name string, edit func(*Call, *T) error) {
	e.names, e.edits = append(e.names, name), append(e.edits, edit)
}

// Given reports whether Apply has anything to do.
func (e *Edits[T]) Given() bool { return slices.ContainsFunc(e.names, e.Flags().Changed) }

func (e *Edits[T]) Apply(c *Call, target *T) error {
	for i, name := range e.names {
		if e.Flags().Changed(name) {
			if err := e.edits[i](c, target); err != nil {
				return fmt.Errorf("--%s: %w", name, err)
			}
		}
	}
	return nil
}

// Text adds a flag that sets a string. Here and below, a name may be followed by a space and a shorthand.
func (e *Edits[T]) Text(name, usage string, field func(*T) *string) {
	name, short, _ := strings.Cut(name, " ")
	value := e.Flags().StringP(name, short, "", usage)
	e.On(name, func(_ *Call, target *T) error { *field(target) = *value; return nil })
}

func (e *Edits[T]) Switch(name, usage string, field func(*T) *bool) {
	value := e.Flags().Bool(name, false, usage)
	e.On(name, func(_ *Call, target *T) error { *field(target) = *value; return nil })
}

// Do adds a switch that does something if it is on.
func (e *Edits[T]) Do(name, usage string, edit func(*T)) {
	on := e.Flags().Bool(name, false, usage)
	e.On(name, func(_ *Call, target *T) error {
		if *on {
			edit(target)
		}
		return nil
	})
}

// Replace adds a flag that may be repeated, and takes all of its values at once.
func (e *Edits[T]) Replace(name, usage string, edit func(*T, []string) error) {
	name, short, _ := strings.Cut(name, " ")
	values := e.Flags().StringArrayP(name, short, nil, usage+"; may be repeated")
	e.On(name, func(_ *Call, target *T) error { return edit(target, *values) })
}

// List replaces a list.
func (e *Edits[T]) List(name, usage string, field func(*T) *[]string) {
	e.Replace(name, usage, func(target *T, values []string) error { *field(target) = values; return nil })
}

// Commas is List for a flag whose values may also be joined by commas.
func (e *Edits[T]) Commas(name, usage string, edit func(*T, []string)) {
	values := e.Flags().StringSlice(name, nil, usage+"; may be repeated, or joined by commas")
	e.On(name, func(_ *Call, target *T) error { edit(target, *values); return nil })
}

// Each takes the values one by one.
func (e *Edits[T]) Each(name, usage string, edit func(*T, string) error) {
	e.Replace(name, usage, func(target *T, values []string) error {
		for _, value := range values {
			if err := edit(target, value); err != nil {
				return err
			}
		}
		return nil
	})
}

// Pairs is Each for values that are NAME=VALUE.
func (e *Edits[T]) Pairs(name, usage string, edit func(target *T, name, value string) error) {
	e.Each(name, usage+", as `NAME=VALUE`", func(target *T, pair string) error {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return fmt.Errorf("write NAME=VALUE, not %q", pair)
		}
		return edit(target, name, value)
	})
}
