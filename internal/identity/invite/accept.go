package invite

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/invite/invitesql"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Open gives the bearer of a link its invitation, and changes nothing. One that was used, was
// withdrawn or has expired is Gone, and the fault says which.
func (s *Service) Open(ctx context.Context, now time.Time, token string) (Invite, error) {
	return open(ctx, s.DB, now, token)
}

func open(ctx context.Context, db invitesql.DBTX, now time.Time, token string) (Invite, error) {
	row, err := invitesql.New(db).ByHash(ctx, secret.Hash(token))
	if postgres.IsMissing(err) {
		return Invite{}, fault.New(fault.NotFound, "invite.link_unknown")
	} else if err != nil {
		return Invite{}, err
	}
	invite := fromRow(row, now)
	if invite.Status != Pending {
		return Invite{}, fault.New(fault.Gone, "invite.link."+string(invite.Status))
	}
	found := []Invite{invite}
	err = withGroups(ctx, db, found)
	return found[0], err
}

// Accept makes the account of whoever has a link. The invitation's language is not taken as their choice.
func (s *Service) Accept(
	ctx context.Context, now time.Time, address, token string, newcomer account.Newcomer,
) (joined account.Account, err error) {
	if _, err := s.Open(ctx, now, token); err != nil {
		return account.Account{}, err
	}
	person, err := newcomer.Check()
	if err != nil {
		return account.Account{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := invitesql.New(tx)
		if err := q.Lock(ctx, secret.Hash(token)); err != nil {
			return err
		}
		invite, err := open(ctx, tx, now, token)
		if err != nil {
			return err
		}
		if err := signin.PasswordsOn(ctx, tx, invite.TenantID); err != nil {
			return err
		}
		joined, err = Redeem(ctx, tx, now, address, invite, person)
		return err
	})
	return joined, err
}

// PendingFor gives the invitation that waits for an address, or nil.
func PendingFor(
	ctx context.Context, db invitesql.DBTX, now time.Time, tenantID uuid.UUID, email string,
) (*Invite, error) {
	row, err := invitesql.New(db).OpenFor(ctx, tenantID, email)
	if invite := fromRow(row, now); err == nil && invite.Status == Pending {
		return &invite, nil
	} else if postgres.IsMissing(err) {
		return nil, nil
	}
	return nil, err
}

// Redeem makes the account for a pending invitation, for a caller that knows the person to have its address.
func Redeem(
	ctx context.Context, tx pgx.Tx, now time.Time, address string, invite Invite, person account.Person,
) (account.Account, error) {
	if _, err := invitesql.New(tx).Accept(ctx, invite.ID, &now); err != nil {
		return account.Account{}, fault.Missing(err)
	}
	joined, err := account.AddPerson(ctx, tx, invite.TenantID, now, invite.Email, invite.Role, person)
	if err != nil {
		return account.Account{}, err
	}
	if err := joinGroups(ctx, tx, now, invite, joined.ID); err != nil {
		return account.Account{}, err
	}
	event := invite.event(audit.InviteAccept)
	event.AccountID, event.Sensitivity.Admin = &joined.ID, invite.Role == actor.Admin
	return joined, audit.Record(ctx, tx, joined.Actor("", address), now, event)
}
