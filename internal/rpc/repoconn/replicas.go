package repoconn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/balancer"
	"google.golang.org/grpc/balancer/base"
	"google.golang.org/grpc/resolver"

	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
)

const (
	// byRepository names the resolver's scheme and the balancer.
	byRepository = "kedge-repositories"
	// gRPC's own resolver looks again only after a failure, and then after 30 s: it would miss a replica that is
	// added, and be slow to find one that is replaced.
	resolveEvery, resolveGap = 10 * time.Second, time.Second
)

func init() {
	balancer.Register(base.NewBalancerBuilder(byRepository, pickerBuilder{}, base.Config{}))
}

// names resolves a list of HOST:PORT. Each address of each host is a replica, as with a headless Service.
type names []string

func parseNames(list string) (names, error) {
	var all names
	for name := range strings.SplitSeq(list, ",") {
		// gRPC's own spelling of a name, which this flag has always taken.
		name = strings.TrimPrefix(strings.TrimSpace(name), "dns:///")
		if _, port, err := net.SplitHostPort(name); err != nil || port == "" {
			return nil, fmt.Errorf("%q is not HOST:PORT", name)
		}
		all = append(all, name)
	}
	return all, nil
}

func (names) Scheme() string { return byRepository }

func (n names) Build(_ resolver.Target, conn resolver.ClientConn, _ resolver.BuildOptions) (resolver.Resolver, error) {
	ctx, stop := context.WithCancel(context.Background())
	r := &resolution{stop: stop, asked: make(chan struct{}, 1)}
	go func() {
		for ctx.Err() == nil {
			gap := time.After(resolveGap)
			// After a fault of DNS, the addresses that are known stay in use.
			if addresses, err := n.lookUp(ctx); len(addresses) > 0 {
				_ = conn.UpdateState(resolver.State{Addresses: addresses})
			} else {
				conn.ReportError(err)
				r.ResolveNow(resolver.ResolveNowOptions{})
			}
			select {
			case <-ctx.Done():
			case <-r.asked:
				<-gap
			case <-time.After(resolveEvery):
			}
		}
	}()
	return r, nil
}

func (n names) lookUp(ctx context.Context) (addresses []resolver.Address, faults error) {
	ctx, cancel := context.WithTimeout(ctx, resolveEvery)
	defer cancel()
	for _, name := range n {
		host, port, _ := net.SplitHostPort(name)
		ips, err := net.DefaultResolver.LookupHost(ctx, cmp.Or(host, "localhost"))
		faults = errors.Join(faults, err)
		for _, ip := range ips {
			addresses = append(addresses, resolver.Address{Addr: net.JoinHostPort(ip, port)})
		}
	}
	return addresses, faults
}

type resolution struct {
	stop  context.CancelFunc
	asked chan struct{}
}

func (r *resolution) Close() { r.stop() }

func (r *resolution) ResolveNow(resolver.ResolveNowOptions) {
	select {
	case r.asked <- struct{}{}:
	default:
	}
}

// route goes with a call's context.
type route struct {
	repository string
	// answered is true once a replica has sent anything.
	answered atomic.Bool
}

type routeKey struct{}

// repositoryOf is equal for all spellings of a repository's address. A render goes by its first source.
func repositoryOf(request any) string {
	var repository *repov1.Repository
	switch request := request.(type) {
	case interface{ GetRepository() *repov1.Repository }:
		repository = request.GetRepository()
	case interface{ GetSource() *repov1.Source }:
		repository = request.GetSource().GetRepository()
	case interface{ GetRequest() *repov1.RenderRequest }:
		return repositoryOf(request.GetRequest())
	case *repov1.RenderRequest:
		if sources := request.GetSources(); len(sources) > 0 {
			repository = sources[0].GetRepository()
		}
	}
	return push.Key(repository.GetUrl())
}

type pickerBuilder struct{}

func (pickerBuilder) Build(info base.PickerBuildInfo) balancer.Picker { return picker(info.ReadySCs) }

// picker ranks the replicas that are connected by a hash with the repository. Every client so picks the same one,
// and a replica that comes or goes moves only its own repositories.
type picker map[balancer.SubConn]base.SubConnInfo

func (p picker) Pick(info balancer.PickInfo) (balancer.PickResult, error) {
	r, routed := info.Ctx.Value(routeKey{}).(*route)
	if !routed {
		r = &route{}
	}
	result := balancer.PickResult{Done: func(done balancer.DoneInfo) { r.answered.Store(done.BytesReceived) }}
	var best uint64
	for conn, replica := range p {
		sum := sha256.Sum256([]byte(replica.Address.Addr + " " + r.repository))
		if rank := binary.BigEndian.Uint64(sum[:]); rank >= best {
			best, result.SubConn = rank, conn
		}
	}
	if result.SubConn == nil {
		return result, balancer.ErrNoSubConnAvailable
	}
	return result, nil
}
