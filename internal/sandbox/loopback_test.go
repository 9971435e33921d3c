package sandbox

import (
	"net"
	"testing"
)

func TestOnlyLoopbackIsIsolated(t *testing.T) {
	loopback := net.Interface{Name: "lo", Flags: net.FlagLoopback | net.FlagUp}
	for _, c := range []struct {
		beside   net.Interface
		isolated bool
	}{
		{net.Interface{Name: "tunl0"}, true},
		{net.Interface{Name: "wg0", Flags: net.FlagUp}, false},
		{net.Interface{Name: "eth0", HardwareAddr: net.HardwareAddr{2, 0, 0, 0, 0, 1}}, false},
	} {
		if err := refuseOutside([]net.Interface{loopback, c.beside}); (err == nil) != c.isolated {
			t.Errorf("with %s: %v, want isolated=%t", c.beside.Name, err, c.isolated)
		}
	}
}
