package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/undo/undosql"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/kube/kubetool"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

const fieldManager = "curfew-undo"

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
	Reason string `json:"reason,omitempty" doc:"Why it was skipped, or what went wrong after it was undone"`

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
	all, err := s.streaks(ctx, now, session.ID)
	if err != nil {
		return Outcome{}, err
	}
	chosen, err := choose(all, order.ChangeIDs)
	if err != nil {
		return Outcome{}, err
	}
	u := undoing{
		Service: s, by: by, now: now, dryRun: order.DryRun, single: len(chosen) == 1,
		outcome: Outcome{Undone: []Step{}, Skipped: []Step{}, Session: session}, clusters: map[uuid.UUID]*way{},
	}
	for _, k := range chosen {
		if err := cmp.Or(ctx.Err(), credential.Judge(ctx, s.DB)); err != nil {
			return Outcome{}, err
		}
		// An object that is begun is finished and marked, even if the caller leaves.
		if err := u.take(context.WithoutCancel(ctx), k); err != nil {
			return Outcome{}, err
		}
	}
	return u.outcome, nil
}

func choose(all []streak, ids []uuid.UUID) ([]streak, error) {
	if ids == nil {
		return slices.DeleteFunc(all, func(k streak) bool { return k.undoneAt != nil }), nil
	}
	wanted := map[uuid.UUID]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	if all = slices.DeleteFunc(all, func(k streak) bool { return !wanted[k.id()] }); len(all) < len(wanted) {
		return nil, fault.New(fault.Conflict, "undo.outdated")
	}
	return all, nil
}

// undoing is one call of Undo.
type undoing struct {
	*Service
	by             actor.Actor
	now            time.Time
	dryRun, single bool
	clusters       map[uuid.UUID]*way
	outcome        Outcome
}

// way leads to one cluster. Once that has failed to answer twice in a row, its other objects do not each wait for it.
type way struct {
	kubetool.Reverter
	failures []*fault.Error
}

func (u *undoing) wayTo(clusterID uuid.UUID) *way {
	if u.clusters[clusterID] == nil {
		u.clusters[clusterID] = &way{Reverter: kubetool.Reverter{DryRun: u.dryRun, Client: &kubetool.Client{
			Transport: u.Transport(u.by, clusterID), Catalogs: &u.catalogs, ClusterID: clusterID, Manager: fieldManager,
		}}}
	}
	return u.clusters[clusterID]
}

func (u *undoing) take(ctx context.Context, k streak) error {
	skip := func(why *fault.Error) error {
		u.outcome.Skipped = append(u.outcome.Skipped, step(k.change(k.Outline(), true), why))
		return nil
	}
	cluster := u.wayTo(k.clusterID)
	if k.undoneAt != nil {
		return skip(fault.New(fault.Conflict, "undo.already"))
	} else if len(cluster.failures) > 1 {
		return skip(cluster.failures[1])
	}
	w, err := u.states(ctx, k)
	if err != nil {
		return err
	}
	reverted, err := cluster.Revert(ctx, w)
	why := reason(err)
	if cluster.failures = append(cluster.failures, why); why == nil || why.Kind != fault.Upstream {
		cluster.failures = nil
	}
	if why != nil && why.Kind == fault.Internal {
		return fmt.Errorf("undo a write: %w", err)
	} else if why != nil {
		return skip(why)
	}
	var mishap *fault.Error
	if reverted.OwnersErr != nil {
		mishap = fault.New(fault.Upstream, "undo.owners", fault.Args{Detail: reason(reverted.OwnersErr).Error()})
	}
	u.outcome.Undone = append(u.outcome.Undone, step(k.change(reverted.Change, u.single), mishap))
	if u.dryRun {
		return nil
	}
	return u.mark(ctx, k)
}

func reason(err error) *fault.Error {
	if err == nil {
		return nil
	} else if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
		detail := fault.Args{Detail: input.Clip(refusal.ErrStatus.Message, 1000)}
		if apierrors.IsForbidden(err) {
			return fault.New(fault.Forbidden, "undo.forbidden", detail)
		}
		return fault.New(fault.Conflict, "undo.refused", detail)
	}
	return fault.All(err)[0]
}

func (u *undoing) mark(ctx context.Context, k streak) error {
	session := u.outcome.Session
	return u.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := undosql.New(tx).MarkUndone(ctx, u.now, k.writes); err != nil {
			return err
		}
		return audit.Record(ctx, tx, u.by, u.now, audit.Event{
			Action: audit.AgentUndo, AccountID: &session.AccountID, Cluster: k.cluster, Details: audit.Details{
				TargetID: &session.ID, Account: session.Account, Name: session.Name, Namespace: k.Namespace,
				Value: k.Outline().Target(),
			},
		})
	})
}
