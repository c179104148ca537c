package request

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/emergency"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/throttle"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// Draft asks for more time on a grant, or else for a role on a scope of a cluster.
type Draft struct {
	GrantID   *uuid.UUID `json:"grant_id,omitempty"`
	Cluster   string     `json:"cluster,omitempty"`
	Role      string     `json:"role,omitempty"`
	Namespace string     `json:"namespace,omitempty" doc:"* for the whole cluster"`
	Duration  string     `json:"duration" example:"2h"`
	Reason    string     `json:"reason"`

	ClusterSelector string     `json:"cluster_selector,omitempty" example:"env=prod" doc:"In place of cluster: a label selector"`
	Namespaces      []string   `json:"namespaces,omitempty" doc:"In place of namespace: names, patterns and !exclusions"`
	StartsAt        *time.Time `json:"starts_at,omitempty" doc:"For new access that starts later. The duration runs from it"`

	Cleanup   *bool      `json:"cleanup,omitempty" doc:"False asks that what is made under the grant may stay. That needs an approval, or a rule that says so"`
	Shorten   bool       `json:"shorten,omitempty" doc:"If a rule gives less than the duration at once, take that in place of waiting"`
	CommandID *uuid.UUID `json:"command_id,omitempty" doc:"Any id for one run of a command. New access is then a grant of its own, which can be given back alone"`

	Emergency        *bool `json:"emergency,omitempty" doc:"false never takes an emergency rule. Otherwise one is taken if no other rule fits"`
	ConfirmEmergency bool  `json:"confirm_emergency,omitempty" doc:"Answer 409 in place of taking an emergency rule, so that the person can be warned first"`

	// Set when an agent asks. No rule applies then.
	AgentSessionID *uuid.UUID `json:"-"`
	Agent          string     `json:"-"`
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

// Each request e-mails every admin, so asking and withdrawing in a loop must stop somewhere.
var asking = throttle.Limit{Name: "requests", Attempts: 100, Window: time.Hour}

// ErrEmergency is the answer to a draft with ConfirmEmergency that only an emergency rule fits.
var ErrEmergency = fault.New(fault.Conflict, "emergency.warning").On("emergency")

// doubleClick is how long the very same request, approved by a rule, is not made again.
const doubleClick = 10 * time.Second

// Ask makes the actor's request, and approves it if a rule allows. When one for the same access is
// pending, it returns that one unchanged, so that nobody approves terms they have not seen. A grant that
// was never the actor's is NotFound; one that was revoked or has no end is a Conflict.
func (s *Service) Ask(ctx context.Context, by actor.Actor, now time.Time, draft Draft) (made Request, err error) {
	if draft.GrantID != nil {
		if draft.Cluster+draft.Role+draft.Namespace != "" || draft.Access().Wide() || draft.StartsAt != nil {
			return Request{}, fault.Field("grant_id", "request.grant_or_access")
		}
		old, err := s.Extendable(ctx, by, now, *draft.GrantID)
		if err != nil {
			return Request{}, err
		}
		if old.EndsWithMembership {
			return Request{}, fault.New(fault.Conflict, "schedule.ends_with_membership", fault.Args{Group: old.Group})
		}
		draft = draft.For(old.Access())
	}
	longest, err := s.Longest(ctx, by)
	if err != nil {
		return Request{}, err
	}
	length, lengthErr := input.DurationBetween("duration", draft.Duration, grant.MinLength, longest)
	var startErr, reasonErr error
	draft.StartsAt, startErr = grant.Start(draft.StartsAt, now, longest)
	draft.Reason, reasonErr = input.Text("reason", draft.Reason, grant.MaxReason)
	if reasonErr == nil &&
		draft.Reason == "" {
		reasonErr = fault.Field("reason", "request.reason_required")
	}
	var given *grant.Grant
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		about, err := lockTarget(ctx, tx, now, by.TenantID, by.ID, draft)
		if err != nil && !fault.Is(err, fault.Invalid) {
			return err
		}
		if err := errors.Join(err, startErr, lengthErr, reasonErr); err != nil {
			return err
		}
		made, given, err = s.ask(ctx, tx, by, now, about, length, draft)
		return err
	})
	if err == nil && given != nil {
		s.Grants.Bind(ctx, now, *given)
	}
	return made, err
}

func (s *Service) ask(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, about lockedTarget, length time.Duration, draft Draft,
) (Request, *grant.Grant, error) {
	allowances, err := rule.AllowancesOf(ctx, tx, by.TenantID, by.ID, now)
	if err != nil {
		return Request{}, nil, err
	}
	allowances = draft.eligible(allowances, about.Target)
	longest := func(a rule.Allowance) time.Duration { return about.longest(a, now) }
	if draft.Shorten {
		length = shortened(length, allowances, longest)
	}
	if draft.wantsEmergency() {
		length = capped(length, allowances, longest)
	}
	fitting := slices.IndexFunc(allowances, func(a rule.Allowance) bool {
		return draft.AgentSessionID == nil && longest(a) >= length
	})
	if fitting >= 0 && about.start == nil && len(allowances[fitting].Clusters) == 0 {
		return Request{}, nil, fault.Field("cluster_selector", "request.no_cluster")
	}
	var taken *rule.Allowance
	if fitting >= 0 {
		taken = &allowances[fitting]
	}
	if err := checkReason(ctx, tx, by, about, taken, draft.Reason); err != nil {
		return Request{}, nil, err
	}
	var why string
	if fitting < 0 && draft.AgentSessionID == nil {
		why = rule.WhyNot(allowances, about.Target, longest).Error()
		if draft.leavesBehind() && len(allowances) == 0 {
			why = fault.New(fault.Forbidden, "cleanup.needs_approval").Error()
		}
	}
	q := requestsql.New(tx)
	rows, err := q.Recent(ctx, by.ID, now.Add(-Life))
	if err != nil {
		return Request{}, nil, err
	}
	live, err := grant.Holdings(ctx, tx, by.TenantID, by.ID, now, now)
	if err != nil {
		return Request{}, nil, err
	}
	pending := 0
	for _, earlier := range paging.Map(rows, asOf(now)) {
		waits := earlier.Status == Pending && fitting < 0
		repeated := earlier.RuleID != nil && now.Sub(earlier.CreatedAt) < doubleClick &&
			earlier.Duration == input.Length(length) && earlier.Reason == draft.Reason &&
			slices.ContainsFunc(live, func(g grant.Grant) bool { return g.ID == earlier.Given.GrantID })
		if (waits || repeated) && earlier.asksFor(about, draft) {
			earlier.Unchanged = earlier.Duration != input.Length(length) || earlier.Reason != draft.Reason ||
				now.Sub(earlier.CreatedAt) > doubleClick
			earlier.WaitsBecause = why
			found := []Request{earlier}
			err := complete(ctx, tx, now, found)
			return found[0], nil, err
		}
		if waits {
			pending++
		}
	}
	if fitting >= 0 && allowances[fitting].Emergency && draft.ConfirmEmergency {
		return Request{}, nil, ErrEmergency
	}
	if pending >= MaxPending {
		return Request{}, nil, fault.New(fault.Invalid, "request.too_many", fault.Args{Count: MaxPending})
	}
	if err := throttle.Take(ctx, tx, now, asking.For(by.ID.String())); err != nil {
		return Request{}, nil, err
	}
	made, err := insert(ctx, tx, by, now, about, length, draft)
	if err != nil {
		return Request{}, nil, err
	}
	if fitting < 0 {
		made, err = s.notifyApprovers(ctx, tx, now, made)
		made.WaitsBecause = why
		return made, nil, err
	}
	made, given, err := s.approve(ctx, tx, actor.System(by.TenantID), now, made, about, verdict{
		length: length, rule: &allowances[fitting].Rule,
	})
	if err == nil && made.Emergency {
		event := made.event(audit.EmergencyTake)
		event.Reason, event.RuleID = made.Reason, made.RuleID
		err = emergency.Raise(ctx, tx, by, now, given.ID, made.Given.EndsAt, event)
	}
	return made, given, err
}

// asksFor tells an agent's request for new access from anyone else's, as only it adds to that agent's grants.
func (r Request) asksFor(about lockedTarget, draft Draft) bool {
	return r.target == about.Target && cmp.Or(r.StartsAt, &time.Time{}).Equal(*cmp.Or(draft.StartsAt, &time.Time{})) &&
		sameID(r.CommandID, draft.CommandID) && (r.Status != Pending || r.Cleanup != draft.leavesBehind()) &&
		sameID(r.GrantID, draft.GrantID) && (r.GrantID != nil || sameID(r.agentSessionID, draft.AgentSessionID))
}

func sameID(a, b *uuid.UUID) bool { return a == b || a != nil && b != nil && *a == *b }

func insert(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, about lockedTarget, length time.Duration, draft Draft,
) (Request, error) {
	id, expires := uuid.New(), now.Add(Life)
	if draft.StartsAt != nil && draft.StartsAt.Add(length).Before(expires) {
		expires = draft.StartsAt.Add(length)
	}
	if err := requestsql.New(tx).Insert(ctx, requestsql.InsertParams{
		ID: id, TenantID: by.TenantID, AccountID: by.ID, GrantID: draft.GrantID,
		ClusterID: about.NamedCluster(), ClusterSelector: about.Selector, StartsAt: draft.StartsAt, RoleID: about.RoleID,
		Namespace: about.Namespace, Seconds: int64(length.Seconds()), Reason: draft.Reason,
		AgentSessionID: draft.AgentSessionID, Agent: draft.Agent, CreatedAt: now, ExpiresAt: expires,
		CommandID: draft.CommandID, Cleanup: draft.Cleanup,
	}); err != nil {
		return Request{}, err
	}
	if err := rule.Refit(ctx, tx, by.TenantID, &id); err != nil {
		return Request{}, err
	}
	made, err := Load(ctx, tx, by.TenantID, id, now)
	if err != nil {
		return Request{}, err
	}
	event := made.event(audit.RequestCreate)
	event.Reason, event.Through = made.Reason, audit.Through{Agent: draft.Agent, AgentSessionID: draft.AgentSessionID}
	return made, audit.Record(ctx, tx, by, now, event)
}

// Longest is the most that the actor's workspace lets one request ask for.
func (s *Service) Longest(ctx context.Context, by actor.Actor) (time.Duration, error) {
	workspace, err := tenant.Load(ctx, s.DB, by.TenantID)
	return time.Duration(workspace.MaxRequestDays) * input.Day, err
}

// Extendable reads a grant that the actor holds or held. Any other is NotFound.
func (s *Service) Extendable(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (grant.Grant, error) {
	ever, err := grant.Holdings(ctx, s.DB, by.TenantID, by.ID, now, time.Unix(0, 0))
	if err != nil {
		return grant.Grant{}, err
	}
	if i := slices.IndexFunc(ever, func(g grant.Grant) bool { return g.ID == id }); i >= 0 {
		return ever[i], nil
	}
	return grant.Grant{}, fault.ErrNotFound
}
