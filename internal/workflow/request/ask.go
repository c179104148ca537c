package request

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/tenant"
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

	// Set when an agent asks. No rule applies then.
	AgentSessionID *uuid.UUID `json:"-"`
	Agent          string     `json:"-"`
}

// Each request e-mails every admin, so asking and withdrawing in a loop must stop somewhere.
var asking = throttle.Limit{Name: "requests", Attempts: 100, Window: time.Hour}

// doubleClick is how long the very same request, approved by a rule, is not made again.
const doubleClick = 10 * time.Second

// Ask makes the actor's request, and approves it if a rule allows. When one for the same access is
// pending, it returns that one unchanged, so that nobody approves terms they have not seen. A grant that
// was never the actor's is NotFound; one that was revoked or has no end is a Conflict.
func (s *Service) Ask(ctx context.Context, by actor.Actor, now time.Time, draft Draft) (made Request, err error) {
	if draft.GrantID != nil {
		if draft.Cluster+draft.Role+draft.Namespace != "" {
			return Request{}, fault.Field("grant_id", "request.grant_or_access")
		}
		old, err := s.Extendable(ctx, by, now, *draft.GrantID)
		if err != nil {
			return Request{}, err
		}
		draft.Cluster, draft.Role, draft.Namespace = old.Cluster, old.Role, old.Namespace
	}
	longest, err := s.Longest(ctx, by)
	if err != nil {
		return Request{}, err
	}
	length, lengthErr := input.DurationBetween("duration", draft.Duration, grant.MinLength, longest)
	var reasonErr error
	if draft.Reason, reasonErr = input.Text("reason", draft.Reason, grant.MaxReason); reasonErr == nil &&
		draft.Reason == "" {
		reasonErr = fault.Field("reason", "request.reason_required")
	}
	var given *grant.Grant
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		about, err := hold(ctx, tx, now, by.TenantID, by.ID, draft)
		if err != nil && !fault.Is(err, fault.Invalid) {
			return err
		}
		if err := errors.Join(err, lengthErr, reasonErr); err != nil {
			return err
		}
		made, given, err = s.ask(ctx, tx, by, now, about, length, draft)
		return err
	})
	if err == nil && given != nil {
		s.Grants.Bind(ctx, *given)
	}
	return made, err
}

func (s *Service) ask(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, about subject, length time.Duration, draft Draft,
) (Request, *grant.Grant, error) {
	offers, err := rule.OffersTo(ctx, tx, by.TenantID, by.ID, now)
	if err != nil {
		return Request{}, nil, err
	}
	fitting := slices.IndexFunc(offers, func(o rule.Offer) bool {
		return draft.AgentSessionID == nil && o.Longest(about.Target, about.old, now) >= length
	})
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
			return earlier, nil, nil
		}
		if waits {
			pending++
		}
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
		return made, nil, s.announce(ctx, tx, now, made)
	}
	return s.approve(ctx, tx, actor.System(by.TenantID), now, made, about, verdict{
		length: length, rule: &offers[fitting].Rule,
	})
}

// asksFor tells an agent's request for new access from anyone else's, as only it adds to that agent's grants.
func (r Request) asksFor(about subject, draft Draft) bool {
	return r.clusterID == about.ClusterID && r.roleID == about.RoleID && r.Namespace == about.Namespace &&
		sameID(r.GrantID, draft.GrantID) && (r.GrantID != nil || sameID(r.agentSessionID, draft.AgentSessionID))
}

func sameID(a, b *uuid.UUID) bool { return a == b || a != nil && b != nil && *a == *b }

func insert(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, about subject, length time.Duration, draft Draft,
) (Request, error) {
	id := uuid.New()
	if err := requestsql.New(tx).Insert(ctx, requestsql.InsertParams{
		ID: id, TenantID: by.TenantID, AccountID: by.ID, GrantID: draft.GrantID,
		ClusterID: about.ClusterID, RoleID: about.RoleID,
		Namespace: about.Namespace, Seconds: int64(length.Seconds()), Reason: draft.Reason,
		AgentSessionID: draft.AgentSessionID, Agent: draft.Agent, CreatedAt: now, ExpiresAt: now.Add(Life),
	}); err != nil {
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
