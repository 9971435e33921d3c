// Package git reads Git repositories with no checkout and no git program: a commit is a source.Tree.
package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/singleflight"
	"google.golang.org/protobuf/proto"
	"k8s.io/utils/lru"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/source/git/remote"
	"github.com/kedge-cd/kedge/internal/source/git/store"
	"github.com/kedge-cd/kedge/internal/tracing"
)

// The limits that a zero Config gets.
const (
	DefaultCacheSize    = 10 << 30
	DefaultMaxFileSize  = 100 << 20
	DefaultMaxFetchSize = 1 << 30
)

const (
	maxRepositories = 4096
	// fetchesAtOnce is for each repository, so that one that hangs holds up no other.
	fetchesAtOnce = 4
	memoSize      = 64 << 20
)

// Config sets up a Client. Sizes are in bytes.
type Config struct {
	// Dir holds the disk cache. Several processes may be given the same one.
	Dir          string
	CacheSize    int64
	MaxFileSize  int64
	MaxFetchSize int64
	// NoSubmodules shows each submodule as an empty folder.
	NoSubmodules bool
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Client is safe for concurrent use. Requests that need the same work share it.
type Client struct {
	limits       store.Limits
	noSubmodules bool
	cache        *store.Cache
	meter        *meter
	// memo holds what is worked out from objects: listings, changes and verdicts.
	memo     *memo
	flights  singleflight.Group
	failures *lru.Cache

	// Shared work runs under ctx, so that it outlives the request that began it.
	ctx  context.Context
	stop context.CancelFunc

	mu           sync.Mutex
	repositories *lru.Cache
}

// New opens the disk cache.
func New(config Config) (*Client, error) {
	c := &Client{
		limits:       store.Limits{File: cmp.Or(config.MaxFileSize, DefaultMaxFileSize), Fetch: cmp.Or(config.MaxFetchSize, DefaultMaxFetchSize)},
		noSubmodules: config.NoSubmodules,
		memo:         newMemo(memoSize),
		failures:     lru.New(maxRepositories),
		repositories: lru.New(maxRepositories),
	}
	var err error
	if c.cache, err = store.OpenCache(config.Dir, cmp.Or(config.CacheSize, DefaultCacheSize), c.limits); err != nil {
		return nil, fmt.Errorf("open the Git cache: %w", err)
	}
	c.meter = newMeter(config.Metrics, c.cache)
	c.ctx, c.stop = context.WithCancel(context.Background())
	return c, nil
}

// Close ends lookups and fetches. Trees cannot be read afterwards.
func (c *Client) Close() error {
	c.stop()
	return c.cache.Close()
}

// repository is one address with one set of credentials.
type repository struct {
	*Client
	spec   *repov1.Repository
	remote *remote.Remote
	// name is that of its store.
	name    string
	lookups lookups
	slots   chan struct{}
	// answers counts the lookups that succeeded.
	answers atomic.Int64
}

func (c *Client) repository(spec *repov1.Repository) (*repository, error) {
	if spec.GetError() != "" {
		return nil, source.Invalidf("%s", spec.GetError())
	}
	key := digest(spec)
	if known, ok := c.repositories.Get(key); ok {
		return known.(*repository), nil
	}
	// Keys are parsed outside the lock: settings that are wrong are parsed again at each request.
	link, err := remote.New(spec)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, ok := c.repositories.Get(key); ok {
		return known.(*repository), nil
	}
	r := &repository{Client: c, spec: proto.CloneOf(spec), remote: link, name: storeName(spec), slots: make(chan struct{}, fetchesAtOnce)}
	c.repositories.Add(key, r)
	return r, nil
}

// storeName differs for any two credentials, so what one has fetched is never served to another. It is
// the same for the spellings of one address, and when only the trust in the host changes.
func storeName(spec *repov1.Repository) string {
	access := proto.CloneOf(spec)
	access.Url = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(spec.GetUrl()), "/"), ".git")
	access.Name, access.Type, access.CaData, access.SshKnownHosts = "", "", "", ""
	access.Depth, access.EnableLfs, access.PassCredentials = 0, false, false
	return digest(access)
}

func digest(message proto.Message) string {
	// Only text that is not UTF-8 fails, and then the rest is still written.
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}

// about names the repository in an error.
func about(spec *repov1.Repository, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("repository %s: %w", source.RedactURL(spec.GetUrl()), err)
}

// share runs work once for all who ask for key at the same time. Each may give up without harm to the others.
func share[T any](ctx context.Context, c *Client, key string, work func(context.Context) (T, error)) (T, error) {
	var value T
	done := c.flights.DoChan(key, func() (any, error) { return work(tracing.ParentOf(ctx).In(c.ctx)) })
	select {
	case <-ctx.Done():
		return value, ctx.Err()
	case result := <-done:
		return result.Val.(T), result.Err
	}
}

// bounded runs work under a time limit, and names the limit if it is reached.
func bounded(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := work(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("the host did not finish its answer within the limit of %s", limit)
	}
	return err
}
