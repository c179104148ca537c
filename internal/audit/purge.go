package audit

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/audit/auditsql"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// purgeBatch keeps each delete short when a retention is lowered over millions of events.
const purgeBatch = 10_000

// Purge deletes, in every workspace, the events that are older than its retention.
func Purge(ctx context.Context, db postgres.Querier, now time.Time) error {
	q := auditsql.New(db)
	workspaces, err := q.Retentions(ctx)
	for _, w := range workspaces {
		for deleted := int64(purgeBatch); deleted == purgeBatch && err == nil; {
			deleted, err = q.Purge(ctx, w.ID, now.Add(-time.Duration(w.AuditRetentionDays)*input.Day), purgeBatch)
		}
	}
	return err
}
