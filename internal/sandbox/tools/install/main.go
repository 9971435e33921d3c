// Command install fills the sandbox's tool cache, so that tests need not do it in silence and within their deadlines.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

func main() {
	ctx, cache := context.Background(), tools.Cache{}
	// Redis, OpenLDAP and Chromium come first: they are the ones that may be out of reach.
	_, err := cache.Redis(ctx)
	if err == nil {
		_, _, err = cache.Slapd(ctx)
	}
	if err == nil {
		_, err = cache.Prometheus(ctx)
	}
	if err == nil {
		_, err = cache.Chromium(ctx)
	}
	if err == nil {
		err = cache.Cluster(ctx)
	}
	if err == nil {
		_, err = cache.Dex(ctx)
	}
	for _, program := range tools.ReleasePrograms() {
		if err == nil {
			_, err = cache.Release(ctx, program)
		}
	}
	if err == nil {
		_, err = cache.Mailpit(ctx)
	}
	if err == nil {
		// Their test says so if they are not there.
		if _, err = cache.Scanners(ctx); errors.Is(err, exec.ErrNotFound) {
			err = nil
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
