package repoconn

import (
	"context"
	"fmt"
	"maps"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/rpc/repov1"
)

// replica answers with its own address.
type replica struct {
	repov1.UnimplementedRepoServiceServer
	address  string
	server   *grpc.Server
	refusals *atomic.Int64
}

func (r *replica) Resolve(ctx context.Context, request *repov1.ResolveRequest) (*repov1.ResolveResponse, error) {
	for _, target := range request.GetTargets() {
		switch target.GetRevision() {
		case "refuse":
			r.refusals.Add(1)
			return nil, status.Error(codes.Unavailable, "the Git host is down")
		case "crash " + r.address:
			go r.server.Stop()
			<-ctx.Done()
		}
	}
	return &repov1.ResolveResponse{Resolutions: []*repov1.Resolution{{Revision: r.address}}}, nil
}

func (r *replica) Render(context.Context, *repov1.RenderRequest) (*repov1.RenderResponse, error) {
	return &repov1.RenderResponse{Sources: []*repov1.Rendered{{Type: r.address}}}, nil
}

func TestARepositorysCallsGoToOneReplica(t *testing.T) {
	var addresses []string
	var refusals atomic.Int64
	for range 3 {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		r := &replica{address: listener.Addr().String(), server: grpc.NewServer(), refusals: &refusals}
		repov1.RegisterRepoServiceServer(r.server, r)
		go func() { _ = r.server.Serve(listener) }()
		t.Cleanup(r.server.Stop)
		addresses = append(addresses, r.address)
	}
	repository := func(i int) *repov1.Repository {
		return &repov1.Repository{Url: fmt.Sprintf("https://git.example.test/%d.git", i)}
	}
	resolve := func(client repov1.RepoServiceClient, i int, revision string) (string, error) {
		response, err := client.Resolve(t.Context(), &repov1.ResolveRequest{Repository: repository(i), Targets: []*repov1.Target{{Revision: revision}}})
		if err != nil {
			return "", err
		}
		return response.GetResolutions()[0].GetRevision(), nil
	}
	routes := func(client repov1.RepoServiceClient) (byRepository map[int]string, replicas int) {
		byRepository, used := map[int]string{}, map[string]bool{}
		for i := range 100 {
			address, err := resolve(client, i, "main")
			if err != nil {
				t.Fatal(err)
			}
			byRepository[i], used[address] = address, true
		}
		return byRepository, len(used)
	}
	connect := func(list ...string) repov1.RepoServiceClient {
		conn, err := Dial(strings.Join(list, ", "), nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		client := repov1.NewRepoServiceClient(conn)
		// Until all are connected, calls go to those that are.
		for tries, replicas := 0, 0; replicas < len(list); tries++ {
			if _, replicas = routes(client); tries == 1000 {
				t.Fatalf("the calls went to %d replicas", replicas)
			}
		}
		return client
	}
	client, other := connect(addresses...), connect(addresses[2], addresses[0], addresses[1])
	before, _ := routes(client)
	if theirs, _ := routes(other); !maps.Equal(before, theirs) {
		t.Errorf("two clients went to\n%v and\n%v", before, theirs)
	}
	for i, want := range before {
		bySSH := &repov1.Repository{Url: fmt.Sprintf("git@git.example.test:%d", i)}
		if response, err := client.Render(t.Context(), &repov1.RenderRequest{Sources: []*repov1.Source{{Repository: bySSH}}}); err != nil || response.GetSources()[0].GetType() != want {
			t.Fatalf("a render gave %v, %v, and the lookup went to %s", response, err, want)
		}
	}

	if _, err := resolve(client, 0, "refuse"); status.Convert(err).Message() != "the Git host is down" || refusals.Load() != 1 {
		t.Errorf("a replica's own refusal gave %v, after %d calls", err, refusals.Load())
	}
	lost := before[0]
	if address, err := resolve(client, 0, "crash "+lost); err != nil || address == lost {
		t.Fatalf("a call that lost its replica gave %s, %v", address, err)
	}
	after, _ := routes(client)
	for i := range before {
		if before[i] != lost && after[i] != before[i] {
			t.Errorf("repository %d left a replica that is still there", i)
		}
	}
}

func TestAnAddressNeedsAPort(t *testing.T) {
	for _, list := range []string{"", "repo-server", "a:1,", "http://a:1"} {
		if _, err := Dial(list, nil); err == nil || !strings.Contains(err.Error(), "HOST:PORT") {
			t.Errorf("%q gave %v", list, err)
		}
	}
}
