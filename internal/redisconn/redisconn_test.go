package redisconn_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kedge-cd/kedge/internal/cache"
	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/redisconn"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
)

func TestThePasswordComesFromTheEnvironment(t *testing.T) {
	redis := sandbox.TestRedis(t)
	admin := redisconn.New(redisconn.Server{Address: redis.Address})
	defer admin.Close()
	if err := admin.ConfigSet(t.Context(), "requirepass", "right").Err(); err != nil {
		t.Fatal(err)
	}
	for _, password := range []string{"", "wrong", "right"} {
		t.Setenv("REDIS_PASSWORD", password)
		client := redisconn.New(redisconn.Server{Address: redis.Address})
		if err := client.Ping(t.Context()).Err(); (err == nil) != (password == "right") {
			t.Errorf("the password %q gave %v", password, err)
		}
		_ = client.Close()
	}
}

func TestAnExternalRedisWithTLSAndAnACLUser(t *testing.T) {
	redis, dir := sandbox.TestRedis(t), t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	file := func(name string, content []byte) string {
		must(os.WriteFile(filepath.Join(dir, name), content, 0o600))
		return filepath.Join(dir, name)
	}
	caPEM, certPEM, keyPEM, err := sandbox.Certificate()
	must(err)
	ca, cert, keyFile := file("ca.crt", caPEM), file("tls.crt", certPEM), file("tls.key", keyPEM)
	stranger, _, _, err := sandbox.Certificate()
	must(err)
	secure, err := port.Reserve()
	must(err)
	defer secure.Release()

	admin := redisconn.New(redisconn.Server{Address: redis.Address})
	defer admin.Close()
	must(admin.Do(t.Context(), "config", "set", "tls-cert-file", cert, "tls-key-file", keyFile, "tls-ca-cert-file", ca, "tls-port", secure.Number).Err())
	// The rules that docs/high-availability.md gives.
	must(admin.Do(t.Context(), "acl", "setuser", "kedge", "on", ">right", "~kedge:*", "&kedge:*", "+getrange", "+set", "+publish", "+subscribe", "+ping", "+select").Err())
	must(admin.Do(t.Context(), "acl", "setuser", "default", "off").Err())
	t.Setenv("REDIS_USERNAME", "kedge")
	t.Setenv("REDIS_PASSWORD", "right")

	asSaved := func(name string, text []byte) string {
		return file(name, append([]byte("\ufeff"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...))
	}
	server := redisconn.Server{Address: secure.Address(), Access: redisconn.Access{
		DB: 3, CAFile: asSaved("1", caPEM), CertFile: asSaved("2", certPEM), KeyFile: asSaved("3", keyPEM),
	}}
	must(server.Check())
	writer, reader := cache.New(server, []byte("key")), cache.New(server, []byte("key"))
	defer writer.Close()
	defer reader.Close()
	writer.Set(t.Context(), "k", []byte("v"), time.Minute)
	if got, _ := reader.Get(t.Context(), "k"); string(got) != "v" {
		t.Errorf("another process read %q", got)
	}
	client, heard := redisconn.New(server), make(chan push.Event, 1)
	defer client.Close()
	go push.Subscribe(t.Context(), server, func(event push.Event) { heard <- event }, func() {})
	for err = push.ErrUnheard; errors.Is(err, push.ErrUnheard); {
		err = push.Publish(t.Context(), client, push.Event{Keys: []string{"r"}})
	}
	must(err)
	<-heard

	for why, access := range map[string]redisconn.Access{
		"no TLS":                {},
		"no client certificate": {CAFile: ca},
		"the system's CAs":      {CertFile: cert, KeyFile: keyFile},
		"another CA":            {CAFile: file("other.crt", stranger), CertFile: cert, KeyFile: keyFile},
	} {
		refused := redisconn.New(redisconn.Server{Address: secure.Address(), Access: access})
		if refused.Ping(t.Context()).Err() == nil {
			t.Errorf("it connected with %s", why)
		}
		_ = refused.Close()
	}
}

func TestFlagsThatCannotWorkAreRefused(t *testing.T) {
	for want, server := range map[string]redisconn.Server{
		"--redis-tls":             {Address: "rediss://user:secret@redis:6380"},
		"takes HOST:PORT":         {Address: "redis"},
		"--redis-sentinel-master": {Address: "a:26379,b:26379"},
		"--redis-db":              {Address: "a:1", Access: redisconn.Access{DB: -1}},
		"no such file":            {Address: "a:1", Access: redisconn.Access{CAFile: "absent"}},
		"no certificate":          {Address: "a:1", Access: redisconn.Access{CAFile: "server.go"}},
		"--redis-key-file":        {Address: "a:1", Access: redisconn.Access{CertFile: "server.go"}},
	} {
		if err := server.Check(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v gave %v, want %q", server, err, want)
		}
	}
}
