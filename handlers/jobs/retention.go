package jobs

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/workflow/retention"
)

// Retention deletes what has had its time.
func (r *Runner) Retention(seals *seal.Service) {
	r.every(10*time.Minute, "retention", func(ctx context.Context) error { return retention.Purge(ctx, seals, r.now()) })
}
