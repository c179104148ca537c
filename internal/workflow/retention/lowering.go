package retention

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/identity/tenant"
)

// sealDelay is how much later than an admin's own wait the signed one may end, since it starts with the next seal.
const sealDelay = time.Hour

// AnnounceLowerings tells each workspace of a retention that its seals show to be lowered, if nobody was told. That
// happens when the setting is changed in the database.
func AnnounceLowerings(ctx context.Context, seals *seal.Service, tenants *tenant.Service, now time.Time) error {
	workspaces, err := tenant.IDs(ctx, seals.DB)
	for _, id := range workspaces {
		err = errors.Join(err, announce(ctx, seals, tenants, id, now))
	}
	return err
}

func announce(ctx context.Context, seals *seal.Service, tenants *tenant.Service, id uuid.UUID, now time.Time) error {
	signed, err := seals.Retentions(ctx, id)
	if err != nil {
		return err
	}
	announced, err := tenant.Lowerings(ctx, seals.DB, id, now)
	if err != nil {
		return err
	}
	for setting, kept := range map[string]seal.Retention{
		tenant.AuditRetention: signed.Events, tenant.RecordingRetention: signed.Recordings,
	} {
		waiting := kept.DaysAt(now.Add(sealDelay)) > kept.Days
		known := slices.ContainsFunc(announced, func(l tenant.Lowering) bool {
			return l.Setting == setting && l.FromDays >= kept.HeldDays && kept.HeldUntil.Sub(l.TakesEffect).Abs() <= sealDelay
		})
		if waiting && !known {
			err = errors.Join(err, tenants.AnnounceLowering(ctx, id, now, tenant.Lowering{
				Setting: setting, FromDays: kept.HeldDays, ToDays: kept.Days, TakesEffect: kept.HeldUntil,
			}))
		}
	}
	return err
}
