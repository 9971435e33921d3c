package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"regexp"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/source/git/store"
)

const maxPointerSize = 1024

var pointer = regexp.MustCompile(`\Aversion https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n(?:[^\n]*\n)*?oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*\z`)

// smudge returns what a pointer file stands for, and any other content as it is.
func (t *tree) smudge(ctx context.Context, content []byte) ([]byte, error) {
	if len(content) > maxPointerSize {
		return content, nil
	}
	parts := pointer.FindSubmatch(content)
	if parts == nil {
		return content, nil
	}
	oid := string(parts[1])
	size, err := strconv.ParseInt(string(parts[2]), 10, 64)
	if err != nil || size > t.limits.File {
		return nil, t.tooLarge()
	}
	server, err := t.lfsServer(ctx)
	if err != nil {
		return nil, err
	}
	// A store's ids are 20 bytes long, so it knows the file by the first 20 of its SHA-256.
	id := plumbing.NewHash(oid)
	done := func(objects *store.Store) bool { return objects.Has(store.LFS, id) }
	download := func(ctx context.Context, objects *store.Store) error {
		defer t.cache.Trim(objects)
		return t.meter.Measure(ctx, t.spec.GetUrl(), kindLFS, func() error {
			file, err := t.remote.LFS(ctx, server, oid, size)
			if err != nil {
				return err
			}
			if sum := sha256.Sum256(file); hex.EncodeToString(sum[:]) != oid {
				return errors.New("the download does not match the pointer's SHA-256")
			}
			return objects.Put(store.LFS, id, file)
		})
	}
	for last := false; ; last = true {
		objects, err := t.fill(ctx, "lfs "+oid, done, download)
		if err != nil {
			return nil, err
		}
		if content, err = objects.Get(store.LFS, id); err == nil || last {
			return content, err
		}
		t.discard(objects)
	}
}

// lfsServer is the address in .lfsconfig, if any.
func (t *tree) lfsServer(ctx context.Context) (string, error) {
	entries, err := t.listing(ctx, t.root)
	entry, ok := lookUp(entries, ".lfsconfig")
	if !ok || kindOf(entry.Mode) != source.File {
		return "", err
	}
	file, err := t.config(ctx, entry.Name, entry.Hash)
	return file.option("lfs", "url"), err
}
