package seal

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/seal/sealsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// VerifyQueue is where verifications wait.
const VerifyQueue = "verify"

// VerifyJob verifies one workspace's log.
type VerifyJob struct {
	TenantID uuid.UUID `json:"tenant_id"`
}

// Kind is River's name for the job.
func (VerifyJob) Kind() string { return "verify_audit" }

// InsertOpts keep a workspace to one verification at a time.
func (VerifyJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: VerifyQueue, MaxAttempts: 1, UniqueOpts: postgres.OneAtATime()}
}

// Verification is the outcome of the last time that a log was checked.
type Verification struct {
	At      time.Time `json:"at,omitzero" doc:"Absent before the first"`
	Finding *Finding  `json:"finding,omitempty" doc:"The first place where the log differs, if it does"`
	Pending bool      `json:"pending,omitempty" doc:"Another was asked for, and has not finished"`
}

// Due lists the workspaces that were not verified in the last day, or not since an admin asked.
func (s *Service) Due(ctx context.Context) ([]uuid.UUID, error) {
	return sealsql.New(s.DB).DueForVerifying(ctx, s.Now().Add(-input.Day))
}

// VerifySoon starts a verification in the background. Admins only.
func (s *Service) VerifySoon(ctx context.Context, by actor.Actor, now time.Time) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := sealsql.New(tx).AskToVerify(ctx, by.TenantID, &now); err != nil {
			return err
		}
		return s.DB.Enqueue(ctx, tx, VerifyJob{by.TenantID})
	})
}

// VerifyAndNote verifies a workspace with no checkpoint, and keeps the outcome as Note does.
func (s *Service) VerifyAndNote(ctx context.Context, tenantID uuid.UUID) error {
	began := s.Now()
	_, outcome := s.Verify(ctx, tenantID, "")
	return s.Note(ctx, tenantID, began, false, outcome)
}

// Note keeps the error of a Verify for the workspace's pages and bells. A finding is also an event, which takes it to
// the sink. Any other error is returned.
func (s *Service) Note(
	ctx context.Context, tenantID uuid.UUID, began time.Time, hadCheckpoint bool, outcome error,
) error {
	finding, differs := errors.AsType[*Finding](outcome)
	if !differs && outcome != nil {
		return outcome
	}
	if differs && finding.Flaw == ForeignCheckpoint {
		return nil // most likely the wrong file, which says nothing of the log
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		last, err := readVerification(ctx, tx, tenantID)
		if err != nil {
			return err
		}
		if !differs && !hadCheckpoint && last.Finding != nil && last.Finding.needsCheckpoint() {
			finding = last.Finding
		}
		var encoded []byte
		if finding != nil {
			encoded, _ = json.Marshal(finding) // its fields always encode
		}
		if err := sealsql.New(tx).Verified(ctx, tenantID, &began, encoded); err != nil || !differs {
			return err
		}
		return audit.Record(ctx, tx, actor.System(tenantID), s.Now(), audit.Event{
			Action: audit.VerifyFail, Details: audit.Details{Value: finding.Error()},
		})
	})
}

// needsCheckpoint holds for what a verification with no checkpoint cannot see, and so cannot clear.
func (f *Finding) needsCheckpoint() bool { return f.Flaw == CutShort || f.Flaw == Rewritten }

// LastVerification gives admins and auditors that outcome. It is nil for anyone else.
func LastVerification(ctx context.Context, db postgres.Querier, by actor.Actor) (*Verification, error) {
	if !by.CanReadAll() {
		return nil, nil
	}
	last, err := readVerification(ctx, db, by.TenantID)
	return &last, err
}

func readVerification(ctx context.Context, db postgres.Querier, tenantID uuid.UUID) (last Verification, err error) {
	chain, err := sealsql.New(db).Chain(ctx, tenantID)
	if postgres.IsMissing(err) {
		return last, nil
	}
	if err != nil {
		return last, err
	}
	last.Pending = chain.VerifyAskedAt != nil
	if chain.VerifiedAt != nil {
		last.At = *chain.VerifiedAt
	}
	if chain.Finding != nil {
		err = json.Unmarshal(chain.Finding, &last.Finding)
	}
	return last, err
}
