package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/undo"
)

type changeList struct {
	Changes []undo.Change `json:"changes"`
	More
}

type changeChoice struct {
	ChangeIDs []uuid.UUID `json:"change_ids,omitempty" doc:"If left out, all that are not undone yet"`
}

type undoOrder struct {
	ID     uuid.UUID `path:"id"`
	DryRun bool      `query:"dry_run" doc:"Give the plan, and change nothing"`
	Body   *changeChoice
}

// Undo adds what agent sessions changed, and taking it back.
func (a *API) Undo(writes *undo.Service) {
	add := func(session, whose string, owner func(call) *uuid.UUID) {
		route(a, op(http.MethodGet, session+"/changes", "List the objects that "+whose+" changed"),
			func(ctx context.Context, c call, in *pagedByID) (*body[changeList], error) {
				page, err := writes.Changes(ctx, c.Actor, c.Now, owner(c), in.ID, in.request())
				return answer(changeList{page.Items, More{page.Next}}, err)
			})
		route(a, op(http.MethodPost, session+"/undo", "Undo the changes of "+whose+", under my own grants"),
			func(ctx context.Context, c call, in *undoOrder) (*body[undo.Outcome], error) {
				order := undo.Order{SessionID: in.ID, ChangeIDs: orZero(in.Body).ChangeIDs, DryRun: in.DryRun}
				return answer(writes.Undo(ctx, c.Actor, c.Now, owner(c), order))
			})
	}
	add("/me/agent-sessions/{id}", "one of my agent sessions", func(c call) *uuid.UUID { return &c.ID })
	add(workspace+"/agent-sessions/{id}", "an agent session", func(call) *uuid.UUID { return nil })
}
