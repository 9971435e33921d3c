// Package deploy embeds the Helm chart, which is the one source of Kedge's manifests.
package deploy

import (
	"embed"
	"io/fs"
)

//go:embed all:chart
var files embed.FS

// Chart returns the chart's folder.
func Chart() fs.FS {
	chart, _ := fs.Sub(files, "chart") // It fails only for a malformed name.
	return chart
}
