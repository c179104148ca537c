package webhook

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/outbox/webhook/webhooksql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/netguard"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/locales"
)

// FormerJob tells a webhook that it was replaced or removed, so that those who read it do not just stop hearing.
type FormerJob struct {
	TenantID uuid.UUID        `json:"tenant_id"`
	Target   []byte           `json:"target"` // encrypted, as it was stored
	Format   Format           `json:"format"`
	Language locales.Language `json:"language"`
	Event    audit.Event      `json:"event"`
}

// Kind names the job in River.
func (FormerJob) Kind() string { return "post_to_former_webhook" }

// InsertOpts are those of every post.
func (FormerJob) InsertOpts() river.InsertOpts { return Job{}.InsertOpts() }

// retire queues a last post to the webhook that tx is about to replace or remove. It returns the event with the old
// host, if there was one.
func (s *Service) retire(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, event audit.Event,
) (audit.Event, error) {
	row, err := webhooksql.New(tx).Lock(ctx, by.TenantID)
	if postgres.IsMissing(err) {
		return event, nil
	} else if err != nil {
		return event, err
	}
	event.PreviousValue, event.Name = row.Host, cmp.Or(event.Name, row.Host)
	event = audit.Stamp(by, now, event)
	return event, s.DB.Enqueue(ctx, tx,
		FormerJob{by.TenantID, row.Target, Format(row.Format), locales.Language(row.Language), event})
}

// PostToFormer makes one attempt at a FormerJob.
func (s *Service) PostToFormer(ctx context.Context, now time.Time, job FormerJob, m Message) error {
	to, body, err := s.prepare(webhooksql.Webhook{
		TenantID: job.TenantID, Target: job.Target, Format: string(job.Format), Language: string(job.Language),
	}, m)
	if err != nil {
		return err
	}
	return netguard.WithoutURL(s.send(ctx, now, to, m.ID, body))
}
