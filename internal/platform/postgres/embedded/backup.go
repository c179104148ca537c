package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Dump writes the database to path as an archive for pg_restore, which only its owner can read. The
// file appears whole or not at all, and takes the place of nothing but another archive.
func (s *Server) Dump(ctx context.Context, path string) error {
	if !replaceable(path) {
		return fmt.Errorf("%s exists and is not a backup; name another file", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".backup")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	// The transaction ids in access_changes mean nothing to another server.
	err = s.client(ctx, "pg_dump", "--format=custom", "--exclude-table-data=access_changes",
		"--file="+draft.Name(), s.URL())
	err = errors.Join(err, draft.Sync(), draft.Close())
	if err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func replaceable(path string) bool {
	const magic = "PGDMP"
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err != nil // writing will say what else is wrong
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	return err == nil && (len(start) == 0 || string(start) == magic) // mktemp makes an empty one
}

// Restore loads an archive into a database of its own. That one takes the place of Curfew's only if
// accept, which is given its URL, passes.
func (s *Server) Restore(ctx context.Context, path string, accept func(url string) error) error {
	conn, err := connect(ctx, s.urlOf("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	const clear = "DROP DATABASE IF EXISTS incoming WITH (FORCE)"
	if err := execEach(ctx, conn, clear, "DROP DATABASE IF EXISTS outgoing", "CREATE DATABASE incoming"); err != nil {
		return err
	}
	err = s.client(ctx, "pg_restore", "--single-transaction", "--no-owner", "--no-acl",
		"--dbname="+s.urlOf("incoming"), "--", path)
	if err == nil {
		err = accept(s.urlOf("incoming"))
	}
	if err != nil {
		return errors.Join(err, execEach(ctx, conn, clear))
	}
	// The two statements of one call are one transaction.
	return execEach(ctx, conn, "ALTER DATABASE curfew RENAME TO outgoing; ALTER DATABASE incoming RENAME TO curfew",
		"DROP DATABASE outgoing")
}

func execEach(ctx context.Context, conn *pgx.Conn, statements ...string) error {
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) client(ctx context.Context, program string, args ...string) error {
	bin, err := BinDir(ctx, s.dir)
	if err != nil {
		return err
	}
	if said, err := exec.CommandContext(ctx, filepath.Join(bin, program), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w", strings.TrimSpace(string(said)), err)
	}
	return nil
}
