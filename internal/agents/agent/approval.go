package agent

import (
	"context"
	"encoding/json"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/agents/agent/agentsql"
	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
)

// ApprovalTimeout is how long a person has to answer, and then how long the agent has to use a yes.
const ApprovalTimeout = 15 * time.Minute

// Verdict is where an approval stands.
type Verdict string

// An approval is Outdated once an object that it showed has changed, or the agent may no longer write it.
const (
	Pending  Verdict = "pending"
	Approved Verdict = "approved"
	Denied   Verdict = "denied"
	Expired  Verdict = "expired"
	Used     Verdict = "used"
	Outdated Verdict = "outdated"
)

// Approval is one write of an agent, as its person is shown it.
type Approval struct {
	ID        uuid.UUID         `json:"id"`
	SessionID uuid.UUID         `json:"session_id"`
	Agent     string            `json:"agent"`
	Tool      string            `json:"tool"`
	Cluster   string            `json:"cluster"`
	Changes   []kubetool.Change `json:"changes"`
	Status    Verdict           `json:"status" enum:"pending,approved,denied,expired,used,outdated"`
	CreatedAt time.Time         `json:"created_at"`
	ExpiresAt time.Time         `json:"expires_at"`
	URL       string            `json:"url" doc:"The page on which to approve it"`
}

func changesLabel(id uuid.UUID) string { return "agent approval " + id.String() }

func verdict(row agentsql.AgentApproval, session Session, now time.Time) Verdict {
	stored := Verdict(row.Status)
	if (stored == Pending || stored == Approved) &&
		(row.Closed || !now.Before(row.ExpiresAt) || session.Status != grant.Active) {
		return Expired
	}
	return stored
}

func (s *Service) approval(row agentsql.AgentApproval, session Session, now time.Time) (Approval, error) {
	a := Approval{
		ID: row.ID, SessionID: session.ID, Agent: session.Name, Tool: row.Tool, Cluster: row.Cluster,
		Status: verdict(row, session, now), CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt,
		URL: s.PublicURL + "/approvals/" + row.ID.String() + "?tenant=" + session.Holder.TenantSlug,
	}
	if session.EndsAt.Before(a.ExpiresAt) {
		a.ExpiresAt = session.EndsAt
	}
	changes, err := s.Keys.Decrypt(changesLabel(row.ID), row.Changes)
	if err != nil {
		return Approval{}, err
	}
	return a, json.Unmarshal(changes, &a.Changes)
}

// Approval gives the actor an approval of one of their own agents. Anyone else's is NotFound, for admins too.
func (s *Service) Approval(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (Approval, error) {
	row, err := agentsql.New(s.DB).Approval(ctx, id, by.ID)
	if err != nil {
		return Approval{}, fault.Missing(err)
	}
	session := fromRow(row.NamedAgentSession, now)
	if err := s.recheck(ctx, now, &row.AgentApproval, session); err != nil {
		return Approval{}, err
	}
	return s.approval(row.AgentApproval, session, now)
}

// PendingApprovals lists those that wait for the actor, oldest first.
func (s *Service) PendingApprovals(ctx context.Context, by actor.Actor, now time.Time) ([]Approval, error) {
	rows, err := agentsql.New(s.DB).PendingApprovals(ctx, by.ID, now)
	if err != nil {
		return nil, err
	}
	pending := []Approval{}
	for _, row := range rows {
		session := fromRow(row.NamedAgentSession, now)
		if err := s.recheckIfGrantsStopped(ctx, now, &row.AgentApproval, session); err != nil {
			return nil, err
		}
		approval, err := s.approval(row.AgentApproval, session, now)
		if err != nil {
			return nil, err
		}
		if approval.Status == Pending {
			pending = append(pending, approval)
		}
	}
	return pending, nil
}

// Approve lets one of the actor's own agents make the write once. Only a page may call it: an API token
// is within reach of an agent that runs the person's commands. One that is not pending is a Conflict.
func (s *Service) Approve(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	return s.decide(ctx, by, now, id, Approved, audit.AgentApprove)
}

// Deny refuses an agent's write. It also withdraws an approval that the agent has not used yet.
func (s *Service) Deny(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	return s.decide(ctx, by, now, id, Denied, audit.AgentDeny)
}

func (s *Service) decide(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, answer Verdict, action audit.Action,
) error {
	asked, err := s.Approval(ctx, by, now, id)
	if err != nil {
		return err
	}
	settled := fault.New(fault.Conflict, "approval.settled")
	if asked.Status != Pending && (asked.Status != Approved || answer != Denied) {
		return settled
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if decided, err := agentsql.New(tx).Decide(ctx, id, string(answer),
			now.Add(ApprovalTimeout), string(asked.Status)); err != nil {
			return err
		} else if decided == 0 {
			return settled
		}
		return audit.Record(ctx, tx, by, now,
			audit.Event{Action: action, AccountID: &by.ID, Cluster: asked.Cluster, Details: audit.Details{
				TargetID: &id, Name: asked.Agent, Value: asked.Tool + " " + kubetool.Targets(asked.Changes),
			}})
	})
}
