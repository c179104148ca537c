package audit

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/audit/auditsql"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Service reads the audit.
type Service struct{ DB *postgres.DB }

// Filter narrows a list. A zero field matches everything.
type Filter struct {
	Action    string
	AccountID uuid.UUID // events by this account, or about it
	Cluster   string
	Since     time.Time // inclusive
	Until     time.Time // exclusive
}

// List gives admins and auditors the workspace's events, newest first.
func (s *Service) List(
	ctx context.Context, by actor.Actor, filter Filter, page paging.Request,
) (paging.Page[Event], error) {
	if err := by.MayOversee(); err != nil {
		return paging.Page[Event]{}, err
	}
	before, beforeID, err := page.Before()
	if err != nil {
		return paging.Page[Event]{}, err
	}
	if !filter.Until.IsZero() && !filter.Until.After(before) {
		before, beforeID = filter.Until, uuid.Nil
	}
	params := auditsql.ListParams{
		TenantID: by.TenantID, Action: input.Fold(filter.Action), Cluster: input.Fold(filter.Cluster),
		Since: filter.Since, Before: before, BeforeID: beforeID, Fetch: page.Fetch(),
	}
	if filter.AccountID != uuid.Nil {
		params.AccountID = &filter.AccountID
	}
	var rows []auditsql.AuditEvent
	err = postgres.WithCustomPlans(ctx, s.DB, func(tx pgx.Tx) (err error) {
		rows, err = auditsql.New(tx).List(ctx, params)
		return err
	})
	events := paging.Cut(page, rows, func(row auditsql.AuditEvent) Event {
		e := Event{
			ID: row.ID, TenantID: row.TenantID, At: row.At, Action: Action(row.Action), Actor: row.Actor, ActorID: row.ActorID,
			Address: row.Address, TokenID: row.TokenID, AccountID: row.AccountID, Cluster: row.Cluster,
		}
		if row.Status != nil {
			e.Status = int(*row.Status)
		}
		err = errors.Join(err, json.Unmarshal(row.Details, &e.Details))
		return e
	}, func(e Event) string { return paging.TimeKey(e.At, e.ID) })
	return events, err
}
