package review

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/review/reviewsql"
)

// itemsInARound is how many items of each kind one Sweep moves on in a review, which leaves time for the other reviews.
const itemsInARound = 250

// Sweep starts, reminds of, settles and closes the reviews of every workspace whose time has come.
func (s *Service) Sweep(ctx context.Context, now time.Time) error {
	open, err := reviewsql.New(s.DB).Open(ctx)
	for _, r := range open {
		if r.ReadyAt != nil {
			err = errors.Join(err, s.advance(ctx, now, r))
		}
	}
	return errors.Join(err, s.startScheduled(ctx, now))
}

func (s *Service) advance(ctx context.Context, now time.Time, r reviewsql.Review) error {
	overdue := !now.Before(r.DueAt)
	if r.RemindedAt == nil && !overdue && r.DueAt.Sub(now) < r.DueAt.Sub(r.StartedAt)/4 {
		if err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
			if first, err := reviewsql.New(tx).SetReminded(ctx, r.ID, &now); err != nil || first == 0 {
				return err
			}
			return s.tell(ctx, tx, now, r.TenantID, r.ID, mail.ReviewReminder)
		}); err != nil {
			return err
		}
	}
	ids, err := reviewsql.New(s.DB).Unfinished(ctx, r.ID, overdue, itemsInARound)
	if err != nil {
		return err
	}
	changed, waiting, err := s.changedElsewhere(ctx, now, r.ID)
	for _, id := range append(ids, changed...) {
		if overdue {
			err = errors.Join(err, s.settleUnanswered(ctx, now, r, id))
		}
		err = errors.Join(err, s.follow(ctx, now, r.TenantID, r.ID, id), ctx.Err())
		if ctx.Err() != nil {
			return err
		}
	}
	if waiting {
		return err
	}
	return errors.Join(err, s.closeIfDone(ctx, now, r.TenantID, r.ID))
}

// changedElsewhere picks, of the items that wait for a change elsewhere, some for which one was made. It also says
// whether any still waits. Thousands may do so for months, so it reads them all at once.
func (s *Service) changedElsewhere(
	ctx context.Context, now time.Time, reviewID uuid.UUID,
) (changed []uuid.UUID, waiting bool, err error) {
	ids, err := reviewsql.New(s.DB).WaitingElsewhere(ctx, reviewID)
	if err != nil || len(ids) == 0 {
		return nil, false, err
	}
	targets, err := s.targets(ctx, now, ids...)
	for _, t := range targets {
		if t.waits(now) {
			waiting = true
		} else {
			changed = append(changed, t.ItemID)
		}
	}
	rand.Shuffle(len(changed), func(i, j int) { changed[i], changed[j] = changed[j], changed[i] })
	return changed[:min(len(changed), itemsInARound)], waiting, err
}

func (s *Service) settleUnanswered(ctx context.Context, now time.Time, r reviewsql.Review, id uuid.UUID) error {
	return s.DB.InOneTx(ctx, func(ctx context.Context) error {
		item, err := s.lock(ctx, r.TenantID, r.ID, id)
		if err != nil || item.Outcome != "" {
			return err
		}
		system := actor.System(r.TenantID)
		if Decision(r.Unanswered) == End {
			item.Decision, item.DecidedBy = End, system.Handle
		}
		return s.settle(ctx, system, now, item)
	})
}

func (s *Service) closeIfDone(ctx context.Context, now time.Time, tenantID, id uuid.UUID) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		name, err := reviewsql.New(tx).Close(ctx, id, &now)
		if postgres.IsMissing(err) {
			return nil
		} else if err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor.System(tenantID), now, audit.Event{
			Action: audit.ReviewClose, Details: audit.Details{TargetID: &id, Name: name},
		})
	})
}

// startScheduled checks again under the workspace's lock, so that replicas start one review between them.
func (s *Service) startScheduled(ctx context.Context, now time.Time) error {
	q := reviewsql.New(s.DB)
	due, err := q.Scheduled(ctx, now)
	for _, workspace := range due {
		err = errors.Join(err, s.DB.InOneTx(ctx, func(ctx context.Context) error {
			if err := q.LockWorkspace(ctx, workspace.ID); err != nil {
				return err
			}
			if still, err := q.Scheduled(ctx, now); err != nil || !slices.Contains(still, workspace) {
				return err
			}
			length := min(UsualLength, time.Duration(workspace.ReviewEveryDays)*input.Day)
			_, err := s.Start(ctx, actor.System(workspace.ID), now, Terms{
				Name: now.UTC().Format(time.DateOnly), DueAt: now.Add(length),
			})
			return err
		}))
	}
	return err
}
