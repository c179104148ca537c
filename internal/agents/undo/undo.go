package undo

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
)

// Order says what to undo.
type Order struct {
	SessionID uuid.UUID
	ChangeIDs []uuid.UUID // nil is all that are not undone yet
	DryRun    bool
}

// Outcome is what was undone and what was left alone, or in a dry run would be.
type Outcome struct {
	Undone  []Step `json:"undone" doc:"Each with what undoing does to it"`
	Skipped []Step `json:"skipped" doc:"Each with what the agent did to it, and the reason"`

	Session agent.Session `json:"-"`
}

// Step is one object of an Outcome.
type Step struct {
	Change
	Reason string `json:"reason,omitempty" doc:"Why it was skipped, or what to know about undoing it"`

	// Why is the Reason, to be worded in any language.
	Why *fault.Error `json:"-"`
}

func step(change Change, why *fault.Error) Step {
	if why == nil {
		return Step{Change: change}
	}
	return Step{change, why.Error(), why}
}

// Undo takes a session's writes back, for its account and admins, whether or not the session is over. It acts as
// the actor, under the grants that they hold now. With an account, any other's session is NotFound. A change that
// the agent has since added to is a Conflict, so that nothing is undone that a plan did not show.
func (s *Service) Undo(
	ctx context.Context, by actor.Actor, now time.Time, accountID *uuid.UUID, order Order,
) (Outcome, error) {
	session, err := agent.Find(ctx, s.DB, by, by.MayManage, now, accountID, order.SessionID)
	if err != nil {
		return Outcome{}, err
	}
	all, err := s.writeGroups(ctx, now, session.ID)
	if err != nil {
		return Outcome{}, err
	}
	chosen, err := choose(all, order.ChangeIDs)
	if err != nil {
		return Outcome{}, err
	}
	u := s.undoing(by, now, session)
	u.dryRun, u.single = order.DryRun, len(chosen) == 1
	results, err := u.undoAll(ctx, chosen)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Undone: []Step{}, Skipped: []Step{}, Session: session}
	for _, r := range results {
		if r.undone {
			outcome.Undone = append(outcome.Undone, r.Step)
		} else {
			outcome.Skipped = append(outcome.Skipped, r.Step)
		}
	}
	return outcome, nil
}

func choose(all []writeGroup, ids []uuid.UUID) ([]writeGroup, error) {
	if ids == nil {
		return slices.DeleteFunc(all, func(group writeGroup) bool { return group.undoneAt != nil }), nil
	}
	wanted := map[uuid.UUID]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	all = slices.DeleteFunc(all, func(group writeGroup) bool { return !wanted[group.id()] })
	if len(all) < len(wanted) {
		return nil, fault.New(fault.Conflict, "undo.outdated")
	}
	return all, nil
}
