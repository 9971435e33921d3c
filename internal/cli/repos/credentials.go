package repos

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

// connection are flags that each set one field of a Repository. A flag whose name ends in -path names a file.
type connection struct {
	cmd    *cobra.Command
	fields map[string]protoreflect.FieldDescriptor
	stdin  bool
}

var repositoryFields = (*v1alpha1pb.Repository)(nil).ProtoReflect().Descriptor().Fields()

func (f *connection) field(flag string, name protoreflect.Name, usage string) {
	switch f.fields[flag] = repositoryFields.ByName(name); f.fields[flag].Kind() {
	case protoreflect.BoolKind:
		f.cmd.Flags().Bool(flag, false, usage)
	case protoreflect.Int64Kind:
		f.cmd.Flags().Int64(flag, 0, usage)
	default:
		f.cmd.Flags().String(flag, "", usage)
	}
}

// bindCredentials adds the flags that a repository and a template share.
func bindCredentials(cmd *cobra.Command) *connection {
	f := &connection{cmd: cmd, fields: map[string]protoreflect.FieldDescriptor{"type": repositoryFields.ByName("type")}}
	command.Choose(cmd, "type", "", "the repository's type", "git", "helm", "oci")
	f.field("username", "username", "the user's name")
	f.field("password", "password", "the password or token; for a new --username, by default it is asked for")
	f.field("bearer-token", "bearerToken", "a bearer token, for Bitbucket Data Center")
	f.field("force-http-basic-auth", "forceHttpBasicAuth", "send the password without being asked for it")
	f.field("ssh-private-key-path", "sshPrivateKey", "the `FILE` of an SSH private key")
	f.field("tls-client-cert-path", "tlsClientCertData", "the `FILE` of a client certificate, in PEM")
	f.field("tls-client-cert-key-path", "tlsClientCertKey", "the `FILE` of that certificate's key")
	f.field("enable-oci", "enableOCI", "the Helm repository is an OCI registry")
	f.field("insecure-oci-force-http", "insecureOCIForceHttp", "use no TLS for an OCI registry")
	f.field("proxy", "proxy", "the proxy's URL")
	f.field("no-proxy", "noProxy", "hosts to reach without it")
	f.field("github-app-id", "githubAppID", "a GitHub App's id")
	f.field("github-app-installation-id", "githubAppInstallationID", "its installation's id; by default it is looked up")
	f.field("github-app-private-key-path", "githubAppPrivateKey", "the `FILE` of its private key")
	f.field("github-app-enterprise-base-url", "githubAppEnterpriseBaseUrl", "the API's URL, for GitHub Enterprise")
	f.field("gcp-service-account-key-path", "gcpServiceAccountKey", "the `FILE` of a Google service account's key")
	f.field("use-azure-workload-identity", "useAzureWorkloadIdentity", "sign in with the repo server's Azure identity")
	f.field("azure-service-principal-client-id", "azureServicePrincipalClientId", "an Azure service principal's client id")
	f.field("azure-service-principal-client-secret", "azureServicePrincipalClientSecret", "its secret")
	f.field("azure-service-principal-tenant-id", "azureServicePrincipalTenantId", "its tenant's id")
	f.field("azure-active-directory-endpoint", "azureActiveDirectoryEndpoint", "where it signs in, outside Azure's public cloud")
	cmd.Flags().BoolVar(&f.stdin, "password-stdin", false, "read the password from standard input")
	cmd.MarkFlagsRequiredTogether("tls-client-cert-path", "tls-client-cert-key-path")
	cmd.MarkFlagsMutuallyExclusive("password", "password-stdin")
	return f
}

// given has the URL, and only those fields whose flags were given.
func (f *connection) given(c *command.Call) (*v1alpha1pb.Repository, error) {
	repo := &v1alpha1pb.Repository{Repo: &c.Args[0]}
	for flag, field := range f.fields {
		if !c.Changed(flag) {
			continue
		}
		text := f.cmd.Flag(flag).Value.String()
		var value any = text
		switch {
		case field.Kind() == protoreflect.BoolKind:
			value = text == "true"
		case field.Kind() == protoreflect.Int64Kind:
			// The flag has parsed it before.
			value, _ = strconv.ParseInt(text, 10, 64)
		case strings.HasSuffix(flag, "-path") && text != "":
			content, err := readSecret(c, text)
			if err != nil {
				return nil, fmt.Errorf("--%s: %w", flag, err)
			}
			value = content
		}
		repo.ProtoReflect().Set(field, protoreflect.ValueOf(value))
	}
	if f.stdin {
		password, err := readSecret(c, "-")
		if err != nil {
			return nil, fmt.Errorf("--password-stdin: %w", err)
		}
		repo.Password = new(strings.TrimSuffix(password, "\n"))
	}
	return repo, nil
}

func readSecret(c *command.Call, file string) (string, error) {
	text, err := c.ReadText(file)
	if err == nil && strings.TrimSpace(string(text)) == "" {
		err = errors.New("it is empty")
	}
	return string(text), err
}

// whole is for a new entry, which has a type, and a password for its user.
func (f *connection) whole(c *command.Call) (*v1alpha1pb.Repository, error) {
	repo, err := f.given(c)
	if err != nil {
		return nil, err
	}
	repo.Type = new(f.cmd.Flag("type").Value.String())
	if repo.GetUsername() != "" && repo.Password == nil && !c.Changed("bearer-token", "ssh-private-key-path", "github-app-id", "use-azure-workload-identity") {
		repo.Password = new("")
		*repo.Password, err = c.Secret("password", "Password: ")
	}
	return repo, err
}

func (f *connection) update(c *command.Call, template bool) error {
	repo, err := f.given(c)
	if err != nil {
		return err
	}
	request := &kedgepb.UpdateConnectionRequest{Repository: repo, Template: template}
	repo.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		// Those two say which entry is meant.
		if name := string(field.Name()); name != "repo" && name != "project" {
			request.UpdatedFields = append(request.UpdatedFields, name)
		}
		return true
	})
	if len(request.GetUpdatedFields()) == 0 {
		return errors.New("no flag says what to set")
	}
	_, err = kedgepb.NewConnectionServiceClient(c).UpdateConnection(c, request)
	return err
}
