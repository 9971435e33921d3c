// Package live mirrors the parts of a cluster that Applications need, and tells them when those change.
package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// requestTimeout is above the API server's own 30 s limit for an admission webhook.
const requestTimeout = 45 * time.Second

// Kind is a type that a cluster serves, in one version.
type Kind struct {
	schema.GroupVersionKind
	Resource   string
	Namespaced bool
}

// Client talks to an API server in raw JSON, so that no field is lost and nothing is decoded in vain.
type Client struct {
	rest *rest.RESTClient
}

// NewClient connects lazily.
func NewClient(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.ContentType = "application/json"
	config.AcceptContentTypes = "application/json"
	config.GroupVersion = &schema.GroupVersion{Version: "v1"}
	config.WarningHandlerWithContext = rest.NoWarnings{}
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("set up a client for %s: %w", config.Host, err)
	}
	return &Client{rest: client}, nil
}

// Request starts a request for one object or, with no name, a collection.
func (c *Client) Request(verb string, kind Kind, namespace, name string) *rest.Request {
	prefix := "/apis/" + kind.Group
	if kind.Group == "" {
		prefix = "/api"
	}
	request := c.rest.Verb(verb).AbsPath(prefix, kind.Version).
		NamespaceIfScoped(namespace, kind.Namespaced && namespace != "").Resource(kind.Resource)
	if name != "" {
		request = request.Name(name)
	}
	return request
}

// Do sends a request, and returns the body and the server's warnings.
func Do(ctx context.Context, request *rest.Request) (body []byte, warnings []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, nil, err
	}
	for _, warning := range result.Warnings() {
		warnings = append(warnings, warning.Text)
	}
	body, err = result.Raw()
	return body, warnings, err
}

// Unanswered reports whether a request failed for want of a working server, and not for what it asked. It may have
// taken effect all the same.
func Unanswered(err error) bool {
	var network net.Error
	return errors.As(err, &network) || errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsHTTP2ConnectionLost(err) ||
		apierrors.IsTooManyRequests(err) || apierrors.IsServiceUnavailable(err) || apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err)
}
