package sink

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/sink/sinksql"
	"github.com/curfew/curfew/internal/platform/actor"
)

// FormerJob posts to a sink the event that replaced or removed it, so that its log does not just stop.
type FormerJob struct {
	TenantID uuid.UUID   `json:"tenant_id"`
	Target   []byte      `json:"target"` // encrypted, as it was stored
	Event    audit.Event `json:"event"`
}

// Kind names the job in River.
func (FormerJob) Kind() string { return "post_to_former_sink" }

// InsertOpts spreads the attempts over some four hours, in the queue for other people's servers.
func (FormerJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: "webhooks", MaxAttempts: 10}
}

// retire records the event that takes a sink's place or removes it, and queues it for that sink.
func (s *Service) retire(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, former sinksql.AuditSink, event audit.Event,
) error {
	event.PreviousValue = former.Host
	event = audit.Stamp(by, now, event)
	if err := audit.Record(ctx, tx, by, now, event); err != nil {
		return err
	}
	return s.DB.Enqueue(ctx, tx, FormerJob{by.TenantID, former.Target, event})
}

// PostToFormer makes one attempt at a FormerJob.
func (s *Service) PostToFormer(ctx context.Context, job FormerJob) error {
	to, err := s.open(sinksql.AuditSink{TenantID: job.TenantID, Target: job.Target})
	if err != nil {
		return err
	}
	line, err := json.Marshal(job.Event)
	if err != nil {
		return fmt.Errorf("encode the event %s: %w", job.Event.Action, err)
	}
	return s.post(ctx, to, append(line, '\n'))
}
