package audit

import (
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
)

// StatusAbandoned is the status, as nginx has it, of a call whose caller went away before the answer.
const StatusAbandoned = 499

// Event is one entry of the audit. Record fills in everything above Action.
type Event struct {
	ID       uuid.UUID  `json:"id"`
	TenantID uuid.UUID  `json:"-"`
	At       time.Time  `json:"at"`
	Actor    string     `json:"actor" doc:"An e-mail address, bot:<name>, curfew or operator"`
	ActorID  *uuid.UUID `json:"actor_id" nullable:"true"`
	Address  string     `json:"address,omitempty"`
	TokenID  *uuid.UUID `json:"token_id,omitempty"`

	Action    Action     `json:"action"`
	AccountID *uuid.UUID `json:"account_id,omitempty" doc:"Whom the event is about"`
	Cluster   string     `json:"cluster,omitempty"`
	Status    int        `json:"status,omitempty" doc:"The answer to a cluster request, once known"`
	Details
	Operation string `json:"operation,omitempty" doc:"The verb, or else exec, attach or portforward, whichever verb carried those"`

	Sensitivity Sensitivity `json:"-"`
}

// Details are the facts that only some actions have. Names are stored as they were at the time.
type Details struct {
	Account        string     `json:"account,omitempty"`
	Group          string     `json:"group,omitempty"`
	Role           string     `json:"role,omitempty"`
	Namespace      string     `json:"namespace,omitempty"`
	Name           string     `json:"name,omitempty" doc:"The name of the thing acted on"`
	TargetID       *uuid.UUID `json:"target_id,omitempty" doc:"Its id"`
	Value          string     `json:"value,omitempty" doc:"What a setting became"`
	PreviousValue  string     `json:"previous_value,omitempty"`
	StartsAt       *time.Time `json:"starts_at,omitempty" doc:"Set for what starts later"`
	EndsAt         *time.Time `json:"ends_at,omitempty"`
	PreviousEndsAt *time.Time `json:"previous_ends_at,omitempty"`
	Reason         string     `json:"reason,omitempty"`
	Duration       string     `json:"duration,omitempty"`
	RuleID         *uuid.UUID `json:"rule_id,omitempty" doc:"The rule that approved a request at once"`
	SelfGranted    bool       `json:"self_granted,omitempty" doc:"The actor widened their own access"`
	Emergency      bool       `json:"emergency,omitempty" doc:"The rule is an emergency rule"`
	Secrets        bool       `json:"secrets,omitempty" doc:"An agent was allowed to read Secret values"`
	Pipeline       actor.Run  `json:"pipeline,omitzero" doc:"The run that acted as the bot"`
	Channel        string     `json:"channel,omitempty" enum:"slack" doc:"Set for what was done in chat"`
	Approvals      int        `json:"approvals,omitempty" doc:"How many a rule needs"`
	AtMost         string     `json:"at_most,omitempty"`
	ReasonPattern  string     `json:"reason_pattern,omitempty"`
	Through

	Verb          string      `json:"verb,omitempty"`
	APIGroup      string      `json:"api_group,omitempty"`
	Resource      string      `json:"resource,omitempty"`
	Subresource   string      `json:"subresource,omitempty"`
	Path          string      `json:"path,omitempty" doc:"For a cluster request that names no resource"`
	Command       []string    `json:"command,omitempty"`
	CommandLength int         `json:"command_length,omitempty" doc:"In bytes, when the command was too long to keep whole"`
	CommandSHA256 string      `json:"command_sha256,omitempty" doc:"Of that whole command, each argument ending with a NUL byte"`
	Count         int         `json:"count,omitempty" doc:"How many refusals of the account this event stands for, when they came too fast to store"`
	Grants        []uuid.UUID `json:"grants,omitempty" doc:"The grants that were live"`
	AuditID       string      `json:"audit_id,omitempty" doc:"The request's id in the cluster's own audit log"`
	DryRun        bool        `json:"dry_run,omitempty" doc:"The write was only being checked"`
	TokenSecret   bool        `json:"token_secret,omitempty" doc:"It made a Secret that holds a ServiceAccount's token"`

	ExitCode        *int   `json:"exit_code,omitempty" doc:"Of a shell, if the cluster told it"`
	RecordingSHA256 string `json:"recording_sha256,omitempty" doc:"Set if the shell was recorded. The recording's id is target_id"`
}

// Joined is the Reason of a list or a watch over all namespaces that was answered from the caller's own. The call in
// each of those is an event too.
const Joined = "joined"

// Through names the agent that acted for the actor, if one did.
type Through struct {
	Agent          string     `json:"agent,omitempty"`
	AgentSessionID *uuid.UUID `json:"agent_session_id,omitempty"`
	Purpose        Purpose    `json:"purpose,omitempty" enum:"check,housekeeping,concealed,undo" doc:"Why Curfew made a cluster request for them"`
}

// NewID is the id for an event.
func NewID() uuid.UUID { return uuid.Must(uuid.NewV7()) }

// Stamp completes an event with its time, its actor and, unless it has one, an id.
func Stamp(by actor.Actor, now time.Time, e Event) Event {
	if e.ID == uuid.Nil {
		e.ID = NewID()
	}
	e.TenantID, e.At = by.TenantID, now
	e.Actor, e.ActorID, e.Address = by.Handle, by.AccountID(), by.Address
	e.Pipeline = by.Run
	if by.SlackUser != "" {
		e.Channel = "slack"
	}
	if by.TokenID != uuid.Nil {
		e.TokenID = &by.TokenID
	}
	return e
}

// Refused reports that Curfew or the cluster said no to a cluster request.
func (e Event) Refused() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden ||
		e.Status == http.StatusTooManyRequests
}

// ShellEnded is the event for the end of the shell that e opened. The reason is Curfew's, if it cut the shell.
func (e Event) ShellEnded(at time.Time, exitCode *int, reason string) Event {
	return Event{
		ID: NewID(), TenantID: e.TenantID, At: at, Actor: e.Actor, ActorID: e.ActorID, Address: e.Address,
		TokenID: e.TokenID, Action: ShellEnd, Cluster: e.Cluster, Details: Details{
			TargetID: &e.ID, Namespace: e.Namespace, Name: e.Name, Command: e.Command, Grants: e.Grants,
			Duration: input.Length(max(at.Sub(e.At), 0).Round(time.Second)).String(), ExitCode: exitCode, Reason: reason,
		},
	}
}
