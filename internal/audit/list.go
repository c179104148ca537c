package audit

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit/auditsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Service reads the audit.
type Service struct {
	DB *postgres.DB
	// CatchUp seals what waits. Which grant an event came under is worked out then.
	CatchUp func(ctx context.Context, tenantID uuid.UUID)
}

// Filter narrows a list. A zero field matches everything.
type Filter struct {
	Action     string
	AccountIDs []uuid.UUID // events by one of these accounts, or about it
	Handle     string      // beside those, the invitations to this address
	Cluster    string
	Since      time.Time // inclusive
	Until      time.Time // exclusive

	Namespace, Name string
	Verb            string // as in Event.Operation
	Resource        string // as in Details.Target, where the group and the subresource may be left out
	GrantID         uuid.UUID
	Outcome         string // allowed or refused
	HideDiscovery   bool
}

func (f Filter) params() (p auditsql.ListParams, err error) {
	p = auditsql.ListParams{
		Action: input.Fold(f.Action), Cluster: input.Fold(f.Cluster), Since: f.Since, Handle: input.Fold(f.Handle),
		AccountIds: append([]uuid.UUID{}, f.AccountIDs...), Namespace: input.Fold(f.Namespace),
		Name: strings.TrimSpace(f.Name), Operation: input.Fold(f.Verb), HideDiscovery: f.HideDiscovery,
	}
	p.Resource, p.Subresource, _ = strings.Cut(input.Fold(f.Resource), "/")
	p.Resource, p.ApiGroup, _ = strings.Cut(p.Resource, ".")
	if f.GrantID != uuid.Nil {
		p.GrantID = &f.GrantID
	}
	if f.Outcome != "" {
		p.Outcome, err = input.Choice("outcome", f.Outcome, "allowed", "refused")
	}
	if !f.Until.IsZero() && f.Until.Before(f.Since) {
		err = errors.Join(err, fault.Field("until", "audit.until_before_since"))
	}
	return p, err
}

// List gives admins and auditors the workspace's events, newest first.
func (s *Service) List(
	ctx context.Context, by actor.Actor, filter Filter, page paging.Request,
) (paging.Page[Event], error) {
	if err := by.MayReadAll(); err != nil {
		return paging.Page[Event]{}, err
	}
	params, err := filter.params()
	if err == nil {
		params.Before, params.BeforeID, err = page.Before()
	}
	if err == nil && params.GrantID != nil {
		s.CatchUp(ctx, by.TenantID)
	}
	if err != nil {
		return paging.Page[Event]{}, err
	}
	if !filter.Until.IsZero() && !filter.Until.After(params.Before) {
		params.Before, params.BeforeID = filter.Until, uuid.Nil
	}
	params.TenantID, params.Fetch = by.TenantID, page.Fetch()
	var rows []Row
	err = postgres.WithCustomPlans(ctx, s.DB, func(tx pgx.Tx) (err error) {
		rows, err = auditsql.New(tx).List(ctx, params)
		return err
	})
	events := paging.Cut(page, rows, func(row Row) Event {
		e, unread := FromRow(row)
		err = errors.Join(err, unread)
		return e
	}, func(e Event) string { return paging.TimeKey(e.At, e.ID) })
	return events, err
}
