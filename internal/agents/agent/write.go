package agent

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/agents/agent/agentsql"
	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const maxPending = 10

// ErrDenied tells an agent that its person said no.
var ErrDenied = fault.New(fault.Forbidden, "approval.was_denied")

// Proposal is a write that an agent wants to make.
type Proposal struct {
	Reach     Reach
	Tool      string
	Arguments []byte // in a form that is the same for the same call
	// Plan reads the objects and dry-runs the write. stamp is the time that a restart is to write.
	Plan func(stamp time.Time) (*kubetool.Plan, error)
}

// WriteDecision is the answer to a proposal. With an Approval, the write must wait for it. Without one, the
// caller may run Plan, once.
type WriteDecision struct {
	Plan     *kubetool.Plan
	Approval *Approval
	Renewed  bool // an earlier approval of the same call is outdated
}

// AuthoriseWrite decides on a write by the session's mode. In Ask, the first call makes an approval, and the same
// call after a yes uses it up, provided that the objects are still as the person saw them.
func (s *Service) AuthoriseWrite(
	ctx context.Context, session Session, now time.Time, p Proposal,
) (WriteDecision, error) {
	switch session.Mode {
	case Write:
		plan, err := p.Plan(now)
		if err != nil {
			return WriteDecision{}, err
		}
		plan.Unseen = true
		return WriteDecision{Plan: plan}, nil
	case Ask:
		return s.ask(ctx, session, now, p)
	default:
		return WriteDecision{}, fault.New(fault.Forbidden, "agent.read_only")
	}
}

func (s *Service) ask(ctx context.Context, session Session, now time.Time, p Proposal) (c WriteDecision, err error) {
	call, stamp := s.mac([]byte(p.Reach.ClusterID.String()+p.Tool+"\x00"), p.Arguments), now
	switch earlier, err := agentsql.New(s.DB).OpenApproval(ctx, session.ID, call); {
	case postgres.IsMissing(err):
	case err != nil:
		return WriteDecision{}, err
	case verdict(earlier, session, now) == Denied:
		return WriteDecision{}, s.tellOnce(ctx, earlier, ErrDenied)
	case verdict(earlier, session, now) == Expired:
		return WriteDecision{}, s.tellOnce(ctx, earlier, fault.New(fault.Forbidden, "approval.was_not_answered"))
	default:
		stamp = earlier.Stamp
	}
	c.Plan, err = p.Plan(stamp)
	if err != nil {
		return WriteDecision{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q, state := agentsql.New(tx), s.mac(c.Plan.State())
		if err := q.LockSession(ctx, session.ID); err != nil {
			return err
		}
		row, err := q.OpenApproval(ctx, session.ID, call)
		found, unchanged := err == nil, hmac.Equal(row.StateMac, state)
		switch {
		case !found && !postgres.IsMissing(err):
			return err
		case found && unchanged && verdict(row, session, now) == Approved && row.Stamp.Equal(stamp):
			return spend(ctx, q, row.ID)
		case found && unchanged && Verdict(row.Status) != Outdated:
			return c.await(s.approval(row, session, now))
		case found:
			c.Renewed = true
			if _, err := q.CloseApproval(ctx, string(Outdated), row.ID); err != nil {
				return err
			}
		}
		if c.Plan.Idle() {
			return nil
		}
		row, err = s.insertApproval(ctx, q, p.Reach, c.Plan, agentsql.InsertApprovalParams{
			ID: uuid.New(), SessionID: session.ID, Tool: p.Tool, Cluster: p.Reach.Cluster, CallMac: call, StateMac: state,
			Stamp: stamp, CreatedAt: now, ExpiresAt: now.Add(ApprovalTimeout),
		})
		if err != nil {
			return err
		}
		return c.await(s.approval(row, session, now))
	})
	return c, err
}

func (c *WriteDecision) await(a Approval, err error) error {
	c.Approval = &a
	return err
}

func spend(ctx context.Context, q *agentsql.Queries, id uuid.UUID) error {
	spent, err := q.CloseApproval(ctx, string(Used), id)
	if err == nil && spent == 0 {
		return fault.New(fault.Conflict, "approval.settled")
	}
	return err
}

// tellOnce closes an approval that came to nothing, so that the person can have the agent ask again.
func (s *Service) tellOnce(ctx context.Context, row agentsql.AgentApproval, answer error) error {
	if _, err := agentsql.New(s.DB).CloseApproval(ctx, row.Status, row.ID); err != nil {
		return err
	}
	return answer
}

func (s *Service) insertApproval(
	ctx context.Context, q *agentsql.Queries, reach Reach, plan *kubetool.Plan, row agentsql.InsertApprovalParams,
) (none agentsql.AgentApproval, _ error) {
	if pending, err := q.CountPending(ctx, row.SessionID, row.CreatedAt); err != nil {
		return none, err
	} else if pending >= maxPending {
		return none, fault.New(fault.Throttled, "approval.too_many", fault.Args{Count: maxPending})
	}
	changes, err := json.Marshal(plan.Changes())
	if err != nil {
		return none, err
	}
	row.Changes = s.Keys.Encrypt(changesLabel(row.ID), changes)
	basis, err := json.Marshal(premises{reach.ClusterID, plan.Preconditions()})
	if err != nil {
		return none, err
	}
	row.Premises = s.Keys.Encrypt(premisesLabel(row.ID), basis)
	return q.InsertApproval(ctx, row)
}

// mac is keyed because arguments and objects may hold a Secret's value, which a plain hash would let one guess.
func (s *Service) mac(parts ...[]byte) []byte {
	mac := hmac.New(sha256.New, s.Keys.Derive("agent approvals"))
	for _, part := range parts {
		mac.Write(part)
	}
	return mac.Sum(nil)
}
