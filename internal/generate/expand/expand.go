// Package expand fills parameters into the strings of an ApplicationSet or a notification, within limits of time and size.
// A template can reach neither the environment nor the network.
package expand

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
)

// Params are one set of parameters.
type Params = map[string]any

// Expander serves one run of one ApplicationSet, on one goroutine. It parses each text once.
type Expander struct {
	// Rewrite, if set, may change each Go template before it first runs.
	Rewrite func(*parse.ListNode)

	goTemplate bool
	options    []string
	functions  template.FuncMap
	parsed     map[source]*template.Template
	budget     *budget
}

type source struct {
	text   string
	strict bool
}

var knownOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}

// New returns an Expander of Go templates, or else of plain {{key}}s. It stops working when ctx ends.
func New(ctx context.Context, goTemplate bool, options []string) (*Expander, error) {
	e := &Expander{goTemplate: goTemplate, options: options, parsed: map[source]*template.Template{}, budget: &budget{ctx: ctx}}
	if !goTemplate {
		return e, nil
	}
	for _, option := range options {
		if !slices.Contains(knownOptions, option) {
			return nil, fmt.Errorf("goTemplateOptions has %q: use one of %s", option, strings.Join(knownOptions, ", "))
		}
	}
	e.functions = e.budget.meter(functions)
	return e, nil
}

// Text expands text. For plain templates, it also returns the keys that it left as they were written.
func (e *Expander) Text(text string, params Params) (out string, unresolved []string, err error) {
	switch {
	case !strings.Contains(text, "{{"):
		return text, nil, nil
	case e.goTemplate:
		out, err = e.execute(source{text: text}, params)
		return out, nil, err
	}
	return substitute(text, params)
}

// MissingKeyError is a Go template's use of a parameter that does not exist.
type MissingKeyError struct{ error }

// Strict is Text, but a Go template fails with a MissingKeyError where it would print "<no value>".
func (e *Expander) Strict(text string, params Params) (string, error) {
	if !e.goTemplate || !strings.Contains(text, "{{") {
		out, _, err := e.Text(text, params)
		return out, err
	}
	out, err := e.execute(source{text: text, strict: true}, params)
	// The library gives these faults no type.
	if err != nil && (strings.Contains(err.Error(), "map has no entry for key") || strings.Contains(err.Error(), "can't evaluate field")) {
		return "", MissingKeyError{err}
	}
	return out, err
}

func (e *Expander) execute(s source, params Params) (string, error) {
	t := e.parsed[s]
	if t == nil {
		t = template.New("").Funcs(e.functions).Option(e.options...)
		if s.strict {
			t.Option("missingkey=error")
		}
		if _, err := t.Parse(s.text); err != nil {
			return "", explain(err)
		}
		for _, defined := range t.Templates() {
			if e.Rewrite != nil {
				e.Rewrite(defined.Root)
			}
			instrument(defined.Root)
		}
		e.parsed[s] = t
	}
	var out output
	e.budget.reset()
	if err := t.Execute(&out, params); err != nil {
		return "", explain(err)
	}
	return out.String(), nil
}

var plainWords = strings.NewReplacer(`template: :`, "line ", `executing "" at`, "at")

func explain(err error) error {
	if limit, ok := errors.AsType[limitError](err); ok {
		return limit
	}
	return errors.New(plainWords.Replace(err.Error()))
}

// substitute leaves a key that is unknown, or whose value is no string, as it was written (SET-02).
func substitute(text string, params Params) (string, []string, error) {
	var (
		out        output
		unresolved []string
	)
	for {
		before, rest, _ := strings.Cut(text, "{{")
		tag, after, closed := strings.Cut(rest, "}}")
		if !closed {
			err := out.add(text)
			return out.String(), unresolved, err
		}
		value, known := params[strings.TrimSpace(tag)].(string)
		if !known {
			value, unresolved = "{{"+tag+"}}", append(unresolved, strings.TrimSpace(tag))
		}
		if err := errors.Join(out.add(before), out.add(value)); err != nil {
			return "", nil, errOutput
		}
		text = after
	}
}

type output struct{ text strings.Builder }

func (o *output) String() string { return o.text.String() }

func (o *output) Write(data []byte) (int, error) { return len(data), o.add(string(data)) }

func (o *output) add(text string) error {
	if o.text.Len()+len(text) > MaxOutput {
		return errOutput
	}
	o.text.WriteString(text)
	return nil
}
