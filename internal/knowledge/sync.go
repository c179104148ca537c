package knowledge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/knowledge/gitfetch"
	"github.com/curfew/curfew/internal/knowledge/knowledgesql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// How often a source is synced, and how long a sync may take.
const (
	SyncEvery   = 15 * time.Minute
	SyncTimeout = 10 * time.Minute
)

// A sync reports at every heartbeat, whether it is running or waiting to.
// One that has not done so for syncLease is taken for dead.
const (
	heartbeat = 5 * time.Second
	syncLease = 20 * time.Second
)

// ErrBusy means that a sync has not begun, because its workspace has enough of them running.
var ErrBusy = errors.New("the workspace's other sources are syncing")

var errOvertaken = errors.New("the source has been changed, or a later sync has begun")

// QueueDue starts a job for each source, in every workspace, whose time has come or whose sync has died.
// Any number of replicas may call it at once.
func (s *Service) QueueDue(ctx context.Context, now time.Time) error {
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		due, err := knowledgesql.New(tx).ClaimDueSources(ctx, now.Add(SyncEvery), new(now.Add(syncLease)), now)
		if err != nil {
			return err
		}
		for _, source := range due {
			if _, err := s.Jobs.InsertTx(ctx, tx, SyncJob{TenantID: source.TenantID, SourceID: source.ID}, nil); err != nil {
				return fmt.Errorf("queue a sync: %w", err)
			}
		}
		return nil
	})
}

// Sync makes a source's documents those of its branch, in one transaction. When that fails they stay as they
// were and the source says why. It fails only with ErrBusy, or when it cannot record the outcome.
func (s *Service) Sync(ctx context.Context, now time.Time, job SyncJob) error {
	q, running := knowledgesql.New(s.DB), s.workspace(job.TenantID).syncs
	if !running.TryAcquire(1) {
		if err := q.KeepWaiting(ctx, job.TenantID, job.SourceID, new(now.Add(syncLease))); err != nil {
			return err
		}
		return ErrBusy
	}
	defer running.Release(1)
	source, err := q.BeginSync(ctx, job.TenantID, job.SourceID, new(now.Add(syncLease)))
	if postgres.IsMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, SyncTimeout)
	var beating sync.WaitGroup
	defer beating.Wait()
	defer cancel()
	limited, stop := context.WithCancelCause(limited)
	beating.Go(func() { stop(s.keepSyncing(limited, now, source)) })
	err = s.sync(limited, now, source)
	if err == nil || errors.Is(err, errOvertaken) || errors.Is(context.Cause(limited), errOvertaken) {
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

// keepSyncing renews a sync's lease until ctx ends, or until the sync is no longer wanted.
func (s *Service) keepSyncing(ctx context.Context, now time.Time, source knowledgesql.Source) error {
	began := time.Now()
	for beats := time.Tick(heartbeat); ; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-beats:
		}
		until := now.Add(time.Since(began) + syncLease)
		// After an error the next beat tries again, and at worst the source is synced twice.
		if held, err := knowledgesql.New(s.DB).KeepSyncing(ctx, source.ID, source.Attempt, &until); err == nil && held == 0 {
			return errOvertaken
		}
	}
}

func (s *Service) sync(ctx context.Context, now time.Time, source knowledgesql.Source) error {
	remote := gitfetch.Remote{URL: source.GitUrl, Branch: source.Branch}
	if source.Token != nil {
		token, err := s.Keys.Decrypt(tokenLabel(source), source.Token)
		if err != nil {
			return fmt.Errorf("decrypt a source's token: %w", err)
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
	// The download goes to a file and holds no turn, so a slow server keeps nobody waiting.
	pack, err := newSpool()
	if err != nil {
		return err
	}
	defer pack.discard()
	if err := tip.Download(ctx, pack); err != nil {
		return err
	}
	return withSemaphore(ctx, s.workspace(source.TenantID).unpacking, 1, func() error {
		return withSemaphore(ctx, s.shared().unpacking, 1, func() error {
			files, err := tip.Files(pack, source.Path, isDocument)
			if err != nil {
				return err
			}
			return s.storeCommit(ctx, now, source, files, finish)
		})
	})
}

func (s *Service) storeCommit(
	ctx context.Context, now time.Time, source knowledgesql.Source, files []gitfetch.File,
	finish knowledgesql.FinishSyncParams,
) error {
	plan, err := s.plan(ctx, source, files)
	if err != nil {
		return err
	}
	finish.FailedFiles, err = json.Marshal(plan.failed)
	if err != nil {
		return fmt.Errorf("encode the files that failed: %w", err)
	}
	return s.change(ctx, source.TenantID, func(c *change) error {
		if err := plan.apply(ctx, c, now, source.ID); err != nil {
			return err
		}
		// This comes last because it locks the source's row, which the heartbeat needs until then.
		if latest, err := c.FinishSync(ctx, finish); err != nil {
			return err
		} else if latest == 0 {
			return errOvertaken
		}
		if len(plan.changed)+len(plan.gone) == 0 {
			return nil
		}
		if err := s.embedLater(ctx, c.tx); err != nil {
			return err
		}
		details := audit.Details{Name: source.Name, TargetID: &source.ID, Value: finish.CommitID}
		return audit.Record(ctx, c.tx, actor.System(source.TenantID), now, audit.Event{
			Action: audit.SourceSynced, Details: details,
		})
	})
}
