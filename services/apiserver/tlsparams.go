package apiserver

import (
	"crypto/tls"
	"errors"

	"github.com/kedge-cd/kedge/internal/settings"
)

// narrowTLS applies the versions of argocd-cmd-params-cm. Neither can go below 1.2.
func narrowTLS(config *tls.Config, params map[string]string) {
	config.MinVersion = settings.Read(params, "server.tls.minversion", config.MinVersion, tlsVersion)
	config.MaxVersion = max(config.MinVersion, settings.Read(params, "server.tls.maxversion", tls.VersionTLS13, tlsVersion))
}

func tlsVersion(text string) (uint16, error) {
	switch text {
	case "1.2":
		return tls.VersionTLS12, nil
	case "1.3":
		return tls.VersionTLS13, nil
	}
	return 0, errors.New("use 1.2 or 1.3")
}
