package mail

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/outbox/mail/mailsql"
	"github.com/curfew/curfew/internal/platform/metrics"
)

// retries are the waits after each failed attempt. With them the six attempts span 8 h 36 min.
var retries = []time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 6 * time.Hour}

func attemptsFor(kind Kind) int {
	if kind == Test {
		return 1 // one that turned up hours later would only confuse
	}
	return len(retries) + 1
}

// recordOutcome records an outcome. row is as it was before the call, but for its counts.
func (s *Service) recordOutcome(
	ctx context.Context, now time.Time, row mailsql.Email, o outcome,
) (wait time.Duration, err error) {
	// A shutdown must not lose the record of an e-mail that has left.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	q := mailsql.New(s.DB)
	if o.problem == "" {
		if Kind(row.Kind) == Notice {
			metrics.EmailNotices.Inc()
		}
		return 0, q.Sent(ctx, row.ID, now)
	}
	if o.perhapsSent && row.PerhapsSentAt == nil {
		row.PerhapsSentAt = &now
	}
	if o.problem == rateLimited {
		return o.retryAfter, q.Delay(ctx, mailsql.DelayParams{
			ID: row.ID, Claims: row.Claims, PerhapsSentAt: row.PerhapsSentAt,
			DueAt: now.Add(o.retryAfter), RequeueAt: now.Add(o.retryAfter + 2*time.Second),
		})
	}

	failure := mailsql.FailParams{
		ID: row.ID, Claims: row.Claims, PerhapsSentAt: row.PerhapsSentAt, DueAt: now,
		Problem: string(o.problem), ProblemDetail: o.detail, ProblemAt: &now,
		GiveUp: o.final() || int(row.Attempts) >= attemptsFor(Kind(row.Kind)),
	}
	if !failure.GiveUp {
		failure.DueAt = now.Add(retries[row.Attempts-1])
	}
	if recorded, err := q.Fail(ctx, failure); err != nil || recorded == 0 {
		return 0, err
	}
	log := s.Log.With("email_id", row.ID, "kind", row.Kind, "account_id", row.AccountID,
		"attempts", row.Attempts, "reason", o.problem, "detail", o.detail)
	if failure.GiveUp {
		metrics.EmailsLost.Inc()
		log.ErrorContext(ctx, "notify: e-mail not sent", "uncertain", row.PerhapsSentAt != nil)
	} else {
		metrics.EmailsDelayed.Inc()
		log.WarnContext(ctx, "notify: e-mail delayed", "retry_at", failure.DueAt)
	}
	return 0, nil
}
