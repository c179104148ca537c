package rule

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule/rulesql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Gives reports whether the rule gives a target at once, for some length of time.
func (a Allowance) Gives(target grant.Target) bool {
	return a.fleet.Covers(a.target, target) && a.guarded(target) == ""
}

// guarded names a protected namespace that the rule would hand out without naming it.
func (a Allowance) guarded(target grant.Target) string {
	if !a.target.Restricted() {
		return ""
	}
	return a.fleet.NamedProtected(target)
}

// LongestFrom is Longest for new access that starts later. An emergency cannot be booked.
func (a Allowance) LongestFrom(target grant.Target, start, now time.Time) time.Duration {
	if !a.Gives(target) || a.Emergency {
		return 0
	}
	var unspent []Period
	for _, p := range a.taken {
		if p.From.Before(now) {
			p.From = now
		}
		unspent = append(unspent, p)
	}
	return min(a.limits().Longest(a.taken, start), a.limits().longestBeside(unspent, start))
}

// WhyNot says why none of an account's rules gave a target at once, and what would fit. longest is how much of it an
// allowance gives.
func WhyNot(allowances []Allowance, target grant.Target, longest func(Allowance) time.Duration) *fault.Error {
	var most time.Duration
	var others []string
	why := fault.New(fault.Forbidden, "fit.no_rule")
	for _, allowance := range allowances {
		most = max(most, longest(allowance))
		others = append(others, allowance.Role+" "+allowance.Cluster+"/"+input.Excerpt(allowance.Namespace))
		whole := target
		whole.Namespace = input.WholeCluster
		if allowance.Gives(target) {
			why = fault.New(fault.Forbidden, "fit.spent")
		} else if allowance.Gives(whole) && why.Message != "fit.spent" {
			why = fault.New(fault.Forbidden, "fit.protected", fault.Args{Name: allowance.guarded(target)})
		}
	}
	if most >= grant.MinLength {
		return fault.New(fault.Forbidden, "fit.too_long", fault.Args{Duration: input.FormatDuration(most)})
	} else if why.Message == "fit.no_rule" && others != nil {
		return fault.New(fault.Forbidden, "fit.outside", fault.Args{Value: input.Clip(strings.Join(others, "; "), 500)})
	}
	return why
}

// RefitAll is Refit for every pending request, after a rule or a cluster's labels have changed.
func RefitAll(ctx context.Context, tx pgx.Tx, tenantID uuid.UUID) error {
	return postgres.Coalesce(ctx, "refit requests", func(ctx context.Context) error {
		return Refit(ctx, tx, tenantID, nil)
	})
}

// Refit notes which rules a pending request lies within, and so who may decide it.
func Refit(ctx context.Context, tx pgx.Tx, tenantID uuid.UUID, requestID *uuid.UUID) error {
	q := rulesql.New(tx)
	waiting, err := q.Waiting(ctx, tenantID, requestID)
	if err != nil || len(waiting) == 0 {
		return err
	}
	rows, err := q.All(ctx, tenantID)
	if err != nil {
		return err
	}
	fleet, err := grant.LoadFleet(ctx, tx, tenantID)
	if err != nil {
		return err
	}
	rules := paging.Map(rows, func(row rulesql.LiveRule) Rule { return fromRow(row, nil) })
	for _, r := range waiting {
		asked := grant.TargetOf(r.ClusterID, r.ClusterSelector,
			binding.Need{RoleID: r.RoleID, ClusterRole: r.ClusterRole, Namespace: r.Namespace})
		fitting := []uuid.UUID{}
		for _, rule := range rules {
			if fleet.Covers(rule.target, asked) {
				fitting = append(fitting, rule.ID)
			}
		}
		if err := q.SetFits(ctx, tenantID, r.ID, fitting); err != nil {
			return err
		}
	}
	return nil
}
