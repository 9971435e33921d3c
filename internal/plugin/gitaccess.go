package plugin

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kedge-cd/kedge/internal/rpc/pluginv1"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
)

// gitAccess picks what a plugin with provideGitCreds gets of a repository's credentials.
func gitAccess(repo *repov1.Repository) (*pluginv1.GitAccess, error) {
	if repo.GetGithubAppPrivateKey() != "" || repo.GetGcpServiceAccountKey() != "" || repo.GetUseAzureWorkloadIdentity() || repo.GetAzureClientSecret() != "" {
		return nil, source.Invalidf("provideGitCreds cannot pass on a GitHub App, Azure or Google identity: give the repository a token or an SSH key")
	}
	access := &pluginv1.GitAccess{Insecure: repo.GetInsecure()}
	address, _ := url.Parse(repo.GetUrl())
	if address == nil || address.Scheme != "http" && address.Scheme != "https" {
		access.SshPrivateKey, access.SshKnownHosts = repo.GetSshPrivateKey(), repo.GetSshKnownHosts()
		return access, nil
	}
	access.Origin = address.Scheme + "://" + address.Host
	// Hosts that take a token as the password want some user name.
	access.Username, access.Password = cmp.Or(repo.GetUsername(), "x-access-token"), repo.GetPassword()
	access.BearerToken, access.ForceBasicAuth = repo.GetBearerToken(), repo.GetForceHttpBasicAuth()
	access.CaData, access.ClientCert, access.ClientKey = repo.GetCaData(), repo.GetTlsClientCertData(), repo.GetTlsClientCertKey()
	return access, nil
}

// credentialHelper takes the values from variables, so that they are never parsed as shell.
const credentialHelper = `!f() { printf 'username=%s\npassword=%s\n' "$KEDGE_GIT_USERNAME" "$KEDGE_GIT_PASSWORD"; }; f`

// gitEnv gives the variables that make git use the access, and writes the keys that they name into dir.
func gitEnv(access *pluginv1.GitAccess, dir string) ([]string, error) {
	var env []string
	var errs []error
	file := func(name, content string) string {
		path := filepath.Join(dir, name)
		errs = append(errs, os.WriteFile(path, []byte(strings.ReplaceAll(content, "\r\n", "\n")+"\n"), 0o600))
		return path
	}
	if key := access.GetSshPrivateKey(); key != "" {
		checking := "yes"
		if access.GetInsecure() {
			checking = "no"
		}
		env = append(env,
			"KEDGE_GIT_SSH_KEY="+file("ssh-key", key),
			"KEDGE_GIT_KNOWN_HOSTS="+file("known-hosts", access.GetSshKnownHosts()),
			`GIT_SSH_COMMAND=ssh -i "$KEDGE_GIT_SSH_KEY" -o "UserKnownHostsFile=$KEDGE_GIT_KNOWN_HOSTS" -o StrictHostKeyChecking=`+checking)
	}
	if access.GetOrigin() == "" {
		return env, errors.Join(errs...)
	}

	// The sidecar's own environment may hold settings too.
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	set := func(section, key, value string) {
		env = append(env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s.%s.%s", count, section, access.GetOrigin(), key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	switch {
	case access.GetPassword() != "" && access.GetForceBasicAuth():
		set("http", "extraHeader", "Authorization: Basic "+basic(access))
	case access.GetPassword() != "":
		env = append(env, "KEDGE_GIT_USERNAME="+access.GetUsername(), "KEDGE_GIT_PASSWORD="+access.GetPassword())
		set("credential", "helper", credentialHelper)
	case access.GetBearerToken() != "":
		set("http", "extraHeader", "Authorization: Bearer "+access.GetBearerToken())
	}
	if access.GetInsecure() {
		set("http", "sslVerify", "false")
	}
	if access.GetCaData() != "" {
		set("http", "sslCAInfo", file("ca.crt", access.GetCaData()))
	}
	if access.GetClientCert() != "" {
		set("http", "sslCert", file("client.crt", access.GetClientCert()))
		set("http", "sslKey", file("client.key", access.GetClientKey()))
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count)), errors.Join(errs...)
}

func basic(access *pluginv1.GitAccess) string {
	return base64.StdEncoding.EncodeToString([]byte(access.GetUsername() + ":" + access.GetPassword()))
}

// secretsOf lists what no message may show. Keys go line by line, because a message may hold only their end.
func secretsOf(access *pluginv1.GitAccess) []string {
	secrets := strings.Split(access.GetSshPrivateKey()+"\n"+access.GetClientKey(), "\n")
	if access.GetPassword() != "" {
		secrets = append(secrets, access.GetPassword(), basic(access))
	}
	return append(secrets, access.GetBearerToken())
}
