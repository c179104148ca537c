// Package slacklink links a Slack user to an account. A click in Slack earns a code, and the person confirms it signed
// in. An address in Slack's profile proves nothing, since Slack's admins can change it.
package slacklink

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/slacklink/slacklinksql"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// CodeLife is how long a code can be confirmed.
const CodeLife = 15 * time.Minute

// Service keeps the codes.
type Service struct {
	DB        *postgres.DB
	PublicURL string
}

var errCode = fault.Field("code", "slack.bad_code")

// ConfirmURL gives the page on which a Slack user who has clicked confirms their account. It works once.
func (s *Service) ConfirmURL(ctx context.Context, now time.Time, app *slackapp.App, userID string) (string, error) {
	label, err := app.Describe(ctx, userID)
	if err != nil {
		return "", err
	}
	workspace, err := tenant.Load(ctx, s.DB, app.TenantID)
	if err != nil {
		return "", err
	}
	q := slacklinksql.New(s.DB)
	if err := q.Purge(ctx, now); err != nil {
		return "", err
	}
	code, hash := secret.NewToken("")
	link := s.PublicURL + "/account/slack?" + url.Values{"code": {code}, "tenant": {workspace.Slug}}.Encode()
	return link, q.Insert(ctx, slacklinksql.InsertParams{
		Hash: hash, TenantID: app.TenantID, TeamID: app.TeamID, UserID: userID, Label: label, ExpiresAt: now.Add(CodeLife),
	})
}

// Look describes the Slack user whom a code would link.
func (s *Service) Look(ctx context.Context, by actor.Actor, now time.Time, code string) (string, error) {
	label, err := slacklinksql.New(s.DB).Look(ctx, secret.Hash(code), by.TenantID, now)
	if postgres.IsMissing(err) {
		return "", errCode
	}
	return label, err
}

// Confirm links the code's Slack user to the actor, who must be a person, and describes that user.
func (s *Service) Confirm(ctx context.Context, by actor.Actor, now time.Time, code string) (label string, err error) {
	if err := by.MustBePerson(); err != nil {
		return "", err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := slacklinksql.New(tx)
		if err := q.HoldAccount(ctx, by.ID); err != nil {
			return err
		}
		user, err := q.Spend(ctx, secret.Hash(strings.TrimSpace(code)), by.TenantID, now)
		if postgres.IsMissing(err) {
			return errCode
		} else if err != nil {
			return err
		}
		label = user.Label
		if err := credential.StoreSlackLink(ctx, tx, credential.NewSlackLink{
			AccountID: by.ID, TenantID: by.TenantID, TeamID: user.TeamID, UserID: user.UserID, Label: label,
		}); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, event(audit.UserSlackLink, by, label))
	})
	return label, err
}

// Unlink ends the actor's link. Without one it is NotFound.
func (s *Service) Unlink(ctx context.Context, by actor.Actor, now time.Time) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		label, err := credential.EndSlackLink(ctx, tx, by.ID)
		if err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, event(audit.UserSlackUnlink, by, label))
	})
}

func event(action audit.Action, by actor.Actor, label string) audit.Event {
	return audit.Event{Action: action, AccountID: &by.ID, Details: audit.Details{Account: by.Handle, Name: label}}
}

// Identify gives the account that a Slack user acts as now, or fails with fault.ErrSignedOut. A link has no end, so
// each click is held to the requirement of a second factor, as a new sign-in is.
func (s *Service) Identify(
	ctx context.Context, now time.Time, tenantID uuid.UUID, userID string,
) (account.Account, actor.Actor, error) {
	link, err := credential.LiveSlackLink(ctx, s.DB, now, tenantID, userID)
	if err != nil {
		return account.Account{}, actor.Actor{}, err
	}
	person, personErr := account.Load(ctx, s.DB, tenantID, link.AccountID)
	workspace, workspaceErr := tenant.Load(ctx, s.DB, tenantID)
	if err := errors.Join(personErr, workspaceErr); err != nil {
		return account.Account{}, actor.Actor{}, err
	}
	by := person.Actor(workspace.Slug, "")
	by.SlackUser = userID
	caller := signin.Caller{Account: person, Proof: credential.Proof(link.Proof)}
	return person, by, signin.MustHaveFactor(ctx, s.DB, caller)
}
