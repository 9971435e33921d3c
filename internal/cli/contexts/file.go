package contexts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/render/manifest"
)

const (
	// version is the format that this program writes, and the newest that it reads.
	version  = 1
	maxBytes = 8 << 20
)

// File is the path of a Config. It is empty for a user who has no home.
type File string

// Default is kedge/config in $XDG_CONFIG_HOME, or in ~/.config.
func Default() File {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		dir = filepath.Join(home, ".config")
	}
	return File(filepath.Join(dir, "kedge", "config"))
}

// Load gives an empty Config if there is no file.
func (f File) Load() (*Config, error) {
	file, err := os.Open(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return &Config{}, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, err
	}
	config, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("the configuration %s cannot be used, and is left as it is: %w; mend it, move it away, or name another with --config", f, err)
	}
	return config, nil
}

// parse is strict, since writing the file again would lose whatever it did not understand.
func parse(data []byte) (*Config, error) {
	if len(data) > maxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	}
	var config *Config
	for document, err := range manifest.Documents(manifest.Text(data)) {
		if err != nil {
			return nil, err
		}
		if config != nil {
			return nil, fmt.Errorf("a second document begins at line %d", document.Line)
		}
		var head struct{ Version float64 }
		if json.Unmarshal(document.JSON, &head) == nil && head.Version > version {
			return nil, fmt.Errorf("it has version %v, and this kedge reads up to %d", head.Version, version)
		}
		config = &Config{}
		if err := yaml.UnmarshalStrict(document.Text, config); err != nil {
			for errors.Unwrap(err) != nil {
				err = errors.Unwrap(err)
			}
			return nil, err
		}
	}
	if config == nil {
		config = &Config{}
	}
	return config, nil
}

// Update changes the file under a lock, so that commands which run at once lose nothing of each other's.
func (f File) Update(ctx context.Context, change func(*Config) error) error {
	if f == "" {
		return errors.New("there is no home folder for the configuration: name a file with --config")
	}
	path := string(f)
	// Renaming onto a link would cut it.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("the configuration %s is not a regular file, so nothing can be kept in it", f)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("lock the configuration: %w", err)
	}
	defer lock.Close()
	config, err := f.Load()
	if err != nil {
		return err
	}
	if err := change(config); err != nil {
		return err
	}
	config.Version = version
	data, err := yaml.Marshal(config)
	if err != nil {
		return err
	}
	return replace(path, data)
}

// replace leaves the old file or the new one, whenever the program ends. A temporary file has the mode 0600.
func replace(path string, data []byte) error {
	next, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	_, err = next.Write(data)
	if err := errors.Join(err, next.Sync(), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}
