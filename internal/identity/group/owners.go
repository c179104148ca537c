package group

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/group/groupsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
)

// MaxOwners is how many owners a group may have.
const MaxOwners = 20

// SetOwners says which people see and review a group's access. Admins only. One who is not in the workspace is
// NotFound.
func (s *Service) SetOwners(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, ids []uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	} else if len(ids) > MaxOwners {
		return fault.Field("owner_ids", "scope.too_many", fault.Args{Count: MaxOwners})
	}
	ids = append([]uuid.UUID{}, ids...)
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := groupsql.New(tx)
		name, err := q.Lock(ctx, by.TenantID, id)
		if err != nil {
			return fault.Missing(err)
		}
		people, err := q.Accounts(ctx, by.TenantID, ids)
		if err != nil {
			return err
		}
		for _, ownerID := range ids {
			if !slices.ContainsFunc(people, func(person groupsql.AccountsRow) bool { return person.ID == ownerID }) {
				return fault.ErrNotFound.On("owner_ids")
			}
		}
		handles := paging.Map(people, func(person groupsql.AccountsRow) string { return person.Handle })
		if slices.ContainsFunc(handles, actor.IsBot) {
			return fault.Field("owner_ids", "config.bad_owners", fault.Args{Count: MaxOwners})
		}
		before, err := q.Owners(ctx, id)
		if err != nil || slices.Equal(handles, paging.Map(before, func(o groupsql.OwnersRow) string { return o.Handle })) {
			return err
		}
		if err := q.SetOwners(ctx, by.TenantID, id, ids); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.GroupOwners, Details: audit.Details{TargetID: &id, Group: name, Value: strings.Join(handles, ", ")},
		})
	})
}

// Owned lists the groups that the actor owns.
func (s *Service) Owned(ctx context.Context, by actor.Actor) ([]Group, error) {
	rows, err := groupsql.New(s.DB).Owned(ctx, by.ID)
	return paging.Map(rows, func(row groupsql.OwnedRow) Group { return Group{ID: row.ID, Name: row.Name} }), err
}
