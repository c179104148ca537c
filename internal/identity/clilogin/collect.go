package clilogin

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/oauth2"

	"github.com/curfew/curfew/internal/identity/clilogin/cliloginsql"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/platform/wire"
)

// Collect gives the terminal its sign-in, once. It is a Conflict while nobody has answered, Forbidden
// after a denial, and Gone when it has expired or is not this terminal's.
func (s *Service) Collect(
	ctx context.Context, now time.Time, client signin.Client, claim wire.LoginClaim,
) (wire.TerminalTokens, error) {
	expired := fault.New(fault.Gone, "terminal.expired")
	row, err := cliloginsql.New(s.DB).Get(ctx, claim.ID)
	switch {
	case err != nil && !postgres.IsMissing(err):
		return wire.TerminalTokens{}, err
	case err != nil || !row.ExpiresAt.After(now) || oauth2.S256ChallengeFromVerifier(claim.Verifier) != row.Challenge:
		return wire.TerminalTokens{}, expired
	case row.Denied:
		return wire.TerminalTokens{}, fault.New(fault.Forbidden, "terminal.denied")
	case row.AllowedBy == nil:
		return wire.TerminalTokens{}, fault.New(fault.Conflict, "terminal.pending")
	case row.Port != 0 && !bytes.Equal(secret.Hash(claim.Code), row.CodeHash):
		return wire.TerminalTokens{}, expired
	}
	browser, err := s.SignIns.Resume(ctx, now, client, *row.AllowedBy)
	if err != nil {
		return wire.TerminalTokens{}, err
	}
	client.UserAgent = strings.TrimSpace(client.UserAgent + " " + row.Device)
	var refreshToken string
	var id uuid.UUID
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		if _, err := cliloginsql.New(tx).Finish(ctx, row.ID); postgres.IsMissing(err) {
			return expired
		} else if err != nil {
			return err
		}
		id, err = signin.StartFrom(ctx, tx, now, client, browser)
		if err != nil {
			return err
		}
		for _, older := range claim.Replaces {
			if err := replace(ctx, tx, now, older, browser, id); err != nil {
				return err
			}
		}
		refreshToken, err = credential.IssueRefreshToken(ctx, tx, credential.Renews{SignInID: &id})
		return err
	}); err != nil {
		return wire.TerminalTokens{}, err
	}
	caller, err := s.SignIns.Resume(ctx, now, client, id)
	if err != nil {
		return wire.TerminalTokens{}, err
	}
	if row.ProvedUntil != nil {
		caller.ProvedUntil = *row.ProvedUntil
	}
	return s.keys(now, caller, refreshToken)
}

// replace ends the sign-in that a terminal is about to forget. The person's tokens move to the new one,
// so that signing in again closes no shell, and signing out later closes them all.
func replace(
	ctx context.Context, tx pgx.Tx, now time.Time, refreshToken string, person signin.Caller, newID uuid.UUID,
) error {
	older, err := credential.LockTerminal(ctx, tx, refreshToken)
	if errors.Is(err, fault.ErrSignedOut) || err == nil && older.TenantID != person.TenantID {
		return nil
	} else if err != nil {
		return err
	}
	if err := credential.MoveTokens(ctx, tx, person.ID, older.ID, newID); err != nil {
		return err
	}
	return credential.EndSignIn(ctx, tx, now, older.AccountID, older.ID)
}
