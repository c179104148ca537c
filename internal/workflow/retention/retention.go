// Package retention deletes the rows that have had their time.
package retention

import (
	"context"
	"errors"
	"time"

	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/retention/retentionsql"
)

// Spent credentials stay a while, so that whoever tries one is told what became of it.
const spentCredentials = 90 * input.Day

// An e-mail's record outlasts the grant that it was about, so purging it cannot send it again.
const emailRecords = 8 * input.Day

// auditBatch keeps each delete short when a retention is lowered over millions of events.
const auditBatch = 10_000

// Purge runs over the whole install.
func Purge(ctx context.Context, db *postgres.DB, now time.Time) error {
	q := retentionsql.New(db)
	err := errors.Join(
		q.AccessChanges(ctx, now.Add(-time.Hour)),
		q.Throttles(ctx, now),
		q.Emails(ctx, now.Add(-emailRecords)),
		q.Credentials(ctx, now.Add(-spentCredentials)),
	)
	workspaces, listErr := q.AuditRetentions(ctx)
	for _, w := range workspaces {
		for deleted := int64(auditBatch); deleted == auditBatch && err == nil; {
			deleted, err = q.AuditEvents(ctx, w.ID, now.Add(-time.Duration(w.AuditRetentionDays)*input.Day), auditBatch)
		}
	}
	return errors.Join(err, listErr)
}
