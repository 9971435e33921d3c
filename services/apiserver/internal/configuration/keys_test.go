package configuration_test

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"golang.org/x/crypto/ssh"
	"google.golang.org/grpc/codes"

	"github.com/kedge-cd/kedge/pkg/api/certificatepb"
	"github.com/kedge-cd/kedge/pkg/api/gpgkeypb"
	"github.com/kedge-cd/kedge/pkg/api/notificationpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

// onWindows gives text as Notepad saves it.
func onWindows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func hostKey(seed byte) (data, fingerprint string) {
	key := must(ssh.NewPublicKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize)).Public()))
	return strings.Fields(string(ssh.MarshalAuthorizedKey(key)))[1], ssh.FingerprintSHA256(key)
}

func (w *world) trust(certType, host, data string, upsert bool) (created int, _ error) {
	item := &v1alpha1pb.RepositoryCertificate{ServerName: &host, CertType: &certType, CertSubType: new("ssh-ed25519"), CertData: []byte(data)}
	reply, err := certificatepb.NewCertificateServiceClient(w.admin).CreateCertificate(w.ctx, &certificatepb.RepositoryCertificateCreateRequest{
		Certificates: &v1alpha1pb.RepositoryCertificateList{Items: []*v1alpha1pb.RepositoryCertificate{item}}, Upsert: upsert,
	})
	return len(reply.GetItems()), err
}

func testHostKeys(w *world) {
	const configMap, host = "argocd-ssh-known-hosts-cm", "[git.invalid]:2222"
	service := certificatepb.NewCertificateServiceClient(w.admin)
	first, _ := hostKey(1)
	second, fingerprint := hostKey(2)
	kept := "# Ours\n@revoked * ssh-ed25519 " + first + "\nold.invalid ssh-ed25519 " + first + " a comment\n"
	w.Set(w.T, configMap, "ssh_known_hosts", onWindows(kept))
	w.Set(w.T, configMap, "future", "kept")

	w.equal(must(w.trust("ssh", host, first+"\r\n", false)), 1)
	w.equal(must(w.trust("ssh", host, first+" another comment", false)), 0)
	w.refused(failure(w.trust("ssh", host, second, false)), codes.InvalidArgument, "upsert")
	w.equal(must(w.trust("ssh", host, second, true)), 1)
	w.refused(failure(w.trust("ssh", "two words", first, false)), codes.InvalidArgument, "hostname")
	w.refused(failure(w.trust("ssh", "a", first+"\nb ssh-ed25519 "+first, false)), codes.InvalidArgument, "one public key")
	w.refused(failure(w.trust("pgp", "a", first, false)), codes.InvalidArgument, "pgp")
	w.equal(w.configMap(configMap), texts{"future": "kept", "ssh_known_hosts": kept + host + " ssh-ed25519 " + second + "\n"})

	query := &certificatepb.RepositoryCertificateQuery{HostNamePattern: "[git.*]:2222"}
	w.equal(must(service.ListCertificates(w.ctx, query)).GetItems(), []*v1alpha1pb.RepositoryCertificate{
		{ServerName: new(host), CertType: new("ssh"), CertSubType: new("ssh-ed25519"), CertInfo: &fingerprint},
	})
	w.refused(failure(service.DeleteCertificate(w.ctx, &certificatepb.RepositoryCertificateQuery{})), codes.InvalidArgument, "hostNamePattern")
	w.equal(len(must(service.DeleteCertificate(w.ctx, query)).GetItems()), 1)
	w.equal(w.configMap(configMap)["ssh_known_hosts"], kept)
}

func testCertificates(w *world) {
	const configMap = "argocd-tls-certs-cm"
	service, ca := certificatepb.NewCertificateServiceClient(w.admin), string(w.cluster.Config.CAData)
	w.equal(must(w.trust("https", "git.invalid", onWindows(ca+"-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n"), false)), 1)
	w.equal(must(w.trust("https", "git.invalid", ca, false)), 0)
	w.equal(w.configMap(configMap), texts{"git.invalid": ca})
	w.refused(failure(w.trust("https", "git.invalid", ca+ca, false)), codes.InvalidArgument, "upsert")
	w.refused(failure(w.trust("https", "git.invalid", ca+ca[:100], true)), codes.InvalidArgument, "cut short")
	w.refused(failure(w.trust("https", "git.invalid:443", ca, false)), codes.InvalidArgument, "no port")
	w.Set(w.T, configMap, "broken.invalid", "text")
	w.equal(must(w.trust("https", "git.invalid", ca+ca, true)), 2)

	listed := must(service.ListCertificates(w.ctx, &certificatepb.RepositoryCertificateQuery{CertType: "https"})).GetItems()
	w.equal([]any{len(listed), listed[0].GetCertSubType()}, []any{3, "invalid"})
	w.equal(len(must(service.DeleteCertificate(w.ctx, &certificatepb.RepositoryCertificateQuery{HostNamePattern: "*", CertSubType: "ssh-rsa"})).GetItems()), 0)
	must(service.DeleteCertificate(w.ctx, &certificatepb.RepositoryCertificateQuery{HostNamePattern: "git.*"}))
	w.equal(w.configMap(configMap), texts{"broken.invalid": "text"})
}

func armoured(blockType string, write func(io.Writer) error) string {
	var text strings.Builder
	block := must(armor.Encode(&text, blockType, nil))
	must(0, errors.Join(write(block), block.Close()))
	return text.String() + "\n"
}

func testGPGKeys(w *world) {
	const configMap = "argocd-gpg-keys-cm"
	service := gpgkeypb.NewGPGKeyServiceClient(w.admin)
	add := func(data string) (*gpgkeypb.GnuPGPublicKeyCreateResponse, error) {
		return service.Create(w.ctx, &gpgkeypb.GnuPGPublicKeyCreateRequest{Publickey: &v1alpha1pb.GnuPGPublicKey{KeyData: &data}})
	}
	newKey := func() (*openpgp.Entity, string, string) {
		key := must(openpgp.NewEntity("Release", "", "release@kedge.invalid", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA}))
		return key, key.PrimaryKey.KeyIdString(), armoured(openpgp.PublicKeyType, key.Serialize)
	}
	key, id, text := newKey()
	_, otherID, otherText := newKey()
	w.refused(failure(add(armoured(openpgp.PrivateKeyType, func(to io.Writer) error { return key.SerializePrivate(to, nil) }))), codes.InvalidArgument, "private key")
	w.refused(failure(add("text")), codes.InvalidArgument, "gpg --export")
	w.refused(failure(add("")), codes.InvalidArgument, "no key")
	w.equal(len(must(add(onWindows(text+otherText))).GetCreated().GetItems()), 2)
	w.equal(w.configMap(configMap), texts{id: text, otherID: otherText})
	var binary strings.Builder
	must(0, key.Serialize(&binary))
	w.equal(must(add(binary.String())).GetSkipped(), []string{id})

	fingerprint := fmt.Sprintf("%X", key.PrimaryKey.Fingerprint)
	w.equal(must(service.Get(w.ctx, &gpgkeypb.GnuPGPublicKeyQuery{KeyID: strings.ToLower(fingerprint)})), &v1alpha1pb.GnuPGPublicKey{
		KeyID: &id, Fingerprint: &fingerprint, Owner: new("Release <release@kedge.invalid>"), Trust: new("unknown"), SubType: new("ed25519"), KeyData: &text,
	})
	w.Set(w.T, configMap, otherID, otherText+text)
	must(service.Delete(w.ctx, &gpgkeypb.GnuPGPublicKeyQuery{KeyID: id}))
	w.equal(w.configMap(configMap), texts{otherID: otherText})
	w.refused(failure(service.Delete(w.ctx, &gpgkeypb.GnuPGPublicKeyQuery{KeyID: id})), codes.NotFound, id)
	listed := must(service.List(w.ctx, &gpgkeypb.GnuPGPublicKeyQuery{})).GetItems()
	w.equal([]any{len(listed), listed[0].GetKeyID(), listed[0].GetKeyData()}, []any{1, otherID, ""})
}

func testNotifications(w *world) {
	service := notificationpb.NewNotificationServiceClient(w.admin)
	w.equal(len(must(service.ListTriggers(w.ctx, &notificationpb.TriggersListRequest{})).GetItems()), 10)
	for _, key := range []string{"trigger.on-deployed", "trigger.by-hand", "template.app.v2", "service.slack", "service.webhook.ci", "context"} {
		w.Set(w.T, "argocd-notifications-cm", key, "token: marker")
	}
	triggers := must(service.ListTriggers(w.ctx, &notificationpb.TriggersListRequest{})).GetItems()
	w.equal([]any{len(triggers), triggers[0].GetName(), triggers[1].GetName()}, []any{11, "by-hand", "on-circuit-breaker-open"})
	templates := must(service.ListTemplates(w.ctx, &notificationpb.TemplatesListRequest{})).GetItems()
	w.equal([]any{len(templates), templates[0].GetName(), templates[10].GetName()}, []any{11, "app-circuit-breaker-open", "app.v2"})
	w.equal(must(service.ListServices(w.ctx, &notificationpb.ServicesListRequest{})), parse[notificationpb.ServiceList]("items: [{name: ci}, {name: slack}]"))
}
