// Package group keeps groups of accounts. Joining one takes effect as a grant does, and leaving as a revoke.
package group

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/group/groupsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// MaxName is the longest name of a group, in characters.
const MaxName = 100

// Service keeps the groups.
type Service struct{ DB *postgres.DB }

// Group is a named set of accounts.
type Group struct {
	ID          uuid.UUID   `json:"id"`
	Name        string      `json:"name"`
	MemberCount int         `json:"member_count"`
	CreatedAt   time.Time   `json:"created_at"`
	OwnerIDs    []uuid.UUID `json:"owner_ids,omitempty" doc:"When one group is shown: who sees and reviews its access"`
	Owners      []string    `json:"owners,omitempty"`
}

func fromRow(row groupsql.ListRow) Group {
	return Group{ID: row.ID, Name: row.Name, MemberCount: int(row.MemberCount), CreatedAt: row.CreatedAt}
}

// List gives admins and auditors the groups by name.
func (s *Service) List(ctx context.Context, by actor.Actor, page paging.Request) (paging.Page[Group], error) {
	if err := by.MayReadAll(); err != nil {
		return paging.Page[Group]{}, err
	}
	after, err := page.After()
	if err != nil {
		return paging.Page[Group]{}, err
	}
	rows, err := groupsql.New(s.DB).List(ctx, by.TenantID, after, page.Fetch())
	return paging.Cut(page, rows, fromRow, func(g Group) string { return g.Name }), err
}

// Get gives admins, auditors and its owners one group.
func (s *Service) Get(ctx context.Context, by actor.Actor, id uuid.UUID) (Group, error) {
	q := groupsql.New(s.DB)
	owners, err := q.Owners(ctx, id)
	if err != nil {
		return Group{}, err
	}
	if !slices.ContainsFunc(owners, func(owner groupsql.OwnersRow) bool { return owner.ID == by.ID }) {
		if err := by.MayReadAll(); err != nil {
			return Group{}, err
		}
	}
	row, err := q.Find(ctx, by.TenantID, id, "")
	if err != nil {
		return Group{}, fault.Missing(err)
	}
	found := fromRow(groupsql.ListRow(row))
	for _, owner := range owners {
		found.OwnerIDs, found.Owners = append(found.OwnerIDs, owner.ID), append(found.Owners, owner.Handle)
	}
	return found, nil
}

// Find gives admins and auditors the group that was typed into field. An unknown one is Invalid.
func (s *Service) Find(ctx context.Context, by actor.Actor, field, name string) (Group, error) {
	if err := by.MayReadAll(); err != nil {
		return Group{}, err
	}
	row, err := groupsql.New(s.DB).Find(ctx, by.TenantID, uuid.Nil, strings.TrimSpace(name))
	if postgres.IsMissing(err) {
		return Group{}, fault.Field(field, "group.unknown", fault.Args{Value: input.Excerpt(name)})
	}
	return fromRow(groupsql.ListRow(row)), err
}

// CheckName gives a group's name as it would be stored.
func CheckName(typed string) (string, error) { return input.Line("name", typed, MaxName) }

// Create adds an empty group. Admins only. A name in use, in any letter case, is a Conflict.
func (s *Service) Create(ctx context.Context, by actor.Actor, now time.Time, name string) (Group, error) {
	if err := by.MayManage(); err != nil {
		return Group{}, err
	}
	name, err := CheckName(name)
	if err != nil {
		return Group{}, err
	}
	made := Group{ID: uuid.New(), Name: name, CreatedAt: now}
	return made, s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := groupsql.New(tx).Insert(ctx, made.ID, by.TenantID, name, now); err != nil {
			return fault.Duplicate(err, "name", name)
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.GroupCreate, Details: audit.Details{TargetID: &made.ID, Group: name},
		})
	})
}

// Delete removes a group, revokes its grants and ends its memberships. Admins only.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := groupsql.New(tx)
		name, err := q.Delete(ctx, by.TenantID, id, &now)
		if err != nil {
			return fault.Missing(err)
		}
		if err := q.Empty(ctx, id, &now, by.AccountID()); err != nil {
			return err
		}
		if err := grant.RevokeAllOf(ctx, tx, by, now, id); err != nil {
			return err
		}
		if err := grant.EndDependents(ctx, tx, by, now, id, nil); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.GroupDelete, Details: audit.Details{TargetID: &id, Group: name},
		})
	})
}

// Rename gives a group another name. Admins only. A name in use is a Conflict.
func (s *Service) Rename(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, name string) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	name, err := CheckName(name)
	if err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		was, err := groupsql.New(tx).Rename(ctx, name, by.TenantID, id)
		if err != nil || was == name {
			return fault.Missing(fault.Duplicate(err, "name", name))
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.GroupRename, Details: audit.Details{TargetID: &id, Group: name, Name: was},
		})
	})
}
