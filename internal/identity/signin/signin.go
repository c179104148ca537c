// Package signin settles who is calling. A sign-in is a row; the browser's cookie and the API's JWT only point to it.
package signin

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin/signinsql"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Lifetime is how long a sign-in with a password lasts.
const Lifetime = 30 * input.Day

// LookUpTime bounds the first query of a request, so a database that hangs reads as one that is down.
const LookUpTime = 5 * time.Second

// Service signs people in and out, and keeps their passwords.
type Service struct {
	DB        *postgres.DB
	Keys      *secret.Keyring
	Mail      *mail.Service
	Log       *slog.Logger
	PublicURL string
}

// Client is where a call comes from.
type Client struct{ Address, UserAgent string }

// Caller is an enabled account with a live credential.
type Caller struct {
	actor.Actor
	Account    account.Account
	TenantName string
	Proof      credential.Proof // empty for a bot
	ExpiresAt  time.Time        // of the sign-in or the token
	// LacksFactor means that the caller may do nothing but set up the second factor that their workspace requires.
	LacksFactor bool

	lastSeenAt time.Time
}

// SignIn is one browser or script that is signed in.
type SignIn struct {
	ID         uuid.UUID `json:"id"`
	Address    string    `json:"address"`
	UserAgent  string    `json:"user_agent"`
	CreatedAt  time.Time `json:"created_at"`
	LastSeenAt time.Time `json:"last_seen_at"`
	ExpiresAt  time.Time `json:"expires_at"`
}

// Resume gives the caller of a sign-in as the account stands now, or fault.ErrSignedOut.
func (s *Service) Resume(ctx context.Context, now time.Time, client Client, id uuid.UUID) (Caller, error) {
	row, err := credential.LiveSignIn(ctx, s.DB, now, id)
	if err != nil {
		return Caller{}, err
	}
	caller, err := s.caller(ctx, client, row)
	caller.SignInID = id
	return caller, err
}

func (s *Service) caller(ctx context.Context, client Client, row credential.Live) (Caller, error) {
	found, err := account.Load(ctx, s.DB, row.TenantID, row.AccountID)
	if fault.Is(err, fault.NotFound) || found.Disabled {
		return Caller{}, fault.ErrSignedOut
	}
	if err == nil && row.LacksFactor {
		row.LacksFactor, err = factor.Lacks(ctx, s.DB, found)
	}
	return Caller{
		Actor: found.Actor(row.TenantSlug, client.Address), Account: found,
		TenantName: row.TenantName, Proof: credential.Proof(row.Proof),
		ExpiresAt: row.ExpiresAt, LacksFactor: row.LacksFactor, lastSeenAt: row.LastSeenAt,
	}, err
}

// Touch notes that the caller was active, at most once a minute. The bell's poll does not call it.
func (s *Service) Touch(ctx context.Context, now time.Time, caller Caller) error {
	switch {
	case now.Sub(caller.lastSeenAt) < time.Minute:
		return nil
	case caller.TokenID != uuid.Nil:
		return credential.TouchTokens(ctx, s.DB, now, caller.TokenID)
	default:
		return credential.TouchSignIn(ctx, s.DB, now, caller.SignInID)
	}
}

// List gives the actor's own live sign-ins, newest first.
func (s *Service) List(
	ctx context.Context, by actor.Actor, now time.Time, page paging.Request,
) (paging.Page[SignIn], error) {
	before, beforeID, err := page.Before()
	if err != nil {
		return paging.Page[SignIn]{}, err
	}
	rows, err := signinsql.New(s.DB).List(ctx, signinsql.ListParams{
		AccountID: by.ID, Now: now, Before: before, BeforeID: beforeID, Fetch: page.Fetch(),
	})
	return paging.Cut(page, rows,
		func(row signinsql.ListRow) SignIn { return SignIn(row) },
		func(in SignIn) string { return paging.TimeKey(in.CreatedAt, in.ID) }), err
}

// End ends one of the actor's own sign-ins. Any other is NotFound.
func (s *Service) End(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := credential.EndSignIn(ctx, tx, now, by.ID, id); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.UserLogout, AccountID: &by.ID, Details: audit.Details{Account: by.Handle},
		})
	})
}
