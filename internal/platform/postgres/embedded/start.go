package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/curfew/curfew/internal/platform/sleep"
)

// ErrInUse says that another server runs on the data directory.
var ErrInUse = errors.New("another curfew serve is already running on this data directory")

const (
	pollEvery = 20 * time.Millisecond
	lockWait  = 2 * time.Minute
)

// Start runs PostgreSQL for dir until Stop, making the database on first use. ctx bounds the start
// alone. It fails with ErrInUse while another Start holds dir.
func Start(ctx context.Context, dir string) (*Server, error) {
	return open(dir, func(s *Server) error { return s.serve(ctx) })
}

// StartThrowaway runs a PostgreSQL that does not wait for the disk, in a directory that Stop deletes.
func StartThrowaway(ctx context.Context) (*Server, error) {
	dir, err := os.MkdirTemp("", "curfew-pg-")
	if err != nil {
		return nil, err
	}
	return open(dir, func(s *Server) error {
		s.throwaway = true
		s.undo = append(s.undo, func() error { return os.RemoveAll(dir) })
		return s.serve(ctx)
	})
}

// Attach reaches the PostgreSQL that Start runs for dir in any process, and Stop then leaves it
// running. If there is none, Attach runs one until Stop, and other callers wait their turn.
func Attach(ctx context.Context, dir string) (*Server, error) {
	return open(dir, func(s *Server) error {
		// Taking turns keeps a command from joining a server that another command is about to stop.
		turn, err := s.waitForLock(ctx, "attach.lock")
		if err != nil {
			return err
		}
		wait, cancel := context.WithTimeout(ctx, lockWait)
		defer cancel()
		for {
			if mine, err := s.tryLock("postgres.lock"); err != nil {
				return err
			} else if mine {
				return s.run(ctx)
			}
			s.socket, err = s.recordedSocketDir()
			if err == nil {
				err = ping(wait, s.URL())
				if err == nil {
					return turn.Unlock()
				}
			}
			if sleep.For(wait, pollEvery) != nil {
				return fmt.Errorf("the running server's database does not answer: %w", err)
			}
		}
	})
}

func open(dir string, start func(*Server) error) (*Server, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir}
	err = os.MkdirAll(dir, 0o700)
	if err == nil {
		err = start(s)
	}
	if err != nil {
		return nil, fmt.Errorf("embedded PostgreSQL in %s: %w", dir, errors.Join(err, s.Stop()))
	}
	return s, nil
}

func (s *Server) serve(ctx context.Context) error {
	if mine, err := s.tryLock("serve.lock"); err != nil {
		return err
	} else if !mine {
		return ErrInUse
	}
	if _, err := s.waitForLock(ctx, "postgres.lock"); err != nil {
		return err
	}
	return s.run(ctx)
}

func (s *Server) tryLock(name string) (bool, error) {
	lock := flock.New(filepath.Join(s.dir, name))
	mine, err := lock.TryLock()
	if mine {
		s.undo = append(s.undo, lock.Unlock)
	}
	return mine, err
}

func (s *Server) waitForLock(ctx context.Context, name string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(s.dir, name))
	if _, err := lock.TryLockContext(ctx, pollEvery); err != nil {
		return nil, fmt.Errorf("wait for another curfew command to finish: %w", err)
	}
	s.undo = append(s.undo, lock.Unlock)
	return lock, nil
}
