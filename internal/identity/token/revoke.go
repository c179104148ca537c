package token

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/token/tokensql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
)

// Revoke ends one of an account's tokens, and its streams. For the account itself and admins.
func (s *Service) Revoke(ctx context.Context, by actor.Actor, now time.Time, accountID, id uuid.UUID) error {
	return s.revoke(ctx, by, now, accountID, func(tx pgx.Tx) (credential.Ended, error) {
		return credential.RevokeToken(ctx, tx, now, accountID, id)
	})
}

// RevokeAll ends everything of an account's that may be on a lost laptop: its tokens, its terminals' sign-ins and its
// agent sessions. For the account itself and admins.
func (s *Service) RevokeAll(ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID) error {
	return s.revoke(ctx, by, now, accountID, func(tx pgx.Tx) (credential.Ended, error) {
		return credential.End(ctx, tx, now, credential.RevokeAll, accountID)
	})
}

func (s *Service) revoke(
	ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID, end func(pgx.Tx) (credential.Ended, error),
) error {
	if accountID != by.ID {
		if err := by.MayManage(); err != nil {
			return err
		}
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		handle, err := tokensql.New(tx).LockHolder(ctx, by.TenantID, accountID)
		if err != nil {
			return fault.Missing(err)
		}
		ended, err := end(tx)
		if err != nil {
			return err
		}
		events := eventsOf(ended)
		for i := range events {
			events[i].AccountID, events[i].Account = &accountID, handle
		}
		return audit.Record(ctx, tx, by, now, events...)
	})
}

func eventsOf(ended credential.Ended) (events []audit.Event) {
	for _, token := range ended.Tokens {
		if !token.Short { // terminals and pipelines fetch these all day, and an event for each would bury the rest
			events = append(events, audit.Event{
				Action: audit.TokenRevoke, Cluster: token.Cluster, Details: audit.Details{TargetID: &token.ID},
			})
		}
	}
	if ended.Terminals > 0 {
		events = append(events, audit.Event{Action: audit.UserTerminalsEnd})
	}
	for _, session := range ended.AgentSessions {
		events = append(events, audit.Event{
			Action: audit.AgentRevoke, Details: audit.Details{TargetID: &session.ID, Name: session.Name},
		})
	}
	return events
}
