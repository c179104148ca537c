package report

import (
	"context"
	"iter"
	"slices"
	"strconv"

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

// Eligibility is the start of the list of who could have taken access under a rule.
type Eligibility struct {
	Eligible  []Eligible `json:"could_take,omitempty" doc:"On the first page: who could have taken access under a rule"`
	Truncated bool       `json:"could_take_truncated,omitempty" doc:"There are more than 500. The export has them all"`
}

// Eligibility is for admins and auditors. A selector is matched with today's labels.
func (s *Service) Eligibility(ctx context.Context, by actor.Actor, q Question) (Eligibility, error) {
	if err := q.check(by); err != nil {
		return Eligibility{}, err
	}
	var found Eligibility
	for eligible, err := range s.eligible(ctx, by.TenantID, q) {
		found.Truncated = len(found.Eligible) == paging.MaxLimit
		if err != nil || found.Truncated {
			return found, err
		}
		found.Eligible = append(found.Eligible, eligible)
	}
	return found, nil
}

// EligibleCSV is the whole of that list as a file. It holds no transaction while the client reads.
func (s *Service) EligibleCSV(ctx context.Context, by actor.Actor, q Question) (File, error) {
	return CSV("could-take", func(write func(...string) error) error {
		if err := write("account", "cluster", "role", "namespace", "group", "emergency", "rule_id"); err != nil {
			return err
		}
		for e, err := range s.eligible(ctx, by.TenantID, q) {
			if err == nil {
				err = write(e.Account, e.Cluster, e.Role, e.Namespace, e.Group, strconv.FormatBool(e.Emergency), e.RuleID.String())
			}
			if err != nil {
				return err
			}
		}
		return nil
	}), q.check(by)
}

// eligible reads the list in batches, by account.
func (s *Service) eligible(ctx context.Context, tenantID uuid.UUID, q Question) iter.Seq2[Eligible, error] {
	return func(yield func(Eligible, error) bool) {
		fleet, err := grant.LoadFleet(ctx, s.DB, tenantID)
		next := reportsql.CouldTakeParams{
			TenantID: tenantID, Cluster: input.Fold(q.Cluster), Since: q.Since, Until: q.Until, Fetch: exportBatch,
		}
		for err == nil {
			var rows []reportsql.CouldTakeRow
			rows, err = reportsql.New(s.DB).CouldTake(ctx, next)
			for _, row := range rows {
				next.AfterHandle, next.AfterRule = row.Handle, row.RuleID
				elsewhere := next.Cluster != "" && row.ClusterSelector != "" &&
					!slices.Contains(fleet.Of(grant.Target{Selector: row.ClusterSelector}).Names(), next.Cluster)
				found := Eligible{row.Handle, row.GroupName, row.Cluster, row.Role, row.Namespace, row.Emergency, row.RuleID}
				if !elsewhere && !yield(found, nil) {
					return
				}
			}
			if err == nil && len(rows) < exportBatch {
				return
			}
		}
		yield(Eligible{}, err)
	}
}
