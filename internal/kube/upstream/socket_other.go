//go:build !unix

package upstream

import "net"

const canProbe = false

func nothingToRead(*net.TCPConn) bool { return false }
