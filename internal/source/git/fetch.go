package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/source/git/remote"
	"github.com/kedge-cd/kedge/internal/source/git/store"
)

const (
	fetchTimeout = 15 * time.Minute
	// refusalMemory is how long a download that broke a limit is not tried again.
	refusalMemory = 10 * time.Minute
	// nearTips is how far behind its branches a commit is first looked for, on a host that serves only those.
	nearTips = 64
)

// failure spares the host, and the Applications next in line, a repeat of a download that just failed.
type failure struct {
	err   error
	until time.Time
	// answers is the repository's count at the time. A lookup that succeeds later shows that the host is back.
	answers int64
}

// fill returns the repository's store once done holds for it, calling download if it does not. Requests
// for the same thing share one download, and those that need none wait for nothing.
func (r *repository) fill(ctx context.Context, what string, done func(*store.Store) bool, download func(context.Context, *store.Store) error) (*store.Store, error) {
	if objects, err := r.cache.Store(r.name); err != nil || done(objects) {
		return objects, err
	}
	// The key has all the settings, so that mending one of them takes effect at once.
	failureKey := struct {
		*repository
		string
	}{r, what}
	if known, ok := r.failures.Get(failureKey); ok {
		f := known.(failure)
		if time.Now().Before(f.until) && (isInvalid(f.err) || f.answers == r.answers.Load()) {
			return nil, f.err
		}
	}
	return share(ctx, r.Client, r.name+what, func(ctx context.Context) (objects *store.Store, err error) {
		r.slots <- struct{}{}
		defer func() { <-r.slots }()
		start := time.Now()
		err = bounded(ctx, fetchTimeout, func(ctx context.Context) error {
			objects, err = r.download(ctx, done, download)
			return err
		})
		if err != nil {
			// The wait is as long as the failure took, so a quick one is simply tried again.
			wait := time.Since(start).Truncate(time.Second)
			if isInvalid(err) {
				wait = refusalMemory
			}
			r.failures.Add(failureKey, failure{err: err, until: time.Now().Add(wait), answers: r.answers.Load()})
		}
		return objects, err
	})
}

func isInvalid(err error) bool {
	_, ok := errors.AsType[*source.InvalidError](err)
	return ok
}

// download starts over once, with an empty store, if the store proves damaged or has outgrown the cache.
func (r *repository) download(ctx context.Context, done func(*store.Store) bool, download func(context.Context, *store.Store) error) (*store.Store, error) {
	for last := false; ; last = true {
		objects, err := r.cache.Store(r.name)
		if err != nil || done(objects) {
			return objects, err
		}
		if !last && r.cache.Outgrown(objects) {
			r.cache.Drop(objects)
			continue
		}
		if err = download(ctx, objects); last || !errors.Is(err, store.ErrDamaged) {
			return objects, err
		}
		r.discard(objects)
	}
}

func (r *repository) discard(damaged *store.Store) {
	if r.cache.Drop(damaged) {
		slog.Warn("the Git cache is damaged, and will be fetched again", "repository", source.RedactURL(r.spec.GetUrl()))
	}
}

// snapshot returns a store that has the files of a commit, or of the commit that a tag points to.
// History is not fetched: the first fetch costs the commit's size, and later ones what has changed.
func (r *repository) snapshot(ctx context.Context, id plumbing.Hash) (*store.Store, error) {
	done := func(objects *store.Store) bool { _, err := objects.Root(id); return err == nil }
	return r.fill(ctx, "snapshot "+id.String(), done, func(ctx context.Context, objects *store.Store) error {
		if r.advance(ctx, objects, id) {
			return nil
		}
		request := remote.Request{Wants: []plumbing.Hash{id}, Depth: 1, Haves: objects.Recent(store.Snapshot)}
		keep := func(pack *store.Pack) error { return pack.KeepSnapshot(id) }
		err := r.fetch(ctx, objects, request, keep)
		if errors.Is(err, store.ErrMissing) && len(request.Haves) > 0 {
			// The host took it that the ancestors of those commits are here too.
			request.Haves = nil
			err = r.fetch(ctx, objects, request, keep)
		}
		if refused, ok := errors.AsType[*remote.RefusedError](err); ok {
			if refused.Absent {
				return absent(id.String())
			}
			err = r.search(ctx, objects, id)
		}
		if errors.Is(err, store.ErrMissing) {
			return fmt.Errorf("the host sent commit %s without all its files", id)
		}
		if err == nil {
			_, err = objects.Root(id)
		}
		return err
	})
}

func absent(revision string) error {
	return fmt.Errorf("revision %q not found: the host has no such commit", revision)
}

// search fetches branches and tags until a commit turns up, for a host that will not serve it by its id.
func (r *repository) search(ctx context.Context, objects *store.Store, id plumbing.Hash) error {
	tips, err := r.tips(ctx)
	if err != nil {
		return err
	}
	for _, depth := range []int{nearTips, 0} {
		found := false
		err := r.fetch(ctx, objects, remote.Request{Wants: tips, Depth: depth}, func(pack *store.Pack) error {
			if found = pack.Has(id); found {
				return pack.KeepSnapshot(id)
			}
			return nil
		})
		if err != nil || found {
			return err
		}
	}
	return absent(id.String())
}

// tips lists what branches and tags point to, with HEAD last.
func (r *repository) tips(ctx context.Context) ([]plumbing.Hash, error) {
	refs, err := r.refs(ctx, []string{head, branches, tags})
	if err != nil {
		return nil, err
	}
	var tips []plumbing.Hash
	seen := map[plumbing.Hash]bool{}
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		if id := refs[name].Object; !seen[id] && (name == head || strings.HasPrefix(name, branches) || strings.HasPrefix(name, tags)) {
			seen[id], tips = true, append(tips, id)
		}
	}
	slices.Reverse(tips)
	return tips, nil
}

// history returns a store that has a commit and its ancestors, as far as the host has them, without files.
func (r *repository) history(ctx context.Context, id plumbing.Hash) (*store.Store, error) {
	done := func(objects *store.Store) bool { return objects.Has(store.History, id) }
	return r.fill(ctx, "history "+id.String(), done, func(ctx context.Context, objects *store.Store) error {
		err := r.fetchHistory(ctx, objects, []plumbing.Hash{id})
		if _, refused := errors.AsType[*remote.RefusedError](err); refused {
			return r.fetchAllHistory(ctx, objects)
		}
		return err
	})
}

func (r *repository) fetchAllHistory(ctx context.Context, objects *store.Store) error {
	tips, err := r.tips(ctx)
	if err != nil {
		return err
	}
	return r.fetchHistory(ctx, objects, slices.DeleteFunc(tips, func(tip plumbing.Hash) bool {
		commit, err := objects.Peel(tip)
		return err == nil && objects.Has(store.History, commit)
	}))
}

func (r *repository) fetchHistory(ctx context.Context, objects *store.Store, tips []plumbing.Hash) error {
	request := remote.Request{Wants: tips, Haves: objects.Recent(store.History), CommitsOnly: true}
	return r.fetch(ctx, objects, request, func(pack *store.Pack) error {
		for _, tip := range tips {
			if err := pack.KeepHistory(tip); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *repository) fetch(ctx context.Context, into *store.Store, request remote.Request, keep func(*store.Pack) error) error {
	if len(request.Wants) == 0 {
		return nil
	}
	err := r.meter.Measure(ctx, r.spec.GetUrl(), kindFetch, func() error {
		return r.remote.Fetch(ctx, request, func(pack io.Reader) error { return r.cache.Unpack(into, pack, request.CommitsOnly, keep) })
	})
	if err != nil {
		r.meter.failedFetches.With(r.spec.GetUrl(), request.Wants[0].String()).Inc()
	}
	return err
}

// objectID reads what Resolve gave. An abbreviation is looked for among the ancestors of all branches and tags.
func (r *repository) objectID(ctx context.Context, revision string) (plumbing.Hash, error) {
	if plumbing.IsHash(revision) {
		return plumbing.NewHash(revision), nil
	}
	if !abbreviated.MatchString(revision) {
		return plumbing.ZeroHash, source.Invalidf("%q is not a commit id", revision)
	}
	key := r.name + "expand " + revision
	if id, ok := recall[plumbing.Hash](r.memo, key); ok {
		return id, nil
	}
	done := func(objects *store.Store) bool { return len(objects.Expand(revision)) > 0 }
	objects, err := r.fill(ctx, "expand "+revision, done, r.fetchAllHistory)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	switch found := objects.Expand(revision); len(found) {
	case 0:
		return plumbing.ZeroHash, absent(revision)
	case 1:
		r.memo.remember(key, found[0], 0)
		return found[0], nil
	default:
		return plumbing.ZeroHash, source.Invalidf("revision %q is ambiguous: both %s and %s begin with it", revision, found[0], found[1])
	}
}
