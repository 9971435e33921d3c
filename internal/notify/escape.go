package notify

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template/parse"

	"sigs.k8s.io/yaml"
)

// A template's output is marked where each printed value begins and ends. Nobody outside can guess the mark, and the
// letter after it says what follows.
var mark = "\x00" + rand.Text()

const (
	// literal is the template's own text.
	literal = 'l'
	// raw is a value as it came.
	raw = 'r'
	// prepared is a value that the template may have escaped.
	prepared = 'p'
)

var (
	preparing = regexp.MustCompile(`(?i)(^|[ (])(\w*json|toyaml|js|html|s?quote|\w*replace\w*|printf|\$\w+)($|[ )])|\.strings\.|join "[^"]*\\\\`)
	trusted   = regexp.MustCompile(`^\$?\.(context\.\w+|kedge\.link)$`)
	verb      = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)
)

func markValues(list *parse.ListNode) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch n := node.(type) {
		case *parse.IfNode:
			branch = &n.BranchNode
		case *parse.RangeNode:
			branch = &n.BranchNode
		case *parse.WithNode:
			branch = &n.BranchNode
		case *parse.ActionNode:
			if kind := markAction(n.Pipe); kind != literal {
				text := func(kind rune) parse.Node {
					return &parse.TextNode{NodeType: parse.NodeText, Pos: n.Pos, Text: []byte(mark + string(kind))}
				}
				nodes = append(nodes, text(kind), n, text(literal))
				continue
			}
		}
		if branch != nil {
			markValues(branch.List)
			markValues(branch.ElseList)
		}
		nodes = append(nodes, node)
	}
	list.Nodes = nodes
}

// markAction says what an action prints. The constants that its last function prints are the template's own text, such
// as a printf's format or a join's separator, so the values among them are marked in its place.
func markAction(pipe *parse.PipeNode) rune {
	last := pipe.Cmds[len(pipe.Cmds)-1]
	if _, constant := last.Args[0].(*parse.StringNode); constant || len(pipe.Decl) > 0 || trusted.MatchString(pipe.String()) {
		return literal
	}
	function, own := last.Args[0].String(), printedConstants(last)
	source, kind := pipe.String(), raw
	if len(own) > 0 {
		// Only what is done to the values can have escaped them.
		source = strings.TrimSuffix(source, last.String())
		for _, arg := range last.Args[1:] {
			if arg.Type() != parse.NodeString {
				source += " " + arg.String()
			}
		}
	}
	if preparing.MatchString(source) {
		kind = prepared
	}
	for _, constant := range own {
		if function != "printf" {
			constant.Text = mark + string(literal) + constant.Text + mark + string(kind)
			continue
		}
		constant.Text = verb.ReplaceAllStringFunc(constant.Text, func(verb string) string {
			if strings.HasSuffix(verb, "q") {
				return mark + string(prepared) + verb + mark + string(literal)
			}
			return mark + string(kind) + verb + mark + string(literal)
		})
		return literal
	}
	return kind
}

// printedConstants leaves out the empty ones, which a mark would make true.
func printedConstants(command *parse.CommandNode) (own []*parse.StringNode) {
	args := command.Args[1:]
	switch command.Args[0].String() {
	case "printf", "join":
		args = args[:min(len(args), 1)]
	case "print", "println", "cat", "default", "ternary", "coalesce", "or":
	default:
		return nil
	}
	for _, arg := range args {
		if constant, ok := arg.(*parse.StringNode); ok && constant.Text != "" {
			own = append(own, constant)
		}
	}
	return own
}

type piece struct {
	kind rune
	text string
}

type pieces []piece

func split(marked string) (all pieces) {
	for part := range strings.SplitSeq(string(literal)+marked, mark) {
		all = append(all, piece{rune(part[0]), part[1:]})
	}
	return all
}

func (all pieces) plain() string { return all.escapeRaw(func(text string) string { return text }) }

func (all pieces) escapeRaw(escape func(string) string) string {
	var out strings.Builder
	for _, p := range all {
		if p.kind == raw {
			p.text = escape(p.text)
		}
		out.WriteString(p.text)
	}
	return out.String()
}

// inString gives text as it stands between the quotes of a JSON string.
func inString(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	// A string always encodes.
	_ = encoder.Encode(text)
	return out.String()[1 : out.Len()-len("\"\n")]
}

var (
	objectStart    = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
	containerStart = regexp.MustCompile(`^\s*[\[{]`)
)

// asJSON escapes each value that stands inside a string, and reports whether the whole is meant to be JSON.
func (all pieces) asJSON() (string, bool) {
	var (
		out              strings.Builder
		quoted, escaping bool
	)
	for _, p := range all {
		if p.kind != literal && quoted {
			if p.kind == raw || !json.Valid([]byte(`"`+p.text+`"`)) {
				p.text = inString(p.text)
			}
			out.WriteString(p.text)
			continue
		}
		// Go's quoting has escapes that JSON lacks.
		if text, err := strconv.Unquote(p.text); p.kind == prepared && err == nil && !json.Valid([]byte(p.text)) {
			p.text = `"` + inString(text) + `"`
		}
		for _, b := range []byte(p.text) {
			if quoted && b < ' ' {
				out.WriteString(inString(string(rune(b))))
			} else {
				out.WriteByte(b)
			}
			quoted, escaping = quoted != (b == '"' && !escaping), b == '\\' && !escaping
		}
	}
	text := out.String()
	return text, objectStart.MatchString(text) || (containerStart.MatchString(text) && json.Valid([]byte(text)))
}

var harmless = regexp.MustCompile(`^[\w./-]*$`)

// asYAML parses the template's own text with a stand-in for each value, and then puts the values into the strings.
func (all pieces) asYAML() string {
	var values []string
	source, err := yaml.YAMLToJSON([]byte(all.escapeRaw(func(text string) string {
		if harmless.MatchString(text) {
			return text
		}
		standIn := fmt.Sprintf("%s%dx", mark[1:], len(values))
		values = append(values, standIn, inString(text))
		return standIn
	})))
	if err != nil || len(values) == 0 {
		return all.plain()
	}
	return strings.NewReplacer(values...).Replace(string(source))
}
