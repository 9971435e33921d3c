package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"strings"

	"github.com/argoproj/notifications-engine/pkg/services"
	"github.com/argoproj/notifications-engine/pkg/templates"

	"github.com/kedge-cd/kedge/internal/generate/expand"
	"github.com/kedge-cd/kedge/internal/notify/catalog"
	"github.com/kedge-cd/kedge/internal/resource"
)

// Message is ready to be sent.
type Message struct {
	services.Notification
	to     Destination
	sender services.NotificationService
	// refusal, if set, says why it cannot be sent.
	refusal error
}

// Compose fills in the named templates, of which later ones add to earlier ones.
func (c *Config) Compose(ctx context.Context, scene Scene, names []string, to Destination) (_ *Message, err error) {
	defer recoverTo(&err)
	s := c.services[to.Service]
	switch {
	case s == nil:
		return nil, fmt.Errorf("no service is named %q: add the key service.%[1]s or service.TYPE.%[1]s to %s", to.Service, catalog.ConfigMap)
	case s.fault != nil:
		return nil, s.fault
	case len(names) == 0:
		return nil, errors.New("the trigger names no template in send")
	}
	variables := c.variables(ctx, scene, to.Service)
	variables["serviceType"], variables["recipient"] = to.Service, to.Recipient
	expander, err := expand.New(ctx, true, nil)
	if err != nil {
		return nil, err
	}
	expander.Rewrite = markValues
	m := &Message{to: to, sender: s.sender}
	filled := map[string]services.Notification{}
	for _, name := range names {
		t := c.templates[name]
		if t == nil {
			return nil, fmt.Errorf("no template is named %q: none is built in, and %s has no key template.%[1]s", name, catalog.ConfigMap)
		}
		if t.fault != nil {
			return nil, t.fault
		}
		if filled[name], err = t.fill(s, to.Service, func(text string) (string, error) {
			out, _, err := expander.Text(text, variables)
			return out, err
		}); err != nil {
			return nil, fmt.Errorf("template %s: %w", name, err)
		}
		if t.builtIn && s.ofJSON != nil {
			m.sender = s.ofJSON
		}
		// The library would fall back on a chart's version, or on another commit.
		if status := filled[name].GitHub; status != nil {
			if m.refusal = nil; t.builtIn && status.RevisionPath == "" && (status.Status != nil || status.RepoURLPath == "") {
				m.refusal = finalError("there is no commit to give a status")
			}
		}
	}
	// The library merges them, and supplies its defaults.
	merger, err := templates.NewService(filled)
	if err != nil {
		return nil, err
	}
	merged, err := merger.FormatNotification(variables, names...)
	if err != nil {
		return nil, err
	}
	m.Notification = *merged
	return m, nil
}

// fill expands the message and the service's own block. It does so in the library's place, which has no limits, cannot
// tell a value from the template's own text, and keeps one Application's Alertmanager labels for the next.
func (t *template) fill(s *service, serviceName string, expand func(string) (string, error)) (filled services.Notification, err error) {
	whole, err := resource.Decode(t.source)
	if err != nil {
		return filled, err
	}
	fields := object{}
	for key, value := range whole {
		// The library reads keys in any case.
		if key = strings.ToLower(key); key == "message" || key == s.kind {
			fields[key] = value
		}
	}
	if hooks, ok := fields["webhook"].(object); ok {
		delete(fields, "webhook")
		if hook := cmp.Or(hooks[serviceName], hooks[catalog.AnyWebhook]); hook != nil {
			fields["webhook"] = object{serviceName: hook}
		}
	}
	walk(fields, nil, func(path []string, text string) string {
		field := strings.Join(path, ".")
		marked, fault := expand(text)
		if fault != nil && err == nil {
			err = fmt.Errorf("%s: %w", field, fault)
		}
		// The library takes the result for a template once more.
		return strings.ReplaceAll(t.join(s, strings.ToLower(field), split(marked)), "{{", `{{"{{"}}`)
	})
	if err != nil {
		return filled, err
	}
	source, err := json.Marshal(fields)
	if err != nil {
		return filled, err
	}
	err = json.Unmarshal(source, &filled)
	return filled, err
}

var (
	slackText    = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	markdownText = strings.NewReplacer("_", `\_`, "*", `\*`, "[", `\[`, "`", "\\`", "<", "‹", ">", "›")
	// A joiner after the sign keeps "@channel" from waking everybody.
	mentionText = strings.NewReplacer("@", "@\u2060")
)

// join puts a field together, so that its values stay text in whatever the field is written in.
func (t *template) join(s *service, field string, all pieces) string {
	switch {
	case field == "email.subject":
		return strings.Join(strings.Fields(all.plain()), " ")
	case s.html && t.builtIn:
		return strings.ReplaceAll(html.EscapeString(all.plain()), "\n", "<br>\n")
	case s.html:
		return all.escapeRaw(html.EscapeString)
	case t.builtIn && field == "message":
		switch s.kind {
		case "slack", "googlechat":
			return all.escapeRaw(slackText.Replace)
		case "teams", "teams-workflows", "telegram", "webex":
			return all.escapeRaw(markdownText.Replace)
		case "mattermost", "rocketchat":
			return all.escapeRaw(func(text string) string { return mentionText.Replace(markdownText.Replace(text)) })
		}
	}
	if text, ok := all.asJSON(); ok {
		return text
	}
	if strings.HasPrefix(field, "googlechat.cards") {
		return all.asYAML()
	}
	return all.plain()
}
