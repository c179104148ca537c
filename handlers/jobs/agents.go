package jobs

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/agents/oauth"
)

// Agents forgets unused clients.
func (r *Runner) Agents(clients *oauth.Service) {
	r.every(time.Hour, "agents", func(ctx context.Context) error {
		return clients.Purge(ctx, r.now())
	})
}
