//go:build unix

package upstream

import (
	"errors"
	"net"
	"syscall"
)

// canProbe says whether nothingToRead works on this system.
const canProbe = true

// nothingToRead reports whether a connection is open and the kernel holds no input for it. If it does, a byte is lost.
func nothingToRead(conn *net.TCPConn) (empty bool) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return false
	}
	_ = raw.Control(func(socket uintptr) { // it is not called for a closed connection
		_, err := syscall.Read(int(socket), make([]byte, 1))
		empty = errors.Is(err, syscall.EAGAIN)
	})
	return empty
}
