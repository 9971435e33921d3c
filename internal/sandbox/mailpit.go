package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/notify/catalog"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

const mailUser = "kedge"

// Mailpit is a real SMTP server that demands STARTTLS and a password, keeps what it gets across restarts, and passes
// nothing on.
type Mailpit struct {
	*Process
	// URL serves the inbox.
	URL      string
	Password string
	// TrustDir holds its certificate's authority, for SSL_CERT_DIR.
	TrustDir string

	smtp, web *port.Reservation
}

// StartMailpit starts Mailpit, with its files and its log in dir.
func StartMailpit(ctx context.Context, dir string) (*Mailpit, error) {
	path, err := tools.Cache{}.Mailpit(ctx)
	if err != nil {
		return nil, err
	}
	ca, err := newAuthority()
	if err != nil {
		return nil, err
	}
	pair, err := ca.issue("mailpit")
	if err != nil {
		return nil, err
	}
	m := &Mailpit{Password: rand.Text(), TrustDir: filepath.Join(dir, "mailpit-trust")}
	write := func(name string, data []byte) error { return os.WriteFile(filepath.Join(dir, name), data, 0o600) }
	if err := errors.Join(os.MkdirAll(m.TrustDir, 0o750), write("mailpit-trust/ca.crt", ca.certPEM), write("mailpit.crt", pair.certPEM),
		write("mailpit.key", pair.keyPEM), write("mailpit.users", []byte(mailUser+":"+m.Password+"\n"))); err != nil {
		return nil, err
	}
	if m.smtp, err = port.Reserve(); err != nil {
		return nil, err
	}
	if m.web, err = port.Reserve(); err != nil {
		m.smtp.Release()
		return nil, err
	}
	m.URL = "http://" + m.web.Address()
	m.Process = &Process{Name: "mailpit", path: path, dir: dir, ready: accepting(m.smtp.Address(), m.web.Address()), Args: []string{
		"--smtp=" + m.smtp.Address(), "--listen=" + m.web.Address(), "--database=mailpit.db", "--disable-version-check", "--smtp-disable-rdns",
		"--smtp-tls-cert=mailpit.crt", "--smtp-tls-key=mailpit.key", "--smtp-require-starttls", "--smtp-auth-file=mailpit.users",
	}}
	if err := m.Start(ctx); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Close ends Mailpit for good.
func (m *Mailpit) Close() {
	m.Kill()
	m.smtp.Release()
	m.web.Release()
}

// Service is the value of service.email. The password is the key email-password of the Secret.
func (m *Mailpit) Service() string {
	return fmt.Sprintf("host: 127.0.0.1\nport: %d\nusername: %s\npassword: $email-password\nfrom: kedge@kedge.invalid\n", m.smtp.Number, mailUser)
}

// Mail is one that Mailpit has received.
type Mail struct {
	ID, Subject, Text, HTML string
	// Username is who signed in to send it.
	Username string
	Headers  map[string][]string
}

// Inbox returns the mails to an address, oldest first.
func (m *Mailpit) Inbox(ctx context.Context, address string) ([]Mail, error) {
	var found struct{ Messages []Mail }
	err := m.get(ctx, "search?limit=1000&query="+url.QueryEscape("to:"+address), &found)
	for i := range found.Messages {
		mail := &found.Messages[i]
		err = errors.Join(err, m.get(ctx, "message/"+mail.ID, mail), m.get(ctx, "message/"+mail.ID+"/headers", &mail.Headers))
	}
	slices.Reverse(found.Messages)
	return found.Messages, err
}

func (m *Mailpit) get(ctx context.Context, path string, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, m.URL+"/api/v1/"+path, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("ask Mailpit for %s: %s", path, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(into)
}

// StartNotifications starts that service, with Mailpit as service.email and more keys for its ConfigMap.
func (k *Kedge) StartNotifications(ctx context.Context, mail *Mailpit, keys map[string]string) error {
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: catalog.ConfigMap}, Data: map[string]string{"service.email": mail.Service()}}
	maps.Copy(configMap.Data, keys)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: catalog.Secret}, StringData: map[string]string{"email-password": mail.Password}}
	core := k.opts.Cluster.Client.CoreV1()
	_, configMapErr := core.ConfigMaps(k.opts.Namespace).Create(ctx, configMap, metav1.CreateOptions{})
	_, secretErr := core.Secrets(k.opts.Namespace).Create(ctx, secret, metav1.CreateOptions{})
	if err := errors.Join(configMapErr, secretErr); err != nil {
		return fmt.Errorf("configure notifications: %w", err)
	}
	k.Notifications.Env = append(k.Notifications.Env, "SSL_CERT_DIR="+mail.TrustDir)
	return k.Notifications.Start(ctx)
}
