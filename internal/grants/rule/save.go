package rule

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule/rulesql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// ErrDuplicate refuses a second rule for the same group and access.
var ErrDuplicate = fault.New(fault.Conflict, "rule.duplicate")

// Draft is a rule as an admin asks for it.
type Draft struct {
	GroupID         uuid.UUID  `json:"group_id"`
	Cluster         string     `json:"cluster,omitempty"`
	Role            string     `json:"role"`
	Namespace       string     `json:"namespace,omitempty" doc:"* for the whole cluster, or any one namespace of it"`
	AtOnce          string     `json:"at_once,omitempty" example:"2h" doc:"The most that is granted at a time. Leave both limits out to name approvers only"`
	PerDay          string     `json:"per_day,omitempty" example:"8h" doc:"The most in any 24 hours"`
	ApproverGroupID *uuid.UUID `json:"approver_group_id,omitempty" doc:"Its members may decide the requests that do not fit"`
	Emergency       bool       `json:"emergency,omitempty" doc:"Every admin is told when it is taken. at_once is then 1h at most, and both limits may be left out"`
	Cleanup         *bool      `json:"cleanup,omitempty" doc:"False gives grants that leave behind what was made under them. An emergency always cleans up"`

	Approvals     *int   `json:"approvals,omitempty" doc:"How many people must approve, from 1 to 5. 1 if absent"`
	AtMost        string `json:"at_most,omitempty" example:"8h" doc:"The longest that its approvers can give"`
	ReasonPattern string `json:"reason_pattern,omitempty" example:"INC-[0-9]+" doc:"What a reason must hold, in RE2"`
	SlackChannel  string `json:"slack_channel,omitempty" doc:"Where its requests are posted, in place of the workspace's channel"`

	ClusterSelector string   `json:"cluster_selector,omitempty" example:"env=prod" doc:"In place of cluster: a label selector"`
	Namespaces      []string `json:"namespaces,omitempty" doc:"In place of namespace: names, patterns and !exclusions"`
}

// Access is what the draft is for.
func (d Draft) Access() grant.Access {
	return grant.Access{
		Cluster: d.Cluster, Selector: d.ClusterSelector, Role: d.Role, Namespace: d.Namespace, Namespaces: d.Namespaces,
	}
}

// For gives the draft for another access.
func (d Draft) For(a grant.Access) Draft {
	d.Cluster, d.ClusterSelector, d.Role = a.Cluster, a.Selector, a.Role
	d.Namespace, d.Namespaces = a.Namespace, a.Namespaces
	return d
}

// Create adds a rule. Admins only. A second one for the same group and access is a Conflict.
func (s *Service) Create(ctx context.Context, by actor.Actor, now time.Time, draft Draft) (Rule, error) {
	return s.save(ctx, by, now, uuid.New(), draft, audit.RuleCreate)
}

// Update gives a rule new terms. Admins only. What was taken under it today still counts, and its grants stay.
func (s *Service) Update(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, draft Draft) (Rule, error) {
	if _, err := s.Get(ctx, by, id); err != nil {
		return Rule{}, err
	}
	return s.save(ctx, by, now, id, draft, audit.RuleUpdate)
}

func (s *Service) save(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, draft Draft, action audit.Action,
) (made Rule, err error) {
	if err := by.MayManage(); err != nil {
		return Rule{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		target, limits, err := draft.check(ctx, tx, by.TenantID)
		if err != nil {
			return err
		}
		conditions, _ := draft.Conditions() // checked above
		q := rulesql.New(tx)
		err = q.Save(ctx, rulesql.SaveParams{
			ID: id, TenantID: by.TenantID, GroupID: draft.GroupID,
			ClusterID: target.NamedCluster(), ClusterSelector: target.Selector,
			RoleID: target.RoleID, Namespace: target.Namespace,
			AtOnceSeconds: int64(limits.AtOnce.Seconds()), PerDaySeconds: int64(limits.PerDay.Seconds()),
			ApproverGroupID: draft.ApproverGroupID, CreatedAt: now, Emergency: draft.Emergency,
			Cleanup:   *cmp.Or(draft.Cleanup, new(true)),
			Approvals: int32(conditions.Approvals), AtMostSeconds: int64(time.Duration(conditions.AtMost).Seconds()),
			ReasonPattern: conditions.ReasonPattern, SlackChannel: conditions.SlackChannel,
		})
		if postgres.IsDuplicate(err) {
			return ErrDuplicate
		} else if err != nil {
			return err
		}
		made, err = load(ctx, tx, by.TenantID, id)
		if err != nil {
			return err
		}
		if made.Unsatisfiable {
			return TooFewApprovers(made.Approvals)
		}
		if err := RefitAll(ctx, tx, by.TenantID); err != nil {
			return err
		}
		event := made.event(action)
		// Nobody is told of each take under an ordinary rule, so they are told of the rule that an admin can take from.
		member, err := q.IsMember(ctx, made.GroupID, by.ID)
		if err != nil {
			return err
		}
		event.SelfGranted = member && made.AtOnce > 0 && !made.Emergency
		event.Sensitivity = audit.Sensitivity{Widens: true, ClusterAdmin: target.ClusterRole == binding.ClusterAdmin}
		return audit.Record(ctx, tx, by, now, event)
	})
	return made, err
}

// TooFewApprovers is the refusal of a rule that needs more approvals than anyone could get.
func TooFewApprovers(approvals int) error {
	return fault.Field("approvals", "rule.unsatisfiable", fault.Args{Count: approvals})
}

// ExposesCredential checks a draft as Create does, and reports whether what it gives could read Curfew's
// own credential. Admins only.
func (s *Service) ExposesCredential(ctx context.Context, by actor.Actor, draft Draft) (bool, error) {
	if err := by.MayManage(); err != nil {
		return false, err
	}
	target, _, err := draft.check(ctx, s.DB, by.TenantID)
	if err != nil {
		return false, err
	}
	return grant.Exposes(ctx, s.Bindings, by.TenantID, target)
}

func (d Draft) check(ctx context.Context, tx rulesql.DBTX, tenantID uuid.UUID) (grant.Target, Limits, error) {
	for _, id := range []*uuid.UUID{&d.GroupID, d.ApproverGroupID} {
		if id == nil {
			continue
		}
		if _, err := rulesql.New(tx).HoldGroup(ctx, tenantID, *id); err != nil {
			return grant.Target{}, Limits{}, fault.Missing(err)
		}
	}
	target, targetErr := grant.Resolve(ctx, tx, tenantID, d.Access())
	limits, limitsErr := d.Limits()
	return target, limits, errors.Join(targetErr, limitsErr)
}

// Completed is the draft with the limits that an emergency rule has when it names none.
func (d Draft) Completed() Draft {
	if d.Emergency {
		d.AtOnce = cmp.Or(strings.TrimSpace(d.AtOnce), input.FormatDuration(LongestEmergency))
		d.PerDay = cmp.Or(strings.TrimSpace(d.PerDay), d.AtOnce)
	}
	return d
}

// Limits checks how much the draft gives, and its conditions.
func (d Draft) Limits() (Limits, error) {
	d = d.Completed()
	conditions, conditionsErr := d.Conditions()
	governs := d.ApproverGroupID != nil || conditions != Conditions{Approvals: 1} || conditionsErr != nil
	if governs && strings.TrimSpace(d.AtOnce+d.PerDay) == "" {
		return Limits{}, conditionsErr
	}
	atOnce, atOnceErr := input.DurationBetween("at_once", d.AtOnce, grant.MinLength, input.Day)
	if d.Emergency && atOnce > LongestEmergency {
		atOnceErr = fault.Field("at_once", "emergency.too_long")
	}
	perDay, perDayErr := input.DurationBetween("per_day", d.PerDay, max(atOnce, grant.MinLength), input.Day)
	var cleanupErr error
	if d.Emergency && d.Cleanup != nil && !*d.Cleanup {
		cleanupErr = fault.Field("cleanup", "cleanup.emergency")
	}
	return Limits{atOnce, perDay}, errors.Join(atOnceErr, perDayErr, cleanupErr, conditionsErr)
}
