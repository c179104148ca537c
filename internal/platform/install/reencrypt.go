package install

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

type column struct{ Table, Name string }

// Reencrypt puts every stored secret under the ring's first key, in one transaction, and counts them. It looks
// in every binary column of the schema, so that a new kind of secret cannot be forgotten.
func Reencrypt(ctx context.Context, db *postgres.DB, keys *secret.Keyring) (count int, err error) {
	err = db.Tx(ctx, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `SELECT a.attrelid::regclass::text, quote_ident(a.attname)
			FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
			WHERE c.relkind = 'r' AND c.relnamespace = current_schema()::regnamespace AND a.atttypid = 'bytea'::regtype`)
		columns, err := pgx.CollectRows(rows, pgx.RowToStructByPos[column])
		for _, c := range columns {
			resealed, err := c.reencrypt(ctx, tx, keys)
			count += resealed
			if err != nil {
				return err
			}
		}
		return err
	})
	return count, err
}

func (c column) reencrypt(ctx context.Context, tx pgx.Tx, keys *secret.Keyring) (int, error) {
	rows, _ := tx.Query(ctx, "SELECT ctid, "+c.Name+" FROM "+c.Table+" WHERE substring("+c.Name+
		" FOR 4) = ANY ($1) FOR NO KEY UPDATE", keys.OlderIDs())
	var (
		row     pgtype.TID
		value   []byte
		updates pgx.Batch
	)
	if _, err := pgx.ForEachRow(rows, []any{&row, &value}, func() error {
		if resealed, ours := keys.Reencrypt(value); ours {
			updates.Queue("UPDATE "+c.Table+" SET "+c.Name+" = $1 WHERE ctid = $2", resealed, row)
		}
		return nil
	}); err != nil {
		return 0, err
	}
	return updates.Len(), tx.SendBatch(ctx, &updates).Close()
}
