package cluster

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cluster/clustersql"
	"github.com/curfew/curfew/internal/outbox/webhook"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// announceAfter keeps a restart from being news.
const announceAfter = time.Minute

// NewsJob posts to the webhook that a cluster is unreachable, or is back.
type NewsJob struct {
	TenantID  uuid.UUID `json:"tenant_id"`
	ClusterID uuid.UUID `json:"cluster_id"`
	Name      string    `json:"name"`
	News      AlertKind `json:"news"`
	DownSince time.Time `json:"down_since"`
}

// Kind names the job in River.
func (NewsJob) Kind() string { return "cluster_news" }

// InsertOpts are those of every post.
func (NewsJob) InsertOpts() river.InsertOpts { return webhook.Job{}.InsertOpts() }

// followOutage announces an outage once it has lasted, and then its end. Each is announced once, whichever
// replicas check the cluster.
func (s *Service) followOutage(ctx context.Context, tx pgx.Tx, now time.Time, id uuid.UUID, found health) error {
	q := clustersql.New(tx)
	row, err := q.Outage(ctx, id)
	if postgres.IsMissing(err) {
		return nil // deleted, or still waiting for its first connector
	} else if err != nil {
		return err
	}
	next := clustersql.OutageRow{BackAt: row.BackAt}
	down := found.problem == Unreachable || found.problem == ConnectorAway
	switch {
	case !down && row.DownSince == nil:
		return nil
	case down:
		next.DownSince = cmp.Or(row.DownSince, new(now.Add(-found.awayFor)))
		next.DownAnnounced = row.DownAnnounced || now.Sub(*next.DownSince) >= announceAfter
	case row.DownAnnounced:
		next.BackAt = &now
	}
	if err := q.SetOutage(ctx, next.DownSince, next.DownAnnounced, next.BackAt, id); err != nil ||
		next.DownAnnounced == row.DownAnnounced {
		return err
	}
	action, job := audit.ClusterDown, NewsJob{row.TenantID, id, row.Name, Down, *cmp.Or(row.DownSince, next.DownSince)}
	if !down {
		action, job.News = audit.ClusterBack, Back
	}
	if err := s.DB.Enqueue(ctx, tx, job); err != nil {
		return err
	}
	return audit.Record(ctx, tx, actor.System(row.TenantID), now, audit.Event{
		Action: action, Cluster: row.Name, Details: audit.Details{TargetID: &id},
	})
}

// CountUnreachable counts, in the whole install, the clusters whose outage has been announced and has not ended.
func CountUnreachable(ctx context.Context, db *postgres.DB) (int64, error) {
	return clustersql.New(db).CountUnreachable(ctx)
}
