//go:build unix

package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/curfew/curfew/internal/platform/child"
	"github.com/curfew/curfew/internal/platform/sleep"
)

const shortTempDir = "/tmp"

// confine hands PostgreSQL its home directory as descriptor 3, with a lock on it that every process of
// the server inherits. The lock is therefore free exactly when all of them have ended.
func (s *Server) confine(cmd *exec.Cmd) (release func(), err error) {
	home, err := os.Open(s.home())
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(home.Fd()), syscall.LOCK_SH); err != nil {
		return nil, errors.Join(err, home.Close())
	}
	cmd.Dir = "/"
	cmd.ExtraFiles = []*os.File{home}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner.credential}
	return func() { _ = home.Close() }, nil
}

// asSeen is the path by which PostgreSQL reaches a file. When it runs as another user, going through
// descriptor 3 skips the directories above its home, so root's own can stay closed.
func (s *Server) asSeen(path string) string {
	if rest, inside := strings.CutPrefix(path, s.home()); inside && s.owner.credential != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3" + rest
	}
	return path
}

func (s *Server) shutDown(process *child.Process) error { return process.Stop(stopGrace) }

// stopOrphan returns when no process of an earlier PostgreSQL is left. It signals only while the lock
// shows that the process id on file is still that server's.
func (s *Server) stopOrphan(ctx context.Context) error {
	home, err := os.Open(s.home())
	if err != nil {
		return err
	}
	defer home.Close()
	ctx, cancel := context.WithTimeout(ctx, stopGrace)
	defer cancel()
	for asked := false; ; {
		err := syscall.Flock(int(home.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return syscall.Flock(int(home.Fd()), syscall.LOCK_UN)
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		if pid := s.recordedPID(); !asked && pid > 0 {
			asked = true
			_ = syscall.Kill(pid, fastShutdown) // it may be gone already, with its workers about to follow
		}
		if err := sleep.For(ctx, pollEvery); err != nil {
			return fmt.Errorf("an earlier PostgreSQL (process %d) does not stop: %w", s.recordedPID(), err)
		}
	}
}

func (s *Server) recordedPID() (pid int) {
	if text, err := os.ReadFile(s.pidFile()); err == nil {
		_, _ = fmt.Sscan(string(text), &pid)
	}
	return pid
}
