package review

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/review/reviewsql"
)

// target is what an item is about, as it stands now.
type target reviewsql.StandingRow

func (s *Service) targets(ctx context.Context, now time.Time, itemIDs ...uuid.UUID) (found []target, err error) {
	err = postgres.WithCustomPlans(ctx, s.DB, func(tx pgx.Tx) error {
		rows, err := reviewsql.New(tx).Standing(ctx, now, itemIDs)
		found = paging.Map(rows, func(row reviewsql.StandingRow) target { return target(row) })
		return err
	})
	return found, err
}

func (s *Service) targetOf(ctx context.Context, now time.Time, item Item) (target, error) {
	found, err := s.targets(ctx, now, item.ID)
	if err != nil {
		return target{}, err
	}
	return found[0], nil
}

// gone holds once the access is over, and neither the file nor sign-on would put it back.
func (t target) gone(now time.Time) bool {
	return !t.Standing && (!t.ComesBack || !t.EndsAt.After(now))
}

// waits holds while nothing has happened that could finish an item that waits for a change elsewhere.
func (t target) waits(now time.Time) bool {
	switch {
	case !t.Standing:
		return !t.gone(now)
	case !t.EndsAt.After(now.Add(Grace)):
		return false
	case Decision(t.Decision) == Shrink:
		return !t.Replaced
	}
	return t.KeptElsewhere
}

// ruleMoved reports whether an item's rule has been edited to reach none of what was reviewed.
func (s *Service) ruleMoved(ctx context.Context, system actor.Actor, item Item) (bool, error) {
	current, err := s.Rules.Get(ctx, system, item.targetID)
	if err != nil || current.Cluster == item.Cluster && current.Namespace == item.Namespace {
		return false, err
	}
	fleet, err := grant.LoadFleet(ctx, s.DB, system.TenantID)
	reviewed := grant.Target{Selector: item.Cluster, Need: binding.Need{Namespace: item.Namespace}}
	if at := slices.IndexFunc(fleet, func(c grant.Labelled) bool { return c.Name == item.Cluster }); at >= 0 {
		reviewed.Selector, reviewed.ClusterID = "", fleet[at].ID
	}
	return !fleet.Meets(current.Target(), reviewed), err
}
