package jobs

import (
	"context"
	"time"

	"github.com/curfew/curfew/handlers/slackbot"
	"github.com/curfew/curfew/internal/outbox/slackapp"
)

// Slack finds the notices that are due there, sends every message, and listens for clicks.
func (r *Runner) Slack(apps *slackapp.Service, bot *slackbot.Bot) {
	r.often(2*time.Second, "find_slack_notices", func(ctx context.Context, now time.Time) error {
		if used, err := apps.InUse(ctx); err != nil || !used {
			return err
		}
		return bot.Notices.QueueDueInSlack(ctx, now)
	})
	r.every(time.Hour, "purge_slack_messages", func(ctx context.Context) error { return apps.Purge(ctx, r.now()) })
	r.loops = append(r.loops, func(ctx context.Context) { apps.Run(ctx, bot.Compose, bot.Answer) })
}
