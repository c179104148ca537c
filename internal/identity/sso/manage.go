package sso

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Draft is a provider as an admin saves it.
type Draft struct {
	Settings
	ClientSecret string `json:"client_secret,omitempty" doc:"May be left out while the issuer and the client stay the same"`
}

// Save sets the provider up, or replaces its settings. Admins only. It asks the provider nothing, as a test does that,
// unless the client's secret changes while sign-on is required. A wrong one would lock everyone out.
func (s *Service) Save(ctx context.Context, by actor.Actor, now time.Time, draft Draft) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	to, settingsErr := draft.check()
	links, linksErr := s.findGroups(ctx, by, draft.Groups)
	if err := errors.Join(settingsErr, linksErr); err != nil {
		return err
	}
	if err := s.checkNewSecret(ctx, by.TenantID, strings.TrimSpace(draft.ClientSecret)); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := ssosql.New(tx)
		before, err := q.LockProvider(ctx, by.TenantID)
		if err != nil && !postgres.IsMissing(err) {
			return err
		}
		row := ssosql.SaveProviderParams{
			TenantID: by.TenantID, Revision: uuid.New(), Name: to.Name, Issuer: to.Issuer,
			ClientID: to.ClientID, ClientSecret: before.ClientSecret,
			Scopes: to.Scopes, Domains: to.Domains, TrustAddresses: to.TrustAddresses,
			GroupsClaim: to.GroupsClaim, ConfirmHours: int32(to.ConfirmHours),
		}
		sameClient := before.Issuer == to.Issuer && before.ClientID == to.ClientID
		switch secret := strings.TrimSpace(draft.ClientSecret); {
		case !sameClient && before.RequiredAt != nil:
			return fault.New(fault.Conflict, "sso.required_client").On("issuer")
		case secret != "":
			row.ClientSecret = s.SignIns.Keys.Encrypt(secretLabel(by.TenantID), []byte(secret))
		case !sameClient: // or the stored secret could be sent to a server of the admin's choosing
			return fault.Field("client_secret", "sso.secret_needed")
		case before.TrustAddresses == to.TrustAddresses && slices.Equal(before.Scopes, to.Scopes):
			row.TestedAt = before.TestedAt
		}
		// A shorter window may end the caller's own sign-in.
		if err := credential.ReauthorizeAndLock(ctx, tx, by.ID); err != nil {
			return err
		}
		// A longer window must not bring back those whom the provider has dropped.
		if row.ConfirmHours > before.ConfirmHours {
			lapsed, err := endLapsed(ctx, tx, now, by.TenantID, true)
			if err != nil {
				return err
			}
			if err := q.KeepLapsed(ctx, row.ConfirmHours-before.ConfirmHours, lapsed); err != nil {
				return err
			}
		}
		if err := q.SaveProvider(ctx, row); err != nil {
			return err
		}
		if err := storeMapping(ctx, q, now, by.TenantID, links, sameClient); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.SSOSave, Details: audit.Details{Name: to.Issuer, Value: to.summary()},
		})
	})
}

// summary is what decides who gets in, for the audit.
func (s Settings) summary() string {
	return input.Clip("client_id="+s.ClientID+" domains="+strings.Join(s.Domains, ",")+" trust_addresses="+
		strconv.FormatBool(s.TrustAddresses)+
		" confirm_hours="+strconv.Itoa(s.ConfirmHours)+" groups_claim="+s.GroupsClaim+
		" groups="+mappingSummary(s.Groups), 4000)
}

func (s *Service) findGroups(
	ctx context.Context, by actor.Actor, typed []GroupLink,
) (links []ssosql.GroupLinksRow, err error) {
	if len(typed) > maxList {
		return nil, fault.Field("groups", "sso.too_many", fault.Args{Count: maxList})
	}
	for _, link := range typed {
		value, valueErr := input.Line("groups", link.Value, 500)
		found, err := (&group.Service{DB: s.DB}).Find(ctx, by, "groups", link.Group)
		if err := errors.Join(valueErr, err); err != nil {
			return nil, err
		}
		links = append(links, ssosql.GroupLinksRow{Value: value, GroupID: found.ID})
	}
	return links, nil
}

// Require turns passwords off and ends their sign-ins, the actor's own included, or turns them on again.
// Admins only. Without a successful test it is a Conflict.
func (s *Service) Require(ctx context.Context, by actor.Actor, now time.Time, required bool) error {
	return s.change(ctx, by, func(tx pgx.Tx, p ssosql.SsoProvider) (err error) {
		q, action := ssosql.New(tx), audit.SSORequire
		switch {
		case required == (p.RequiredAt != nil):
			return nil
		case !required:
			if _, err := endLapsed(ctx, tx, now, by.TenantID, false); err != nil {
				return err
			}
			action, err = audit.SSOOptional, q.SetRequired(ctx, by.TenantID, nil)
		case p.TestedAt == nil:
			return fault.New(fault.Conflict, "sso.test_first")
		default:
			err = errors.Join(q.SetRequired(ctx, by.TenantID, &now), endPasswords(ctx, tx, now, by.TenantID))
		}
		if err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{Action: action})
	})
}

// Remove forgets the provider and every link to it. Admins only. While sign-on is required it is a Conflict. It
// disables the others whom the provider has stopped confirming, since a password or a passkey would let them in again.
func (s *Service) Remove(ctx context.Context, by actor.Actor, now time.Time) error {
	return s.DB.InOneTx(ctx, func(ctx context.Context) error {
		return s.change(ctx, by, func(tx pgx.Tx, p ssosql.SsoProvider) error {
			if p.RequiredAt != nil {
				return fault.New(fault.Conflict, "sso.required_client")
			}
			lapsed, err := endLapsed(ctx, tx, now, by.TenantID, true)
			if err != nil {
				return err
			}
			accounts := &account.Service{DB: s.DB}
			for _, id := range slices.DeleteFunc(lapsed, func(id uuid.UUID) bool { return id == by.ID }) {
				_, err := accounts.Update(ctx, by, now, id, account.Changes{Disabled: new(true)})
				if err != nil && !fault.Is(err, fault.NotFound) { // a deleted account keeps its link
					return err
				}
			}
			if err := ssosql.New(tx).DeleteProvider(ctx, by.TenantID); err != nil {
				return err
			}
			return audit.Record(ctx, tx, by, now, audit.Event{Action: audit.SSORemove, Details: audit.Details{Name: p.Issuer}})
		})
	})
}

func (s *Service) change(ctx context.Context, by actor.Actor, do func(pgx.Tx, ssosql.SsoProvider) error) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		p, err := ssosql.New(tx).LockProvider(ctx, by.TenantID)
		if err != nil {
			return setUp(err)
		}
		if err := credential.ReauthorizeAndLock(ctx, tx, by.ID); err != nil {
			return err
		}
		return do(tx, p)
	})
}

// endLapsed ends the credentials of those whom the provider no longer confirms, and says who they are. Call it before
// lifting the provider's hold on them, so that nothing of theirs comes back to life.
func endLapsed(ctx context.Context, tx pgx.Tx, now time.Time, tenantID uuid.UUID, linkedToo bool) ([]uuid.UUID, error) {
	lapsed, err := ssosql.New(tx).Lapsed(ctx, tenantID, now, linkedToo)
	if err != nil {
		return nil, err
	}
	_, err = credential.End(ctx, tx, now, credential.SignOnLapsed, lapsed...)
	return lapsed, err
}

func endPasswords(ctx context.Context, tx pgx.Tx, now time.Time, tenantID uuid.UUID) error {
	people, err := ssosql.New(tx).People(ctx, tenantID)
	if err == nil {
		_, err = credential.End(ctx, tx, now, credential.SignOnRequired, people...)
	}
	return err
}
