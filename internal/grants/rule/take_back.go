package rule

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule/rulesql"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/actor"
)

// cancelBookings takes back the time that was booked under a rule and has not begun.
func cancelBookings(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, id uuid.UUID) error {
	booked, err := rulesql.New(tx).Booked(ctx, by.TenantID, id, now)
	for i := 0; i < len(booked) && err == nil; i++ {
		_, err = grant.EndDependent(ctx, tx, by, now, booked[i].GivenFrom, booked[i].GrantID, booked[i].KeepsUntil)
	}
	return err
}

// Unmatched is what a rule gave on a cluster by a selector that the cluster's new labels do not match.
type Unmatched struct {
	GrantID    uuid.UUID
	KeepsUntil *time.Time // the time that is not owed to the group
}

// UnmatchedBy lists what Relabel would take back.
func UnmatchedBy(
	ctx context.Context, db rulesql.DBTX, now time.Time, clusterID uuid.UUID, before, after labels.Set,
) (unmatched []Unmatched, err error) {
	taken, err := rulesql.New(db).TakenByLabel(ctx, clusterID, now)
	for _, t := range taken {
		if selector := scope.Parsed(t.ClusterSelector); selector.Matches(before) && !selector.Matches(after) {
			unmatched = append(unmatched, Unmatched{t.GrantID, t.KeepsUntil})
		}
	}
	return unmatched, err
}

// Relabel takes back what rules gave on a cluster by a selector that its new labels no longer match, and returns those
// grants.
func Relabel(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, clusterID uuid.UUID, before, after labels.Set,
) (lost []grant.Grant, err error) {
	unmatched, err := UnmatchedBy(ctx, tx, now, clusterID, before, after)
	for _, taken := range unmatched {
		if cut, err := grant.EndDependent(ctx, tx, by, now, now, taken.GrantID, taken.KeepsUntil); err != nil {
			return nil, err
		} else if cut != nil {
			lost = append(lost, *cut)
		}
	}
	return lost, err
}

// GainsByLabels reports whether a cluster's new labels bring it within a rule that an account can take from.
func GainsByLabels(
	ctx context.Context, db rulesql.DBTX, accountID, clusterID uuid.UUID, before, after labels.Set,
) (bool, error) {
	own, err := rulesql.New(db).OwnSelectors(ctx, clusterID, accountID)
	return slices.ContainsFunc(own, func(row rulesql.OwnSelectorsRow) bool {
		selector := scope.Parsed(row.ClusterSelector)
		return !selector.Matches(before) && selector.Matches(after)
	}), err
}

// ComingToMatch gives admins and auditors the rules that would give access at once to a cluster with new labels, and
// do not with its old ones.
func ComingToMatch(ctx context.Context, db rulesql.DBTX, by actor.Actor, before, after labels.Set) ([]Rule, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	rows, err := rulesql.New(db).GivingBySelector(ctx, by.TenantID)
	var rules []Rule
	for _, row := range rows {
		if selector := scope.Parsed(row.ClusterSelector); !selector.Matches(before) && selector.Matches(after) {
			rules = append(rules, fromRow(row, nil))
		}
	}
	return rules, err
}
