package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

type (
	transactionKey struct{}
	conditionKey   struct{}
)

// transaction is an open transaction, or a savepoint inside one.
type transaction struct {
	pgx.Tx
	afterCommit []func(context.Context)

	yielder  *yielder // set in InYieldingTx
	deferred []deferredStep
}

type deferredStep struct {
	name string
	run  func(context.Context) error
}

// Begin lets pgx.BeginFunc run a transaction that changes nobody's access, and so need not wake the gateway's cache.
func (db *DB) Begin(ctx context.Context) (pgx.Tx, error) {
	if db.Pooled {
		return db.Pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: "BEGIN; " + fmt.Sprintf(silenceLimit, "LOCAL")})
	}
	return db.Pool.Begin(ctx)
}

// Snapshot gives all the queries that are made with its context the same view of the data. They can neither write nor
// lock a row.
func (db *DB) Snapshot(ctx context.Context, read func(context.Context) error) error {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, db.Pool, options, func(tx pgx.Tx) error {
		return read(context.WithValue(ctx, transactionKey{}, &transaction{Tx: tx}))
	})
}

// Coalesce runs a step that brings derived rows up to date. Inside InYieldingTx, where thousands of actions may each
// ask for it, the steps of one name run once, at the end.
func Coalesce(ctx context.Context, name string, step func(context.Context) error) error {
	tx := transactionIn(ctx)
	if tx == nil || tx.yielder == nil {
		return step(ctx)
	}
	if !slices.ContainsFunc(tx.deferred, func(other deferredStep) bool { return other.name == name }) {
		tx.deferred = append(tx.deferred, deferredStep{name, step})
	}
	return nil
}

func (tx *transaction) finish(ctx context.Context) error {
	for _, step := range tx.deferred {
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

func transactionIn(ctx context.Context) *transaction {
	open, _ := ctx.Value(transactionKey{}).(*transaction)
	return open
}

// Tx runs one action's change in a transaction, and commits unless it fails. Inside InOneTx it uses a savepoint
// of the caller's transaction instead, so a failed action is undone and the caller decides what that means.
func (db *DB) Tx(ctx context.Context, change func(pgx.Tx) error) error {
	return db.transact(ctx, func(tx *transaction) error { return change(tx) })
}

// InOneTx makes one transaction of all the actions and queries that are given its context. They must run one at a
// time, and the context must not be kept after InOneTx returns.
func (db *DB) InOneTx(ctx context.Context, actions func(context.Context) error) error {
	return db.transact(ctx, func(tx *transaction) error {
		return actions(context.WithValue(ctx, transactionKey{}, tx))
	})
}

// AfterCommit runs what must follow a stored change, such as a call to a cluster. Call it once Tx has returned. It
// runs at once, unless InOneTx is still holding the commit back. Then it runs after that commit, or never.
func AfterCommit(ctx context.Context, follow func(context.Context)) {
	if outer := transactionIn(ctx); outer != nil {
		outer.afterCommit = append(outer.afterCommit, follow)
	} else {
		follow(ctx)
	}
}

// Condition is asked inside a transaction, just before it commits. An error rolls the transaction back.
type Condition func(context.Context, pgx.Tx) error

// CommitOnlyIf puts a condition on every transaction that is begun with the context that it returns.
func CommitOnlyIf(ctx context.Context, condition Condition) context.Context {
	return context.WithValue(ctx, conditionKey{}, condition)
}

// Unconditional lifts CommitOnlyIf, for Curfew's own work that a caller's change has set off.
func Unconditional(ctx context.Context) context.Context {
	return context.WithValue(ctx, conditionKey{}, nil)
}

// CommitHook runs last in each transaction of Tx and InOneTx. An error rolls the transaction back. Otherwise finished
// is called once the commit has returned, whatever came of it.
type CommitHook func(ctx context.Context, tx pgx.Tx) (finished func(), err error)

// BeforeCommit sets the one hook.
func (db *DB) BeforeCommit(hook CommitHook) { db.beforeCommit.Store(&hook) }

func (db *DB) transact(ctx context.Context, change func(*transaction) error) error {
	own := &transaction{}
	outer := transactionIn(ctx)
	if outer != nil && outer.yielder != nil {
		return change(outer)
	}
	if outer != nil {
		err := pgx.BeginFunc(ctx, outer.Tx, func(savepoint pgx.Tx) error {
			own.Tx = savepoint
			return change(own)
		})
		if err == nil {
			outer.afterCommit = append(outer.afterCommit, own.afterCommit...)
		}
		return err
	}

	committing := false
	var finished func()
	err := pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		own.Tx = tx
		err := change(own)
		if condition, set := ctx.Value(conditionKey{}).(Condition); set && err == nil {
			err = condition(ctx, own)
		}
		if hook := db.beforeCommit.Load(); hook != nil && err == nil {
			finished, err = (*hook)(ctx, own)
		}
		committing = err == nil
		return err
	})
	if finished != nil {
		finished()
	}
	// A commit whose answer was lost may still have happened, so it is counted too.
	if committing {
		db.commits.Add(1)
		select {
		case db.committed <- struct{}{}:
		default:
		}
	}
	switch {
	case err == nil:
		for _, follow := range own.afterCommit {
			follow(ctx)
		}
	case committing || own.Tx == nil: // the change itself did not fail, so COMMIT or BEGIN did
		return traced("", err)
	}
	return err
}
