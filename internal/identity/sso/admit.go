package sso

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/invite"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// match is whom some claims stand for. An account without an id is still to be made.
type match struct {
	account.Account
	linked     bool
	invitation *invite.Invite
}

// identify changes nothing. An address decides only for a subject that is not linked yet, and someone who
// has an account counts as invited.
func identify(
	ctx context.Context, db ssosql.DBTX, now time.Time, provider ssosql.SsoProvider, c Claims,
) (matched match, err error) {
	q := ssosql.New(db)
	if id, err := q.AccountOfSubject(ctx, provider.TenantID, provider.Issuer, c.Subject); err == nil {
		matched.Account, err = account.Load(ctx, db, provider.TenantID, id)
		matched.linked = true
		if err != nil {
			return matched, err
		}
		return matched, matched.enabled()
	} else if !postgres.IsMissing(err) {
		return matched, err
	}
	if c.Email == "" && provider.TrustAddresses {
		c.Email = c.SignInName
	}
	email, ok := c.address()
	if !ok {
		return matched, refuse(noAddress, "")
	} else if !c.Verified && !provider.TrustAddresses {
		return matched, refuse(unverified, email)
	}
	matched.Account, err = account.LoadByHandle(ctx, db, provider.TenantID, email)
	if err == nil {
		taken, err := q.IsLinked(ctx, matched.ID, provider.Issuer)
		if taken {
			return matched, refuse(otherSubject, email)
		}
		if err != nil {
			return matched, err
		}
		return matched, matched.enabled()
	} else if !fault.Is(err, fault.NotFound) {
		return matched, err
	}
	if barred, err := q.IsBarred(ctx, provider.TenantID, email); err != nil {
		return matched, err
	} else if barred {
		return matched, refuse(disabled, email)
	}
	matched.Account = account.Account{Email: email, Role: actor.Member}
	matched.invitation, err = invite.PendingFor(ctx, db, now, provider.TenantID, email)
	switch {
	case err != nil:
		return matched, err
	case matched.invitation != nil:
		matched.Role = matched.invitation.Role
	case !slices.Contains(provider.Domains, email[strings.LastIndex(email, "@")+1:]):
		return matched, refuse(notInvited, email)
	}
	return matched, nil
}

func (m match) enabled() error {
	if m.Disabled {
		return refuse(disabled, m.Email)
	}
	return nil
}

// admit signs in the person whom the provider has just vouched for, linking or making their account.
func (s *Service) admit(
	ctx context.Context, now time.Time, client signin.Client, p ssosql.SsoProvider, c Claims, refreshToken string,
) (arrival CallbackResult, err error) {
	var signInID uuid.UUID
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if held, err := ssosql.New(tx).HoldProvider(ctx, p.TenantID); err != nil {
			return setUp(err)
		} else if held.Revision != p.Revision {
			return errStale
		}
		m, err := identify(ctx, tx, now, p, c)
		if err != nil {
			return err
		}
		if m.invitation != nil {
			arrival.Language = m.invitation.Language
		}
		if m.ID == uuid.Nil {
			m.Account, err = join(ctx, tx, now, client.Address, p.TenantID, m, c)
			if err != nil {
				return err
			}
		}
		arrival.Newcomer, err = ssosql.New(tx).NeverSignedIn(ctx, m.ID)
		if err != nil {
			return err
		}
		if err := s.link(ctx, tx, now, client.Address, p, m, c.Subject, refreshToken); err != nil {
			return err
		}
		if err := mapGroups(ctx, tx, now, p.TenantID, m.ID, c.Groups); err != nil {
			return err
		}
		signInID, err = signin.SignOn(ctx, tx, now, client, m.Account, window(p))
		return err
	}); err != nil {
		return CallbackResult{}, err
	}
	arrival.Caller, err = s.SignIns.Resume(ctx, now, client, signInID)
	return arrival, err
}

func join(
	ctx context.Context, tx pgx.Tx, now time.Time, address string, tenantID uuid.UUID, m match, c Claims,
) (account.Account, error) {
	person := account.Person{Name: input.Clip(m.Email, account.MaxName-1), TimeZone: "UTC"}
	if name, err := input.Line("name", c.Name, account.MaxName); err == nil {
		person.Name = name
	}
	if m.invitation != nil {
		return invite.Redeem(ctx, tx, now, address, *m.invitation, person)
	}
	joined, err := account.AddPerson(ctx, tx, tenantID, now, m.Email, m.Role, person)
	if err != nil {
		return joined, err
	}
	return joined, audit.Record(ctx, tx, joined.Actor("", address), now, joined.Event(audit.SSOJoin))
}

func (s *Service) link(
	ctx context.Context, tx pgx.Tx, now time.Time, address string,
	p ssosql.SsoProvider, m match, subject, refreshToken string,
) error {
	q := ssosql.New(tx)
	if !m.linked {
		event := m.Event(audit.SSOLink)
		event.Name, event.Value = p.Issuer, input.Clip(subject, 255)
		if err := q.ForgetDeleted(ctx, p.TenantID); err != nil {
			return err
		}
		if err := audit.Record(ctx, tx, m.Actor("", address), now, event); err != nil {
			return err
		}
	}
	linked, err := q.Link(ctx, ssosql.LinkParams{
		AccountID: m.ID, TenantID: p.TenantID, Issuer: p.Issuer, Subject: &subject, ConfirmedAt: now,
		RefreshToken: s.encryptRefresh(m.ID, refreshToken), CheckAt: now.Add(checkEvery(p)),
	})
	if err == nil && linked == 0 {
		return refuse(otherSubject, m.Email)
	}
	return err
}

func (s *Service) encryptRefresh(accountID uuid.UUID, token string) []byte {
	if token == "" {
		return nil
	}
	return s.SignIns.Keys.Encrypt(refreshLabel(accountID), []byte(token))
}
