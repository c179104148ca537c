package kube

import (
	"errors"
	"net"
	"os"
)

// maxUnsent is how much the kernel may queue for a client beyond what is already on its way. By default that is
// megabytes, which a slow client would go on reading long after a revoke.
const maxUnsent = 64 << 10

// Listen prepares the gateway's listener, so that the kernel holds little for a client and drops that at a cut.
func Listen(listener net.Listener) net.Listener { return clientListener{listener} }

type clientListener struct{ net.Listener }

func (l clientListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	tcp, isTCP := conn.(*net.TCPConn)
	if !isTCP {
		return conn, err
	}
	if raw, err := tcp.SyscallConn(); err == nil {
		_ = raw.Control(limitUnsent) // it fails only if the client has gone
	}
	return clientSocket{tcp}, nil
}

type clientSocket struct{ *net.TCPConn }

// Write resets the connection when a write times out. An orderly close would first deliver all that is queued.
func (s clientSocket) Write(p []byte) (int, error) {
	n, err := s.TCPConn.Write(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = s.SetLinger(0)
		_ = s.Close()
	}
	return n, err
}
