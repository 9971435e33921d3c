package sandbox

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Link forwards TCP connections on loopback, as a network that can be cut or made slow.
type Link struct {
	// Address is HOST:PORT.
	Address string

	target   string
	listener net.Listener
	delay    atomic.Int64

	mu sync.Mutex
	// up ends with a cut, and takes its connections with it.
	up  context.Context
	cut context.CancelFunc
}

// StartLink forwards to HOST:PORT until Close.
func StartLink(ctx context.Context, target string) (*Link, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &Link{Address: listener.Addr().String(), target: target, listener: listener}
	l.Mend()
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.forward(client)
		}
	}()
	return l, nil
}

// Cut drops the open connections, and each new one until Mend.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut()
}

// Delay holds back whatever is read, in both directions, until Mend.
func (l *Link) Delay(by time.Duration) { l.delay.Store(int64(by)) }

// Mend ends a cut or a delay.
func (l *Link) Mend() {
	l.Delay(0)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.up == nil || l.up.Err() != nil {
		l.up, l.cut = context.WithCancel(context.Background())
	}
}

// Close ends the link for good.
func (l *Link) Close() {
	_ = l.listener.Close()
	l.Cut()
}

func (l *Link) forward(client net.Conn) {
	defer client.Close()
	l.mu.Lock()
	ctx, hangUp := context.WithCancel(l.up)
	l.mu.Unlock()
	defer hangUp()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", l.target)
	if err != nil {
		return
	}
	defer server.Close()
	for from, to := range map[net.Conn]net.Conn{client: server, server: client} {
		go func() {
			_, _ = io.Copy(delayed{to, &l.delay}, from)
			hangUp()
		}()
	}
	<-ctx.Done()
}

type delayed struct {
	to io.Writer
	by *atomic.Int64
}

func (d delayed) Write(data []byte) (int, error) {
	time.Sleep(time.Duration(d.by.Load()))
	return d.to.Write(data)
}
