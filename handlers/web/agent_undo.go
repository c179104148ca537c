package web

import (
	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/undo"
	"github.com/curfew/curfew/views/pages"
)

// addUndo adds the plan of an undo, whose form names the changes that it showed, and the undo itself.
func (p agentPages) addUndo(s *Site, list string, owner func(*request) *uuid.UUID, session handler) {
	run := func(r *request, changes []string, dryRun bool) error {
		outcome, err := p.Undo.Undo(r.ctx, r.Actor, r.now, owner(r), undo.Order{
			SessionID: r.id("id"), ChangeIDs: idsIn(changes), DryRun: dryRun,
		})
		if err != nil {
			return r.retry(err, session)
		}
		return r.pageOf(outcome.Session.Name, pages.Undo(outcome, list, dryRun))
	}
	s.get(list+"/:id/undo", func(r *request) error { return run(r, r.http.QueryParams()["change"], true) })
	s.post(list+"/:id/undo", func(r *request) error { return run(r, r.http.Request().PostForm["change"], false) })
}
