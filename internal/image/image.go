// Package image assembles Kedge's container image from programs that are already built, with no container engine.
// It has no base: the services run no other program, so it holds no shell, Git or GnuPG.
package image

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	binDir    = "usr/local/bin"
	rootsFile = "etc/ssl/certs/ca-certificates.crt"
	zonesFile = "usr/share/zoneinfo.zip"
)

// Contents say what the image of one architecture holds.
type Contents struct {
	Arch string
	// Programs are the paths of Kedge's binaries and of Dex.
	Programs []string
	// GoRoot is Go's own folder, which has the time zones.
	GoRoot string
	// Compression is a level of gzip.
	Compression int
}

// Assemble returns the image, whose one layer it keeps in dir. The same contents give the same digest.
func Assemble(contents Contents, dir string) (v1.Image, error) {
	file := filepath.Join(dir, "layer-"+contents.Arch+".tar.gz")
	if err := contents.writeLayer(file); err != nil {
		return nil, fmt.Errorf("write the layer for %s: %w", contents.Arch, err)
	}
	layer, err := tarball.LayerFromFile(file, tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: contents.Arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			// Argo CD's user, which existing plugin sidecars run as.
			User: "999:999", WorkingDir: "/", Cmd: []string{"kedge"},
			Env:    []string{"PATH=/" + binDir, "HOME=/tmp", "ZONEINFO=/" + zonesFile},
			Labels: map[string]string{"org.opencontainers.image.title": "Kedge"},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(mutate.ConfigMediaType(mutate.MediaType(base, types.OCIManifestSchema1), types.OCIConfigJSON), layer)
}

// Push uploads the images under one name, with the credentials of Docker's configuration, and returns their index's digest.
func Push(ctx context.Context, to name.Reference, images ...v1.Image) (v1.Hash, error) {
	var index v1.ImageIndex = empty.Index
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return v1.Hash{}, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	if err := remote.WriteIndex(to, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return v1.Hash{}, fmt.Errorf("push %s: %w", to, err)
	}
	return index.Digest()
}

func (c Contents) writeLayer(file string) error {
	zones, err := os.ReadFile(filepath.Join(c.GoRoot, "lib", "time", "zoneinfo.zip"))
	if err != nil {
		return err
	}
	files := map[string][]byte{
		rootsFile: roots(), zonesFile: zones,
		"etc/passwd": []byte("root:x:0:0::/:/sbin/nologin\nkedge:x:999:999::/tmp:/sbin/nologin\n"),
		"etc/group":  []byte("root:x:0:\nkedge:x:999:\n"),
	}
	for _, program := range c.Programs {
		if files[path.Join(binDir, filepath.Base(program))], err = os.ReadFile(program); err != nil {
			return err
		}
	}
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	zipped, err := gzip.NewWriterLevel(out, c.Compression)
	if err == nil {
		err = errors.Join(writeTar(zipped, files), zipped.Close())
	}
	return errors.Join(err, out.Close())
}

func writeTar(to io.Writer, files map[string][]byte) error {
	headers := map[string]tar.Header{"tmp": {Typeflag: tar.TypeDir, Mode: 0o1777}}
	for file, content := range files {
		header := tar.Header{Typeflag: tar.TypeReg, Mode: 0o644, Size: int64(len(content))}
		if path.Dir(file) == binDir {
			header.Mode = 0o755
		}
		headers[file] = header
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			headers[dir] = tar.Header{Typeflag: tar.TypeDir, Mode: 0o755}
		}
	}
	archive := tar.NewWriter(to)
	for _, file := range slices.Sorted(maps.Keys(headers)) {
		header := headers[file]
		header.Name, header.ModTime = file, time.Unix(0, 0)
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := archive.Write(files[file]); err != nil {
			return err
		}
	}
	return archive.Close()
}

// roots returns Mozilla's CAs. One that is trusted only up to a date is left out, since PEM cannot say so.
func roots() []byte {
	var all bytes.Buffer
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			all.Write(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate}))
		}
	}
	return all.Bytes()
}
