package receipt

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/emergency"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// SignOff records that an admin has read the receipt of emergency access, which takes it out of the admins' bells.
// Its taker and bots are Forbidden. A receipt that waits for no signature is a Conflict.
func (s *Service) SignOff(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, note string,
) (Receipt, error) {
	r, err := s.Of(ctx, by, now, id)
	if err != nil {
		return Receipt{}, err
	}
	if err := emergency.MaySignOff(by, r.Emergencies); err != nil {
		return Receipt{}, err
	}
	note, err = input.Text("note", note, emergency.MaxNote)
	if err != nil {
		return Receipt{}, err
	} else if note == "" && r.MayHaveLeftAnything() {
		return Receipt{}, fault.Field("note", "cleanup.sign_off_note")
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) (err error) {
		if err := emergency.SignOff(ctx, tx, by, now, id, note); err != nil {
			return err
		}
		r.Emergencies, err = emergency.Of(ctx, tx, by.TenantID, id)
		if err != nil {
			return err
		}
		event := r.Grant.Event(audit.EmergencySignOff)
		event.Reason = note
		return audit.Record(ctx, tx, by, now, event)
	})
	return r, err
}
