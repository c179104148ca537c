package invite

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/invite/invitesql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
)

func addGroups(ctx context.Context, tx pgx.Tx, tenantID, inviteID uuid.UUID, groupIDs []uuid.UUID) error {
	for i, id := range groupIDs {
		if slices.Contains(groupIDs[:i], id) {
			continue
		}
		if added, err := invitesql.New(tx).AddGroup(ctx, inviteID, tenantID, id); err != nil {
			return err
		} else if added == 0 {
			return fault.ErrNotFound.On("group_ids")
		}
	}
	return nil
}

// withGroups fills in the groups that some invitations name, leaving out those that were deleted since.
func withGroups(ctx context.Context, db invitesql.DBTX, invites []Invite) error {
	rows, err := invitesql.New(db).Groups(ctx, paging.Map(invites, func(i Invite) uuid.UUID { return i.ID }))
	for _, row := range rows {
		i := &invites[slices.IndexFunc(invites, func(i Invite) bool { return i.ID == row.InviteID })]
		i.GroupIDs, i.Groups = append(i.GroupIDs, row.ID), append(i.Groups, row.Name)
	}
	return err
}

// joinGroups acts in the inviter's name.
func joinGroups(ctx context.Context, tx pgx.Tx, now time.Time, invite Invite, accountID uuid.UUID) error {
	rows, err := invitesql.New(tx).Groups(ctx, []uuid.UUID{invite.ID})
	for i := 0; i < len(rows) && err == nil; i++ {
		err = group.AddInTx(ctx, tx, invite.inviter, now, group.ByAdmin, rows[i].ID, accountID)
	}
	return err
}
