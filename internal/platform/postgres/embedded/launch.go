package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/platform/child"
)

const (
	startLimit = 5 * time.Minute
	stopGrace  = time.Minute
	// SIGINT is PostgreSQL's "fast shutdown": it ends sessions and writes a checkpoint.
	fastShutdown = syscall.SIGINT
)

// initialise makes the data files aside and renames them, so that an interrupted first start leaves
// nothing that looks like a database.
func (s *Server) initialise(ctx context.Context) error {
	data, draft := filepath.Join(s.home(), "data"), filepath.Join(s.home(), "draft")
	if _, err := os.Stat(data); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	args := []string{"-D", s.asSeen(draft), "-U", "curfew", "--auth=trust", "--encoding=UTF8", "--locale=C"}
	if s.throwaway {
		args = append(args, "--no-sync")
	}
	process, err := s.spawn("initdb", args)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return errors.Join(ctx.Err(), process.Stop(stopGrace))
	case <-process.Done():
	}
	if err := process.Wait(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, s.logTail())
	}
	return os.Rename(draft, data)
}

// launch returns once PostgreSQL accepts connections, which after a crash includes its recovery.
func (s *Server) launch(ctx context.Context) (*child.Process, error) {
	args := []string{
		"-D", s.asSeen(filepath.Join(s.home(), "data")), "-p", port, "-k", `"` + s.asSeen(s.socket) + `"`,
		"-c", "listen_addresses=", "-c", "log_checkpoints=off",
		// The detail of a failed statement quotes the row.
		"-c", "log_error_verbosity=terse",
	}
	if s.throwaway {
		args = append(args, "-c", "fsync=off", "-c", "full_page_writes=off", "-c", "max_connections=800")
	}
	process, err := s.spawn("postgres", args)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		err = ping(ctx, s.urlOf("postgres"))
		if err == nil {
			return process, nil
		}
		select {
		case <-process.Done():
			return nil, fmt.Errorf("PostgreSQL stopped while starting: %s", s.logTail())
		case <-ctx.Done():
			return nil, errors.Join(err, s.shutDown(process))
		case <-time.After(pollEvery):
		}
	}
}

func (s *Server) spawn(program string, args []string) (*child.Process, error) {
	log, err := os.OpenFile(s.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Stdout, cmd.Stderr = log, log
	// Curfew's environment holds its secrets, and PG* variables would change the server.
	cmd.Env = []string{"LC_ALL=C"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "COMSPEC"} {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	release, err := s.confine(cmd)
	if err != nil {
		return nil, err
	}
	defer release()
	return child.Start(cmd, fastShutdown)
}

func (s *Server) logTail() string {
	log, err := os.ReadFile(s.logFile())
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(string(log[max(0, len(log)-1500):]))
}

func (s *Server) createDatabase(ctx context.Context) error {
	conn, err := connect(ctx, s.urlOf("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var exists bool
	err = conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = 'curfew')").Scan(&exists)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, "CREATE DATABASE curfew")
	}
	return err
}

func ping(ctx context.Context, url string) error {
	conn, err := connect(ctx, url)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

func connect(ctx context.Context, url string) (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	return pgx.Connect(ctx, url)
}
