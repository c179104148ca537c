package cli

import (
	"os"
	"syscall"
)

var relayed = []os.Signal{os.Interrupt}

// fromKeyboard always holds, since a console sends Ctrl-C to all of its processes.
func fromKeyboard(os.Signal) bool { return true }

// dieOfCtrlC has nothing to do, since no process dies of a signal here.
func dieOfCtrlC() {}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
