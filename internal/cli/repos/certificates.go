package repos

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/pkg/api/certificatepb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

type certificate = v1alpha1pb.RepositoryCertificate

func newCertificates() *cobra.Command {
	return command.Group("cert", "Manage the TLS certificates and SSH host keys of repositories", newAddTLS(), newAddSSH(), newListCertificates(), newRemoveCertificates())
}

func certificates(c *command.Call) certificatepb.CertificateServiceClient {
	return certificatepb.NewCertificateServiceClient(c)
}

// adding makes a command that stores what parse finds in --from.
func adding(cmd *cobra.Command, what string, parse func(*command.Call, []byte) ([]*certificate, error)) *cobra.Command {
	from := cmd.Flags().String("from", "-", "the `FILE` to read, or - for standard input")
	upsert := cmd.Flags().Bool("upsert", false, "replace what exists and differs")
	return command.Run(cmd, func(c *command.Call) error {
		text, err := c.ReadText(*from)
		if err != nil {
			return err
		}
		items, err := parse(c, text)
		if err != nil {
			return err
		}
		created, err := certificates(c).CreateCertificate(c, &certificatepb.RepositoryCertificateCreateRequest{
			Certificates: &v1alpha1pb.RepositoryCertificateList{Items: items}, Upsert: *upsert,
		})
		if err == nil {
			c.Out.Line(what, " added or changed: ", len(created.GetItems()))
		}
		return err
	})
}

func newAddTLS() *cobra.Command {
	cmd := command.New("add-tls HOST", "Trust certificates for a host", "kedge cert add-tls git.example.com --from ca.pem")
	return adding(cmd, "Certificates", func(c *command.Call, text []byte) ([]*certificate, error) {
		// A private key in the same file does not leave this machine.
		var chain []byte
		found := 0
		for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" {
				chain, found = append(chain, pem.EncodeToMemory(block)...), found+1
			}
		}
		if found == 0 || found != bytes.Count(text, []byte("BEGIN CERTIFICATE-")) {
			return nil, errors.New("the input has no certificate in PEM, or a damaged one")
		}
		return []*certificate{{ServerName: &c.Args[0], CertType: new("https"), CertData: chain}}, nil
	})
}

func newAddSSH() *cobra.Command {
	cmd := command.New("add-ssh", "Trust SSH host keys, from lines of known_hosts", "kedge cert add-ssh --from known_hosts")
	cmd.Flags().Bool("batch", true, "")
	cmd.Flags().Lookup("batch").Hidden = true
	return adding(cmd, "Host keys", func(_ *command.Call, text []byte) (items []*certificate, _ error) {
		for i, line := range strings.Split(string(text), "\n") {
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			marker, hosts, key, _, _, err := ssh.ParseKnownHosts([]byte(line))
			if err != nil {
				return nil, fmt.Errorf("line %d is not HOST TYPE KEY: %w", i+1, err)
			}
			if marker != "" {
				return nil, fmt.Errorf("line %d is marked @%s, which the API cannot store: put it in argocd-ssh-known-hosts-cm", i+1, marker)
			}
			for _, host := range hosts {
				items = append(items, &certificate{
					ServerName: &host, CertType: new("ssh"), CertSubType: new(key.Type()), CertData: base64.StdEncoding.AppendEncode(nil, key.Marshal()),
				})
			}
		}
		if len(items) == 0 {
			return nil, errors.New("the input has no host key")
		}
		return items, nil
	})
}

func bindType(cmd *cobra.Command) *command.Choice {
	return command.Choose(cmd, "cert-type", "", "only this type", "", "ssh", "https")
}

func newListCertificates() *cobra.Command {
	cmd := command.New("list", "List certificates and host keys", "kedge cert list --cert-type ssh")
	output, kind, order := command.Output(cmd, "wide", "name"), bindType(cmd), command.Choose(cmd, "sort", "", "the order", "hostname", "type")
	pattern := cmd.Flags().String("hostname-pattern", "", "only the hosts that match this")
	return command.Run(cmd, func(c *command.Call) error {
		list, err := certificates(c).ListCertificates(c, &certificatepb.RepositoryCertificateQuery{HostNamePattern: *pattern, CertType: kind.Value})
		if err != nil {
			return err
		}
		key := map[string]func(*certificate) string{"hostname": (*certificate).GetServerName, "type": (*certificate).GetCertType}[order.Value]
		slices.SortStableFunc(list.GetItems(), func(a, b *certificate) int { return cmp.Compare(key(a), key(b)) })
		return command.Listing[*certificate]{
			Header: command.Header("HOSTNAME TYPE SUBTYPE INFO"), Name: (*certificate).GetServerName,
			Row: func(c *certificate) []any {
				return []any{c.GetServerName(), c.GetCertType(), c.GetCertSubType(), c.GetCertInfo()}
			},
		}.Print(c, output, list.GetItems())
	})
}

func newRemoveCertificates() *cobra.Command {
	cmd := command.New("rm PATTERN", "Remove the certificates and host keys of the hosts that match", "kedge cert rm git.example.com --cert-type ssh")
	kind := bindType(cmd)
	subType := cmd.Flags().String("cert-sub-type", "", "only host keys of this type, such as ssh-rsa")
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		if err := c.Confirm("remove the certificates and host keys of %s", c.Args[0]); err != nil {
			return err
		}
		removed, err := certificates(c).DeleteCertificate(c, &certificatepb.RepositoryCertificateQuery{HostNamePattern: c.Args[0], CertType: kind.Value, CertSubType: *subType})
		if err == nil && len(removed.GetItems()) == 0 {
			c.Out.Line("Nothing matches, so nothing was removed")
		}
		for _, item := range removed.GetItems() {
			c.Out.Line("Removed ", item.GetServerName(), " ", item.GetCertType(), " ", item.GetCertSubType())
		}
		return err
	})
}
