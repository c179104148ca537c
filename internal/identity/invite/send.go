package invite

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/invite/invitesql"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/locales"
)

// Draft is an invitation as an admin asks for it.
type Draft struct {
	Email    string      `json:"email"`
	Role     string      `json:"role" doc:"member, auditor or admin"`
	Language string      `json:"language,omitempty" doc:"Of the invitation alone: en (the default) or es"`
	GroupIDs []uuid.UUID `json:"group_ids,omitempty" doc:"The groups that the newcomer joins"`
}

// Sent is an invitation and its link, which is shown this once.
type Sent struct {
	Invite Invite `json:"invite"`
	URL    string `json:"url"`
}

func (d Draft) terms() (actor.Role, locales.Language, error) {
	role, roleErr := input.Choice("role", d.Role, actor.Roles...)
	language, languageErr := input.Choice("language",
		cmp.Or(input.Fold(d.Language), string(locales.English)), locales.Languages...)
	return role, language, errors.Join(roleErr, languageErr)
}

// Create invites a person, by e-mail too when that is set up. Admins only. An address that has an
// account or a pending invitation is a Conflict.
func (s *Service) Create(ctx context.Context, by actor.Actor, now time.Time, draft Draft) (sent Sent, err error) {
	if err := by.MayManage(); err != nil {
		return Sent{}, err
	}
	email, emailErr := ReadAddress(draft.Email)
	role, language, termsErr := draft.terms()
	if err := errors.Join(emailErr, termsErr); err != nil {
		return Sent{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if _, err := account.LoadByHandle(ctx, tx, by.TenantID, email); err == nil {
			return fault.New(fault.Conflict, "invite.has_account", fault.Args{Value: email}).On("email")
		} else if !fault.Is(err, fault.NotFound) {
			return err
		}
		q, id := invitesql.New(tx), uuid.New()
		if err := q.WithdrawDead(ctx, now, by.TenantID, email); err != nil {
			return err
		}
		token, hash := secret.NewToken("")
		err := q.Insert(ctx, invitesql.InsertParams{
			ID: id, TenantID: by.TenantID, Email: email, Role: string(role), Language: string(language), Hash: hash,
			InvitedBy: by.ID, CreatedAt: now, ExpiresAt: now.Add(Lifetime),
		})
		if postgres.IsDuplicate(err) {
			return fault.New(fault.Conflict, "invite.already_invited", fault.Args{Value: email}).On("email")
		} else if err != nil {
			return err
		}
		if err := addGroups(ctx, tx, by.TenantID, id, draft.GroupIDs); err != nil {
			return err
		}
		sent, err = s.send(ctx, tx, by, now, token, audit.InviteCreate)
		return err
	})
	return sent, err
}

// Resend gives an invitation a new link and a new week; the old link stops working. Admins only.
// One that was accepted or withdrawn is NotFound.
func (s *Service) Resend(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (sent Sent, err error) {
	if err := by.MayManage(); err != nil {
		return Sent{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		token, hash := secret.NewToken("")
		_, err := invitesql.New(tx).Renew(ctx, invitesql.RenewParams{
			TenantID: by.TenantID, ID: id, Hash: hash, InvitedBy: by.ID, ExpiresAt: now.Add(Lifetime),
		})
		if err != nil {
			return fault.Missing(err)
		}
		sent, err = s.send(ctx, tx, by, now, token, audit.InviteResend)
		return err
	})
	return sent, err
}

func (s *Service) send(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, token string, action audit.Action,
) (Sent, error) {
	invite, err := open(ctx, tx, now, token)
	if err != nil {
		return Sent{}, err
	}
	if err := s.Mail.Queue(ctx, tx, now, mail.Email{
		TenantID: by.TenantID, Kind: mail.Invitation, AboutID: &invite.ID, Token: token,
	}); err != nil {
		return Sent{}, err
	}
	event := invite.event(action)
	event.Sensitivity, err = grant.SensitivityOfJoining(ctx, tx, by.TenantID, now, invite.GroupIDs...)
	if err != nil {
		return Sent{}, err
	}
	event.Sensitivity.Admin = invite.Role == actor.Admin
	// Whoever sees the link can take all that a configuration file has given to the address.
	if expected, err := account.IsPending(ctx, tx, by.TenantID, invite.Email); err != nil {
		return Sent{}, err
	} else if expected {
		event.Sensitivity.Widens, event.Sensitivity.Permanent = true, true
	}
	return Sent{invite, s.URL(token)}, audit.Record(ctx, tx, by, now, event)
}

// Withdraw stops an invitation's link. Admins only. One that was accepted or withdrawn is NotFound.
func (s *Service) Withdraw(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error { return withdraw(ctx, tx, by, now, id) })
}

// WithdrawFor withdraws any invitation to an address that an account is getting in another way. Its link would work
// again once that account was deleted.
func WithdrawFor(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, email string) error {
	row, err := invitesql.New(tx).OpenFor(ctx, by.TenantID, email)
	if postgres.IsMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	return withdraw(ctx, tx, by, now, row.ID)
}

func withdraw(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, id uuid.UUID) error {
	row, err := invitesql.New(tx).Withdraw(ctx, by.TenantID, id, &now)
	if err != nil {
		return fault.Missing(err)
	}
	return audit.Record(ctx, tx, by, now,
		Invite{ID: id, Email: row.Email, Role: actor.Role(row.Role)}.event(audit.InviteWithdraw))
}
