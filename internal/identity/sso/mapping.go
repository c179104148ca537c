package sso

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Mapping gives the provider's groups and Curfew's that they stand for, for a caller that has decided who may. Without
// a provider that has a groups claim, usable is false.
func Mapping(ctx context.Context, db ssosql.DBTX, tenantID uuid.UUID) (links []GroupLink, usable bool, err error) {
	q := ssosql.New(db)
	usable, err = q.MapsGroups(ctx, tenantID)
	if err != nil {
		return nil, false, err
	}
	rows, err := q.GroupLinks(ctx, tenantID)
	mapped := paging.Map(rows, func(row ssosql.GroupLinksRow) GroupLink { return GroupLink{row.Value, row.Name} })
	return mapped, usable, err
}

// SetMapping replaces that mapping, and nothing else of the provider. Admins only.
func (s *Service) SetMapping(ctx context.Context, by actor.Actor, now time.Time, mapping []GroupLink) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	links, err := s.findGroups(ctx, by, mapping)
	if err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := ssosql.New(tx)
		provider, err := q.LockProvider(ctx, by.TenantID)
		if err != nil {
			return fault.Missing(err)
		}
		if err := storeMapping(ctx, q, now, by.TenantID, links, true); err != nil {
			return err
		}
		summary := input.Clip(mappingSummary(mapping), 1000)
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.SSOSave, Details: audit.Details{Name: provider.Issuer, Value: summary},
		})
	})
}

// storeMapping replaces the links, and has everyone confirmed again so that their groups follow. Refresh tokens are
// dropped unless the client that they were issued to is the same.
func storeMapping(
	ctx context.Context, q *ssosql.Queries, now time.Time, tenantID uuid.UUID, links []ssosql.GroupLinksRow,
	sameClient bool,
) error {
	if err := q.ClearGroupLinks(ctx, tenantID); err != nil {
		return err
	}
	for _, link := range links {
		if err := q.AddGroupLink(ctx, tenantID, link.Value, link.GroupID); err != nil {
			return err
		}
	}
	return q.Recheck(ctx, now, sameClient, tenantID)
}

// mappingSummary is a mapping on one line, for the audit.
func mappingSummary(links []GroupLink) string {
	return strings.ReplaceAll(strings.TrimSpace(WriteGroupLinks(links)), "\n", "; ")
}
