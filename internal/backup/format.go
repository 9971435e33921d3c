package backup

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/render/manifest"
)

// The file is YAML documents, like Argo CD's. What Kedge adds is in comments, which any reader of YAML skips.
const (
	version = 1
	opening = "# Kedge export, format %d: %d objects, sha256 %s\n"
	closing = "# End of the Kedge export."
	// MaxSize is the size of the largest file that is read.
	MaxSize = 1 << 30
)

var openingLine = regexp.MustCompile(`(?m)^# Kedge export, format (\d+)(?:: (\d+) objects, sha256 (\w+))?`)

// Archive is the objects of an export.
type Archive struct {
	objects []*object
}

// Secrets counts them.
func (a *Archive) Secrets() int { return a.count("Secret") }

func (a *Archive) count(kind string) (count int) {
	for _, o := range a.objects {
		if o.GetKind() == kind {
			count++
		}
	}
	return count
}

// String counts the objects by kind.
func (a *Archive) String() string {
	var parts []string
	for _, k := range kinds {
		part := fmt.Sprintf("%d %s", a.count(k.name), k.name)
		if a.count(k.name) != 1 {
			part += "s"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// digest covers the objects and not their spelling, so it survives other line ends or encodings.
func (a *Archive) digest() (string, error) {
	hash := sha256.New()
	for _, o := range a.objects {
		if err := json.NewEncoder(hash).Encode(o.Object); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// Text gives the file. It reads that back, so that an export that cannot be imported fails now.
func (a *Archive) Text() ([]byte, error) {
	digest, err := a.digest()
	if err != nil {
		return nil, err
	}
	out := bytes.NewBufferString(fmt.Sprintf(opening, version, len(a.objects), digest))
	if a.Secrets() > 0 {
		out.WriteString("# THIS FILE HOLDS SECRETS, unencrypted: credentials, and the key that signs every token.\n")
	}
	for _, o := range a.objects {
		text, err := yaml.Marshal(o.Object)
		if bytes.Contains(text, []byte("<<:")) {
			// The encoder does not quote this key, which would then be read as a merge. JSON is YAML too.
			text, err = o.MarshalJSON()
		}
		if err != nil {
			return nil, fmt.Errorf("write %s: %w", describe(o), err)
		}
		out.Write(text)
		out.WriteString("---\n")
	}
	out.WriteString(closing + "\n")
	if _, err := Parse(out.Bytes(), false); err != nil {
		return nil, fmt.Errorf("read the export back: %w", err)
	}
	return out.Bytes(), nil
}

func describe(o *object) string {
	return o.GetKind() + " " + strings.TrimPrefix(o.GetNamespace()+"/"+o.GetName(), "/")
}

// ErrIncomplete means that a file is not as it was written.
var ErrIncomplete = errors.New("the export is damaged or was edited")

// ErrTooLarge means that a file is over MaxSize.
var ErrTooLarge = fmt.Errorf("it is over the limit of %d MiB", MaxSize>>20)

// Parse reads Kedge's export or Argo CD's. Unless it was edited on purpose, it must be whole.
func Parse(file []byte, edited bool) (*Archive, error) {
	if len(file) > MaxSize {
		return nil, ErrTooLarge
	}
	text := manifest.Text(file)
	header := openingLine.FindSubmatch(text)
	if header != nil && string(header[1]) != strconv.Itoa(version) {
		return nil, fmt.Errorf("it has format %s, and this kedge reads format %d: use a newer one", header[1], version)
	}
	a, seen := &Archive{}, map[string]bool{}
	for document, err := range manifest.Documents(text) {
		if err != nil {
			return nil, err
		}
		o := &object{}
		// The decoder's own error would quote the document, which may be a Secret.
		if o.UnmarshalJSON(document.JSON) != nil || o.GetName() == "" {
			return nil, fmt.Errorf("line %d: the document is no object with a kind and a name", document.Line)
		}
		if rank(o) < 0 {
			return nil, fmt.Errorf("line %d: an export holds no %s of %s", document.Line, o.GetKind(), o.GetAPIVersion())
		}
		// Read untyped, one number among the labels or annotations would hide them all.
		if fault, wrong := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(document.JSON, &metav1.PartialObjectMetadata{})); wrong {
			return nil, fmt.Errorf("line %d: in %s, %s has a value that is no %s", document.Line, describe(o), fault.Field, fault.Type)
		}
		if seen[describe(o)] {
			return nil, fmt.Errorf("line %d: %s appears a second time", document.Line, describe(o))
		}
		a.objects, seen[describe(o)] = append(a.objects, o), true
	}
	if len(a.objects) == 0 {
		return nil, errors.New("it holds no object")
	}
	if !edited {
		if fault := a.checkWhole(bytes.TrimSpace(text), header, seen); fault != "" {
			return nil, fmt.Errorf("%w: %s", ErrIncomplete, fault)
		}
	}
	slices.SortStableFunc(a.objects, func(x, y *object) int { return rank(x) - rank(y) })
	return a, nil
}

func (a *Archive) checkWhole(text []byte, header [][]byte, seen map[string]bool) (fault string) {
	if header == nil {
		// Argo CD writes argocd-cm first, and a separator after each object.
		switch {
		case bytes.Contains(text, []byte("\n"+closing)):
			return "its first line is missing"
		case !seen["ConfigMap argocd-cm"]:
			return "it has neither Kedge's first line, nor the argocd-cm that Argo CD's export begins with"
		case !bytes.HasSuffix(text, []byte("\n---")):
			return "it does not end with ---, as Argo CD's export does"
		}
		return ""
	}
	if count := strconv.Itoa(len(a.objects)); count != string(header[2]) {
		return fmt.Sprintf("it has %s objects, and its first line says %s", count, header[2])
	}
	if digest, err := a.digest(); err != nil || digest != string(header[3]) {
		return "its objects do not match the checksum in its first line"
	}
	return ""
}
