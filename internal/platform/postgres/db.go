// Package postgres connects to the database, migrates it and runs transactions.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	pgxuuid "github.com/vgarvardt/pgx-google-uuid/v5"
)

// ErrBadURL stands in for the parser's error, which may quote the password.
var ErrBadURL = errors.New("not a PostgreSQL URL; it looks like postgres://user:password@host:5432/curfew, with " +
	"any @, / or % in the password written as %40, %2F or %25")

const (
	defaultPoolSize = 16
	connectTimeout  = 5 * time.Second
	// silenceLimit has PostgreSQL end the transaction of a replica that has frozen, and so free its locks. The first
	// setting covers a replica that sends nothing, and the second one that stops reading an answer.
	silenceLimit = "SET %[1]s idle_in_transaction_session_timeout = '8s'; SET %[1]s tcp_user_timeout = '8s'"
)

// DB is a connection pool that counts the transactions it commits. The gateway's cache watches the
// count, so a change made on this replica holds here before the call that made it returns.
type DB struct {
	Pool *pgxpool.Pool
	// Pooled is set when a pooler such as PgBouncer stands in front of PostgreSQL.
	Pooled bool
	*shared
}

// shared is what a DB has in common with those reserved from it.
type shared struct {
	Outage Outage

	beforeCommit atomic.Pointer[CommitHook]
	queue        *river.Client[pgx.Tx] // inserts only; package jobs runs the workers
	commits      atomic.Uint64
	committed    chan struct{}
	pools        sync.Map // the set of open *pgxpool.Pool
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
	db := &DB{shared: &shared{committed: make(chan struct{}, 1)}}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		pgxuuid.Register(conn.TypeMap()) // or each id would be turned into text and parsed again
		inUTC := &pgtype.TimestamptzCodec{ScanLocation: time.UTC}
		conn.TypeMap().RegisterType(&pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: inUTC})
		if db.Pooled {
			return nil // a setting would stay on a server connection that others get, so Begin makes it
		}
		_, err := conn.Exec(ctx, fmt.Sprintf(silenceLimit, "SESSION"))
		return err
	}
	if config.ConnConfig.ValidateConnect == nil { // of several hosts, this picks the primary
		config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	db.Pooled, err = behindPooler(ctx, config.ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("reach the database: %w", err)
	} else if db.Pooled && config.ConnConfig.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		// A named statement would stay on a server connection that the next transaction does not get.
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	if err := db.connect(ctx, config); err != nil {
		return nil, err
	}
	db.queue, err = river.NewClient(riverpgxv5.New(db.Pool), &river.Config{})
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("open the job queue: %w", err)
	}
	return db, nil
}

// behindPooler compares the process id given at the start of a connection, which a pooler makes up, with the real one.
func behindPooler(ctx context.Context, config *pgx.ConnConfig) (bool, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	var pid uint32
	err = conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&pid)
	return pid != conn.PgConn().PID(), err
}

func (db *DB) connect(ctx context.Context, config *pgxpool.Config) (err error) {
	config.ConnConfig.Tracer = newConnQuotas(config.MaxConns)
	db.Pool, err = pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	db.pools.Store(db.Pool, true)
	return nil
}

// DedicatedPool returns the same database with connections of its own, which no load on db can take. Close it too.
func (db *DB) DedicatedPool(ctx context.Context, connections int32) (*DB, error) {
	config := db.Pool.Config()
	config.MinConns, config.MinIdleConns, config.MaxConns = 0, 0, connections
	reserved := &DB{Pooled: db.Pooled, shared: db.shared}
	return reserved, reserved.connect(ctx, config)
}

// Reconnect drops every connection, reserved ones included, so that the next ones find the primary again.
func (db *DB) Reconnect() {
	for pool := range db.pools.Range {
		pool.(*pgxpool.Pool).Reset()
	}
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

// Ping checks that the database answers and takes writes.
func (db *DB) Ping(ctx context.Context) error {
	var readOnly bool
	err := db.QueryRow(ctx, "SELECT current_setting('transaction_read_only')::boolean").Scan(&readOnly)
	if readOnly {
		return ErrReadOnly
	}
	return err
}

// Close waits for the connections that are in use, and closes them all.
func (db *DB) Close() {
	db.pools.Delete(db.Pool)
	db.Pool.Close()
}
