// Command run installs Helm, GoReleaser or Compose into the tool cache, and runs it with the other arguments.
package main

import (
	"context"
	"log"
	"os"
	"syscall"

	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatalf("name one of %v", tools.ReleasePrograms())
	}
	path, err := tools.Cache{}.Release(context.Background(), os.Args[1])
	if err == nil {
		err = syscall.Exec(path, os.Args[1:], os.Environ())
	}
	log.Fatal(err)
}
