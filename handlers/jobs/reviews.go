package jobs

import (
	"context"
	"slices"
	"time"

	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/workflow/review"
	"github.com/curfew/curfew/views/email"
)

// Reviews prepares new reviews, and moves the open ones on.
func (r *Runner) Reviews(reviews *review.Service) {
	r.queue(review.PrepareQueue, 1)
	r.often(5*time.Second, "reviews", reviews.Sweep)
	work(r, 30*time.Minute, func(ctx context.Context, job review.PrepareJob) error {
		return reviews.Prepare(ctx, r.now(), job)
	})
}

// aboutReview gives nil to a reviewer who has nothing left to decide.
func (m mailer) aboutReview(ctx context.Context, reader email.Reader, e mail.Email) (*email.Letter, error) {
	if e.Kind == mail.ReviewShrunk {
		items, err := m.Reviews.Told(ctx, e.TenantID, *e.AboutID)
		if err != nil || len(items) == 0 {
			return nil, err
		}
		return new(email.ReviewShrunk(reader, items[0])), nil
	}
	waiting, err := review.Waiting(ctx, m.DB, reader.Actor("", ""))
	at := slices.IndexFunc(waiting, func(due review.Due) bool { return due.ID == *e.AboutID })
	if at < 0 {
		return nil, err
	}
	return new(email.ReviewWaiting(reader, waiting[at], e.Kind == mail.ReviewReminder)), nil
}
