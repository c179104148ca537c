// Package agent keeps agent sessions: an account's time-limited consent for an AI agent to use some of
// its grants, and the approvals that the agent's writes wait for.
package agent

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/term"

	"github.com/curfew/curfew/internal/agents/agent/agentsql"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Service keeps the sessions.
type Service struct {
	DB        *postgres.DB
	Keys      *secret.Keyring
	PublicURL string
	// Transport reaches a cluster as a session does.
	Transport func(session Session, clusterID uuid.UUID) http.RoundTripper
}

// Mode says what becomes of an agent's writes.
type Mode string

// Read refuses them, Ask holds each for the person's approval, and Write lets them through.
const (
	Read  Mode = "read"
	Ask   Mode = "ask"
	Write Mode = "write"
)

// Session is a session as of some moment.
type Session struct {
	ID         uuid.UUID    `json:"id"`
	AccountID  uuid.UUID    `json:"account_id"`
	Account    string       `json:"account"`
	Name       string       `json:"name"`
	Mode       Mode         `json:"mode" enum:"read,ask,write"`
	Secrets    bool         `json:"secrets" doc:"read_secret is allowed"`
	GrantIDs   []uuid.UUID  `json:"grant_ids"`
	StartsAt   time.Time    `json:"starts_at"`
	EndsAt     time.Time    `json:"ends_at"`
	RevokedAt  *time.Time   `json:"revoked_at,omitempty"`
	LastUsedAt *time.Time   `json:"last_used_at"`
	Status     grant.Status `json:"status" enum:"active,ended,revoked"`

	// Holder is the account as the agent acts for it. It has no role, so it can manage and oversee nothing.
	Holder actor.Actor `json:"-"`
}

func fromRow(row agentsql.NamedAgentSession, now time.Time) Session {
	return Session{
		ID: row.ID, AccountID: row.AccountID, Account: row.Account,
		Name: row.Name, Mode: Mode(row.Mode), Secrets: row.Secrets,
		GrantIDs: row.GrantIds, StartsAt: row.StartsAt, EndsAt: row.EndsAt,
		RevokedAt: row.RevokedAt, LastUsedAt: row.LastUsedAt,
		Status: grant.StatusOf(term.Of(row.StartsAt, nil, &row.EndsAt, row.RevokedAt), now),
		Holder: actor.Actor{
			TenantID: row.TenantID, TenantSlug: row.TenantSlug, ID: row.AccountID,
			Kind: actor.Kind(row.AccountKind), Handle: row.Account,
		},
	}
}

// URL is where a workspace's agents connect, and the resource that their tokens are for.
func (s *Service) URL(slug string) string { return s.PublicURL + "/mcp/" + slug + "/agent" }

// PageURL is where the session's person sees what it did.
func (s *Service) PageURL(session Session) string {
	list := "/account/agents/"
	if session.Holder.Kind == actor.Bot {
		list = "/admin/agents/"
	}
	return s.PublicURL + list + session.ID.String() + "?tenant=" + session.Holder.TenantSlug
}

// Uses reports whether the agent was given a grant.
func (s Session) Uses(grantID uuid.UUID) bool { return slices.Contains(s.GrantIDs, grantID) }

// Grants lists those that the agent was given, live or not, soonest end first.
func (s *Service) Grants(ctx context.Context, now time.Time, session Session) ([]grant.Grant, error) {
	held, err := grant.Holdings(ctx, s.DB, session.Holder.TenantID, session.AccountID, now, session.StartsAt)
	return slices.DeleteFunc(held, func(g grant.Grant) bool { return !session.Uses(g.ID) }), err
}

// Through names the session in an audit event.
func (s Session) Through() audit.Through { return audit.Through{Agent: s.Name, AgentSessionID: &s.ID} }

func (s Session) event(action audit.Action) audit.Event {
	return audit.Event{
		Action: action, AccountID: &s.AccountID, Details: audit.Details{TargetID: &s.ID, Account: s.Account, Name: s.Name},
	}
}
