package postgres

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Querier is the database or a transaction in it.
type Querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error)
}

// on picks the transaction of InOneTx, if ctx has one, and otherwise the pool.
func (db *DB) on(ctx context.Context) Querier {
	if open := transactionIn(ctx); open != nil {
		return open
	}
	return db.Pool
}

// Exec is pgx's. Like the three methods below, it joins InOneTx's transaction and says in its errors what was
// being done.
func (db *DB) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	tag, err := db.on(ctx).Exec(ctx, sql, args...)
	return tag, traced(sql, err)
}

// Query is pgx's.
func (db *DB) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	found, err := db.on(ctx).Query(ctx, sql, args...)
	return tracedRows{found, sql}, traced(sql, err)
}

// QueryRow is pgx's.
func (db *DB) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return tracedRow{db.on(ctx).QueryRow(ctx, sql, args...), sql}
}

// CopyFrom is pgx's.
func (db *DB) CopyFrom(
	ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource,
) (int64, error) {
	copied, err := db.on(ctx).CopyFrom(ctx, table, columns, rows)
	return copied, traced("", err)
}

func (tx *transaction) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if err := tx.giveWay(ctx); err != nil {
		return pgconn.CommandTag{}, err
	}
	tag, err := tx.Tx.Exec(ctx, sql, args...)
	return tag, traced(sql, err)
}

func (tx *transaction) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	found, err := tx.Tx.Query(ctx, sql, args...)
	return tracedRows{found, sql}, traced(sql, err)
}

func (tx *transaction) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	if err := tx.giveWay(ctx); err != nil {
		return failedRow{err}
	}
	return tracedRow{tx.Tx.QueryRow(ctx, sql, args...), sql}
}

type failedRow struct{ err error }

func (r failedRow) Scan(...any) error { return r.err }

type tracedRow struct {
	pgx.Row
	sql string
}

func (r tracedRow) Scan(into ...any) error { return traced(r.sql, r.Row.Scan(into...)) }

type tracedRows struct {
	pgx.Rows
	sql string
}

func (r tracedRows) Err() error { return traced(r.sql, r.Rows.Err()) }

// queryError names the query that failed and the functions of Curfew that led to it, so that callers can pass it
// on as it is. Most are a mere "no rows", so the names are looked up only when the error is printed.
type queryError struct {
	sql     string
	callers []uintptr
	cause   error
}

func traced(sql string, err error) error {
	if _, named := errors.AsType[*queryError](err); named || err == nil {
		return err
	}
	callers := make([]uintptr, 24)
	return &queryError{sql, callers[:runtime.Callers(2, callers)], err}
}

func (e *queryError) Unwrap() error { return e.cause }

func (e *queryError) Error() string {
	var steps []string
	if rest, named := strings.CutPrefix(e.sql, "-- name: "); named {
		name, _, _ := strings.Cut(rest, " ")
		steps = append(steps, "query "+name)
	}
	for frames, more := runtime.CallersFrames(e.callers), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		// "github.com/…/grant.(*Service).Create.func1" becomes "grant.Create".
		name, _, _ := strings.Cut(path.Base(frame.Function), ".func")
		subject, _, _ := strings.Cut(name, ".")
		step := subject + name[max(0, strings.LastIndex(name, ".")):]
		plumbing := subject == "postgres" || strings.HasSuffix(subject, "sql")
		if strings.Contains(frame.Function, "/curfew/internal/") && !plumbing && !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	slices.Reverse(steps)
	return strings.Join(append(steps, fmt.Sprint(e.cause)), ": ")
}
