// Package embedded runs Curfew's own PostgreSQL in the data directory, on a private socket.
//
// The directory holds postgres/data, postgres.log, and lock files that the operating system
// releases however their holder ends.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/curfew/curfew/internal/platform/child"
	"github.com/curfew/curfew/internal/platform/sleep"
)

// Server is a PostgreSQL that this process runs, or that it reaches through Attach.
type Server struct {
	dir       string
	bin       string
	socket    string // the directory that holds the socket
	owner     owner
	throwaway bool

	undo     []func() error // what Stop does, last first
	stopOnce sync.Once
	stopErr  error
}

// URL is the connection string of Curfew's database.
func (s *Server) URL() string { return s.urlOf("curfew") }

// SocketDir is the directory of the server's Unix socket.
func (s *Server) SocketDir() string { return s.socket }

// Stop shuts PostgreSQL down cleanly, if this process started it. It may be called again.
func (s *Server) Stop() error {
	s.stopOnce.Do(func() {
		for i := len(s.undo) - 1; i >= 0; i-- {
			s.stopErr = errors.Join(s.stopErr, s.undo[i]())
		}
	})
	return s.stopErr
}

func (s *Server) urlOf(database string) string {
	// In a connection string a plus is a plus, not a space.
	host := strings.ReplaceAll(url.QueryEscape(s.socket), "+", "%20")
	return "postgres://curfew@/" + database + "?host=" + host + "&port=" + port
}

func (s *Server) home() string    { return filepath.Join(s.dir, "postgres") }
func (s *Server) logFile() string { return filepath.Join(s.dir, "postgres.log") }

// run needs postgres.lock to be held.
func (s *Server) run(ctx context.Context) (err error) {
	s.owner, err = prepareHome(s.home())
	if err != nil {
		return err
	}
	s.bin, err = BinDir(ctx, s.dir)
	if err != nil {
		return err
	}
	if err := s.recover(ctx); err != nil {
		return err
	}
	if err := s.initialise(ctx); err != nil {
		return err
	}
	if err := s.makeSocketDir(); err != nil {
		return err
	}
	if err := os.WriteFile(s.logFile(), nil, 0o600); err != nil {
		return err
	}
	process, err := s.launch(ctx)
	if err != nil {
		return err
	}
	background, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	go func() { stopped <- s.supervise(background, process) }()
	s.undo = append(s.undo, func() error { cancel(); return <-stopped })
	return s.createDatabase(ctx)
}

// supervise starts PostgreSQL again whenever it ends by itself, and stops it when ctx is done.
func (s *Server) supervise(ctx context.Context, process *child.Process) error {
	for {
		select {
		case <-ctx.Done():
			if err := s.shutDown(process); err != nil {
				return fmt.Errorf("stop PostgreSQL: %w; see %s", err, s.logFile())
			}
			return nil
		case <-process.Done():
		}
		for err := process.Wait(); ; {
			slog.Error("embedded PostgreSQL is down; starting it again", "error", err, "log", s.logFile())
			if sleep.For(ctx, time.Second) != nil {
				return nil //nolint:nilerr // asked to stop, and nothing is running
			}
			err = s.clearLeftovers(ctx)
			if err != nil {
				continue
			}
			process, err = s.launch(ctx)
			if err == nil {
				break
			}
		}
	}
}
