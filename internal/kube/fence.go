package kube

import (
	"context"
	"net/http"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
)

// Fence is asked before a write is sent, with the request's context. It may wait. An error keeps the write back.
type Fence func(context.Context) error

// Fenced returns a copy of config whose clients pass every write through a fence, each retry anew. Reads and dry
// runs go by it.
func Fenced(config *rest.Config, fence Fence) *rest.Config {
	config = rest.CopyConfig(config)
	// Innermost, so that a slow sign-in to a cloud comes before the check.
	config.WrapTransport = transport.Wrappers(func(next http.RoundTripper) http.RoundTripper { return fenced{next: next, fence: fence} }, config.WrapTransport)
	return config
}

type fenced struct {
	next  http.RoundTripper
	fence Fence
}

func (f fenced) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet && !request.URL.Query().Has("dryRun") {
		if err := f.fence(request.Context()); err != nil {
			if request.Body != nil {
				_ = request.Body.Close()
			}
			return nil, err
		}
	}
	return f.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the transport's own settings.
func (f fenced) WrappedRoundTripper() http.RoundTripper { return f.next }
