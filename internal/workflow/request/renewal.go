package request

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// Renewal is what the account's ordinary rules will add to a grant without an approval.
type Renewal struct {
	Duration input.Length `json:"duration,omitempty" doc:"Absent if they will add nothing"`
	From     *time.Time   `json:"from,omitempty" doc:"When to ask for it"`
}

// Renewal foresees that for a grant that the actor holds. Any other is NotFound.
func (s *Service) Renewal(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (Renewal, error) {
	g, err := s.Extendable(ctx, by, now, id)
	if err != nil || g.EndsAt == nil || g.Status.Over() || g.EndsWithMembership {
		return Renewal{}, err
	}
	allowances, err := rule.AllowancesOf(ctx, s.DB, by.TenantID, by.ID, now)
	if err != nil {
		return Renewal{}, err
	}
	groups, err := requestsql.New(s.DB).HoldMemberships(ctx, by.ID)
	about := lockedTarget{Target: g.Target(), old: &g, memberships: endsOf(groups)}
	var best Renewal
	for _, a := range allowances {
		from := g.EndsAt.Add(-min(g.EndsAt.Sub(g.StartsAt), time.Duration(a.AtOnce)) / 4)
		if gives := about.longest(a, from); !a.Emergency && gives >= grant.MinLength && gives > time.Duration(best.Duration) {
			best = Renewal{input.Length(gives), &from}
		}
	}
	return best, err
}
