package embedded

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/curfew/curfew/internal/platform/child"
)

const shortTempDir = "" // the user's own temporary directory

// owner is always Curfew's own user, whose directories are private by inheritance.
type owner struct{}

func (owner) take(string) error { return nil }

func prepareHome(home string) (owner, error) { return owner{}, os.MkdirAll(home, 0o700) }

func (s *Server) confine(*exec.Cmd) (release func(), err error) { return func() {}, nil }

func (s *Server) asSeen(path string) string { return path }

func (s *Server) shutDown(process *child.Process) error {
	_ = s.stopOrphan(context.Background()) // if it fails, Stop kills the process and says so
	return process.Stop(stopGrace)
}

// stopOrphan goes through pg_ctl, which delivers PostgreSQL's signals over a named pipe.
func (s *Server) stopOrphan(ctx context.Context) error {
	if ping(ctx, s.urlOf("postgres")) != nil {
		return nil
	}
	return exec.CommandContext(ctx, filepath.Join(s.bin, "pg_ctl"), "stop",
		"-m", "fast", "-D", filepath.Join(s.home(), "data")).Run()
}
