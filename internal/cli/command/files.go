package command

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/google/shlex"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/render/manifest"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const maxFile = 32 << 20

// Read gives the bytes of a file, of standard input for "-", or of an http or https address.
func (c *Call) Read(name string) ([]byte, error) {
	var in io.Reader
	switch {
	case name == "-":
		if in = c.Command.InOrStdin(); terminal.Is(in) {
			c.Notes.Line("Reading from the terminal. End with Ctrl-D.")
		}
	case strings.HasPrefix(name, "http://"), strings.HasPrefix(name, "https://"):
		request, err := http.NewRequestWithContext(c, http.MethodGet, name, nil)
		if err != nil {
			return nil, err
		}
		response, err := (&http.Client{Timeout: time.Minute}).Do(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		if in = response.Body; response.StatusCode != http.StatusOK {
			return nil, fmt.Errorf("%s answers %s", shown(name), response.Status)
		}
	default:
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, maxFile+1))
	if len(data) > maxFile {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", shown(name), maxFile>>20)
	}
	return data, err
}

func shown(name string) string {
	if name == "-" {
		return "standard input"
	}
	return redact.Text(name)
}

// ReadText is Read for text, however an editor saved it.
func (c *Call) ReadText(name string) ([]byte, error) {
	data, err := c.Read(name)
	return manifest.Text(data), err
}

// ReadManifests gives the objects of a YAML or JSON file, as JSON. There is at least one.
func (c *Call) ReadManifests(name string) ([][]byte, error) {
	text, err := c.ReadText(name)
	if err != nil {
		return nil, err
	}
	objects, err := manifest.Parse(shown(name), text)
	if err == nil && len(objects) == 0 {
		err = fmt.Errorf("%s holds no object", shown(name))
	}
	return objects, err
}

// ReadObjects reads a file in which every object is of one of Argo's kinds. It reads all before any is used.
func ReadObjects[T any](c *Call, name, kind string) ([]*T, error) {
	manifests, err := c.ReadManifests(name)
	if err != nil {
		return nil, err
	}
	objects := make([]*T, len(manifests))
	for i, data := range manifests {
		var head struct {
			APIVersion, Kind string
			Metadata         struct{ Name string }
		}
		// Parse has checked these fields.
		_ = json.Unmarshal(data, &head)
		if head.Kind != kind || head.APIVersion != v1alpha1.GroupVersion.String() {
			return nil, fmt.Errorf("%s: %s %q of %s is no %s of %s", shown(name), head.Kind, head.Metadata.Name, head.APIVersion, kind, v1alpha1.GroupVersion)
		}
		objects[i] = new(T)
		if err := decodeStrictly(data, objects[i]); err != nil {
			return nil, fmt.Errorf("%s: %s %q: %w", shown(name), kind, head.Metadata.Name, err)
		}
	}
	return objects, nil
}

// decodeStrictly refuses an unknown field. The API would drop it, and a misspelled "prune" or "deny" must not vanish.
func decodeStrictly(data []byte, into any) error {
	unknown, err := strictjson.UnmarshalStrict(data, into)
	return cmp.Or(err, errors.Join(unknown...))
}

// Edit has the user change a value as YAML in their editor. If save fails, the edited file is kept.
func Edit[T any](c *Call, name string, value T, save func(edited T) error) error {
	editor, err := shlex.Split(cmp.Or(os.Getenv("KEDGE_EDITOR"), os.Getenv("VISUAL"), os.Getenv("EDITOR")))
	if err != nil {
		return fmt.Errorf("the editor's command: %w", err)
	}
	if len(editor) == 0 {
		if editor = []string{"vi"}; !terminal.Is(c.Command.InOrStdin()) {
			return errors.New("there is no terminal for an editor, and $EDITOR is not set")
		}
	}
	before, err := terminal.Encode("yaml", value)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp("", "kedge-edit-*.yaml")
	if err != nil {
		return err
	}
	_, err = file.WriteString(before)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	// Ctrl-C is the editor's own business, so it does not run under the call's context.
	run := exec.Command(editor[0], append(editor[1:], file.Name())...) //nolint:noctx // See above.
	run.Stdin, run.Stdout, run.Stderr = c.Command.InOrStdin(), c.Command.OutOrStdout(), c.Command.ErrOrStderr()
	if err = run.Run(); err == nil {
		err = saveEdited(c, name, file.Name(), before, save)
	}
	if err != nil {
		return fmt.Errorf("%s is not changed: %w; your version is in %s", name, err, file.Name())
	}
	return os.Remove(file.Name())
}

func saveEdited[T any](c *Call, name, path, before string, save func(T) error) error {
	text, err := c.ReadText(path)
	if err != nil {
		return err
	}
	var documents []manifest.Document
	for document, err := range manifest.Documents(text) {
		if err != nil {
			return err
		}
		documents = append(documents, document)
	}
	if len(documents) == 0 || bytes.Equal(text, []byte(before)) {
		c.Out.Line(name, " unchanged")
		return nil
	}
	if len(documents) > 1 {
		return fmt.Errorf("a second document begins at line %d", documents[1].Line)
	}
	var edited T
	data, err := yaml.YAMLToJSONStrict(documents[0].Text)
	if err == nil {
		err = decodeStrictly(data, &edited)
	}
	if err == nil {
		err = save(edited)
	}
	if err == nil {
		c.Out.Line(name, " updated")
	}
	return err
}
