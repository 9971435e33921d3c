//go:build !linux

package sandbox

import (
	"context"
	"errors"
)

// Isolate needs Linux.
func Isolate(context.Context) error { return errors.New("only Linux has network namespaces") }
