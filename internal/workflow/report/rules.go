package report

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/report/reportsql"
)

// Eligible is access that someone could have taken at once under a rule, by the terms that the rule has last had.
type Eligible struct {
	Account   string    `json:"account"`
	Group     string    `json:"group"`
	Cluster   string    `json:"cluster" doc:"Its name, or the selector"`
	Role      string    `json:"role"`
	Namespace string    `json:"namespace"`
	Emergency bool      `json:"emergency"`
	RuleID    uuid.UUID `json:"rule_id"`
}

// Eligible gives admins and auditors up to 5,000 of them. A selector is matched with today's labels.
func (s *Service) Eligible(ctx context.Context, by actor.Actor, q Question) ([]Eligible, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	name := input.Fold(q.Cluster)
	rows, err := reportsql.New(s.DB).CouldTake(ctx, by.TenantID, name, q.Since, q.Until)
	if err != nil {
		return nil, err
	}
	fleet, err := grant.LoadFleet(ctx, s.DB, by.TenantID)
	rows = slices.DeleteFunc(rows, func(row reportsql.CouldTakeRow) bool {
		return name != "" && row.ClusterSelector != "" &&
			!slices.Contains(fleet.Of(grant.Target{Selector: row.ClusterSelector}).Names(), name)
	})
	return paging.Map(rows, func(row reportsql.CouldTakeRow) Eligible {
		return Eligible{row.Handle, row.GroupName, row.Cluster, row.Role, row.Namespace, row.Emergency, row.RuleID}
	}), err
}
