package seal

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/seal/sealsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// SealedEvent is an event at its index in the chain. A cluster request answered after its seal appears twice.
type SealedEvent struct {
	audit.Event
	Sequence        int64 `json:"sequence" doc:"Its place in the chain, from 1"`
	SealedOnUpgrade bool  `json:"sealed_on_upgrade,omitempty" doc:"It is older than seals, so it was taken as it was found"`
}

// EventPage is a part of a chain.
type EventPage struct {
	Events []SealedEvent
	End    int64 // the place to read on from
	// Checkpoint is the newest seal that ends within the page, if one does.
	Checkpoint string
}

// Read gives up to limit events that come after a place in a workspace's chain.
func Read(ctx context.Context, db postgres.Querier, tenantID uuid.UUID, after int64, limit int) (EventPage, error) {
	q, found := sealsql.New(db), EventPage{Events: []SealedEvent{}, End: after}
	from, err := q.Holding(ctx, tenantID, after)
	if postgres.IsMissing(err) {
		return found, nil
	} else if err != nil {
		return found, err
	}
	for page, err := range pages(ctx, q, tenantID, from, int64(limit)) {
		if err == nil {
			err = found.add(ctx, db, page, limit)
		}
		if err != nil || len(found.Events) == limit {
			return found, err
		}
	}
	return found, nil
}

func (s *EventPage) add(ctx context.Context, db postgres.Querier, page []sealsql.AuditSeal, limit int) error {
	var ids []uuid.UUID
	for _, row := range page {
		ids = append(ids, row.EventIds[max(0, len(row.EventIds)-int(row.Size-min(s.End, row.Size))):]...)
	}
	rows, err := audit.Rows(ctx, db, page[0].TenantID, ids)
	if err != nil {
		return err
	}
	for _, row := range page {
		for i, id := range row.EventIds {
			place := row.Size - int64(len(row.EventIds)-i-1)
			if place <= s.End {
				continue
			} else if len(s.Events) == limit {
				return nil
			}
			s.End = place
			if rows[id] != nil { // or else retention has removed it
				e, err := audit.FromRow(*rows[id])
				if err != nil {
					return err
				}
				s.Events = append(s.Events, SealedEvent{e, place, wellFormed(row) && entryAt(row.Digests, i).earlier()})
			}
		}
		s.Checkpoint = row.Note
	}
	return nil
}

func wellFormed(row sealsql.AuditSeal) bool { return len(row.Digests) == entrySize*len(row.EventIds) }

// Size is the number of entries in a workspace's chain.
func Size(ctx context.Context, db postgres.Querier, tenantID uuid.UUID) (int64, error) {
	last, err := sealsql.New(db).Last(ctx, tenantID)
	if postgres.IsMissing(err) {
		return 0, nil
	}
	return last.Size, err
}

// Unsealed counts the events that wait for their seal, and says how long the first has waited.
func Unsealed(ctx context.Context, db postgres.Querier, tenantID uuid.UUID) (int64, time.Duration, error) {
	row, err := sealsql.New(db).Unsealed(ctx, tenantID)
	return row.Count, time.Duration(row.Seconds) * time.Second, err
}

// Feed is Read for admins and auditors. Its cursor is "" for the start, "now" for the end, or an earlier page's End.
func (s *Service) Feed(ctx context.Context, by actor.Actor, cursor string, limit int) (EventPage, error) {
	if err := by.MayReadAll(); err != nil {
		return EventPage{}, err
	}
	size, err := Size(ctx, s.DB, by.TenantID)
	if err != nil {
		return EventPage{}, err
	}
	after := size
	cursor = input.Fold(cursor)
	if cursor != "now" {
		after, err = strconv.ParseInt(cmp.Or(cursor, "0"), 10, 64)
	}
	if err != nil || after < 0 || after > size {
		return EventPage{}, fault.Field("after", "seal.bad_cursor", fault.Args{Value: strconv.FormatInt(size, 10)})
	}
	return Read(ctx, s.DB, by.TenantID, after, limit)
}

// Checkpoint gives admins and auditors the newest seal, to keep elsewhere.
func (s *Service) Checkpoint(ctx context.Context, by actor.Actor) (string, error) {
	if err := by.MayReadAll(); err != nil {
		return "", err
	}
	s.CatchUp(ctx, by.TenantID)
	last, err := sealsql.New(s.DB).Last(ctx, by.TenantID)
	return last.Note, fault.Missing(err)
}
