package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrNoSlapd means that OpenLDAP's server is not installed, and that there is no way to install it without root.
var ErrNoSlapd = errors.New("slapd, the server of OpenLDAP, is not installed, and there is no apt-get to unpack it: " +
	"install it (dnf install openldap-servers, brew install openldap) and put it on PATH")

// Slapd returns the path of OpenLDAP's server, and the variables that it needs: the system's own, or Debian's
// unpacked into the cache, which needs no root and starts no service.
func (c Cache) Slapd(ctx context.Context) (path string, env []string, err error) {
	for _, name := range []string{"slapd", "/usr/sbin/slapd", "/usr/libexec/slapd"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil, nil
		}
	}
	root, libraries, err := c.debian(ctx, "slapd", ErrNoSlapd)
	return filepath.Join(root, "usr/sbin/slapd"), []string{"LD_LIBRARY_PATH=" + libraries}, err
}

// debianRedis returns a script that starts Debian's Redis with its libraries. One for redis-cli lies beside it.
func (c Cache) debianRedis(ctx context.Context) (string, error) {
	root, libraries, err := c.debian(ctx, "redis-server", ErrNoRedis)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "programs")
	return filepath.Join(dir, "redis-server"), c.install(ctx, dir, func() error {
		err := os.Mkdir(dir, 0o750)
		for _, name := range []string{"redis-server", "redis-cli"} {
			script := fmt.Sprintf("#!/bin/sh\nLD_LIBRARY_PATH=%q exec %q \"$@\"\n", libraries, filepath.Join(root, "usr/bin", name))
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o700))
		}
		return err
	})
}

// debian unpacks a package into the cache, and returns its root and its library path. Without apt-get, the error is missing.
func (c Cache) debian(ctx context.Context, name string, missing error) (root, libraries string, err error) {
	dir, err := cacheDir("debian-" + name)
	if err != nil {
		return "", "", err
	}
	root = filepath.Join(dir, "root")
	err = c.install(ctx, dir, func() error {
		if _, err := exec.LookPath("apt-get"); err != nil {
			return missing
		}
		c.say("Unpacking the system's package %s into %s, once.", name, dir)
		if err := unpackDebian(ctx, name, filepath.Join(dir, "apt"), root); err != nil {
			return fmt.Errorf("unpack the package %s: %w", name, err)
		}
		return nil
	})
	usr, _ := filepath.Glob(filepath.Join(root, "usr/lib/*-linux-*"))
	lib, _ := filepath.Glob(filepath.Join(root, "lib/*-linux-*"))
	return root, strings.Join(append(usr, lib...), ":"), err
}

// unpackDebian unpacks a package, and those that it needs and the system lacks, below root.
func unpackDebian(ctx context.Context, name, scratch, root string) error {
	defer func() { _ = os.RemoveAll(scratch) }()
	for _, dir := range []string{"lists/partial", "archives/partial"} {
		if err := os.MkdirAll(filepath.Join(scratch, dir), 0o750); err != nil {
			return err
		}
	}
	for _, step := range [][]string{{"update"}, {"install", "--download-only", "--reinstall", "--no-install-recommends", "--yes", name}} {
		private := []string{"-qq", "-o", "Debug::NoLocking=1", "-o", "Dir::State::Lists=" + filepath.Join(scratch, "lists"), "-o", "Dir::Cache=" + scratch}
		if err := Run(ctx, "apt-get", append(private, step...)...); err != nil {
			return err
		}
	}
	packages, err := filepath.Glob(filepath.Join(scratch, "archives", "*.deb"))
	for _, file := range packages {
		err = errors.Join(err, Run(ctx, "dpkg-deb", "--extract", file, root))
	}
	return err
}
