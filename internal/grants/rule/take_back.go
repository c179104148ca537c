package rule

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule/rulesql"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/outbox/alert"
)

// cancelBookings takes back the time that was booked under a rule and has not begun.
func cancelBookings(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, id uuid.UUID) error {
	booked, err := rulesql.New(tx).Booked(ctx, by.TenantID, id, now)
	for i := 0; i < len(booked) && err == nil; i++ {
		_, err = grant.Cut(ctx, tx, by, now, booked[i].GivenFrom, booked[i].GrantID, booked[i].KeepsUntil)
	}
	return err
}

// Relabel takes back what rules gave on a cluster by a selector that its new labels no longer match, and returns those
// grants. If they bring it within a rule that the actor can take from, the other admins are told.
func Relabel(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, clusterID uuid.UUID, before, after labels.Set,
) (lost []grant.Grant, err error) {
	if err := raiseRelabel(ctx, tx, by, now, clusterID, before, after); err != nil {
		return nil, err
	}
	taken, err := rulesql.New(tx).TakenByLabel(ctx, clusterID, now)
	for _, t := range taken {
		if selector := scope.Parsed(t.ClusterSelector); !selector.Matches(before) || selector.Matches(after) {
			continue
		}
		if cut, err := grant.Cut(ctx, tx, by, now, now, t.GrantID, t.KeepsUntil); err != nil {
			return nil, err
		} else if cut != nil {
			lost = append(lost, *cut)
		}
	}
	return lost, err
}

func raiseRelabel(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, clusterID uuid.UUID, before, after labels.Set,
) error {
	own, err := rulesql.New(tx).OwnSelectors(ctx, clusterID, by.ID)
	for _, r := range own {
		if selector := scope.Parsed(r.ClusterSelector); !selector.Matches(before) && selector.Matches(after) {
			return alert.Raise(ctx, tx, by, now, alert.SelfGrant, audit.Event{
				Action: audit.ClusterLabels, Cluster: r.Cluster,
				Details: audit.Details{TargetID: &clusterID, Value: scope.WriteLabels(after), SelfGranted: true},
			})
		}
	}
	return err
}
