package retention

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/receipt"
)

func purgeEvidence(ctx context.Context, seals *seal.Service, tenantID uuid.UUID, now time.Time) error {
	kept, err := tenant.InForce(ctx, seals.DB, tenantID, now)
	if err != nil {
		return err
	}
	signed, err := seals.Retentions(ctx, tenantID)
	if err != nil {
		return err
	}
	vouched := signed.HorizonAt(now)
	to := seal.Horizon{
		Events:     now.Add(-max(kept.Events, now.Sub(vouched.Events))),
		Recordings: now.Add(-max(kept.Recordings, now.Sub(vouched.Recordings))),
	}
	if loss, err := before(ctx, seals.DB, tenantID, to, 1); err != nil || loss == (Loss{}) {
		return err
	}
	return seals.Forget(ctx, tenantID, to, func() error {
		return errors.Join(receipt.Purge(ctx, seals.DB, tenantID, to.Events), audit.Purge(ctx, seals.DB, tenantID, to.Events),
			cleanup.Purge(ctx, seals.DB, tenantID, to.Events), recording.Purge(ctx, seals.DB, tenantID, to.Recordings))
	})
}

// Loss is how much evidence would go.
type Loss struct{ Events, Recordings int64 }

func before(
	ctx context.Context, db postgres.Querier, tenantID uuid.UUID, h seal.Horizon, limit int32,
) (loss Loss, err error) {
	loss.Events, err = audit.CountBefore(ctx, db, tenantID, h.Events, limit)
	if err == nil {
		loss.Recordings, err = recording.CountBefore(ctx, db, tenantID, h.Recordings)
	}
	return loss, err
}

// PreviewLoss counts what will be deleted when a change of settings takes effect. It is nil if no retention is lowered.
func PreviewLoss(ctx context.Context, db postgres.Querier, now time.Time, from, to tenant.Tenant) (*Loss, error) {
	var h seal.Horizon
	then := now.Add(audit.LoweringWait)
	if to.AuditRetentionDays < from.AuditRetentionDays {
		h.Events = then.Add(-time.Duration(to.AuditRetentionDays) * input.Day)
	}
	if to.RecordingRetentionDays < from.RecordingRetentionDays {
		h.Recordings = then.Add(-time.Duration(to.RecordingRetentionDays) * input.Day)
	}
	if h == (seal.Horizon{}) {
		return nil, nil
	}
	loss, err := before(ctx, db, from.ID, h, math.MaxInt32)
	return &loss, err
}
