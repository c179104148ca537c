package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/agents/agent/agentsql"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/locales"
)

// Limits of a session.
const (
	DefaultDuration = "8h"
	MaxDuration     = 24 * time.Hour
	MaxName         = 100
)

// Draft is what a person consents to.
type Draft struct {
	Name     string      `json:"name"`
	Duration string      `json:"duration,omitempty" doc:"8h by default, 24h at most"`
	Mode     string      `json:"mode,omitempty" doc:"read, ask or write. ask by default; for a bot read, and never ask"`
	GrantIDs []uuid.UUID `json:"grant_ids,omitempty" doc:"All live grants if none are named"`
	Secrets  bool        `json:"secrets,omitempty" doc:"Allows read_secret"`

	// Ticked says that GrantIDs comes from a form, where ticking none means none.
	Ticked bool `json:"-"`
}

// Opened is a new session. Its token is shown this once.
type Opened struct {
	Session Session `json:"session"`
	Token   string  `json:"token"`
	URL     string  `json:"url" doc:"The one address where the token works"`
}

// Create gives a person a session with a token that lasts as long, for a client without OAuth.
func (s *Service) Create(ctx context.Context, by actor.Actor, now time.Time, draft Draft) (Opened, error) {
	return s.withToken(ctx, func(tx pgx.Tx) (Session, error) { return Consent(ctx, tx, by, now, draft) })
}

// CreateForBot is Create for a bot. Admins only.
func (s *Service) CreateForBot(
	ctx context.Context, by actor.Actor, now time.Time, botID uuid.UUID, draft Draft,
) (Opened, error) {
	if err := by.MayManage(); err != nil {
		return Opened{}, err
	}
	return s.withToken(ctx, func(tx pgx.Tx) (Session, error) { return open(ctx, tx, by, now, botID, actor.Bot, draft) })
}

func (s *Service) withToken(ctx context.Context, begin func(pgx.Tx) (Session, error)) (opened Opened, err error) {
	err = s.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		opened.Session, err = begin(tx)
		if err != nil {
			return err
		}
		opened.URL = s.URL(opened.Session.Holder.TenantSlug)
		opened.Token, err = credential.IssueAgentToken(ctx, tx, opened.Session.ID, opened.Session.EndsAt)
		return err
	})
	return opened, err
}

// Consent opens a session for the actor, who must be a person. It has no token yet.
func Consent(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, draft Draft) (Session, error) {
	if err := by.MustBePerson(); err != nil {
		return Session{}, err
	}
	return open(ctx, tx, by, now, by.ID, actor.Person, draft)
}

// open holds the account's row meanwhile, so a session cannot slip past its being disabled.
func open(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, accountID uuid.UUID, kind actor.Kind, draft Draft,
) (Session, error) {
	q := agentsql.New(tx)
	switch holder, err := q.Holder(ctx, by.TenantID, accountID); {
	case err != nil:
		return Session{}, fault.Missing(err)
	case actor.Kind(holder.Kind) != kind:
		return Session{}, fault.Field("id", "agent.bots_only")
	case holder.DisabledAt != nil:
		return Session{}, fault.New(fault.Conflict, "grant.holder_disabled")
	}
	held, err := grant.Holdings(ctx, tx, by.TenantID, accountID, now, now.Add(-credential.AgentHistory))
	if err != nil {
		return Session{}, err
	}
	grantIDs, grantsErr := draft.choose(held)
	name, nameErr := input.Line("name", draft.Name, MaxName)
	length, lengthErr := draft.length()
	mode, modeErr := input.Choice("mode", cmp.Or(draft.Mode, string(DefaultMode(kind))), Modes(kind)...)
	if err := errors.Join(grantsErr, nameErr, lengthErr, modeErr); err != nil {
		return Session{}, err
	}
	parent, err := credential.ParentOf(ctx, tx, by, accountID)
	if err != nil {
		return Session{}, err
	}
	id := uuid.New()
	if err := credential.StoreAgentSession(ctx, tx, credential.NewAgentSession{
		ID: id, TenantID: by.TenantID, AccountID: accountID, Name: name, Mode: string(mode), Secrets: draft.Secrets,
		CreatedBy: by.ID, StartsAt: now, EndsAt: parent.Limit(now.Add(length)), ParentTokenID: parent.ID,
	}); err != nil {
		return Session{}, err
	}
	if err := q.AddGrants(ctx, id, grantIDs); err != nil {
		return Session{}, err
	}
	row, err := q.Get(ctx, id)
	if err != nil {
		return Session{}, err
	}
	session := fromRow(row, now)
	event := session.event(audit.AgentConsent)
	event.Value, event.EndsAt, event.Grants, event.Secrets = string(mode), &session.EndsAt, grantIDs, draft.Secrets
	return session, audit.Record(ctx, tx, by, now, event)
}

// Modes lists those that a kind of account may have: a bot has nobody to ask.
func Modes(kind actor.Kind) []Mode {
	if kind == actor.Bot {
		return []Mode{Read, Write}
	}
	return []Mode{Read, Ask, Write}
}

// DefaultMode lets no write through unseen.
func DefaultMode(kind actor.Kind) Mode {
	if kind == actor.Bot {
		return Read
	}
	return Ask
}

func (d Draft) length() (time.Duration, error) {
	length, err := input.Duration("duration", cmp.Or(d.Duration, DefaultDuration))
	if length > MaxDuration {
		return 0, fault.Field("duration", "agent.too_long", fault.Args{Duration: locales.Span(MaxDuration)})
	}
	return length, err
}

func (d Draft) choose(held []grant.Grant) (ids []uuid.UUID, err error) {
	for _, id := range d.GrantIDs {
		at := slices.IndexFunc(held, func(g grant.Grant) bool { return g.ID == id })
		if at < 0 {
			return nil, fault.ErrNotFound.On("grant_ids")
		} else if held[at].Status != grant.Active {
			return nil, fault.Field("grant_ids", "agent.grant_over", fault.Args{Cluster: held[at].Cluster, Role: held[at].Role})
		}
	}
	all := len(d.GrantIDs) == 0 && !d.Ticked
	for _, g := range held {
		if g.Status == grant.Active && (all || slices.Contains(d.GrantIDs, g.ID)) {
			ids = append(ids, g.ID)
		}
	}
	return ids, nil
}
