package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrReadOnly is a server that takes no writes, as the former primary after a failover.
var ErrReadOnly = errors.New("the database is read-only")

// IsMissing reports that a query for one row found none.
func IsMissing(err error) bool { return errors.Is(err, pgx.ErrNoRows) }

// IsDuplicate reports a violated unique index.
func IsDuplicate(err error) bool { return code(err) == "23505" }

// IsUnstorableText reports a NUL or bytes that are not UTF-8 in a text value.
func IsUnstorableText(err error) bool { return code(err) == "22021" || code(err) == "22P05" }

// IsUnavailable reports that the database is down, restarting, read-only, full of connections or not answering.
func IsUnavailable(err error) bool {
	if state := code(err); state != "" {
		return strings.HasPrefix(state, "08") || strings.HasPrefix(state, "53") ||
			strings.HasPrefix(state, "57P") || state == "25006" || state == "25P03"
	}
	var connect *pgconn.ConnectError
	var network net.Error
	return errors.As(err, &connect) || errors.As(err, &network) || pgconn.SafeToRetry(err) ||
		errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
		errors.Is(err, context.DeadlineExceeded)
}

// IsLockRefused reports a wait for a lock that timed out, or that was part of a deadlock.
func IsLockRefused(err error) bool { return code(err) == "55P03" || code(err) == "40P01" }

// IsNoTable reports whether a query named a table that does not exist.
func IsNoTable(err error) bool { return code(err) == "42P01" }

func code(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}
