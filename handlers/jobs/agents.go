package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/curfew/curfew/internal/agents/oauth"
)

// Agents forgets old sessions and unused clients.
func (r *Runner) Agents(clients *oauth.Service) {
	r.every(time.Hour, "agents", func(ctx context.Context) error {
		return errors.Join(clients.Agents.Purge(ctx, r.now()), clients.Purge(ctx, r.now()))
	})
}
