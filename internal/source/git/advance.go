package git

import (
	"context"
	"io"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source/git/remote"
	"github.com/kedge-cd/kedge/internal/source/git/store"
)

// For a shallow fetch, Git walks every folder of the commits that the client has. Asked for the commits since a
// branch's last tip, it walks only the folders that they change.

// A branch may have been moved to another history, which these keep from being fetched.
const (
	advanceBytes   = 1 << 20
	advanceTimeout = 5 * time.Second
)

type (
	// tipKey remembers the commit that a target last resolved to, and formerKey the one before a commit.
	tipKey    struct{ store, target string }
	formerKey struct {
		store  string
		commit plumbing.Hash
	}
)

// noteTip leaves out ranges, since releases lie far apart.
func (r *repository) noteTip(target *repov1.Target, revision string) {
	if !plumbing.IsHash(revision) || plumbing.IsHash(target.GetRevision()) || versionRange(target) != nil {
		return
	}
	key, tip := tipKey{r.name, exactName(target)}, plumbing.NewHash(revision)
	last, known := recall[plumbing.Hash](r.memo, key)
	if last == tip {
		return
	}
	if r.memo.remember(key, tip, len(key.target)); known {
		r.memo.remember(formerKey{r.name, tip}, last, 0)
	}
}

// advance reports whether it has stored a commit's files by way of the former tip. It only saves work, so why it
// fails does not matter: the shallow fetch that follows reports what is wrong.
func (r *repository) advance(ctx context.Context, into *store.Store, id plumbing.Hash) bool {
	former, known := recall[plumbing.Hash](r.memo, formerKey{r.name, id})
	if !known || !into.Has(store.Snapshot, former) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, advanceTimeout)
	defer cancel()
	request := remote.Request{Wants: []plumbing.Hash{id}, Haves: append([]plumbing.Hash{former}, into.Recent(store.Snapshot)...)}
	return r.meter.Measure(ctx, r.spec.GetUrl(), kindFetch, func() error {
		return r.remote.Fetch(ctx, request, func(pack io.Reader) error {
			return r.cache.Unpack(into, io.LimitReader(pack, advanceBytes), false, func(p *store.Pack) error {
				// The host leaves out the files of older commits too, and those must not pass for large ones.
				if !p.Whole() {
					return store.ErrMissing
				}
				return p.KeepSnapshot(id)
			})
		})
	}) == nil
}
