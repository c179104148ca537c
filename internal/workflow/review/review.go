// Package review runs the rounds in which owners confirm, shrink or end standing access, and keeps them as evidence.
package review

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/review/reviewsql"
)

const (
	// Grace is how long access that a review ends goes on, so that the usual notices warn first.
	Grace = 7 * input.Day
	// Window is how far back an item's use is read.
	Window = 90 * input.Day
	// UsualLength is how long reviewers have in a review that starts by itself.
	UsualLength = 14 * input.Day
	// MaxName is the longest name of a review, in characters.
	MaxName = 200
	// MaxNote is the longest note on a decision.
	MaxNote = 1000
	// MaxItems is the most items that one answer holds.
	MaxItems = 20_000
)

// Service keeps the reviews.
type Service struct {
	DB     *postgres.DB
	Grants *grant.Service
	Groups *group.Service
	Roles  *role.Service
	Rules  *rule.Service
	Seals  *seal.Service
	Mail   *mail.Service
}

// Review is one round.
type Review struct {
	ID         uuid.UUID  `json:"id"`
	Name       string     `json:"name"`
	StartedAt  time.Time  `json:"started_at"`
	StartedBy  string     `json:"started_by"`
	DueAt      time.Time  `json:"due_at"`
	Unanswered Decision   `json:"unanswered" enum:"keep,end"`
	Status     string     `json:"status" enum:"preparing,open,closed"`
	ClosedAt   *time.Time `json:"closed_at,omitempty"`
	Total      int        `json:"total"`
	Prepared   int        `json:"prepared" doc:"How many items have their use worked out. They are listed once all have"`
	Open       int        `json:"open" doc:"How many are undecided, or wait for a change elsewhere"`
}

// The statuses of a Review.
const (
	Preparing = "preparing"
	Open      = "open"
	Closed    = "closed"
)

// Terms are a review as an admin asks for it.
type Terms struct {
	Name       string    `json:"name"`
	DueAt      time.Time `json:"due_at"`
	Unanswered string    `json:"unanswered,omitempty" doc:"keep, the default, or end"`
}

func reviewOf(row reviewsql.ReviewsRow) Review {
	stored, status := row.Review, Open
	if stored.ClosedAt != nil {
		status = Closed
	} else if stored.ReadyAt == nil {
		status = Preparing
	}
	return Review{
		ID: stored.ID, Name: stored.Name, StartedAt: stored.StartedAt, StartedBy: stored.StartedBy, DueAt: stored.DueAt,
		Unanswered: Decision(stored.Unanswered), Status: status, ClosedAt: stored.ClosedAt,
		Total: int(row.Total), Prepared: int(row.Prepared), Open: int(row.Open),
	}
}

// Start notes all standing access as it is now, and leaves its use to a job. Admins only.
func (s *Service) Start(ctx context.Context, by actor.Actor, now time.Time, terms Terms) (Review, error) {
	if err := by.MayManage(); err != nil {
		return Review{}, err
	}
	name, nameErr := input.Line("name", terms.Name, MaxName)
	unanswered, choiceErr := input.Choice("unanswered", cmp.Or(terms.Unanswered, string(Keep)), Keep, End)
	var dueErr error
	if !terms.DueAt.After(now) || terms.DueAt.Sub(now) > grant.MaxLead {
		dueErr = fault.Field("due_at", "reviews.bad_due")
	}
	if err := errors.Join(nameErr, choiceErr, dueErr); err != nil {
		return Review{}, err
	}
	id := uuid.New()
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := reviewsql.New(tx)
		if err := q.Insert(ctx, reviewsql.InsertParams{
			ID: id, TenantID: by.TenantID, Name: name, StartedAt: now, StartedBy: by.Handle, DueAt: terms.DueAt,
			Unanswered: string(unanswered),
		}); err != nil {
			return err
		}
		if err := q.Fill(ctx, id, by.TenantID, now); err != nil {
			return err
		}
		if err := s.DB.Enqueue(ctx, tx, PrepareJob{by.TenantID, id}); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.ReviewStart, Details: audit.Details{TargetID: &id, Name: name, EndsAt: &terms.DueAt},
		})
	}); err != nil {
		return Review{}, err
	}
	return s.Get(ctx, by, id)
}

// List gives admins and auditors the reviews, newest first.
func (s *Service) List(ctx context.Context, by actor.Actor, page paging.Request) (paging.Page[Review], error) {
	if err := by.MayReadAll(); err != nil {
		return paging.Page[Review]{}, err
	}
	return s.list(ctx, by.TenantID, nil, page)
}

func (s *Service) list(
	ctx context.Context, tenantID uuid.UUID, id *uuid.UUID, page paging.Request,
) (found paging.Page[Review], err error) {
	params := reviewsql.ReviewsParams{TenantID: tenantID, ID: id, Fetch: page.Fetch()}
	params.Before, params.BeforeID, err = page.Before()
	if err != nil {
		return found, err
	}
	rows, err := reviewsql.New(s.DB).Reviews(ctx, params)
	return paging.Cut(page, rows, reviewOf, func(r Review) string { return paging.TimeKey(r.StartedAt, r.ID) }), err
}

// Get gives admins and auditors one review.
func (s *Service) Get(ctx context.Context, by actor.Actor, id uuid.UUID) (Review, error) {
	if err := by.MayReadAll(); err != nil {
		return Review{}, err
	}
	found, err := s.list(ctx, by.TenantID, &id, paging.Request{})
	if err != nil {
		return Review{}, err
	} else if len(found.Items) == 0 {
		return Review{}, fault.ErrNotFound
	}
	return found.Items[0], nil
}

// Due is a review in which someone has items to decide.
type Due struct {
	ID    uuid.UUID `json:"id"`
	Name  string    `json:"name"`
	DueAt time.Time `json:"due_at"`
}

// Waiting lists the reviews that wait for the actor.
func Waiting(ctx context.Context, db reviewsql.DBTX, by actor.Actor) ([]Due, error) {
	rows, err := reviewsql.New(db).Waiting(ctx, by.TenantID, by.IsAdmin(), by.ID)
	return paging.Map(rows, func(row reviewsql.WaitingRow) Due { return Due(row) }), err
}
