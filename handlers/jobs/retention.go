package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/workflow/retention"
)

// Retention deletes what has had its time.
func (r *Runner) Retention(seals *seal.Service, tenants *tenant.Service) {
	r.every(10*time.Minute, "retention", func(ctx context.Context) error {
		return errors.Join(retention.AnnounceLowerings(ctx, seals, tenants, r.now()), retention.Purge(ctx, seals, r.now()))
	})
}
