package clilogin

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/wire"
)

func (s *Service) keys(now time.Time, caller signin.Caller, refreshToken string) (wire.TerminalTokens, error) {
	jwt, err := s.SignIns.IssueJWT(now, caller)
	return wire.TerminalTokens{
		Token: jwt.Token, ExpiresIn: int(jwt.ExpiresAt.Sub(now).Seconds()), RefreshToken: refreshToken,
		Tenant: caller.TenantSlug, Account: caller.Handle,
	}, err
}

// Refresh trades a refresh token for new keys. A spent one means that two machines hold the sign-in, and ends it.
func (s *Service) Refresh(
	ctx context.Context, now time.Time, client signin.Client, refreshToken string,
) (wire.TerminalTokens, error) {
	var held credential.Terminal
	var next string
	if err := s.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		held, err = credential.LockTerminal(ctx, tx, refreshToken)
		if err != nil {
			return err
		}
		next, _, err = credential.Refresh(ctx, tx, refreshToken)
		if errors.Is(err, credential.ErrSpentRefreshToken) {
			return end(ctx, tx, actor.Stranger(held.TenantID, client.Address), now, held, audit.UserTokenReuse)
		}
		return err
	}); err != nil {
		return wire.TerminalTokens{}, err
	}
	caller, err := s.SignIns.Resume(ctx, now, client, held.ID)
	if err != nil {
		return wire.TerminalTokens{}, err
	}
	return s.keys(now, caller, next)
}

// Logout ends the sign-in of a refresh token, and with it its tokens and their streams. One that is
// unknown or has ended already is no error.
func (s *Service) Logout(ctx context.Context, now time.Time, client signin.Client, refreshToken string) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		held, err := credential.LockTerminal(ctx, tx, refreshToken)
		if errors.Is(err, fault.ErrSignedOut) {
			return nil
		} else if err != nil {
			return err
		}
		by := actor.Actor{TenantID: held.TenantID, ID: held.AccountID, Handle: held.Handle, Address: client.Address}
		return end(ctx, tx, by, now, held, audit.UserLogout)
	})
}

func end(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, held credential.Terminal, why audit.Action,
) error {
	if err := credential.EndSignIn(ctx, tx, now, held.AccountID, held.ID); err != nil {
		return err
	}
	return audit.Record(ctx, tx, by, now, audit.Event{
		Action: why, AccountID: &held.AccountID, Details: audit.Details{Account: held.Handle},
	})
}
