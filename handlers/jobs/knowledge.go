package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/knowledge/endpoint"
)

// Knowledge syncs git sources and embeds passages.
func (r *Runner) Knowledge(documents *knowledge.Service) {
	// A sync spends most of its time waiting for its server, and the service bounds the part that takes memory.
	r.queue(knowledge.Queue, 100)
	work(r, knowledge.SyncTimeout+time.Minute, func(ctx context.Context, job knowledge.SyncJob) error {
		err := documents.Sync(ctx, r.now(), job)
		if errors.Is(err, knowledge.ErrBusy) {
			return river.JobSnooze(time.Second)
		}
		return err
	})
	work(r, 10*time.Minute, func(ctx context.Context, _ knowledge.EmbedJob) error { return documents.EmbedPending(ctx) })
	r.often(5*time.Second, "due sources", documents.QueueDue)
	r.every(time.Minute, "knowledge", documents.QueueEmbedding)
	r.every(time.Hour, "old documents", documents.Reread)
}

// Endpoints forgets old calls.
func (r *Runner) Endpoints(endpoints *endpoint.Service) {
	r.every(time.Hour, "endpoint calls", func(ctx context.Context) error { return endpoints.Purge(ctx, r.now()) })
}
