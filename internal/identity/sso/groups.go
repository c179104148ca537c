package sso

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/platform/actor"
)

// linksFor compares exactly: at a provider, Admins and admins may be two groups with two owners.
func linksFor(
	ctx context.Context, db ssosql.DBTX, tenantID uuid.UUID, claimed []string,
) ([]ssosql.GroupLinksRow, error) {
	links, err := ssosql.New(db).GroupLinks(ctx, tenantID)
	return slices.DeleteFunc(links, func(l ssosql.GroupLinksRow) bool { return !slices.Contains(claimed, l.Value) }), err
}

// mapGroups makes an account's memberships follow the claim, but for those that another source keeps.
func mapGroups(ctx context.Context, tx pgx.Tx, now time.Time, tenantID, accountID uuid.UUID, claimed []string) error {
	wanted, err := linksFor(ctx, tx, tenantID, claimed)
	if err != nil {
		return err
	}
	mapped, err := ssosql.New(tx).MappedMemberships(ctx, accountID)
	if err != nil {
		return err
	}
	for _, link := range wanted {
		if err := group.AddInTx(ctx, tx, actor.System(tenantID), now, group.BySignOn, link.GroupID, accountID); err != nil {
			return err
		}
	}
	for _, id := range mapped {
		if slices.ContainsFunc(wanted, func(l ssosql.GroupLinksRow) bool { return l.GroupID == id }) {
			continue
		}
		if err := group.RemoveInTx(ctx, tx, actor.System(tenantID), now, group.BySignOn, id, accountID); err != nil {
			return err
		}
	}
	return nil
}
