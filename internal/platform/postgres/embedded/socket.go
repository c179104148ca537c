package embedded

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	port       = "5432" // only names the socket
	socketName = ".s.PGSQL." + port
	// macOS allows 104 bytes in a socket's path, Linux 108.
	maxSocketPath = 100
	spareSocket   = "curfew-socket-"
)

// socketRecord names the socket's directory. It exists from just before PostgreSQL starts until it has
// stopped, so finding it without a running Curfew means that the last one was killed.
func (s *Server) socketRecord() string { return filepath.Join(s.dir, "postgres.socket") }

func (s *Server) recordedSocketDir() (string, error) {
	dir, err := os.ReadFile(s.socketRecord())
	return string(dir), err
}

// makeSocketDir prefers the data directory, which a second command can reach even when the server
// has a private /tmp. The directory's mode is all the authentication there is.
func (s *Server) makeSocketDir() (err error) {
	s.socket = s.home()
	// A comma separates hosts in a connection string, and a quote ends PostgreSQL's setting.
	if len(filepath.Join(s.socket, socketName)) > maxSocketPath || strings.ContainsAny(s.socket, `,"`) {
		s.socket, err = os.MkdirTemp(shortTempDir, spareSocket)
		if err != nil {
			return err
		}
	}
	s.undo = append(s.undo, s.forgetSocket)
	if err := s.owner.take(s.socket); err != nil {
		return err
	}
	return os.WriteFile(s.socketRecord(), []byte(s.socket), 0o600)
}

func (s *Server) forgetSocket() error {
	if strings.HasPrefix(filepath.Base(s.socket), spareSocket) {
		if err := os.RemoveAll(s.socket); err != nil {
			return err
		}
	}
	return os.RemoveAll(s.socketRecord())
}

// recover clears up after a Curfew that was killed.
func (s *Server) recover(ctx context.Context) (err error) {
	s.socket, err = s.recordedSocketDir()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := s.clearLeftovers(ctx); err != nil {
		return err
	}
	return s.forgetSocket()
}

// clearLeftovers deletes PostgreSQL's own lock files, which it would trust if the process id in them
// had been given to another process, as happens after a reboot and in every container.
func (s *Server) clearLeftovers(ctx context.Context) error {
	if err := s.stopOrphan(ctx); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(s.pidFile()), os.RemoveAll(filepath.Join(s.socket, socketName+".lock")))
}

func (s *Server) pidFile() string { return filepath.Join(s.home(), "data", "postmaster.pid") }
