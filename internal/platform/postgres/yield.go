package postgres

import (
	"context"
	"errors"
	"time"
)

// ErrYielded is how InYieldingTx fails when it was rolled back for another transaction's sake.
var ErrYielded = errors.New("another transaction needed the same rows")

// lookEvery is how long another transaction may wait for a yielding one, beside the statement that is running.
const lookEvery = 100 * time.Millisecond

// InYieldingTx is InOneTx for work that may take long. It is rolled back, with ErrYielded, as soon as it holds up
// another transaction or is held up by one. Its actions get no savepoints, since PostgreSQL slows down under thousands
// of them, so the first that fails must end it.
func (db *DB) InYieldingTx(ctx context.Context, actions func(context.Context) error) error {
	return db.InOneTx(ctx, func(ctx context.Context) error {
		tx := transactionIn(ctx)
		// While it waits for a lock, it cannot see who waits for its own.
		if _, err := tx.Exec(ctx, "SET LOCAL lock_timeout = '300ms'"); err != nil {
			return err
		}
		tx.yielder = &yielder{lookedAt: time.Now()}
		err := actions(ctx)
		if err == nil {
			err = tx.finish(ctx)
		}
		if tx.yielder.yielded || IsLockRefused(err) {
			return ErrYielded
		}
		return err
	})
}

type yielder struct {
	lookedAt time.Time
	yielded  bool
}

// giveWay comes before each statement. It asks on the transaction's own connection, because those who wait may have
// taken all the others.
func (tx *transaction) giveWay(ctx context.Context) error {
	if tx.yielder == nil {
		return nil
	}
	if !tx.yielder.yielded && time.Since(tx.yielder.lookedAt) >= lookEvery {
		const waitedFor = `SELECT EXISTS (
			SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))`
		if err := tx.Tx.QueryRow(ctx, waitedFor).Scan(&tx.yielder.yielded); err != nil {
			return err
		}
		if !tx.yielder.yielded {
			if err := tx.analyseGrown(ctx); err != nil {
				return err
			}
		}
		tx.yielder.lookedAt = time.Now()
	}
	if tx.yielder.yielded {
		return ErrYielded
	}
	return nil
}

// analyseGrown takes new statistics of one table that the transaction has doubled. Autovacuum cannot see those rows
// yet, and a plan that suited the small table would read all of it for each new row.
func (tx *transaction) analyseGrown(ctx context.Context) error {
	const grown = `SELECT oid::regclass::text FROM pg_class
		WHERE CASE WHEN relkind = 'r' AND pg_stat_get_xact_tuples_inserted(oid) > 100 AND pg_has_role(relowner, 'USAGE')
			THEN pg_relation_size(oid) / 8192 > 2 * relpages + 2 END
		ORDER BY random() LIMIT 1`
	var table string
	err := tx.Tx.QueryRow(ctx, grown).Scan(&table)
	if IsMissing(err) {
		return nil
	} else if err == nil {
		_, err = tx.Tx.Exec(ctx, "ANALYZE (SKIP_LOCKED) "+table)
	}
	return err
}
