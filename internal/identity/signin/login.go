package signin

import (
	"context"
	"errors"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin/signinsql"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/platform/throttle"
)

// Wrong passwords allowed. One network's guesses at an address run out long before that address is
// locked for everyone.
var (
	guessesAtAddressFromNetwork = throttle.Limit{Name: "sign-in", Attempts: 10, Window: 15 * time.Minute}
	guessesFromNetwork          = throttle.Limit{Name: "sign-in network", Attempts: 200, Window: 15 * time.Minute}
	guessesAtAddress            = throttle.Limit{Name: "sign-in address", Attempts: 100, Window: 15 * time.Minute}
)

var errWrongPassword = fault.New(fault.Unauthenticated, "signin.wrong")

// Credentials are what a person signs in with.
type Credentials struct {
	Email    string `json:"email"`
	Password string `json:"password"`
	Code     string `json:"code,omitempty" doc:"From an authenticator, or a recovery code"`
	Tenant   string `json:"tenant,omitempty" doc:"A workspace's slug; the install's first workspace without it"`
}

// LoginAnywhere is Login for a person who may not know that the install has several workspaces. When they name none,
// it tries those in which their address has a password.
func (s *Service) LoginAnywhere(
	ctx context.Context, now time.Time, client Client, given Credentials,
) (caller Caller, err error) {
	slugs, err := s.workspacesFor(ctx, given.Tenant, given.Email)
	for _, given.Tenant = range slugs {
		caller, err = s.Login(ctx, now, client, given)
		if !errors.Is(err, errWrongPassword) {
			break
		}
	}
	return caller, err
}

func (s *Service) workspacesFor(ctx context.Context, named, email string) ([]string, error) {
	if input.Fold(named) == "" {
		if slugs, err := signinsql.New(s.DB).WorkspacesOf(ctx, input.Fold(email)); err != nil || len(slugs) > 0 {
			return slugs, err
		}
	}
	return []string{named}, nil
}

// Login signs a person in. An unknown address, a disabled account and a wrong password give the same
// answer after the same work, and are throttled alike.
func (s *Service) Login(ctx context.Context, now time.Time, client Client, given Credentials) (Caller, error) {
	workspace, err := tenant.LoadBySlug(ctx, s.DB, given.Tenant)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return Caller{}, err
	}
	exists := err == nil
	if !exists {
		workspace.Slug = input.Fold(given.Tenant)
	}
	if err := PasswordsOn(ctx, s.DB, workspace.ID); fault.Is(err, fault.Conflict) {
		return Caller{}, fault.New(fault.Unauthenticated, "sso.passwords_off")
	} else if err != nil {
		return Caller{}, err
	}
	email, network := input.Fold(given.Email), throttle.Network(client.Address)
	counters := []throttle.Counter{
		guessesAtAddressFromNetwork.For(workspace.Slug, email, network),
		guessesFromNetwork.For(network),
		guessesAtAddress.For(workspace.Slug, email),
	}
	if err := throttle.Take(ctx, s.DB, now, counters...); err != nil {
		return Caller{}, err
	}

	row, err := signinsql.New(s.DB).Password(ctx, workspace.ID, email)
	if err != nil && !postgres.IsMissing(err) {
		return Caller{}, err
	}
	if !secret.PasswordMatches(row.PasswordHash, given.Password) {
		if exists {
			// What was typed for an unknown address is not kept: it is often a password in the wrong box.
			event := audit.Event{Action: audit.UserLoginFailed}
			if err == nil {
				event.AccountID, event.Account = &row.ID, email
			}
			if err := audit.Record(ctx, s.DB, actor.Stranger(workspace.ID, client.Address), now, event); err != nil {
				return Caller{}, err
			}
		}
		return Caller{}, errWrongPassword
	}
	if err := throttle.Refund(ctx, s.DB, counters...); err != nil {
		return Caller{}, err
	}
	person, err := account.Load(ctx, s.DB, workspace.ID, row.ID)
	if err != nil {
		return Caller{}, err
	}
	return s.afterPassword(ctx, now, client, person, row.PasswordHash, factor.Answer{Code: given.Code})
}
