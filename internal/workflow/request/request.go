// Package request lets people ask for access or for more time, and others decide.
//
// A transaction that makes or approves a request takes its locks in the order in which deletions and
// revokes do: account, cluster, role, memberships, grant, and last the request.
package request

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// Limits of requests.
const (
	Life       = 24 * time.Hour
	MaxPending = 20
	MaxNote    = 1000
)

// Service keeps the requests.
type Service struct {
	DB        *postgres.DB
	Grants    *grant.Service
	Mail      *mail.Service
	PublicURL string

	advising sync.Map // the accounts for which Advise is running
}

// Status is where a request stands. Only one that is Pending can be decided.
type Status string

// The statuses.
const (
	Pending  Status = "pending"
	Approved Status = "approved"
	// Scheduled is how an approved request reads until its start.
	Scheduled Status = "scheduled"
	Denied    Status = "denied"
	Withdrawn Status = "withdrawn"
	Expired   Status = "expired"
)

// Statuses lists them for filters.
var Statuses = []Status{Pending, Approved, Scheduled, Denied, Withdrawn, Expired}

// Request is a request as of some moment.
type Request struct {
	ID        uuid.UUID    `json:"id"`
	AccountID uuid.UUID    `json:"account_id"`
	Account   string       `json:"account"`
	Agent     string       `json:"agent,omitempty" doc:"The agent that asked on the account's behalf"`
	GrantID   *uuid.UUID   `json:"grant_id" nullable:"true" doc:"The grant to give more time on; null for new access"`
	Cluster   string       `json:"cluster"`
	Role      string       `json:"role"`
	Namespace string       `json:"namespace"`
	Duration  input.Length `json:"duration"`
	Reason    string       `json:"reason"`
	Status    Status       `json:"status" enum:"pending,approved,scheduled,denied,withdrawn,expired"`
	CreatedAt time.Time    `json:"created_at"`
	ExpiresAt time.Time    `json:"expires_at"`

	DecidedAt *time.Time `json:"decided_at,omitempty"`
	DecidedBy string     `json:"decided_by,omitempty" doc:"Absent when a rule approved it, it expired, or what it asked about is gone"`
	Note      string     `json:"note,omitempty"`
	RuleID    *uuid.UUID `json:"rule_id,omitempty" doc:"The rule that approved it at once"`
	Given     *Given     `json:"given,omitempty"`
	Cleanup   bool       `json:"cleanup" doc:"False if what is made under the grant is to stay when it ends"`
	CoveredBy *uuid.UUID `json:"covered_by,omitempty" doc:"It was withdrawn because this grant has given the access since"`
	Emergency bool       `json:"emergency,omitempty" doc:"That rule is an emergency rule, so every admin was told"`
	CommandID *uuid.UUID `json:"command_id,omitempty" doc:"The run of a command that asked"`

	ApprovedBy       []string `json:"approved_by" doc:"The people who have approved it"`
	ApprovalsMissing int      `json:"approvals_missing,omitempty" doc:"While it is pending: how many more people must approve"`

	WaitingFor  []string   `json:"waiting_for,omitempty" doc:"While it is pending: the people who have been asked to decide it"`
	EscalatesAt *time.Time `json:"escalates_at,omitempty" doc:"When it goes or went to all admins. Absent if they had it from the start"`

	Unchanged    bool       `json:"unchanged,omitempty" doc:"The same access had been asked for already, and this is that request"`
	GrantEndsAt  *time.Time `json:"-"`
	SelfApproved bool       `json:"self_approved,omitempty"`

	ClusterSelector string     `json:"cluster_selector,omitempty"`
	Namespaces      []string   `json:"namespaces,omitempty"`
	Clusters        []string   `json:"clusters" doc:"The clusters that it matches now"`
	StartsAt        *time.Time `json:"starts_at,omitempty"`
	WaitsBecause    string     `json:"waits_because,omitempty" doc:"When it is made: why no rule approved it at once, and what would fit"`

	tenantID       uuid.UUID
	target         grant.Target
	tally          tally // while it is pending
	agentSessionID *uuid.UUID
	seen           bool
	askedCleanup   *bool
	deciders       []uuid.UUID // the accounts of WaitingFor
}

// Given is what an approval gave.
type Given struct {
	GrantID  uuid.UUID    `json:"grant_id"`
	Duration input.Length `json:"duration" doc:"How much was added to what the account held"`
	EndsAt   time.Time    `json:"ends_at"`
}

// AskedThrough reports whether it was that agent session that asked.
func (r Request) AskedThrough(sessionID uuid.UUID) bool { return sameID(r.agentSessionID, &sessionID) }

// Void reports whether the request closed because its grant, cluster, role or account went away.
func (r Request) Void() bool { return r.Status == Withdrawn && r.DecidedBy == "" && r.CoveredBy == nil }

// AlreadyHeld reports whether it was approved and added nothing, because the account held the access for longer.
func (r Request) AlreadyHeld() bool { return r.Given != nil && r.Given.Duration == 0 }

func fromRow(row requestsql.NamedRequest, now time.Time) Request {
	r := Request{
		ID: row.ID, AccountID: row.AccountID, Account: row.Account, Agent: row.Agent, GrantID: row.GrantID,
		Cluster: row.Cluster, Role: row.Role, Namespace: row.Namespace,
		Duration: input.Seconds(row.Seconds), Reason: row.Reason,
		Status: Status(row.Status), CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt,
		DecidedAt: row.ClosedAt, DecidedBy: row.Closer, Note: row.Note, RuleID: row.RuleID, GrantEndsAt: row.GrantEndsAt,
		tenantID: row.TenantID, StartsAt: row.StartsAt, Emergency: row.Emergency, EscalatesAt: row.EscalatesAt,
		ClusterSelector: row.ClusterSelector, Namespaces: scope.Entries(row.Namespace), Clusters: []string{row.Cluster},
		target: grant.TargetOf(row.ClusterID, row.ClusterSelector, binding.Need{
			RoleID: row.RoleID, ClusterRole: row.ClusterRole, Namespace: row.Namespace,
		}),
		agentSessionID: row.AgentSessionID, seen: row.Seen, CommandID: row.CommandID,
		Cleanup: *cmp.Or(row.Cleanup, new(true)), askedCleanup: row.Cleanup, ApprovedBy: row.ApprovedBy,
	}
	switch {
	case row.Void:
		r.Status = Withdrawn
	case r.Status == Pending && !r.ExpiresAt.After(now):
		r.Status = Expired
	case r.Status == Withdrawn:
		r.CoveredBy = row.GivenID
	case r.Status == Approved:
		added := (row.GivenUntil.Sub(*row.GivenFrom) + time.Second - 1).Truncate(time.Second)
		r.Given = &Given{*row.GivenID, input.Length(added), *row.GivenUntil}
		r.SelfApproved = row.ClosedBy != nil && *row.ClosedBy == r.AccountID
		if row.GivenWaitsUntil != nil && row.GivenWaitsUntil.After(now) {
			r.Status = Scheduled
		}
	}
	return r
}

// Load reads a request for a caller that has decided who may.
func Load(ctx context.Context, db requestsql.DBTX, tenantID, id uuid.UUID, now time.Time) (Request, error) {
	row, err := requestsql.New(db).Get(ctx, tenantID, id)
	if err != nil {
		return Request{}, fault.Missing(err)
	}
	found := []Request{fromRow(row, now)}
	err = complete(ctx, db, now, found)
	return found[0], err
}

// complete fills in what the rows of some requests of one workspace do not hold.
func complete(ctx context.Context, db requestsql.DBTX, now time.Time, requests []Request) error {
	if err := locate(ctx, db, requests); err != nil {
		return err
	}
	return nameDeciders(ctx, db, now, requests)
}

// locate fills in the clusters that the selectors among some requests of one workspace match.
func locate(ctx context.Context, db requestsql.DBTX, requests []Request) error {
	if !slices.ContainsFunc(requests, func(r Request) bool { return r.ClusterSelector != "" }) {
		return nil
	}
	fleet, err := grant.LoadFleet(ctx, db, requests[0].tenantID)
	for i, r := range requests {
		if r.ClusterSelector != "" {
			requests[i].Clusters = fleet.Of(r.target).Names()
		}
	}
	return err
}

// Access is what the request is for.
func (r Request) Access() grant.Access {
	return grant.Typed(r.Cluster, r.ClusterSelector, r.Role, r.Namespace)
}

// URL is the request's page. It names the workspace, so that someone who is signed out lands on its sign-in.
func (s *Service) URL(tenantSlug string, id uuid.UUID) string {
	return s.PublicURL + "/requests/" + id.String() + "?tenant=" + tenantSlug
}

func (r Request) event(action audit.Action) audit.Event {
	return audit.Event{Action: action, AccountID: &r.AccountID, Cluster: r.Cluster, Details: audit.Details{
		TargetID: &r.ID, Account: r.Account, Role: r.Role, Namespace: scope.ForAudit(r.Namespace),
		Duration: r.Duration.String(), StartsAt: r.StartsAt,
	}}
}
