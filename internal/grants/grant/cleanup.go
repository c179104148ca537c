package grant

import (
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
)

// SetCleanup says whether what is made under a grant from now on is deleted when it ends. Admins only.
func (s *Service) SetCleanup(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, cleanup bool) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		g, err := Lock(ctx, tx, by.TenantID, id, now)
		if err != nil {
			return err
		} else if g.Status.Over() {
			return errOver
		}
		return setCleanup(ctx, tx, by, now, &g, cleanup)
	})
}

func setCleanup(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, locked *Grant, cleanup bool) error {
	if locked.Cleanup == cleanup {
		return nil
	}
	q := grantsql.New(tx)
	if bot, err := q.IsBot(ctx, locked.AccountID); err != nil || bot {
		return err
	}
	if emergency, err := q.IsEmergency(ctx, locked.ID); err != nil {
		return err
	} else if emergency && !cleanup {
		return fault.Field("cleanup", "cleanup.emergency")
	}
	if err := q.SetCleanup(ctx, locked.ID, cleanup); err != nil {
		return err
	}
	locked.Cleanup = cleanup
	event := locked.Event(audit.GrantSetCleanup)
	event.Value = strconv.FormatBool(cleanup)
	return audit.Record(ctx, tx, by, now, event)
}
