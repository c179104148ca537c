// Package postgres connects to the database, migrates it and runs transactions.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// ErrBadURL stands in for the parser's error, which may quote the password.
var ErrBadURL = errors.New("not a PostgreSQL URL; it looks like postgres://user:password@host:5432/curfew, with " +
	"any @, / or % in the password written as %40, %2F or %25")

const (
	defaultPoolSize = 16
	connectTimeout  = 5 * time.Second
)

// DB is a connection pool that counts the transactions it commits. The gateway's cache watches the
// count, so a change made on this replica holds here before the call that made it returns.
type DB struct {
	Pool      *pgxpool.Pool
	queue     *river.Client[pgx.Tx] // inserts only; package jobs runs the workers
	commits   atomic.Uint64
	committed chan struct{}
}

// splitsPassword reports a URL in which the end of a password would be taken for the host or the database,
// and so be quoted in an error.
func splitsPassword(url string) bool {
	address, _, _ := strings.Cut(url, "?")
	scheme, address, _ := strings.Cut(address, "://")
	credentials := address[:max(0, strings.LastIndex(address, "@"))]
	return (scheme == "postgres" || scheme == "postgresql") && strings.ContainsAny(credentials, "@/")
}

// Open connects to url and checks that the database answers.
func Open(ctx context.Context, url string) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || splitsPassword(url) {
		return nil, ErrBadURL
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		inUTC := &pgtype.TimestamptzCodec{ScanLocation: time.UTC}
		conn.TypeMap().RegisterType(&pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: inUTC})
		return nil
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("reach the database: %w", err)
	}
	queue, err := river.NewClient(riverpgxv5.New(pool), &river.Config{})
	if err != nil {
		pool.Close()
		return nil, err
	}
	return &DB{Pool: pool, queue: queue, committed: make(chan struct{}, 1)}, nil
}

// Enqueue adds a job that runs only if tx commits.
func (db *DB) Enqueue(ctx context.Context, tx pgx.Tx, job river.JobArgs) error {
	_, err := db.queue.InsertTx(ctx, tx, job, nil)
	return err
}

// Commits is the number of transactions that Tx has committed.
func (db *DB) Commits() uint64 { return db.commits.Load() }

// Committed wakes its one receiver after a commit.
func (db *DB) Committed() <-chan struct{} { return db.committed }

// Ping checks that the database answers.
func (db *DB) Ping(ctx context.Context) error { return db.Pool.Ping(ctx) }

// Close waits for the connections that are in use, and closes them all.
func (db *DB) Close() { db.Pool.Close() }
