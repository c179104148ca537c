// Package link puts a TCP connection that a test can break between two programs.
package link

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"
)

// Link passes bytes until it is told not to.
type Link struct {
	// Address reaches the far end through the link.
	Address string

	mu      sync.Mutex // guards the fields below
	resumed *sync.Cond
	state   state
	conns   map[net.Conn]struct{}
}

type state int

const (
	flowing state = iota
	stalled
	cut
)

// New stands in front of address until the test ends.
func New(t testing.TB, network, address string) *Link {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return From(t, listener, network, address, 0)
}

// From is New on a listener of the caller's, with a latency each way.
func From(t testing.TB, listener net.Listener, network, address string, latency time.Duration) *Link {
	l := &Link{Address: listener.Addr().String(), conns: map[net.Conn]struct{}{}}
	l.resumed = sync.NewCond(&l.mu)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial(network, address)
			if err != nil {
				_ = client.Close()
				continue
			}
			running.Go(func() { l.copy(delay(client, latency), server) })
			running.Go(func() { l.copy(delay(server, latency), client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		l.Cut()
		running.Wait()
	})
	return l
}

// Cut closes every connection and each new one, as a server that is down does.
func (l *Link) Cut() { l.set(cut) }

// Stall keeps connections open and passes no byte, as a lost route does.
func (l *Link) Stall() { l.set(stalled) }

// Restore undoes Cut and Stall.
func (l *Link) Restore() { l.set(flowing) }

func (l *Link) set(to state) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.state = to
	if to == cut {
		for conn := range l.conns {
			_ = conn.Close()
		}
	}
	l.resumed.Broadcast()
}

func (l *Link) copy(to, from net.Conn) {
	l.mu.Lock()
	l.conns[from] = struct{}{}
	l.mu.Unlock()
	buf := make([]byte, 32<<10)
	for l.passable() {
		n, err := from.Read(buf)
		if !l.passable() || err != nil {
			break
		}
		if _, err := to.Write(buf[:n]); err != nil {
			break
		}
	}
	_, _ = from.Close(), to.Close()
	l.mu.Lock()
	delete(l.conns, from)
	l.mu.Unlock()
}

// passable waits out a stall.
func (l *Link) passable() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.state == stalled {
		l.resumed.Wait()
	}
	return l.state == flowing
}
