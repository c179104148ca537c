package jobs

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/knowledge/endpoint"
)

// Knowledge syncs git sources and embeds passages.
func (r *Runner) Knowledge(documents *knowledge.Service) {
	r.queue(knowledge.Queue, 3)
	work(r, knowledge.SyncTimeout+time.Minute, func(ctx context.Context, job knowledge.SyncJob) error {
		return documents.Sync(ctx, r.now(), job)
	})
	work(r, 10*time.Minute, func(ctx context.Context, _ knowledge.EmbedJob) error { return documents.EmbedPending(ctx) })
	r.every(time.Minute, "knowledge", func(ctx context.Context) error { return documents.QueueDue(ctx, r.now()) })
}

// Endpoints forgets old calls.
func (r *Runner) Endpoints(endpoints *endpoint.Service) {
	r.every(time.Hour, "endpoint calls", func(ctx context.Context) error { return endpoints.Purge(ctx, r.now()) })
}
