package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/once"
	"github.com/curfew/curfew/internal/workflow/retention"
)

// Retention deletes what has had its time.
func (r *Runner) Retention(seals *seal.Service, tenants *tenant.Service) {
	r.often(10*time.Second, "erase_shown_secrets", func(ctx context.Context, now time.Time) error {
		return once.EraseShown(ctx, r.db, now)
	})
	r.every(10*time.Minute, "retention", func(ctx context.Context) error {
		return errors.Join(retention.AnnounceLowerings(ctx, seals, tenants, r.now()), retention.Purge(ctx, seals, r.now()))
	})
}
