package rule

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule/rulesql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Allowance is a rule as it stands for one account.
type Allowance struct {
	Rule
	Available input.Length `json:"available" doc:"The most that would be granted now"`

	taken  []Period
	booked []Period // those of taken that were asked for with a start, which is still ahead
	fleet  grant.Fleet
}

// Allowances lists what the actor can take without waiting.
func (s *Service) Allowances(ctx context.Context, by actor.Actor, now time.Time) ([]Allowance, error) {
	return AllowancesOf(ctx, s.DB, by.TenantID, by.ID, now)
}

// AllowancesOf is Allowances inside a transaction. Emergency rules come last. On each cluster, rules for one namespace
// come before those for all.
func AllowancesOf(
	ctx context.Context, db rulesql.DBTX, tenantID, accountID uuid.UUID, now time.Time,
) ([]Allowance, error) {
	q := rulesql.New(db)
	rules, err := q.OfMember(ctx, tenantID, accountID)
	if err != nil || len(rules) == 0 {
		return []Allowance{}, err
	}
	fleet, err := grant.LoadFleet(ctx, db, tenantID)
	if err != nil {
		return nil, err
	}
	taken, err := q.Taken(ctx, accountID, now.Add(-input.Day))
	return paging.Map(rules, func(row rulesql.LiveRule) Allowance {
		allowance := Allowance{Rule: fromRow(row, fleet), fleet: fleet}
		for _, t := range taken {
			// Deleting a rule and adding it again does not give the day's time back.
			had := grant.TargetOf(t.ClusterID, t.ClusterSelector,
				binding.Need{RoleID: t.RoleID, ClusterRole: t.ClusterRole, Namespace: t.Namespace})
			if t.RuleID == allowance.ID || t.RuleDeleted && fleet.Covers(allowance.target, had) {
				allowance.taken = append(allowance.taken, Period{t.GivenFrom, t.Until})
				if t.Booked && t.GivenFrom.After(now) {
					allowance.booked = append(allowance.booked, Period{t.GivenFrom, t.Until})
				}
			}
		}
		allowance.Available = input.Length(min(allowance.limits().Longest(allowance.taken, now),
			allowance.limits().longestBeside(allowance.booked, now)))
		return allowance
	}), err
}

func (a Allowance) limits() Limits { return Limits{time.Duration(a.AtOnce), time.Duration(a.PerDay)} }

// Longest is the most of target that the rule gives at once: from now or, with a grant that is still
// active, on top of it. Until that grant is about to end, what is left of it counts towards "at a time",
// or asking again and again would take a whole day's allowance in one go.
func (a Allowance) Longest(target grant.Target, onTopOf *grant.Grant, now time.Time) time.Duration {
	if !a.Gives(target) {
		return 0
	}
	limits, from := a.limits(), now
	if onTopOf != nil && !onTopOf.Status.Over() {
		from = *onTopOf.EndsAt
		if !a.renews(*onTopOf, now) {
			limits.AtOnce = max(0, limits.AtOnce-from.Sub(now)).Truncate(time.Minute)
		}
	}
	return min(limits.Longest(a.taken, from), a.limits().longestBeside(a.booked, from))
}

// renews reports whether g is about to end as far as the rule goes. A long grant is so for a whole day, in which the
// rule adds to it once. On a group's grant the rule waits until no more is left than it gives at a time. An emergency
// rule never reaches further ahead than that.
func (a Allowance) renews(g grant.Grant, now time.Time) bool {
	if a.Emergency || g.GroupID != nil && g.EndsAt.Sub(now) > time.Duration(a.AtOnce) {
		return false
	}
	unused := func(p Period) bool { return p.From.After(now) && p.Until.Equal(*g.EndsAt) }
	return g.AboutToEnd(now) && !slices.ContainsFunc(a.taken, unused)
}
