package signin

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin/signinsql"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Start signs in a person who has just proved who they are by other means, such as a one-time link.
func (s *Service) Start(ctx context.Context, now time.Time, client Client, person account.Account) (Caller, error) {
	return s.start(ctx, now, client, person, nil, credential.ByPassword)
}

// start signs in unless the account was disabled, or its password changed, since it was checked.
func (s *Service) start(
	ctx context.Context, now time.Time, client Client, person account.Account, checkedHash *string, proof credential.Proof,
) (Caller, error) {
	var id uuid.UUID
	err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		hash, err := signinsql.New(tx).HoldPassword(ctx, person.ID)
		if postgres.IsMissing(err) || (err == nil && checkedHash != nil && hash != *checkedHash) {
			return errWrongPassword
		} else if err != nil {
			return err
		}
		life := Lifetime
		if proof == credential.ByOperator {
			life = rescueLife
		}
		id, err = insert(ctx, tx, now, client, person, proof, life)
		return err
	})
	if err != nil {
		return Caller{}, err
	}
	return s.Resume(ctx, now, client, id)
}

// StartFrom starts another sign-in on the strength of the caller's, unless that one has ended meanwhile.
func StartFrom(ctx context.Context, tx pgx.Tx, now time.Time, client Client, caller Caller) (uuid.UUID, error) {
	if _, err := signinsql.New(tx).HoldPassword(ctx, caller.ID); err != nil {
		return uuid.Nil, credential.SignedOutIfMissing(err)
	}
	row, err := credential.LiveSignIn(ctx, tx, now, caller.SignInID)
	if err != nil {
		return uuid.Nil, err
	}
	proof := credential.ByPassword // also after the operator's link, whose exemption is for mending the settings alone
	if credential.Proof(row.Proof) == credential.BySignOn {
		proof = credential.BySignOn
	}
	return insert(ctx, tx, now, client, caller.Account, proof, Lifetime)
}

func insert(
	ctx context.Context, tx pgx.Tx, now time.Time, client Client, person account.Account,
	proof credential.Proof, life time.Duration,
) (uuid.UUID, error) {
	lacksFactor := false
	if proof == credential.ByPassword {
		err := passwordWorks(ctx, tx, now, person)
		if err == nil {
			lacksFactor, err = factor.Lacks(ctx, tx, person)
		}
		if err != nil {
			return uuid.Nil, err
		}
	}
	id := uuid.New()
	if err := credential.StoreSignIn(ctx, tx, credential.NewSignIn{
		ID: id, TenantID: person.TenantID, AccountID: person.ID, Address: client.Address, Proof: string(proof),
		UserAgent: input.Clip(client.UserAgent, 300), CreatedAt: now, ExpiresAt: now.Add(life), LacksFactor: lacksFactor,
	}); err != nil {
		return uuid.Nil, err
	}
	event := person.Event(audit.UserLogin)
	event.Value = string(proof)
	return id, audit.Record(ctx, tx, person.Actor("", client.Address), now, event)
}
