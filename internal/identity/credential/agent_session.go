package credential

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/credential/credentialsql"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

type (
	// NewAgentSession is a session to store.
	NewAgentSession = credentialsql.InsertAgentSessionParams
	// RevokedAgentSession is a session that has just been revoked.
	RevokedAgentSession = credentialsql.RevokeAgentSessionsRow
)

// StoreAgentSession starts a session. It has no token yet.
func StoreAgentSession(ctx context.Context, tx pgx.Tx, session NewAgentSession) error {
	return credentialsql.New(tx).InsertAgentSession(ctx, session)
}

// IssueAgentToken makes a token that works on the agent URL until it expires, and never past its session.
func IssueAgentToken(ctx context.Context, tx pgx.Tx, sessionID uuid.UUID, expires time.Time) (string, error) {
	token, hash := secret.NewToken("curfew_agent_")
	return token, credentialsql.New(tx).InsertAgentToken(ctx, hash, sessionID, expires)
}

// TouchAgentSession notes that a session was used.
func TouchAgentSession(ctx context.Context, db postgres.Querier, now time.Time, id uuid.UUID) error {
	return credentialsql.New(db).TouchAgentSession(ctx, id, &now)
}

// RevokeAgentSession ends one of an account's sessions, and reports whether it was still live.
func RevokeAgentSession(ctx context.Context, tx pgx.Tx, now time.Time, accountID, id uuid.UUID) (bool, error) {
	revoked, err := credentialsql.New(tx).RevokeAgentSessions(ctx, now, []uuid.UUID{accountID}, &id)
	return len(revoked) > 0, err
}
