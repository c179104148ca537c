package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// WithCustomPlans runs read-only queries whose filters are optional. PostgreSQL would otherwise settle
// on one plan for every combination of filters, and that plan uses the index of none of them.
func WithCustomPlans(ctx context.Context, db *DB, read func(pgx.Tx) error) error {
	begin := pgx.TxOptions{
		// Compiling a query, or starting workers for it, takes far longer than reading one page of a list.
		BeginQuery: "BEGIN READ ONLY; SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL jit = off; " +
			"SET LOCAL max_parallel_workers_per_gather = 0",
	}
	if outer := transactionIn(ctx); outer != nil {
		return read(outer)
	}
	return pgx.BeginTxFunc(ctx, db.Pool, begin, func(tx pgx.Tx) error { return read(&transaction{Tx: tx}) })
}
