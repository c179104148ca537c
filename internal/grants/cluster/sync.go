package cluster

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/grants/cleanup"
	"github.com/curfew/curfew/internal/grants/cluster/clustersql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// SyncInterval is how often each cluster is checked and its bindings repaired.
const SyncInterval = 30 * time.Second

// ScheduleSyncs queues a sync for every cluster of the install that still has a credential.
func (s *Service) ScheduleSyncs(ctx context.Context) error {
	ids, err := clustersql.New(s.DB).WithCredential(ctx)
	if err != nil || len(ids) == 0 {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		for _, id := range ids {
			if err := s.DB.Enqueue(ctx, tx, binding.SyncJob{ClusterID: id}); err != nil {
				return err
			}
		}
		return nil
	})
}

// CheckNow runs a sync without waiting for the job. Admins only.
func (s *Service) CheckNow(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (Cluster, error) {
	if err := by.MayManage(); err != nil {
		return Cluster{}, err
	}
	if _, err := get(ctx, s.DB, by.TenantID, id); err != nil {
		return Cluster{}, err
	}
	if err := s.Sync(ctx, id, now); err != nil {
		return Cluster{}, err
	}
	return get(ctx, s.DB, by.TenantID, id)
}

// Sync checks a cluster, repairs and prunes its bindings, and finishes its deletion once none is left.
// Trouble in the cluster is stored as its health; the error is the database's.
func (s *Service) Sync(ctx context.Context, id uuid.UUID, now time.Time) error {
	q := clustersql.New(s.DB)
	row, err := q.ForSync(ctx, id)
	if postgres.IsMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	conn, err := s.Conns.Conn(ctx, id, row.CredentialVersion)
	if err != nil {
		return err
	}
	limit, err := s.followCeiling(ctx, now, id, row)
	if err != nil {
		return err
	}
	found := check(ctx, conn, id, row.Fingerprint, limit)
	if found.problem == "" || found.problem == IdentityLost || found.problem == CannotImpersonate ||
		found.problem == CannotBind {
		err := s.Bindings.Sync(ctx, id, now)
		pending, pendingErr := cleanup.Pending(ctx, s.DB, id)
		if pendingErr != nil {
			return pendingErr
		}
		if err == nil && row.DeletedAt != nil && !pending {
			return s.DB.Tx(ctx, func(tx pgx.Tx) error { return erase(ctx, tx, actor.System(row.TenantID), now, id, row.Name) })
		}
		if err != nil && found.problem == "" {
			found = failing(CannotBind, err)
		}
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := clustersql.New(tx)
		// A check says nothing about a credential that has been replaced since it began.
		if current, err := q.SetHealth(ctx, clustersql.SetHealthParams{
			ID: id, CredentialVersion: row.CredentialVersion, Problem: string(found.problem), ProblemDetail: found.detail,
			Version: found.version, Namespaces: found.namespaces, CheckedAt: now, Fingerprint: found.fingerprint,
		}); err != nil || current == 0 {
			return err
		}
		if err := q.Withhold(ctx, id, found.withholds(row.Withheld)); err != nil {
			return err
		}
		return s.followOutage(ctx, tx, now, id, found)
	})
}
