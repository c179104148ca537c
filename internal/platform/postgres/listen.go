package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/platform/sleep"
)

// Listen calls heard for each NOTIFY on a channel, until ctx is done. Some can be lost, and behind a pooler all are, so
// it serves only to make a poll come sooner.
func (db *DB) Listen(ctx context.Context, channel string, heard func()) {
	for !db.Pooled && ctx.Err() == nil {
		if conn, err := pgx.ConnectConfig(ctx, db.Pool.Config().ConnConfig); err == nil {
			_, err = conn.Exec(ctx, "LISTEN "+pgx.Identifier{channel}.Sanitize())
			for err == nil {
				_, err = conn.WaitForNotification(ctx)
				if err == nil {
					heard()
				}
			}
			_ = conn.Close(ctx) // it has failed already, and the poll reports a database that is away
		}
		_ = sleep.For(ctx, time.Second) // the loop ends with ctx
	}
}
