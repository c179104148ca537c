package knowledge

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/knowledge/gitfetch"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// How often a source is synced, and how long a sync may take.
const (
	SyncEvery   = 15 * time.Minute
	SyncTimeout = 10 * time.Minute
)

var errOvertaken = errors.New("the source has been changed, or a later sync has begun")

// QueueDue starts a job for each source whose time has come, in every workspace, and one for missing embeddings.
func (s *Service) QueueDue(ctx context.Context, now time.Time) error {
	return pgx.BeginFunc(ctx, s.DB.Pool, func(tx pgx.Tx) error {
		due, err := knowledgesql.New(tx).ClaimDueSources(ctx, now.Add(SyncEvery), now)
		if err != nil {
			return err
		}
		for _, source := range due {
			if _, err := s.Jobs.InsertTx(ctx, tx, SyncJob{TenantID: source.TenantID, SourceID: source.ID}, nil); err != nil {
				return err
			}
		}
		return s.embedLater(ctx, tx)
	})
}

// Sync makes a source's documents those of its branch, in one transaction. When that fails they stay as they
// were and the source says why; the error is only for a failure to record that.
func (s *Service) Sync(ctx context.Context, now time.Time, job SyncJob) error {
	q := knowledgesql.New(s.DB)
	source, err := q.BeginSync(ctx, job.TenantID, job.SourceID)
	if postgres.IsMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, SyncTimeout)
	defer cancel()
	if err = s.sync(limited, now, source); err == nil || errors.Is(err, errOvertaken) {
		return nil
	}
	failure := syncFailure(err)
	if limited.Err() != nil {
		failure = "knowledge.sync.slow"
	}
	// An error from the transport may quote the git server, which has seen the token.
	cause := err.Error()
	if errors.Is(err, gitfetch.ErrUnreachable) {
		cause = failure
	}
	s.Log.WarnContext(ctx, "a source failed to sync", "source", source.ID, "cause", cause)
	return q.FailSync(ctx, source.ID, source.Attempt, failure, now)
}

func (s *Service) sync(ctx context.Context, now time.Time, source knowledgesql.Source) error {
	remote := gitfetch.Remote{URL: source.GitUrl, Branch: source.Branch}
	if source.Token != nil {
		token, err := s.Keys.Open(tokenLabel(source), source.Token)
		if err != nil {
			return err
		}
		remote.Token = string(token)
	}
	client := s.Network.Client(s.Roots)
	defer client.CloseIdleConnections()
	tip, err := gitfetch.FindTip(ctx, client, remote)
	if err != nil {
		return err
	}
	finish := knowledgesql.FinishSyncParams{
		ID: source.ID, Attempt: source.Attempt, CommitID: tip.Commit(), SyncedAt: &now, FailedFiles: source.FailedFiles,
	}
	if tip.Commit() == source.CommitID && statusOf(source) == Synced {
		_, err := knowledgesql.New(s.DB).FinishSync(ctx, finish)
		return err
	}
	plan, err := s.plan(ctx, source, tip)
	if err != nil {
		return err
	}
	if finish.FailedFiles, err = json.Marshal(plan.failed); err != nil {
		return err
	}
	return s.change(ctx, source.TenantID, func(c *change) error {
		if latest, err := c.FinishSync(ctx, finish); err != nil {
			return err
		} else if latest == 0 {
			return errOvertaken
		}
		if err := plan.apply(ctx, c, now, source.ID); err != nil || len(plan.changed)+len(plan.gone) == 0 {
			return err
		}
		if err := s.embedLater(ctx, c.tx); err != nil {
			return err
		}
		details := audit.Details{Name: source.Name, TargetID: &source.ID, Value: tip.Commit()}
		return audit.Record(ctx, c.tx, actor.System(source.TenantID), now, audit.Event{
			Action: audit.SourceSynced, Details: details,
		})
	})
}
