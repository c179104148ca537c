// Package receipt tells what was done under a grant, and what of that may outlive it.
package receipt

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/grants/emergency"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/receipt/receiptsql"
)

// MaxListed is how many calls of each kind a receipt lists: the latest.
const MaxListed = 500

// maxUnsealed is how many events that wait for a seal are searched for a grant's calls.
const maxUnsealed = 5000

// Service makes receipts.
type Service struct {
	DB      *postgres.DB
	Grants  *grant.Service
	Seals   *seal.Service
	Cleanup *cleanup.Service
}

// Receipt is a grant's story so far. Its lists are in order of time.
type Receipt struct {
	Grant     grant.Grant    `json:"grant"`
	Approvals []ApprovedAsk  `json:"approvals" doc:"The requests that gave it, or gave it more time"`
	History   []grant.Change `json:"history"`

	Emergencies []emergency.Emergency `json:"emergencies,omitempty" doc:"Each time that an emergency rule gave it time"`

	Use
	Members []MemberUse `json:"members" doc:"The same sums for each account that used it"`

	Changes     []Call `json:"changes"`
	SecretsRead []Call `json:"secrets_read"`
	Shells      []Call `json:"shells"`
	Outlives    []Call `json:"outlives"`
	Remaining   int    `json:"remaining" doc:"How many of those are present or unknown, and have been neither kept nor rotated"`

	Truncated bool       `json:"truncated" doc:"A list has only the latest calls. The audit has them all, by grant_id"`
	Behind    bool       `json:"behind,omitempty" doc:"Calls that could leave something may be missing, until the audit has sealed them"`
	KeptSince *time.Time `json:"kept_since,omitempty" doc:"Set if retention has removed calls that were earlier"`
}

// ApprovedAsk is a request that was approved.
type ApprovedAsk struct {
	ID         uuid.UUID `json:"id"`
	AskedAt    time.Time `json:"asked_at"`
	Reason     string    `json:"reason"`
	Agent      string    `json:"agent,omitempty"`
	ByRule     bool      `json:"by_rule"`
	Approver   string    `json:"approver,omitempty"`
	Note       string    `json:"note,omitempty"`
	ApprovedBy []string  `json:"approved_by" doc:"Every approver. approver is the last of them"`
}

// Use sums up calls.
type Use struct {
	Reads      int64      `json:"reads"`
	Refused    int64      `json:"refused"`
	Shared     int64      `json:"shared" doc:"Of those reads and refusals, the ones that could have come under another live grant"`
	ByAgents   int64      `json:"by_agents" doc:"Of those reads and refusals, the ones that an agent made"`
	LastUsedAt *time.Time `json:"last_used_at"`
}

// MemberUse is one account's.
type MemberUse struct {
	Account string `json:"account"`
	Use
}

// Call is one request to a cluster.
type Call struct {
	At          time.Time `json:"at"`
	Verb        string    `json:"verb" doc:"exec or attach for a shell"`
	APIGroup    string    `json:"api_group,omitempty"`
	Resource    string    `json:"resource"`
	Subresource string    `json:"subresource,omitempty"`
	Namespace   string    `json:"namespace"`
	Name        string    `json:"name" doc:"Empty for a call about all of them"`
	Cluster     string    `json:"cluster"`
	Account     string    `json:"account"`
	Agent       string    `json:"agent,omitempty"`
	EventID     uuid.UUID `json:"event_id"`
	Shared      bool      `json:"shared" doc:"Another live grant could have allowed it too"`
	Uncertain   bool      `json:"uncertain,omitempty" doc:"No clear answer came, so it may not have happened"`
	Undo        bool      `json:"undo,omitempty" doc:"It took back an agent's write"`

	Command     []string   `json:"command,omitempty"`
	Duration    string     `json:"duration,omitempty"`
	ExitCode    *int       `json:"exit_code,omitempty"`
	RecordingID *uuid.UUID `json:"recording_id,omitempty"`

	Risk    Risk       `json:"kind,omitempty"`
	Advice  string     `json:"advice,omitempty" doc:"What to do about it"`
	ID      *uuid.UUID `json:"id,omitempty" doc:"Of an entry of outlives"`
	GrantID *uuid.UUID `json:"grant_id,omitempty"`
	cleanup.Finding

	AccountID uuid.UUID `json:"-"`

	writes bool  // it is not a read or a dry run
	later  *Call // of an entry of outlives: the last call since that changed an object of its name
}

// Target names the kind of thing that was called, as RBAC does.
func (c Call) Target() string {
	return audit.Details{APIGroup: c.APIGroup, Resource: c.Resource, Subresource: c.Subresource}.Target()
}

// Of gives admins and auditors a grant's whole receipt.
func (s *Service) Of(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (Receipt, error) {
	if err := by.MayReadAll(); err != nil {
		return Receipt{}, err
	}
	return s.read(ctx, by, now, receiptsql.ListedParams{GrantID: id, Everyone: true})
}

// Own gives someone who holds or held a grant their own part of its receipt. The owner of its group
// gets all of it.
func (s *Service) Own(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (Receipt, error) {
	if owns, err := receiptsql.New(s.DB).Owns(ctx, id, by.ID); err != nil {
		return Receipt{}, err
	} else if owns {
		return s.Of(ctx, actor.System(by.TenantID), now, id)
	}
	if held, err := receiptsql.New(s.DB).Held(ctx, id, by.ID); err != nil {
		return Receipt{}, err
	} else if !held {
		return Receipt{}, fault.ErrNotFound
	}
	return s.read(ctx, actor.System(by.TenantID), now, receiptsql.ListedParams{GrantID: id, AccountID: by.ID})
}

// Recorded is an account's part of a receipt, for a caller that has decided who may. It asks no cluster what remains.
func (s *Service) Recorded(ctx context.Context, now time.Time, tenantID, id, accountID uuid.UUID) (Receipt, error) {
	return s.recorded(ctx, actor.System(tenantID), now, receiptsql.ListedParams{GrantID: id, AccountID: accountID})
}

func (s *Service) read(
	ctx context.Context, by actor.Actor, now time.Time, whose receiptsql.ListedParams,
) (Receipt, error) {
	r, err := s.recorded(ctx, by, now, whose)
	if err != nil {
		return r, err
	}
	err = s.check(ctx, now, by.TenantID, r.Outlives)
	r.Remaining = len(remaining(r.Outlives))
	return r, err
}

func (s *Service) recorded(
	ctx context.Context, by actor.Actor, now time.Time, whose receiptsql.ListedParams,
) (r Receipt, err error) {
	r.Grant, r.History, err = s.Grants.Get(ctx, by, now, whose.GrantID)
	if err != nil {
		return r, err
	}
	s.Seals.CatchUp(ctx, by.TenantID)
	kept, err := tenant.InForce(ctx, s.DB, by.TenantID, now)
	if err != nil {
		return r, err
	} else if since := now.Add(-kept.Events); r.Grant.StartsAt.Before(since) {
		r.KeptSince = &since
	}
	r.Emergencies, err = emergency.Of(ctx, s.DB, by.TenantID, whose.GrantID)
	if err != nil {
		return r, err
	}
	q := receiptsql.New(s.DB)
	// Before the lists, so that no call is sealed between the two and missed by both.
	r.Behind, err = q.Behind(ctx, maxUnsealed, whose.GrantID, by.TenantID)
	if err != nil {
		return r, err
	}
	approvals, err := q.Approvals(ctx, whose.GrantID, whose.Everyone, whose.AccountID)
	if err != nil {
		return r, err
	}
	r.Approvals = paging.Map(approvals, func(a receiptsql.ApprovalsRow) ApprovedAsk {
		return ApprovedAsk{a.ID, a.CreatedAt, a.Reason, a.Agent, a.ByRule, a.Approver, a.Note, a.ApprovedBy}
	})
	usage, err := q.Usage(ctx, whose.GrantID, whose.Everyone, whose.AccountID)
	if err != nil {
		return r, err
	}
	r.Members = paging.Map(usage, func(u receiptsql.UsageRow) MemberUse {
		r.Reads, r.Refused, r.Shared, r.ByAgents = r.Reads+u.Reads, r.Refused+
			u.Refused, r.Shared+u.Shared, r.ByAgents+u.ByAgents
		if u.LastUsedAt != nil && (r.LastUsedAt == nil || u.LastUsedAt.After(*r.LastUsedAt)) {
			r.LastUsedAt = u.LastUsedAt
		}
		return MemberUse{u.Handle, Use{u.Reads, u.Refused, u.Shared, u.ByAgents, u.LastUsedAt}}
	})
	err = r.list(ctx, q, whose)
	return r, err
}
