package credential

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/credential/credentialsql"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Why a refresh token is not traded.
var (
	ErrUnknownRefreshToken = errors.New("no such refresh token")
	ErrSpentRefreshToken   = errors.New("the refresh token is spent")
)

// Renews is what a refresh token keeps up: either a terminal's sign-in, or an agent session for one OAuth client.
type Renews struct {
	SignInID, AgentSessionID *uuid.UUID
	ClientID                 string
}

// IssueRefreshToken makes the first refresh token of a sign-in or a session.
func IssueRefreshToken(ctx context.Context, tx pgx.Tx, renews Renews) (string, error) {
	return issueRefreshToken(ctx, tx, renews, nil)
}

// Refresh trades a refresh token for the next. A token is spent only once its successor has been used, so an answer
// that was lost on its way costs nothing, and neither do windows that refresh at the same moment.
//
// A terminal keeps its token in one file, so using one spends all the others of that sign-in too. The windows of an
// agent's client may each keep their own.
//
// The caller checks that what the token renews still works, and rolls tx back if it does not.
func Refresh(ctx context.Context, tx pgx.Tx, token string) (next string, renews Renews, err error) {
	q := credentialsql.New(tx)
	shown, err := q.RefreshToken(ctx, secret.Hash(token))
	renews = Renews{shown.SignInID, shown.AgentSessionID, shown.ClientID}
	switch {
	case postgres.IsMissing(err):
		return "", renews, ErrUnknownRefreshToken
	case err != nil:
		return "", renews, err
	case shown.Spent:
		return "", renews, ErrSpentRefreshToken
	}
	if err := q.SpendRefreshTokens(ctx, shown.Replaces, shown.SignInID, shown.Hash); err != nil {
		return "", renews, err
	}
	next, err = issueRefreshToken(ctx, tx, renews, shown.Hash)
	return next, renews, err
}

func issueRefreshToken(ctx context.Context, tx pgx.Tx, renews Renews, replaces []byte) (string, error) {
	prefix := "curfew_refresh_"
	if renews.SignInID != nil {
		prefix = "curfew_cli_"
	}
	token, hash := secret.NewToken(prefix)
	return token, credentialsql.New(tx).InsertRefreshToken(ctx, credentialsql.InsertRefreshTokenParams{
		Hash: hash, SignInID: renews.SignInID, AgentSessionID: renews.AgentSessionID, ClientID: renews.ClientID,
		Replaces: replaces,
	})
}

// Terminal is a terminal's sign-in.
type Terminal = credentialsql.LockTerminalRow

// LockTerminal finds the sign-in of a refresh token, spent or not, and holds it until tx ends. One that is unknown
// or has ended is fault.ErrSignedOut.
func LockTerminal(ctx context.Context, tx pgx.Tx, refreshToken string) (Terminal, error) {
	row, err := credentialsql.New(tx).LockTerminal(ctx, secret.Hash(refreshToken))
	return row, SignedOutIfMissing(err)
}
