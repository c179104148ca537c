package jobs

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/audit/sink"
	"github.com/curfew/curfew/internal/platform/metrics"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/sleep"
)

// Evidence seals events, posts them to the sinks, closes abandoned recordings, and verifies each log once a day.
func (r *Runner) Evidence(seals *seal.Service, sinks *sink.Service, recordings *recording.Service) {
	r.often(time.Second, "seal_audit", func(ctx context.Context, _ time.Time) error {
		err := seals.SealAll(ctx)
		if err != nil && !postgres.IsUnavailable(err) && !errors.Is(err, context.Canceled) {
			metrics.SealFailures.Inc()
		}
		return err
	})
	r.often(3*time.Second, "close_recordings", func(ctx context.Context, _ time.Time) error {
		return recordings.CloseAbandoned(ctx)
	})
	r.loops = append(r.loops, func(ctx context.Context) {
		for sleep.For(ctx, 5*time.Second) == nil {
			_ = recordings.Index(ctx) // only the database fails it, which the other loops report
		}
	})
	r.loops = append(r.loops, func(ctx context.Context) {
		var posting sync.WaitGroup
		defer posting.Wait()
		for sleep.For(ctx, time.Second) == nil {
			_ = sinks.Deliver(ctx, &posting) // only the database fails it, which the other loops report
		}
	})
	work(r, 0, sinks.PostToFormer)
	r.queue(seal.VerifyQueue, 2) // so that one very long log holds up no other
	work(r, 2*time.Hour, func(ctx context.Context, job seal.VerifyJob) error {
		return seals.VerifyAndNote(ctx, job.TenantID)
	})
	r.every(10*time.Minute, "find_unverified", func(ctx context.Context) error {
		due, err := seals.Due(ctx)
		for _, id := range due {
			_, failed := r.client.Insert(ctx, seal.VerifyJob{TenantID: id}, nil)
			err = errors.Join(err, failed)
		}
		return err
	})
}
