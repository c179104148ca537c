package slackapp

import (
	"context"
	"errors"
	"time"

	"github.com/slack-go/slack"

	"github.com/curfew/curfew/internal/outbox/slackapp/slackappsql"
	"github.com/curfew/curfew/internal/platform/sleep"
)

// rate allows a burst of calls, and then one for each interval.
type rate struct {
	name     string
	interval time.Duration
	burst    time.Duration
}

// In any minute, each stays within what Slack documents.
var (
	posts      = rate{"chat.postMessage", time.Minute / 240, 10}
	updates    = rate{"chat.update", time.Minute / 39, 10}
	lookUps    = rate{"users.lookupByEmail", time.Minute / 39, 10}
	listings   = rate{"users.list", time.Minute / 16, 3}
	profiles   = rate{"users.info", time.Minute / 79, 20}
	ephemerals = rate{"chat.postEphemeral", time.Minute / 79, 20}
	dialogs    = rate{"views.open", time.Minute / 79, 20}
)

func postsTo(channel string) rate { return rate{"to " + channel, 1200 * time.Millisecond, 1} }

// longestWait keeps a claimed message well within its lease.
const longestWait = 8 * time.Second

// await reserves the next call in a shared rate limit, and waits for it. If that is too far off, it fails as Slack
// would have.
func (a *App) await(ctx context.Context, r rate) error {
	now := a.service.Now()
	free, err := slackappsql.New(a.service.DB).ReserveCall(ctx, a.TenantID, r.name, now, r.interval.Seconds())
	if err != nil {
		return err
	}
	wait := free.Sub(now) - r.burst*r.interval
	if wait > longestWait {
		return &slack.RateLimitedError{RetryAfter: wait}
	}
	return sleep.For(ctx, wait)
}

func retryAfter(err error) time.Duration {
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return max(limited.RetryAfter, time.Second)
	}
	return 0
}

// answered notes how a call went, and returns its error. A Retry-After holds every replica back, and any other failure
// is shown in Settings.
func (a *App) answered(ctx context.Context, r rate, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if wait := retryAfter(err); wait > 0 {
		until := a.service.Now().Add(wait + (r.burst-1)*r.interval)
		return errors.Join(err, slackappsql.New(a.service.DB).DelayCalls(ctx, until, a.TenantID, r.name))
	}
	a.noteFailure(ctx, r.name, err)
	return err
}

func (a *App) noteFailure(ctx context.Context, what string, failure error) {
	err := slackappsql.New(a.service.DB).Failed(ctx, a.TenantID, what+": "+describe(failure), new(a.service.Now()))
	a.service.warn(ctx, err)
}

func (s *Service) warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.Log.WarnContext(ctx, "slack: work failed", "error", describe(err))
	}
}
