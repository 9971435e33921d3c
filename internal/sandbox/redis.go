package sandbox

import (
	"context"
	"strconv"

	"github.com/kedge-cd/kedge/internal/sandbox/port"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

// Redis is a real redis-server that stores nothing on disk. After Kill and Start it is empty, at the same address.
type Redis struct {
	*Process
	// Address is HOST:PORT.
	Address string

	port *port.Reservation
}

// StartRedis starts Redis, with its log in dir. It returns tools.ErrNoRedis if it cannot get the program.
func StartRedis(ctx context.Context, dir string) (*Redis, error) {
	path, err := tools.Cache{}.Redis(ctx)
	if err != nil {
		return nil, err
	}
	reserved, err := port.Reserve()
	if err != nil {
		return nil, err
	}
	r := &Redis{Address: reserved.Address(), port: reserved, Process: &Process{
		Name: "redis", path: path, dir: dir, ready: accepting(reserved.Address()),
		Args: []string{"--bind", "127.0.0.1", "--port", strconv.Itoa(reserved.Number), "--save", "", "--appendonly", "no"},
	}}
	if err := r.Start(ctx); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close ends Redis for good.
func (r *Redis) Close() {
	r.Kill()
	r.port.Release()
}
