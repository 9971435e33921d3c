package notify

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/argoproj/notifications-engine/pkg/services"
	enginehttp "github.com/argoproj/notifications-engine/pkg/util/http"
	"github.com/hashicorp/go-retryablehttp"
	"github.com/sirupsen/logrus"

	"github.com/kedge-cd/kedge/internal/notify/catalog"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/resource"
)

// tameLibrary silences the library, whose logs quote tokens, bodies and secret URLs, and keeps it from ending the process.
var tameLibrary = sync.OnceFunc(func() {
	logrus.SetOutput(io.Discard)
	logrus.StandardLogger().ExitFunc = func(int) { panic("the service's own configuration could not be loaded") }
	// Every client gets this one logger.
	if shared, ok := retryablehttp.NewClient().Logger.(*log.Logger); ok {
		shared.SetOutput(io.Discard)
	}
})

// Trust has HTTPS services trust, for each host, the certificates of argocd-tls-certs-cm. It holds for the whole
// process, so call it before anything is sent.
func Trust(certificates func() map[string]string) {
	enginehttp.SetCertResolver(func(address string) ([]string, error) {
		if host, _, err := net.SplitHostPort(address); err == nil {
			address = host
		}
		if pem := certificates()[address]; pem != "" {
			return []string{pem}, nil
		}
		return nil, nil
	})
}

type service struct {
	entry
	kind string
	html bool
	// ofJSON is a webhook's sender of built-in messages, which says that they are JSON.
	sender, ofJSON services.NotificationService
}

var (
	credentialField = regexp.MustCompile(`(?i)token|password|secret|key|^value$|urls$|^webhooks$`)
	wholeReference  = regexp.MustCompile(`^\$[\w-]+$`)
)

func (c *Config) readService(s *service, key string, source []byte) error {
	options := object{}
	if string(source) != "null" {
		var err error
		if options, err = resource.Decode(source); err != nil {
			return errors.New("a service is a mapping of its options")
		}
	}
	walk(options, nil, func(path []string, value string) string {
		if wholeReference.MatchString(value) {
			if _, found := c.secrets[value[1:]]; !found {
				// The value is left out, since it may be a password that starts with a dollar.
				c.complain(fmt.Errorf("%s of %s: %s names a key that %s lacks", key, catalog.ConfigMap, strings.Join(path, "."), catalog.Secret))
			}
		} else if slices.ContainsFunc(path, credentialField.MatchString) {
			c.hidden = append(c.hidden, value)
		}
		return value
	})
	if text, quoted := options["port"].(string); quoted {
		// The library takes no port in quotes, and so none from the Secret.
		if port, err := strconv.Atoi(strings.TrimSpace(cmp.Or(string(c.secrets[strings.TrimPrefix(text, "$")]), text))); err == nil {
			options["port"] = port
		}
	}
	s.html = s.kind == "email" && options["html"] == true
	if options["idleConnTimeout"] == nil {
		// The library makes a transport for each message, and by default keeps its connection for ever.
		options["idleConnTimeout"] = "5s"
	}
	var err error
	if s.sender, err = c.newSender(s.kind, options); err != nil || s.kind != "webhook" {
		return err
	}
	headers, _ := options["headers"].([]any)
	// The last header of a name wins.
	options["headers"] = slices.Insert(headers, 0, any(object{"name": "Content-Type", "value": "application/json"}))
	s.ofJSON, err = c.newSender(s.kind, options)
	return err
}

func (c *Config) newSender(kind string, options object) (services.NotificationService, error) {
	source, err := json.Marshal(options)
	if err != nil {
		return nil, err
	}
	trimmed := map[string][]byte{}
	for key, value := range c.secrets {
		// As saved by echo or an editor, a token would be no valid header.
		trimmed[key] = bytes.TrimRight(value, "\r\n")
	}
	parsed, err := parseKey("service."+kind, source, trimmed)
	if err != nil {
		return nil, err
	}
	return parsed.Services[kind]()
}

// walk replaces each string in a decoded value. A path has the keys that lead to it.
func walk(value any, path []string, replace func(path []string, text string) string) any {
	switch v := value.(type) {
	case string:
		return replace(path, v)
	case object:
		for key, child := range v {
			v[key] = walk(child, append(slices.Clip(path), key), replace)
		}
	case []any:
		for i, child := range v {
			v[i] = walk(child, path, replace)
		}
	}
	return value
}

// Send blocks for as long as the service takes: the library has no time limit, and takes no context.
func (m *Message) Send() (err error) {
	defer recoverTo(&err)
	if m.refusal != nil {
		return m.refusal
	}
	err = m.sender.Send(m.Notification, m.to)
	// The library says so of any commit status that GitHub finds invalid.
	if _, refused := errors.AsType[*services.TooManyGitHubCommitStatusesError](err); refused {
		return finalError("GitHub refused the status as invalid, or as one too many for the commit")
	}
	// A webhook's error begins with the body, which may hold secrets and would crowd out the answer.
	body := m.Message
	if hook, ok := m.Webhook[m.to.Service]; ok {
		body = hook.Body
	}
	if err != nil {
		if rest, quoted := strings.CutPrefix(err.Error(), "request to {"+body+" "); quoted {
			return errors.New("the request " + strings.Replace(rest, " "+m.to.Service+"}", "", 1))
		}
	}
	return err
}

// recoverTo is for the library, which panics on a repository's address that it cannot parse.
func recoverTo(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

type finalError string

func (e finalError) Error() string { return string(e) }

// Final reports whether to send the message again would be of no use.
func Final(err error) bool {
	_, final := errors.AsType[finalError](err)
	return final
}

const longestError = 600

// For many services the address is the credential.
var (
	urlPath = regexp.MustCompile(`(https?://[^/?\s"']+)[/?][^\s"']+`)
	urlUser = regexp.MustCompile(`(://)[^/?\s"']+@`)
)

// Conceal hides the values of the Secret, and the services' own credentials.
func (c *Config) Conceal(text string) string { return redact.Text(text, c.hidden...) }

// Redact gives an error's text without credentials, on one short line.
func (c *Config) Redact(err error) string {
	text := urlPath.ReplaceAllString(c.Conceal(err.Error()), "$1/"+redact.Mask)
	text = urlUser.ReplaceAllString(text, "${1}"+redact.Mask+"@")
	return shorten(strings.Join(strings.Fields(text), " "), longestError)
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
