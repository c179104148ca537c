package postgres

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/curfew/curfew/migrations"
)

const (
	oldestServer = 15
	// No release starts if goose's own table has a version that it does not know. Migrations after lastRequired are
	// therefore recorded in additionsTable, so that the release before them still starts.
	lastRequired   = 230
	additionsTable = "goose_db_additions"
)

// Migrate brings the schema at url up to date under an advisory lock, so replicas may start together.
// It refuses a schema that needs a newer Curfew.
func Migrate(ctx context.Context, url string) error {
	db, err := Open(ctx, url)
	if err != nil {
		return err
	}
	defer db.Close()
	var major int
	if err := db.QueryRow(ctx, "SELECT current_setting('server_version_num')::int / 10000").Scan(&major); err != nil {
		return fmt.Errorf("read the server's version: %w", err)
	}
	if major < oldestServer {
		return fmt.Errorf("the database is PostgreSQL %d; Curfew needs %d or newer", major, oldestServer)
	}

	// The lock belongs to a transaction, because a pooler would not keep a session's.
	turn, err := db.DedicatedPool(ctx, 1)
	if err != nil {
		return err
	}
	defer turn.Close()
	return turn.Tx(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, fmt.Sprintf(`SET LOCAL idle_in_transaction_session_timeout = 0;
			SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock(%d)`, lock.DefaultLockID)); err != nil {
			return fmt.Errorf("wait for another replica's migration: %w", err)
		}
		return migrateUp(ctx, db)
	})
}

func migrateUp(ctx context.Context, db *DB) error {
	pool := stdlib.OpenDBFromPool(db.Pool)
	defer pool.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, pool, migrations.Files,
		goose.WithDisableGlobalRegistry(true),
		goose.WithGoMigrations(riverSchema(db, 2, 8)))
	if err != nil {
		return err
	}
	stored, err := provider.GetDBVersion(ctx)
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	sources := provider.ListSources()
	if known := sources[len(sources)-1].Version; stored > known {
		return fmt.Errorf("the database has schema %d and this Curfew knows only up to %d: run the newer release",
			stored, known)
	}
	if _, err := provider.UpTo(ctx, lastRequired); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}

	var required []int64
	for _, source := range sources {
		if source.Version <= lastRequired {
			required = append(required, source.Version)
		}
	}
	additions, err := goose.NewProvider(goose.DialectPostgres, pool, migrations.Files,
		goose.WithDisableGlobalRegistry(true), goose.WithTableName(additionsTable), goose.WithExcludeVersions(required))
	if err != nil {
		return err
	}
	if _, err := additions.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

// riverSchema is the goose step that takes River's tables to a fixed version. It runs outside a
// transaction because River's steps fail inside a single one.
func riverSchema(db *DB, step int64, riverVersion int) *goose.Migration {
	up := func(ctx context.Context, _ *sql.DB) error {
		migrator, err := rivermigrate.New(riverpgxv5.New(db.Pool), nil)
		if err != nil {
			return err
		}
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: riverVersion})
		return err
	}
	return goose.NewGoMigration(step, &goose.GoFunc{RunDB: up}, nil)
}
