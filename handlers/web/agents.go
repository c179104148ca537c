package web

import (
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/oauth"
	"github.com/curfew/curfew/internal/agents/undo"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/views/pages"
)

// agentPages is My account → Agents, Admin → Agents, consent and approvals.
type agentPages struct {
	Agents   *agent.Service
	Undo     *undo.Service
	OAuth    *oauth.Service
	Accounts *account.Service
	Grants   *grant.Service
}

const (
	myAgentsPath  = "/account/agents"
	allAgentsPath = "/admin/agents"
	callsOnList   = 10
)

// Agents registers the pages.
func (s *Site) Agents(
	agents *agent.Service, writes *undo.Service, consents *oauth.Service, accounts *account.Service, grants *grant.Service,
) {
	p := agentPages{agents, writes, consents, accounts, grants}
	s.get(myAgentsPath, p.mine)
	s.post(myAgentsPath, func(r *request) error {
		opened, err := p.Agents.Create(r.ctx, r.Actor, r.now, sessionDraft(r))
		return revealAgentToken(r, opened, err, myAgentsPath, p.mine)
	})
	p.addSession(s, myAgentsPath, func(r *request) *uuid.UUID { return &r.ID })

	s.get(allAgentsPath, func(r *request) error {
		sessions, err := p.Agents.List(r.ctx, r.Actor, r.now, nil, r.paging())
		if err != nil {
			return err
		}
		return r.page("nav.agents", pages.AllAgents(sessions))
	})
	p.addSession(s, allAgentsPath, func(*request) *uuid.UUID { return nil })
	s.get(peoplePath+"/:id/agents", p.ofAccount)
	s.post(peoplePath+"/:id/agents", func(r *request) error {
		opened, err := p.Agents.CreateForBot(r.ctx, r.Actor, r.now, r.id("id"), sessionDraft(r))
		return revealAgentToken(r, opened, err, allAgentsPath, p.ofAccount)
	})
	p.addConsent(s)
	p.addApprovals(s)
}

// addSession adds a session's page under a list. owner says whose sessions are found there; nil is anyone's.
func (p agentPages) addSession(s *Site, list string, owner func(*request) *uuid.UUID) {
	show := func(r *request) error {
		detail, err := p.Agents.Get(r.ctx, r.Actor, r.now, owner(r), r.id("id"))
		if err != nil {
			return err
		}
		changes, err := p.Undo.Changes(r.ctx, r.Actor, r.now, owner(r), r.id("id"), r.paging())
		if err != nil {
			return err
		}
		return r.pageOf(detail.Session.Name, pages.AgentSession(detail, changes, list))
	}
	s.get(list+"/:id", show)
	p.addUndo(s, list, owner, show)
	s.post(list+"/:id/revoke", func(r *request) error {
		return r.done(p.Agents.Revoke(r.ctx, r.Actor, r.now, owner(r), r.id("id")), list, "agent.revoked", show)
	})
}

func (p agentPages) mine(r *request) (err error) {
	d := pages.MyAgentsData{URL: p.Agents.URL(r.TenantSlug)}
	d.Sessions, err = p.Agents.List(r.ctx, r.Actor, r.now, &r.ID, r.paging())
	if err != nil {
		return err
	}
	d.Calls, err = p.Agents.Calls(r.ctx, callsOnList, d.Sessions.Items...)
	if err != nil {
		return err
	}
	d.Approvals, err = p.Agents.PendingApprovals(r.ctx, r.Actor, r.now)
	if err != nil {
		return err
	}
	d.Terms, err = p.terms(r, r.ID, actor.Person)
	if err != nil {
		return err
	}
	return r.page("nav.agents", pages.MyAgents(d))
}

func (p agentPages) ofAccount(r *request) error {
	holder, err := p.Accounts.Get(r.ctx, r.Actor, r.id("id"))
	if err != nil {
		return err
	}
	sessions, err := p.Agents.List(r.ctx, r.Actor, r.now, &holder.ID, r.paging())
	if err != nil {
		return err
	}
	terms, err := p.terms(r, holder.ID, holder.Kind)
	if err != nil {
		return err
	}
	return r.page("nav.agents", pages.AgentsOf(holder, sessions, terms))
}

func revealAgentToken(r *request, opened agent.Opened, err error, back string, again handler) error {
	if err != nil {
		return r.retry(err, again)
	}
	return r.pageOf(opened.Session.Name, pages.AgentToken(opened, back))
}

// terms is the form as it was sent or, at first, with every grant ticked.
func (p agentPages) terms(r *request, accountID uuid.UUID, kind actor.Kind) (pages.AgentTerms, error) {
	held, err := p.Grants.Held(r.ctx, r.Actor, r.now, accountID)
	terms := pages.AgentTerms{
		Held: held, Kind: kind, Draft: agent.Draft{Duration: agent.DefaultDuration, Mode: string(agent.DefaultMode(kind))},
	}
	if len(r.http.Request().PostForm) > 0 {
		terms.Draft = sessionDraft(r)
	}
	return terms, err
}

// sessionDraft reads the body alone. The consent page's URL is the client's to write, and could tick boxes.
func sessionDraft(r *request) agent.Draft {
	form := r.http.Request().PostForm
	draft := agent.Draft{
		Name: form.Get("name"), Duration: form.Get("duration"), Mode: form.Get("mode"),
		Secrets: form.Get("secrets") == "true", Ticked: true,
	}
	draft.GrantIDs = idsIn(form["grant_ids"])
	return draft
}

// idsIn reads a malformed id as the nil one, which nothing has.
func idsIn(values []string) (ids []uuid.UUID) {
	for _, typed := range values {
		id, _ := uuid.Parse(typed)
		ids = append(ids, id)
	}
	return ids
}
