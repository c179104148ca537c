package review

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/review/reviewsql"
)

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
	ids, err := reviewsql.New(s.DB).Unfinished(ctx, r.ID, overdue)
	for _, id := range ids {
		if overdue {
			err = errors.Join(err, s.settleUnanswered(ctx, now, r, id))
		}
		err = errors.Join(err, s.follow(ctx, now, r.TenantID, r.ID, id), ctx.Err())
		if ctx.Err() != nil {
			return err
		}
	}
	return errors.Join(err, s.closeIfDone(ctx, now, r.TenantID, r.ID))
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
		q := reviewsql.New(tx)
		if closed, err := q.Close(ctx, id, &now); err != nil || closed == 0 {
			return err
		}
		rows, err := q.Reviews(ctx, tenantID, &id)
		if err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor.System(tenantID), now, audit.Event{
			Action: audit.ReviewClose, Details: audit.Details{TargetID: &id, Name: rows[0].Review.Name},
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
