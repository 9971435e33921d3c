// Command kedge is the command line: a client of the API, and the commands that need no server.
package main

import (
	"os"

	"github.com/kedge-cd/kedge/internal/cli"
	"github.com/kedge-cd/kedge/internal/render"
)

func main() {
	render.ServeIfWorker()
	os.Exit(cli.Main(os.Args[1:]))
}
