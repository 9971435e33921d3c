package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/gorilla/websocket"
)

// Revoke ends the session on the server, which no RPC does (API-04).
func (c *Client) Revoke(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Base().JoinPath("/auth/logout").String(), nil)
	if err != nil {
		return err
	}
	request.Header = c.headers.Clone()
	request.Header.Set("Token", c.chosen.User.Token)
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// A logout that worked sends the browser on with 303. A port that wants TLS redirects too, with another code.
	if response.StatusCode != http.StatusSeeOther {
		return httpError(response)
	}
	return nil
}

// Socket opens a WebSocket of the API server.
func (c *Client) Socket(ctx context.Context, path string, query url.Values) (*websocket.Conn, error) {
	token, err := c.Token(ctx)
	if err != nil {
		return nil, err
	}
	address := c.Base().JoinPath(path)
	address.Scheme, address.RawQuery = strings.Replace(address.Scheme, "http", "ws", 1), query.Encode()
	headers := c.headers.Clone()
	headers.Set("Token", token)
	dialer := &websocket.Dialer{Proxy: http.ProxyFromEnvironment, TLSClientConfig: c.tls, HandshakeTimeout: 3 * probeTimeout}
	socket, response, err := dialer.DialContext(ctx, address.String(), headers)
	if response != nil {
		defer response.Body.Close()
		if err != nil {
			return nil, httpError(response)
		}
	}
	return socket, err
}

func httpError(response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1024))
	answer := struct{ Message string }{strings.TrimSpace(string(body))}
	// Anything but the API's JSON is shown as it came.
	_ = json.Unmarshal(body, &answer)
	return fmt.Errorf("%s (HTTP %s)", answer.Message, response.Status)
}
