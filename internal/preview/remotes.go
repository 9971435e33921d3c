package preview

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/checkout"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/source/fetch"
	"github.com/kedge-cd/kedge/internal/source/git"
	"github.com/kedge-cd/kedge/internal/source/git/remote"
	"github.com/kedge-cd/kedge/internal/source/transport"
)

// remotes fetches what is in no checkout, with the user's credentials. Each question is asked once, so the base
// and the working tree see the same.
type remotes struct {
	offline bool
	answers sync.Map

	mu      sync.Mutex
	closers []func()
}

// once gives the first answer under a key, to all who ask.
func once[T any](answers *sync.Map, key any, ask func() (T, error)) (T, error) {
	answer, _ := answers.LoadOrStore(key, sync.OnceValues(ask))
	return answer.(func() (T, error))()
}

func (r *remotes) reach(string) error {
	if r.offline {
		return gapf("it needs the network, and --offline is set")
	}
	return nil
}

func (r *remotes) onClose(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closers = append(r.closers, f)
}

func (r *remotes) close() {
	for _, f := range r.closers {
		f()
	}
}

func cacheDir(name string) (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a folder for downloads: %w", err)
	}
	dir = filepath.Join(dir, "kedge", "plan", name)
	return dir, os.MkdirAll(dir, 0o700)
}

func (r *remotes) mirror(ctx context.Context, url string) (*checkout.Mirror, error) {
	return once(&r.answers, [2]string{"mirror", url}, func() (*checkout.Mirror, error) {
		dir, err := cacheDir("git")
		if err != nil {
			return nil, err
		}
		mirror, err := checkout.OpenMirror(ctx, dir, url)
		if err == nil {
			r.onClose(mirror.Close)
		}
		return mirror, err
	})
}

func (r *remotes) archives() (*fetch.Fetcher, error) {
	return once(&r.answers, "archives", func() (*fetch.Fetcher, error) {
		dir, err := cacheDir("charts")
		if err != nil {
			return nil, err
		}
		fetcher, err := fetch.New(fetch.Config{Dir: dir})
		if err == nil {
			r.onClose(func() { _ = fetcher.Close() })
		}
		return fetcher, err
	})
}

func (r *remotes) resolve(ctx context.Context, repo *repov1.Repository, target *repov1.Target) (*repov1.Resolution, error) {
	url := repo.GetUrl()
	// A later pass may know the repository's Secret, and so another way to reach it.
	key := [5]string{"resolve", application.Digest(repo), target.GetChart(), target.GetRevision(), target.GetTagPrefix()}
	found, err := once(&r.answers, key, func() (*repov1.Resolution, error) {
		if err := r.reach(url); err != nil {
			return nil, err
		}
		if !fetch.IsGit(repo, target.GetChart()) {
			return r.resolveArchive(ctx, repo, target)
		}
		refs, err := once(&r.answers, [2]string{"refs", url}, func() (remote.Refs, error) {
			mirror, err := r.mirror(ctx, url)
			if err != nil {
				return nil, err
			}
			return mirror.Refs(ctx)
		})
		if err != nil {
			return nil, err
		}
		found := git.ResolveIn(refs, target)
		if found.GetError() != "" {
			found.Error = "repository " + source.RedactURL(url) + ": " + found.GetError()
		}
		return found, nil
	})
	return found, explainRemote(url, err)
}

func (r *remotes) resolveArchive(ctx context.Context, repo *repov1.Repository, target *repov1.Target) (*repov1.Resolution, error) {
	fetcher, err := r.archives()
	if err != nil {
		return nil, err
	}
	if repo, err = r.asUser(ctx, repo); err != nil {
		return nil, err
	}
	found, err := fetcher.Resolve(ctx, repo, []*repov1.Target{target})
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

func (r *remotes) tree(ctx context.Context, repo *repov1.Repository, chart, revision string) (source.Tree, error) {
	url := repo.GetUrl()
	if err := r.reach(url); err != nil {
		return nil, explainRemote(url, err)
	}
	key := [4]string{"tree", application.Digest(repo), chart, revision}
	// A host that failed is not asked again for each Application.
	if failure, failed := r.answers.Load(key); failed {
		return nil, failure.(error)
	}
	files, err := r.fetch(ctx, repo, chart, revision)
	if err = explainRemote(url, err); err != nil && ctx.Err() == nil {
		r.answers.Store(key, err)
	}
	return files, err
}

func (r *remotes) fetch(ctx context.Context, repo *repov1.Repository, chart, revision string) (source.Tree, error) {
	if !fetch.IsGit(repo, chart) {
		fetcher, err := r.archives()
		if err != nil {
			return nil, err
		}
		if repo, err = r.asUser(ctx, repo); err != nil {
			return nil, err
		}
		return fetcher.Tree(ctx, repo, chart, revision)
	}
	mirror, err := r.mirror(ctx, repo.GetUrl())
	if err != nil {
		return nil, err
	}
	id, err := mirror.Fetch(ctx, revision)
	if err != nil {
		return nil, err
	}
	return mirror.Tree(ctx, id, ".")
}

// explainRemote makes a gap of a host that cannot be reached, or refuses this user: the services may fare better.
func explainRemote(url string, err error) error {
	if err == nil {
		return nil
	}
	shown := source.RedactURL(url)
	text := strings.ReplaceAll(err.Error(), url, shown)
	if !strings.Contains(text, shown) {
		text = "repository " + shown + ": " + text
	}
	if _, invalid := errors.AsType[*source.InvalidError](err); invalid && !outOfReach(err) {
		return source.Invalidf("%s", text)
	}
	return gapf("%s", text)
}

// outOfReach is false of a host that says that it has no such thing.
func outOfReach(err error) bool {
	if status, ok := errors.AsType[*transport.StatusError](err); ok {
		return status.Code != http.StatusNotFound
	}
	_, isNetwork := errors.AsType[*net.OpError](err)
	return isNetwork || errors.Is(err, context.DeadlineExceeded)
}
