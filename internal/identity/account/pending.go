package account

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account/accountsql"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// CreatePending makes an account for a checked address whose owner has not joined, so that it can be given groups and
// grants. Nobody can use it, and it is no invitation. Admins only.
func (s *Service) CreatePending(ctx context.Context, by actor.Actor, now time.Time, email string) (uuid.UUID, error) {
	if err := by.MayManage(); err != nil {
		return uuid.Nil, err
	}
	expected := Account{ID: uuid.New(), Handle: email}
	return expected.ID, s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := accountsql.New(tx).InsertPending(ctx, accountsql.InsertPendingParams{
			ID: expected.ID, TenantID: by.TenantID, Email: email, CreatedBy: by.AccountID(), Now: now,
		}); err != nil {
			return fault.Duplicate(err, "email", email)
		}
		return audit.Record(ctx, tx, by, now, expected.Event(audit.AccountExpect))
	})
}

// IsPending reports whether an account waits for whoever joins with an address.
func IsPending(ctx context.Context, tx pgx.Tx, tenantID uuid.UUID, email string) (bool, error) {
	_, err := accountsql.New(tx).LockPending(ctx, tenantID, email)
	if postgres.IsMissing(err) {
		return false, nil
	}
	return err == nil, err
}

// SetJoinBlocked keeps someone who is expected from joining, or lets them again. Admins only.
func (s *Service) SetJoinBlocked(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, barred bool) error {
	return s.manage(ctx, by, id, func(tx pgx.Tx, expected Account) error {
		if changed, err := accountsql.New(tx).SetBarred(ctx, by.TenantID, id, barred); err != nil || changed == 0 {
			return err
		} else if barred {
			return audit.Record(ctx, tx, by, now, expected.Event(audit.AccountDisable))
		}
		return audit.Record(ctx, tx, by, now, expected.Event(audit.AccountEnable))
	})
}

// Rename gives a person another checked address and name, for their directory. Whoever has an admin's address can reset
// their password, so changing that is Forbidden. An address in use is a Conflict.
func (s *Service) Rename(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, email, name string) error {
	return s.manage(ctx, by, id, func(tx pgx.Tx, person Account) error {
		if person.Email != email && person.Role == actor.Admin {
			return fault.New(fault.Forbidden, "account.admin_address")
		}
		if err := stopExpecting(ctx, tx, by, now, email); err != nil {
			return err
		}
		if err := accountsql.New(tx).SetAddress(ctx, id, email, name); err != nil {
			return fault.Duplicate(err, "email", email)
		}
		if person.Email != email { // a password link may lie in the former mailbox
			if _, err := credential.End(ctx, tx, now, credential.NewAddress, id); err != nil {
				return err
			}
		}
		event := person.Event(audit.AccountRename)
		event.Name, event.Value = name, email
		return audit.Record(ctx, tx, by, now, event)
	})
}

// stopExpecting deletes the pending account of an address that turns out to be a new one of someone who has joined. The
// next apply gives them what the file names it for.
func stopExpecting(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, email string) error {
	expected, err := accountsql.New(tx).LockPending(ctx, by.TenantID, email)
	switch {
	case postgres.IsMissing(err):
		return nil
	case err != nil:
		return err
	case expected.Barred:
		return errBarred(email)
	}
	gone, err := Load(ctx, tx, by.TenantID, expected.ID)
	if err != nil {
		return err
	}
	return remove(ctx, tx, by, now, gone)
}

func errBarred(email string) error {
	return fault.New(fault.Forbidden, "account.barred", fault.Args{Value: email})
}
