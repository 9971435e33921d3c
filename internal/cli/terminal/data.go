package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/api/convert"
)

// Data writes a value or a message as "json" or "yaml". A program that reads it gets every character back.
func (p *Printer) Data(format string, value any) (err error) {
	if message, ok := value.(proto.Message); ok {
		data, err := convert.MarshalJSON(message)
		if err != nil {
			return err
		}
		value = json.RawMessage(data)
	}
	text, err := Encode(format, value)
	if err != nil {
		return err
	}
	if Is(p.out) {
		// YAML escapes control characters, but not those that turn the direction of writing.
		text = Text(text)
	}
	p.Raw(text)
	return nil
}

// Encode gives a value as "json" or "yaml", with a final line feed.
func Encode(format string, value any) (string, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	// encoding/json leaves DEL and the C1 controls as they are. They can only be within strings.
	var escaped strings.Builder
	for _, r := range data.String() {
		if wording.Steers(r) && r != '\n' || r == 0xfffe || r == 0xffff {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	if format == "json" {
		return escaped.String(), nil
	}
	text, err := yaml.JSONToYAML([]byte(escaped.String()))
	return string(text), err
}
