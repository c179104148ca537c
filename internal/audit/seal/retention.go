package seal

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/seal/sealsql"
	"github.com/curfew/curfew/internal/platform/input"
)

// Horizon is how far back a workspace's evidence goes. Retention may have removed what is older.
type Horizon struct{ Events, Recordings time.Time }

// Retention is how long one kind of evidence is kept. Each seal signs it, so that someone who lowers the setting in the
// database must wait as an admin does.
type Retention struct {
	Days int // the setting
	// HeldDays is what the setting was lowered from, which is still kept until HeldUntil.
	HeldDays  int
	HeldUntil time.Time
}

// Retentions are how long a workspace keeps its events and its recordings.
type Retentions struct{ Events, Recordings Retention }

// DaysAt is what is kept at a moment.
func (r Retention) DaysAt(now time.Time) int {
	if now.Before(r.HeldUntil) {
		return max(r.Days, r.HeldDays)
	}
	return r.Days
}

// follow takes a setting as it is found. A lower one starts the wait afresh.
func (r Retention) follow(days int, now time.Time) Retention {
	if days < r.Days {
		r.HeldDays, r.HeldUntil = r.DaysAt(now), now.Add(audit.LoweringWait).UTC().Truncate(time.Second)
	}
	r.Days = days
	return r
}

// HorizonAt is how far back the evidence must go at a moment.
func (r Retentions) HorizonAt(now time.Time) Horizon {
	return Horizon{
		Events:     now.Add(-time.Duration(r.Events.DaysAt(now)) * input.Day),
		Recordings: now.Add(-time.Duration(r.Recordings.DaysAt(now)) * input.Day),
	}
}

// followSettings brings a head's retentions up to date, and reports whether that changed them. A chain that has signed
// none yet starts from what the database says is in force.
func (s *Service) followSettings(ctx context.Context, q *sealsql.Queries, tenantID uuid.UUID, h *head) (bool, error) {
	now := s.Now()
	set, err := q.Retentions(ctx, now, tenantID)
	if err != nil {
		return false, err
	}
	signed := h.retentions
	if signed == (Retentions{}) {
		h.retentions.Events.Days, h.retentions.Recordings.Days = int(set.HeldEventDays), int(set.HeldRecordingDays)
	}
	h.retentions = Retentions{
		Events:     h.retentions.Events.follow(int(set.EventDays), now),
		Recordings: h.retentions.Recordings.follow(int(set.RecordingDays), now),
	}
	return h.retentions != signed, nil
}

// Retentions gives what a workspace's chain vouches for, after adding a seal if its settings have changed.
func (s *Service) Retentions(ctx context.Context, tenantID uuid.UUID) (signed Retentions, err error) {
	err = s.extend(ctx, tenantID, waitForTurn, func(_ pgx.Tx, h *head, _ *sealsql.InsertParams) (bool, error) {
		signed = h.retentions
		return false, nil
	})
	return signed, err
}

// Forget signs that retention is about to remove what is older than a horizon, has remove do so, and then drops the
// seals that hold nothing else. The last of those stays, because it vouches for the age of all before it.
func (s *Service) Forget(ctx context.Context, tenantID uuid.UUID, to Horizon, remove func() error) error {
	err := s.extend(ctx, tenantID, waitForTurn, func(_ pgx.Tx, h *head, _ *sealsql.InsertParams) (bool, error) {
		h.Events = slices.MaxFunc([]time.Time{h.Events, to.Events}, time.Time.Compare)
		h.Recordings = slices.MaxFunc([]time.Time{h.Recordings, to.Recordings}, time.Time.Compare)
		return true, nil
	})
	if err == nil {
		err = remove()
	}
	if err != nil {
		return err
	}
	q := sealsql.New(s.DB)
	chain, err := q.Chain(ctx, tenantID)
	if err != nil {
		return err
	}
	k, err := openKey(s.Keys, tenantID, chain.Signer)
	if err != nil {
		return err
	}
	var anchor int64
	for page, err := range pages(ctx, q, tenantID, 0, batch) {
		if err != nil {
			return err
		}
		for _, row := range page {
			if h, err := k.open(row.Note); err != nil || !h.latest.Before(to.Events) {
				return q.DeleteBefore(ctx, tenantID, anchor)
			}
			anchor = row.Number
		}
	}
	return q.DeleteBefore(ctx, tenantID, anchor)
}
