package jobs

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/workflow/retention"
)

// Retention deletes what has had its time.
func (r *Runner) Retention() {
	r.every(10*time.Minute, "retention", func(ctx context.Context) error { return retention.Purge(ctx, r.db, r.now()) })
}
