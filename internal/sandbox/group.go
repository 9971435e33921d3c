package sandbox

import (
	"errors"
	"net"
	"slices"

	"github.com/kedge-cd/kedge/internal/sandbox/port"
)

// group is processes that end together, and their ports.
type group struct {
	processes []*Process
	ports     []*port.Reservation
}

func (g *group) add(p *Process) *Process {
	g.processes = append(g.processes, p)
	return p
}

// reserve returns addresses that are the group's until Close.
func (g *group) reserve(count int) (addresses []string, _ error) {
	for range count {
		reserved, err := port.Reserve()
		if err != nil {
			return nil, err
		}
		g.ports, addresses = append(g.ports, reserved), append(addresses, reserved.Address())
	}
	return addresses, nil
}

// Crashed returns an error if one of the processes has stopped by itself.
func (g *group) Crashed() error {
	var errs []error
	for _, p := range g.processes {
		errs = append(errs, p.Crashed())
	}
	return errors.Join(errs...)
}

// Close ends the processes for good. Their folder is the caller's to remove.
func (g *group) Close() {
	for _, p := range slices.Backward(g.processes) {
		p.Kill()
	}
	for _, reserved := range g.ports {
		reserved.Release()
	}
}

func portOf(address string) string {
	_, number, _ := net.SplitHostPort(address)
	return number
}
