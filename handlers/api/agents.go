package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/agent"
)

type agentSessionList struct {
	Sessions []agent.Session `json:"agent_sessions"`
	More
}

type approvalList struct {
	Approvals []agent.Approval `json:"approvals"`
}

type oneApproval struct {
	Approval agent.Approval `json:"approval"`
}

// Agents adds agent sessions and their approvals. No route approves: that takes a browser's sign-in.
func (a *API) Agents(agents *agent.Service) {
	list := func(ctx context.Context, c call, accountID *uuid.UUID, in Paged) (*body[agentSessionList], error) {
		page, err := agents.List(ctx, c.Actor, c.Now, accountID, in.request())
		return answer(agentSessionList{page.Items, More{page.Next}}, err)
	}
	route(a, creates("/me/agent-sessions", "Let an agent use some of my grants"),
		func(ctx context.Context, c call, in *body[agent.Draft]) (*body[agent.Opened], error) {
			return answer(agents.Create(ctx, c.Actor, c.Now, in.Body))
		})
	route(a, op(http.MethodGet, "/me/agent-sessions", "List my agent sessions"),
		func(ctx context.Context, c call, in *Paged) (*body[agentSessionList], error) {
			return list(ctx, c, &c.ID, *in)
		})
	route(a, op(http.MethodGet, "/me/agent-sessions/{id}", "Read one of my agent sessions, with its recent calls"),
		func(ctx context.Context, c call, in *byID) (*body[agent.Detail], error) {
			return answer(agents.Get(ctx, c.Actor, c.Now, &c.ID, in.ID))
		})
	route(a, op(http.MethodDelete, "/me/agent-sessions/{id}", "Revoke one of my agent sessions"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, agents.Revoke(ctx, c.Actor, c.Now, &c.ID, in.ID)
		})

	route(a, op(http.MethodGet, "/me/approvals", "List my agents' writes that wait for me"),
		func(ctx context.Context, c call, _ *none) (*body[approvalList], error) {
			pending, err := agents.PendingApprovals(ctx, c.Actor, c.Now)
			return answer(approvalList{pending}, err)
		})
	route(a, op(http.MethodGet, "/me/approvals/{id}", "Read one of my agents' writes"),
		func(ctx context.Context, c call, in *byID) (*body[oneApproval], error) {
			approval, err := agents.Approval(ctx, c.Actor, c.Now, in.ID)
			return answer(oneApproval{approval}, err)
		})
	route(a, op(http.MethodPost, "/me/approvals/{id}/deny", "Deny one of my agents' writes"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, agents.Deny(ctx, c.Actor, c.Now, in.ID)
		})

	route(a, op(http.MethodGet, workspace+"/agent-sessions", "List the workspace's agent sessions"),
		func(ctx context.Context, c call, in *Paged) (*body[agentSessionList], error) {
			return list(ctx, c, nil, *in)
		})
	route(a, op(http.MethodGet, workspace+"/agent-sessions/{id}", "Read an agent session, with its recent calls"),
		func(ctx context.Context, c call, in *byID) (*body[agent.Detail], error) {
			return answer(agents.Get(ctx, c.Actor, c.Now, nil, in.ID))
		})
	route(a, op(http.MethodDelete, workspace+"/agent-sessions/{id}", "Revoke an agent session"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, agents.Revoke(ctx, c.Actor, c.Now, nil, in.ID)
		})
	route(a, creates(workspace+"/accounts/{id}/agent-sessions", "Make an agent session for a bot"),
		func(ctx context.Context, c call, in *bodyByID[agent.Draft]) (*body[agent.Opened], error) {
			return answer(agents.CreateForBot(ctx, c.Actor, c.Now, in.ID, in.Body))
		})
	route(a, op(http.MethodGet, workspace+"/accounts/{id}/agent-sessions", "List an account's agent sessions"),
		func(ctx context.Context, c call, in *pagedByID) (*body[agentSessionList], error) {
			return list(ctx, c, &in.ID, in.Paged)
		})
	route(a, op(http.MethodDelete, workspace+"/accounts/{id}/agent-sessions/{session_id}",
		"Revoke one of an account's agent sessions"),
		func(ctx context.Context, c call, in *struct {
			ID        uuid.UUID `path:"id"`
			SessionID uuid.UUID `path:"session_id"`
		},
		) (*none, error) {
			return nil, agents.Revoke(ctx, c.Actor, c.Now, &in.ID, in.SessionID)
		})
}
