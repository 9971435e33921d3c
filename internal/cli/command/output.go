package command

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/eventspb"
)

// Choice is a flag with a few values.
type Choice struct {
	Value   string
	allowed []string
}

// Choose adds such a flag. The first value is the default, and may be "".
func Choose(cmd *cobra.Command, name, short, usage string, values ...string) *Choice {
	choice := &Choice{Value: values[0], allowed: slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" })}
	cmd.Flags().VarP(choice, name, short, usage+": "+strings.Join(choice.allowed, ", "))
	// The flag exists, and has no completion yet.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choice.allowed, cobra.ShellCompDirectiveNoFileComp))
	return choice
}

// Output adds -o, with the formats given and with json and yaml.
func Output(cmd *cobra.Command, formats ...string) *Choice {
	for _, format := range []string{"json", "yaml"} {
		if !slices.Contains(formats, format) {
			formats = append(formats, format)
		}
	}
	return Choose(cmd, "output", "o", "the format", formats...)
}

func (c *Choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.Value = value
	return nil
}

func (c *Choice) String() string { return c.Value }

func (*Choice) Type() string { return "string" }

// IsData reports whether the format is json or yaml.
func (c *Choice) IsData() bool { return c.Value == "json" || c.Value == "yaml" }

// Listing says how to show items of one type.
type Listing[T any] struct {
	Header []any
	Row    func(T) []any
	// Name is for every format but wide, json and yaml.
	Name func(T) string
}

// Print writes json and yaml as a bare list, as argocd does.
func (l Listing[T]) Print(c *Call, format *Choice, items []T) (err error) {
	switch {
	case format.IsData():
		all := make([]json.RawMessage, len(items))
		for i, item := range items {
			if message, ok := any(item).(proto.Message); ok {
				all[i], err = convert.MarshalJSON(message)
			} else {
				all[i], err = json.Marshal(item)
			}
			if err != nil {
				return err
			}
		}
		return c.Out.Data(format.Value, all)
	case format.Value == "wide":
		table := terminal.NewTable(l.Header...)
		for _, item := range items {
			table.Row(l.Row(item)...)
		}
		c.Out.Table(table)
	default:
		for _, item := range items {
			c.Out.Line(l.Name(item))
		}
	}
	return nil
}

// PrintOne writes json and yaml as one object.
func (l Listing[T]) PrintOne(c *Call, format *Choice, item T) error {
	if format.IsData() {
		return c.Out.Data(format.Value, item)
	}
	return l.Print(c, format, []T{item})
}

// Header splits column names at spaces.
func Header(names string) (header []any) {
	for name := range strings.FieldsSeq(names) {
		header = append(header, name)
	}
	return header
}

// Links shows the links of an Application, an object or a project.
var Links = Listing[*applicationpb.LinkInfo]{
	Header: Header("TITLE URL DESCRIPTION"),
	Row:    func(l *applicationpb.LinkInfo) []any { return []any{l.GetTitle(), l.GetUrl(), l.GetDescription()} },
}

// PrintEvents puts the newest last.
func (c *Call) PrintEvents(format *Choice, list *eventspb.EventList) error {
	at := func(e *eventspb.Event) int64 {
		return max(e.GetLastTimestamp().GetSeconds(), e.GetEventTime().GetSeconds(), e.GetSeries().GetLastObservedTime().GetSeconds())
	}
	slices.SortStableFunc(list.GetItems(), func(a, b *eventspb.Event) int { return int(at(a) - at(b)) })
	return Listing[*eventspb.Event]{Header: Header("TIME TYPE REASON COUNT MESSAGE"), Row: func(e *eventspb.Event) []any {
		return []any{Timestamp(at(e)), e.GetType(), e.GetReason(), max(e.GetCount(), e.GetSeries().GetCount(), 1), e.GetMessage()}
	}}.Print(c, format, list.GetItems())
}

// Timestamp shows seconds since 1970, of which 0 means never.
func Timestamp(seconds int64) string {
	if seconds == 0 {
		return "never"
	}
	return time.Unix(seconds, 0).Format(time.RFC3339)
}
