package token

import (
	"context"
	"time"

	"github.com/curfew/curfew/internal/identity/token/tokensql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

const (
	botWarning = 14 * input.Day
	ownWarning = input.Day
	inUse      = 7 * input.Day
)

// Expiring lists, soonest first, the tokens that the actor's bell shows: those of the bots they own
// in their last 14 days, and their own in their last 24 hours if used in the last week.
func (s *Service) Expiring(ctx context.Context, by actor.Actor, now time.Time) ([]Token, error) {
	rows, err := tokensql.New(s.DB).Expiring(ctx, tokensql.ExpiringParams{
		AccountID: by.ID, Now: now, BotsBefore: now.Add(botWarning),
		OwnBefore: now.Add(ownWarning), UsedSince: now.Add(-inUse),
	})
	return paging.Map(rows, func(row tokensql.ExpiringRow) Token { return Token(row) }), err
}
