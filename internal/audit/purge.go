package audit

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/auditsql"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// LoweringWait is how long a lower retention takes to come into force, so that nobody erases history alone.
const LoweringWait = 7 * 24 * time.Hour

// purgeBatch keeps each delete short when a retention is lowered over millions of events.
const purgeBatch = 10_000

// CountBefore counts a workspace's events that are older than a time, up to a limit.
func CountBefore(
	ctx context.Context, db postgres.Querier, tenantID uuid.UUID, at time.Time, limit int32,
) (int64, error) {
	return auditsql.New(db).CountBefore(ctx, tenantID, at, limit)
}

// Purge deletes those events. The chain must have been told first, or it will miss them.
func Purge(ctx context.Context, db postgres.Querier, tenantID uuid.UUID, before time.Time) (err error) {
	for deleted := int64(purgeBatch); deleted == purgeBatch && err == nil; {
		deleted, err = auditsql.New(db).Purge(ctx, tenantID, before, purgeBatch)
	}
	if err != nil {
		return err
	}
	return auditsql.New(db).PurgeGrantLists(ctx, tenantID, before)
}
