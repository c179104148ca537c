package seal

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/audit/seal/sealsql"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Verification is the outcome of the last time that a log was checked.
type Verification struct {
	At      time.Time `json:"at"`
	Finding *Finding  `json:"finding,omitempty" doc:"The first place where the log differs, if it does"`
}

// Due lists the workspaces that were not verified in the last day.
func (s *Service) Due(ctx context.Context) ([]uuid.UUID, error) {
	return sealsql.New(s.DB).DueForVerifying(ctx, s.Now().Add(-input.Day))
}

// VerifyAndNote verifies a workspace and keeps the outcome for its pages and bells. A failure is also an event, which
// takes it to the sink.
func (s *Service) VerifyAndNote(ctx context.Context, tenantID uuid.UUID) error {
	_, err := s.Verify(ctx, tenantID, "")
	finding, differs := errors.AsType[*Finding](err)
	if now := s.Now(); err == nil {
		return sealsql.New(s.DB).Verified(ctx, tenantID, &now, nil)
	} else if !differs {
		return err
	}
	encoded, err := json.Marshal(finding)
	if err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := sealsql.New(tx).Verified(ctx, tenantID, new(s.Now()), encoded); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor.System(tenantID), s.Now(), audit.Event{
			Action: audit.VerifyFail, Details: audit.Details{Value: finding.Error()},
		})
	})
}

// LastVerification gives admins and auditors that outcome. It is nil for anyone else, and before the first.
func LastVerification(ctx context.Context, db postgres.Querier, by actor.Actor) (*Verification, error) {
	if !by.Oversees() {
		return nil, nil
	}
	chain, err := sealsql.New(db).Chain(ctx, by.TenantID)
	if postgres.IsMissing(err) || err == nil && chain.VerifiedAt == nil {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	last := &Verification{At: *chain.VerifiedAt}
	if chain.Finding != nil {
		err = json.Unmarshal(chain.Finding, &last.Finding)
	}
	return last, err
}
