package child

import "syscall"

func detach(attr *syscall.SysProcAttr, stop syscall.Signal) {
	attr.Setpgid = true
	attr.Pdeathsig = stop
}
