// Package factor keeps people's second factors: an authenticator's codes, passkeys and recovery codes.
package factor

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/factor/factorsql"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Service keeps the factors.
type Service struct {
	DB        *postgres.DB
	Keys      *secret.Keyring
	Mail      *mail.Service
	Log       *slog.Logger
	PublicURL string
}

// Factors is what a person has set up.
type Factors struct {
	TOTP          bool      `json:"totp"`
	Passkeys      []Passkey `json:"passkeys"`
	RecoveryCodes int       `json:"recovery_codes" doc:"How many are left"`
}

// Any reports whether signing in takes more than a password.
func (f Factors) Any() bool { return f.TOTP || len(f.Passkeys) > 0 }

// Load reads them for a caller that has decided who may.
func Load(ctx context.Context, db factorsql.DBTX, accountID uuid.UUID) (Factors, error) {
	held, err := factorsql.New(db).Held(ctx, accountID)
	if err != nil {
		return Factors{}, err
	}
	rows, err := factorsql.New(db).Passkeys(ctx, accountID)
	return Factors{
		held.Totp, paging.Map(rows, func(r factorsql.PasskeysRow) Passkey { return Passkey(r) }), int(held.RecoveryCodes),
	}, err
}

// Lacks reports whether the workspace requires a second factor of a person who has none.
func Lacks(ctx context.Context, db postgres.Querier, person account.Account) (bool, error) {
	required, err := isRequired(ctx, db, person)
	if err != nil || !required {
		return false, err
	}
	held, err := Load(ctx, db, person.ID)
	return !held.Any(), err
}

// isRequired reports whether the workspace requires a second factor of a person.
func isRequired(ctx context.Context, db postgres.Querier, person account.Account) (bool, error) {
	workspace, err := tenant.Load(ctx, db, person.TenantID)
	whom := workspace.RequireSecondFactor
	return whom == tenant.OfEveryone || whom == tenant.OfAdmins && person.Role == actor.Admin, err
}

// change makes one change to the actor's factors, and audits it. The first factor brings recovery codes, which are
// returned, and the last takes them away.
func (s *Service) change(
	ctx context.Context, by actor.Actor, now time.Time, action audit.Action,
	kind string, do func(*factorsql.Queries) error,
) (recoveryCodes []string, err error) {
	if err := by.MustBePerson(); err != nil {
		return nil, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := factorsql.New(tx)
		if _, err := q.LockPerson(ctx, by.ID); err != nil {
			return err
		}
		person, err := account.Load(ctx, tx, by.TenantID, by.ID)
		if err != nil {
			return err
		}
		if err := do(q); err != nil {
			return err
		}
		held, err := Load(ctx, tx, by.ID)
		switch {
		case err != nil:
		case !held.Any():
			err = dropLast(ctx, tx, person, action)
		case held.RecoveryCodes == 0 && action != audit.UserFactorRemove:
			recoveryCodes, err = makeRecoveryCodes(ctx, q, by.ID)
			if err == nil {
				err = credential.FactorAdded(ctx, tx, now, by.ID, by.SignInID)
			}
		}
		if err != nil {
			return err
		}
		event := person.Event(action)
		event.Name = kind
		return audit.Record(ctx, tx, by, now, event)
	})
	return recoveryCodes, err
}

func dropLast(ctx context.Context, tx pgx.Tx, person account.Account, action audit.Action) error {
	if action == audit.UserRecoveryCodes {
		return fault.New(fault.Conflict, "factor.none")
	}
	if required, err := isRequired(ctx, tx, person); err != nil {
		return err
	} else if required {
		return fault.New(fault.Conflict, "factor.last")
	}
	return factorsql.New(tx).DeleteRecoveryCodes(ctx, person.ID)
}

// Reset takes all of another person's factors away, ends their sign-ins and tokens, and e-mails them.
// Admins only.
func (s *Service) Reset(ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		person, err := account.Load(ctx, tx, by.TenantID, accountID)
		if err != nil {
			return err
		}
		q := factorsql.New(tx)
		if _, err := q.LockPerson(ctx, accountID); err != nil {
			return err
		}
		switch held, err := Load(ctx, tx, accountID); {
		case err != nil:
			return err
		case accountID == by.ID:
			return fault.New(fault.Conflict, "factor.not_own")
		case !held.Any():
			return fault.New(fault.Conflict, "factor.none")
		}
		if _, err := q.DeleteAuthenticator(ctx, accountID); err != nil {
			return err
		}
		if _, err := q.DeletePasskeys(ctx, accountID, nil); err != nil {
			return err
		}
		if err := q.DeleteRecoveryCodes(ctx, accountID); err != nil {
			return err
		}
		if _, err := credential.End(ctx, tx, now, credential.FactorsReset, accountID); err != nil {
			return err
		}
		if err := s.Mail.QueueForServer(ctx, tx, now, mail.Email{
			TenantID: by.TenantID, Kind: mail.FactorsReset, AccountID: &accountID,
		}); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, person.Event(audit.AccountFactorsReset))
	})
}

// Holders tells admins and auditors which of some accounts have a second factor.
func Holders(ctx context.Context, db factorsql.DBTX, by actor.Actor, among []uuid.UUID) ([]uuid.UUID, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	return factorsql.New(db).Holders(ctx, by.TenantID, among)
}
