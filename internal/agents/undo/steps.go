package undo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/agents/kubetool"
	"github.com/curfew/curfew/internal/agents/undo/undosql"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const (
	fieldManager = "curfew-undo"
	// deletionTimeout is how long a request waits for an object to go. A FinishJob does the rest.
	deletionTimeout = 8 * time.Second
)

// undoing is one call of Undo or Finish.
type undoing struct {
	*Service
	by                         actor.Actor
	now                        time.Time
	session                    agent.Session
	dryRun, single, onlyFinish bool
	clusters                   map[uuid.UUID]*clusterReverter
}

func (s *Service) undoing(by actor.Actor, now time.Time, session agent.Session) *undoing {
	return &undoing{Service: s, by: by, now: now, session: session, clusters: map[uuid.UUID]*clusterReverter{}}
}

// clusterReverter counts its cluster's failures to answer. After two in a row, the other objects do not each wait.
type clusterReverter struct {
	kubetool.Reverter
	failures []*fault.Error
}

func (u *undoing) reverterFor(clusterID uuid.UUID) *clusterReverter {
	if u.clusters[clusterID] == nil {
		client := &kubetool.Client{
			Transport: u.Transport(u.by, clusterID), Catalogs: &u.catalogs, ClusterID: clusterID, Manager: fieldManager,
		}
		u.clusters[clusterID] = &clusterReverter{
			Reverter: kubetool.Reverter{DryRun: u.dryRun, DeleteTimeout: deletionTimeout, Client: client},
		}
	}
	return u.clusters[clusterID]
}

// result is what became of one writeGroup.
type result struct {
	Step
	undone, unfinished bool
}

// undoAll deletes last, so that an undo which stops halfway has destroyed nothing whose predecessor is still missing.
// What the cluster refused is then tried once more, since a deleted object may have held its port or its quota.
func (u *undoing) undoAll(ctx context.Context, chosen []writeGroup) ([]result, error) {
	results, deleted := make([]result, len(chosen)), false
	deletes := func(i int) bool { return chosen[i].Outline().Action == kubetool.Create }
	restores := func(i int) bool { return !deletes(i) }
	refused := func(i int) bool {
		why := results[i].Why
		return deleted && restores(i) && why != nil && (why.Message == "undo.refused" || why.Message == "undo.forbidden")
	}
	for _, due := range []func(int) bool{restores, deletes, refused} {
		for i, group := range chosen {
			if !due(i) {
				continue
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if err := credential.Reauthorize(ctx, u.DB); err != nil {
				return nil, err
			}
			// An object that is begun is finished and recorded, even if the caller leaves or is signed out.
			var err error
			results[i], err = u.undoOne(postgres.Unconditional(context.WithoutCancel(ctx)), group)
			if err != nil {
				return nil, err
			}
			deleted = deleted || deletes(i) && results[i].undone && !u.dryRun
		}
	}
	return results, nil
}

func (u *undoing) undoOne(ctx context.Context, group writeGroup) (result, error) {
	skipped := func(why *fault.Error) result { return result{Step: step(group.change(group.Outline(), true), why)} }
	cluster := u.reverterFor(group.clusterID)
	if group.undoneAt != nil {
		return skipped(fault.New(fault.Conflict, "undo.already")), nil
	}
	if len(cluster.failures) > 1 {
		return skipped(cluster.failures[1]), nil
	}
	write, err := u.states(ctx, group)
	if err != nil {
		return result{}, err
	}
	var tries int32
	reverted, err := cluster.Revert(ctx, kubetool.Reversal{
		Write: write, Resumed: group.begun, OnlyFinish: u.onlyFinish,
		Begin: func(ctx context.Context) error {
			tries++
			return u.countTry(ctx, group, 1)
		},
		Replacing: func(ctx context.Context) error { return u.queueFinish(ctx, group) },
	})
	if unfinished, ok := errors.AsType[*kubetool.UnfinishedError](err); ok {
		half := skipped(fault.New(fault.Conflict, "undo.unfinished", fault.Args{Detail: reason(unfinished.Cause).Error()}))
		half.unfinished = true
		return half, nil
	}
	why := reason(err)
	if why != nil && why.Kind == fault.Upstream {
		cluster.failures = append(cluster.failures, why)
	} else {
		cluster.failures = nil
	}
	switch {
	case why == nil:
		return u.succeed(ctx, group, reverted, caveat(write, reverted))
	case why.Kind == fault.Internal:
		return result{}, fmt.Errorf("undo a write: %w", err)
	case why.Kind == fault.Conflict: // after any other failure, the write may have been made
		return skipped(why), u.countTry(ctx, group, -tries)
	}
	return skipped(why), nil
}

func (u *undoing) countTry(ctx context.Context, group writeGroup, more int32) error {
	if u.dryRun || more == 0 {
		return nil
	}
	return undosql.New(u.DB).CountTry(ctx, more, group.id())
}

// caveat is what someone should know of a write that is undone, or nil.
func caveat(write kubetool.Write, reverted kubetool.Reverted) *fault.Error {
	switch {
	case write.CleansUpAfterUndo():
		return fault.New(fault.Conflict, "undo.cleaned_up")
	case reverted.OwnersErr != nil:
		return fault.New(fault.Upstream, "undo.owners", fault.Args{Detail: reason(reverted.OwnersErr).Error()})
	}
	return nil
}

func (u *undoing) succeed(
	ctx context.Context, group writeGroup, reverted kubetool.Reverted, caveat *fault.Error,
) (result, error) {
	done := result{Step: step(group.change(reverted.Change, u.single), caveat), undone: true}
	if u.dryRun {
		return done, nil
	}
	return done, u.DB.Tx(ctx, func(tx pgx.Tx) error {
		marked, err := undosql.New(tx).MarkUndone(ctx, u.now, group.writes)
		if err != nil || marked == 0 { // another try has recorded it
			return err
		}
		return audit.Record(ctx, tx, u.by, u.now, audit.Event{
			Action: audit.AgentUndo, AccountID: &u.session.AccountID, Cluster: group.cluster, Details: audit.Details{
				TargetID: &u.session.ID, Account: u.session.Account, Name: u.session.Name, Namespace: group.Namespace,
				Value: group.Outline().Target(),
			},
		})
	})
}

func reason(err error) *fault.Error {
	if err == nil {
		return nil
	}
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return fault.All(err)[0]
	}
	detail := fault.Args{Detail: input.Clip(refusal.ErrStatus.Message, 1000)}
	switch {
	case refusal.ErrStatus.Code >= http.StatusInternalServerError:
		return fault.New(fault.Unavailable, "undo.refused", detail)
	case apierrors.IsForbidden(err):
		return fault.New(fault.Conflict, "undo.forbidden", detail)
	}
	return fault.New(fault.Conflict, "undo.refused", detail)
}
