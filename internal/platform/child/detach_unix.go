//go:build unix && !linux

package child

import "syscall"

func detach(attr *syscall.SysProcAttr, _ syscall.Signal) { attr.Setpgid = true }
