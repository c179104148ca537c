package account

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account/accountsql"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// Changes are what admins change about an account. A nil field stays as it is.
type Changes struct {
	Role     *string    `json:"role,omitempty" doc:"member, auditor or admin"`
	Disabled *bool      `json:"disabled,omitempty"`
	OwnerID  *uuid.UUID `json:"owner_id,omitempty" doc:"Bots only"`
}

// Update changes an account. Admins only. Disabling ends its sign-ins and tokens for good, and
// with them its streams; its grants stay, and work again if it is enabled. Taking away the last
// person who is an admin is a Conflict.
func (s *Service) Update(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, to Changes,
) (after Account, err error) {
	err = s.manage(ctx, by, id, func(tx pgx.Tx, before Account) (err error) {
		if before.Pending {
			return fault.New(fault.Conflict, "account.not_joined")
		}
		after = before
		if to.Role != nil {
			after.Role, err = input.Choice("role", *to.Role, actor.Roles...)
			if err != nil {
				return err
			}
		}
		if to.Disabled != nil {
			after.Disabled = *to.Disabled
		}
		var owner Account
		if to.OwnerID != nil {
			owner, err = Load(ctx, tx, by.TenantID, *to.OwnerID)
			if err != nil {
				return err
			}
			if before.Kind != actor.Bot || owner.Kind != actor.Person || owner.Disabled {
				return fault.Field("owner_id", "account.bad_owner")
			}
			after.OwnerID = &owner.ID
		}
		if err := store(ctx, tx, now, after); err != nil {
			return err
		}
		if after.Role == actor.Admin && before.Role != actor.Admin {
			if err := credential.RecheckFactor(ctx, tx, id); err != nil {
				return err
			}
		}
		return audit.Record(ctx, tx, by, now, eventsOf(before, after, owner)...)
	})
	return after, err
}

// eventsOf lists what differs between two states of an account. The owner is the new one, if there is one.
func eventsOf(before, after, owner Account) (events []audit.Event) {
	add := func(action audit.Action, value string) {
		event := after.Event(action)
		event.Value, event.Sensitivity.WasAdmin = value, before.Role == actor.Admin
		events = append(events, event)
	}
	if after.Role != before.Role {
		add(audit.AccountRole, string(after.Role))
	}
	if owner.ID != uuid.Nil && (before.OwnerID == nil || *before.OwnerID != owner.ID) {
		add(audit.AccountOwner, owner.Handle)
	}
	if after.Disabled && !before.Disabled {
		add(audit.AccountDisable, "")
	}
	if before.Disabled && !after.Disabled {
		add(audit.AccountEnable, "")
	}
	return events
}

// Delete disables an account for good, takes it out of its groups and revokes its grants. Its
// history keeps its name, and its address is free again. Admins only; never the last admin.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	return s.manage(ctx, by, id, func(tx pgx.Tx, gone Account) error { return remove(ctx, tx, by, now, gone) })
}

func remove(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, gone Account) error {
	gone.Disabled = true
	if err := store(ctx, tx, now, gone); err != nil {
		return err
	}
	if err := accountsql.New(tx).Delete(ctx, gone.ID, &now); err != nil {
		return err
	}
	if err := group.LeaveAll(ctx, tx, by, now, gone.ID); err != nil {
		return err
	}
	if err := grant.RevokeAllOf(ctx, tx, by, now, gone.ID); err != nil {
		return err
	}
	event := gone.Event(audit.AccountDelete)
	event.Sensitivity.WasAdmin = gone.Role == actor.Admin
	return audit.Record(ctx, tx, by, now, event)
}

// manage runs one change to an account at a time in a workspace, so that two admins who remove each
// other at once cannot both see the other remain.
func (s *Service) manage(ctx context.Context, by actor.Actor, id uuid.UUID, change func(pgx.Tx, Account) error) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := accountsql.New(tx)
		if err := q.LockWorkspace(ctx, by.TenantID); err != nil {
			return err
		}
		row, err := q.Lock(ctx, by.TenantID, id)
		if err != nil {
			return fault.Missing(err)
		}
		if err := credential.ReauthorizeAndLock(ctx, tx, id); err != nil {
			return err
		}
		if err := change(tx, fromRow(row)); err != nil {
			return err
		}
		left, err := q.HasAdmin(ctx, by.TenantID)
		if err == nil && !left {
			return fault.New(fault.Conflict, "account.last_admin")
		}
		return err
	})
}

func store(ctx context.Context, tx pgx.Tx, now time.Time, a Account) error {
	q := accountsql.New(tx)
	if err := q.Update(ctx, accountsql.UpdateParams{
		ID: a.ID, Role: string(a.Role), OwnerID: a.OwnerID, Disabled: a.Disabled, Now: now,
	}); err != nil || !a.Disabled {
		return err
	}
	_, err := credential.End(ctx, tx, now, credential.Disabled, a.ID)
	return err
}
