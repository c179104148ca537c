package jobs

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/agents/oauth"
	"github.com/curfew/curfew/internal/agents/undo"
)

// Agents forgets unused clients, and finishes the undoing that a request could not.
func (r *Runner) Agents(clients *oauth.Service, writes *undo.Service) {
	r.queue(undo.Queue, 4)
	work(r, 2*time.Minute, func(ctx context.Context, job undo.FinishJob) error { return writes.Finish(ctx, r.now(), job) })
	r.every(time.Hour, "agents", func(ctx context.Context) error {
		return clients.Purge(ctx, r.now())
	})
}
