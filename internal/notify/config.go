// Package notify decides which messages an Application calls for, writes them and sends them. The services, their
// options and the subscriptions' syntax are those of the notifications-engine library.
package notify

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/notifications-engine/pkg/api"
	"github.com/argoproj/notifications-engine/pkg/services"
	"github.com/argoproj/notifications-engine/pkg/templates"
	"github.com/argoproj/notifications-engine/pkg/triggers"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/notify/catalog"
	"github.com/kedge-cd/kedge/internal/render/manifest"
)

// Options are what a Config takes from outside its ConfigMap and Secret.
type Options struct {
	// Control is the control namespace, and Site the dashboard's address, if that is known.
	Control, Site string
	// Tenant is the namespace of a self-service ConfigMap, and empty for the installation's own.
	Tenant string
	// HideSecrets keeps the variable secrets from templates.
	HideSecrets bool
}

// Config is one notifications ConfigMap with its Secret. It is safe for concurrent use.
type Config struct {
	Options
	// Problems name what is wrong with it. A faulty key fails only what uses that key.
	Problems []string

	subscriptions api.Config
	services      map[string]*service
	triggers      map[string]*trigger
	templates     map[string]*template
	context       map[string]string
	secrets       map[string][]byte
	// hidden are the values that no error may quote.
	hidden []string
}

// entry is what triggers, templates and services have alike.
type entry struct {
	builtIn bool
	fault   error
}

type template struct {
	entry
	source []byte
}

// Read reads the data of a ConfigMap and of its Secret.
func Read(data map[string]string, secrets map[string][]byte, opts Options) *Config {
	tameLibrary()
	c := &Config{
		Options: opts, secrets: secrets, context: map[string]string{},
		services: map[string]*service{}, triggers: map[string]*trigger{}, templates: map[string]*template{},
		subscriptions: api.Config{ServiceDefaultTriggers: map[string][]string{}},
	}
	for _, value := range secrets {
		// A template prints a value as a list of bytes, unless it converts it.
		c.hidden = append(c.hidden, string(value), fmt.Sprintf("%v", value))
	}
	all := catalog.Under(data)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		_, own := data[key]
		e, err := c.read(key, all[key], own)
		if e.builtIn = !own; err != nil {
			e.fault = fmt.Errorf("%s of %s: %w", key, catalog.ConfigMap, err)
			c.complain(e.fault)
		}
	}
	if len(secrets["notifiers.yaml"]) > 0 {
		c.complain(fmt.Errorf("notifiers.yaml of %s is not read: write a service.TYPE key in %s for each service", catalog.Secret, catalog.ConfigMap))
	}
	if c.context["argocdUrl"] == "" && opts.Site != "" {
		c.context["argocdUrl"] = opts.Site
	}
	return c
}

func (c *Config) complain(err error) { c.Problems = append(c.Problems, c.Redact(err)) }

// read takes in one key. What it names exists even if it is faulty, so that its users can be told why they fail.
func (c *Config) read(key, text string, own bool) (*entry, error) {
	kind, name, named := strings.Cut(key, ".")
	source, err := document(text)
	switch {
	case named && kind == "service":
		s := &service{kind: name}
		if serviceKind, own, ok := strings.Cut(name, "."); ok {
			s.kind, name = serviceKind, own
		}
		if _, taken := c.services[name]; taken {
			err = fmt.Errorf("another service is named %s too", name)
		}
		if c.services[name] = s; err == nil {
			err = c.readService(s, key, source)
		}
		return &s.entry, err
	case named && kind == "trigger":
		t := &trigger{}
		if c.triggers[name] = t; err == nil {
			err = t.read(source)
		}
		if err == nil {
			c.checkSpelling(key, source, new([]triggers.Condition))
		}
		return &t.entry, err
	case named && kind == "template":
		t := &template{source: source}
		if c.templates[name] = t; err == nil && own {
			t.source, err = readTemplate(key, text, source)
		}
		if err == nil && own {
			c.checkSpelling(key, source, new(services.Notification))
		}
		return &t.entry, err
	case key == "config.yaml":
		err = errors.New("this old form is not read: write trigger.NAME, template.NAME and subscriptions keys")
	case key != "context" && key != "subscriptions" && kind != "defaultTriggers":
		err = errors.New("no such key is read: the keys are service.TYPE, trigger.NAME, template.NAME, subscriptions, defaultTriggers and context")
	case err != nil:
	case key == "context":
		var values map[string]string
		err = yaml.Unmarshal(source, &values)
		maps.Copy(c.context, values)
	default:
		err = c.readSubscriptions(key, source)
	}
	return &entry{}, err
}

// document gives a key's YAML as JSON.
func document(text string) ([]byte, error) {
	source := []byte("null")
	count, clean := 0, manifest.Text([]byte(text))
	for document, err := range manifest.Documents(clean) {
		// Documents ends the last line, and the library does not. In a block scalar, that would change a condition's hash.
		if open, ended := bytes.CutSuffix(document.Text, []byte("\n")); err == nil && ended && bytes.HasSuffix(clean, open) {
			document.JSON, err = manifest.ToJSON(open, document.Line)
		}
		if err != nil {
			return nil, err
		}
		if count++; count > 1 {
			return nil, fmt.Errorf("line %d starts a second YAML document", document.Line)
		}
		source = document.JSON
	}
	return source, nil
}

// parseKey has the library read one key, since it gives up on a whole ConfigMap at the first fault.
func parseKey(key string, source []byte, secrets map[string][]byte) (*api.Config, error) {
	return api.ParseConfig(&corev1.ConfigMap{Data: map[string]string{key: string(source)}}, &corev1.Secret{Data: secrets})
}

func (c *Config) readSubscriptions(key string, source []byte) error {
	parsed, err := parseKey(key, source, nil)
	if err != nil {
		return err
	}
	if parsed.Subscriptions = slices.DeleteFunc(parsed.Subscriptions, isBlank); key == "subscriptions" {
		c.subscriptions.Subscriptions = parsed.Subscriptions
	} else if key == "defaultTriggers" {
		c.subscriptions.DefaultTriggers = parsed.DefaultTriggers
	}
	maps.Copy(c.subscriptions.ServiceDefaultTriggers, parsed.ServiceDefaultTriggers)
	return nil
}

// checkSpelling only complains, since Argo CD skips a field that it does not know.
func (c *Config) checkSpelling(key string, source []byte, shape any) {
	if err := yaml.UnmarshalStrict(source, shape); err != nil {
		_, field, _ := strings.Cut(err.Error(), "unknown field ")
		c.complain(fmt.Errorf("%s of %s: the field %s is unknown, and is skipped", key, catalog.ConfigMap, field))
	}
}

// readTemplate gives a template as the library understands it: a number where text belongs is text.
func readTemplate(key, text string, source []byte) ([]byte, error) {
	parsed, err := parseKey(key, source, nil)
	if !bytes.HasPrefix(source, []byte("{")) {
		err = errors.New("a template is a mapping, with a message or a block for a service")
	}
	if err != nil {
		return nil, manifest.Explain([]byte(text), fmt.Errorf("yaml: %w", err))
	}
	// NewService writes its defaults into the template.
	if source, err = json.Marshal(parsed.Templates[strings.TrimPrefix(key, "template.")]); err == nil {
		_, err = templates.NewService(parsed.Templates)
	}
	return source, err
}
