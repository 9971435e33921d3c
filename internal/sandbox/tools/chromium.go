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

// ErrNoChromium means that no such browser is installed, and that there is no way to install one without root.
var ErrNoChromium = errors.New("neither chromium nor google-chrome is on PATH, and there is no apt-get to unpack one: " +
	"install it (dnf install chromium)")

// Chromium returns the path of a browser: the system's own, or a script that starts Debian's from the cache.
func (c Cache) Chromium(ctx context.Context) (string, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	root, libraries, err := c.debian(ctx, "chromium", ErrNoChromium)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "start")
	path, fonts := filepath.Join(dir, "chromium"), filepath.Join(dir, "fonts.conf")
	// Chromium ends at once if it finds no font, and the system may have none.
	const config = `<fontconfig><dir>/usr/share/fonts</dir><dir prefix="relative">../usr/share/fonts</dir><cachedir prefix="xdg">fontconfig</cachedir></fontconfig>`
	// libpulse looks for this folder by its absolute path.
	private, _ := filepath.Glob(filepath.Join(root, "usr/lib/*/pulseaudio"))
	script := fmt.Sprintf("#!/bin/sh\nFONTCONFIG_FILE=%q LD_LIBRARY_PATH=%q exec %q \"$@\"\n",
		fonts, strings.Join(append(private, libraries), ":"), filepath.Join(root, "usr/lib/chromium/chromium"))
	return path, c.install(ctx, dir, func() error {
		return errors.Join(os.Mkdir(dir, 0o750), os.WriteFile(fonts, []byte(config), 0o600), os.WriteFile(path, []byte(script), 0o700))
	})
}
