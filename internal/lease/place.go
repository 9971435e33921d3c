package lease

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/rest"
)

// Place is a port on a machine. Two processes cannot have it bound at once, so one that has it knows that whoever
// had it before has ended, and need not wait for that one's Lease to run out.
type Place struct {
	Host string
	// Address is IP:PORT.
	Address string
}

// PlaceOf finds the place of a port that this process has bound. A wildcard host becomes the address from which
// Kubernetes is reached. In a Pod, that is the Pod's.
func PlaceOf(ctx context.Context, kubernetes *rest.Config, listening string) (Place, error) {
	name, err := os.Hostname()
	if err != nil {
		return Place{}, fmt.Errorf("find this host's name: %w", err)
	}
	host, port, err := net.SplitHostPort(listening)
	if err != nil || (host != "" && !net.ParseIP(host).IsUnspecified()) {
		return Place{Host: name, Address: listening}, err
	}
	server, _, err := rest.DefaultServerUrlFor(kubernetes)
	if err != nil {
		return Place{}, err
	}
	// Connecting a UDP socket picks a route, and sends nothing.
	conn, err := new(net.Dialer).DialContext(ctx, "udp", net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "443")))
	if err != nil {
		return Place{}, fmt.Errorf("find this host's address: %w", err)
	}
	defer conn.Close()
	host, _, err = net.SplitHostPort(conn.LocalAddr().String())
	return Place{Host: name, Address: net.JoinHostPort(host, port)}, err
}

// String is empty for a place that is not known.
func (p Place) String() string {
	if p.Address == "" {
		return ""
	}
	return p.Host + "/" + p.Address
}

// outlives is true only on proof that the process at another place has ended: that place is on this machine, and
// its port is now this process's, or nobody's.
func (p Place) outlives(ctx context.Context, other string) bool {
	address, sameHost := strings.CutPrefix(other, p.Host+"/")
	ip, _, _ := net.SplitHostPort(address)
	if own, _, err := net.SplitHostPort(p.Address); err != nil || !sameHost || ip != own {
		return false
	}
	if address == p.Address {
		return true
	}
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address)
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}
