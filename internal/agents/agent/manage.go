package agent

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/agents/agent/agentsql"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const recentCalls = 50

// Detail is a session with what it was given and what it has done.
type Detail struct {
	Session Session       `json:"session"`
	Grants  []grant.Grant `json:"grants"`
	Calls   []Call        `json:"calls" doc:"The latest 50, newest first"`
}

// List gives an account's sessions, newest first, to itself, admins and auditors. With no account it
// gives the workspace's.
func (s *Service) List(
	ctx context.Context, by actor.Actor, now time.Time, accountID *uuid.UUID, page paging.Request,
) (paging.Page[Session], error) {
	if accountID == nil || *accountID != by.ID {
		if err := by.MayReadAll(); err != nil {
			return paging.Page[Session]{}, err
		}
	}
	before, beforeID, err := page.Before()
	if err != nil {
		return paging.Page[Session]{}, err
	}
	var rows []agentsql.NamedAgentSession
	err = postgres.WithCustomPlans(ctx, s.DB, func(tx pgx.Tx) (err error) {
		rows, err = agentsql.New(tx).List(ctx, agentsql.ListParams{
			TenantID: by.TenantID, AccountID: accountID, Before: before, BeforeID: beforeID, Fetch: page.Fetch(),
		})
		return err
	})
	if err == nil && len(rows) == 0 && accountID != nil {
		_, err = agentsql.New(s.DB).Holder(ctx, by.TenantID, *accountID)
	}
	return paging.Cut(page, rows,
		func(row agentsql.NamedAgentSession) Session { return fromRow(row, now) },
		func(s Session) string { return paging.TimeKey(s.StartsAt, s.ID) }), fault.Missing(err)
}

// Get gives a session to its account, admins and auditors. With an account, any other's is NotFound.
func (s *Service) Get(
	ctx context.Context, by actor.Actor, now time.Time, accountID *uuid.UUID, id uuid.UUID,
) (d Detail, err error) {
	d.Session, err = Find(ctx, s.DB, by, by.MayReadAll, now, accountID, id)
	if err != nil {
		return Detail{}, err
	}
	d.Grants, err = s.Grants(ctx, now, d.Session)
	if err != nil {
		return Detail{}, err
	}
	d.Calls, err = s.Calls(ctx, recentCalls, d.Session)
	return d, err
}

// Revoke ends a session, for its account and admins. With an account, any other's is NotFound.
// One that is over already is a Conflict.
func (s *Service) Revoke(ctx context.Context, by actor.Actor, now time.Time, accountID *uuid.UUID, id uuid.UUID) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		session, err := Find(ctx, tx, by, by.MayManage, now, accountID, id)
		if err != nil {
			return err
		} else if session.Status != grant.Active {
			return fault.New(fault.Conflict, "agent.over")
		}
		return End(ctx, tx, by, now, session, "")
	})
}

// End is Revoke for a caller that has decided who may. The reason is a word for the audit.
func End(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, session Session, reason string) error {
	if ended, err := credential.RevokeAgentSession(ctx, tx, now, session.AccountID, session.ID); err != nil || !ended {
		return err
	}
	event := session.event(audit.AgentRevoke)
	event.Value = reason
	return audit.Record(ctx, tx, by, now, event)
}

// Find gives a session to its account, and to others if mayForOthers lets it. With an account, any other's is
// NotFound.
func Find(
	ctx context.Context, db agentsql.DBTX, by actor.Actor, mayForOthers func() error,
	now time.Time, accountID *uuid.UUID, id uuid.UUID,
) (Session, error) {
	if accountID == nil || *accountID != by.ID {
		if err := mayForOthers(); err != nil {
			return Session{}, err
		}
	}
	row, err := agentsql.New(db).Get(ctx, id)
	if err == nil && (row.TenantID != by.TenantID || accountID != nil && row.AccountID != *accountID) {
		return Session{}, fault.ErrNotFound
	}
	return fromRow(row, now), fault.Missing(err)
}
