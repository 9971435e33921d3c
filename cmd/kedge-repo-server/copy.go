package main

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// copyMain is `kedge-repo-server copy PATH`, which hands this program to the plugins' sidecars: the image has no cp.
func copyMain(args []string) {
	if len(args) != 1 || args[0] == "" || args[0][0] == '-' {
		fmt.Fprintln(os.Stderr, "usage: kedge-repo-server copy PATH")
		os.Exit(2)
	}
	if err := copySelf(args[0]); err != nil {
		fmt.Fprintln(os.Stderr, "kedge-repo-server copy:", err)
		os.Exit(1)
	}
}

func copySelf(to string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	source, err := os.Open(self)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
