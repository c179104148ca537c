//go:build unix

package cli

import (
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// relayed are the signals that `curfew run` hands on to its command.
var relayed = []os.Signal{
	syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2,
}

// fromKeyboard reports whether a signal has reached the command already, because the terminal sends it to the whole
// foreground. A second Ctrl-C would make terraform give up without saving its state.
func fromKeyboard(s os.Signal) bool {
	own, _ := unix.Getpgid(0) // it cannot fail for oneself
	return (s == syscall.SIGINT || s == syscall.SIGQUIT) && slices.ContainsFunc([]int{0, 1, 2}, func(fd int) bool {
		foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err == nil && foreground == own
	})
}

// detached keeps a process clear of the terminal and its signals.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
