package repos

import (
	"bytes"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/render/manifest"
	"github.com/kedge-cd/kedge/pkg/api/gpgkeypb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

func newKeys() *cobra.Command {
	return command.Group("gpg", "Manage the GPG keys that commits are verified with", newAddKeys(), newListKeys(), newGetKey(), newRemoveKey())
}

func keys(c *command.Call) gpgkeypb.GPGKeyServiceClient { return gpgkeypb.NewGPGKeyServiceClient(c) }

var keyListing = command.Listing[*v1alpha1pb.GnuPGPublicKey]{
	Header: command.Header("KEYID TYPE IDENTITY"), Name: (*v1alpha1pb.GnuPGPublicKey).GetKeyID,
	Row: func(k *v1alpha1pb.GnuPGPublicKey) []any {
		return []any{k.GetKeyID(), strings.ToUpper(k.GetSubType()), k.GetOwner()}
	},
}

func newAddKeys() *cobra.Command {
	cmd := command.New("add", "Add public keys", "kedge gpg add --from keys.asc")
	from := cmd.Flags().StringP("from", "f", "-", "the `FILE` to read, or - for standard input")
	return command.Run(cmd, func(c *command.Call) error {
		data, err := c.Read(*from)
		if err != nil {
			return err
		}
		// Keys may be binary too.
		if text := manifest.Text(data); bytes.Contains(text, []byte("-----BEGIN PGP")) {
			data = text
		}
		if bytes.Contains(data, []byte("PRIVATE KEY BLOCK-----")) {
			return errors.New("that is a private key, and was not sent: export the public one with gpg --armor --export")
		}
		added, err := keys(c).Create(c, &gpgkeypb.GnuPGPublicKeyCreateRequest{Publickey: &v1alpha1pb.GnuPGPublicKey{KeyData: new(string(data))}})
		if err == nil {
			c.Out.Line("Keys added: ", len(added.GetCreated().GetItems()), ". Keys that were there already: ", len(added.GetSkipped()), ".")
		}
		return err
	})
}

func newListKeys() *cobra.Command {
	cmd := command.New("list", "List the keys", "kedge gpg list")
	output := command.Output(cmd, "wide", "name")
	return command.Run(cmd, func(c *command.Call) error {
		list, err := keys(c).List(c, &gpgkeypb.GnuPGPublicKeyQuery{})
		if err != nil {
			return err
		}
		return keyListing.Print(c, output, list.GetItems())
	})
}

func newGetKey() *cobra.Command {
	cmd := command.New("get ID", "Show a key", "kedge gpg get 4AEE18F83AFDEB23")
	output := command.Output(cmd, "wide")
	return command.Run(cmd, func(c *command.Call) error {
		key, err := keys(c).Get(c, &gpgkeypb.GnuPGPublicKeyQuery{KeyID: c.Args[0]})
		if err != nil {
			return err
		}
		if output.IsData() {
			return c.Out.Data(output.Value, key)
		}
		c.Out.Field(17, "Key ID:", key.GetKeyID())
		c.Out.Field(17, "Key fingerprint:", key.GetFingerprint())
		c.Out.Field(17, "Key subtype:", strings.ToUpper(key.GetSubType()))
		c.Out.Field(17, "Key owner:", key.GetOwner())
		c.Out.Printf("\n%s\n", strings.TrimSpace(key.GetKeyData()))
		return nil
	})
}

func newRemoveKey() *cobra.Command {
	cmd := command.New("rm ID", "Remove a key", "kedge gpg rm 4AEE18F83AFDEB23")
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		if err := c.Confirm("remove the key %s", c.Args[0]); err != nil {
			return err
		}
		_, err := keys(c).Delete(c, &gpgkeypb.GnuPGPublicKeyQuery{KeyID: c.Args[0]})
		if err == nil {
			c.Out.Line("Key '", c.Args[0], "' removed")
		}
		return err
	})
}
