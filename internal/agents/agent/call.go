package agent

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/agent/agentsql"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/throttle"
)

var callsOfSession = throttle.Limit{Name: "agent calls", Attempts: 600, Window: time.Minute}

// Outcome is how a tool call ended.
type Outcome string

// A call that is Waiting asked for an approval, and one that is Refused was denied it.
const (
	Succeeded Outcome = "ok"
	Waiting   Outcome = "waiting"
	Refused   Outcome = "denied"
	Failed    Outcome = "error"
)

// Call is one use of a tool. It holds no query, manifest or result.
type Call struct {
	At      time.Time `json:"at"`
	Agent   string    `json:"-"`
	Tool    string    `json:"tool"`
	Cluster string    `json:"cluster"`
	Target  string    `json:"target"`
	Outcome Outcome   `json:"outcome" enum:"ok,waiting,denied,error"`
}

// Admit lets one tool call begin. It reads the session again, because a request's body may arrive long
// after its token was checked, and one request may hold many calls.
func (s *Service) Admit(ctx context.Context, now time.Time, id uuid.UUID) (Session, error) {
	if err := throttle.Take(ctx, s.DB, now, callsOfSession.For(id.String())); err != nil {
		return Session{}, err
	}
	return Usable(ctx, s.DB, now, id)
}

// Calls gives some sessions' latest tool calls, newest first, for a caller that has decided who may.
func (s *Service) Calls(ctx context.Context, limit int32, sessions ...Session) ([]Call, error) {
	rows, err := agentsql.New(s.DB).Calls(ctx, limit, paging.Map(sessions, func(s Session) uuid.UUID { return s.ID }))
	return paging.Map(rows, func(row agentsql.CallsRow) Call {
		return Call{
			At: row.At, Agent: row.Agent, Tool: row.Tool, Cluster: row.Cluster,
			Target: row.Target, Outcome: Outcome(row.Outcome),
		}
	}), err
}

// Record adds a call to the session's recent ones.
func (s *Service) Record(ctx context.Context, sessionID uuid.UUID, call Call) error {
	if err := credential.TouchAgentSession(ctx, s.DB, call.At, sessionID); err != nil {
		return err
	}
	return agentsql.New(s.DB).InsertCall(ctx, agentsql.InsertCallParams{
		ID: uuid.Must(uuid.NewV7()), SessionID: sessionID, At: call.At, Tool: call.Tool, Cluster: call.Cluster,
		Target: input.Clip(call.Target, 300), Outcome: string(call.Outcome),
	})
}
