package sandbox

import (
	"fmt"
	"net"
)

// onlyLoopback fails if anything outside this network namespace could reach a port on all addresses, now or once a
// link comes up. The kernel's own tunnel devices, which every namespace has, are down and have no hardware address.
func onlyLoopback() error {
	links, err := net.Interfaces()
	if err != nil {
		return fmt.Errorf("list the network interfaces: %w", err)
	}
	return refuseOutside(links)
}

func refuseOutside(links []net.Interface) error {
	for _, link := range links {
		if link.Flags&net.FlagLoopback == 0 && (link.Flags&net.FlagUp != 0 || len(link.HardwareAddr) > 0) {
			return fmt.Errorf("this network namespace has the interface %s beside loopback", link.Name)
		}
	}
	return nil
}
