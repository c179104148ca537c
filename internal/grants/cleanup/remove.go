package cleanup

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cleanup/cleanupsql"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const (
	// SweepInterval is how often each replica looks for what is due.
	SweepInterval = time.Second
	// sweepLimit is how long a round goes on starting work, so that what falls due meanwhile does not wait.
	sweepLimit = 2 * time.Second
	// maxRefusals is how often a cluster may say no before the object is left on the receipt.
	maxRefusals = 20
	// workers is how many objects of one cluster are worked on at a time.
	workers = 4
	// clockSkew is how far a cluster's clock may be behind for an object whose uid never arrived to be recognised.
	clockSkew = 2 * time.Second
)

// Sweep deletes, in every workspace, what was made under grants that have stopped. Replicas may run it at once.
func (s *Service) Sweep(ctx context.Context, now time.Time) error {
	due, err := cleanupsql.New(s.DB).Due(ctx, now)
	if err != nil || len(due) == 0 {
		return err
	}
	r, err := s.newRound(ctx, due)
	if err != nil {
		return err
	}
	byCluster := map[uuid.UUID][]row{}
	for _, object := range due {
		byCluster[object.ClusterID] = append(byCluster[object.ClusterID], object)
	}
	var clusters errgroup.Group
	for _, objects := range byCluster {
		clusters.Go(func() error { return r.sweep(ctx, now, objects) })
	}
	return clusters.Wait()
}

func (r *round) sweep(ctx context.Context, now time.Time, objects []row) error {
	var work errgroup.Group
	work.SetLimit(workers)
	began := time.Now()
	for _, object := range objects {
		work.Go(func() error {
			if time.Since(began) > sweepLimit {
				return nil
			}
			return r.settle(ctx, now.Add(time.Since(began)), object)
		})
	}
	return work.Wait()
}

// settle claims an object that is due, carries it along or deletes it, and stores the outcome.
func (r *round) settle(ctx context.Context, now time.Time, object row) error {
	claim, err := cleanupsql.New(r.DB).Claim(ctx, now.Add(callLimit+time.Second), object.ID, now)
	if postgres.IsMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	var covering []uuid.UUID
	if !claim.Disabled {
		covering, err = r.covering(ctx, now, object)
		if err != nil {
			return err
		}
	}
	if len(covering) > 0 {
		object.HeldBy = covering
	} else {
		r.remove(ctx, now, &object)
	}
	return r.DB.Tx(ctx, func(tx pgx.Tx) error {
		err := cleanupsql.New(tx).Settle(ctx, cleanupsql.SettleParams{
			ID: object.ID, RetryAt: now.Add(SweepInterval), Refusals: object.Refusals, Removable: object.Removable,
			HeldBy: object.HeldBy, State: object.State, CheckedAt: object.CheckedAt,
		})
		if err != nil || object.State != string(Removed) {
			return err
		}
		return audit.Record(ctx, tx, actor.System(object.TenantID), now, audit.Event{
			Action: audit.GrantCleanup, AccountID: &object.AccountID, Cluster: claim.Cluster, Details: audit.Details{
				TargetID: &object.GrantID, Account: claim.Handle, Namespace: object.Namespace, Name: object.Label,
			},
		})
	})
}

// covering gives the account's live grants that carry on the access under which an object was made.
func (r *round) covering(ctx context.Context, now time.Time, object row) ([]uuid.UUID, error) {
	wanted := grant.Target{ClusterID: object.ClusterID, Need: r.needs[object.GrantID]}
	wanted.Namespace = cmp.Or(object.Namespace, input.WholeCluster)
	covering, err := grant.HeldCovering(ctx, r.DB, object.TenantID, object.AccountID, now, wanted)
	covering = slices.DeleteFunc(covering, func(g grant.Grant) bool { return g.Status != grant.Active })
	return paging.Map(covering, func(g grant.Grant) uuid.UUID { return g.ID }), err
}

// remove notes in the object how it went. After a failure it is tried again.
func (r *round) remove(ctx context.Context, now time.Time, object *row) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	state, err := r.deleteIfOurs(ctx, *object)
	switch {
	case apierrors.IsForbidden(err), apierrors.IsInvalid(err):
		object.Refusals++
		object.Removable = object.Refusals < maxRefusals
	case err == nil:
		object.State, object.CheckedAt, object.Removable = string(state), &now, state != Present
	}
}

func (r *round) deleteIfOurs(ctx context.Context, object row) (State, error) {
	if object.Name == "" {
		return Unknown, nil // the cluster was to choose the name, and its answer was lost
	}
	client, err := r.client(ctx, object)
	var body []byte
	if err == nil {
		body, err = client.Get(ctx, pathOf(object))
	}
	if upstream.IsGone(err) {
		return Gone, nil
	} else if err != nil {
		return "", err
	}
	found, err := Classify(object.Resource, object.Command, body)
	switch {
	case err != nil:
		return "", err
	case object.Uid != "" && object.Uid != string(found.UID):
		return Gone, nil
	case !found.Removable, object.Uid == "" && !madeBy(object, found):
		return Present, nil
	}
	return Removed, client.Delete(ctx, pathOf(object), found.ObjectMeta)
}

// madeBy reports whether an object came to be while a call whose answer was lost was under way.
func madeBy(call row, found Object) bool {
	age := found.CreationTimestamp.Sub(call.At)
	return age > -clockSkew && age < AnswerLimit
}
