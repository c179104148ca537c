//go:build linux || darwin

package kube

import "golang.org/x/sys/unix"

func limitUnsent(socket uintptr) {
	_ = unix.SetsockoptInt(int(socket), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsent) // a sandbox may lack it
}
