package redisconn

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// Server says where Redis is. The zero value means no Redis.
type Server struct {
	// Address is HOST:PORT or, with a Master, the Sentinels' addresses with commas between them.
	Address string
	Access
}

// Access is how Redis is reached, apart from its address.
type Access struct {
	// Master is the name under which Sentinels know it.
	Master string
	DB     int
	// TLS is implied by each of the files. They are read for each connection, so they can be renewed.
	TLS                       bool
	CAFile, CertFile, KeyFile string
}

// Bind declares the flags.
func (a *Access) Bind(flags *pflag.FlagSet) {
	flags.StringVar(&a.Master, "redis-sentinel-master", "", "the master's name; --redis then lists the Sentinels, with commas between them")
	flags.IntVar(&a.DB, "redis-db", 0, "the number of Redis's database")
	flags.BoolVar(&a.TLS, "redis-tls", false, "reach Redis and its Sentinels by TLS")
	flags.StringVar(&a.CAFile, "redis-ca-file", "", "certificates to trust for Redis, in place of the system's; implies --redis-tls")
	flags.StringVar(&a.CertFile, "redis-cert-file", "", "a client certificate for Redis; implies --redis-tls")
	flags.StringVar(&a.KeyFile, "redis-key-file", "", "that certificate's key")
}

func (s Server) addresses() []string {
	return strings.FieldsFunc(s.Address, func(r rune) bool { return r == ',' || r == ' ' })
}

// Check refuses flags with which no connection could ever be made. Kedge works without Redis, so such a mistake
// would otherwise show only as slowness.
func (s Server) Check() error {
	if s.Address == "" {
		return nil
	}
	addresses := s.addresses()
	for _, address := range addresses {
		// The text is not quoted, since a URL may hold a password.
		if _, port, err := net.SplitHostPort(address); err != nil || port == "" || strings.ContainsAny(address, "/@") {
			return errors.New("--redis takes HOST:PORT: give TLS by --redis-tls, and the account by REDIS_USERNAME and REDIS_PASSWORD")
		}
	}
	switch {
	case len(addresses) == 0, len(addresses) > 1 && s.Master == "":
		return errors.New("--redis takes one HOST:PORT, or the Sentinels' together with --redis-sentinel-master")
	case s.DB < 0:
		return errors.New("--redis-db is negative")
	}
	_, err := s.tlsConfig()
	return err
}

// tlsConfig is nil without TLS.
func (a Access) tlsConfig() (*tls.Config, error) {
	if !a.TLS && a.CAFile+a.CertFile+a.KeyFile == "" {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if a.CAFile != "" {
		certificates, err := os.ReadFile(a.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--redis-ca-file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(withoutBOM(certificates)) {
			return nil, fmt.Errorf("--redis-ca-file: %s holds no certificate in PEM", a.CAFile)
		}
	}
	if a.CertFile+a.KeyFile != "" {
		certificate, certErr := os.ReadFile(a.CertFile)
		key, keyErr := os.ReadFile(a.KeyFile)
		pair, err := tls.X509KeyPair(withoutBOM(certificate), withoutBOM(key))
		if err = cmp.Or(certErr, keyErr, err); err != nil {
			return nil, fmt.Errorf("--redis-cert-file and --redis-key-file: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }

func (a Access) dial(ctx context.Context, network, address string) (net.Conn, error) {
	config, err := a.tlsConfig()
	if err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: dialTimeout}
	if config == nil {
		return dialer.DialContext(ctx, network, address)
	}
	return (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext(ctx, network, address)
}
