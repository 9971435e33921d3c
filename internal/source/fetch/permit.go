package fetch

import (
	"strings"

	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/source/git"
	"github.com/kedge-cd/kedge/internal/source/git/remote"
)

// Permit holds submodules to the project's sourceRepos, as remote bases are.
func Permit(app *repov1.Application, credentials *repov1.Credentials) git.Permit {
	return func(url string) (string, error) {
		if !project.SourceAllowed(app.GetSourceRepos(), url) {
			return "", source.Invalidf("repository %s is not permitted in project %q: add it to the project's sourceRepos", source.RedactURL(url), app.GetProject())
		}
		address, err := remote.ParseURL(url)
		if err != nil {
			return "", err
		}
		return credentials.GetCaData()[strings.ToLower(address.Hostname())], nil
	}
}
