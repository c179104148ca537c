package jobs

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/audit/sink"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const verifyQueue = "verify"

type verifyJob struct {
	TenantID uuid.UUID `json:"tenant_id"`
}

func (verifyJob) Kind() string { return "verify_audit" }

func (verifyJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: verifyQueue, MaxAttempts: 1, UniqueOpts: postgres.OneAtATime()}
}

// Evidence seals events, posts them to the sinks, closes abandoned recordings, and verifies each log once a day.
func (r *Runner) Evidence(seals *seal.Service, sinks *sink.Service, recordings *recording.Service) {
	r.often(time.Second, "seal_audit", func(ctx context.Context, _ time.Time) error { return seals.SealAll(ctx) })
	r.often(3*time.Second, "close_recordings", func(ctx context.Context, _ time.Time) error {
		return recordings.CloseAbandoned(ctx)
	})
	r.loops = append(r.loops, func(ctx context.Context) {
		var posting sync.WaitGroup
		defer posting.Wait()
		for pause(ctx, time.Second) {
			_ = sinks.Deliver(ctx, &posting) // only the database fails it, which the other loops report
		}
	})
	r.queue(verifyQueue, 1)
	work(r, 2*time.Hour, func(ctx context.Context, job verifyJob) error { return seals.VerifyAndNote(ctx, job.TenantID) })
	r.every(10*time.Minute, "find_unverified", func(ctx context.Context) error {
		due, err := seals.Due(ctx)
		for _, id := range due {
			_, failed := r.client.Insert(ctx, verifyJob{id}, nil)
			err = errors.Join(err, failed)
		}
		return err
	})
}
