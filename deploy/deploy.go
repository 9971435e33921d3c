// Package deploy embeds the Helm chart, which is the one source of Kedge's manifests.
package deploy

import (
	"embed"
	"io/fs"
)

//go:embed all:chart
var files embed.FS

// HighAvailability is the values of install-ha.yaml.
//
//go:embed values-ha.yaml
var HighAvailability string

// Chart returns the chart's folder.
func Chart() fs.FS {
	chart, _ := fs.Sub(files, "chart") // It fails only for a malformed name.
	return chart
}
