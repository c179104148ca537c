package grant

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
)

// ChangeKind is a step in a grant's life.
type ChangeKind string

// The steps.
const (
	Created   ChangeKind = "created"
	Moved     ChangeKind = "moved"
	Withdrawn ChangeKind = "revoked"
)

// Change is one step, with the end that was in force after it.
type Change struct {
	At     time.Time  `json:"at"`
	Author string     `json:"author"`
	Kind   ChangeKind `json:"kind" enum:"created,moved,revoked"`
	EndsAt *time.Time `json:"ends_at"`
}

// Get gives admins and auditors a grant and its history, oldest step first.
func (s *Service) Get(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (Grant, []Change, error) {
	if err := by.MayReadAll(); err != nil {
		return Grant{}, nil, err
	}
	g, err := load(ctx, s.DB, by.TenantID, id, now)
	if err != nil {
		return Grant{}, nil, err
	}
	changes, err := grantsql.New(s.DB).Changes(ctx, id)
	return g, paging.Map(changes, func(c grantsql.ChangesRow) Change {
		return Change{At: c.At, Author: c.Author, Kind: ChangeKind(c.Kind), EndsAt: c.EndsAt}
	}), err
}

// record writes a step to the history, which is kept for good, and to the audit, which is pruned.
func record(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, g Grant, kind ChangeKind, event audit.Event,
) error {
	if err := grantsql.New(tx).InsertChange(ctx, grantsql.InsertChangeParams{
		ID: uuid.Must(uuid.NewV7()), TenantID: by.TenantID, GrantID: g.ID, At: now, AuthorID: by.AccountID(),
		Kind: string(kind), EndsAt: g.EndsAt,
	}); err != nil {
		return err
	}
	return audit.Record(ctx, tx, by, now, event)
}
