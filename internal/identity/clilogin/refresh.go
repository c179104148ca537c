package clilogin

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/identity/clilogin/cliloginsql"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

const refreshPrefix = "curfew_cli_"

// Keys are what a terminal calls with.
type Keys struct {
	Token        string `json:"token" doc:"A JWT for the API"`
	ExpiresIn    int    `json:"expires_in" doc:"Its life in seconds, which a wrong clock cannot misread"`
	RefreshToken string `json:"refresh_token" doc:"Replaces the one that was sent"`
	Tenant       string `json:"tenant"`
	Account      string `json:"account"`
}

func (s *Service) keys(now time.Time, caller signin.Caller, refreshToken string) (Keys, error) {
	jwt, err := s.SignIns.IssueJWT(now, caller)
	return Keys{jwt.Token, int(jwt.ExpiresAt.Sub(now).Seconds()), refreshToken, caller.TenantSlug, caller.Handle}, err
}

// Refresh trades a refresh token for new keys. A token is spent only once a later one has been used, so an
// answer that was lost on its way costs nothing. A spent one means that two machines hold the sign-in, and ends it.
func (s *Service) Refresh(ctx context.Context, now time.Time, client signin.Client, refreshToken string) (Keys, error) {
	shown := secret.Hash(refreshToken)
	next, nextHash := secret.NewToken(refreshPrefix)
	var held cliloginsql.LockSignInRow
	err := s.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		q := cliloginsql.New(tx)
		if held, err = q.LockSignIn(ctx, shown); err != nil {
			return err
		}
		if spent, err := q.Spent(ctx, shown); err != nil {
			return err
		} else if spent {
			return end(ctx, tx, actor.Stranger(held.TenantID, client.Address), now, held, audit.UserTokenReuse)
		}
		if err := q.SpendOthers(ctx, held.ID, shown); err != nil {
			return err
		}
		return q.InsertRefreshToken(ctx, nextHash, held.ID)
	})
	if postgres.IsMissing(err) {
		return Keys{}, fault.ErrSignedOut
	} else if err != nil {
		return Keys{}, err
	}
	caller, err := s.SignIns.Resume(ctx, now, client, held.ID)
	if err != nil {
		return Keys{}, err
	}
	return s.keys(now, caller, next)
}

// Logout ends the sign-in of a refresh token, and with it its tokens and their streams. One that is
// unknown or has ended already is no error.
func (s *Service) Logout(ctx context.Context, now time.Time, client signin.Client, refreshToken string) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		held, err := cliloginsql.New(tx).LockSignIn(ctx, secret.Hash(refreshToken))
		if postgres.IsMissing(err) {
			return nil
		} else if err != nil {
			return err
		}
		by := actor.Actor{TenantID: held.TenantID, ID: held.AccountID, Handle: held.Handle, Address: client.Address}
		return end(ctx, tx, by, now, held, audit.UserLogout)
	})
}

func end(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, held cliloginsql.LockSignInRow, why audit.Action,
) error {
	if err := cliloginsql.New(tx).EndSignIn(ctx, held.ID, &now); err != nil {
		return err
	}
	return audit.Record(ctx, tx, by, now, audit.Event{
		Action: why, AccountID: &held.AccountID, Details: audit.Details{Account: held.Handle},
	})
}
