//go:build unix

package cli

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// relayed are the signals that `curfew run` hands on to its command.
var relayed = []os.Signal{
	syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2,
}

// fromKeyboard reports whether a signal has reached the command already, because the terminal sends it to the whole
// foreground. A second Ctrl-C would make terraform give up without saving its state.
func fromKeyboard(s os.Signal) bool {
	if s != syscall.SIGINT && s != syscall.SIGQUIT {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	own, _ := unix.Getpgid(0) // it cannot fail for oneself
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == own
}

// dieOfCtrlC ends this process as its command ended, or a script would go on to its next line. It returns only where
// the signal is ignored.
func dieOfCtrlC() {
	signal.Reset(os.Interrupt)
	_ = syscall.Kill(os.Getpid(), syscall.SIGINT) // it cannot fail for oneself
	time.Sleep(time.Second)                       // another thread may be the one to get it
}

// detached keeps a process clear of the terminal and its signals.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
