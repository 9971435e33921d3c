package sandbox

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// keyPair is a certificate with its key.
type keyPair struct {
	cert            *x509.Certificate
	key             *ecdsa.PrivateKey
	certPEM, keyPEM []byte
}

func newAuthority() (*keyPair, error) {
	return sign(nil, &x509.Certificate{
		Subject: pkix.Name{CommonName: "kedge-sandbox"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
}

// issue makes a certificate that serves loopback, and that Kubernetes reads as a user with groups.
func (ca *keyPair) issue(user string, groups ...string) (*keyPair, error) {
	return sign(ca, &x509.Certificate{
		Subject:     pkix.Name{CommonName: user, Organization: groups},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
	})
}

// Certificate makes a CA, and a certificate of it for a server or a client on loopback, as PEM.
func Certificate() (caPEM, certPEM, keyPEM []byte, err error) {
	ca, err := newAuthority()
	if err != nil {
		return nil, nil, nil, err
	}
	leaf, err := ca.issue("loopback")
	if err != nil {
		return nil, nil, nil, err
	}
	return ca.certPEM, leaf.certPEM, leaf.keyPEM, nil
}

func sign(ca *keyPair, template *x509.Certificate) (*keyPair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	if ca == nil {
		ca = &keyPair{cert: template, key: key}
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	certDER, err := x509.CreateCertificate(rand.Reader, template, ca.cert, &key.PublicKey, ca.key)
	if err != nil {
		return nil, err
	}
	keyDER, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return nil, err
	}
	cert, err := x509.ParseCertificate(certDER)
	return &keyPair{
		cert:    cert,
		key:     key,
		certPEM: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		keyPEM:  pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyDER}),
	}, err
}
