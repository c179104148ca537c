package alert

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/outbox/alert/alertsql"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/outbox/webhook"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// A script that raises alerts in a loop sends this many messages in a window. The rest wait, and leave together.
const (
	mostBulletins  = 10
	bulletinWindow = 5 * time.Minute
)

// listed is how many alerts one message spells out.
const listed = 10

// PostJob posts a bulletin to the workspace's webhook.
type PostJob struct {
	TenantID   uuid.UUID `json:"tenant_id"`
	BulletinID uuid.UUID `json:"bulletin_id"`
}

// Kind names the job in River.
func (PostJob) Kind() string { return "post_alert" }

// InsertOpts are those of every post.
func (PostJob) InsertOpts() river.InsertOpts { return webhook.Job{}.InsertOpts() }

// Tell queues, in every workspace, an e-mail to each reader and a post for the alerts that have not left yet.
func (s *Service) Tell(ctx context.Context, now time.Time) error {
	waiting, err := alertsql.New(s.DB).Untold(ctx, mostBulletins, now.Add(-bulletinWindow))
	for _, w := range waiting {
		err = errors.Join(err, s.DB.Tx(ctx, func(tx pgx.Tx) error { return s.tell(ctx, tx, now, w.TenantID, w.ID) }))
	}
	return err
}

func (s *Service) tell(ctx context.Context, tx pgx.Tx, now time.Time, tenantID, id uuid.UUID) error {
	q := alertsql.New(tx)
	if err := q.LockWorkspace(ctx, tenantID); err != nil {
		return err
	}
	if gathered, err := audit.GatherAlerts(ctx, tx, now, id); err != nil || !gathered {
		return err // another replica was first
	}
	readers, err := q.Readers(ctx, id)
	for i := 0; i < len(readers) && err == nil; i++ {
		err = s.Mail.Queue(ctx, tx, now, mail.Email{
			TenantID: tenantID, Kind: mail.Alert, AccountID: &readers[i], AboutID: &id,
		})
	}
	if err != nil {
		return err
	}
	return webhook.Queue(ctx, s.DB, tx, tenantID, PostJob{tenantID, id})
}

// Bulletin gives the latest few alerts of one message, newest first. The Count of each is that of them all.
func Bulletin(ctx context.Context, db postgres.Querier, tenantID, id uuid.UUID) ([]Alert, error) {
	rows, err := alertsql.New(db).Bulletin(ctx, tenantID, id, listed)
	if err == nil && len(rows) == 0 {
		return nil, fault.ErrNotFound
	}
	return readAll(paging.Map(rows, func(row alertsql.BulletinRow) alertsql.BellRow { return alertsql.BellRow(row) }), err)
}
