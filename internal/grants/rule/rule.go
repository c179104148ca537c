// Package rule keeps what a group's members may take without waiting, and who decides the rest of their requests.
package rule

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule/rulesql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Service keeps the rules.
type Service struct {
	DB       *postgres.DB
	Bindings *binding.Service
}

// Rule is what one group may take, and who decides the rest.
type Rule struct {
	ID              uuid.UUID    `json:"id"`
	GroupID         uuid.UUID    `json:"group_id"`
	Group           string       `json:"group"`
	Cluster         string       `json:"cluster"`
	Role            string       `json:"role"`
	Namespace       string       `json:"namespace" doc:"* for the whole cluster, or any one namespace of it"`
	AtOnce          input.Length `json:"at_once,omitempty" doc:"Absent when the rule only names approvers"`
	PerDay          input.Length `json:"per_day,omitempty"`
	ApproverGroupID *uuid.UUID   `json:"approver_group_id" nullable:"true"`
	ApproverGroup   string       `json:"approver_group,omitempty"`
	CreatedAt       time.Time    `json:"created_at"`
	Emergency       bool         `json:"emergency" doc:"Every admin is told when it is taken, and one must sign off the receipt"`
	Cleanup         bool         `json:"cleanup" doc:"False if the grants that it gives leave behind what was made under them"`

	ClusterSelector string   `json:"cluster_selector,omitempty"`
	Namespaces      []string `json:"namespaces,omitempty"`
	Clusters        []string `json:"clusters" doc:"The clusters that it matches now"`

	Conditions
	Unsatisfiable bool `json:"unsatisfiable,omitempty" doc:"Too few people are left to give the approvals that it needs"`

	target grant.Target
}

func fromRow(row rulesql.LiveRule, fleet grant.Fleet) Rule {
	target := grant.TargetOf(row.ClusterID, row.ClusterSelector,
		binding.Need{RoleID: row.RoleID, ClusterRole: row.ClusterRole, Namespace: row.Namespace})
	return Rule{
		ID: row.ID, GroupID: row.GroupID, Group: row.GroupName, Cluster: row.Cluster,
		Role: row.Role, Namespace: row.Namespace,
		AtOnce: input.Seconds(row.AtOnceSeconds), PerDay: input.Seconds(row.PerDaySeconds),
		ApproverGroupID: row.ApproverGroupID, ApproverGroup: row.ApproverGroup, CreatedAt: row.CreatedAt,
		Emergency: row.Emergency, Cleanup: row.Cleanup,
		ClusterSelector: row.ClusterSelector, Namespaces: scope.Entries(row.Namespace),
		Clusters: fleet.Of(target).Names(), target: target, Unsatisfiable: row.Unsatisfiable,
		Conditions: Conditions{
			Approvals: int(row.Approvals), AtMost: input.Seconds(row.AtMostSeconds),
			ReasonPattern: row.ReasonPattern, SlackChannel: row.SlackChannel,
		},
	}
}

func load(ctx context.Context, db rulesql.DBTX, tenantID, id uuid.UUID) (Rule, error) {
	row, err := rulesql.New(db).Get(ctx, tenantID, id)
	if err != nil {
		return Rule{}, fault.Missing(err)
	}
	fleet, err := grant.LoadFleet(ctx, db, tenantID)
	return fromRow(row, fleet), err
}

// Get gives admins and auditors one rule.
func (s *Service) Get(ctx context.Context, by actor.Actor, id uuid.UUID) (Rule, error) {
	if err := by.MayReadAll(); err != nil {
		return Rule{}, err
	}
	return load(ctx, s.DB, by.TenantID, id)
}

func (r Rule) event(action audit.Action) audit.Event {
	return audit.Event{Action: action, Cluster: r.Cluster, Details: audit.Details{
		RuleID: &r.ID, Group: r.Group, Role: r.Role, Namespace: scope.ForAudit(r.Namespace),
		Duration: r.AtOnce.String(), Value: r.PerDay.String(), Name: r.ApproverGroup, Emergency: r.Emergency,
		Approvals: r.Approvals, AtMost: r.AtMost.String(), ReasonPattern: r.ReasonPattern,
	}}
}

// List gives admins and auditors the rules, newest first.
func (s *Service) List(ctx context.Context, by actor.Actor, page paging.Request) (paging.Page[Rule], error) {
	if err := by.MayReadAll(); err != nil {
		return paging.Page[Rule]{}, err
	}
	before, beforeID, err := page.Before()
	if err != nil {
		return paging.Page[Rule]{}, err
	}
	fleet, err := grant.LoadFleet(ctx, s.DB, by.TenantID)
	if err != nil {
		return paging.Page[Rule]{}, err
	}
	rows, err := rulesql.New(s.DB).List(ctx, by.TenantID, before, beforeID, page.Fetch())
	return paging.Cut(page, rows, func(row rulesql.LiveRule) Rule { return fromRow(row, fleet) },
		func(r Rule) string { return paging.TimeKey(r.CreatedAt, r.ID) }), err
}

// Delete removes a rule. Admins only. Grants that it gave run to their end, and those that have not begun are
// revoked.
func (s *Service) Delete(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := rulesql.New(tx)
		row, err := q.Get(ctx, by.TenantID, id)
		if err == nil {
			_, err = q.Delete(ctx, id, &now)
		}
		if err != nil {
			return fault.Missing(err)
		}
		if err := cancelBookings(ctx, tx, by, now, id); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, fromRow(row, nil).event(audit.RuleDelete))
	})
}

// StopGiving is Delete, except that the rule's conditions on approvals stay, as a rule that gives nothing at once.
func (s *Service) StopGiving(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	return s.DB.InOneTx(ctx, func(ctx context.Context) error {
		old, err := rulesql.New(s.DB).Get(ctx, by.TenantID, id)
		if err != nil {
			return fault.Missing(err)
		}
		if err := s.Delete(ctx, by, now, id); err != nil {
			return err
		}
		if old.Emergency {
			old.ReasonPattern = "" // it was only for an emergency
		}
		if old.Approvals <= 1 && old.AtMostSeconds == 0 && old.ReasonPattern == "" {
			return nil
		}
		return s.DB.Tx(ctx, func(tx pgx.Tx) error {
			newID := uuid.New()
			if err := rulesql.New(tx).Save(ctx, rulesql.SaveParams{
				ID: newID, TenantID: by.TenantID, GroupID: old.GroupID, ClusterID: old.ClusterID,
				ClusterSelector: old.ClusterSelector, RoleID: old.RoleID, Namespace: old.Namespace, CreatedAt: now,
				ApproverGroupID: old.ApproverGroupID, Cleanup: true, Approvals: old.Approvals,
				AtMostSeconds: old.AtMostSeconds, ReasonPattern: old.ReasonPattern, SlackChannel: old.SlackChannel,
			}); err != nil {
				return err
			}
			if err := RefitAll(ctx, tx, by.TenantID); err != nil {
				return err
			}
			made, err := load(ctx, tx, by.TenantID, newID)
			if err != nil {
				return err
			}
			return audit.Record(ctx, tx, by, now, made.event(audit.RuleCreate))
		})
	})
}

// Target is what the rule is for.
func (r Rule) Target() grant.Target { return r.target }
