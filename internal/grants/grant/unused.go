package grant

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// unusedFor is how long a grant must have gone unused for a review to question it.
const unusedFor = 30 * input.Day

func (s *Service) addLastUse(ctx context.Context, grants []Grant) error {
	uses, err := grantsql.New(s.DB).LastUse(ctx, paging.Map(grants, func(g Grant) uuid.UUID { return g.ID }))
	for _, use := range uses {
		grants[slices.IndexFunc(grants, func(g Grant) bool { return g.ID == use.GrantID })].LastUsedAt = &use.At
	}
	return err
}

// RevokeMany revokes all of some grants, or none. One that is over already is passed by. Admins only.
func (s *Service) RevokeMany(ctx context.Context, by actor.Actor, now time.Time, ids []uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	} else if len(ids) == 0 || len(ids) > paging.MaxLimit {
		return fault.Field("ids", "review.none_chosen", fault.Args{Count: paging.MaxLimit})
	}
	// In one order, so that two reviewers never wait for each other.
	ids = slices.SortedFunc(slices.Values(ids), func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) })
	return s.DB.InOneTx(ctx, func(ctx context.Context) error {
		for _, id := range ids {
			if err := s.Revoke(ctx, by, now, id); err != nil && !fault.Is(err, fault.Conflict) {
				return err
			}
		}
		return nil
	})
}
