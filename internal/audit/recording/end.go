package recording

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording/recordingsql"
)

// Abandoned is the reason in the audit for the end of a shell whose replica stopped.
const Abandoned = "cut_short"

// abandonedAfter is as in the query Abandoned.
const abandonedAfter = 15 * time.Second

func (s *Service) end(ctx context.Context, closing recordingsql.EndParams, ended audit.Event) error {
	closing.ID, closing.EndedAt = *ended.TargetID, &ended.At
	if ended.ExitCode != nil {
		closing.ExitCode = new(int32(*ended.ExitCode))
	}
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		wasOpen, err := recordingsql.New(tx).End(ctx, closing)
		if err != nil || wasOpen == 0 {
			return err
		}
		ended.RecordingSHA256, err = recordingsql.New(tx).Digest(ctx, closing.ID)
		if err != nil {
			return err
		}
		return audit.Store(ctx, tx, ended)
	})
}

// CloseAbandoned ends the recordings whose replica has stopped its heartbeat, and marks them as cut short.
func (s *Service) CloseAbandoned(ctx context.Context) error {
	if s.DB.Outage.Within(abandonedAfter) {
		return nil
	}
	rows, err := recordingsql.New(s.DB).Abandoned(ctx)
	for _, r := range rows {
		opened := audit.Event{
			ID: r.ID, TenantID: r.TenantID, At: r.StartedAt, Actor: r.Account, ActorID: &r.AccountID, Cluster: r.Cluster,
			Details: audit.Details{Namespace: r.Namespace, Name: r.Pod, Command: r.Command, Grants: r.GrantIds},
		}
		ended := opened.ShellEnded(r.StartedAt.Add(time.Duration(r.LengthMs)*time.Millisecond), nil, Abandoned)
		err = errors.Join(err, s.end(ctx, recordingsql.EndParams{LengthMs: r.LengthMs, CutShort: true}, ended))
	}
	return err
}
