package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// web asks for no compression, which on loopback would only add time.
var web = &http.Client{Transport: &http.Transport{DisableCompression: true}, Timeout: patience}

func fetch(ctx context.Context, verb, url, token string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, verb, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := web.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %.300s", verb, url, response.Status, reply)
	}
	return reply, err
}

func (e *engine) signIn(ctx context.Context) error {
	secret, err := e.cluster.Client.CoreV1().Secrets(controlNamespace).Get(ctx, "argocd-initial-admin-secret", metav1.GetOptions{})
	if err != nil {
		return err
	}
	reply, err := e.call(ctx, http.MethodPost, "session", fmt.Appendf(nil, `{"username":"admin","password":%q}`, secret.Data["password"]))
	if err != nil {
		return err
	}
	var session struct{ Token string }
	err = json.Unmarshal(reply, &session)
	e.token = session.Token
	return err
}

func (e *engine) call(ctx context.Context, verb, path string, body []byte) ([]byte, error) {
	return fetch(ctx, verb, "http://"+e.api+"/api/v1/"+path, e.token, body)
}

// renders says how many sources Kedge's repo server has rendered since it started, and how many it has reused.
func (e *engine) renders(ctx context.Context) (rendered, reused int, _ error) {
	page, err := fetch(ctx, http.MethodGet, "http://"+e.kedge.RepoServer.MetricsAddress+"/metrics", "", nil)
	if err != nil {
		return 0, 0, err
	}
	for result, into := range map[string]*int{"rendered": &rendered, "reused": &reused} {
		_, rest, _ := strings.Cut(string(page), fmt.Sprintf("\nkedge_repo_renders_total{result=%q}", result))
		var count float64
		if _, err := fmt.Sscan(rest, &count); err != nil {
			return 0, 0, fmt.Errorf("read kedge_repo_renders_total: %w", err)
		}
		*into = int(count)
	}
	return rendered, reused, nil
}
